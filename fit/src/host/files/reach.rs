//! Tells a placeholder such as -999 from a measurement. A track with few measurements can often be
//! bent through one, as a very slow track with a good χ².

use navray_geometry::Surface;
use navray_geometry::shape::Frame;

use crate::Measurement;

/// How far beyond its sensor a coordinate may lie: this many mm, and this many sigmas more.
const MARGIN: [f64; 2] = [50.0, 10.0];
/// The range of a coordinate that goes round.
const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// Ranges of `loc0` and `loc1` that hold a surface.
pub struct Reach([[f64; 2]; 2]);

impl Reach {
    pub fn of(surface: &Surface) -> Self {
        let vertices = || surface.masks.iter().flat_map(|mask| mask.shape.hull().vertices());
        let [x, y, z] = [0, 1, 2].map(|axis| {
            vertices()
                .fold([ANY[1], ANY[0]], |[low, high], it| [low.min(it[axis]), high.max(it[axis])])
        });
        let radius = vertices().map(|it| it.x.hypot(it.y)).fold(0.0, f64::max);
        Self(match surface.frame() {
            Frame::Cartesian => [x, y],
            Frame::Polar => [[0.0, radius], ANY],
            Frame::Line => [[-radius, radius], z],
            _ => [ANY, z],
        })
    }

    /// Makes NaN of each value that is far outside, which gives its track a status.
    pub fn void_strays(&self, measurement: &mut Measurement<f64>) {
        let Measurement { values, sigmas, .. } = measurement;
        for ((value, sigma), [low, high]) in values.iter_mut().zip(*sigmas).zip(self.0) {
            if (low - *value).max(*value - high) > MARGIN[0] + MARGIN[1] * sigma {
                *value = f64::NAN;
            }
        }
    }
}
