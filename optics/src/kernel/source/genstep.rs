//! Recipes for photons, in the layout of Opticks's genstep files.

use navray_core::{Record, bytemuck};

/// A recipe for some photons: one `(6, 4)` row of a genstep file. Kernels may make them too.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Genstep {
    /// Opticks's type code: 6 for a torch, 15 or 18 for Cerenkov light, 5 or 16 for scintillation.
    pub kind: u32,
    /// The parent track's number.
    pub track: u32,
    /// Opticks's material line, which is not read: the geometry gives the material.
    pub material_line: u32,
    /// How many photons it makes.
    pub photons: u32,
    /// Where the step begins or the torch stands, in mm.
    pub position: [f32; 3],
    /// The time there, in ns.
    pub time: f32,
    /// Rows 2 to 5, which [`Genstep::emission`] names.
    pub(crate) rows: [u32; 16],
}

/// What a [`Genstep`] emits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Emission {
    /// Light of a test source.
    Torch(Torch),
    /// Cerenkov light along a step.
    Cerenkov(ChargedStep, CerenkovLight),
    /// Scintillation light along a step.
    Scintillation(ChargedStep, ScintillationLight),
    /// The type code is none of those.
    Unknown,
}

/// One straight step of a particle.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct ChargedStep {
    /// From its start to its end, in mm.
    pub displacement: [f32; 3],
    /// The length of its path, in mm.
    pub length: f32,
    /// The particle's PDG code.
    pub pdg: i32,
    /// In units of e. A neutral particle scintillates at the end of its step.
    pub charge: f32,
    /// The parent's weight, which its photons inherit; 0 stands for 1.
    pub weight: f32,
    /// In mm/ns: at the start for Cerenkov light, and the mean for scintillation.
    pub speed: f32,
}

/// The Cerenkov light of a step.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct CerenkovLight {
    /// c over the mean speed.
    pub inverse_beta: f32,
    /// The shortest and the longest wavelength, in nm.
    pub wavelengths: [f32; 2],
    /// The cosine of the widest cone: `inverse_beta` over the largest refractive index.
    pub widest_cos: f32,
    /// The squared sine of that cone.
    pub widest_sin_squared: f32,
    /// Photons per mm at the start and at the end.
    pub yields: [f32; 2],
    /// The speed at the end, in mm/ns.
    pub end_speed: f32,
}

/// One component of the scintillation light of a step.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct ScintillationLight {
    /// Which of the material's spectra it has: from 0, or in Simphony's files from 1.
    pub component: u32,
    /// 1 if the component is known to count from 0. Opticks and Simphony leave it at 0.
    pub(crate) from_zero: u32,
    /// [`Self::EXTENDED`] if `rise_time` and `delay` are set; other programs use these words too.
    pub(crate) extension: u32,
    pub(crate) rise_time: f32,
    /// In ns.
    pub decay_time: f32,
    pub(crate) delay: f32,
    pub(crate) spare: [u32; 2],
}

impl ScintillationLight {
    const EXTENDED: u32 = u32::from_le_bytes(*b"rise");

    /// Light with the spectrum of `component`, counted from 0, and an exponential delay of mean
    /// `decay_time` ns.
    #[inline(always)]
    pub fn new(component: u32, decay_time: f32) -> Self {
        let (extension, rise_time, delay) = (0, 0.0, 0.0);
        Self { component, from_zero: 1, extension, rise_time, decay_time, delay, spare: [0; 2] }
    }

    /// The same light with this rise time, and `delay` later than its genstep's time; both in ns.
    /// A late genstep so keeps the digits that one `f32` lacks.
    #[inline(always)]
    pub fn with_rise_and_delay(self, rise_time: f32, delay: f32) -> Self {
        let extension = if rise_time == 0.0 && delay == 0.0 { 0 } else { Self::EXTENDED };
        Self { extension, rise_time, delay, ..self }
    }

    /// What [`with_rise_and_delay`](Self::with_rise_and_delay) has set, or zeros.
    #[inline(always)]
    pub fn rise_and_delay(&self) -> [f32; 2] {
        if self.extension == Self::EXTENDED { [self.rise_time, self.delay] } else { [0.0; 2] }
    }

    #[inline(always)]
    pub(crate) fn may_count_from_one(&self) -> bool {
        self.component != 0 && self.from_zero != 1
    }
}

/// A test source. For a rectangle, `zenith` and `azimuth` are the limits of z and x in mm.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Torch {
    /// Where it shines.
    pub direction: [f32; 3],
    /// That of each photon; 0 stands for 1.
    pub weight: f32,
    /// Not read.
    pub polarisation: [f32; 3],
    /// In nm.
    pub wavelength: f32,
    /// A part of 0..1.
    pub zenith: [f32; 2],
    /// A part of 0..1, in turns.
    pub azimuth: [f32; 2],
    /// In mm.
    pub radius: f32,
    /// In mm, or for the spheres in turns.
    pub distance: f32,
    /// Not read.
    pub mode: u32,
    /// The number of a [`TorchShape`].
    pub shape: u32,
}

impl Torch {
    /// A torch along z with whole ranges of zenith and azimuth.
    #[inline(always)]
    pub fn new(shape: TorchShape, radius: f32, wavelength: f32) -> Self {
        Self {
            direction: [0.0, 0.0, 1.0],
            weight: 0.0,
            polarisation: [1.0, 0.0, 0.0],
            wavelength,
            zenith: [0.0, 1.0],
            azimuth: [0.0, 1.0],
            radius,
            distance: 0.0,
            mode: 0,
            shape: shape as u32,
        }
    }

    /// For the zenith and the azimuth, whether the shape reads it as shares and it leaves 0..1.
    #[inline(always)]
    pub(crate) fn invalid_ranges(&self) -> [bool; 2] {
        let (zenith, azimuth) = (!are_shares(self.zenith), !are_shares(self.azimuth));
        match TorchShape::from_number(self.shape) {
            Some(TorchShape::Disc | TorchShape::Sphere | TorchShape::SphereMarsaglia) => {
                [zenith, azimuth]
            }
            Some(TorchShape::Circle) => [false, azimuth],
            Some(TorchShape::Line | TorchShape::Point | TorchShape::Rectangle) | None => [false; 2],
        }
    }
}

#[inline(always)]
fn are_shares([from, to]: [f32; 2]) -> bool {
    from >= 0.0 && to >= 0.0 && from.max(to) <= 1.0
}

/// The shapes of Opticks's torch.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TorchShape {
    /// A parallel beam, uniform in radius.
    Disc = 1,
    /// A parallel beam from evenly spaced points of a line.
    Line = 2,
    /// One ray.
    Point = 3,
    /// Radial rays from evenly spaced points of a circle in the xz plane.
    Circle = 4,
    /// Inward rays from the four sides of a rectangle in the xz plane.
    Rectangle = 5,
    /// Radial rays from a sphere, by Marsaglia's method.
    SphereMarsaglia = 6,
    /// Radial rays from a sphere, within limits of the polar cosine and the azimuth.
    Sphere = 7,
}

impl TorchShape {
    /// Every shape, with Opticks's name for it.
    pub const NAMED: [(&str, Self); 7] = [
        ("disc", Self::Disc),
        ("line", Self::Line),
        ("point", Self::Point),
        ("circle", Self::Circle),
        ("rectangle", Self::Rectangle),
        ("sphere_marsaglia", Self::SphereMarsaglia),
        ("sphere", Self::Sphere),
    ];

    /// The shape with this number.
    #[inline(always)]
    pub(crate) fn from_number(number: u32) -> Option<Self> {
        Some(match number {
            1 => Self::Disc,
            2 => Self::Line,
            3 => Self::Point,
            4 => Self::Circle,
            5 => Self::Rectangle,
            6 => Self::SphereMarsaglia,
            7 => Self::Sphere,
            _ => return None,
        })
    }
}

impl Genstep {
    const TORCH: u32 = 6;
    const CERENKOV: u32 = 18;
    const OLD_CERENKOV: u32 = 15;
    const SCINTILLATION: u32 = 5;
    const OLD_SCINTILLATION: u32 = 16;

    #[inline(always)]
    fn new(kind: u32, photons: u32, position: [f32; 3], time: f32, rows: [u32; 16]) -> Self {
        Self { kind, track: 0, material_line: 0, photons, position, time, rows }
    }

    /// `photons` photons from a torch at `position`.
    #[inline(always)]
    pub fn torch(photons: u32, position: [f32; 3], time: f32, torch: Torch) -> Self {
        Self::new(Self::TORCH, photons, position, time, bytemuck::cast(torch))
    }

    /// `photons` Cerenkov photons from a step that begins at `position`.
    #[inline(always)]
    pub fn cerenkov(
        photons: u32,
        position: [f32; 3],
        time: f32,
        step: ChargedStep,
        light: CerenkovLight,
    ) -> Self {
        let rows: [[u32; 8]; 2] = [bytemuck::cast(step), bytemuck::cast(light)];
        Self::new(Self::CERENKOV, photons, position, time, bytemuck::cast(rows))
    }

    /// `photons` scintillation photons from a step that begins at `position`.
    #[inline(always)]
    pub fn scintillation(
        photons: u32,
        position: [f32; 3],
        time: f32,
        step: ChargedStep,
        light: ScintillationLight,
    ) -> Self {
        let rows: [[u32; 8]; 2] = [bytemuck::cast(step), bytemuck::cast(light)];
        Self::new(Self::SCINTILLATION, photons, position, time, bytemuck::cast(rows))
    }

    /// Its light, if that is scintillation.
    #[inline(always)]
    pub(crate) fn scintillation_light(&self) -> Option<ScintillationLight> {
        if let Emission::Scintillation(_, light) = self.emission() { Some(light) } else { None }
    }

    /// Its last four rows, by their names.
    #[inline(always)]
    pub fn emission(&self) -> Emission {
        let [step, light]: [[u32; 8]; 2] = bytemuck::cast(self.rows);
        match self.kind {
            Self::TORCH => Emission::Torch(bytemuck::cast(self.rows)),
            Self::CERENKOV | Self::OLD_CERENKOV => {
                Emission::Cerenkov(bytemuck::cast(step), bytemuck::cast(light))
            }
            Self::SCINTILLATION | Self::OLD_SCINTILLATION => {
                Emission::Scintillation(bytemuck::cast(step), bytemuck::cast(light))
            }
            _ => Emission::Unknown,
        }
    }
}
