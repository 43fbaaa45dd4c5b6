//! A row of modules in a box.

use navray_core::algebra::{Vector3, norm, unit};
use navray_core::units::UM;

use super::require;
use crate::host::material::Material;
use crate::host::model::{
    Detector, DetectorBuilder, GeometryError, Slab, Surface, SurfaceMaterial, Volume,
};
use crate::host::shape::AnyShape;
use crate::kernel::shape::{ConcentricCylinder, Cylinder, Frame, Rectangle};
use crate::kernel::transform::Transform;

/// Equal modules along a line through the origin, in one cuboid volume. Lengths are in mm.
///
/// Planes face along the line, cylinders lie around it, and wires stand across it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Telescope {
    /// Each module's shape.
    pub shape: AnyShape,
    /// The line's direction, of any length.
    pub axis: Vector3<f64>,
    /// Each module's distance along the line.
    pub positions: Vec<f64>,
    /// What the modules are made of.
    pub material: Material,
    /// A module's thickness, or a wire's radius.
    pub thickness: f64,
    /// The space between the modules and the world's faces.
    pub margin: f64,
}

impl Default for Telescope {
    fn default() -> Self {
        Self {
            shape: Rectangle { half_x: 20.0, half_y: 20.0 }.into(),
            axis: Vector3::z(),
            positions: (0..10).map(|module| 500.0 * f64::from(module) / 9.0).collect(),
            material: Material::SILICON_TML,
            thickness: 80.0 * UM,
            margin: 1.0,
        }
    }
}

impl Telescope {
    /// Builds the detector, or says which parameter makes that impossible.
    pub fn build(&self) -> Result<Detector, GeometryError> {
        require(norm(self.axis).is_normal(), "the axis must be finite and not zero")?;
        require(!self.positions.is_empty(), "a telescope needs at least one position")?;
        require(self.margin > 0.0, "the margin must be positive")?;
        let modules: Vec<_> =
            self.positions.iter().map(|&position| self.module(position)).collect();

        let (mut min, mut max) = ([f64::INFINITY; 3], [-f64::INFINITY; 3]);
        for module in &modules {
            for corner in module.masks[0].shape.hull().vertices() {
                let corner = module.transform.to_global(corner);
                min = [0, 1, 2].map(|i| min[i].min(corner[i] - self.margin));
                max = [0, 1, 2].map(|i| max[i].max(corner[i] + self.margin));
            }
        }
        let mut world = Volume {
            transform: Transform::identity(),
            ..Volume::cuboid("telescope_world_0", min, max)
        };
        world.surfaces.splice(..0, modules);
        let mut detector = DetectorBuilder::new("telescope_detector");
        detector.add(world);
        detector.build()
    }

    fn module(&self, position: f64) -> Surface {
        let (axis, material, thickness) = (unit(self.axis), self.material, self.thickness);
        let origin = axis * position;
        let facing = Transform::facing(origin, axis);
        let surface = match (self.shape.frame(), self.shape.parameters()) {
            (Frame::Line, _) => {
                let upright = Transform::new(origin, facing.y_axis, -facing.x_axis);
                let rod = SurfaceMaterial::Rod { material, radius: thickness };
                return Surface::sensitive(upright, self.shape).with_material(rod);
            }
            (_, &[radius, min_z, max_z]) if self.has_stock_cylinders() && axis == Vector3::z() => {
                let shape =
                    ConcentricCylinder { radius, min_z: min_z + position, max_z: max_z + position };
                Surface::sensitive(Transform::identity(), shape)
            }
            (_, &[radius, min_z, max_z]) if self.has_stock_cylinders() => {
                Surface::sensitive(facing, Cylinder { radius, min_z, max_z })
            }
            _ => Surface::sensitive(facing, self.shape),
        };
        surface.with_material(Slab { material, thickness })
    }

    /// Either kind becomes concentric on the z axis and stays placed elsewhere, as in a file.
    fn has_stock_cylinders(&self) -> bool {
        self.shape.get::<Cylinder>().is_some() || self.shape.get::<ConcentricCylinder>().is_some()
    }
}
