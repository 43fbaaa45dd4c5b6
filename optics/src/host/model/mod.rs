//! What materials and surfaces do to light, on the host. Units are mm, ns and nm.
//!
//! ```
//! use navray_optics::Rules;
//! use navray_optics::model::{Chances, Curve, Material, OpticalModel, Surface};
//!
//! let mut water = Material::new("water", Curve::of_wavelength([[300.0, 1.36], [600.0, 1.33]]));
//! water.absorption_length = Curve::constant(50_000.0);
//! let mut cathode = Chances::default();
//! (cathode.detect, cathode.absorb) = (Curve::constant(0.25), Curve::constant(0.75));
//!
//! let surfaces = vec![Surface::new("cathode", cathode)];
//! let model = OpticalModel::new(Rules::Chroma, vec![water], surfaces)?;
//! let tables = model.upload::<f64>(&navray_device::Device::cpu(1)?)?;
//! assert!((tables.view().refractive_index(0, 400.0) - 1.35).abs() < 1e-12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
pub(crate) mod curve;
mod factors;
pub(crate) mod material;
pub(crate) mod measured;
pub(crate) mod multifilm;
pub(crate) mod real_surface;
pub(crate) mod spectrum;
pub(crate) mod surface;
pub(crate) mod world;

use navray_io::files::FileError;

pub use self::curve::Curve;
pub use self::factors::{Property, TableName};
pub use self::material::{
    Emitter, Material, Mie, ParticleYield, Scintillation, ScintillationComponent, Species,
};
pub use self::measured::{Davis, DavisTable, Lut, LutTable};
pub use self::multifilm::{Multifilm, MultifilmAxes};
pub use self::spectrum::{Delay, Spectrum};
pub use self::surface::{
    Chances, Dichroic, DichroicAngle, Facets, Film, Finish, Layer, Lobes, Reflectivity, Response,
    Surface,
};
pub use crate::kernel::photon::state::EV_NM;
use crate::kernel::tables::rules::Rules;

/// A material or a surface that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
#[non_exhaustive]
pub struct ModelError {
    /// Such as `material "Water"`.
    pub place: String,
    /// What is wrong there.
    pub cause: String,
    /// The file of a measured surface, if that could not be read.
    #[source]
    pub file: Option<Box<FileError>>,
}

impl ModelError {
    fn in_material(name: &str, cause: String) -> Self {
        Self { place: format!("material \"{name}\""), cause, file: None }
    }

    fn in_surface(name: &str, cause: String) -> Self {
        Self { place: format!("surface \"{name}\""), cause, file: None }
    }
}

/// The materials and surfaces of a geometry, checked, and the rules that apply to them.
#[derive(Clone, Debug)]
pub struct OpticalModel {
    rules: Rules,
    materials: Vec<Material>,
    surfaces: Vec<Surface>,
    warnings: Vec<String>,
}

impl OpticalModel {
    /// A model whose lists a geometry's indices refer to. It refuses values that are not finite or
    /// out of range, and light that is emitted with no spectrum.
    pub fn new(
        rules: Rules,
        materials: Vec<Material>,
        surfaces: Vec<Surface>,
    ) -> Result<Self, ModelError> {
        let mut warnings = Vec::new();
        for material in &materials {
            check::material(material)?;
            warnings.extend(material.warnings());
        }
        surfaces.iter().try_for_each(check::surface)?;
        Ok(Self { rules, materials, surfaces, warnings })
    }

    /// Whose conventions apply.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The materials.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// The surfaces.
    pub fn surfaces(&self) -> &[Surface] {
        &self.surfaces
    }

    /// What was accepted, but a user should know of.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Makes every wavelength shifter's delay its time constant exactly, as Geant4 does by default.
    pub fn fix_shifter_delays(&mut self) {
        for shifter in self.materials.iter_mut().flat_map(|material| &mut material.shifters) {
            if let Delay::Exponential(mean) = shifter.delay {
                shifter.delay = Delay::Fixed(mean);
            }
        }
    }

    /// Makes the upper half of every surface called `name` a multi-film photocathode, as Opticks
    /// does. The lower half stays as it is.
    pub fn attach_multifilm(&mut self, name: &str, film: Multifilm) -> Result<(), ModelError> {
        let upper = Response::Multifilm(film);
        check::response(&upper).map_err(|cause| ModelError::in_surface(name, cause))?;
        let mut named = self.surfaces.iter_mut().filter(|surface| surface.name == name).peekable();
        if named.peek().is_none() {
            return Err(ModelError::in_surface(name, "the geometry has no such surface".into()));
        }
        named.for_each(|surface| surface.upper_half = Some(upper.clone()));
        Ok(())
    }
}

impl std::str::FromStr for Rules {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        (Self::ALL.into_iter().find(|rules| rules.name() == name))
            .ok_or_else(|| format!("there are no rules \"{name}\": use geant4, opticks or chroma"))
    }
}
