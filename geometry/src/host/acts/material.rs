//! Material as ACTS writes it on a geometry's surfaces and in a hierarchy map.

use navray_core::grid::Bounds;
use serde::Deserialize;

use super::binned::{self, Axis, BinnedSlabs, Direction, NOTHING};
use crate::host::document::{Fault, each};
use crate::host::material::Material;
use crate::host::model::Slab;

/// A grid may leave out this many bins. More would let a small file fill the memory.
const MAX_UNLISTED_BINS: usize = 1 << 12;

#[derive(Deserialize)]
pub struct SurfaceMaterial {
    #[serde(rename = "type")]
    form: String,
    #[serde(rename = "mapMaterial")]
    is_mapped: Option<bool>,
    #[serde(rename = "binUtility")]
    bins: Option<BinUtility>,
    /// A row for each bin of the second axis.
    #[serde(default)]
    data: Vec<Vec<Layer>>,
    accessor: Option<Accessor>,
}

#[derive(Deserialize)]
struct Layer {
    material: Parameters,
    thickness: f64,
}

/// X0 and L0 in mm, A, Z, and mol/mm³; none for vacuum.
#[derive(Deserialize)]
pub struct Parameters(Option<[f64; 5]>);

/// Its transform is not read: like ACTS, navray looks material up by local coordinates.
#[derive(Deserialize)]
struct BinUtility {
    binningdata: Option<Vec<BinningData>>,
}

#[derive(Deserialize)]
struct BinningData {
    value: String,
    option: String,
    min: f64,
    max: f64,
    bins: i32,
    boundaries: Option<Vec<f64>>,
    subdata: Option<Box<BinningData>>,
    #[serde(default)]
    subadditive: bool,
}

#[derive(Deserialize)]
struct Accessor {
    grid: Grid,
    #[serde(default)]
    storage_vector: Vec<Layer>,
}

#[derive(Deserialize)]
struct Grid {
    axes: Vec<GridAxis>,
    /// Each bin's place along the axes, where 0 is the underflow, and its content.
    data: Vec<(Vec<u32>, Content)>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a slab, or the index of one")]
enum Content {
    Stored(usize),
    Own(Layer),
}

#[derive(Deserialize)]
struct GridAxis {
    boundary_type: String,
    direction: Option<String>,
    range: Option<[f64; 2]>,
    bins: Option<u32>,
    boundaries: Option<Vec<f64>>,
}

impl Parameters {
    pub fn read(&self) -> Result<Material, Fault> {
        match self.0 {
            Some(parameters) => Material::from_molar_density(parameters).map_err(Fault::new),
            None => Ok(Material::VACUUM),
        }
    }
}

impl Layer {
    fn read(&self) -> Result<Slab, Fault> {
        if self.thickness == 0.0 || self.material.0.is_none() {
            return Ok(NOTHING);
        }
        let material = self.material.read().map_err(|fault| fault.under("material"))?;
        Ok(Slab { material, thickness: self.thickness })
    }
}

impl SurfaceMaterial {
    /// `None` for the mark of a surface whose material is yet to be mapped.
    pub fn read(&self) -> Result<Option<BinnedSlabs>, Fault> {
        if self.is_mapped == Some(false) || self.form.starts_with("proto") {
            return Ok(None);
        }
        match (self.form.as_str(), &self.accessor) {
            ("merged-material-marker", _) => Ok(None),
            ("homogeneous" | "binned", _) => self.binned().map(Some),
            ("grid", Some(accessor)) => {
                accessor.read().map(Some).map_err(|it| it.under("accessor"))
            }
            (form, _) => Err(Fault::new(format!(
                "`{form}` is none of: homogeneous, binned, grid with an accessor, proto"
            ))
            .under("type")),
        }
    }

    fn binned(&self) -> Result<BinnedSlabs, Fault> {
        let given = self.bins.iter().flat_map(|bins| bins.binningdata.iter().flatten());
        let axes = each("binUtility.binningdata", given, |_, axis| axis.read())?;
        let length = axes.first().map_or(1, |axis| axis.binning.bins() as usize);
        let rows = each("data", &self.data, |_, row| match row.len() {
            found if found == length => each("", row, |_, layer| layer.read()),
            found => Err(Fault::new(format!(
                "the first axis has {length} bins, but this row has {found}"
            ))),
        })?;
        BinnedSlabs::new(axes, rows.concat())
    }
}

impl BinningData {
    fn read(&self) -> Result<Axis, Fault> {
        let bounds = if self.option == "closed" { Bounds::Circular } else { Bounds::Closed };
        // Edges that are listed include a subdivision's. For an additive one, ACTS writes 2 bins too few.
        let finer = self.subdata.as_ref().filter(|_| self.boundaries.is_none());
        let cells =
            self.bins.saturating_add(if finer.is_some() && self.subadditive { 2 } else { 0 });
        let range = ([self.min, self.max], cells.max(0) as u32);
        let mut binning = binned::binning(Some(range), self.boundaries.as_deref(), bounds)?;
        if let Some(finer) = finer {
            binning = binned::subdivided(&binning, &finer.read()?.binning, !self.subadditive)?;
        }
        Ok(Axis { direction: Some(Direction::named(&self.value)?), binning })
    }
}

impl Accessor {
    fn read(&self) -> Result<BinnedSlabs, Fault> {
        let axes = each("grid.axes", &self.grid.axes, |_, axis| {
            let (range, bounds) = (axis.range.zip(axis.bins), binned::bounds(&axis.boundary_type)?);
            Ok(Axis {
                direction: axis.direction.as_deref().map(Direction::named).transpose()?,
                binning: binned::binning(range, axis.boundaries.as_deref(), bounds)?,
            })
        })?;
        let (bins, listed) = (binned::bin_count(&axes), self.grid.data.len());
        if bins > 9 * listed + MAX_UNLISTED_BINS {
            return Err(Fault::new(format!("the axes have {bins} bins, but {listed} are listed")));
        }
        let store = each("storage_vector", &self.storage_vector, |_, layer| layer.read())?;
        let mut slabs = vec![NOTHING; bins];
        each("grid.data", &self.grid.data, |_, (place, content)| {
            let bin = axes.iter().zip(place).try_rfold(0, |bin, (Axis { binning, .. }, &place)| {
                let own = place.checked_sub((binning.bounds() != Bounds::Open).into())?;
                (own < binning.bins()).then(|| bin * binning.bins() as usize + own as usize)
            });
            let bin = bin.filter(|_| place.len() == axes.len());
            slabs[bin.ok_or_else(|| Fault::new(format!("the grid has no bin {place:?}")))?] =
                match content {
                    Content::Own(layer) => layer.read()?,
                    Content::Stored(index) => stored(&store, *index)?,
                };
            Ok(())
        })?;
        BinnedSlabs::new(axes, slabs)
    }
}

pub fn stored(store: &[Slab], index: usize) -> Result<Slab, Fault> {
    let missing = || Fault::new(format!("there is no slab {index}: {} are stored", store.len()));
    store.get(index).copied().ok_or_else(missing)
}
