//! The optical properties of materials and surfaces.

use std::collections::BTreeMap;

use super::OpticalSurface;

/// Properties by Geant4's names, such as `RINDEX`.
pub type Properties = BTreeMap<String, Property>;

/// A value in Geant4's units: mm, ns and MeV.
#[derive(Clone, Debug, PartialEq)]
pub enum Property {
    /// One number.
    Constant(f64),
    /// Pairs of a photon's energy and the value there, in rising energy. The value is linear
    /// between them and constant beyond.
    Table(Vec<[f64; 2]>),
}

impl Property {
    /// The values, without their energies.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        let (constant, points) = match self {
            Self::Constant(value) => (Some(*value), &[][..]),
            Self::Table(points) => (None, &points[..]),
        };
        constant.into_iter().chain(points.iter().map(|point| point[1]))
    }
}

impl OpticalSurface {
    /// Geant4's models, in the order of their numbers and with spaces between them.
    pub const MODELS: &'static str = "glisur unified LUT DAVIS dichroic";
    /// Its types, likewise.
    pub const TYPES: &'static str = "dielectric_metal dielectric_dielectric dielectric_LUT \
        dielectric_LUTDAVIS dielectric_dichroic firsov x_ray coated";
    /// Its finishes, likewise.
    pub const FINISHES: &'static str = "polished polishedfrontpainted polishedbackpainted ground \
        groundfrontpainted groundbackpainted polishedlumirrorair polishedlumirrorglue polishedair \
        polishedteflonair polishedtioair polishedtyvekair polishedvm2000air polishedvm2000glue \
        etchedlumirrorair etchedlumirrorglue etchedair etchedteflonair etchedtioair \
        etchedtyvekair etchedvm2000air etchedvm2000glue groundlumirrorair groundlumirrorglue \
        groundair groundteflonair groundtioair groundtyvekair groundvm2000air groundvm2000glue \
        Rough_LUT RoughTeflon_LUT RoughESR_LUT RoughESRGrease_LUT Polished_LUT PolishedTeflon_LUT \
        PolishedESR_LUT PolishedESRGrease_LUT Detector_LUT";
}
