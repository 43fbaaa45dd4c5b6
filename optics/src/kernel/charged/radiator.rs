//! The actor that slows a track and turns its steps into gensteps.

use navray_core::algebra::Vector3;
use navray_core::units::NS;
use navray_core::{Random, Real, ViewMut};
use navray_geometry::material::Medium;
use navray_navigation::actor::BulkEffects;
use navray_navigation::interaction::{effects, qop_after_loss, stopping_power};
use navray_navigation::{Actor, Particle, Status, Track};
use navray_solids::tree::WorldView;

use super::counts::{MAX_MEAN, poisson, widened_poisson};
use super::media::{COMPONENTS, LightYield, Media};
use crate::kernel::photon::state::EV_NM;
use crate::kernel::source::genstep::{CerenkovLight, ChargedStep, Genstep};

/// A track at one end of a step.
#[derive(Clone, Copy)]
pub(super) struct Moment<R: Real> {
    pub position: Vector3<R>,
    pub direction: Vector3<R>,
    pub qop: R,
    pub time: R,
    pub inverse_beta: f64,
    /// In GeV, and in `f64` because a step's loss is a small difference of two of these.
    pub kinetic: f64,
}

impl<R: Real> Moment<R> {
    #[inline(always)]
    pub fn at_rest() -> Self {
        let (position, direction) = (Vector3::zeros(), Vector3::z());
        Self { position, direction, qop: R::ONE, time: R::ZERO, inverse_beta: 1.0, kinetic: 0.0 }
    }

    #[inline(always)]
    pub fn of(track: &Track<R>) -> Self {
        let (particle, qop) = (track.particle(), track.qop());
        let momentum = particle.charge.to_f64() / qop.abs().to_f64();
        let mass_over_p = particle.mass.to_f64() / momentum;
        let inverse_beta = Real::sqrt(1.0 + mass_over_p * mass_over_p);
        Self {
            position: track.position(),
            direction: track.direction(),
            qop,
            time: track.time(),
            inverse_beta,
            kinetic: momentum / (inverse_beta + mass_over_p),
        }
    }
}

/// What an electron radiates in one mm, in GeV; 0 for other particles.
#[inline(always)]
pub(super) fn radiation<R: Real>(medium: &Medium<R>, particle: &Particle<R>, qop: R) -> R {
    let ionisation = effects(medium, particle, qop, R::ONE).energy_loss;
    if particle.is_electron() {
        stopping_power(medium, particle, qop) - ionisation
    } else {
        R::ZERO
    }
}

#[inline(always)]
fn narrow<R: Real>(vector: Vector3<R>) -> [f32; 3] {
    [vector.x.to_f64() as f32, vector.y.to_f64() as f32, vector.z.to_f64() as f32]
}

/// Gives a forward track in a tree of volumes the effects of their material, and writes a genstep
/// for each kind of light that a step makes. Its navigator is a [`ChordNavigator`](crate::charged::ChordNavigator).
#[derive(Clone)]
pub struct Radiator<'a, R: Real> {
    world: WorldView<'a, R>,
    media: Media<'a, R>,
    bulk: Option<BulkEffects<R>>,
    random: Random,
    start: Moment<R>,
    pdg: i32,
    row: ViewMut<'a, Genstep>,
    gensteps: u32,
    photons: u64,
    is_knock_on: bool,
}

impl<'a, R: Real> Radiator<'a, R> {
    /// Without `bulk` the track loses no energy, and so does not scintillate. `random` draws the
    /// counts, and its item and `pdg` label the gensteps, which go to `row` until that is full.
    #[inline(always)]
    pub fn new(
        world: WorldView<'a, R>,
        media: Media<'a, R>,
        bulk: Option<BulkEffects<R>>,
        random: Random,
        pdg: i32,
        row: ViewMut<'a, Genstep>,
    ) -> Self {
        let (start, gensteps, photons) = (Moment::at_rest(), 0, 0);
        Self { world, media, bulk, random, start, pdg, row, gensteps, photons, is_knock_on: false }
    }

    /// One for an electron that this one's track has knocked on, which goes on with its row.
    ///
    /// That electron's energy is part of the track's mean loss and has scintillated there, so it
    /// makes only Cerenkov light. It keeps what it would radiate, and so goes as far as the
    /// electrons of its small shower would together.
    #[inline(always)]
    pub(super) fn for_knock_on(&self, bulk: BulkEffects<R>, random: Random) -> Self {
        Self { bulk: Some(bulk), random, pdg: 11, is_knock_on: true, ..*self }
    }

    /// Goes on with the row where such a one has left it.
    #[inline(always)]
    pub(super) fn resume_after(&mut self, other: &Self) {
        (self.gensteps, self.photons) = (other.gensteps, other.photons);
    }

    /// How many photons its gensteps have.
    #[inline(always)]
    pub(super) fn photons(&self) -> u64 {
        self.photons
    }

    /// How many gensteps it has made, which is the capacity that its row needs.
    #[inline(always)]
    pub fn gensteps(&self) -> u32 {
        self.gensteps
    }

    #[inline(always)]
    fn write(&mut self, mut genstep: Genstep) {
        if genstep.photons > 0 {
            genstep.track = self.random.item() as u32;
            if self.gensteps < self.row.len() {
                self.row.set(self.gensteps, genstep);
            }
            self.gensteps += 1;
            self.photons += u64::from(genstep.photons);
        }
    }

    /// Where the step began, and when in ns.
    #[inline(always)]
    fn origin(&self) -> ([f32; 3], f32) {
        (narrow(self.start.position), (self.start.time.to_f64() / NS) as f32)
    }

    /// The step of `distance` mm that has led to `track`, before it is deflected.
    #[inline(always)]
    fn step(&self, track: &Track<R>, distance: R) -> ChargedStep {
        // The difference of two positions would lose the direction of a short step.
        let displacement = (self.start.direction + track.direction()) * (R::HALF * distance);
        ChargedStep {
            displacement: narrow(displacement),
            length: distance.to_f64() as f32,
            pdg: self.pdg,
            charge: track.particle().charge.copysign(track.qop()).to_f64() as f32,
            weight: 1.0,
            speed: (NS / self.start.inverse_beta) as f32,
        }
    }

    #[inline(always)]
    fn cerenkov(
        &mut self,
        track: &mut Track<R>,
        light_yield: &LightYield,
        step: ChargedStep,
        end: &Moment<R>,
    ) {
        let (first, last) = (self.start.inverse_beta, end.inverse_beta);
        let inverse_beta = 2.0 * first * last / (first + last);
        let (cone, strength) =
            (self.media.cone(light_yield, inverse_beta), f64::from(step.charge * step.charge));
        if !(cone.photons_per_mm > 0.0) {
            return;
        }
        let ends = [
            self.media.cone(light_yield, first).photons_per_mm,
            self.media.cone(light_yield, last).photons_per_mm,
        ];
        // Simpson's rule.
        let per_mm = strength * (ends[0] + 4.0 * cone.photons_per_mm + ends[1]) / 6.0;
        let photons = poisson(bounded(per_mm * f64::from(step.length), track), &mut self.random);
        let widest_cos = inverse_beta / light_yield.indices[1];
        let light = CerenkovLight {
            inverse_beta: inverse_beta as f32,
            wavelengths: [(EV_NM / cone.energies[1]) as f32, (EV_NM / cone.energies[0]) as f32],
            widest_cos: widest_cos as f32,
            widest_sin_squared: ((1.0 - widest_cos) * (1.0 + widest_cos)) as f32,
            yields: [(strength * ends[0]) as f32, (strength * ends[1]) as f32],
            end_speed: (NS / last) as f32,
        };
        let (position, time) = self.origin();
        self.write(Genstep::cerenkov(photons, position, time, step, light));
    }

    /// The light of a loss of `loss` GeV. What an electron radiates is not left in the material.
    #[inline(always)]
    fn scintillate(
        &mut self,
        track: &mut Track<R>,
        light_yield: &LightYield,
        medium: &Medium<R>,
        step: ChargedStep,
        loss: f64,
    ) {
        if self.is_knock_on || !(light_yield.scintillates() && medium.xi_per_mm > R::ZERO) {
            return;
        }
        let (particle, qop) = (track.particle(), R::HALF * (self.start.qop + track.qop()));
        let ionisation = effects(medium, particle, qop, R::ONE).energy_loss.to_f64();
        let deposit = loss * ionisation / stopping_power(medium, particle, qop).to_f64();
        let deposit = Real::max(deposit, 0.0);
        let visible = if light_yield.has_own_yield() {
            light_yield.own_photons(self.media.points, self.start.kinetic, deposit)
        } else {
            // Birks's law, with the mean stopping power.
            deposit / (1.0 + light_yield.birks * ionisation)
        };
        let (position, time) = self.origin();
        for k in 0..COMPONENTS {
            let mean = bounded(light_yield.photons[k] * visible, track);
            let photons = widened_poisson(mean, light_yield.resolution_scale, &mut self.random);
            let light = light_yield.component(k, 0.0);
            self.write(Genstep::scintillation(photons, position, time, step, light));
        }
    }
}

/// A mean number of photons that a genstep cannot hold ends the track as failed.
#[inline(always)]
fn bounded<R: Real>(mean: f64, track: &mut Track<R>) -> f64 {
    if mean > MAX_MEAN {
        track.stop(Status::StepFailed);
    }
    Real::min(mean, MAX_MEAN)
}

impl<R: Real> Actor<R> for Radiator<'_, R> {
    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
        if !track.is_alive() || track.particle().charge == R::ZERO {
            return;
        }
        self.start = Moment::of(track);
        let Some(bulk) = &self.bulk else { return };
        let material = self.world.material(track.volume());
        let medium = self.media.bulk.at(material);
        bulk.prepare(track, Some(medium));
        if self.is_knock_on && self.start.kinetic < self.media.yields.at(material).electron_cut {
            track.stop(Status::Stopped);
        }
        if track.status() == Status::Stopped {
            let (light_yield, step) = (self.media.yields.at(material), self.step(track, R::ZERO));
            self.scintillate(track, &light_yield, &medium, step, self.start.kinetic);
        }
    }

    #[inline(always)]
    fn after_step(&mut self, track: &mut Track<R>, distance: R) {
        if !(distance > R::ZERO && track.is_alive()) || track.particle().charge == R::ZERO {
            return;
        }
        let material = self.world.material(track.volume());
        let (medium, light_yield) = (self.media.bulk.at(material), self.media.yields.at(material));
        let mut step = self.step(track, distance);
        if let Some(bulk) = &mut self.bulk {
            bulk.apply(track, Some(medium), distance);
        }
        if self.is_knock_on && track.is_alive() {
            let radiated = distance * radiation(&medium, track.particle(), track.qop());
            let kept = qop_after_loss(track.particle(), track.qop(), -radiated);
            track.set_qop(kept.unwrap_or(track.qop()));
        }
        let end = Moment::of(track);
        let left = if track.status() == Status::Stopped { 0.0 } else { end.kinetic };
        self.cerenkov(track, &light_yield, step, &end);
        step.speed = 0.5 * (step.speed + (NS / end.inverse_beta) as f32);
        self.scintillate(track, &light_yield, &medium, step, self.start.kinetic - left);
    }
}
