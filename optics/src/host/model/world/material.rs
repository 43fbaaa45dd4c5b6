//! A material from Geant4's properties.

use std::f64::consts::{PI, TAU};

use navray_solids::{Property, Substance};

use super::reader::Reader;
use crate::host::model::curve::Curve;
use crate::host::model::material::{
    Emitter, Material, Mie, ParticleYield, Scintillation, ScintillationComponent, Species,
};
use crate::host::model::spectrum::{Delay, Spectrum};
use crate::kernel::photon::state::EV_NM;
use crate::kernel::tables::rules::Rules;

/// The constants, in mm/MeV, that Geant4 11's `G4EmSaturation` gives the materials of these names.
const BIRKS_BY_NAME: [(&str, f64); 4] =
    [("G4_POLYSTYRENE", 0.07943), ("G4_BGO", 0.008415), ("G4_lAr", 0.032), ("G4_PbWO4", 0.0333333)];

pub(super) fn read(substance: &Substance, reader: &mut Reader<'_>) -> Result<Material, String> {
    let mut material = Material::new(&substance.name, reader.curve("RINDEX"));
    if reader.rules != Rules::Chroma {
        material.group_velocity = reader.curve("GROUPVEL");
    }
    material.absorption_length = reader.curve("ABSLENGTH").unwrap_or_else(Curve::endless);
    material.scattering_length = (reader.curve("RAYLEIGH"))
        .or_else(|| rayleigh_length(substance, material.refractive_index.as_ref()?, reader))
        .unwrap_or_else(Curve::endless);
    if reader.rules == Rules::Geant4 {
        material.mie = mie(reader)?;
    }
    for suffix in ["", "2"] {
        material.shifters.extend(shifter(reader, suffix)?);
    }
    material.scintillation = scintillation(&substance.name, reader)?;
    material.components.extend(reemitter(&material, reader)?);
    Ok(material)
}

/// Einstein and Smoluchowski's length for scattering on a liquid's changes of density, at the
/// points of its index. Geant4 has its own constants for a material called `Water`.
fn rayleigh_length(substance: &Substance, index: &Curve, reader: &mut Reader<'_>) -> Option<Curve> {
    const BOLTZMANN_MEV_PER_KELVIN: f64 = 8.617_333e-11;
    // The compressibility is in mm³/MeV.
    let (compressibility, temperature) = match substance.name.as_str() {
        "Water" => (7.658e-14, 283.15),
        _ => (reader.number("ISOTHERMAL_COMPRESSIBILITY")?, substance.temperature),
    };
    let scale = reader.number("RS_SCALE_FACTOR").unwrap_or(1.0);
    let volume = scale * compressibility * BOLTZMANN_MEV_PER_KELVIN * temperature / (6.0 * PI);
    Some(index.through_energies(index.by_energy().into_iter().map(|[energy, n]| {
        let per_mm = TAU * 1e6 * energy / EV_NM;
        let strength = per_mm * per_mm * (n * n - 1.0) * (n * n + 2.0) / 3.0;
        [energy, 1.0 / (volume * strength * strength)]
    })))
}

fn mie(reader: &mut Reader<'_>) -> Result<Option<Mie>, String> {
    let Some(length) = reader.curve("MIEHG") else { return Ok(None) };
    let mut needed = |name| reader.number(name).ok_or(format!("it has MIEHG, but no {name}"));
    Ok(Some(Mie {
        length,
        forward: needed("MIEHG_FORWARD")?,
        backward: needed("MIEHG_BACKWARD")?,
        forward_share: needed("MIEHG_FORWARD_RATIO")?,
    }))
}

fn spectrum(reader: &mut Reader<'_>, name: &str) -> Result<Option<Spectrum>, String> {
    match reader.density(name) {
        Some(density) if density.points().iter().any(|point| !(point[1] >= 0.0)) => Err(format!(
            "{name} must be 0 or more at every energy, but for noise within 5% of its peak"
        )),
        density => Ok(density.as_ref().and_then(Spectrum::of_energy_density)),
    }
}

fn shifter(reader: &mut Reader<'_>, suffix: &str) -> Result<Option<Emitter>, String> {
    let Some(length) = reader.curve(&format!("WLSABSLENGTH{suffix}")) else { return Ok(None) };
    let spectrum = spectrum(reader, &format!("WLSCOMPONENT{suffix}"))?.ok_or_else(|| {
        format!("it has WLSABSLENGTH{suffix}, but no spectrum in WLSCOMPONENT{suffix}")
    })?;
    let photons = reader.number(&format!("WLSMEANNUMBERPHOTONS{suffix}"));
    if let Some(mean) = photons.filter(|&mean| mean <= 1.0) {
        reader.note(format!(
            "WLSMEANNUMBERPHOTONS{suffix} is taken as the probability, {mean}, of one photon; \
             Geant4 draws a Poisson number with that mean"
        ));
    }
    let mut shifter = Emitter::new(length, Curve::constant(photons.unwrap_or(1.0)), spectrum);
    if let Some(mean) = reader.number(&format!("WLSTIMECONSTANT{suffix}")) {
        shifter.delay = Delay::Exponential(mean);
    }
    Ok(Some(shifter))
}

/// Opticks's re-emission, which has the spectrum of the first scintillation component.
fn reemitter(material: &Material, reader: &mut Reader<'_>) -> Result<Option<Emitter>, String> {
    let Some(chance) = reader.curve("REEMISSIONPROB").filter(|chance| chance.greatest() > 0.0)
    else {
        return Ok(None);
    };
    let spectrum = (material.scintillation.components.iter())
        .find_map(|component| component.spectrum.clone())
        .ok_or("it has REEMISSIONPROB, but no spectrum in SCINTILLATIONCOMPONENT1")?;
    if reader.rules == Rules::Geant4 {
        reader.note("Geant4 does not use REEMISSIONPROB; --rules opticks does");
        return Ok(None);
    }
    let chance = reader.capped("REEMISSIONPROB", chance);
    Ok(Some(Emitter::new(material.absorption_length.clone(), chance, spectrum)))
}

fn scintillation(name: &str, reader: &mut Reader<'_>) -> Result<Scintillation, String> {
    let mut components = numbered_components(reader)?;
    let older = fast_and_slow_components(reader)?;
    let mut rise_times =
        [1, 2, 3].map(|k| reader.number(&format!("SCINTILLATIONRISETIME{k}")).unwrap_or(0.0));
    if components.is_empty() {
        let paces = older.iter().map(|(pace, _)| format!("{pace}SCINTILLATIONRISETIME"));
        for (time, name) in rise_times.iter_mut().zip(paces) {
            *time = reader.number(&name).unwrap_or(0.0);
        }
        components = older.into_iter().map(|(_, component)| component).collect();
    }
    let by_name = BIRKS_BY_NAME.iter().find(|known| known.0 == name).map(|known| known.1);
    let total: f64 = components.iter().map(|component| component.share).sum();
    let count = components.len() as f64;
    for component in &mut components {
        component.share = if total == 0.0 { 1.0 / count } else { component.share / total };
    }
    Ok(Scintillation {
        photons_per_mev: reader.number("SCINTILLATIONYIELD").unwrap_or(0.0),
        resolution_scale: reader.number("RESOLUTIONSCALE").unwrap_or(1.0),
        birks: reader.number("BIRKSCONSTANT").or(by_name).unwrap_or(0.0),
        components,
        rise_times,
        by_particle: Species::NAMED.iter().filter_map(|&it| particle_yield(it, reader)).collect(),
    })
}

/// One number in place of Geant4's table is a yield for each MeV.
fn particle_yield(
    (species, word): (Species, &str),
    reader: &mut Reader<'_>,
) -> Option<ParticleYield> {
    let photons = match reader.take(&format!("{word}SCINTILLATIONYIELD"))? {
        Property::Table(points) if points.is_empty() => return None,
        Property::Table(points) => points.clone(),
        Property::Constant(per_mev) => vec![[1.0, *per_mev]],
    };
    let mut number = |name: &str, k: u32| reader.number(&format!("{word}SCINTILLATION{name}{k}"));
    let shares =
        [(1, 1.0), (2, 0.0), (3, 0.0)].map(|(k, usual)| number("YIELD", k).unwrap_or(usual));
    let total = shares.iter().sum::<f64>().abs().max(f64::MIN_POSITIVE);
    Some(ParticleYield {
        species,
        photons,
        shares: shares.map(|share| share / total),
        decay_times: [1, 2, 3].map(|k| number("TIMECONSTANT", k)),
    })
}

/// Those of Geant4 11, each in its own place, up to the last with a spectrum.
fn numbered_components(reader: &mut Reader<'_>) -> Result<Vec<ScintillationComponent>, String> {
    let mut components = Vec::new();
    for (k, usual_share) in [(1, 1.0), (2, 0.0), (3, 0.0)] {
        components.push(ScintillationComponent {
            share: reader.number(&format!("SCINTILLATIONYIELD{k}")).unwrap_or(usual_share),
            decay_time: reader.number(&format!("SCINTILLATIONTIMECONSTANT{k}")).unwrap_or(0.0),
            spectrum: spectrum(reader, &format!("SCINTILLATIONCOMPONENT{k}"))?,
        });
    }
    while components.pop_if(|last| last.spectrum.is_none()).is_some() {}
    Ok(components)
}

/// Those of Geant4 10 and Opticks, each with the word that begins its properties' names.
fn fast_and_slow_components(
    reader: &mut Reader<'_>,
) -> Result<Vec<(&'static str, ScintillationComponent)>, String> {
    let fast_share = reader.number("YIELDRATIO").unwrap_or(1.0).min(1.0);
    let mut components = Vec::new();
    for (pace, share) in [("FAST", fast_share), ("SLOW", 1.0 - fast_share)] {
        let decay_time = reader.number(&format!("{pace}TIMECONSTANT")).unwrap_or(0.0);
        let spectrum = spectrum(reader, &format!("{pace}COMPONENT"))?;
        if spectrum.is_some() {
            components.push((pace, ScintillationComponent { share, decay_time, spectrum }));
        }
    }
    Ok(components)
}
