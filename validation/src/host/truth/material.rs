//! The material along a true track.

use navray_core::View;
use navray_core::algebra::{Vector3, norm, perp};
use navray_core::grid::Binning;
use navray_geometry::material::Material;
use navray_geometry::{MapCoordinates, SurfaceKind, SurfaceMaterial, Volume, VolumeMaterial};
use navray_navigation::Passage;

use super::{Scanner, TrueCrossing};
use crate::kernel::truth::Helix;

/// How often a volume's map is sampled across its narrowest bin.
const SAMPLES_PER_BIN: f64 = 32.0;

/// The path and the plain thickness in radiation lengths, and then both in interaction lengths.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    pub sums: [f64; 4],
    /// How far off the sums may be for one who samples a volume's map only a few times a bin.
    pub slack: [f64; 4],
}

fn amounts(material: &Material, path: f64, thickness: f64) -> [f64; 4] {
    let (x0, l0) = (material.inverse_x0(), material.inverse_l0());
    [path * x0, thickness * x0, path * l0, thickness * l0]
}

impl Budget {
    fn add(&mut self, amounts: [f64; 4]) {
        self.sums.iter_mut().zip(amounts).for_each(|(sum, amount)| *sum += amount);
    }

    /// Adds what fills `volume` between two paths.
    fn add_filling(&mut self, volume: &Volume, helix: &Helix, [from, to]: [f64; 2]) {
        let (coordinates, axes, materials) = match &volume.material {
            Some(VolumeMaterial::Map { coordinates, axes, materials }) => {
                (*coordinates, axes, materials)
            }
            Some(VolumeMaterial::Homogeneous(material)) => {
                return self.add(amounts(material, to - from, to - from));
            }
            _ => return,
        };
        let round = coordinates == MapCoordinates::Cylindrical;
        let inner_radius = 0.5 * (axes[0].edge(0) + axes[0].edge(1)).abs();
        let scales = [1.0, if round { inner_radius } else { 1.0 }, 1.0];
        let binned = axes.iter().zip(scales).filter(|(axis, _)| axis.bins() > 1);
        let widths = binned.flat_map(|(axis, scale)| {
            (0..axis.cells()).map(move |cell| scale * (axis.edge(cell + 1) - axis.edge(cell)))
        });
        let narrowest = widths.fold(to - from, f64::min);
        let samples = (SAMPLES_PER_BIN * (to - from) / narrowest).ceil().min(1e6);
        let (step, mut previous) = ((to - from) / samples, None);
        for sample in 0..samples as u32 {
            let point = helix.at(from + (f64::from(sample) + 0.5) * step).position;
            let local = volume.transform.to_local(point);
            let place =
                if round { [perp(local), local.y.atan2(local.x), local.z] } else { local.into() };
            let material = &materials[bin(axes, place)];
            self.add(amounts(material, step, step));
            let half_bin = amounts(material, 0.5 * narrowest, 0.5 * narrowest);
            let before = previous.replace(half_bin).unwrap_or(half_bin);
            (0..4).for_each(|i| self.slack[i] += (half_bin[i] - before[i]).abs());
        }
    }
}

/// At a boundary only the portal of the volume that is entered counts, as for a particle.
pub fn budget(scanner: &Scanner, helix: &Helix, crossings: &[TrueCrossing]) -> Budget {
    let (mut budget, scene) = (Budget::default(), &scanner.scene);
    let entered = crossings.iter().filter(|crossing| crossing.passage != Passage::Leaving);
    entered
        .filter_map(|crossing| at_surface(scanner, crossing))
        .for_each(|amounts| budget.add(amounts));

    if scene.detector.volumes().iter().any(|volume| volume.material.is_some()) {
        let portals = crossings.iter().filter(|crossing| crossing.kind == SurfaceKind::Portal);
        let limit = (!crossings.iter().any(TrueCrossing::is_exit)).then_some(helix.end);
        let mut from = 0.0;
        for to in portals.map(|portal| portal.path).chain(limit) {
            let middle = helix.at(0.5 * (from + to)).position;
            if to - from > 1e-6
                && let Some(volume) = scene.volume_at(middle)
            {
                budget.add_filling(&scene.detector.volumes()[volume as usize], helix, [from, to]);
            }
            from = to;
        }
    }
    budget
}

fn at_surface(scanner: &Scanner, crossing: &TrueCrossing) -> Option<[f64; 4]> {
    let TrueCrossing { surface, position, direction, steepness, .. } = *crossing;
    let local = || scanner.facet(surface).coordinates(position, direction);
    let slab = match scanner.scene.surface(surface).1.material.as_ref()? {
        SurfaceMaterial::Slab(slab) => slab,
        SurfaceMaterial::Map { axes, slabs } => &slabs[bin(axes, local().into())],
        SurfaceMaterial::Rod { material, radius } => {
            let across: Vector3<f64> = scanner.facet(surface).across(direction);
            let chord = 2.0 * (radius * radius - local().x * local().x).max(0.0).sqrt();
            // As in detray's scan, the plain thickness counts a wire that the track passes by.
            return Some(amounts(material, chord / norm(across), *radius));
        }
        _ => return None,
    };
    Some(amounts(&slab.material, slab.thickness / steepness, slab.thickness))
}

/// The bin that holds a point, with axis 0 running fastest.
fn bin<const N: usize>(axes: &[Binning; N], point: [f64; N]) -> usize {
    axes.iter().zip(point).rev().fold(0, |bin, (binning, value)| {
        let mut edges = Vec::new();
        let axis = binning.axis::<f64>(&mut edges);
        bin * axis.bins() as usize + axis.bin(value, View::new(&edges)) as usize
    })
}
