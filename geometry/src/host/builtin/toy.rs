//! A pixel detector with a barrel and two endcaps.

use std::f64::consts::{PI, TAU};

use navray_core::Real;
use navray_core::algebra::{Vector3, cross, perp};

use super::{require, require_few_enough};
use crate::host::material::Material;
use crate::host::model::{Detector, DetectorBuilder, GeometryError, Slab, Surface, Volume};
use crate::kernel::shape::{ConcentricCylinder, Rectangle, Trapezoid};
use crate::kernel::transform::Transform;

/// Successive rings of a barrel layer lie this far outside and inside its radius, in mm.
const BARREL_STAGGER: f64 = 0.25;
/// Successive rings of an endcap layer lie this much before and behind it, in mm.
const RING_STAGGER: f64 = 1.0;
/// The modules of an endcap ring take these further offsets in turn, away from the barrel, in mm.
const MODULE_STAGGER: [f64; 4] = [2.5, -2.0, 2.0, -2.5];
/// A layer's volume holds its modules grown by this on all sides, and this much more, in mm.
const ENVELOPE: f64 = 2.0;

/// A cylinder of rectangular modules.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BarrelLayer {
    /// The mean distance of the modules' centres from the axis, in mm.
    pub radius: f64,
    /// The modules in one ring.
    pub phi_modules: u32,
    /// The rings.
    pub z_modules: u32,
}

/// One ring of each endcap layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EndcapRing {
    /// The distance of the modules' centres from the axis, in mm.
    pub radius: f64,
    /// The modules in the ring.
    pub modules: u32,
    /// Their shape, with y pointing away from the axis.
    pub shape: Trapezoid,
}

/// A beam pipe, barrel layers and endcap layers, each in a volume of its own with gap volumes
/// between them. The defaults follow the pixel detector of the TrackML challenge, as detray's toy
/// detector does. Lengths are in mm.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ToyDetector {
    /// The beam pipe's radius.
    pub beam_pipe_radius: f64,
    /// The beam pipe's wall.
    pub beam_pipe_material: Slab,
    /// Where the beam pipe's volume ends, and where the world does.
    pub radii: [f64; 2],
    /// Half the length of the barrel's volumes.
    pub barrel_half_z: f64,
    /// The barrel, from the inside out.
    pub barrel_layers: Vec<BarrelLayer>,
    /// The shape of its modules, with y along the beam.
    pub barrel_module: Rectangle,
    /// The angle between a barrel module's normal and the radius, in radians.
    pub barrel_tilt: f64,
    /// How far barrel modules overlap along the beam.
    pub barrel_overlap: f64,
    /// How many of `endcap_positions` have a layer, on each side.
    pub endcap_layers: usize,
    /// The rising distances of the endcap layers from the centre.
    pub endcap_positions: Vec<f64>,
    /// The rings of an endcap layer.
    pub endcap_rings: Vec<EndcapRing>,
    /// The material of every module.
    pub module_material: Slab,
}

impl Default for ToyDetector {
    fn default() -> Self {
        let layer = |(radius, phi_modules)| BarrelLayer { radius, phi_modules, z_modules: 14 };
        let ring = |(radius, modules, half_x_low, half_x_high)| EndcapRing {
            radius,
            modules,
            shape: Trapezoid { half_x_low, half_x_high, half_y: 39.0 },
        };
        // Three values are rounded to single precision, as they are in detray.
        Self {
            beam_pipe_radius: 19.0,
            beam_pipe_material: Slab {
                material: Material::BERYLLIUM_TML,
                thickness: 0.8_f32.into(),
            },
            radii: [25.0, 180.0],
            barrel_half_z: 500.0,
            barrel_layers: [(32.0, 16), (72.0, 32), (116.0, 52), (172.0, 78)].map(layer).into(),
            barrel_module: Rectangle { half_x: 8.4_f32.into(), half_y: 36.0 },
            barrel_tilt: 0.14_f32.into(),
            barrel_overlap: 2.0,
            endcap_layers: 3,
            endcap_positions: vec![600.0, 700.0, 820.0, 960.0, 1100.0, 1300.0, 1500.0],
            endcap_rings: [(66.5, 40, 3.0, 9.5), (139.5, 68, 6.0, 10.0)].map(ring).into(),
            module_material: Slab { material: Material::SILICON_TML, thickness: 1.5 },
        }
    }
}

impl ToyDetector {
    /// Builds the detector, or says which parameter makes that impossible.
    pub fn build(&self) -> Result<Detector, GeometryError> {
        self.check()?;
        let mut detector = DetectorBuilder::new("toy_detector");
        detector.add(self.beam_pipe());
        detector.volumes.extend(self.endcap(-1.0)?);
        detector.volumes.extend(self.barrel()?);
        detector.volumes.extend(self.endcap(1.0)?);
        for (index, volume) in detector.volumes.iter_mut().enumerate() {
            volume.name += &format!("_{index}");
        }
        detector.link_portals()?;
        detector.build()
    }

    fn check(&self) -> Result<(), GeometryError> {
        let radii = [0.0, self.beam_pipe_radius, self.radii[0], self.radii[1]];
        require(
            radii.is_sorted_by(|a, b| a < b),
            "beam_pipe_radius and the two radii must be positive and rise",
        )?;
        require(self.barrel_half_z > 0.0, "barrel_half_z must be positive")?;
        require(
            self.endcap_layers <= self.endcap_positions.len(),
            "endcap_layers exceeds the number of endcap_positions",
        )?;
        let in_barrel = self
            .barrel_layers
            .iter()
            .map(|layer| f64::from(layer.phi_modules) * f64::from(layer.z_modules));
        let in_endcaps = self
            .endcap_rings
            .iter()
            .map(|ring| 2.0 * self.endcap_layers as f64 * f64::from(ring.modules));
        require_few_enough(in_barrel.chain(in_endcaps).sum())
    }

    fn endcap_half_thickness() -> f64 {
        RING_STAGGER + MODULE_STAGGER[0] + 2.0 * ENVELOPE
    }

    /// Its outer face is one portal for each endcap and one for the barrel.
    fn beam_pipe(&self) -> Volume {
        let (radius, barrel) = (self.radii[0], self.barrel_half_z);
        let last_layer = self.endcap_positions[..self.endcap_layers].last();
        let (half_z, end) =
            last_layer.map_or((barrel, barrel), |&z| (z, z + Self::endcap_half_thickness()));
        let mut volume = Volume::tube("beampipe", [0.0, radius], [-end, end]);
        let [_, low, high] = [0, 1, 2].map(|place| volume.surfaces[place].clone());
        let wall =
            ConcentricCylinder { radius: self.beam_pipe_radius, min_z: -half_z, max_z: half_z };
        let wall =
            Surface::passive(Transform::identity(), wall).with_material(self.beam_pipe_material);
        let face = |min_z: f64, max_z| {
            let shape = ConcentricCylinder { radius, min_z, max_z };
            (min_z < max_z).then(|| Surface::portal(Transform::identity(), shape, None))
        };
        let surfaces = [
            Some(wall),
            Some(low),
            face(-end, -barrel),
            face(-barrel, barrel),
            Some(high),
            face(barrel, end),
        ];
        volume.surfaces = surfaces.into_iter().flatten().collect();
        volume
    }

    /// Each layer is followed by the gap inside it, and the outermost gap comes last.
    fn barrel(&self) -> Result<Vec<Volume>, GeometryError> {
        const CROWDED: &str =
            "barrel layers must rise in radius, with space between them and within the radii";
        let (mut volumes, mut reached, z) =
            (Vec::new(), self.radii[0], [-self.barrel_half_z, self.barrel_half_z]);
        for layer in &self.barrel_layers {
            let modules = self.barrel_modules(layer);
            let outer = self.barrel_reach(&modules)?.max(layer.radius + ENVELOPE);
            let inner = 2.0 * layer.radius - outer;
            require(reached < inner, CROWDED)?;
            volumes.push(holding(Volume::tube("barrel", [inner, outer], z), modules));
            volumes.push(Volume::tube("gap", [reached, inner], z));
            reached = outer;
        }
        require(reached < self.radii[1], CROWDED)?;
        volumes.push(Volume::tube("gap", [reached, self.radii[1]], z));
        Ok(volumes)
    }

    fn barrel_modules(&self, layer: &BarrelLayer) -> Vec<Surface> {
        let pitch = 2.0 * self.barrel_module.half_y - self.barrel_overlap;
        let mut modules = Vec::new();
        for ring in 0..layer.z_modules {
            let z = (f64::from(ring) - 0.5 * f64::from(layer.z_modules - 1)) * pitch;
            let radius =
                layer.radius + if ring % 2 == 0 { BARREL_STAGGER } else { -BARREL_STAGGER };
            modules.extend(azimuths(layer.phi_modules).map(|phi| {
                let origin = outward(phi) * radius + Vector3::z() * z;
                let frame = frame(origin, outward(phi + self.barrel_tilt), Vector3::z());
                Surface::sensitive(frame, self.barrel_module).with_material(self.module_material)
            }));
        }
        modules
    }

    /// The outer radius of a layer's volume. As in detray, it is measured along x, but it is never
    /// less than the modules need.
    fn barrel_reach(&self, modules: &[Surface]) -> Result<f64, GeometryError> {
        let Rectangle { half_x, half_y } = self.barrel_module;
        let mut reach = 0.0;
        for Transform { origin, x_axis, z_axis, .. } in
            modules.iter().map(|module| module.transform)
        {
            require(
                origin.z.abs() + half_y <= self.barrel_half_z,
                "barrel modules must end within barrel_half_z",
            )?;
            let along_x =
                origin.x.abs() + x_axis.x.abs() * (half_x + ENVELOPE) + z_axis.x.abs() * ENVELOPE;
            let edges = [-half_x, half_x].map(|x| perp(origin + x_axis * x));
            reach = edges.into_iter().fold(along_x.max(reach - ENVELOPE), f64::max) + ENVELOPE;
        }
        Ok(reach)
    }

    /// Each layer is followed by the gap on the barrel's side of it.
    fn endcap(&self, side: f64) -> Result<Vec<Volume>, GeometryError> {
        let tube = |name, near: f64, far: f64| {
            Volume::tube(name, self.radii, if side > 0.0 { [near, far] } else { [-far, -near] })
        };
        let (mut volumes, mut reached) = (Vec::new(), self.barrel_half_z);
        for (layer, &position) in self.endcap_positions[..self.endcap_layers].iter().enumerate() {
            let [near, far] =
                [-1.0, 1.0].map(|sign| position + sign * Self::endcap_half_thickness());
            require(
                reached < near,
                "endcap_positions must rise from barrel_half_z, with space for the layers",
            )?;
            volumes.push(holding(tube("endcap", near, far), self.endcap_modules(side, position)?));
            let mut gap = tube(if layer == 0 { "connector_gap" } else { "gap" }, reached, near);
            if layer == 0 {
                // detray numbers the disc that faces the barrel first, then the other one.
                gap.surfaces.rotate_left(2);
                gap.surfaces.swap(0, usize::from(side < 0.0));
            }
            volumes.push(gap);
            reached = far;
        }
        Ok(volumes)
    }

    fn endcap_modules(&self, side: f64, position: f64) -> Result<Vec<Surface>, GeometryError> {
        let mut modules = Vec::new();
        for (index, &EndcapRing { radius, modules: count, shape }) in
            self.endcap_rings.iter().enumerate()
        {
            let corner = |half_x: f64, y: f64| perp(Vector3::new(half_x, radius + y, 0.0));
            let reach = corner(shape.half_x_high, shape.half_y)
                .max(corner(shape.half_x_low, -shape.half_y));
            let fits = self.radii[0] <= radius - shape.half_y && reach <= self.radii[1];
            require(fits, "endcap rings must lie within the radii")?;
            let ring_z = position + if index % 2 == 0 { -RING_STAGGER } else { RING_STAGGER };
            modules.extend(azimuths(count).zip(MODULE_STAGGER.iter().cycle()).map(
                |(phi, offset)| {
                    let (normal, outward) = (Vector3::z() * side, outward(phi));
                    let frame =
                        frame(outward * radius + normal * (ring_z + offset), normal, outward);
                    Surface::sensitive(frame, shape).with_material(self.module_material)
                },
            ));
        }
        Ok(modules)
    }
}

/// The middles of `count` equal sectors, from -π.
fn azimuths(count: u32) -> impl Iterator<Item = f64> {
    (0..count).map(move |sector| (f64::from(sector) + 0.5) * TAU / f64::from(count) - PI)
}

fn outward(phi: f64) -> Vector3<f64> {
    let (sin, cos) = Real::sin_cos(phi);
    Vector3::new(cos, sin, 0.0)
}

fn frame(origin: Vector3<f64>, z_axis: Vector3<f64>, y_axis: Vector3<f64>) -> Transform {
    Transform { origin, z_axis, x_axis: cross(y_axis, z_axis), y_axis }
}

/// The volume with the modules before its portals.
fn holding(mut volume: Volume, modules: Vec<Surface>) -> Volume {
    volume.surfaces.splice(..0, modules);
    volume
}
