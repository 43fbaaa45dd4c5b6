//! The side of a twisted prism: a line that turns evenly as it rises.

use navray_core::algebra::{Vector2, Vector3};
use navray_core::{Real, Record};

use super::point::{Face, Point};
use super::ray::{Ray, Span};

/// The points with |z| ≤ `half_length` and n · ((x, y) − z `drift`) ≤ `offset` + z `slope`, where n
/// is the unit vector at the azimuth `azimuth` + z `twist`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct Helicoid<R: Real> {
    pub drift: Vector2<R>,
    pub azimuth: R,
    /// In rad/mm.
    pub twist: R,
    pub offset: R,
    pub slope: R,
    pub half_length: R,
}

/// A crossing takes some six steps, and a ray that skims the face some tens.
const MOST_STEPS: u32 = 400;

/// The left side of the inequality less the right, at one point.
struct Height {
    value: f64,
    gradient: Vector3<f64>,
    /// No less than the distance from the axis that it turns about.
    arm: f64,
}

impl<R: Real> Helicoid<R> {
    #[inline(always)]
    fn height(&self, at: Vector3<f64>) -> Height {
        let (twist, slope) = (self.twist.to_f64(), self.slope.to_f64());
        let (drift_x, drift_y) = (self.drift.x.to_f64(), self.drift.y.to_f64());
        let (x, y) = (at.x - at.z * drift_x, at.y - at.z * drift_y);
        let (sin, cos) = Real::sin_cos(self.azimuth.to_f64() + at.z * twist);
        let rise = twist * (cos * y - sin * x) - (cos * drift_x + sin * drift_y) - slope;
        Height {
            value: cos * x + sin * y - (self.offset.to_f64() + at.z * slope),
            gradient: Vector3::new(cos, sin, rise),
            arm: x.abs() + y.abs(),
        }
    }

    /// The first stretch that is not over. There is no closed form, so this steps along the ray in
    /// `f64`, each time as far as a bound on the second derivative rules a crossing out.
    #[inline(always)]
    pub(crate) fn span(&self, ray: &Ray<R>) -> Span<R> {
        let slab = ray.slab(2, -self.half_length, self.half_length);
        let Ray { origin, direction, .. } = ray.cast::<f64>();
        let (mut at, end) = (Real::max(slab.near.to_f64(), 0.0), slab.far.to_f64());
        let turning =
            if end < f64::INFINITY { (self.twist.to_f64() * direction.z).abs() } else { 0.0 };
        let speed = (direction.x - direction.z * self.drift.x.to_f64()).abs()
            + (direction.y - direction.z * self.drift.y.to_f64()).abs();
        let size = origin.x.abs() + origin.y.abs() + origin.z.abs() + self.offset.to_f64().abs();

        let (mut near, mut side) = (slab.near, 0.0);
        for _ in 0..MOST_STEPS {
            if !(at < end) {
                break;
            }
            let Height { value, gradient, arm } = self.height(origin + direction * at);
            if side == 0.0 {
                side = if value > 0.0 { 1.0 } else { -1.0 };
            }
            let clearance = Real::max(side * value, 0.0);
            let climb = side
                * (gradient.x * direction.x + gradient.y * direction.y + gradient.z * direction.z);
            // The rest of the ray turns by less than 2 rad, which bounds the growth of the arm.
            let bend = turning * (turning * arm + 4.0 * speed);
            let root = (climb * climb + 2.0 * bend * clearance).moderate_sqrt();
            let step = if climb < 0.0 {
                2.0 * clearance * (root - climb).moderate_recip()
            } else {
                (root + climb) * bend.moderate_recip()
            };
            let resolution = 4.0 * f64::EPSILON * (size + at);
            if climb < 0.0 && (step <= resolution || clearance <= resolution) {
                at += step;
                let crossing = R::of(at).min(slab.far);
                if side < 0.0 && crossing > ray.now {
                    return Span { near, far: crossing };
                }
                (near, side) = (crossing, -side);
            } else {
                at += Real::max(step, resolution);
            }
        }
        if side < 0.0 { Span { near, far: slab.far } } else { Span::all_if(false) }
    }

    /// The face without its two ends.
    #[inline(always)]
    pub(crate) fn side(&self, point: &Point<R>) -> Face<R> {
        let z = point.at.z.clamp(-self.half_length, self.half_length);
        let at = Vector3::new(point.at.x.to_f64(), point.at.y.to_f64(), z.to_f64());
        let Height { value, gradient, arm } = self.height(at);
        let (twist, drift) = (self.twist.abs(), self.drift.x.abs() + self.drift.y.abs());
        // The face is no further than the value, so the arm grows by no more on the way there.
        let longest = R::of(arm) + R::of(value.abs()) * (R::ONE + drift);
        let bend = twist * (R::HALF + R::HALF * twist * longest + drift);
        let gradient = Vector3::new(R::of(gradient.x), R::of(gradient.y), R::of(gradient.z));
        // The rounding of the azimuth acts over the arm.
        let point = point.about(Vector3::new(R::of(arm), R::of(arm), R::ZERO));
        point.level(R::of(value), gradient, bend)
    }

    #[inline(always)]
    pub(crate) fn face(&self, point: &Point<R>) -> Face<R> {
        self.side(point).outer(point.slab(2, -self.half_length, self.half_length))
    }
}
