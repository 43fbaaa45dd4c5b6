//! The exact field of a finite solenoid.

use navray_core::algebra::{Matrix3, Vector3, perp, perp_squared};
use navray_core::{DeviceCopy, Real, out_of_line};

use super::{Departure, Field, StepStart};

/// A thin cylindrical sheet of current around the z axis, centred on the origin, with no yoke.
///
/// The field is exact inside and outside, from complete elliptic integrals. Bz jumps across the
/// sheet. On its two rims, where Br diverges logarithmically, the values are large but finite.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
pub struct Solenoid<R: Real> {
    /// μ₀ times the current per length: the field if the solenoid had no ends, in tesla.
    endless_field: R,
    radius: R,
    half_length: R,
}

/// What one end contributes. The field is the lower end's part less the upper end's.
struct End<R> {
    bz: R,
    br_over_r: R,
    /// The derivatives of those two by z, which are the field of a loop at that end.
    bz_slope: R,
    br_over_r_slope: R,
}

impl<R: Real> Solenoid<R> {
    /// A solenoid with Bz = `central_field` tesla at the origin. The lengths are in mm, and must
    /// be positive.
    pub fn new(central_field: f64, radius: f64, half_length: f64) -> Self {
        let diagonal = Real::sqrt(radius * radius + half_length * half_length);
        Self {
            endless_field: R::of(central_field * diagonal / half_length),
            radius: R::of(radius),
            half_length: R::of(half_length),
        }
    }

    #[inline(always)]
    fn both_ends(&self, position: Vector3<R>, outside: bool) -> End<R> {
        let (r, beyond) = (perp(position), self.radius * R::TWO.mul_add(R::EPSILON, R::ONE));
        let r = if outside { beyond.max(r) } else { self.radius.min(r) };
        let (lower, upper) = out_of_line!((
            self.end(r, position.z + self.half_length),
            self.end(r, position.z - self.half_length)
        ));
        End {
            bz: lower.bz - upper.bz,
            br_over_r: lower.br_over_r - upper.br_over_r,
            bz_slope: lower.bz_slope - upper.bz_slope,
            br_over_r_slope: lower.br_over_r_slope - upper.br_over_r_slope,
        }
    }

    /// The field of a solenoid that has only one end, `height` mm below the point.
    #[inline(always)]
    fn end(&self, r: R, height: R) -> End<R> {
        let (a, tiny) = (self.radius, R::EPSILON * R::EPSILON);
        let (sum, difference, height_squared) = (a + r, a - r, height * height);
        // The squared distances to the farthest and the nearest point of the rim.
        let far = sum.mul_add(sum, height_squared);
        let near = difference.mul_add(difference, height_squared).max(tiny * far);
        let inverse_far = R::ONE / far;
        let m = R::of(4.0) * a * r * inverse_far;
        let Elliptic { first, remainder, third } =
            Elliptic::new(m, (near * inverse_far).sqrt(), difference / sum);

        let scale = self.endless_field * R::of(core::f64::consts::FRAC_1_PI) * inverse_far.sqrt();
        let radial = R::of(8.0) * a * a * inverse_far * scale * first;
        let mean = m.mul_add(-R::HALF, R::ONE);
        let second_over_first = (m * m).mul_add(-remainder, mean);
        let axial =
            difference.mul_add(sum, -height_squared).mul_add(second_over_first / near, R::ONE);
        End {
            bz: scale * height * third * a / sum,
            br_over_r: -radial * remainder,
            bz_slope: R::HALF * scale * first * axial,
            br_over_r_slope: radial * height * mean.mul_add(-remainder, R::of(0.25)) / near,
        }
    }
}

impl<R: Real> Field<R> for Solenoid<R> {
    #[inline(always)]
    fn at(&self, position: Vector3<R>) -> Vector3<R> {
        self.on_side(position, perp(position) > self.radius)
    }

    #[inline(always)]
    fn gradient(&self, position: Vector3<R>) -> Matrix3<R> {
        self.with_gradient(position, perp(position) > self.radius).1
    }

    #[inline(always)]
    fn begin_step(&self, track: &Departure<R>) -> StepStart<R> {
        // Only within microns of a rim is the field stronger than this.
        let coil = track.over_cylinder(self.radius, R::TWO * self.endless_field.abs());
        let outside = coil.value > R::ZERO;
        let to_coil = if outside { coil.flipped() } else { coil }.stride(track.depth);
        let tesla = self.on_side(track.position, outside);
        StepStart { tesla, max_step: to_coil.min(self.max_step()), outside }
    }

    #[inline(always)]
    fn on_side(&self, position: Vector3<R>, outside: bool) -> Vector3<R> {
        let End { bz, br_over_r, .. } = self.both_ends(position, outside);
        Vector3::new(br_over_r * position.x, br_over_r * position.y, bz)
    }

    /// Exact off the sheet: with no curl and no divergence, the derivatives by z give the rest.
    #[inline(always)]
    fn with_gradient(&self, position: Vector3<R>, outside: bool) -> (Vector3<R>, Matrix3<R>) {
        let End { bz, br_over_r, bz_slope, br_over_r_slope } = self.both_ends(position, outside);
        let (x, y, r_squared) = (position.x, position.y, perp_squared(position));
        // d(Br/r)/dr over r. On the axis it is multiplied by 0.
        let bend = -br_over_r.mul_add(R::TWO, bz_slope) / r_squared.max(R::EPSILON);
        let (xy, xz, yz) = (bend * x * y, br_over_r_slope * x, br_over_r_slope * y);
        let (xx, yy) = ((bend * x).mul_add(x, br_over_r), (bend * y).mul_add(y, br_over_r));
        let field = Vector3::new(br_over_r * x, br_over_r * y, bz);
        (field, [[xx, xy, xz], [xy, yy, yz], [xz, yz, bz_slope]].into())
    }

    #[inline(always)]
    fn jump_normal(&self, position: Vector3<R>) -> Vector3<R> {
        Vector3::new(position.x, position.y, R::ZERO)
    }

    /// The field changes over about a radius, around each end.
    #[inline(always)]
    fn max_step(&self) -> R {
        self.radius * R::of(0.25)
    }
}

/// Complete elliptic integrals of one parameter m = k².
struct Elliptic<R> {
    /// K.
    first: R,
    /// (1 - m/2 - E/K) / m², summed without cancellation; 1/16 at m = 0.
    remainder: R,
    /// (K + γ Π(1 - γ²)) / (1 + γ), which is Bulirsch's cel(k', γ², 1, γ).
    third: R,
}

impl<R: Real> Elliptic<R> {
    /// By Gauss's transformation: all three ride on the arithmetic-geometric mean of 1 and
    /// `complement` = k', which doubles its digits at each turn.
    #[inline(always)]
    fn new(m: R, complement: R, gamma: R) -> Self {
        let (mut arithmetic, mut geometric) = (R::ONE, complement);
        // The mean's cₙ²/m, and the sum of 2ⁿ⁻¹ cₙ²/m² from n = 1.
        let (mut gap, mut weight, mut remainder) = (R::ONE, R::ONE, R::ZERO);
        let (mut pole, mut cosine, mut sine) =
            (gamma.abs().max(R::EPSILON), R::ONE, R::ONE.copysign(gamma));
        loop {
            // Also true for NaN. From the smallest k' it takes nine turns.
            let last = !(arithmetic - geometric > R::EPSILON.sqrt() * arithmetic);
            let (product, inverse_pole) = (arithmetic * geometric, R::ONE / pole);
            let mirrored = product * inverse_pole;
            (cosine, sine) = (
                R::HALF * sine.mul_add(inverse_pole, cosine),
                R::HALF * cosine.mul_add(mirrored, sine),
            );
            pole = R::HALF * (pole + mirrored);
            arithmetic = R::HALF * (arithmetic + geometric);
            let inverse_mean = R::ONE / arithmetic;
            let step = R::of(0.25) * gap * inverse_mean;
            remainder = (weight * step).mul_add(step, remainder);
            if last {
                let first = R::HALF * R::PI * inverse_mean;
                let third = first * cosine.mul_add(arithmetic, sine) / (arithmetic + pole);
                return Self { first, remainder, third };
            }
            (geometric, gap, weight) = (product.sqrt(), m * step * step, weight + weight);
        }
    }
}
