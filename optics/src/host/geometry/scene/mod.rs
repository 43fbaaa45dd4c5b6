//! Mesh scenes: triangles, with the optical properties of what lies around them.
//!
//! ```
//! use navray_core::algebra::Vector3;
//! use navray_optics::model::{Chances, Curve, Material, Surface};
//! use navray_optics::scene::{Affine, Mesh, Part, Scene, Sides};
//!
//! let mut scene = Scene::builder("tank");
//! let water = scene.material(Material::new("water", Curve::constant(1.33)));
//! let glass = scene.material(Material::new("glass", Curve::constant(1.5)));
//! let mut cathode = Chances::default();
//! cathode.detect = Curve::constant(0.25);
//! let cathode = scene.surface(Surface::new("cathode", cathode));
//!
//! scene.add(Part::new("tank", Mesh::cuboid([1000.0; 3])?, Sides::new(water, water)));
//! let bulb = Part::new("bulb", Mesh::sphere(100.0, 24)?, Sides::new(glass, water).with_surface(cathode));
//! scene.add(bulb.placed([-800.0, 800.0].map(|z| Affine::at(Vector3::new(0.0, 0.0, z)))).as_sensor());
//! assert_eq!(scene.build()?.sensors()[1].name, "bulb");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod entry;
mod file;
mod meshes;
mod properties;

use navray_solids::NONE;

use super::sensor::Sensor;
use crate::host::model::material::Material;
use crate::host::model::surface::Surface;
use crate::host::model::{ModelError, OpticalModel};
use crate::kernel::tables::rules::Rules;
pub use navray_solids::mesh::{Affine, Assembly, Mesh, MeshError, Part, Sides};

/// Why a [`Scene`] cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// A part is faulty, or names a material or a surface that is not there.
    #[error(transparent)]
    Mesh(#[from] MeshError),
    /// A material or a surface is faulty.
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// Meshes with their materials and surfaces, checked.
#[derive(Clone, Debug)]
pub struct Scene {
    name: String,
    assembly: Assembly,
    model: OpticalModel,
    warnings: Vec<String>,
}

impl Scene {
    /// Begins a scene that messages call `name`.
    pub fn builder(name: impl Into<String>) -> SceneBuilder {
        SceneBuilder {
            name: name.into(),
            materials: Vec::new(),
            surfaces: Vec::new(),
            parts: Vec::new(),
        }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its meshes.
    pub fn assembly(&self) -> &Assembly {
        &self.assembly
    }

    /// Its materials and surfaces, under Chroma's rules.
    pub fn model(&self) -> &OpticalModel {
        &self.model
    }

    /// The flaws of its meshes.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Its sensors, in the order of their numbers.
    pub fn sensors(&self) -> Vec<Sensor> {
        let copies = self.assembly.instances().filter(|(part, _)| part.sensor);
        let sensor = |(part, copy): (&Part, usize)| {
            Sensor::of_mesh(&part.name, copy, part.placements[copy].origin.into())
        };
        copies.map(sensor).collect()
    }
}

/// Gathers what a [`Scene`] is made of.
#[derive(Clone, Debug)]
pub struct SceneBuilder {
    name: String,
    materials: Vec<Material>,
    surfaces: Vec<Surface>,
    parts: Vec<Part>,
}

impl SceneBuilder {
    /// Adds a material, and returns its index for [`Sides`].
    pub fn material(&mut self, material: Material) -> u32 {
        self.materials.push(material);
        self.materials.len() as u32 - 1
    }

    /// Adds a surface, and returns its index for [`Sides`].
    pub fn surface(&mut self, surface: Surface) -> u32 {
        self.surfaces.push(surface);
        self.surfaces.len() as u32 - 1
    }

    /// Adds a mesh with its copies.
    pub fn add(&mut self, part: Part) {
        self.parts.push(part);
    }

    /// Checks the parts, their indices and the optical properties.
    pub fn build(self) -> Result<Scene, SceneError> {
        for (index, part) in self.parts.iter().enumerate() {
            for (triangle, &sides) in part.sides.iter().enumerate() {
                if let Some(cause) = self.dangling_index(sides) {
                    let row =
                        if part.sides.len() > 1 { format!("[{triangle}]") } else { String::new() };
                    return Err(MeshError::new(format!("meshes[{index}].codes{row}"), cause).into());
                }
            }
        }
        let assembly = Assembly::new(self.parts)?;
        let model = OpticalModel::new(Rules::Chroma, self.materials, self.surfaces)?;
        Ok(Scene { name: self.name, warnings: assembly.warnings(), assembly, model })
    }

    fn dangling_index(&self, Sides { inner, outer, surface }: Sides) -> Option<String> {
        let (materials, surfaces) = (self.materials.len(), self.surfaces.len());
        if inner.max(outer) as usize >= materials {
            return Some(format!("material {} is not among the {materials}", inner.max(outer)));
        }
        (surface != NONE && surface as usize >= surfaces)
            .then(|| format!("surface {surface} is not among the {surfaces}"))
    }
}
