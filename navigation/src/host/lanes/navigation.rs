//! Where each lane's step ends, as [`VolumeNavigator`](crate::navigator::VolumeNavigator) has it.

use navray_core::lanes::{Integer, LanesIn, Lanewise, MOST_LANES, Wide};
use navray_core::{Real, View};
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
        if going & W::bits(walled) != 0 {
            apart!(self.find_walls(going & W::bits(walled)));
        }
        going & !self.stops.retries & W::bits(self.stops.volumes.has_surfaces())
    }

    /// As [`exit::from_walls`], for the lanes that are `open`.
    #[inline(always)]
    fn find_walls(&mut self, mut open: u32) {
        let (detector, curve, band) = (&self.kernel.detector, &self.curve, self.recent.band);
        let (mut walls, last) = ([View::EMPTY; MOST_LANES], curve.sample(W::ONE));
        for lane in LanesIn(open) {
            walls[lane] = detector.walls(self.volume_of(lane));
        }
        let stops = &mut self.stops;
        for place in 0.. {
            let (mut indices, mut outward) = (W::Integer::splat(0), W::Integer::splat(1));
            for lane in LanesIn(open) {
                if let Some(wall) = walls[lane].get(place) {
                    indices.set_lane(lane, wall.facet.index() as i32);
                    outward.set_lane(lane, wall.outward);
                } else {
                    open &= !(1 << lane);
                }
            }
            if open == 0 {
                return;
            }
            let facets = detector.facets_in_lanes::<W>(&W::like_first(open, indices));
            let (fractions, unsure) =
                exit::through_wall(facets.surfaces().1, outward, curve, &last, band, W::mask(open));
            stops.retries |= open & W::bits(unsure);
            let points = curve.position(fractions);
            for lane in LanesIn(open & W::bits(fractions.below(stops.fraction))) {
                let (wall, point) = (walls[lane].at(place), points.extract(lane));
                if exit::bounds_at(detector, &wall, facets.at(lane), point, band.lane(lane)) {
                    stops.fraction.set_lane(lane, fractions.lane(lane));
                    stops.walls[lane] = place;
                }
            }
        }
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
