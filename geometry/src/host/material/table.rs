//! Common materials.
//!
//! Gases are at 20 °C and 1 atm. A name that detray also has means the same material there, so
//! hydrogen, nitrogen and caesium iodide count A and Z by molecule.

use navray_core::units::{EV, M};

use super::State::{Gas, Liquid, Solid};
use super::properties::GRAM;
use super::{DensityEffect, Material, MaterialError, State};

/// X0 and L0 in mm, A, Z, and the density in g/cm³.
const fn plain(x0: f64, l0: f64, a: f64, z: f64, density: f64, state: State) -> Material {
    Material {
        x0,
        l0,
        atomic_mass: a,
        atomic_number: z,
        mass_density: density * GRAM / 1e3,
        state,
        excitation_energy: None,
        density_effect: None,
    }
}

/// A solid with its constants rounded as in detray's test detectors, which then match to the bit.
const fn rounded(x0: f32, l0: f32, a: f32, z: f32, density: f64) -> Material {
    plain(x0 as f64, l0 as f64, a as f64, z as f64, density, Solid)
}

const fn excited(material: Material, electronvolts: f64) -> Material {
    Material { excitation_energy: Some(electronvolts * EV), ..material }
}

const fn sternheimer(material: Material, electronvolts: f64, row: [f64; 5]) -> Material {
    let [a, k, x0, x1, c_bar] = row;
    let density_effect = Some(DensityEffect { a, k, x0, x1, c_bar });
    Material { density_effect, ..excited(material, electronvolts) }
}

macro_rules! table {
    ($($constant:ident $name:literal = $material:expr;)+) => {
        impl Material {
            $(
                #[doc = concat!("The table's `", $name, "`.")]
                pub const $constant: Self = $material;
            )+

            /// Every material of the table, with its name.
            pub const TABLE: &[(&str, Self)] = &[$(($name, Self::$constant)),+];
        }
    };
}

table! {
    VACUUM "vacuum" = plain(f64::MAX, f64::MAX, 0.0, 0.0, 0.0, Gas);
    HYDROGEN_GAS "hydrogen_gas" = plain(7526.0 * M, 6209.0 * M, 2.016, 2.0, 8.376e-5, Gas);
    HYDROGEN_LIQUID "hydrogen_liquid" = plain(8904.0, 7346.0, 2.016, 2.0, 0.0708, Liquid);
    HELIUM_GAS "helium_gas" = plain(5671.0 * M, 4269.0 * M, 4.003, 2.0, 1.663e-4, Gas);
    BERYLLIUM "beryllium" = plain(352.8, 421.0, 9.012, 4.0, 1.848, Solid);
    BERYLLIUM_TML "beryllium_tml" = rounded(352.8, 407.0, 9.012, 4.0, 1.848);
    GRAPHITE "graphite" = plain(193.2, 388.3, 12.011, 6.0, 2.21, Solid);
    NITROGEN_GAS "nitrogen_gas" = plain(326.0 * M, 769.6 * M, 28.014, 14.0, 1.165e-3, Gas);
    ALUMINIUM "aluminium" = plain(88.97, 397.0, 26.98, 13.0, 2.699, Solid);
    SILICON "silicon" = plain(93.7, 465.2, 28.0855, 14.0, 2.329, Solid);
    SILICON_TML "silicon_tml" = rounded(95.7, 465.2, 28.03, 14.0, 2.32);
    SILICON_WITH_DED "silicon_with_ded" =
        sternheimer(Self::SILICON, 173.0, [0.1492, 3.2546, 0.2015, 2.8716, 4.4355]);
    ARGON_GAS "argon_gas" = plain(117.6 * M, 720.4 * M, 39.948, 18.0, 1.662e-3, Gas);
    ARGON_LIQUID "argon_liquid" = plain(140.0, 857.7, 39.948, 18.0, 1.396, Liquid);
    TITANIUM "titanium" = plain(35.6, 278.0, 47.867, 22.0, 4.54, Solid);
    IRON "iron" = plain(17.57, 167.7, 55.845, 26.0, 7.874, Solid);
    IRON_WITH_DED "iron_with_ded" =
        sternheimer(Self::IRON, 286.0, [0.1468, 2.9632, -0.0012, 3.1531, 4.2911]);
    COPPER "copper" = plain(14.36, 153.2, 63.546, 29.0, 8.96, Solid);
    TUNGSTEN "tungsten" = rounded(3.504, 99.46, 183.84, 74.0, 19.3);
    GOLD "gold" = plain(3.344, 101.6, 196.97, 79.0, 19.32, Solid);
    LEAD "lead" = plain(5.612, 175.9, 207.2, 82.0, 11.35, Solid);
    AIR "air" = plain(303.9 * M, 747.7 * M, 28.97, 14.46, 1.205e-3, Gas);
    WATER "water" = excited(plain(360.8, 833.3, 18.015 / 3.0, 10.0 / 3.0, 1.0, Liquid), 79.7);
    POLYSTYRENE "polystyrene" = excited(plain(413.1, 770.7, 6.5095, 3.5, 1.06, Solid), 68.7);
    CESIUM_IODIDE_WITH_DED "cesium_iodide_with_ded" = sternheimer(
        plain(18.6, 380.4, 259.81, 108.0, 4.51, Solid),
        553.1,
        [0.25381, 2.6657, 0.0395, 3.3353, 6.2807],
    );
}

impl Material {
    /// The material of [`Material::TABLE`] with this name, in any letter case.
    pub fn by_name(name: &str) -> Result<Self, MaterialError> {
        let row = Self::TABLE.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        row.map(|&(_, material)| material).ok_or_else(|| MaterialError::UnknownName(name.into()))
    }
}

pub(super) fn names() -> String {
    Material::TABLE.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ")
}
