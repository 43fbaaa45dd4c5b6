//! Adds up the material along a track.

use navray_core::{Real, Record, RowWriter};
use navray_geometry::flat::{MaterialView, NONE};
use navray_geometry::material::Medium;

use super::filled_step::FilledStep;
use super::surface_material::crossed_layer;
use crate::kernel::actor::Actor;
use crate::kernel::navigator::Crossing;
use crate::kernel::track::Track;

/// The material at one surface, or in one step through a filled volume.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[non_exhaustive]
pub struct MaterialStep<R> {
    /// The track's path when it had crossed this, in mm.
    pub path: R,
    /// The length of the track in the material, in mm.
    pub length: R,
    /// That length in radiation lengths.
    pub in_x0: R,
    /// That length in nuclear interaction lengths.
    pub in_l0: R,
    /// The surface's index, or [`NONE`] for a volume's material.
    pub surface: u32,
    /// The volume's index.
    pub volume: u32,
    spare: [u32; 2],
}

/// All the material that a track went through.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[non_exhaustive]
pub struct MaterialTotals<R> {
    /// The track's length in it, in radiation lengths.
    pub path_in_x0: R,
    /// Its plain thickness, whatever the angle, in radiation lengths. As in detray, each wire's
    /// cell adds its rod's radius, whether or not the track touches the rod.
    pub thickness_in_x0: R,
    /// The track's length in it, in nuclear interaction lengths.
    pub path_in_l0: R,
    /// Its plain thickness, in nuclear interaction lengths.
    pub thickness_in_l0: R,
}

/// Adds up the material that a track goes through, and can list it. In a chain it goes before the
/// actors that deflect the track.
#[derive(Debug)]
pub struct MaterialTracer<'a, R: Real> {
    materials: &'a MaterialView<'a, R>,
    steps: Option<RowWriter<'a, MaterialStep<R>>>,
    totals: MaterialTotals<R>,
    step: FilledStep<R>,
}

impl<'a, R: Real> MaterialTracer<'a, R> {
    /// A tracer for one track, which lists each layer and step in `steps`.
    #[inline(always)]
    pub fn new(
        materials: &'a MaterialView<'a, R>,
        steps: Option<RowWriter<'a, MaterialStep<R>>>,
    ) -> Self {
        Self { materials, steps, totals: MaterialTotals::default(), step: FilledStep::new() }
    }

    /// The sums so far.
    #[inline(always)]
    pub fn totals(&self) -> MaterialTotals<R> {
        self.totals
    }

    #[inline(always)]
    fn add(
        &mut self,
        track: &Track<R>,
        medium: &Medium<R>,
        [length, thickness]: [R; 2],
        [surface, volume]: [u32; 2],
    ) {
        let (in_x0, in_l0, totals) =
            (length * medium.inverse_x0, length * medium.inverse_l0, &mut self.totals);
        totals.path_in_x0 += in_x0;
        totals.path_in_l0 += in_l0;
        totals.thickness_in_x0 += thickness * medium.inverse_x0;
        totals.thickness_in_l0 += thickness * medium.inverse_l0;
        if let Some(steps) = &mut self.steps
            && in_x0 + in_l0 > R::ZERO
        {
            steps.push(MaterialStep {
                path: track.path(),
                length,
                in_x0,
                in_l0,
                surface,
                volume,
                spare: [0; 2],
            });
        }
    }
}

impl<R: Real> Actor<R> for MaterialTracer<'_, R> {
    #[inline(always)]
    fn wants_portals(&self) -> bool {
        self.materials.on_portals()
    }

    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
        self.step.begin(self.materials, track);
    }

    #[inline(always)]
    fn after_step(&mut self, track: &mut Track<R>, distance: R) {
        if let Some(medium) = self.step.medium(self.materials, track) {
            self.add(track, &medium, [distance.abs(); 2], [NONE, track.volume()]);
        }
    }

    #[inline(always)]
    fn at_surface(&mut self, track: &mut Track<R>, crossing: &Crossing<R>) {
        if let Some(layer) = crossed_layer(self.materials, track, crossing) {
            self.add(
                track,
                &self.materials.medium(&layer),
                [layer.path, layer.thickness],
                [crossing.facet.surface(), crossing.facet.volume()],
            );
        }
    }
}
