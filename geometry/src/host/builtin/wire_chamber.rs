//! A barrel of drift cells or straws.

use std::f64::consts::TAU;

use navray_core::Real;
use navray_core::algebra::Vector3;
use navray_core::units::UM;

use super::{require, require_few_enough};
use crate::host::material::Material;
use crate::host::model::{
    Detector, DetectorBuilder, GeometryError, Surface, SurfaceMaterial, Volume,
};
use crate::host::shape::AnyShape;
use crate::kernel::shape::{DriftCell, Straw};
use crate::kernel::transform::Transform;

/// The region around a wire that it measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WireShape {
    /// A square.
    DriftCell,
    /// A circle.
    Straw,
}

/// An empty inner tube, then layers of stereo wires, each layer a volume one cell thick. Lengths
/// are in mm.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WireChamber {
    /// The number of layers.
    pub layers: u32,
    /// Where the first layer begins.
    pub inner_radius: f64,
    /// Half the length of the chamber and of its wires.
    pub half_z: f64,
    /// Drift cells or straws.
    pub shape: WireShape,
    /// Half a cell's side, or a straw's radius.
    pub half_width: f64,
    /// The wires' angle to the z axis, in radians. Its sign changes from layer to layer.
    pub stereo_angle: f64,
    /// What the wires are made of.
    pub wire_material: Material,
    /// The radius of the wires themselves.
    pub wire_radius: f64,
}

impl Default for WireChamber {
    fn default() -> Self {
        Self {
            layers: 10,
            inner_radius: 500.0,
            half_z: 500.0,
            shape: WireShape::DriftCell,
            half_width: 10.0,
            stereo_angle: 0.05,
            wire_material: Material::TUNGSTEN,
            wire_radius: 15.0 * UM,
        }
    }
}

impl WireChamber {
    /// Builds the detector, or says which parameter makes that impossible.
    pub fn build(&self) -> Result<Detector, GeometryError> {
        let sizes = [self.inner_radius, self.half_z, self.half_width];
        require(
            sizes.iter().all(|&size| size > 0.0),
            "inner_radius, half_z and half_width must be positive",
        )?;
        let (width, z) = (2.0 * self.half_width, [-self.half_z, self.half_z]);
        let edge = |layer: u32| self.inner_radius + f64::from(layer) * width;
        require_few_enough(f64::from(self.layers) * TAU * edge(self.layers) / width)?;

        let mut detector = DetectorBuilder::new("wire_chamber");
        detector.add(Volume::tube("inner_vol_0", [0.0, self.inner_radius], z));
        for layer in 0..self.layers {
            let mut volume =
                Volume::tube(format!("layer_vol_{}", layer + 1), [edge(layer), edge(layer + 1)], z);
            let (radius, sign) =
                (edge(layer) + self.half_width, if layer % 2 == 0 { 1.0 } else { -1.0 });
            // The cells stand side by side, and the last one overlaps the first.
            let phis =
                (0..).map(|wire| f64::from(wire) * width / radius).take_while(|&phi| phi < TAU);
            volume.surfaces.extend(phis.map(|phi| self.wire(radius, phi, sign)));
            detector.add(volume);
        }
        detector.link_portals()?;
        detector.build()
    }

    fn wire(&self, radius: f64, phi: f64, sign: f64) -> Surface {
        let (sin, cos) = Real::sin_cos(phi);
        let (lean, rise) = Real::sin_cos(sign * self.stereo_angle);
        let (outward, along) =
            (Vector3::new(cos, sin, 0.0), Vector3::new(lean * sin, -lean * cos, rise));
        let Self { half_width, half_z, .. } = *self;
        let shape: AnyShape = match self.shape {
            WireShape::DriftCell => DriftCell { half_width, half_z }.into(),
            WireShape::Straw => Straw { radius: half_width, half_z }.into(),
        };
        Surface::sensitive(Transform::new(outward * radius, along, outward * sign), shape)
            .with_material(SurfaceMaterial::Rod {
                material: self.wire_material,
                radius: self.wire_radius,
            })
    }
}
