//! Units and constants in Geant4's system, where mm, ns, MeV and the positron's charge are 1.

use std::collections::HashMap;
use std::f64::consts::{E, PI};
use std::sync::LazyLock;

use super::limits::shortened;

/// The positron's charge, in coulombs.
const E_SI: f64 = 1.602_176_634e-19;
const JOULE: f64 = 1e-6 / E_SI;
const GRAM: f64 = JOULE * 1e9;
const PASCAL: f64 = JOULE * 1e-9;
const AMPERE: f64 = 1e-9 / E_SI;
const FARAD: f64 = 1e6 / E_SI;
const C_LIGHT: f64 = 299.792_458;
const PLANCK: f64 = 6.626_070_15e-34 * JOULE * 1e9;
pub const G_PER_CM3: f64 = GRAM / 1e3;
pub const G_PER_MOLE: f64 = GRAM;
pub const AVOGADRO: f64 = 6.022_140_76e23;

/// What a `unit` attribute measures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dimension {
    Length,
    Angle,
    Energy,
    Density,
    MolarMass,
    Temperature,
    Other,
}

/// Names for one value, between spaces. A name after `|` is unknown to Geant4's expressions, so a
/// file may define it for itself.
type Row = (&'static str, f64);

#[rustfmt::skip]
const UNITS: [(Dimension, &[Row]); 7] = [
    (Dimension::Length, &[
        ("mm millimeter", 1.0), ("cm centimeter", 10.0), ("m meter metre", 1e3),
        ("km kilometer", 1e6), ("decimeter", 100.0), ("um micrometer micron", 1e-3),
        ("nm nanometer", 1e-6), ("angstrom | Ang", 1e-7), ("fermi | fm", 1e-12),
        ("pc parsec", 3.085_677_580_7e19),
    ]),
    (Dimension::Angle, &[
        ("rad radian", 1.0), ("mrad milliradian", 1e-3), ("deg degree", PI / 180.0),
    ]),
    (Dimension::Energy, &[
        ("eV electronvolt", 1e-6), ("keV kiloelectronvolt", 1e-3), ("MeV megaelectronvolt", 1.0),
        ("GeV gigaelectronvolt", 1e3), ("TeV teraelectronvolt", 1e6),
        ("PeV petaelectronvolt", 1e9), ("| meV millielectronVolt", 1e-9), ("J joule", JOULE),
        ("kJ kilojoule", 1e3 * JOULE),
    ]),
    (Dimension::Density, &[("g/cm3", G_PER_CM3), ("mg/cm3 kg/m3", 1e-3 * G_PER_CM3)]),
    (Dimension::MolarMass, &[("g/mole g/mol", G_PER_MOLE)]),
    (Dimension::Temperature, &[("K kelvin", 1.0)]),
    (Dimension::Other, &[
        ("mm2 mm3 sr steradian mol mole cd candela lm lumen", 1.0), ("lx lux", 1e-6),
        ("cm2", 1e2), ("m2", 1e6), ("km2", 1e12), ("cm3 mL milliliter", 1e3), ("m3", 1e9),
        ("km3", 1e18), ("L liter litre", 1e6), ("| dL", 1e5), ("cL centiliter", 1e4),
        ("barn", 1e-22), ("mbarn millibarn", 1e-25), ("microbarn | mubarn", 1e-28),
        ("nanobarn | nbarn", 1e-31), ("picobarn | pbarn", 1e-34),
        ("s second", 1e9), ("ms millisecond", 1e6), ("us microsecond", 1e3),
        ("ns nanosecond", 1.0), ("ps picosecond", 1e-3), ("minute", 6e10), ("hour", 3.6e12),
        ("day", 8.64e13), ("year", 3.1536e16),
        ("Hz hertz Bq becquerel", 1e-9), ("kHz kilohertz kBq kilobecquerel", 1e-6),
        ("MHz megahertz MBq megabecquerel", 1e-3), ("GBq gigabecquerel", 1.0),
        ("Ci curie", 37.0), ("mCi millicurie", 37e-3), ("uCi microcurie", 37e-6),
        ("Gy gray Sv sievert", 1e-12), ("kilogray", 1e-9), ("milligray", 1e-15),
        ("microgray", 1e-18),
        ("g gram", GRAM), ("kg kilogram", 1e3 * GRAM), ("mg milligram", 1e-3 * GRAM),
        ("g/cm2", 1e-2 * GRAM), ("mg/cm2", 1e-5 * GRAM), ("kg/cm2", 10.0 * GRAM),
        ("N newton", 1e-3 * JOULE), ("kN kilonewton", JOULE), ("W watt", 1e-9 * JOULE),
        ("kW kilowatt", 1e-6 * JOULE),
        ("Pa pascal", PASCAL), ("bar", 1e5 * PASCAL), ("kbar kilobar", 1e8 * PASCAL),
        ("mbar millibar", 1e2 * PASCAL), ("atm atmosphere", 101_325.0 * PASCAL),
        ("C coulomb", 1.0 / E_SI), ("A amp ampere", AMPERE), ("mA milliampere", 1e-3 * AMPERE),
        ("microampere", 1e-6 * AMPERE), ("nanoampere", 1e-9 * AMPERE),
        ("V volt", 1e-6), ("kV kilovolt", 1e-3), ("MV megavolt", 1.0), ("V/m", 1e-9),
        ("ohm", 1e-6 / AMPERE), ("S siemens", 1e6 * AMPERE), ("H henry", 1e3 / AMPERE),
        ("F farad", FARAD), ("mF millifarad", 1e-3 * FARAD), ("uF microfarad", 1e-6 * FARAD),
        ("nF nanofarad", 1e-9 * FARAD), ("pF picofarad", 1e-12 * FARAD),
        ("Wb weber", 1e3), ("T tesla", 1e-3), ("Gs gauss", 1e-7), ("kGs kilogauss | kG", 1e-4),
        ("mm/ns", 1.0), ("cm/ns", 10.0), ("m/s", 1e-6), ("km/s", 1e-3),
    ]),
];

#[rustfmt::skip]
const CONSTANTS: &[Row] = &[
    ("pi", PI), ("e", E), ("gamma", 0.577_215_664_901_532_9), ("| twopi", 2.0 * PI),
    ("| halfpi", PI / 2.0), ("| pi2", PI * PI), ("| perCent", 1e-2), ("| perThousand", 1e-3),
    ("| perMillion", 1e-6), ("| eplus", 1.0), ("| e_SI", E_SI), ("| Avogadro", AVOGADRO),
    ("| c_light", C_LIGHT), ("| c_squared", C_LIGHT * C_LIGHT), ("| h_Planck", PLANCK),
    ("| hbar_Planck", PLANCK / (2.0 * PI)), ("| hbarc", PLANCK * C_LIGHT / (2.0 * PI)),
    ("| k_Boltzmann", 1.380_649e-23 * JOULE), ("| STP_Temperature", 273.15),
    ("| STP_Pressure", 101_325.0 * PASCAL), ("| universe_mean_density", 1e-25 * G_PER_CM3),
];

#[derive(Clone, Copy)]
pub struct BuiltIn {
    pub value: f64,
    /// `None` for a constant.
    pub dimension: Option<Dimension>,
    /// Whether files are barred from defining this name.
    pub reserved: bool,
}

/// The unit or constant of this name.
pub fn built_in(name: &str) -> Option<BuiltIn> {
    static TABLE: LazyLock<HashMap<&str, BuiltIn>> = LazyLock::new(|| {
        let mut table = HashMap::new();
        let groups = UNITS.map(|(dimension, rows)| (Some(dimension), rows));
        for (dimension, rows) in groups.into_iter().chain([(None, CONSTANTS)]) {
            for &(names, value) in rows {
                for (names, reserved) in names.split('|').zip([true, false]) {
                    let entry = BuiltIn { value, dimension, reserved };
                    table.extend(names.split_whitespace().map(|name| (name, entry)));
                }
            }
        }
        table
    });
    TABLE.get(name).copied()
}

/// The value of a `unit` attribute. [`Dimension::Other`] takes any unit.
pub fn unit(name: &str, wanted: Dimension) -> Result<f64, String> {
    let fits = |found| found == wanted || wanted == Dimension::Other;
    if let Some(unit) = built_in(name).filter(|unit| unit.dimension.is_some_and(fits)) {
        return Ok(unit.value);
    }
    let rows = UNITS.iter().filter(|group| fits(group.0)).flat_map(|group| group.1);
    let examples: Vec<_> = rows.take(8).filter_map(|row| row.0.split([' ', '|']).next()).collect();
    let name = shortened(name);
    Err(format!("'{name}' is no unit of the kind of {}", examples.join(" ").trim()))
}
