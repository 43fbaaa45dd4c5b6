//! A surface from Geant4's description.

use navray_solids::OpticalSurface;

use super::Reader;
use crate::Rules;
use crate::model::{Chances, Curve, Facets, Finish, Layer, Lobes, Reflectivity, Surface};

/// Where a surface has paint.
#[derive(Clone, Copy, PartialEq)]
enum Paint {
    None,
    Front,
    Back,
}

/// A surface's model, type and finish.
#[derive(Clone, Copy)]
struct Style {
    unified: bool,
    metal: bool,
    ground: bool,
    paint: Paint,
}

impl Style {
    fn of(surface: &OpticalSurface) -> Result<Self, String> {
        let which_of = |what: &str, found: &str, known: [&str; 2]| {
            (known.iter().position(|name| *name == found).map(|place| place == 1)).ok_or_else(
                || {
                    format!(
                        "the {what} {found} is not supported, only {} and {}",
                        known[0], known[1]
                    )
                },
            )
        };
        let unified = which_of("model", &surface.model, ["glisur", "unified"])?;
        let metal = which_of("type", &surface.kind, ["dielectric_dielectric", "dielectric_metal"])?;
        let (texture, paint) = [("frontpainted", Paint::Front), ("backpainted", Paint::Back)]
            .into_iter()
            .find_map(|(suffix, paint)| Some((surface.finish.strip_suffix(suffix)?, paint)))
            .unwrap_or((&surface.finish, Paint::None));
        let ground = which_of("finish", texture, ["polished", "ground"])
            .map_err(|cause| cause + ", bare, frontpainted or backpainted")?;
        Ok(Self { unified, metal, ground, paint })
    }
}

pub(super) fn read(surface: &OpticalSurface, reader: &mut Reader<'_>) -> Result<Surface, String> {
    let style = Style::of(surface)?;
    if reader.rules == Rules::Geant4 {
        return Ok(Surface::new(&surface.name, finish(style, surface.value, reader)));
    }
    let mut read = Surface::new(&surface.name, chances(style, reader));
    // Opticks's mark of a sensor that detects all the light on its upper half.
    if surface.name.starts_with('#') {
        read.upper_half =
            Some(Chances { detect: Curve::constant(1.0), ..Chances::default() }.into());
    }
    Ok(read)
}

fn finish(style: Style, value: f64, reader: &mut Reader<'_>) -> Finish {
    let Style { unified, metal, ground, paint } = style;
    let gap_index = if paint == Paint::Back { reader.curve("RINDEX") } else { None };
    if paint == Paint::Back && gap_index.is_none() {
        reader.note("it is back-painted but has no RINDEX, so it absorbs all light, as in Geant4");
        let reflectivity = Reflectivity::Given(Curve::default());
        return Finish { layer: Layer::Opaque, reflectivity, ..Finish::default() };
    }
    let mut finish = Finish {
        reflectivity: reflectivity(reader),
        transmittance: reader.share("TRANSMITTANCE").unwrap_or_default(),
        efficiency: reader.share("EFFICIENCY").unwrap_or_default(),
        ..Finish::default()
    };
    warn_of_blind_sensor(&finish, reader);

    finish.layer = match gap_index {
        _ if metal || paint == Paint::Front => Layer::Opaque,
        Some(gap_index) => Layer::BackPainted { gap_index, matt: ground },
        None => Layer::Dielectric,
    };
    if finish.layer != Layer::Opaque {
        finish.roughness = reader.number("SURFACEROUGHNESS").unwrap_or(0.0);
    }
    let mut share = |name| reader.share(name).unwrap_or_default();
    match paint {
        Paint::None if !ground => {}
        Paint::Front if !metal => finish.lobes = ground.then(Lobes::default),
        _ if unified => {
            finish.facets = Facets::SigmaAlpha(value);
            finish.lobes = Some(Lobes {
                spike: share("SPECULARSPIKECONSTANT"),
                lobe: share("SPECULARLOBECONSTANT"),
                backscatter: share("BACKSCATTERCONSTANT"),
            });
        }
        Paint::Front | Paint::Back if metal => {}
        _ => finish.facets = Facets::Polish(value),
    }
    finish
}

fn reflectivity(reader: &mut Reader<'_>) -> Reflectivity {
    if let Some(given) = reader.share("REFLECTIVITY") {
        return Reflectivity::Given(reader.capped("REFLECTIVITY", given));
    }
    match (reader.curve("REALRINDEX"), reader.curve("IMAGINARYRINDEX")) {
        (Some(real), Some(imaginary)) => Reflectivity::Complex { real, imaginary },
        (None, None) => Reflectivity::default(),
        _ => {
            reader.note("REALRINDEX and IMAGINARYRINDEX count only together");
            Reflectivity::default()
        }
    }
}

fn warn_of_blind_sensor(finish: &Finish, reader: &mut Reader<'_>) {
    let reflects_all =
        matches!(&finish.reflectivity, Reflectivity::Given(given) if given.least() >= 1.0);
    if reflects_all && finish.efficiency.greatest() > 0.0 {
        reader.note(
            "it has an EFFICIENCY but detects nothing, since Geant4 detects only what is not \
             reflected and its REFLECTIVITY is 1 or not given; give it one, or use --rules opticks",
        );
    }
}

/// Opticks's reading: a surface is a sensor or a reflector, and never lets light through.
fn chances(style: Style, reader: &mut Reader<'_>) -> Chances {
    let mut share =
        |name| reader.share(name).map(|share| reader.capped(name, share)).unwrap_or_default();
    let (detect, mut chances) = (share("EFFICIENCY"), Chances::default());
    if detect.greatest() > 0.0 {
        return Chances { absorb: detect.map(|share| 1.0 - share), detect, ..chances };
    }
    let reflect = share("REFLECTIVITY");
    chances.absorb = reflect.map(|share| 1.0 - share);
    *(if style.ground { &mut chances.reflect_diffuse } else { &mut chances.reflect_specular }) =
        reflect;
    if !style.metal && style.paint == Paint::None {
        let rules = reader.rules;
        reader.note(format!("the {rules} rules let no light through it, though Geant4 would"));
    }
    chances
}
