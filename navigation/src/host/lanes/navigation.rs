//! Where each lane's step ends, as [`VolumeNavigator`](crate::navigator::VolumeNavigator) has it.

use navray_core::Real;
use navray_core::lanes::{Integer, LanesIn, Lanewise, MOST_LANES, Wide};
use navray_geometry::flat::{DetectorView, VolumeId};
use navray_geometry::in_lanes::Volumes;

use super::apart;
use super::bundle::Bundle;
use crate::kernel::navigator::{Passage, exit};
use crate::kernel::status::Status;

/// What ends each lane's step. Each `u32` has a bit for each lane.
pub struct Stops<W: Wide> {
    pub volumes: Volumes<W>,
    /// Of the curve; infinity if nothing does.
    pub fraction: W,
    /// Those that hit a surface, and its index.
    pub hits: u32,
    pub surface: W::Integer,
    /// Those that go nowhere, and take the step again at half its length.
    pub retries: u32,
    /// Where the others leave their volumes: see [`exit::TubeExit`], and [`exit::from_walls`].
    at_end: u32,
    is_high: u32,
    walls: [u32; MOST_LANES],
}

impl<R: Real, W: Wide<Scalar = R>> Stops<W> {
    #[inline(always)]
    pub fn new(detector: &DetectorView<'_, R>) -> Self {
        Self {
            volumes: detector.volumes_in_lanes(&Integer::splat(0)),
            fraction: W::ZERO,
            hits: 0,
            surface: Integer::splat(0),
            retries: 0,
            at_end: 0,
            is_high: 0,
            walls: [0; MOST_LANES],
        }
    }
}

impl<R: Real, W: Wide<Scalar = R>> Bundle<'_, R, W> {
    #[inline(always)]
    pub fn find_stops(&mut self) {
        let searching = apart!(self.find_exits());
        if searching != 0 {
            self.find_surfaces(searching);
        }
        let (stops, stays) = (&mut self.stops, self.stepping & self.entering);
        if stops.retries | stays != 0 {
            stops.fraction = W::select(W::mask(stops.retries | stays), W::ZERO, stops.fraction);
            self.limit =
                W::select(W::mask(stops.retries), W::HALF * self.curve.length().abs(), self.limit);
        }
    }

    #[inline(always)]
    fn volume_of(&self, lane: usize) -> VolumeId {
        VolumeId::new(self.volume.lane(lane) as u32)
    }

    /// Returns the lanes that must look for surfaces too.
    #[inline(always)]
    fn find_exits(&mut self) -> u32 {
        let (going, Volumes { radii, z, walled, .. }) =
            (self.stepping & !self.entering, self.stops.volumes);
        let in_tubes = W::mask(going) & !walled;
        let tube = exit::from_tube(radii, z, &self.curve, self.recent.band, in_tubes);
        let stops = &mut self.stops;
        (stops.fraction, stops.hits, stops.retries) =
            (tube.fraction, 0, W::bits(tube.unsure & in_tubes));
        (stops.at_end, stops.is_high) = (W::bits(tube.at_end), W::bits(tube.is_high));
        for lane in LanesIn(going & W::bits(walled)) {
            apart!({
                let (curve, band) = (self.curve.extract(lane), self.recent.band.lane(lane));
                let (fraction, place, unsure) =
                    exit::from_walls(&self.kernel.detector, self.volume_of(lane), &curve, band);
                self.stops.fraction.set_lane(lane, fraction);
                self.stops.walls[lane] = place;
                self.stops.retries |= u32::from(unsure) << lane;
            });
        }
        going & !self.stops.retries & W::bits(self.stops.volumes.has_surfaces())
    }

    /// Takes the lanes that have reached a boundary through it. Returns those that are on a
    /// surface which the actors must see.
    #[inline(always)]
    pub fn arrive(&mut self) -> u32 {
        apart!({
            let (detector, stops) = (&self.kernel.detector, &self.stops);
            let (entering, walled) = (self.stepping & self.entering, W::bits(stops.volumes.walled));
            let reached = self.stepping & W::bits(stops.fraction.at_most(W::ONE));
            let mut leaving = reached & !(stops.hits | stops.retries | entering);
            for lane in LanesIn(entering) {
                let (position, heading) =
                    (self.state.position.extract(lane), self.state.direction.extract(lane));
                let from = self.lanes[lane].navigator.came_from;
                let link = detector.entry_link(self.volume_of(lane), from, position, heading);
                self.facet.set_lane(lane, link.facet.index() as i32);
                self.passages[lane] = Passage::Entering;
            }
            for lane in LanesIn(leaving) {
                let (volume, position, stops) =
                    (self.volume_of(lane), self.state.position.extract(lane), &self.stops);
                let link = if walled & 1 << lane == 0 {
                    let face =
                        exit::face(stops.at_end & 1 << lane != 0, stops.is_high & 1 << lane != 0);
                    detector.tube_link(volume, face, position)
                } else if let Some(wall) = detector.exit_wall(volume, stops.walls[lane], position) {
                    wall
                } else {
                    self.stop(1 << lane, Status::Lost);
                    leaving &= !(1 << lane);
                    continue;
                };
                self.volume.set_lane(lane, link.neighbour.index() as i32);
                if self.portals {
                    self.lanes[lane].navigator.came_from = volume;
                    self.facet.set_lane(lane, link.facet.index() as i32);
                    self.passages[lane] = Passage::Leaving;
                }
            }
            self.stop(leaving & W::bits(self.volume.below(Integer::splat(0))), Status::LeftWorld);
            let reported = if self.portals { leaving } else { 0 };
            self.entering = self.entering & !entering | reported;
            self.stops.hits | entering | reported
        })
    }
}
