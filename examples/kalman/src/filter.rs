//! The Kalman filter (Frühwirth, Nucl. Instrum. Meth. A 262, 444).
//!
//! navray does the prediction: an actor finds the track and its covariance on each surface.

use navray::prelude::actor::SurfaceInteraction;
use navray::prelude::algebra::{product, similarity, solve_definite};
use navray::prelude::*;

use crate::{Measurement, State};

/// The actor that applies material to a track, corrects it by each of its measurements in turn, and
/// ends it after the last.
pub struct Filter<'a, R: Real> {
    material: SurfaceInteraction<'a, R>,
    measurements: View<'a, Measurement<R>>,
    /// The state after each measurement.
    pub(crate) states: ViewMut<'a, State<R>>,
    pub(crate) used: u32,
    pub(crate) chi2: R,
}

/// What one measurement did to a track.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct Update<R: Real> {
    /// r, the measurement less the prediction.
    pub residual: Vector2<R>,
    /// W, the inverse of the residual's covariance.
    pub weight: Matrix2<R>,
    /// K, by which the residual moves the parameters.
    pub gain: SMatrix<R, 6, 2>,
}

impl<'a, R: Real> Filter<'a, R> {
    /// A filter for one track that has a covariance. `measurements` are in the track's order, and
    /// `states` has room for as many.
    #[inline(always)]
    pub fn new(
        material: SurfaceInteraction<'a, R>,
        measurements: View<'a, Measurement<R>>,
        states: ViewMut<'a, State<R>>,
    ) -> Self {
        Self { material, measurements, states, used: 0, chi2: R::ZERO }
    }

    /// Whether all measurements have been used.
    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.used == self.measurements.len()
    }

    /// Takes the track through a surface, and corrects it if its next measurement is there.
    #[inline(always)]
    pub fn update(&mut self, track: &mut Track<R>, crossing: &Crossing<R>) -> Option<Update<R>> {
        let facet = &crossing.facet;
        let measurement =
            self.measurements.get(self.used).filter(|next| next.surface == facet.surface());
        // A sensor that saw the track was crossed, even if the prediction lies beyond its edge.
        let passage = if measurement.is_some() { Passage::Hit } else { crossing.passage };
        self.material.at_surface(track, &Crossing::new(*facet, passage));

        let measurement = measurement?;
        let (parameters, covariance) = (track.parameters(facet), *track.covariance()?);
        let predicted = State { parameters, covariance, chi2: self.chi2 };
        let Some((filtered, update)) = combine(&predicted, &measurement) else {
            track.stop(Status::Aborted);
            return None;
        };

        track.set_parameters(facet, &filtered.parameters);
        *track.covariance_mut()? = filtered.covariance;
        self.states.set(self.used, filtered);
        (self.used, self.chi2) = (self.used + 1, filtered.chi2);
        Some(update)
    }
}

impl<R: Real> Actor<R> for Filter<'_, R> {
    #[inline(always)]
    fn wants_portals(&self) -> bool {
        self.material.wants_portals()
    }

    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
        if self.is_done() {
            track.stop(Status::ReachedTarget);
        }
    }

    #[inline(always)]
    fn at_surface(&mut self, track: &mut Track<R>, crossing: &Crossing<R>) {
        self.update(track, crossing);
    }
}

/// The weighted mean of a prediction and a measurement, unless one of them is invalid.
#[inline(always)]
fn combine<R: Real>(
    predicted: &State<R>,
    measurement: &Measurement<R>,
) -> Option<(State<R>, Update<R>)> {
    let (parameters, covariance) = (predicted.parameters.vector(), predicted.covariance.matrix());
    let with_position = SMatrix::<R, 6, 2>::from_fn(|row, column| covariance[(row, column)]);

    let residual = measurement.position - parameters.xy();
    let spread = Matrix2::from_fn(|row, column| covariance[(row, column)]) + measurement.covariance;
    let weight = solve_definite(&spread, &Matrix2::identity())?;
    let gain = product(&with_position, &weight);

    // Joseph's form is a sum of two covariances, so it holds up in f32 where a difference fails.
    let mut remainder = Matrix6::identity();
    for i in 0..6 {
        remainder[(i, 0)] -= gain[(i, 0)];
        remainder[(i, 1)] -= gain[(i, 1)];
    }
    let covariance =
        similarity(&remainder, &covariance) + similarity(&gain, &measurement.covariance);
    let filtered = State {
        parameters: (parameters + product(&gain, &residual)).into(),
        covariance: Covariance::from_matrix(&covariance),
        chi2: predicted.chi2 + similarity(&residual.transpose(), &weight).x,
    };
    let valid = filtered.chi2.is_finite() && filtered.covariance.is_valid();
    valid.then_some((filtered, Update { residual, weight, gain }))
}
