//! The file's numbers and tables, as Geant4's properties.

use navray_solids::Property;
use serde::Deserialize;

use crate::kernel::photon::state::EV_NM;

/// What a number covers where it replaces no table, in nm. Cerenkov light keeps to RINDEX's range.
const USUAL_RANGE: [f64; 2] = [800.0, 200.0];

#[derive(Clone, Debug, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a number, or a table of two lists: values, and one of nm, eV and MeV"
)]
pub(super) enum Value {
    Number(f64),
    Word(String),
    ByWavelength {
        nm: Vec<f64>,
        values: Vec<f64>,
    },
    ByElectronVolts {
        #[serde(rename = "eV")]
        ev: Vec<f64>,
        values: Vec<f64>,
    },
    ByEnergy {
        #[serde(rename = "MeV")]
        mev: Vec<f64>,
        values: Vec<f64>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// A table, or a number that holds at all energies.
    Curve,
    /// The same, from 0 to 1.
    Share,
    /// A table.
    Spectrum,
    Number,
    /// A table by a particle's energy, or a number for each MeV.
    Yield,
}

/// The names of each form.
pub(super) type Known = [(Form, &'static str)];

pub(super) const OF_MATERIALS: [(Form, &str); 4] = [
    (
        Form::Curve,
        "RINDEX GROUPVEL ABSLENGTH RAYLEIGH MIEHG WLSABSLENGTH WLSABSLENGTH2 REEMISSIONPROB",
    ),
    (
        Form::Spectrum,
        "WLSCOMPONENT WLSCOMPONENT2 SCINTILLATIONCOMPONENT1 SCINTILLATIONCOMPONENT2 \
         SCINTILLATIONCOMPONENT3 FASTCOMPONENT SLOWCOMPONENT",
    ),
    (
        Form::Number,
        "ISOTHERMAL_COMPRESSIBILITY RS_SCALE_FACTOR MIEHG_FORWARD MIEHG_BACKWARD \
         MIEHG_FORWARD_RATIO WLSTIMECONSTANT WLSTIMECONSTANT2 WLSMEANNUMBERPHOTONS \
         WLSMEANNUMBERPHOTONS2 SCINTILLATIONYIELD SCINTILLATIONYIELD1 SCINTILLATIONYIELD2 \
         SCINTILLATIONYIELD3 SCINTILLATIONTIMECONSTANT1 SCINTILLATIONTIMECONSTANT2 \
         SCINTILLATIONTIMECONSTANT3 RESOLUTIONSCALE BIRKSCONSTANT FASTTIMECONSTANT \
         SLOWTIMECONSTANT YIELDRATIO SCINTILLATIONRISETIME1 SCINTILLATIONRISETIME2 \
         SCINTILLATIONRISETIME3 FASTSCINTILLATIONRISETIME SLOWSCINTILLATIONRISETIME",
    ),
    (
        Form::Yield,
        "ELECTRONSCINTILLATIONYIELD PROTONSCINTILLATIONYIELD DEUTERONSCINTILLATIONYIELD \
         TRITONSCINTILLATIONYIELD ALPHASCINTILLATIONYIELD IONSCINTILLATIONYIELD",
    ),
];

pub(super) const OF_SURFACES: [(Form, &str); 3] = [
    (
        Form::Share,
        "REFLECTIVITY TRANSMITTANCE EFFICIENCY SPECULARSPIKECONSTANT SPECULARLOBECONSTANT \
         BACKSCATTERCONSTANT",
    ),
    (Form::Curve, "RINDEX REALRINDEX IMAGINARYRINDEX COATEDRINDEX"),
    (Form::Number, "SURFACEROUGHNESS COATEDTHICKNESS COATEDFRUSTRATEDTRANSMISSION"),
];

pub(super) fn form_of(name: &str, known: &Known) -> Result<Form, String> {
    let find = |name: &str| {
        let found = known.iter().find(|(_, names)| names.split(' ').any(|it| it == name));
        found.map(|&(form, _)| form)
    };
    // A particle's yield has a share and a time constant for each component.
    let of_particle = (name.strip_suffix(['1', '2', '3']))
        .and_then(|stem| find(&stem.replace("TIMECONSTANT", "YIELD")))
        .and_then(|form| (form == Form::Yield).then_some(Form::Number));
    find(name).or(of_particle).ok_or_else(|| {
        let names: Vec<_> = known.iter().map(|(_, names)| names.replace(' ', ", ")).collect();
        format!("there is no such property; they are {}", names.join(", "))
    })
}

impl Value {
    /// The property that replaces `earlier`.
    pub fn property(&self, form: Form, earlier: Option<&Property>) -> Result<Property, String> {
        let property = match (self, form) {
            (Self::Word(word), _) => {
                return Err(format!("found \"{word}\"; give plain numbers, in mm, ns and MeV"));
            }
            (Self::Number(number), Form::Number | Form::Yield) => Property::Constant(*number),
            (_, Form::Number) => return Err("it must be one number, and not a table".into()),
            (Self::ByWavelength { .. }, Form::Yield) => {
                return Err("its table goes by the particle's energy, in MeV or eV".into());
            }
            (Self::Number(_), Form::Spectrum) => return Err("a spectrum must be a table".into()),
            (Self::Number(number), _) => {
                let range = match earlier {
                    Some(Property::Table(points)) if points.len() > 1 => {
                        [points[0][0], points[points.len() - 1][0]]
                    }
                    _ => USUAL_RANGE.map(|nm| 1e-6 * EV_NM / nm),
                };
                Property::Table(range.map(|energy| [energy, *number]).into())
            }
            (Self::ByWavelength { nm, values }, _) => table(nm, values, |nm| 1e-6 * EV_NM / nm)?,
            (Self::ByElectronVolts { ev, values }, _) => table(ev, values, |ev| 1e-6 * ev)?,
            (Self::ByEnergy { mev, values }, _) => table(mev, values, |mev| mev)?,
        };
        let most = if form == Form::Share { 1.0 } else { f64::MAX };
        let stray = property.values().find(|value| !(f64::MIN..=most).contains(value));
        match stray {
            Some(value) if form == Form::Share => {
                Err(format!("found {value}, but it is a share from 0 to 1"))
            }
            Some(value) => Err(format!("found {value}, but it must be finite")),
            None => Ok(property),
        }
    }
}

fn table(places: &[f64], values: &[f64], to_mev: fn(f64) -> f64) -> Result<Property, String> {
    if places.len() != values.len() || places.len() < 2 {
        let (places, values) = (places.len(), values.len());
        return Err(format!(
            "it has {values} values at {places} points; give two or more of each, and as many"
        ));
    }
    if let Some(place) = places.iter().find(|place| !(**place > 0.0 && place.is_finite())) {
        return Err(format!("it has a point at {place}, but they must be finite and above 0"));
    }
    let mut points: Vec<_> =
        places.iter().zip(values).map(|(&at, &value)| [to_mev(at), value]).collect();
    if points[0][0] > points[points.len() - 1][0] {
        points.reverse();
    }
    if !points.is_sorted_by_key(|point| point[0]) {
        return Err("its points must be in rising or in falling order".into());
    }
    Ok(Property::Table(points))
}
