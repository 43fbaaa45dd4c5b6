//! Whether two volumes share space.

use super::region::{Point, Region};
use super::{Checker, Defect, DefectPoint, WorstPoints};

impl Checker<'_> {
    /// Compares `region` with the volumes that follow it.
    pub(super) fn check_overlaps(&self, region: &Region, found: &mut WorstPoints) {
        let near = self.search(|envelope| envelope.meets(&region.envelope));
        let later = near.filter(|other| other.index > region.index);
        for other in later.filter(|other| region.may_overlap(other, self.tolerance)) {
            let deepest = match (region.tube, other.tube) {
                (Some(own), Some(other)) => Some(of_tubes(own, other)),
                _ => (self.intrusions(region, other).chain(self.intrusions(other, region)))
                    .max_by(|a, b| a.1.total_cmp(&b.1)),
            };
            let Some((position, size)) = deepest.filter(|&(_, size)| size > self.tolerance) else {
                continue;
            };
            let walls = region.walls.iter().map(|wall| (wall.distance(position), wall.surface));
            if let Some((_, surface)) = walls.min_by(|a, b| a.0.total_cmp(&b.0)) {
                found.add(DefectPoint {
                    defect: Defect::Overlap { other: other.index },
                    surface,
                    position,
                    size,
                });
            }
        }
    }

    /// Points of `guest`, each with how deep it lies in `host`.
    fn intrusions(&self, guest: &Region, host: &Region) -> impl Iterator<Item = (Point, f64)> {
        // Only what is in here can lie too deep, so volumes that just touch cost one test.
        let core = host.envelope.grown(-0.5 * self.tolerance);
        let walls = if guest.envelope.meets(&core) { &guest.walls[..] } else { &[] };
        // Two volumes of revolution meet alike at every azimuth.
        let are_round = walls.iter().chain(&host.walls).all(|wall| wall.meridian().is_some());
        walls.iter().flat_map(move |wall| {
            let lines = match wall.meridian().filter(|_| are_round) {
                _ if !wall.envelope.meets(&core) => Vec::new(),
                Some(meridian) => vec![meridian],
                None => wall.outline.skeleton(),
            };
            let on_wall = host.probes(&wall.outline, &lines, &wall.transform);
            let on_wall = on_wall.into_iter().map(|point| (point, host.depth(point))).filter(
                move |&(point, depth)| {
                    depth > self.tolerance && guest.is_bounded_at(wall, point, self.tolerance)
                },
            );
            // Volumes that coincide have no wall inside one another.
            let inner = wall.points_behind.get_or_init(|| {
                let lattice = wall.outline.lattice(self.tolerance).into_iter().step_by(4);
                lattice.map(|sample| guest.behind(wall, wall.place(sample).at)).collect()
            });
            let inner = inner.iter().filter(move |&&point| core.distance(point) <= 0.0);
            let inner = inner.map(move |&point| (point, host.depth(point)));
            let deep = inner.filter(move |&(_, depth)| depth > self.tolerance);
            on_wall.chain(deep.map(move |(point, depth)| (point, depth.min(guest.depth(point)))))
        })
    }
}

/// The middle of what two tubes share, and its lesser extent, which is negative if they are apart.
fn of_tubes(one: [[f64; 2]; 2], other: [[f64; 2]; 2]) -> (Point, f64) {
    let [radii, z] = [0, 1].map(|i| [one[i][0].max(other[i][0]), one[i][1].min(other[i][1])]);
    let middle = Point::new(radii[0].midpoint(radii[1]), 0.0, z[0].midpoint(z[1]));
    (middle, (radii[1] - radii[0]).min(z[1] - z[0]))
}
