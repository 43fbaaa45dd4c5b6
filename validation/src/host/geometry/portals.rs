//! Whether a volume's portals close it, and pair up with those of its neighbours.
//!
//! Wherever two faces disagree, the patch ends at some mask's edge. So points along all edges find
//! even a thin strip, and a lattice finds what bulges between them.

use navray_core::algebra::dot;

use super::outline::Sample;
use super::region::{Point, Region, Wall};
use super::{Checker, Defect, DefectPoint, WorstPoints};

impl Checker<'_> {
    pub(super) fn check_portals(&self, region: &Region, found: &mut WorstPoints) {
        for (number, wall) in region.walls.iter().enumerate() {
            let place = |samples: Vec<Sample>| samples.into_iter().map(|sample| wall.place(sample));
            let rim: Vec<_> = place(wall.outline.rim(2.0 * self.tolerance)).collect();
            let mut add = |position, (defect, size)| {
                found.add(DefectPoint { defect, surface: wall.surface, position, size });
            };
            for &sample in &rim {
                self.loose_edge(region, number, sample)
                    .into_iter()
                    .for_each(|bad| add(sample.at, bad));
            }
            let width = wall.outline.width();
            for sample in place(wall.outline.lattice(2.0 * self.tolerance)).chain(rim) {
                let (point, normal) = (sample.within, wall.normal(sample.within));
                let hides = |(other, wall)| other < number && self.lies_at(wall, point, normal);
                if region.is_bounded_at(wall, point, self.tolerance)
                    && !region.walls_at(point, self.tolerance).any(hides)
                    && let Some(bad) = self.bad_link(region, wall, sample, width)
                {
                    add(sample.at, bad);
                }
            }
        }
        for wall in &region.oversized {
            self.check_overhang(region, wall, found);
        }
    }

    /// A portal may run on past its volume where it bounds another, which shares it.
    fn check_overhang(&self, region: &Region, wall: &Wall, found: &mut WorstPoints) {
        // A tube's masks are the same all the way round, so a few points of each rim tell.
        let spacing = if region.tube.is_some() { 45 } else { 1 };
        for sample in wall.outline.rim(2.0 * self.tolerance).into_iter().step_by(spacing) {
            let Sample { at, within } = wall.place(sample);
            let shares = |other: &Region| {
                let mut walls = other.walls_at(within, self.tolerance);
                walls.any(|(_, own)| self.lies_at(own, within, wall.normal(within)))
            };
            if region.depth(at) >= -self.tolerance || self.near(within).any(shares) {
                continue;
            }
            let others = region.walls.iter().filter(|other| other.surface != wall.surface);
            let distances = others.map(|other| (other.distance(at), other.surface));
            if let Some((size, past)) = distances.min_by(|a, b| a.0.total_cmp(&b.0)) {
                found.add(DefectPoint {
                    defect: Defect::Overhang { past },
                    surface: wall.surface,
                    position: at,
                    size,
                });
            }
        }
    }

    /// Whether `wall` passes through `point`, with its outside toward `normal`.
    fn lies_at(&self, wall: &Wall, point: Point, normal: Point) -> bool {
        wall.passes(point, self.tolerance) && dot(wall.normal(point), normal) > 0.9
    }

    /// An edge that meets no other wall has stopped short of it, or run past it.
    fn loose_edge(&self, region: &Region, number: usize, sample: Sample) -> Option<(Defect, f64)> {
        let meets =
            |(other, wall): (_, &Wall)| other != number && wall.passes(sample.at, self.tolerance);
        if region.walls_at(sample.at, self.tolerance).any(meets) {
            return None;
        }
        let others = region.walls.iter().enumerate().filter(|&(other, _)| other != number);
        let distances = others.map(|(_, wall)| (wall.distance(sample.at), wall.surface));
        let (distance, past) = distances.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (distance > self.tolerance).then(|| {
            // A tube's form is known exactly, and any other's only from points clear of the edges.
            let point = if region.tube.is_some() { sample.at } else { sample.within };
            let bounds = region.is_bounded_at(&region.walls[number], point, self.tolerance);
            (if bounds { Defect::Gap } else { Defect::Overhang { past } }, distance)
        })
    }

    fn bad_link(
        &self,
        region: &Region,
        wall: &Wall,
        Sample { at, within: point }: Sample,
        width: f64,
    ) -> Option<(Defect, f64)> {
        let (own, normal) = (Some(region.index), wall.normal(point));
        let facing = |other: &Region| {
            let walls = other.walls_at(point, self.tolerance).map(|(_, wall)| wall);
            let mut walls = walls.filter(|wall| self.lies_at(wall, point, -normal));
            let wall = walls.find(|wall| other.is_bounded_at(wall, point, self.tolerance))?;
            Some((other.index, wall.surface, wall.neighbour))
        };
        let target = wall.neighbour.map(|target| &self.regions[target as usize]);
        if let Some((target, facing, back)) = target.and_then(facing) {
            return (back != own).then_some((Defect::OneWay { target, facing }, width));
        }
        // Behind a volume of no thickness, a second one faces this wall too.
        let others = self.near(point).filter(|other| other.index != region.index);
        let behind = others.filter_map(facing).min_by_key(|&(.., back)| back != own);
        let wrong = |behind| Some((Defect::WrongLink { target: wall.neighbour, behind }, width));
        if let Some((behind, ..)) = behind {
            return wrong(Some(behind));
        }
        let Some(target) = target else { return self.volume_ahead(point, normal) };

        let leads_back =
            |wall: &&Wall| wall.neighbour == own && dot(wall.normal(point), normal) < 0.0;
        let partners = target.walls.iter().filter(leads_back).map(|wall| (wall.distance(at), wall));
        match partners.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((distance, partner)) => Some((
                Defect::Unpaired { target: target.index, partner: partner.surface },
                distance.max(-target.depth(at)),
            )),
            None => wrong(self.host(point + normal * 2.0 * self.tolerance, region)),
        }
    }

    fn volume_ahead(&self, point: Point, normal: Point) -> Option<(Defect, f64)> {
        let entry = |index: usize| {
            let meeting = self.regions[index].first_wall(point, normal, self.tolerance)?;
            (!meeting.from_inside).then_some(meeting.distance)
        };
        let (distance, ahead) = self.tree.least(|envelope| envelope.entry(point, normal), entry)?;
        Some((Defect::EarlyExit { ahead: ahead as u32 }, distance))
    }
}
