//! A surface from Geant4's description.

use navray_solids::OpticalSurface;

use super::measured::{Fault, Library};
use super::reader::Reader;
use crate::host::model::curve::Curve;
use crate::host::model::measured::{Davis, Lut};
use crate::host::model::surface::{
    Chances, Facets, Finish, Layer, Lobes, Reflectivity, Response, Surface,
};
use crate::kernel::tables::rules::Rules;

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
    glisur: bool,
    unified: bool,
    metal: bool,
    ground: bool,
    paint: Paint,
    /// Whether the finish is one of a measured surface, and so none of the above.
    look_up: bool,
    facets: Facets,
}

impl Style {
    fn of(surface: &OpticalSurface) -> Result<Self, String> {
        let OpticalSurface { model, finish, kind, value, .. } = surface;
        for (what, found, known) in [
            ("model", model, OpticalSurface::MODELS),
            ("finish", finish, OpticalSurface::FINISHES),
            ("type", kind, OpticalSurface::TYPES),
        ] {
            if !known.split(' ').any(|name| name == found) {
                return Err(format!("the {what} {found} is none of Geant4's: {known}"));
            }
        }
        let (texture, paint) = [("frontpainted", Paint::Front), ("backpainted", Paint::Back)]
            .into_iter()
            .find_map(|(suffix, paint)| Some((finish.strip_suffix(suffix)?, paint)))
            .unwrap_or((finish, Paint::None));
        Ok(Self {
            glisur: model == "glisur",
            unified: model == "unified",
            metal: kind == "dielectric_metal",
            ground: texture == "ground",
            paint,
            look_up: !["polished", "ground"].contains(&texture),
            facets: match model.as_str() {
                "glisur" => Facets::Polish(*value),
                // Geant4 takes the value for a sigma alpha, but draws these facets by the polish.
                "dichroic" => Facets::Polish(0.0),
                _ => Facets::SigmaAlpha(*value),
            },
        })
    }
}

pub(super) fn read(
    surface: &OpticalSurface,
    reader: &mut Reader<'_>,
    library: &mut Library,
) -> Result<Surface, Fault> {
    let (style, kind) = (Style::of(surface)?, surface.kind.as_str());
    if reader.rules == Rules::Geant4 {
        return Ok(Surface::new(&surface.name, response(surface, style, reader, library)?));
    }
    if !(style.metal || kind == "dielectric_dielectric") {
        return Err(format!("the type {kind} is known only under Geant4's rules").into());
    }
    let mut read = Surface::new(&surface.name, chances(style, reader));
    // Opticks's mark of a sensor that detects all the light on its upper half.
    if surface.name.starts_with('#') {
        read.upper_half =
            Some(Chances { detect: Curve::constant(1.0), ..Chances::default() }.into());
    }
    Ok(read)
}

/// In Geant4 the type chooses what happens, whatever the model.
fn response(
    surface: &OpticalSurface,
    style: Style,
    reader: &mut Reader<'_>,
    library: &mut Library,
) -> Result<Response, Fault> {
    Ok(match surface.kind.as_str() {
        "dielectric_dielectric" if style.look_up => {
            reader.note(format!(
                "the finish {} needs the type of its table. Between dielectrics it neither \
                 reflects nor refracts, since Geant4 then keeps an earlier boundary's index",
                surface.finish
            ));
            let [reflectivity, transmittance, efficiency] = shares(reader);
            unturned(reflectivity.plus(&transmittance), efficiency)
        }
        "dielectric_dielectric" | "dielectric_metal" => finish(style, reader).into(),
        "dielectric_LUT" => {
            let ([reflectivity, transmittance, efficiency], finish) =
                (shares(reader), &surface.finish);
            Lut { table: library.lut(finish)?, reflectivity, transmittance, efficiency }.into()
        }
        "dielectric_LUTDAVIS" => {
            let efficiency = reader.share("EFFICIENCY").unwrap_or_default();
            Davis { table: library.davis(&surface.finish)?, efficiency }.into()
        }
        "coated" => coating(style, reader)?.into(),
        kind @ ("firsov" | "x_ray") => {
            reader.note(if surface.properties.contains_key("COATEDRINDEX") {
                "its coating is not used and all light passes unchanged, as in Geant4, which reads \
                 GDML's type coated as x_ray; to use it, give the surface `type: coated` in an \
                 optics file (--optics)"
                    .into()
            } else {
                format!("its type is {kind}, so all light passes unchanged, as in Geant4")
            });
            unturned(Curve::constant(1.0), Curve::default())
        }
        kind => return Err(format!("the type {kind} is not supported").into()),
    })
}

/// The reflectivity, the transmittance and the efficiency, with Geant4's defaults.
fn shares(reader: &mut Reader<'_>) -> [Curve; 3] {
    [("REFLECTIVITY", 1.0), ("TRANSMITTANCE", 0.0), ("EFFICIENCY", 0.0)].map(|(name, usual)| {
        let share = reader.share(name).unwrap_or(Curve::constant(usual));
        reader.capped(name, share)
    })
}

/// A surface that lets a share of the light straight through, and absorbs the rest.
fn unturned(transmittance: Curve, efficiency: Curve) -> Response {
    let (layer, reflectivity) = (Layer::Opaque, Reflectivity::Given(Curve::default()));
    Finish { layer, reflectivity, transmittance, efficiency, ..Finish::default() }.into()
}

fn coating(style: Style, reader: &mut Reader<'_>) -> Result<Finish, String> {
    let lacks = |name| format!("it is coated, but has no {name}");
    let is_polished = !style.ground && !style.look_up && style.paint == Paint::None;
    Ok(Finish {
        layer: Layer::Coated {
            index: reader.curve("COATEDRINDEX").ok_or_else(|| lacks("COATEDRINDEX"))?,
            thickness: 1e6
                * reader.number("COATEDTHICKNESS").ok_or_else(|| lacks("COATEDTHICKNESS"))?,
            frustrated: reader.number("COATEDFRUSTRATEDTRANSMISSION") != Some(0.0),
        },
        facets: if is_polished { Facets::Flat } else { style.facets },
        efficiency: reader.share("EFFICIENCY").unwrap_or_default(),
        ..Finish::default()
    })
}

fn finish(style: Style, reader: &mut Reader<'_>) -> Finish {
    let Style { glisur, unified, metal, ground, paint, look_up, facets } = style;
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
        Paint::None if !ground && !look_up => {}
        Paint::Front if !metal => finish.lobes = ground.then(Lobes::default),
        _ if unified => {
            finish.facets = facets;
            finish.lobes = Some(Lobes {
                spike: share("SPECULARSPIKECONSTANT"),
                lobe: share("SPECULARLOBECONSTANT"),
                backscatter: share("BACKSCATTERCONSTANT"),
            });
        }
        // The other models read no shares of reflections, which leaves all of them Lambertian.
        _ if metal && !glisur => finish.lobes = Some(Lobes::default()),
        _ if metal && (look_up || paint != Paint::None) => {}
        _ => finish.facets = facets,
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
