//! Checks the search grids that came with a detector's files.

use std::collections::HashSet;

use navray_geometry::{Detector, SurfaceKind};

use super::{Defect, DefectPoint};

/// The sensitive surfaces that their volumes' grids leave out. In a volume with no grid, detray
/// tests them all.
pub(super) fn unlisted(detector: &Detector) -> impl Iterator<Item = DefectPoint> {
    let volumes = detector.volumes().iter().enumerate();
    volumes.filter(|(_, volume)| !volume.stored_grids.is_empty()).flat_map(
        move |(index, volume)| {
            let listed: HashSet<u32> =
                volume.stored_grids.iter().flat_map(|grid| grid.bins.items()).copied().collect();
            (0..)
                .zip(&volume.surfaces)
                .filter(move |(place, surface)| {
                    surface.kind == SurfaceKind::Sensitive && !listed.contains(place)
                })
                .map(move |(place, surface)| DefectPoint {
                    defect: Defect::Unlisted,
                    surface: detector.surface_index(index, place as usize),
                    position: surface.transform.origin,
                    size: 0.0,
                })
        },
    )
}

#[cfg(test)]
mod tests {
    use navray_core::grid::{Binning, Bounds};
    use navray_geometry::StoredGrid;
    use navray_geometry::builtin::Telescope;

    use crate::{Defect, GeometryCheck, validate_geometry};

    #[test]
    fn a_module_taken_out_of_its_stored_bin_is_named() {
        let faults = |left_out: u32| {
            let mut telescope = Telescope::default().build().unwrap().into_builder();
            let axis = Binning::regular(0.0, 1.0, 1, Bounds::Closed).unwrap();
            let bins = [(0..10).filter(|&module| module != left_out)].into_iter().collect();
            telescope.volumes[0].stored_grids.push(StoredGrid::new(
                1,
                vec![axis.clone(), axis],
                bins,
            ));
            let report = validate_geometry(&telescope.build().unwrap(), &GeometryCheck::default());
            report
                .unwrap()
                .faults
                .iter()
                .map(|fault| (fault.defect, fault.surface))
                .collect::<Vec<_>>()
        };
        assert_eq!(faults(4), [(Defect::Unlisted, 4)]);
        assert_eq!(faults(10), []);
    }
}
