//! Keeps each step within one material.

use navray_core::Real;
use navray_core::algebra::{Vector3, norm_l1};
use navray_geometry::flat::MaterialView;
use navray_geometry::material::Medium;

use crate::kernel::track::Track;

/// A first step this many mm long gives the curvature, from which a bin's edge is predicted.
const FIRST_STEP: f64 = 1e-3;
/// Over a greater turn, in radians, that prediction is made again from nearer by.
const TRUSTED_TURN: f64 = 0.02;

/// The step under way in a filled volume.
#[derive(Clone, Debug)]
pub(super) struct FilledStep<R: Real> {
    start: Vector3<R>,
}

impl<R: Real> FilledStep<R> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { start: Vector3::new(R::ZERO, R::ZERO, R::ZERO) }
    }

    /// Ends the next step where a map's bin does, and returns what it goes through.
    #[inline(always)]
    pub fn begin(
        &mut self,
        materials: &MaterialView<'_, R>,
        track: &mut Track<R>,
    ) -> Option<Medium<R>> {
        self.start = track.position();
        let medium = self.medium(materials, track)?;
        if materials.is_mapped(track.volume) {
            let (heading, curvature) = (track.direction() * track.sense(), track.curvature());
            let exit = materials.bin_exit(track.volume, self.start, heading, curvature);
            let trusted = exit * norm_l1(curvature) < R::of(TRUSTED_TURN);
            track.limit_step(if trusted { exit } else { R::of(0.75) * exit });
            if track.steps() == 0 {
                track.limit_step(R::of(FIRST_STEP));
            }
        }
        Some(medium)
    }

    /// The normal of the bin's edge that the step has ended on, if it has.
    #[inline(always)]
    pub fn edge(&self, materials: &MaterialView<'_, R>, track: &Track<R>) -> Option<Vector3<R>> {
        materials.edge_between(track.volume, self.start, track.position())
    }

    /// What the step goes through, until the track leaves its volume.
    #[inline(always)]
    pub fn medium(&self, materials: &MaterialView<'_, R>, track: &Track<R>) -> Option<Medium<R>> {
        materials.filling(track.volume, self.start)
    }
}
