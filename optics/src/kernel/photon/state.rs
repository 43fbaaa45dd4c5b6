//! One photon under way.

use navray_core::algebra::{Vector3, add_scaled, cast, dot};
use navray_core::{Random, Real};
use navray_navigation::{MAX_STEPS, Passage, Status, Traveller};
use navray_solids::{MaterialId, SensorId};

use super::boundary::Boundary;
use super::flag::Flag;
use super::flight::Flight;
use super::location::VolumeOrMaterial;

/// A photon's energy in eV times its wavelength in nm.
pub const EV_NM: f64 = 1_239.841_984_332_002_6;

/// The state of one photon, which navigators and actors share.
#[derive(Clone, Copy, Debug)]
pub struct Photon<R: Real> {
    /// `f64` in both precisions: an `f32` moves in steps of 2 µm at 30 m, and films are thinner.
    pub(crate) position: Vector3<f64>,
    /// A unit vector.
    pub direction: Vector3<R>,
    /// A unit vector across the direction.
    pub polarisation: Vector3<R>,
    /// In ns. `f64` in both precisions: at 1 ms an `f32` moves in steps of 60 ps.
    pub time: f64,
    /// In nm.
    pub wavelength: R,
    /// How many photons it stands for.
    pub weight: f32,
    /// Its own random numbers, which also name its event and its place in that event.
    pub random: Random,
    pub(crate) volume: VolumeOrMaterial,
    pub(crate) material: MaterialId,
    /// The bits of all its flags.
    pub(crate) flags: u32,
    pub(crate) latest: Flag,
    pub(crate) interactions: u32,
    pub(crate) status: Status,
    pub(crate) sensor: SensorId,
    /// The index of the last boundary met, and in bit 15 whether it was met from outside.
    pub(crate) boundary: u32,
    pub(crate) steps: u32,
    pub(crate) step_limit: R,
    pub(crate) retreated: bool,
    /// How often it has fallen to a surface's reflectivity. Only scoring reads it, so other kernels drop it.
    pub(crate) reflections: u32,
}

impl<R: Real> Photon<R> {
    /// A photon of weight 1 at time 0, whose history begins with `origin`.
    #[inline(always)]
    pub fn new(
        origin: Flag,
        position: Vector3<f64>,
        direction: Vector3<R>,
        polarisation: Vector3<R>,
        wavelength: R,
        random: Random,
    ) -> Self {
        Self {
            position,
            direction,
            polarisation,
            time: 0.0,
            wavelength,
            weight: 1.0,
            random,
            volume: VolumeOrMaterial::NONE,
            material: MaterialId::NONE,
            flags: origin.bit(),
            latest: origin,
            interactions: 0,
            status: Status::Alive,
            sensor: SensorId::NONE,
            boundary: 0,
            steps: 0,
            step_limit: R::INFINITY,
            retreated: false,
            reflections: 0,
        }
    }

    /// In mm.
    #[inline(always)]
    pub fn position(&self) -> Vector3<f64> {
        self.position
    }

    /// The volume that it is in, or [`NONE`](crate::NONE) until that has been found. Meshes have no volumes, and
    /// there it is the material.
    #[inline(always)]
    pub fn volume(&self) -> u32 {
        self.volume.0
    }

    /// The material that it is in, once the navigator has prepared a step.
    #[inline(always)]
    pub fn material(&self) -> u32 {
        self.material.0
    }

    /// The [bits](Flag::bit) of all its flags so far.
    #[inline(always)]
    pub fn flags(&self) -> u32 {
        self.flags
    }

    /// Its latest flag.
    #[inline(always)]
    pub fn latest(&self) -> Flag {
        self.latest
    }

    /// How many flags it has had beyond its first.
    #[inline(always)]
    pub fn interactions(&self) -> u32 {
        self.interactions
    }

    /// The sensor that detected it, or [`NONE`](crate::NONE).
    #[inline(always)]
    pub fn sensor(&self) -> u32 {
        self.sensor.0
    }

    /// Whether it is under way, or why not. One that was absorbed or detected has `Stopped`.
    #[inline(always)]
    pub fn status(&self) -> Status {
        self.status
    }

    /// Whether it is under way.
    #[inline(always)]
    pub fn is_alive(&self) -> bool {
        self.status == Status::Alive
    }

    /// Makes the next step no longer than `length` mm.
    #[inline(always)]
    pub fn limit_step(&mut self, length: R) {
        self.step_limit = length.min(self.step_limit);
    }

    /// Takes back the last `length` mm of the step just made, so that it meets no boundary. For an
    /// actor's `after_step`.
    #[inline(always)]
    pub(crate) fn retreat(&mut self, length: R) {
        self.position = add_scaled(self.position, -length.to_f64(), cast(self.direction));
        self.retreated = true;
    }

    /// Whether an actor has [taken back](Self::retreat) the end of this step. A navigator must then
    /// report no boundary.
    #[inline(always)]
    pub(crate) fn has_retreated(&self) -> bool {
        self.retreated
    }

    /// Adds a flag to its history.
    #[inline(always)]
    pub fn mark(&mut self, flag: Flag) {
        self.flags |= flag.bit();
        self.latest = flag;
        self.interactions += 1;
    }

    /// Ends it with a last flag.
    #[inline(always)]
    pub fn end(&mut self, flag: Flag, status: Status) {
        self.mark(flag);
        self.status = status;
    }

    /// Ends it as detected by the sensor at `boundary`.
    #[inline(always)]
    pub fn detect(&mut self, boundary: &Boundary<R>) {
        self.sensor = SensorId(boundary.sensor);
        self.end(Flag::Detected, Status::Stopped);
    }
}

impl<R: Real> Traveller<R> for Photon<R> {
    type Path = Flight<R>;
    type Surface = Boundary<R>;
    type Crossing = Boundary<R>;

    #[inline(always)]
    fn is_under_way(&self) -> bool {
        self.is_alive()
    }

    #[inline(always)]
    fn open_step(&mut self, length: R) {
        self.step_limit = length;
    }

    #[inline(always)]
    fn close_step(&mut self) -> R {
        if self.steps >= MAX_STEPS && self.is_alive() {
            self.status = Status::StepLimit;
        }
        self.step_limit
    }

    #[inline(always)]
    fn follow(&mut self, flight: &Flight<R>, fraction: R) -> R {
        let distance = fraction * flight.length;
        self.position = add_scaled(flight.start, distance.to_f64(), cast(flight.direction));
        self.steps += 1;
        self.retreated = false;
        distance
    }

    #[inline(always)]
    fn meet(&mut self, boundary: Boundary<R>, _passage: Passage) -> Boundary<R> {
        self.boundary = boundary.index | u32::from(boundary.entering) << 15;
        boundary
    }

    #[inline(always)]
    fn leave(&mut self, boundary: &Boundary<R>) {
        if self.status != Status::Stopped {
            let onward = dot(self.direction, boundary.normal) > R::ZERO;
            let side = if onward { boundary.far } else { boundary.near };
            self.position = add_scaled(self.position, side.offset.to_f64(), cast(boundary.normal));
            (self.volume, self.material) =
                (VolumeOrMaterial(side.volume), MaterialId(side.material));
        }
    }
}
