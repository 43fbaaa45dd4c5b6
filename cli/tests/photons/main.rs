//! The photon commands, run as a user runs them.

mod bad_input;
mod ball;
mod calibration;
mod deposits;
mod geometry;
mod maps;
mod outputs;
mod readout;
#[path = "../scratch/mod.rs"]
mod scratch;
mod sources;
mod tools;

use navray::core::bytemuck::{cast_slice, pod_read_unaligned};
use navray::io::npy;
use navray::optics::{Flag, OpticksPhoton};
use scratch::{Scratch, column};

/// A block of glass in a vacuum that absorbs light within ABSORPTION mm. Its index is 1, so that
/// nothing is reflected, and the sensor behind it detects all that arrives.
const BLOCK: &str = r#"<gdml>
  <define>
    <matrix name="index" coldim="2" values="1*eV 1 6*eV 1"/>
    <matrix name="absorption" coldim="2" values="1*eV ABSORPTION 6*eV ABSORPTION"/>
    <matrix name="all" coldim="2" values="1*eV 1 6*eV 1"/>
    <matrix name="none" coldim="2" values="1*eV 0 6*eV 0"/>
  </define>
  <materials>
    <material name="vacuum" Z="1"><property name="RINDEX" ref="index"/><D value="1e-25"/><atom value="1"/></material>
    <material name="glass" Z="14">
      <property name="RINDEX" ref="index"/><property name="ABSLENGTH" ref="absorption"/><D value="2"/><atom value="28"/>
    </material>
  </materials>
  <solids>
    <box name="world" x="1000" y="1000" z="1000"/>
    <box name="slab" x="100" y="100" z="100"/>
    <opticalsurface name="cathode" model="unified" finish="polished" type="dielectric_metal" value="0">
      <property name="EFFICIENCY" ref="all"/><property name="REFLECTIVITY" ref="none"/>
    </opticalsurface>
  </solids>
  <structure>
    <volume name="block"><materialref ref="glass"/><solidref ref="slab"/></volume>
    <volume name="sensor"><materialref ref="glass"/><solidref ref="slab"/></volume>
    <volume name="hall">
      <materialref ref="vacuum"/><solidref ref="world"/>
      <physvol><volumeref ref="block"/><position name="a" z="100"/></physvol>
      <physvol><volumeref ref="sensor"/><position name="b" z="300"/></physvol>
    </volume>
    <skinsurface name="cathode" surfaceproperty="cathode"><volumeref ref="sensor"/></skinsurface>
  </structure>
  <setup name="Default" version="1.0"><world ref="hall"/></setup>
</gdml>"#;

const TORCH: &str =
    r#"{"torch": {"type": "disc", "numphoton": 2000, "wavelength": 420, "radius": 5}}"#;

impl Scratch {
    /// One with `block.gdml`, which half of the light gets through, and `torch.json` aimed at it.
    fn with_block() -> Self {
        let scratch = Self::new();
        scratch.write_block("block.gdml", 100.0 / std::f64::consts::LN_2);
        scratch.write("torch.json", TORCH);
        scratch
    }

    fn write_block(&self, name: &str, absorption_length: f64) {
        self.write(name, &BLOCK.replace("ABSORPTION", &absorption_length.to_string()));
    }

    fn array<T: npy::Number>(&self, name: &str) -> npy::Array<T> {
        npy::read(self.path(name)).unwrap()
    }

    fn photons(&self, name: &str) -> Vec<OpticksPhoton> {
        self.array::<f32>(name).values.chunks(16).map(cast_slice).map(pod_read_unaligned).collect()
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn write_photons(&self, name: &str, photons: &[OpticksPhoton]) {
        npy::write::<f32>(self.path(name), &[photons.len(), 4, 4], cast_slice(photons)).unwrap();
    }
}

fn along_z() -> OpticksPhoton {
    OpticksPhoton::input([0.0; 3], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0], 420.0)
}
