//! One track under way.

use navray_core::Real;
use navray_core::algebra::{Matrix6, Vector2, Vector3, direction, dot, norm_l1, product};
use navray_geometry::flat::{Facet, SurfaceId, VolumeId};

use crate::kernel::curve::Curve;
use crate::kernel::kinematics::Kinematics;
use crate::kernel::parameters::{BoundParameters, Covariance};
use crate::kernel::particle::Particle;
use crate::kernel::status::Status;
use crate::kernel::transport::{Transport, Variations, identity};

/// The state of one track, which steppers, navigators and actors share.
#[derive(Clone, Copy, Debug)]
pub struct Track<R: Real> {
    pub(crate) state: Kinematics<R>,
    status: Status,
    backward: bool,
    /// Unused unless `has_covariance`.
    pub(crate) transport: Transport<R>,
    /// The product of the surface-to-surface Jacobians since it was last restarted.
    jacobian: Matrix6<R>,
    keeps_jacobian: bool,
    has_covariance: bool,
    start_surface: SurfaceId,
    /// Whether it is on that surface still, and has crossed its material already.
    pub(crate) past_start_material: bool,
    /// What that is if it is to go backward.
    pub(crate) past_it_backward: bool,
    /// Whether it began as a hit that passed its surface's material by.
    pub(crate) skips_material: bool,
    /// Whether its last step was on the outer side of a jump of the field.
    pub(crate) outside_field: bool,
    pub(crate) volume: VolumeId,
    /// Whether the position was set, so that the navigator must find the volume.
    pub(crate) displaced: bool,
    pub(crate) steps: u32,
    pub(crate) step_limit: R,
}

impl<R: Real> Track<R> {
    /// A track that is on no surface. `direction` is a unit vector. If a value is not finite or
    /// `qop` is zero, its status is [`Status::BadStart`].
    #[inline(always)]
    pub fn new(
        particle: Particle<R>,
        position: Vector3<R>,
        direction: Vector3<R>,
        qop: R,
        time: R,
    ) -> Self {
        let start = Facet::curvilinear(position, direction).surface_frame();
        let variations = Variations::on(&start, position, direction);
        let mut track = Self {
            state: Kinematics::new(particle, position, direction, qop, time),
            status: Status::Alive,
            backward: false,
            transport: Transport { covariance: Covariance::default(), variations },
            jacobian: identity(),
            keeps_jacobian: false,
            has_covariance: false,
            start_surface: SurfaceId::NONE,
            past_start_material: false,
            past_it_backward: false,
            skips_material: false,
            outside_field: false,
            volume: VolumeId::NONE,
            displaced: true,
            steps: 0,
            step_limit: R::INFINITY,
        };
        let finite = (norm_l1(position) + time.abs() + track.state.inverse_beta).is_finite();
        if !(finite && qop != R::ZERO && (dot(direction, direction) - R::ONE).abs() < R::of(1e-3)) {
            track.stop(Status::BadStart);
        }
        track
    }

    /// A track on a surface, where its covariance is too. Actors see a detector's surface first,
    /// but not an [unbounded](Facet::unbounded) one.
    #[inline(always)]
    pub fn bound(particle: Particle<R>, facet: &Facet<R>, parameters: &BoundParameters<R>) -> Self {
        let direction = direction(parameters.phi, parameters.theta);
        let position = facet.point(Vector2::new(parameters.loc0, parameters.loc1), direction);
        let mut track = Self::new(particle, position, direction, parameters.qop, parameters.time);
        track.transport.variations = Variations::on(&facet.surface_frame(), position, direction);
        track.starting_on(facet.surface_id())
    }

    /// The same track, which is on this surface already.
    #[doc(hidden)]
    #[inline(always)]
    pub fn starting_on(self, start_surface: SurfaceId) -> Self {
        Self { start_surface, ..self }
    }

    /// The same track, transporting this covariance. For a track that is on no surface, `loc0` and
    /// `loc1` are those of [`Facet::curvilinear`].
    #[inline(always)]
    pub fn with_covariance(mut self, covariance: Covariance<R>) -> Self {
        (self.transport.covariance, self.has_covariance) = (covariance, true);
        if !covariance.is_valid() {
            self.stop(Status::BadStart);
        }
        self
    }

    /// The same track, keeping its [`jacobian`](Self::jacobian). Its covariance is zero unless given.
    #[inline(always)]
    pub fn with_jacobian(mut self) -> Self {
        (self.keeps_jacobian, self.has_covariance) = (true, true);
        self
    }

    /// The same track, going against its direction: its path and its time fall, and it regains the
    /// energy that it lost.
    #[inline(always)]
    pub fn backward(self) -> Self {
        Self { backward: true, past_start_material: self.past_it_backward, ..self }
    }

    /// Whether it goes against its direction.
    #[inline(always)]
    pub fn is_backward(&self) -> bool {
        self.backward
    }

    /// 1, or -1 if it goes backward.
    #[inline(always)]
    pub fn sense(&self) -> R {
        if self.backward { -R::ONE } else { R::ONE }
    }

    /// In mm.
    #[inline(always)]
    pub fn position(&self) -> Vector3<R> {
        self.state.position
    }

    /// The unit vector along the momentum.
    #[inline(always)]
    pub fn direction(&self) -> Vector3<R> {
        self.state.direction
    }

    /// The direction's derivative by the path at the end of the last step, in 1/mm.
    #[inline(always)]
    pub fn curvature(&self) -> Vector3<R> {
        self.state.curvature
    }

    /// Charge over momentum, in e/GeV; 1/p for a neutral particle.
    #[inline(always)]
    pub fn qop(&self) -> R {
        self.state.qop
    }

    /// In GeV.
    #[inline(always)]
    pub fn momentum(&self) -> R {
        self.state.particle.momentum(self.state.qop)
    }

    /// In GeV.
    #[inline(always)]
    pub(crate) fn kinetic_energy(&self) -> R {
        let mass_over_p =
            self.state.particle.mass * self.state.particle.inverse_momentum(self.state.qop);
        self.momentum() / (self.state.particle.inverse_beta(self.state.qop) + mass_over_p)
    }

    /// The curvature in 1/mm that a q/p of 1 e/GeV has across 1 T; zero for a neutral particle.
    #[inline(always)]
    pub fn coupling(&self) -> R {
        self.state.coupling()
    }

    /// In mm (c = 1).
    #[inline(always)]
    pub fn time(&self) -> R {
        self.state.time
    }

    /// The length gone since the start, in mm; negative when going backward.
    #[inline(always)]
    pub fn path(&self) -> R {
        self.state.path
    }

    /// What it is.
    #[inline(always)]
    pub fn particle(&self) -> &Particle<R> {
        &self.state.particle
    }

    /// The volume that it is in, or [`NONE`](navray_geometry::flat::NONE).
    #[inline(always)]
    pub fn volume(&self) -> u32 {
        self.volume.index()
    }

    /// Whether its position was set since a navigator last said what volume it is in.
    #[inline(always)]
    pub fn is_displaced(&self) -> bool {
        self.displaced
    }

    /// For a navigator: the track is in this volume.
    #[inline(always)]
    pub fn set_volume(&mut self, volume: u32) {
        (self.volume, self.displaced) = (VolumeId::new(volume), false);
    }

    /// The surface that it started on, if any.
    #[inline(always)]
    pub(crate) fn start_surface(&self) -> SurfaceId {
        self.start_surface
    }

    /// The steps taken so far. Each surface and portal ends one.
    #[inline(always)]
    pub fn steps(&self) -> u32 {
        self.steps
    }

    /// Whether it is under way, or why not.
    #[inline(always)]
    pub fn status(&self) -> Status {
        self.status
    }

    /// Whether it is under way.
    #[inline(always)]
    pub fn is_alive(&self) -> bool {
        self.status == Status::Alive
    }

    /// Ends the track, unless it has ended already.
    #[inline(always)]
    pub fn stop(&mut self, status: Status) {
        if self.is_alive() {
            self.status = status;
        }
    }

    /// Ends the track for a reason that outranks any that it has ended for already.
    #[inline(always)]
    pub(crate) fn overrule(&mut self, status: Status) {
        self.status = status;
    }

    /// Makes the next step no longer than `length` mm, which is positive.
    #[inline(always)]
    pub fn limit_step(&mut self, length: R) {
        self.step_limit = length.min(self.step_limit);
    }

    /// Changes q/p.
    #[inline(always)]
    pub fn set_qop(&mut self, qop: R) {
        self.state.set_qop(qop);
    }

    /// Changes the direction to another unit vector.
    #[inline(always)]
    pub fn set_direction(&mut self, direction: Vector3<R>) {
        self.state.direction = direction;
        self.require_finite(direction);
    }

    /// Moves the track, into another volume if need be. What lies between is not crossed.
    #[inline(always)]
    pub fn set_position(&mut self, position: Vector3<R>) {
        (self.state.position, self.displaced) = (position, true);
        self.require_finite(position);
    }

    #[inline(always)]
    fn require_finite(&mut self, vector: Vector3<R>) {
        if !norm_l1(vector).is_finite() {
            self.stop(Status::StepFailed);
        }
    }

    /// The parameters on `facet`, where the track is.
    #[inline(always)]
    pub fn parameters(&self, facet: &Facet<R>) -> BoundParameters<R> {
        self.state.parameters(
            facet.surface_frame().coordinates(self.state.position, self.state.direction),
        )
    }

    /// Gives the track new parameters on `facet`, as a filter's update does. Navigation goes on
    /// from there.
    #[inline(always)]
    pub fn set_parameters(&mut self, facet: &Facet<R>, parameters: &BoundParameters<R>) {
        (self.state.direction, self.state.time) =
            (direction(parameters.phi, parameters.theta), parameters.time);
        self.set_position(
            facet.point(Vector2::new(parameters.loc0, parameters.loc1), self.state.direction),
        );
        self.set_qop(parameters.qop);
    }

    /// The covariance, if one is transported. In [`Actor::at_surface`](crate::Actor::at_surface)
    /// it is that of the parameters on that surface; elsewhere, on the last one.
    #[inline(always)]
    pub fn covariance(&self) -> Option<&Covariance<R>> {
        self.has_covariance.then_some(&self.transport.covariance)
    }

    /// The [`covariance`](Self::covariance), to change.
    #[inline(always)]
    pub fn covariance_mut(&mut self) -> Option<&mut Covariance<R>> {
        self.has_covariance.then_some(&mut self.transport.covariance)
    }

    /// If it is kept, the Jacobian to the parameters of the [`covariance`](Self::covariance) from
    /// those at the start, or at the last [`restart_jacobian`](Self::restart_jacobian).
    #[inline(always)]
    pub fn jacobian(&self) -> Option<&Matrix6<R>> {
        self.keeps_jacobian.then_some(&self.jacobian)
    }

    /// Makes the [`jacobian`](Self::jacobian) count from the present surface.
    #[inline(always)]
    pub fn restart_jacobian(&mut self) {
        self.jacobian = identity();
    }

    /// For a stepper to transport, if there is a covariance.
    #[inline(always)]
    pub fn variations_mut(&mut self) -> Option<&mut Variations<R>> {
        self.has_covariance.then_some(&mut self.transport.variations)
    }

    /// Goes along `curve` to `fraction`, and returns the signed distance.
    #[inline(always)]
    pub(crate) fn go_along(&mut self, curve: &Curve<R>, fraction: R) -> R {
        let distance = self.state.go_along(curve, fraction, true);
        self.transport.variations.go_on(&self.state, distance, true);
        distance
    }

    /// Sets q/p at the end of a step of `distance` mm over which it changed by the factor
    /// `qop_by_qop` of its variation, and corrects the time by the trapezoid rule.
    #[inline(always)]
    pub(crate) fn slow_down(&mut self, distance: R, qop: R, qop_by_qop: R) {
        let (half, inverse_beta, slope) =
            (R::HALF * distance, self.state.inverse_beta, self.state.inverse_beta_slope);
        self.set_qop(qop);
        self.state.time += half * (self.state.inverse_beta - inverse_beta);
        let variations = &mut self.transport.variations;
        variations.time_by_qop +=
            half * (self.state.inverse_beta_slope * qop_by_qop - slope) * variations.qop_by_qop;
        variations.qop_by_qop *= qop_by_qop;
    }

    /// Moves the covariance to `facet`, which the track has reached.
    #[inline(always)]
    pub(crate) fn arrive(&mut self, facet: &Facet<R>) {
        if self.has_covariance {
            let step = self.transport.project(&facet.surface_frame(), &self.state, true);
            if self.keeps_jacobian {
                let ([a, b, c, d, e], zero) = (step, R::ZERO);
                let step = Matrix6::from([a, b, c, d, e, [zero, zero, zero, zero, zero, R::ONE]]);
                self.jacobian = product(&step, &self.jacobian);
            }
        }
    }

    /// Becomes the `new` track, but keeps its matrices, which are most of its size.
    #[inline(always)]
    pub(crate) fn take_over(&mut self, new: &Self) {
        macro_rules! copy {
            ($($field:ident),+) => {
                let Self { $($field,)+ transport: _, jacobian: _ } = *new;
                $(self.$field = $field;)+
            };
        }
        copy!(
            state,
            status,
            backward,
            keeps_jacobian,
            has_covariance,
            start_surface,
            past_start_material,
            past_it_backward,
            skips_material,
            outside_field,
            volume,
            displaced,
            steps,
            step_limit
        );
    }

    /// Makes the Jacobian count from `facet`, where the covariance now is.
    #[inline(always)]
    pub(crate) fn depart(&mut self, facet: &Facet<R>) {
        if self.has_covariance {
            self.transport.variations =
                Variations::on(&facet.surface_frame(), self.state.position, self.state.direction);
        }
    }
}
