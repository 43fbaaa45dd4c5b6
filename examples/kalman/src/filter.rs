//! The Kalman filter (Frühwirth, Nucl. Instrum. Meth. A 262, 444).
//!
//! navray does the prediction: an actor finds the track and its covariance on each surface.

use navray::prelude::actor::SurfaceInteraction;
use navray::prelude::algebra::{product, similarity, solve_definite};
use navray::prelude::*;

/// Where a sensor saw a track. A record is plain bytes, with no padding in either precision.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct Measurement<R: Real> {
    /// The sensor's local x and y, in mm.
    pub position: Vector2<R>,
    /// In mm².
    pub covariance: Matrix2<R>,
    /// The sensor's index among the detector's surfaces.
    pub surface: u64,
}

/// An estimate of a track on one surface. The GPU moves a record so aligned 16 bytes at a time.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct State<R> {
    /// The best values.
    pub parameters: BoundParameters<R>,
    /// Their uncertainty.
    pub covariance: Covariance<R>,
    /// The χ² of the measurements that went into them.
    pub chi2: R,
}

/// The actor that applies material to a track, and corrects it by each of its measurements in turn.
pub struct Filter<'a, R: Real> {
    /// An actor may hold others.
    pub material: SurfaceInteraction<'a, R>,
    /// Those that are yet to come, in order.
    pub measurements: View<'a, Measurement<R>>,
    /// After the last one so far.
    pub state: State<R>,
}

impl<R: Real> Actor<R> for Filter<'_, R> {
    #[inline(always)]
    fn at_surface(&mut self, track: &mut Track<R>, crossing: &Crossing<R>) {
        let (facet, coming) = (&crossing.facet, self.measurements);
        let measurement = coming.get(0).filter(|next| next.surface == u64::from(facet.surface()));
        // A sensor that saw the track was crossed, even if the prediction lies beyond its edge.
        let passage = if measurement.is_some() { Passage::Hit } else { crossing.passage };
        self.material.at_surface(track, &Crossing::new(*facet, passage));

        let (Some(measurement), Some(&covariance)) = (measurement, track.covariance()) else {
            return;
        };
        let predicted = State { parameters: track.parameters(facet), covariance, ..self.state };
        let Some(filtered) = combine(&predicted, &measurement) else {
            return track.stop(Status::Aborted);
        };
        // Navigation goes on from the corrected track.
        track.set_parameters(facet, &filtered.parameters);
        if let Some(covariance) = track.covariance_mut() {
            *covariance = filtered.covariance;
        }
        (self.state, self.measurements) = (filtered, coming.slice(1..coming.len()));
    }
}

/// The weighted mean of a prediction and a measurement, unless one of them is invalid.
#[inline(always)]
fn combine<R: Real>(predicted: &State<R>, measurement: &Measurement<R>) -> Option<State<R>> {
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
    Some(State {
        parameters: (parameters + product(&gain, &residual)).into(),
        covariance: Covariance::from_matrix(&covariance),
        chi2: predicted.chi2 + similarity(&residual.transpose(), &weight).x,
    })
}
