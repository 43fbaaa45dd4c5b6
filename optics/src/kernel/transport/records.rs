//! What is noted of each photon along its way.

use navray_core::{DeviceCopy, Real, ViewMut};

use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::history::History;
use crate::kernel::photon::opticks::OpticksPhoton;
use crate::kernel::photon::state::Photon;

/// Where a launch notes its photons' flags and points. An empty view asks for nothing. Pass the
/// same rows again when paused photons go on.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Records<'a> {
    /// One for each photon.
    pub histories: ViewMut<'a, History>,
    /// `points_per_photon` for each photon, birth first. Unused ones are left as they are, so clear
    /// them beforehand. A point's index is its photon's place in the launch.
    pub points: ViewMut<'a, OpticksPhoton>,
    /// Later points are not noted.
    pub points_per_photon: u32,
}

impl Records<'_> {
    /// Notes nothing.
    pub const NOTHING: Self =
        Self { histories: ViewMut::EMPTY, points: ViewMut::EMPTY, points_per_photon: 0 };

    /// Begins the rows of a photon that has not moved yet. It may have been refused at birth.
    #[inline(always)]
    pub(crate) fn begin<R: Real>(&self, row: u32, photon: &Photon<R>) {
        if !self.histories.is_empty() {
            let mut history = History::default();
            history.note(0, Flag::from_number(photon.flags.trailing_zeros()), 0);
            history.note(photon.interactions, photon.latest, 0);
            self.histories.set(row, history);
        }
        self.note_point(row, 0, photon);
    }

    /// Notes the photon's latest flag.
    #[inline(always)]
    pub(crate) fn note<R: Real>(&self, row: u32, photon: &Photon<R>) {
        if !self.histories.is_empty() && photon.interactions < History::CAPACITY {
            let mut history = self.histories.at(row);
            history.note(photon.interactions, photon.latest, photon.boundary);
            self.histories.set(row, history);
        }
        self.note_point(row, photon.interactions, photon);
    }

    #[inline(always)]
    fn note_point<R: Real>(&self, row: u32, point: u32, photon: &Photon<R>) {
        if point < self.points_per_photon {
            let at = row * self.points_per_photon + point;
            self.points.set(at, OpticksPhoton::new(photon, row.into()));
        }
    }
}
