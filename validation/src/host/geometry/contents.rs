//! Whether a volume holds its surfaces.

use std::collections::HashMap;
use std::sync::Arc;

use navray_geometry::SurfaceKind;

use super::region::{Point, Region};
use super::{Checker, Defect, DefectPoint, WorstPoints};

impl Checker<'_> {
    pub(super) fn check_contents(&self, region: &Region, found: &mut WorstPoints) {
        let (volume, mut skeletons) = (region.index as usize, HashMap::new());
        let surfaces = self.detector.volumes()[volume].surfaces.iter().enumerate();
        for (place, surface) in surfaces.filter(|(_, surface)| surface.kind != SurfaceKind::Portal)
        {
            let (transform, mut points) = (surface.transform.squared_up(), Vec::new());
            for outline in surface.masks.iter().map(|mask| self.outlines.get(&mask.shape)) {
                let mut probe = |lines: &[_], in_cell| {
                    let probes = region.probes(outline, lines, &transform).into_iter();
                    points.extend(probes.map(|at| Probe {
                        at,
                        beyond: -region.depth(at),
                        in_cell,
                    }));
                };
                let skeleton = skeletons.entry(Arc::as_ptr(outline));
                probe(skeleton.or_insert_with(|| outline.skeleton()), outline.wire().is_some());
                probe(outline.wire().as_slice(), false);
            }
            if let Some((defect, Probe { at: position, beyond: size, .. })) =
                self.judge(region, points)
            {
                let surface = self.detector.surface_index(volume, place);
                found.add(DefectPoint { defect, surface, position, size });
            }
        }
    }

    /// The gravest defect that one surface's probes show.
    fn judge(&self, region: &Region, mut probes: Vec<Probe>) -> Option<(Defect, Probe)> {
        let count = probes.len();
        probes.retain(|probe| probe.beyond > self.tolerance);
        probes.sort_by(|a, b| b.beyond.total_cmp(&a.beyond));
        let (farthest, nearest) = (*probes.first()?, *probes.last()?);
        let host = |probe: &Probe| self.host(probe.at, region);
        if let Some(&lost) = probes.iter().find(|probe| !probe.in_cell && host(probe).is_none()) {
            return Some((Defect::OutsideWorld, lost));
        }
        if probes.len() == count
            && let Some(host) = host(&nearest).or_else(|| probes.iter().find_map(host))
        {
            return Some((Defect::Misplaced { host }, nearest));
        }
        match probes.iter().find(|probe| host(probe).is_none()) {
            Some(&lost) => Some((Defect::CellOutsideWorld, lost)),
            None => Some((Defect::Protrusion { host: host(&farthest)? }, farthest)),
        }
    }

    /// A volume other than `own` that holds `point`.
    pub(super) fn host(&self, point: Point, own: &Region) -> Option<u32> {
        let others = self.near(point).filter(|region| region.index != own.index);
        let depths = others.map(|region| (region.depth(point), region.index));
        let (depth, index) = depths.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (depth >= -self.tolerance).then_some(index)
    }
}

/// A point of a surface.
#[derive(Clone, Copy)]
struct Probe {
    at: Point,
    /// Its distance from the surface's volume; negative within it.
    beyond: f64,
    /// Whether it is in the cell around a wire, which only says how near a track must come.
    in_cell: bool,
}
