//! The material map that `TrackingGeometryMaterialJsonConverter` writes: `acts-material-map`, version 1.

use std::collections::HashMap;
use std::f64::consts::PI;

use navray_core::grid::{Binning, Bounds};
use navray_core::units::{CM, EV, M, UM};
use serde::Deserialize;

use super::binned::{self, Axis, BinnedSlabs, Direction, NOTHING};
use super::entry::{Content, Entry};
use super::material::stored;
use super::schema::IdParts;
use crate::host::document::{Fault, each, moved};
use crate::host::material::{Material, MaterialError};
use crate::host::model::Slab;

#[derive(Deserialize)]
pub struct Document {
    header: Header,
    #[serde(default)]
    slab_stores: HashMap<String, Vec<Layer>>,
    surfaces: Vec<Assignment>,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
    units: UnitNames,
}

#[derive(Deserialize)]
struct UnitNames {
    length: String,
    angle: String,
    energy: String,
    material_amount: String,
}

#[derive(Deserialize)]
struct Assignment {
    target: Target,
    material: Option<Payload>,
}

#[derive(Deserialize)]
struct Target {
    /// A geometry's file does not hold stable keys, so such a target goes by the id that it had.
    #[serde(alias = "recorded_geometry_id")]
    geometry_id: IdParts,
}

#[derive(Deserialize)]
struct Payload {
    kind: String,
    slab: Option<Layer>,
    binning: Option<Axes>,
    #[serde(default)]
    values: Vec<Layer>,
    #[serde(default)]
    axes: Vec<AxisEntry>,
    storage: Option<Storage>,
}

#[derive(Deserialize)]
struct Axes {
    axes: Vec<AxisEntry>,
}

#[derive(Deserialize)]
struct AxisEntry {
    direction: Option<String>,
    boundary: Option<String>,
    range: Option<[f64; 2]>,
    bins: Option<u32>,
    edges: Option<Vec<f64>>,
    base: Option<Box<AxisEntry>>,
    subdivision: Option<Box<AxisEntry>>,
    mode: Option<String>,
}

/// A grid's slabs, with a bin beyond each end of each axis, and the first axis running fastest.
#[derive(Deserialize)]
struct Storage {
    #[serde(default, alias = "slabs")]
    values: Vec<Layer>,
    store: Option<String>,
    indices: Option<Vec<usize>>,
}

#[derive(Deserialize)]
struct Layer {
    material: Substance,
    thickness: f64,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Substance {
    Vacuum,
    Material {
        radiation_length: Length,
        interaction_length: Length,
        relative_atomic_mass: f64,
        atomic_number: f64,
        molar_density: f64,
        molar_electron_density: f64,
        mean_excitation_energy: f64,
    },
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a length, or \"infinity\"")]
enum Length {
    Finite(f64),
    Endless(Infinity),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Infinity {
    Infinity,
}

/// In mm, radians, GeV and mol.
#[derive(Clone, Copy)]
struct Units {
    length: f64,
    angle: f64,
    energy: f64,
    amount: f64,
}

impl Document {
    pub fn entries(&self) -> Result<Vec<Entry>, Fault> {
        if self.header.version != 1 {
            let cause = format!("this is version {}, but only 1 is known", self.header.version);
            return Err(Fault::new(cause).under("header.version"));
        }
        let units = self.header.units.read().map_err(|fault| fault.under("header.units"))?;
        let mut stores = HashMap::new();
        for (name, layers) in &self.slab_stores {
            stores.insert(name.as_str(), units.slabs(&format!("slab_stores.{name}"), layers)?);
        }
        let entries =
            each("surfaces", &self.surfaces, |place, Assignment { target, material }| {
                let binned =
                    material.as_ref().map_or(Ok(None), |payload| payload.read(units, &stores));
                Ok(binned.map_err(|fault| fault.under("material"))?.map(|binned| Entry {
                    place: format!("surfaces[{place}]"),
                    id: target.geometry_id.packed(),
                    content: Content::Surface(binned),
                }))
            })?;
        Ok(entries.into_iter().flatten().collect())
    }
}

impl UnitNames {
    fn read(&self) -> Result<Units, Fault> {
        let size = |name: &str, known: &[(&str, f64)]| {
            known.iter().find(|unit| unit.0 == name).map(|unit| unit.1).ok_or_else(|| {
                let names: Vec<_> = known.iter().map(|unit| unit.0).collect();
                Fault::new(format!("`{name}` is none of: {}", names.join(", ")))
            })
        };
        let lengths = [("nm", 1e-6), ("um", UM), ("mm", 1.0), ("cm", CM), ("m", M)];
        let energies = [("eV", EV), ("keV", 1e-6), ("MeV", 1e-3), ("GeV", 1.0), ("TeV", 1e3)];
        Ok(Units {
            length: size(&self.length, &lengths)?,
            angle: size(&self.angle, &[("rad", 1.0), ("mrad", 1e-3), ("deg", PI / 180.0)])?,
            energy: size(&self.energy, &energies)?,
            amount: size(&self.material_amount, &[("mol", 1.0), ("mmol", 1e-3), ("kmol", 1e3)])?,
        })
    }
}

impl Units {
    fn slabs(self, key: &str, layers: &[Layer]) -> Result<Vec<Slab>, Fault> {
        each(key, layers, |_, layer| self.slab(layer).map_err(Fault::new))
    }

    fn slab(self, layer: &Layer) -> Result<Slab, MaterialError> {
        let Substance::Material {
            radiation_length,
            interaction_length,
            relative_atomic_mass,
            atomic_number,
            molar_density,
            molar_electron_density,
            mean_excitation_energy,
        } = &layer.material
        else {
            return Ok(NOTHING);
        };
        if layer.thickness == 0.0 {
            return Ok(NOTHING);
        }
        let [x0, l0] = [radiation_length, interaction_length].map(|length| match length {
            Length::Finite(length) => length * self.length,
            Length::Endless(Infinity::Infinity) => f64::INFINITY,
        });
        // Only the electrons and their excitation energy enter the energy loss.
        let z = if *molar_density > 0.0 {
            molar_electron_density / molar_density
        } else {
            *atomic_number
        };
        let density = molar_density * self.amount / self.length.powi(3);
        let mut material =
            Material::from_molar_density([x0, l0, *relative_atomic_mass, z, density])?;
        let excitation = mean_excitation_energy * self.energy;
        if density > 0.0 && (excitation / material.excitation_energy() - 1.0).abs() > 1e-5 {
            material = material.with_excitation_energy(excitation)?;
        }
        Ok(Slab { material, thickness: layer.thickness * self.length })
    }

    fn axis(self, entry: &AxisEntry) -> Result<Axis, Fault> {
        if let (Some(base), Some(finer)) = (&entry.base, &entry.subdivision) {
            let (base, repeat) = (self.axis(base)?, entry.mode.as_deref() == Some("repeat"));
            let binning = binned::subdivided(&base.binning, &self.axis(finer)?.binning, repeat)?;
            return Ok(Axis { binning, ..base });
        }
        let direction = entry.direction.as_deref().map(Direction::named).transpose()?;
        let bounds = binned::bounds(entry.boundary.as_deref().unwrap_or_default())?;
        let given = binned::binning(entry.range.zip(entry.bins), entry.edges.as_deref(), bounds)?;
        let unit = if direction == Some(Direction::Phi) { self.angle } else { self.length };
        Ok(Axis { direction, binning: moved(&given, |edge| edge * unit)? })
    }
}

impl Payload {
    fn read(
        &self,
        units: Units,
        stores: &HashMap<&str, Vec<Slab>>,
    ) -> Result<Option<BinnedSlabs>, Fault> {
        let axes = |key, entries: &[AxisEntry]| each(key, entries, |_, axis| units.axis(axis));
        Ok(Some(match (self.kind.as_str(), &self.slab, &self.binning, &self.storage) {
            ("proto" | "proto-grid" | "merged-material-marker", ..) => return Ok(None),
            ("homogeneous", Some(layer), ..) => units.slab(layer).map_err(Fault::new)?.into(),
            ("binned", _, Some(binning), _) => BinnedSlabs::new(
                axes("binning.axes", &binning.axes)?,
                units.slabs("values", &self.values)?,
            )?,
            ("grid", .., Some(storage)) => {
                let axes = axes("axes", &self.axes)?;
                let slabs = storage.read(units, stores).map_err(|fault| fault.under("storage"))?;
                let slabs = without_unused_guards(&axes, slabs)?;
                BinnedSlabs::new(axes, slabs)?
            }
            (kind, ..) => {
                return Err(Fault::new(format!(
                    "`{kind}` is none of: homogeneous with a slab, binned with a binning, grid with \
                     a storage, proto"
                )));
            }
        }))
    }
}

impl Storage {
    fn read(&self, units: Units, stores: &HashMap<&str, Vec<Slab>>) -> Result<Vec<Slab>, Fault> {
        let own = units.slabs("values", &self.values)?;
        let Some(indices) = &self.indices else { return Ok(own) };
        let store = match &self.store {
            Some(name) => (stores.get(name.as_str()))
                .ok_or_else(|| Fault::new(format!("there is no slab store `{name}`")))?,
            None => &own,
        };
        each("indices", indices, |_, &index| stored(store, index))
    }
}

/// Only an open axis ever looks up the bins beyond its ends.
fn without_unused_guards(axes: &[Axis], slabs: Vec<Slab>) -> Result<Vec<Slab>, Fault> {
    let [first, second] = axes else { return Err(Fault::new("a grid needs two axes")) };
    let [columns, rows] = [first, second].map(|axis| axis.binning.cells() as usize + 2);
    if columns.checked_mul(rows) != Some(slabs.len()) {
        return Err(Fault::new(format!(
            "with their guards the axes have {columns} by {rows} bins, but there are {} slabs",
            slabs.len()
        )));
    }
    let is_used = |axis: &Binning, place: usize| {
        axis.bounds() == Bounds::Open || (1..=axis.cells() as usize).contains(&place)
    };
    let used = slabs.into_iter().enumerate().filter(|(bin, _)| {
        is_used(&first.binning, bin % columns) && is_used(&second.binning, bin / columns)
    });
    Ok(used.map(|(_, slab)| slab).collect())
}
