//! What happens to the lanes that are on a surface: covariance, material and hits.

use navray_core::Real;
use navray_core::lanes::{Integer, LanesIn, Lanewise, Wide};
use navray_geometry::flat::{Facet, FacetId, SurfaceFrame};
use navray_geometry::in_lanes::InLanes;

use super::apart;
use super::bundle::{Bundle, Lane};
use crate::kernel::actor::Hit;
use crate::kernel::actor::surface_material::{Crossed, widen};
use crate::kernel::interaction::{effects, slowed};
use crate::kernel::status::Status;
use crate::kernel::transport::Variations;

impl<R: Real, W: Wide<Scalar = R>> Bundle<'_, R, W> {
    /// As [`visit_surface`](crate::visit_surface), for the lanes that have `arrived`.
    #[inline(always)]
    pub fn visit(&mut self, arrived: u32) {
        if arrived == 0 {
            return;
        }
        apart!({
            let (detector, job) = (&self.kernel.detector, &self.kernel.job);
            let (mut recorded, starting) = (0, W::bits(self.steps.equals(Integer::splat(0))));
            for lane in LanesIn(arrived) {
                let kind = detector.facet_at(FacetId::new(self.facet.lane(lane) as u32)).kind();
                let is_end = starting & 1 << lane != 0;
                recorded |=
                    u32::from(self.lanes[lane].recorder.meet(kind, self.passages[lane], is_end))
                        << lane;
            }
            if recorded == 0 && !self.has_covariance && !job.material {
                return;
            }
            let facets = detector.facets_in_lanes::<W>(&W::like_first(arrived, self.facet));
            let (_, surfaces) = facets.surfaces::<W>();
            if self.has_covariance {
                apart!(
                    _ = self.transport.project(
                        &surfaces,
                        &self.state,
                        W::mask(arrived & !starting)
                    )
                );
            }
            if job.material {
                apart!(self.cross_material(arrived, &facets, &surfaces));
            }
            if recorded != 0 {
                apart!(self.record(recorded, &facets, &surfaces));
            }
            if self.has_covariance {
                apart!({
                    let anew = Variations::on(&surfaces, self.state.position, self.state.direction);
                    self.transport.variations =
                        W::select(W::mask(arrived), anew, self.transport.variations);
                });
            }
        });
    }

    #[inline(always)]
    fn coordinates(&self, surfaces: &SurfaceFrame<W>) -> [W; 2] {
        apart!(surfaces.coordinates(self.state.position, self.state.direction))
    }

    /// As [`SurfaceInteraction`](crate::actor::SurfaceInteraction), going forward.
    #[inline(always)]
    fn cross_material(
        &mut self,
        arrived: u32,
        facets: &InLanes<'_, Facet<R>>,
        surfaces: &SurfaceFrame<W>,
    ) {
        let materials = &self.kernel.detector.materials;
        let coordinates =
            if materials.has_maps() { self.coordinates(surfaces) } else { [W::ZERO; 2] };
        let (mut inside, mut indices, mut thickness) = (0, W::Integer::splat(0), W::ONE);
        for lane in LanesIn(arrived) {
            if self.passages[lane].takes_material(&self.lanes[lane].track)
                && let Some(slab) = materials.slab(
                    facets.at(lane),
                    #[inline(always)]
                    || coordinates.extract(lane),
                )
            {
                indices.set_lane(lane, slab.0.index() as i32);
                thickness.set_lane(lane, slab.1);
                inside |= 1 << lane;
            }
        }
        if inside == 0 {
            return;
        }
        let state = &mut self.state;
        let path = surfaces.path_through(thickness, state.position, state.direction);
        let (inside, medium) =
            (W::mask(inside) & !path.equals(W::ZERO), materials.media_in_lanes(&indices));
        let mean = effects(&medium, &state.particle, state.qop, path);
        if self.has_covariance {
            widen(&mut self.transport.covariance, state.direction, &mean, inside);
        }
        let (mut qop, goes_on) = slowed(&state.particle, state.qop, mean.energy_loss);
        let (inside, mut goes_on) = (W::bits(inside), W::bits(goes_on));
        for lane in LanesIn(if self.kernel.job.simulate { inside } else { 0 }) {
            let Lane { track, sampling: Some(sampling), .. } = &mut self.lanes[lane] else {
                continue;
            };
            let (before, path, theta0) =
                (state.qop.lane(lane), path.lane(lane), mean.theta0.lane(lane));
            let layer = Crossed { medium: medium.extract(lane), path, before, theta0 };
            let (direction, after) = apart!(sampling.cross(
                &layer,
                track.particle(),
                state.direction.extract(lane),
                before
            ));
            track.set_direction(direction);
            state.direction.insert(lane, &direction);
            qop.set_lane(lane, after.unwrap_or(before));
            goes_on = goes_on & !(1 << lane) | u32::from(after.is_some()) << lane;
            self.alive &= !(u32::from(!track.is_alive()) << lane);
        }
        // The other lanes get again what they have.
        state.set_qop(W::select(W::mask(inside & goes_on), qop, state.qop));
        for lane in LanesIn(inside & !goes_on) {
            self.lanes[lane].track.overrule(Status::Stopped);
            self.alive &= !(1 << lane);
        }
    }

    #[inline(always)]
    fn record(
        &mut self,
        recorded: u32,
        facets: &InLanes<'_, Facet<R>>,
        surfaces: &SurfaceFrame<W>,
    ) {
        let (state, parameters) = (&self.state, self.state.parameters(self.coordinates(surfaces)));
        for lane in LanesIn(recorded) {
            let (Lane { track, recorder, .. }, passage) =
                (&mut self.lanes[lane], self.passages[lane]);
            let (path, position) = (state.path.lane(lane), state.position.extract(lane));
            let hit = Hit::new(facets.at(lane), passage, path, position, parameters.extract(lane));
            recorder.write_hit(
                track,
                passage,
                #[inline(always)]
                || hit,
            );
            if self.has_covariance {
                recorder.write_covariance(
                    #[inline(always)]
                    || self.transport.covariance.extract(lane),
                );
            }
        }
    }
}
