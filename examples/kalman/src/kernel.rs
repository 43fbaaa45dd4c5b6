//! The kernel: one thread filters one track.

use navray::prelude::actor::{PathLimit, StepLimit, SurfaceInteraction};
use navray::prelude::shape::{ConcentricCylinder, Rectangle, Ring, Trapezoid};
use navray::prelude::*;

use crate::{Filter, Measurement, State};

navray::kernels! {
    filter<R> = Filtering<'_, R>;
}

/// A barrel with endcaps. The kernel has no code for other shapes, and since a track follows a known
/// route, no search grids are built.
#[derive(Clone, Copy)]
pub struct Pixels;

impl Layout for Pixels {
    type Shapes<R: Real> = (Rectangle<R>, Trapezoid<R>, ConcentricCylinder<R>, Ring<R>);
    const ACCELERATORS: Accelerators = Accelerators::NONE;
    const ONLY_TUBES: bool = true;
}

/// Takes each seed out along its route, through a [`Filter`].
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Filtering<'a, R: Real> {
    /// Where the sensors and the material are.
    pub detector: DetectorView<'a, R, Pixels>,
    /// With the magnetic field.
    pub stepper: RungeKutta<R, ConstantField<R>>,
    /// What the tracks are taken for.
    pub particle: Particle<R>,
    /// For each track, the first guess at its perigee.
    pub seeds: View<'a, State<R>>,
    /// For each track, the surfaces that it crossed.
    pub routes: JaggedView<'a, u32>,
    /// For each track, its measurements.
    pub measurements: JaggedView<'a, Measurement<R>>,
    /// For each track, the state at its last measurement. Its χ² is NaN if it missed any.
    pub results: ViewMut<'a, State<R>>,
}

impl<R: Real> Kernel for Filtering<'_, R> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let (seed, beam_line) = (self.seeds.at(index), Facet::perigee(Vector3::zeros()));
        let mut track = Track::bound(self.particle, &beam_line, &seed.parameters)
            .with_covariance(seed.covariance);
        let mut filter = Filter {
            material: SurfaceInteraction::new(&self.detector.materials, None),
            measurements: self.measurements.row(index),
            state: seed,
        };
        // The limits are for a track that never meets its next surface.
        let mut actors = (&mut filter, PathLimit(R::of(5.0 * units::M)), StepLimit(1000));
        let mut navigator = DirectNavigator::new(&self.detector, self.routes.row(index));
        propagate(&mut track, &self.stepper, &mut navigator, &mut actors);

        let chi2 = if filter.measurements.is_empty() { filter.state.chi2 } else { R::NAN };
        self.results.set(index, State { chi2, ..filter.state });
    }
}
