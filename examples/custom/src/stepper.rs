//! A stepper gives the curve ahead of a track, and carries the track's Jacobian along it.

use navray::prelude::algebra::add_scaled;
use navray::prelude::*;

/// In radians. Between its exact ends, a step strays from the helix by 2e-8 of its radius.
const MAX_TURN: f64 = 0.05;

/// Exact steps in a uniform field along z.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Helix<R: Real> {
    /// The field.
    pub tesla: R,
}

impl<R: Real> Helix<R> {
    /// How fast a track turns about z, in radians a mm, for each unit of its q/p.
    #[inline(always)]
    fn bending(&self, track: &Track<R>) -> R {
        -track.coupling() * self.tesla
    }
}

impl<R: Real> Stepper<R> for Helix<R> {
    #[inline(always)]
    fn step(&self, track: &mut Track<R>, length: R) -> Curve<R> {
        let (rate, direction) = (self.bending(track) * track.qop(), track.direction());
        let length = length.abs().min(R::of(MAX_TURN) / rate.abs()).copysign(length);
        let (shift, angle) = (swept(direction, rate * length) * length, rate * length);
        Curve::between(track.position(), shift, [direction, turned(direction, angle)], length)
    }

    #[inline(always)]
    fn transport(&self, track: &mut Track<R>, curve: &Curve<R>, fraction: R) {
        let (bending, length) = (self.bending(track), fraction * curve.length());
        let (direction, angle) = (track.direction(), bending * track.qop() * length);
        let Some(variations) = track.variations_mut() else { return };

        // The motion is linear in the direction, so a variation of it moves in the same way.
        for column in &mut variations.columns {
            column.position = add_scaled(column.position, length, swept(column.direction, angle));
            column.direction = turned(column.direction, angle);
        }
        // A variation of q/p also adds a turn that grows along the step. Simpson's rule sums it.
        let added = Vector3::new(-direction.y, direction.x, R::ZERO)
            * (bending * length * variations.qop_by_qop);
        let (halfway, last) = (turned(added, R::HALF * angle), turned(added, angle));
        variations.columns[4].position += add_scaled(last, R::TWO, halfway) * (length / R::of(6.0));
        variations.columns[4].direction += last;
    }
}

/// `vector` turned about z.
#[inline(always)]
fn turned<R: Real>(vector: Vector3<R>, angle: R) -> Vector3<R> {
    let (sin, cos) = angle.sin_cos();
    Vector3::new(cos * vector.x - sin * vector.y, sin * vector.x + cos * vector.y, vector.z)
}

/// The mean of `vector` while it turns by `angle`.
#[inline(always)]
fn swept<R: Real>(vector: Vector3<R>, angle: R) -> Vector3<R> {
    let half = R::HALF * angle;
    let chord_over_arc = if half == R::ZERO { R::ONE } else { half.sin_cos().0 / half };
    let middle = turned(vector, half);
    Vector3::new(chord_over_arc * middle.x, chord_over_arc * middle.y, middle.z)
}
