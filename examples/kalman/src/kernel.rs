//! The kernel: one thread fits one track.

use navray::prelude::actor::{PathLimit, StepLimit, SurfaceInteraction};
use navray::prelude::shape::{ConcentricCylinder, Rectangle, Ring, Trapezoid};
use navray::prelude::*;

use crate::{Filter, Measurement, Note, Smoother, State, Summary};

navray::kernels! {
    fit<R> = Fit<'_, R>;
}

/// A barrel with endcaps. The kernel has no code for other shapes, and since a fit follows a known
/// route, no search grids are built.
#[derive(Clone, Copy)]
pub struct Pixels;

impl Layout for Pixels {
    type Shapes<R: Real> = (Rectangle<R>, Trapezoid<R>, ConcentricCylinder<R>, Ring<R>);
    const ACCELERATORS: Accelerators = Accelerators::NONE;
    const ONLY_TUBES: bool = true;
}

/// Takes each seed out through the detector, filtering, and then smooths back to it.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Fit<'a, R: Real> {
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
    /// For each track, the result.
    pub summaries: ViewMut<'a, Summary<R>>,
    /// For each measurement, the state from it and the earlier ones.
    pub filtered: ViewMut<'a, State<R>>,
    /// For each measurement, the state from all of its track's.
    pub smoothed: ViewMut<'a, State<R>>,
    /// For each measurement, the smoother's working space.
    pub notes: ViewMut<'a, Note<R>>,
}

impl<R: Real> Kernel for Fit<'_, R> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let (seed, own) = (self.seeds.at(index), self.measurements.range(index));
        let beam_line = Facet::perigee(Vector3::zeros());
        let mut track = Track::bound(self.particle, &beam_line, &seed.parameters)
            .with_covariance(seed.covariance)
            .with_jacobian();

        let filter = Filter::new(
            SurfaceInteraction::new(&self.detector.materials, None),
            self.measurements.row(index),
            self.filtered.slice(own.clone()),
        );
        let mut smoother = Smoother::new(filter, self.notes.slice(own.clone()));
        // The limits are for a track that never meets its next surface.
        let mut actors = (&mut smoother, PathLimit(R::of(5.0 * units::M)), StepLimit(1000));
        let mut navigator = DirectNavigator::new(&self.detector, self.routes.row(index));
        propagate(&mut track, &self.stepper, &mut navigator, &mut actors);

        let summary = smoother.finish(&seed, track.status(), self.smoothed.slice(own));
        self.summaries.set(index, summary);
    }
}
