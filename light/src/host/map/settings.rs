//! What a map is of.

use std::num::NonZeroU32;
use std::path::Path;

use navray_core::Real;
use navray_io::files::FileError;
use navray_io::table::Table;
use navray_optics::files::Names;
use navray_optics::model::{EV_NM, OpticalModel};
use navray_optics::{NONE, PhotonGeometry, Setup, TransportSettings};
use navray_solids::PlacementId;

use crate::host::error::{LightError, require};
use crate::host::outside::outer_material;
use crate::kernel::map::births::Grid;
use crate::kernel::time_bins::TimeBins;

impl Grid {
    /// LArSoft numbers voxels in 31 bits.
    const MOST_VOXELS: u128 = i32::MAX as u128;

    /// From the two ends along each axis, in mm, and the voxels between them. Ends that are equal
    /// make the box a plane, a line or a point.
    pub fn new(ends: [[f64; 2]; 3], voxels: [u32; 3]) -> Result<Self, LightError> {
        for (axis, ([low, high], count)) in ["x", "y", "z"].iter().zip(ends.into_iter().zip(voxels))
        {
            require!(
                (low < high || (low == high && count == 1)) && (high - low).is_finite(),
                "the box goes from {low} to {high} in {axis}, but must rise, or be flat with one voxel"
            );
        }
        let count: u128 = voxels.into_iter().map(u128::from).product();
        let most = Self::MOST_VOXELS;
        require!((1..=most).contains(&count), "a map has from 1 to {most} voxels, and not {count}");
        Ok(Self { ends, voxels })
    }

    /// The two ends along each axis.
    pub fn ends(&self) -> [[f64; 2]; 3] {
        self.ends
    }

    /// The number of voxels along each axis.
    pub fn voxels(&self) -> [u32; 3] {
        self.voxels
    }

    /// The number of voxels.
    pub fn count(&self) -> u32 {
        self.voxels.iter().product()
    }
}

/// The wavelengths of a map's photons.
#[derive(Clone, Debug, PartialEq)]
pub struct Spectrum {
    pub(crate) material: u32,
    pub(crate) shares: [f64; 2],
    pub(crate) points: Vec<[f64; 3]>,
}

impl Spectrum {
    /// Uniform between two wavelengths in nm, which may be equal.
    pub fn between(blue: f64, red: f64) -> Self {
        Self { material: NONE, shares: [1.0; 2], points: vec![[0.0, blue, 1.0], [1.0, red, 1.0]] }
    }

    /// The scintillation of the material with this name, with its components in their shares.
    pub fn of_scintillator(model: &OpticalModel, name: &str) -> Result<Self, LightError> {
        let shares_of = |material: usize| {
            let light = &model.materials()[material].scintillation;
            let own = light.by_particle.first();
            let component = |k: usize| light.components.get(k).filter(|it| it.spectrum.is_some());
            [0, 1, 2]
                .map(|k| component(k).map_or(0.0, |it| own.map_or(it.share, |own| own.shares[k])))
        };
        let names = model.materials().iter().map(|material| &*material.name).zip(0..);
        let lit = names.filter(|&(_, material)| shares_of(material) != [0.0; 3]);
        let found = Names::new("scintillator", lit).find(name).map_err(LightError::Setting)?;
        require!(found.len() == 1, "\"{name}\" matches {} scintillators; name one", found.len());
        let [first, second, third] = shares_of(found[0]);
        let shares = [first, first + second].map(|share| share / (first + second + third));
        Ok(Self { material: found[0] as u32, shares, points: Vec::new() })
    }

    /// From a table of `intensity` by `wavelength` in nm, or by `energy` in eV. That is a density
    /// along the table's own axis, and is linear in the wavelength between the rows.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let mut table = Table::open(path, &["wavelength", "energy", "intensity"])?;
        let energy = table.optional_column("energy")?;
        let by_energy = energy.filter(|_| matches!(table.optional_column("wavelength"), Ok(None)));
        let axis = by_energy.map_or_else(|| table.column("wavelength"), Ok)?;
        let (intensity, mut points) = (table.column("intensity")?, Vec::new());
        while let Some(row) = table.next_row()? {
            let (place, density) = (row.finite(axis)?, row.finite(intensity)?);
            let (wavelength, stretch) =
                by_energy.map_or((place, 1.0), |_| (EV_NM / place, place * place));
            if !(10.0..=1e5).contains(&wavelength) {
                return Err(row.cell_error(axis, "is not light of 10 to 100,000 nm; give nm or eV"));
            }
            if density < 0.0 {
                return Err(row.cell_error(intensity, "is negative"));
            }
            points.push([0.0, wavelength, density * stretch]);
        }
        if points.first().map(|it| it[1]) > points.last().map(|it| it[1]) {
            points.reverse();
        }
        points.sort_by(|a, b| a[1].total_cmp(&b[1]));
        let peak = points.iter().fold(0.0, |peak, point| point[2].max(peak));
        points.iter_mut().for_each(|point| point[2] /= peak);
        for k in 1..points.len() {
            let ([before, blue, from], [_, red, to]) = (points[k - 1], points[k]);
            points[k][0] = before + (red - blue) * (from + to);
        }
        let total = points.last().map_or(0.0, |last| last[0]);
        if !(total > 0.0 && total.is_finite()) {
            return Err(FileError::new(
                path,
                "a spectrum needs two rows or more, with light between them",
            ));
        }
        points.iter_mut().for_each(|point| point[0] /= total);
        Ok(Self { points, ..Self::between(1.0, 1.0) })
    }
}

/// The settings of a [`Mapper`](crate::map::Mapper).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MapSettings {
    /// The voxels.
    pub grid: Grid,
    /// At most 2^40.
    pub photons_per_voxel: u64,
    /// The default is 420 nm.
    pub spectrum: Spectrum,
    /// The bins of a histogram of times for each voxel and sensor.
    pub time_bins: Option<TimeBins>,
    /// How photons move. Its seed is that of their births too.
    pub transport: TransportSettings,
    /// The most photons in one launch, in place of what suits the device. Results do not depend on
    /// it.
    pub batch_size: Option<NonZeroU32>,
    /// A bit for each volume in which photons may be born; empty for all.
    pub(crate) inside: Vec<u32>,
    /// The material around a mesh scene, or [`NONE`].
    pub(crate) outer: u32,
}

impl MapSettings {
    /// With defaults for all else.
    pub fn new(grid: Grid, photons_per_voxel: u64) -> Self {
        Self {
            grid,
            photons_per_voxel,
            spectrum: Spectrum::between(420.0, 420.0),
            time_bins: None,
            transport: TransportSettings::default(),
            batch_size: None,
            inside: Vec::new(),
            outer: NONE,
        }
    }

    /// Lets photons be born only in the logical volumes or the placements that `pattern` matches,
    /// and in those of earlier calls; never in their daughters. In a mesh scene it names materials.
    pub fn confine<R: Real>(
        &mut self,
        geometry: &PhotonGeometry,
        setup: &Setup<R>,
        pattern: &str,
    ) -> Result<(), LightError> {
        let mut names = Names::new("volume", []);
        if let (PhotonGeometry::World(world), Some(packed)) = (geometry, setup.geometry().world()) {
            for (volume, number) in (0..).map_while(|it| packed.volume(it)).zip(0..) {
                let name = &*world.volumes[volume.logical].name;
                names.add(name, number);
                // A reflected placement holds a volume of its own.
                name.strip_suffix("_refl").inspect(|original| names.add(original, number));
                if let PlacementId::Daughter { mother, index } = volume.placement {
                    names.add(&world.volumes[mother].daughters[index].name, number);
                }
            }
        } else {
            names = Names::new(
                "material",
                (0..).map_while(|it| setup.geometry().volume_name(it)).zip(0_usize..),
            );
        }
        self.outer = outer_material(geometry, setup)?.unwrap_or(NONE);
        for volume in names.find(pattern).map_err(LightError::Setting)? {
            self.inside.resize(self.inside.len().max(volume / 32 + 1), 0);
            self.inside[volume / 32] |= 1 << (volume % 32);
        }
        Ok(())
    }
}
