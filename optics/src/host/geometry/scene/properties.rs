//! The materials and surfaces of a scene file, under Chroma's names.

use serde::Deserialize;

use super::entry::{Fault, ListOr};
use crate::host::model::curve::Curve;
use crate::host::model::material::{Emitter, Material, ScintillationComponent};
use crate::host::model::spectrum::{Delay, Spectrum};
use crate::host::model::surface::{Chances, Dichroic, DichroicAngle, Film, Response, Surface};

/// A value at each wavelength of the grid, or one for all.
type Table = ListOr<f64, f64>;

/// The first wavelength of every table and its step, in nm, if the file gives them.
#[derive(Clone, Copy)]
pub(crate) struct Grid(Option<[f64; 2]>);

impl Grid {
    pub(crate) fn new(start: Option<f64>, step: Option<f64>) -> Result<Self, Fault> {
        let positive = |key, value: Option<f64>| {
            value
                .filter(|&value| value > 0.0)
                .ok_or_else(|| Fault::Value(key, "it must be a number above 0".into()))
        };
        if start.is_none() && step.is_none() {
            return Ok(Self(None));
        }
        Ok(Self(Some([
            positive("wavelength_start_nm", start)?,
            positive("wavelength_step_nm", step)?,
        ])))
    }

    fn curve(self, key: &'static str, table: Table) -> Result<Curve, Fault> {
        match (table, self.0) {
            (ListOr::One(value), _) => Ok(Curve::constant(value)),
            (ListOr::List(values), Some([start, step])) => Ok(Curve::sampled(start, step, &values)),
            _ => Err(Fault::Value(
                key,
                "a table needs wavelength_start_nm and wavelength_step_nm".into(),
            )),
        }
    }

    fn curve_or(
        self,
        key: &'static str,
        table: Option<Table>,
        default: f64,
    ) -> Result<Curve, Fault> {
        self.curve(key, table.unwrap_or(ListOr::One(default)))
    }

    /// Chroma writes zeros where there is no spectrum.
    fn spectrum(
        self,
        key: &'static str,
        cumulative: Option<Table>,
    ) -> Result<Option<Spectrum>, Fault> {
        let cumulative = self.curve_or(key, cumulative, 0.0)?;
        match Spectrum::of_cumulative(&cumulative) {
            None if cumulative.least() < cumulative.greatest() => {
                Err(Fault::Value(key, "a cumulative distribution must never fall".into()))
            }
            spectrum => Ok(spectrum),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a material")]
pub(crate) struct MaterialEntry {
    name: Option<String>,
    refractive_index: Table,
    absorption_length: Option<Table>,
    scattering_length: Option<Table>,
    #[serde(default)]
    comp_absorption_length: Vec<Table>,
    #[serde(default)]
    comp_reemission_prob: Vec<Table>,
    #[serde(default)]
    comp_reemission_wvl_cdf: Vec<Table>,
    /// For each component, pairs of a time in ns and the cumulative distribution there.
    comp_reemission_time_cdf: Option<Vec<Vec<[f64; 2]>>>,
    scintillation: Option<ScintillationEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a scintillator")]
struct ScintillationEntry {
    photons_per_mev: f64,
    resolution_scale: Option<f64>,
    #[serde(default)]
    birks: f64,
    components: Vec<DecayEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a component of scintillation")]
struct DecayEntry {
    share: f64,
    decay_time: f64,
    wvl_cdf: Table,
}

fn one_each(key: &'static str, given: usize, count: usize, what: &str) -> Result<(), Fault> {
    if given == count {
        Ok(())
    } else {
        Err(Fault::Value(key, format!("it has {given} tables for {count} {what}")))
    }
}

impl MaterialEntry {
    pub(crate) fn material(self, index: usize, grid: Grid) -> Result<Material, Fault> {
        let count = self.comp_absorption_length.len();
        let delays = self.comp_reemission_time_cdf.unwrap_or_else(|| vec![Vec::new(); count]);
        one_each("comp_reemission_prob", self.comp_reemission_prob.len(), count, "components")?;
        one_each(
            "comp_reemission_wvl_cdf",
            self.comp_reemission_wvl_cdf.len(),
            count,
            "components",
        )?;
        one_each("comp_reemission_time_cdf", delays.len(), count, "components")?;
        if count > 0 && self.absorption_length.is_none() {
            return Err(Fault::Value(
                "absorption_length",
                "it is missing, and components share it".into(),
            ));
        }

        let name = self.name.unwrap_or_else(|| format!("materials[{index}]"));
        let mut material =
            Material::new(name, grid.curve("refractive_index", self.refractive_index)?);
        material.absorption_length =
            grid.curve_or("absorption_length", self.absorption_length, f64::INFINITY)?;
        material.scattering_length =
            grid.curve_or("scattering_length", self.scattering_length, f64::INFINITY)?;
        let absorbing = self.comp_absorption_length.into_iter().zip(self.comp_reemission_prob);
        for ((length, chance), (spectrum, delay)) in
            absorbing.zip(self.comp_reemission_wvl_cdf.into_iter().zip(delays))
        {
            let mut component = Emitter::new(
                grid.curve("comp_absorption_length", length)?,
                grid.curve("comp_reemission_prob", chance)?,
                grid.spectrum("comp_reemission_wvl_cdf", Some(spectrum))?,
            );
            component.delay =
                if delay.is_empty() { Delay::Prompt } else { Delay::Cumulative(delay) };
            material.components.push(component);
        }

        if let Some(entry) = self.scintillation {
            let light = &mut material.scintillation;
            (light.photons_per_mev, light.birks) = (entry.photons_per_mev, entry.birks);
            light.resolution_scale = entry.resolution_scale.unwrap_or(1.0);
            for DecayEntry { share, decay_time, wvl_cdf } in entry.components {
                let key = "scintillation.components";
                let spectrum = grid.spectrum(key, Some(wvl_cdf))?;
                let spectrum =
                    spectrum.ok_or_else(|| Fault::Value(key, "a wvl_cdf never rises".into()))?;
                light.components.push(ScintillationComponent {
                    share,
                    decay_time,
                    spectrum: Some(spectrum),
                });
            }
        }
        Ok(material)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a surface")]
pub(crate) struct SurfaceEntry {
    name: Option<String>,
    #[serde(default)]
    model: u32,
    detect: Option<Table>,
    absorb: Option<Table>,
    reflect_diffuse: Option<Table>,
    reflect_specular: Option<Table>,
    eta: Option<Table>,
    k: Option<Table>,
    thickness: Option<f64>,
    transmissive: Option<bool>,
    reemit: Option<Table>,
    reemission_cdf: Option<Table>,
    dichroic_props: Option<DichroicEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a dichroic filter")]
struct DichroicEntry {
    angles: Vec<f64>,
    dichroic_reflect: Vec<Table>,
    dichroic_transmit: Vec<Table>,
}

const PLAIN: u32 = 0;
const FILM: u32 = 1;
const SHIFTER: u32 = 2;
const DICHROIC: u32 = 3;

impl SurfaceEntry {
    pub(crate) fn surface(mut self, index: usize, grid: Grid) -> Result<Surface, Fault> {
        let name = self.name.take().unwrap_or_else(|| format!("surfaces[{index}]"));
        self.refuse_unused_keys()?;
        let response: Response = match self.model {
            FILM => self.film(grid)?.into(),
            DICHROIC => needed("dichroic_props", self.dichroic_props)?.filter(grid)?.into(),
            _ => self.chances(grid)?.into(),
        };
        Ok(Surface::new(name, response))
    }

    /// Chroma gives every surface every table, so zeros pass.
    fn refuse_unused_keys(&self) -> Result<(), Fault> {
        if self.model > DICHROIC {
            let known = "0 (plain), 1 (thin film), 2 (wavelength shifter) or 3 (dichroic)";
            return Err(Fault::Value("model", format!("{} is not {known}", self.model)));
        }
        let is_set = |table: &Option<Table>| match table {
            Some(ListOr::List(values)) => values.iter().any(|&value| value != 0.0),
            Some(ListOr::One(value)) => *value != 0.0,
            None => false,
        };
        let keys: [(_, _, &[u32]); _] = [
            ("detect", is_set(&self.detect), &[PLAIN, FILM, SHIFTER]),
            ("absorb", is_set(&self.absorb), &[PLAIN, SHIFTER]),
            ("reflect_diffuse", is_set(&self.reflect_diffuse), &[PLAIN, FILM, SHIFTER]),
            ("reflect_specular", is_set(&self.reflect_specular), &[PLAIN, SHIFTER]),
            ("eta", is_set(&self.eta), &[FILM]),
            ("k", is_set(&self.k), &[FILM]),
            ("thickness", self.thickness.is_some_and(|thickness| thickness != 0.0), &[FILM]),
            ("transmissive", self.transmissive == Some(true), &[FILM]),
            ("reemit", is_set(&self.reemit), &[SHIFTER]),
            ("reemission_cdf", is_set(&self.reemission_cdf), &[SHIFTER]),
            ("dichroic_props", self.dichroic_props.is_some(), &[DICHROIC]),
        ];
        match keys.into_iter().find(|(_, is_set, models)| *is_set && !models.contains(&self.model))
        {
            Some((key, _, models)) => Err(Fault::Value(
                key,
                format!("model {} does not use it; those that do are {models:?}", self.model),
            )),
            None => Ok(()),
        }
    }

    fn chances(self, grid: Grid) -> Result<Chances, Fault> {
        Ok(Chances {
            detect: grid.curve_or("detect", self.detect, 0.0)?,
            absorb: grid.curve_or("absorb", self.absorb, 0.0)?,
            reflect_diffuse: grid.curve_or("reflect_diffuse", self.reflect_diffuse, 0.0)?,
            reflect_specular: grid.curve_or("reflect_specular", self.reflect_specular, 0.0)?,
            reemit: grid.curve_or("reemit", self.reemit, 0.0)?,
            spectrum: grid.spectrum("reemission_cdf", self.reemission_cdf)?,
        })
    }

    fn film(self, grid: Grid) -> Result<Film, Fault> {
        Ok(Film {
            eta: grid.curve("eta", needed("eta", self.eta)?)?,
            k: grid.curve_or("k", self.k, 0.0)?,
            thickness: needed("thickness", self.thickness)?,
            transmissive: needed("transmissive", self.transmissive)?,
            detect: grid.curve_or("detect", self.detect, 0.0)?,
            reflect_diffuse: grid.curve_or("reflect_diffuse", self.reflect_diffuse, 0.0)?,
        })
    }
}

fn needed<T>(key: &'static str, value: Option<T>) -> Result<T, Fault> {
    value.ok_or_else(|| Fault::Value(key, "it is missing, and this model needs it".into()))
}

impl DichroicEntry {
    fn filter(self, grid: Grid) -> Result<Dichroic, Fault> {
        let keys = ["dichroic_props.dichroic_reflect", "dichroic_props.dichroic_transmit"];
        one_each(keys[0], self.dichroic_reflect.len(), self.angles.len(), "angles")?;
        one_each(keys[1], self.dichroic_transmit.len(), self.angles.len(), "angles")?;
        let tables = self.dichroic_reflect.into_iter().zip(self.dichroic_transmit);
        let rows = self.angles.into_iter().zip(tables).map(|(angle, (reflect, transmit))| {
            Ok(DichroicAngle {
                angle,
                reflect: grid.curve(keys[0], reflect)?,
                transmit: grid.curve(keys[1], transmit)?,
            })
        });
        Ok(Dichroic { angles: rows.collect::<Result<_, _>>()? })
    }
}
