//! Follows a trajectory from site to site, with its Jacobian and with no navigation.
//!
//! A deviation from it has five parameters: the shifts along the two [`axes`], the direction's
//! slopes along them, and the change of q/p. Unlike phi and theta, they have no pole.

use navray_core::algebra::{Componentwise, Vector3, add_scaled, cross, dot};
use navray_core::lanes::{Mask, Number};
use navray_core::{Real, either};
use navray_navigation::field::Field;
use navray_navigation::internals::{
    Departure, Graded, Grading, Kinematics, StepStart, Trial, departure,
};
use navray_navigation::{Particle, Variation, Variations};

use super::for_five;
use super::information::Transfer;
use super::records::Point;

/// Less than this many mm is not worth a step.
const SHORT: f64 = 0.02;
/// The most steps and failed trials between two sites.
const MOST_TRIES: u32 = 4000;
/// A track that arrives at a node at a smaller cosine to it is not on that trajectory.
pub const LEAST_COSINE: f64 = 0.3;

/// A field as a number of any width reads it. The methods are those of [`Field`].
pub trait Sampler<N: Number> {
    const UNIFORM: bool;

    fn begin_step(&self, track: &Departure<N>) -> StepStart<N>;
    fn on_side(&self, position: Vector3<N>, outside: N::Mask) -> Vector3<N>;
    fn with_gradient(&self, position: Vector3<N>, outside: N::Mask) -> Graded<N>;
    fn jump_normal(&self, position: Vector3<N>) -> Vector3<N>;
}

/// A field for one track at a time.
pub struct Single<'a, F>(pub &'a F);

impl<R: Real, F: Field<R>> Sampler<R> for Single<'_, F> {
    const UNIFORM: bool = F::UNIFORM;

    #[inline(always)]
    fn begin_step(&self, track: &Departure<R>) -> StepStart<R> {
        self.0.begin_step(track)
    }

    #[inline(always)]
    fn on_side(&self, position: Vector3<R>, outside: bool) -> Vector3<R> {
        self.0.on_side(position, outside)
    }

    #[inline(always)]
    fn with_gradient(&self, position: Vector3<R>, outside: bool) -> Graded<R> {
        let (field, gradient) = self.0.with_gradient(position, outside);
        let [x, y, z] = gradient.data.0;
        (field, [x.into(), y.into(), z.into()])
    }

    #[inline(always)]
    fn jump_normal(&self, position: Vector3<R>) -> Vector3<R> {
        self.0.jump_normal(position)
    }
}

/// Two unit vectors that are square to a unit vector and to each other (Duff and others,
/// "Building an Orthonormal Basis, Revisited").
#[inline(always)]
pub fn axes<N: Number>(direction: Vector3<N>) -> [Vector3<N>; 2] {
    let [[x, y, z]] = direction.data.0;
    let sign = N::select(z.below(N::ZERO), -N::ONE, N::ONE);
    let scale = -(sign + z).moderate_recip();
    let mixed = x * y * scale;
    [
        Vector3::new((sign * x * x).mul_add(scale, N::ONE), sign * mixed, -(sign * x)),
        Vector3::new(mixed, (y * y).mul_add(scale, sign), -y),
    ]
}

/// How a deviation along these axes changes a track.
#[inline(always)]
pub fn variations<N: Number>([u, v]: [Vector3<N>; 2]) -> Variations<N> {
    let zero = Vector3::new(N::ZERO, N::ZERO, N::ZERO);
    let mut columns = [Variation { position: zero, direction: zero }; 5];
    [columns[0].position, columns[1].position] = [u, v];
    [columns[2].direction, columns[3].direction] = [u, v];
    Variations::new(columns)
}

/// Goes `distance` mm along the parabola, which must turn very little.
#[inline(always)]
pub fn drift<N: Number>(state: &mut Kinematics<N>, variations: &mut Variations<N>, distance: N) {
    let mean = add_scaled(state.direction, N::HALF * distance, state.curvature);
    state.position = add_scaled(state.position, distance, mean);
    state.direction = add_scaled(state.direction, distance, state.curvature);
    state.path = state.path + distance;
    state.time = distance.mul_add(state.inverse_beta, state.time);
    for_five!(k, {
        let column = &mut variations.columns[k];
        column.position = add_scaled(column.position, distance, column.direction);
    });
}

/// Where a flight is to end.
pub struct Goal<N: Number> {
    /// The path to go in mm, which may be negative.
    pub length: N,
    /// Whether that is only about the path to the plane across `point`, which is the true goal.
    pub is_node: N::Mask,
    pub point: Point<N>,
}

/// A track between two sites.
pub struct Flight<N: Number> {
    /// Its path is that since the last node.
    pub state: Kinematics<N>,
    /// By the deviation at the last site.
    pub variations: Variations<N>,
    /// Those that could not reach a site.
    pub failed: N::Mask,
    outside_field: N::Mask,
    has_moved: N::Mask,
}

impl<N: Number> Flight<N> {
    /// At its first node.
    #[inline(always)]
    pub fn new(particle: Particle<N>, from: &Point<N>) -> Self {
        let mut state =
            Kinematics::new(particle, from.position, from.direction, from.qop, from.time);
        state.curvature = from.curvature;
        let none = Mask::NONE;
        let variations = variations(axes(from.direction));
        Self { state, variations, failed: none, outside_field: none, has_moved: none }
    }

    /// The path that is left, once the node is near enough to tell better than `left` does.
    #[inline(always)]
    fn aim(&self, goal: &Goal<N>, left: N) -> N {
        let cosine = dot(self.state.direction, goal.point.direction);
        let gap = dot(goal.point.position.minus(self.state.position), goal.point.direction);
        // An arc is longer than that by asin(x)/x, with x the sine of its turn.
        let squared = (-cosine).mul_add(cosine, N::ONE);
        let arc = (gap * squared).mul_add(squared.mul_add(N::of(0.075), N::of(1.0 / 6.0)), gap);
        // A looper has the same direction a whole turn earlier.
        let agrees = (arc - left).abs().below(N::HALF.mul_add(left.abs(), N::of(SHORT)));
        let is_due = left.abs().at_most(N::of(SHORT)) & cosine.above(N::of(LEAST_COSINE));
        N::select(goal.is_node & (agrees & cosine.above(N::of(0.8)) | is_due), arc, left)
    }

    /// Takes the lanes that are `wanted` to their goals.
    #[inline(always)]
    pub fn go_to<F: Sampler<N>>(
        &mut self,
        goal: &Goal<N>,
        field: &F,
        tolerance: N,
        wanted: N::Mask,
    ) {
        let (mut left, mut open, mut tries) = (goal.length, wanted, 0);
        loop {
            left = N::select(open, self.aim(goal, left), left);
            open &= left.abs().above(N::of(SHORT));
            if tries == MOST_TRIES {
                (self.failed, open) = (self.failed | open, Mask::NONE);
            }
            if !open.any() {
                break;
            }
            // Idle lanes take a harmless step.
            let length = N::select(open, left, N::ONE);
            left = N::select(open, left - self.step(field, length, tolerance, open), left);
            tries += 1;
        }
        drift(&mut self.state, &mut self.variations, N::select(wanted, left, N::ZERO));
    }

    /// Tries a step of at most `length` mm, and returns the distance gone.
    #[inline(always)]
    fn step<F: Sampler<N>>(&mut self, field: &F, length: N, tolerance: N, open: N::Mask) -> N {
        let Self { state, variations, .. } = self;
        let StepStart { tesla, max_step, outside } =
            field.begin_step(&departure(state, N::ONE.copysign(length), tolerance));
        if !F::UNIFORM {
            let jumps = open & self.has_moved & (outside ^ self.outside_field);
            if jumps.any() {
                let now = cross(state.direction, tesla).times(state.coupling() * state.qop);
                let (normal, change) =
                    (field.jump_normal(state.position), state.curvature.minus(now));
                variations.cross_jump(normal, state.direction, change, jumps);
                state.curvature = N::select(jumps, now, state.curvature);
            }
            self.outside_field = open & outside | !open & self.outside_field;
            self.has_moved |= open;
        }
        let most = if F::UNIFORM { length.abs() } else { length.abs().min(max_step) };
        let trial = Trial::new(state, tesla, most);
        let terms = trial.terms(
            state,
            length,
            #[inline(always)]
            |at| field.on_side(at, outside),
        );
        let goes = open & !trial.judge(&terms, tolerance, &mut state.trial_step, open);
        let curve = trial.curve(state, length, terms);
        either!(
            N,
            goes,
            {
                variations.carry(
                    state,
                    &curve,
                    N::ONE,
                    #[inline(always)]
                    |at| field.with_gradient(at, outside),
                    Grading { uniform: F::UNIFORM, gradient: true },
                    goes,
                );
                state.go_along(&curve, N::ONE, goes)
            },
            N::ZERO
        )
    }

    /// The Jacobian to the deviation along the `axes` of a `direction` that is near its own.
    #[inline(always)]
    pub fn transfer(
        &self,
        direction: Vector3<N>,
        [u, v]: [Vector3<N>; 2],
        growth: N,
    ) -> Transfer<N> {
        let (state, mut rows) = (&self.state, [[N::ZERO; 5]; 4]);
        let delay = -dot(direction, state.direction).moderate_recip();
        for_five!(k, {
            let column = &self.variations.columns[k];
            let path = dot(direction, column.position) * delay;
            let shift = add_scaled(column.position, path, state.direction);
            let turn = add_scaled(column.direction, path, state.curvature);
            [rows[0][k], rows[1][k], rows[2][k], rows[3][k]] =
                [dot(u, shift), dot(v, shift), dot(u, turn), dot(v, turn)];
        });
        Transfer { rows, growth }
    }
}
