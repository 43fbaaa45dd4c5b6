//! A track's start and end, as buffers hold them.

use navray_core::algebra::{Vector2, Vector3, direction, norm, perp};
use navray_core::{Real, Record};
use navray_geometry::flat::{DetectorView, Layout, NONE, SurfaceId};

use crate::kernel::actor::{Hit, MATERIAL_SKIPPED};
use crate::kernel::parameters::BoundParameters;
use crate::kernel::particle::Particle;
use crate::kernel::status::Status;
use crate::kernel::track::Track;

/// Where and how a track begins: free, or bound to a surface.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Start<R> {
    /// x, y, z, t, px, py, pz and q, or the bound parameters.
    values: [R; 8],
    id: u64,
    surface: u32,
    /// 0 if it is free, or else one of the codes below.
    is_bound: u32,
}

const BOUND: u32 = 1;
const PAST_MATERIAL_FORWARD: u32 = 2;
const PAST_MATERIAL_BACKWARD: u32 = 3;
const SKIPPING_MATERIAL: u32 = 4;

impl<R: Real> Start<R> {
    /// A start at `position` (mm) and `time` (mm), with `momentum` (GeV) and `charge` (e), which
    /// overrides the particle's. The `id` labels the track and keys its random numbers.
    #[inline(always)]
    pub fn free(id: u64, position: Vector3<R>, time: R, momentum: Vector3<R>, charge: R) -> Self {
        let values =
            [position.x, position.y, position.z, time, momentum.x, momentum.y, momentum.z, charge];
        Self { values, id, surface: NONE, is_bound: 0 }
    }

    /// A start on the surface with this index.
    #[inline(always)]
    pub fn bound(id: u64, surface: u32, parameters: BoundParameters<R>) -> Self {
        let BoundParameters { loc0, loc1, phi, theta, qop, time } = parameters;
        Self {
            values: [loc0, loc1, phi, theta, qop, time, R::ZERO, R::ZERO],
            id,
            surface,
            is_bound: BOUND,
        }
    }

    /// The same bound start, with the [`Hit::material_applied`] of the hit that it came from. Going
    /// on in that sense, it does not cross its surface's material again.
    #[inline(always)]
    pub fn with_material_applied(self, sense: i16) -> Self {
        let is_bound = match sense {
            _ if self.is_bound == 0 => 0,
            MATERIAL_SKIPPED => SKIPPING_MATERIAL,
            1.. => PAST_MATERIAL_FORWARD,
            0 => BOUND,
            _ => PAST_MATERIAL_BACKWARD,
        };
        Self { is_bound, ..self }
    }

    /// The same bound start, on the surface with this index.
    #[inline(always)]
    pub fn on_surface(self, surface: u32) -> Self {
        if self.is_bound == 0 { self } else { Self { surface, ..self } }
    }

    /// The start of a track that goes on from `hit`, in either sense.
    #[inline(always)]
    pub fn from_hit(id: u64, hit: &Hit<R>) -> Self {
        Self::bound(id, hit.surface, hit.parameters).with_material_applied(hit.material_applied)
    }

    /// The track's label.
    #[inline(always)]
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The position, time, momentum and charge of a free start.
    #[inline(always)]
    pub fn as_free(&self) -> Option<(Vector3<R>, R, Vector3<R>, R)> {
        let [x, y, z, time, px, py, pz, charge] = self.values;
        (self.is_bound == 0).then_some((
            Vector3::new(x, y, z),
            time,
            Vector3::new(px, py, pz),
            charge,
        ))
    }

    /// The surface and the parameters of a bound start.
    #[inline(always)]
    pub fn as_bound(&self) -> Option<(u32, BoundParameters<R>)> {
        let [loc0, loc1, phi, theta, qop, time, ..] = self.values;
        (self.is_bound != 0)
            .then_some((self.surface, BoundParameters { loc0, loc1, phi, theta, qop, time }))
    }

    /// A vector of any length along its direction.
    #[inline(always)]
    pub(crate) fn heading(&self) -> Vector3<R> {
        let [_, _, phi, theta, px, py, pz, _] = self.values;
        if self.is_bound != 0 { direction(phi, theta) } else { Vector3::new(px, py, pz) }
    }

    /// The pseudorapidity and the azimuth of its direction.
    pub fn eta_and_phi(&self) -> [R; 2] {
        let heading = self.heading();
        let eta = ((norm(heading) + heading.z.abs()) / perp(heading)).ln().copysign(heading.z);
        [eta, heading.y.atan2(heading.x)]
    }

    /// The same start in another precision.
    pub fn cast<S: Real>(&self) -> Start<S> {
        let Self { id, surface, is_bound, .. } = *self;
        Start { values: self.values.map(|value| S::of(value.to_f64())), id, surface, is_bound }
    }

    /// The track that begins here, where there are no surfaces to be bound to.
    #[inline(always)]
    pub fn free_track(&self, particle: Particle<R>) -> Track<R> {
        let [x, y, z, time, px, py, pz, charge] = self.values;
        let (heading, qop) = heading_and_qop(Vector3::new(px, py, pz), charge);
        let position = Vector3::new(x, y, z);
        let mut track = Track::new(particle.with_charge(charge), position, heading, qop, time);
        if self.is_bound != 0 {
            track.overrule(Status::NoSuchSurface);
        }
        track
    }

    /// The track that begins here. If it cannot, its status says why.
    #[inline(always)]
    pub fn track<L: Layout>(
        &self,
        detector: &DetectorView<'_, R, L>,
        particle: Particle<R>,
    ) -> Track<R> {
        let [a, b, c, d, e, f, g, charge] = self.values;
        let exists = self.surface < detector.surface_count();
        let (charge, position, heading, qop, time) = if exists {
            let heading = direction(c, d);
            (
                particle.charge,
                detector.facet(self.surface).point(Vector2::new(a, b), heading),
                heading,
                e,
                f,
            )
        } else {
            let (heading, qop) = heading_and_qop(Vector3::new(e, f, g), charge);
            (charge, Vector3::new(a, b, c), heading, qop, d)
        };
        let mut track = Track::new(particle.with_charge(charge), position, heading, qop, time)
            .starting_on(SurfaceId::new(self.surface));
        track.skips_material = self.is_bound == SKIPPING_MATERIAL;
        track.past_start_material = track.skips_material | (self.is_bound == PAST_MATERIAL_FORWARD);
        track.past_it_backward = track.skips_material | (self.is_bound == PAST_MATERIAL_BACKWARD);
        if self.is_bound != 0 && !exists {
            track.overrule(Status::NoSuchSurface);
        }
        track
    }
}

#[inline(always)]
fn heading_and_qop<R: Real>(momentum: Vector3<R>, charge: R) -> (Vector3<R>, R) {
    let inverse = R::ONE / norm(momentum);
    (momentum * inverse, if charge == R::ZERO { inverse } else { charge * inverse })
}

/// How a track ended.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[non_exhaustive]
pub struct Outcome<R: Real> {
    status: u32,
    /// The number of sensitive surfaces hit.
    pub sensitive_hits: u32,
    /// The number of steps.
    pub steps: u32,
    /// The volume that it ended in, or [`NONE`].
    pub volume: u32,
    /// The length gone, in mm; negative when going backward.
    pub path: R,
    /// In mm.
    pub position: Vector3<R>,
    /// A unit vector.
    pub direction: Vector3<R>,
    /// Charge over momentum, in e/GeV; 1/p for a neutral particle.
    pub qop: R,
    /// In mm (c = 1).
    pub time: R,
    spare: [R; 3],
}

impl<R: Real> Outcome<R> {
    /// The track as it is now.
    #[inline(always)]
    pub fn of(track: &Track<R>, sensitive_hits: u32) -> Self {
        let (position, direction) = (track.position(), track.direction());
        Self {
            status: track.status() as u32,
            sensitive_hits,
            steps: track.steps(),
            volume: track.volume(),
            path: track.path().canonical(),
            position: Vector3::new(
                position.x.canonical(),
                position.y.canonical(),
                position.z.canonical(),
            ),
            direction: Vector3::new(
                direction.x.canonical(),
                direction.y.canonical(),
                direction.z.canonical(),
            ),
            qop: track.qop().canonical(),
            time: track.time().canonical(),
            spare: [R::ZERO; 3],
        }
    }

    /// Why it ended.
    pub fn status(&self) -> Status {
        Status::from_code(self.status).unwrap_or(Status::Aborted)
    }
}
