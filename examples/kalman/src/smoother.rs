//! The smoother, in the modified Bryson-Frazier form. It gives the states of Rauch, Tung and
//! Striebel, but inverts no 6x6 covariance, so `f32` is enough.

use navray::prelude::algebra::{product, similarity};
use navray::prelude::*;

use crate::{Filter, State, Summary, Update};

/// The actor that runs a [`Filter`] and takes notes, by which it then brings the later measurements
/// to bear on the earlier states.
pub struct Smoother<'a, R: Real> {
    filter: Filter<'a, R>,
    notes: ViewMut<'a, Note<R>>,
}

/// What the way back needs of one measurement.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Note<R: Real> {
    /// To this measurement's surface from the one before, or from the seed's.
    jacobian: Matrix6<R>,
    update: Update<R>,
    spare: [R; 2],
}

impl<'a, R: Real> Smoother<'a, R> {
    /// A smoother for one track that keeps its Jacobian. `notes` has room for each measurement.
    #[inline(always)]
    pub fn new(filter: Filter<'a, R>, notes: ViewMut<'a, Note<R>>) -> Self {
        Self { filter, notes }
    }

    /// Once the track has ended, writes the smoothed state at each measurement that was used, from
    /// the last back to the seed.
    #[inline(always)]
    pub fn finish(self, seed: &State<R>, status: Status, out: ViewMut<'_, State<R>>) -> Summary<R> {
        let Filter { states, used, chi2, .. } = self.filter;
        let mut hindsight = Hindsight { pull: Vector6::zeros(), information: Matrix6::zeros() };
        for index in (0..used).rev() {
            out.set(index, hindsight.smooth(&states.at(index), chi2));
            hindsight = hindsight.before(&self.notes.at(index));
        }
        let perigee = if used == 0 { *seed } else { hindsight.smooth(seed, chi2) };
        let route_too_short = status == Status::ReachedTarget && !self.filter.is_done();
        Summary::new(perigee, used, if route_too_short { Status::Aborted } else { status })
    }
}

impl<R: Real> Actor<R> for Smoother<'_, R> {
    #[inline(always)]
    fn wants_portals(&self) -> bool {
        self.filter.wants_portals()
    }

    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
        self.filter.before_step(track);
    }

    #[inline(always)]
    fn at_surface(&mut self, track: &mut Track<R>, crossing: &Crossing<R>) {
        if let Some(update) = self.filter.update(track, crossing) {
            let jacobian = *track.jacobian().expect("the track keeps its Jacobian");
            self.notes.set(self.filter.used - 1, Note { jacobian, update, spare: [R::ZERO; 2] });
            track.restart_jacobian();
        }
    }
}

/// What all later measurements say about a filtered state.
struct Hindsight<R> {
    /// λ, the gradient of their log likelihood by its parameters.
    pull: Vector6<R>,
    /// Λ, the covariance of that gradient.
    information: Matrix6<R>,
}

impl<R: Real> Hindsight<R> {
    /// The parameters x + P λ, with the covariance P - P Λ P.
    #[inline(always)]
    fn smooth(&self, filtered: &State<R>, chi2: R) -> State<R> {
        let covariance = filtered.covariance.matrix();
        let gained = similarity(&covariance, &self.information);
        State {
            parameters: (filtered.parameters.vector() + product(&covariance, &self.pull)).into(),
            covariance: Covariance::from_matrix(&(covariance - gained)),
            chi2,
        }
    }

    /// Adds one measurement, and goes back to the state before it.
    #[inline(always)]
    fn before(&self, Note { jacobian, update, .. }: &Note<R>) -> Self {
        // How that state's parameters move the predicted position, and the filtered state.
        let to_prediction = SMatrix::<R, 6, 2>::from_fn(|row, column| jacobian[(column, row)]);
        let to_filtered =
            (jacobian - product(&update.gain, &to_prediction.transpose())).transpose();
        Self {
            pull: product(&to_prediction, &product(&update.weight, &update.residual))
                + product(&to_filtered, &self.pull),
            information: similarity(&to_prediction, &update.weight)
                + similarity(&to_filtered, &self.information),
        }
    }
}
