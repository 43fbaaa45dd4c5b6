//! A ball of oil within a wall, whose light has closed forms.

use super::Scratch;

/// In mm.
pub const RADIUS: f64 = 1000.0;

/// The oil holds a bead at z = -500, of radius 100, which is of oil too.
const BALL: &str = r#"<gdml>
  <materials>
    <material name="OIL"><D value="1"/><fraction n="1" ref="G4_WATER"/></material>
    <material name="rock"><D value="3"/><fraction n="1" ref="G4_WATER"/></material>
  </materials>
  <solids>
    <box name="hall" x="3000" y="3000" z="3000"/>
    <orb name="oil" r="1000"/>
    <orb name="bead" r="100"/>
    <sphere name="wall" rmin="1000" rmax="1010" deltaphi="360" deltatheta="180" aunit="deg"/>
  </solids>
  <structure>
    <volume name="bead"><materialref ref="OIL"/><solidref ref="bead"/></volume>
    <volume name="oil">
      <materialref ref="OIL"/><solidref ref="oil"/>
      <physvol name="bead_pv"><volumeref ref="bead"/><position name="below" z="-500"/></physvol>
    </volume>
    <volume name="wall"><materialref ref="OIL"/><solidref ref="wall"/></volume>
    <volume name="hall">
      <materialref ref="rock"/><solidref ref="hall"/>
      <physvol><volumeref ref="oil"/></physvol>
      <physvol><volumeref ref="wall"/></physvol>
    </volume>
  </structure>
  <setup name="Default" version="1.0"><world ref="hall"/></setup>
</gdml>"#;

/// The arguments that name it.
pub const IN_BALL: &str = "ball.gdml --optics ball.yaml";
/// A wall that detects all light.
pub const BLACK: &str = "REFLECTIVITY: 0, EFFICIENCY: 1";

impl Scratch {
    /// Writes the ball. Its oil has this name, an index of 1.5 and these further properties, and its
    /// wall is a polished metal called `cathode`. `bead` describes a surface `paint` on the bead.
    pub fn write_ball(&self, [name, oil]: [&str; 2], wall: &str, bead: Option<&str>) {
        self.write("ball.gdml", &BALL.replace("OIL", name));
        let metal = "model: unified, finish: polished, type: dielectric_metal";
        let (paint, skin) = bead.map_or_else(Default::default, |paint| {
            (format!(", paint: {{{paint}}}"), ", {volumes: bead, surface: paint}")
        });
        let text = format!(
            "version: 1\nmaterials: {{{name}: {{RINDEX: 1.5, {oil}}}}}\n\
             surfaces: {{cathode: {{{metal}, {wall}}}{paint}}}\n\
             skins: [{{volumes: wall, surface: cathode}}{skin}]"
        );
        self.write("ball.yaml", &text);
    }

    pub fn with_ball(oil: &str, wall: &str) -> Self {
        let scratch = Self::new();
        scratch.write_ball(["oil", oil], wall, None);
        scratch
    }

    /// Checks that these files of a command have the same bytes with each of the further options,
    /// and on a GPU.
    pub fn assert_same_bytes(&self, line: &str, others: &[&str], files: &[&str]) {
        let run = |more: &str| {
            self.run(&format!("{line} {more}"));
            files.iter().map(|name| self.bytes(name)).collect::<Vec<_>>()
        };
        let (first, gpu) =
            (run(""), navray::device::Device::gpu_for_test().map(|_| "--device cuda"));
        for more in others.iter().copied().chain(gpu) {
            assert!(run(more) == first, "{line} {more}");
        }
    }

    #[track_caller]
    pub fn assert_refused(&self, line: &str, words: &str) {
        let message = self.refusal(line);
        assert!(message.contains(words), "{line}: {message}");
    }
}

/// `found` is within four standard errors of `expected`.
#[track_caller]
pub fn assert_within(found: f64, error: f64, expected: f64) {
    assert!((found - expected).abs() <= 4.0 * error, "{found} ± {error} is not {expected}");
}
