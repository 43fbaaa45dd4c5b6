//! A kernel joins a detector, a stepper and actors, and `kernels!` names each joining to compile.

use navray::prelude::actor::PathLimit;
use navray::prelude::shape::{ConcentricCylinder, Rectangle, Ring, Trapezoid};
use navray::prelude::*;

use crate::{Helix, Hexagon, Lens, Trigger};

navray::kernels! {
    lens<R> = Beam<'_, R, Hexagons, RungeKutta<R, Lens<R>>>;
    helix<R> = Beam<'_, R, Hexagons, Helix<R>>;
    narrow = Beam<'_, f32, Pixels, Helix<f32>>;
    stock = Beam<'_, f32, Stock, Helix<f32>>;
}

/// A few hexagons in a tube, whose portals are rings and a cylinder.
#[derive(Clone, Copy)]
pub struct Hexagons;

impl Layout for Hexagons {
    type Shapes<R: Real> = (Hexagon<R>, Ring<R>, ConcentricCylinder<R>);
    const ACCELERATORS: Accelerators = Accelerators::NONE;
    const ONLY_TUBES: bool = true;
}

/// Just what navray's toy detector needs. [`Stock`] takes it too, but makes a larger kernel.
#[derive(Clone, Copy)]
pub struct Pixels;

impl Layout for Pixels {
    type Shapes<R: Real> = (Rectangle<R>, Trapezoid<R>, ConcentricCylinder<R>, Ring<R>);
    const ACCELERATORS: Accelerators = Accelerators::BARREL.and(Accelerators::DISC);
    const ONLY_TUBES: bool = true;
}

/// Takes each track through a detector, until it fires a [`Trigger`] or has gone 10 m.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Beam<'a, R: Real, L: Layout, S> {
    detector: DetectorView<'a, R, L>,
    stepper: S,
    particle: Particle<R>,
    needed: u32,
    starts: View<'a, Start<R>>,
    outcomes: ViewMut<'a, Outcome<R>>,
    occupancy: ViewMut<'a, u32>,
}

impl<R: Real, L: Layout, S: Stepper<R> + DeviceCopy> Kernel for Beam<'_, R, L, S> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let mut track = self.starts.at(index).track(&self.detector, self.particle);
        let mut trigger = Trigger { needed: self.needed, hits: 0, occupancy: self.occupancy };
        let mut actors = (&mut trigger, PathLimit(R::of(10.0 * units::M)));
        let mut navigator = VolumeNavigator::new(&self.detector);
        propagate(&mut track, &self.stepper, &mut navigator, &mut actors);
        self.outcomes.set(index, Outcome::of(&track, trigger.hits));
    }
}

#[cfg(feature = "std")]
impl<R: Real, L: Layout, S> Beam<'_, R, L, S>
where
    for<'a> Beam<'a, R, L, S>: Launch,
{
    /// Sends muons through `detector` until they have `needed` hits. Returns how each one ended,
    /// and the hits on each surface.
    pub fn send(
        detector: &DeviceDetector<R, L>,
        stepper: S,
        starts: &[Start<R>],
        needed: u32,
    ) -> Result<(Vec<Outcome<R>>, Vec<u32>), DeviceError> {
        let (device, detector) = (detector.device(), detector.view());
        let (starts, mut outcomes) = (device.upload(starts)?, device.buffer(starts.len())?);
        let mut occupancy = device.zeroed(detector.surface_count() as usize)?;
        let kernel = Beam {
            detector,
            stepper,
            particle: Particle::muon(),
            needed,
            starts: starts.view(),
            outcomes: outcomes.view_mut(),
            occupancy: occupancy.view_mut(),
        };
        device.launch(&kernel, kernel.starts.len())?;
        Ok((outcomes.to_vec()?, occupancy.to_vec()?))
    }
}
