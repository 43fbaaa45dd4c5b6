//! Gives new tracks to the lanes of a GPU's warp that have waited long for the others.
//!
//! Sorted tracks that begin together meet the same volumes at the same steps, which is worth more
//! than full lanes. So a warp takes 32 tracks at once, and takes more before all have ended only
//! when a few, such as loopers, hold it up.

use navray_core::{DeviceCopy, JaggedViewMut, Real, ViewMut, warp};
use navray_geometry::flat::{DetectorView, Layout};

use super::job::Job;
use crate::kernel::actor::{Actor, HitRecorder};
use crate::kernel::navigator::{Navigator, VolumeNavigator};
use crate::kernel::propagate::{take_step, visit_surface};
use crate::kernel::stepper::Stepper;
use crate::kernel::track::Track;

/// The tracks of a launch, for its threads to take in order.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Queue<'a> {
    /// One number, from 0: how many have been asked for.
    pub taken: ViewMut<'a, u32>,
    pub tracks: u32,
    /// The steps that a warp's lanes may sit out in all, before they take new tracks.
    pub patience: u32,
}

impl Queue<'_> {
    /// Navigates tracks until there are no more. Whole warps must call it.
    #[inline(always)]
    pub fn navigate<R: Real, L: Layout>(
        &self,
        detector: &DetectorView<'_, R, L>,
        job: &Job<'_, R>,
        stepper: &impl Stepper<R>,
    ) {
        let (mut track, mut navigator) = (Track::ended(), VolumeNavigator::new(detector));
        let mut actors = (job.limits(), HitRecorder::new(job.recording, JaggedViewMut::EMPTY, 0));
        let (mut place, mut passage, mut has_asked) = (None, None, false);
        let (mut idle, mut sat_out) = (warp::LANES, 0);
        loop {
            if idle == warp::LANES || sat_out >= self.patience {
                sat_out = 0;
                if !track.is_alive() && passage.is_none() && (place.is_some() || !has_asked) {
                    if let Some(place) = place {
                        job.finish(place, &track, &actors.1);
                    }
                    let next = self.taken.fetch_add(0, 1);
                    (place, has_asked) = (None, true);
                    if next < self.tracks {
                        let new = job.place(next);
                        (place, track) = (Some(new), job.track(detector, new));
                        (navigator, actors) =
                            (VolumeNavigator::new(detector), (job.limits(), job.recorder(new)));
                        if track.is_alive() {
                            passage = navigator.start(&mut track, actors.wants_portals());
                        }
                    }
                }
                if warp::ballot(|_| place.is_some()) == 0 {
                    return;
                }
            }
            if let Some(passage) = passage {
                visit_surface(&mut track, passage, &navigator, &mut actors);
            }
            passage = if track.is_alive() {
                take_step(&mut track, stepper, &mut navigator, &mut actors)
            } else {
                None
            };
            idle = warp::ballot(|_| !track.is_alive() && passage.is_none()).count_ones();
            sat_out += idle;
        }
    }
}
