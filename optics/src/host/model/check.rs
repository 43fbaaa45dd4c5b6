//! The checks that let kernels trust a model.

use std::ops::RangeInclusive;

use super::ModelError;
use super::curve::Curve;
use super::material::{Emitter, Material};
use super::multifilm::Multifilm;
use super::spectrum::{Delay, Spectrum};
use super::surface::{
    Chances, Dichroic, Facets, Finish, Layer, Reflectivity, Response, Surface, sum_range,
};

type Checked = Result<(), String>;

const LENGTH: RangeInclusive<f64> = 0.0..=f64::INFINITY;
const SIZE: RangeInclusive<f64> = 0.0..=f64::MAX;
const INDEX: RangeInclusive<f64> = 0.0..=1e4;
/// Tables are often rounded to a few digits.
const SHARE: RangeInclusive<f64> = 0.0..=1.001;
const COSINE: RangeInclusive<f64> = -1.0..=1.0;

fn number(name: &str, value: f64, range: RangeInclusive<f64>) -> Checked {
    let allowed = match range.clone().into_inner() {
        _ if range.contains(&value) => return Ok(()),
        (least, f64::INFINITY) => format!("{least} or more"),
        (least, f64::MAX) => format!("finite and {least} or more"),
        (least, most) => format!("from {least} to {}", most.floor()),
    };
    Err(format!("{name} is {value}, but must be {allowed}"))
}

fn wavelength(name: &str, wavelength: f64) -> Checked {
    if wavelength > 0.0 && wavelength.is_finite() {
        return Ok(());
    }
    Err(format!("{name} has a point at {wavelength} nm, but wavelengths must be above 0"))
}

fn curve(name: &str, curve: &Curve, range: RangeInclusive<f64>) -> Checked {
    if curve.points().is_empty() {
        return Err(format!("{name} has no points"));
    }
    for &[place, value] in curve.points() {
        wavelength(name, place)?;
        if !range.contains(&value) {
            let place =
                if curve.points().len() > 1 { format!(" at {place:.1} nm") } else { "".into() };
            return number(&format!("{name}{place}"), value, range);
        }
    }
    Ok(())
}

/// A curve that kernels divide by.
fn above_zero(name: &str, given: &Curve, range: RangeInclusive<f64>) -> Checked {
    curve(name, given, range)?;
    match given.points().iter().find(|point| point[1] == 0.0) {
        None => Ok(()),
        Some(_) if given.greatest() == 0.0 => Err(format!("{name} is 0, but must be above that")),
        Some([place, _]) => Err(format!("{name} at {place:.1} nm is 0, but must be above that")),
    }
}

fn spectrum(name: &str, spectrum: Option<&Spectrum>, needed: bool) -> Checked {
    match spectrum {
        Some(spectrum) => spectrum.shares.iter().try_for_each(|point| wavelength(name, point[1])),
        None if needed => Err(format!("{name} emits light, but has no spectrum")),
        None => Ok(()),
    }
}

fn at_most(most: usize, name: &str, count: usize) -> Checked {
    if count <= most {
        Ok(())
    } else {
        Err(format!("it has {count} {name}, but {most} is the most"))
    }
}

pub(super) fn material(material: &Material) -> Result<(), ModelError> {
    bulk(material).map_err(|cause| ModelError::in_material(&material.name, cause))
}

fn bulk(material: &Material) -> Checked {
    if let Some(index) = &material.refractive_index {
        curve("the refractive index", index, INDEX)?;
        if index.greatest() == 0.0 {
            return Err("the refractive index is 0, but must be above that".into());
        }
    }
    if let Some(speed) = &material.group_velocity {
        above_zero("the group velocity", speed, LENGTH)?;
    }
    curve("the absorption length", &material.absorption_length, LENGTH)?;
    curve("the scattering length", &material.scattering_length, LENGTH)?;
    if let Some(mie) = &material.mie {
        curve("the Mie length", &mie.length, LENGTH)?;
        number("the forward Mie cosine", mie.forward, COSINE)?;
        number("the backward Mie cosine", mie.backward, COSINE)?;
        number("the forward Mie share", mie.forward_share, SHARE)?;
    }
    at_most(2, "wavelength shifters", material.shifters.len())?;
    for (place, shifter) in material.shifters.iter().enumerate() {
        emitter(&format!("wavelength shifter {}", place + 1), shifter, SIZE)?;
    }
    for (place, component) in material.components.iter().enumerate() {
        emitter(&format!("re-emitting component {}", place + 1), component, SHARE)?;
    }

    let scintillation = &material.scintillation;
    number("the scintillation yield", scintillation.photons_per_mev, SIZE)?;
    number("the resolution scale", scintillation.resolution_scale, SIZE)?;
    number("Birks's constant", scintillation.birks, SIZE)?;
    for &time in &scintillation.rise_times {
        number("a scintillation rise time", time, SIZE)?;
    }
    for own in &scintillation.by_particle {
        let name = format!("the scintillation of the {:?}", own.species).to_lowercase();
        let times = own.decay_times.iter().flatten();
        for &value in own.photons.as_flattened().iter().chain(&own.shares).chain(times) {
            number(&name, value, SIZE)?;
        }
        let rises = [0, 1].map(|k| own.photons.is_sorted_by_key(|point| point[k]));
        if rises != [true; 2] || own.photons.last().is_none_or(|last| last[0] == 0.0) {
            return Err(format!(
                "{name} must rise with the energy: it is all the light of one that stops"
            ));
        }
    }
    at_most(3, "scintillation components", scintillation.components.len())?;
    scintillation.components.iter().try_for_each(|component| {
        number("a scintillation component's share", component.share, SHARE)?;
        number("a scintillation decay time", component.decay_time, SIZE)?;
        spectrum("a scintillation component", component.spectrum.as_ref(), false)
    })
}

fn emitter(name: &str, emitter: &Emitter, photons: RangeInclusive<f64>) -> Checked {
    curve(&format!("the absorption length of {name}"), &emitter.absorption_length, LENGTH)?;
    curve(&format!("the yield of {name}"), &emitter.photons, photons)?;
    spectrum(name, emitter.spectrum.as_ref(), emitter.photons.greatest() > 0.0)?;
    match &emitter.delay {
        Delay::Exponential(mean) | Delay::Fixed(mean) => {
            number(&format!("the delay of {name}"), *mean, SIZE)
        }
        Delay::Cumulative(points) if Delay::shares(points).is_none() => {
            Err(format!("the cumulative delay of {name} must rise with time, and never fall"))
        }
        _ => Ok(()),
    }
}

pub(super) fn surface(surface: &Surface) -> Result<(), ModelError> {
    (surface.upper_half.iter().chain([&surface.response]))
        .try_for_each(response)
        .map_err(|cause| ModelError::in_surface(&surface.name, cause))
}

pub(super) fn response(response: &Response) -> Checked {
    match response {
        Response::Chances(model) => chances(model),
        Response::Finish(model) => finish(model),
        Response::Film(film) => {
            curve("eta", &film.eta, INDEX)?;
            curve("k", &film.k, INDEX)?;
            number("the thickness", film.thickness, SIZE)?;
            curve("detect", &film.detect, SHARE)?;
            curve("reflect_diffuse", &film.reflect_diffuse, SHARE)
        }
        Response::Dichroic(model) => dichroic(model),
        Response::Multifilm(model) => multifilm(model),
        Response::Lut(lut) => {
            curve("the reflectivity", &lut.reflectivity, SIZE)?;
            curve("the transmittance", &lut.transmittance, SIZE)?;
            curve("the efficiency", &lut.efficiency, SIZE)
        }
        Response::Davis(davis) => curve("the efficiency", &davis.efficiency, SIZE),
    }
}

fn chances(chances: &Chances) -> Checked {
    curve("detect", &chances.detect, SHARE)?;
    curve("absorb", &chances.absorb, SHARE)?;
    curve("reflect_diffuse", &chances.reflect_diffuse, SHARE)?;
    curve("reflect_specular", &chances.reflect_specular, SHARE)?;
    number("the greatest sum of its probabilities", chances.sum_range()[1], SHARE)?;
    curve("reemit", &chances.reemit, SHARE)?;
    spectrum("its shifter", chances.spectrum.as_ref(), chances.reemit.greatest() > 0.0)
}

/// Geant4 takes a share above 1 for 1, and files rely on that.
fn finish(finish: &Finish) -> Checked {
    if let Layer::BackPainted { gap_index, .. } = &finish.layer {
        curve("the gap's refractive index", gap_index, INDEX)?;
    }
    if let Layer::Coated { index, thickness, .. } = &finish.layer {
        above_zero("the coating's refractive index", index, INDEX)?;
        number("the coating's thickness in nm", *thickness, 0.0..=1e9)?;
    }
    match finish.facets {
        Facets::Flat => {}
        Facets::SigmaAlpha(width) => number("sigma alpha", width, SIZE)?,
        Facets::Polish(polish) => number("the polish", polish, SIZE)?,
    }
    if let Some(lobes) = &finish.lobes {
        curve("the specular spike", &lobes.spike, SIZE)?;
        curve("the specular lobe", &lobes.lobe, SIZE)?;
        curve("the backscatter", &lobes.backscatter, SIZE)?;
    }
    match &finish.reflectivity {
        Reflectivity::Given(given) => curve("the reflectivity", given, SIZE)?,
        Reflectivity::Complex { real, imaginary } => {
            curve("the real index", real, INDEX)?;
            curve("the imaginary index", imaginary, INDEX)?;
        }
    }
    curve("the transmittance", &finish.transmittance, SIZE)?;
    curve("the efficiency", &finish.efficiency, SIZE)?;
    number("the roughness", finish.roughness, SIZE)
}

fn dichroic(Dichroic { angles }: &Dichroic) -> Checked {
    if angles.is_empty() || !angles.is_sorted_by(|a, b| a.angle < b.angle) {
        return Err("a dichroic filter needs one angle or more, in rising order".into());
    }
    angles.iter().try_for_each(|row| {
        number("an angle in radians", row.angle, 0.0..=2.0)?;
        curve("reflect", &row.reflect, SHARE)?;
        curve("transmit", &row.transmit, SHARE)?;
        let [_, most] = sum_range(&[&row.reflect, &row.transmit]);
        number("the greatest sum of reflect and transmit", most, SHARE)
    })
}

fn multifilm(Multifilm { axes, values, quantum_efficiency }: &Multifilm) -> Checked {
    let (rows, columns, count) = (axes.rows, axes.columns, values.len());
    if rows < 2 || columns < 4 || columns % 2 == 1 || rows.checked_mul(columns) != Some(count / 2) {
        return Err(format!(
            "the multi-film table has {count} entries for 2 x {rows} x {columns}; it needs them \
             all, 2 rows or more, and an even number of columns from 4"
        ));
    }
    let rises = |[low, high]: [f64; 2]| low < high && (high - low).is_finite();
    let [low, high] = axes.cosines;
    if ![axes.wavelengths, axes.window, [low, -1e-6], [1e-6, high]].into_iter().all(rises) {
        return Err("each multi-film axis must rise, and its whole range must hold 0".into());
    }
    curve("the quantum efficiency", quantum_efficiency, SHARE)?;
    values.iter().flat_map(|entry| entry.as_chunks().0).try_for_each(|&[reflect, transmit]| {
        // Computed tables dip below zero by rounding.
        number("a multi-film R or T", f64::from(reflect.min(transmit)) + 1e-5, SHARE)?;
        number("a multi-film R + T", f64::from(reflect + transmit).abs(), SHARE)
    })
}
