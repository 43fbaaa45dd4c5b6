//! From knots to cubics, by MaCh3's rules.

use serde::{Deserialize, Serialize};

use crate::host::error::SplineError;
use crate::kernel::cubic::Cubic;

/// How a spline runs between its knots. With two knots, each is the straight line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Interpolation {
    /// ROOT's cubic spline: two continuous derivatives, and not-a-knot ends.
    #[default]
    TSpline3,
    /// Straight segments.
    Linear,
    /// Fritsch and Carlson's cubic, which does not overshoot between knots.
    Monotonic,
    /// Akima's cubic, which ignores distant knots.
    Akima,
    /// The Kochanek-Bartels cubic with no tension, bias or discontinuity.
    KochanekBartels,
    /// The line through two knots. Unlike a spline it has no ends, so it is never clamped.
    LinearFunc,
}

/// How a spline goes on beyond its first and last knots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extrapolation {
    /// The end segments run on, as in MaCh3.
    #[default]
    Cubic,
    /// Along the tangents at the ends.
    Linear,
    /// At the weights of the ends.
    Clamped,
}

impl Interpolation {
    /// Every interpolation. `{:?}` prints the name that MaCh3 gives it.
    pub const ALL: [Self; 6] = [
        Self::TSpline3,
        Self::Linear,
        Self::Monotonic,
        Self::Akima,
        Self::KochanekBartels,
        Self::LinearFunc,
    ];

    /// The cubics through these knots, one for each segment.
    pub fn cubics(self, x: &[f64], y: &[f64]) -> Result<Vec<Cubic<f64>>, SplineError> {
        check_knots(x)?;
        Ok(Interpolator::default().cubics(self, x, y)?.collect())
    }
}

pub(crate) fn is_rising(x: &[f64]) -> bool {
    x.len() >= 2 && x.iter().all(|x| x.is_finite()) && x.is_sorted_by(|a, b| a < b)
}

pub(crate) fn check_knots(x: &[f64]) -> Result<(), SplineError> {
    if is_rising(x) { Ok(()) } else { Err(SplineError::BadKnots(x.to_vec())) }
}

/// Working memory, kept from one spline to the next.
#[derive(Default)]
pub(crate) struct Interpolator {
    widths: Vec<f64>,
    secants: Vec<f64>,
    /// At the knots.
    slopes: Vec<f64>,
    spare: Vec<f64>,
}

impl Interpolator {
    /// The knots' x must have been checked.
    pub fn cubics(
        &mut self,
        interpolation: Interpolation,
        x: &[f64],
        y: &[f64],
    ) -> Result<impl Iterator<Item = Cubic<f64>>, SplineError> {
        SplineError::check_length("y values", y.len(), x.len())?;
        if interpolation == Interpolation::LinearFunc && x.len() != 2 {
            return Err(SplineError::NotALine(x.len()));
        }
        for list in [&mut self.widths, &mut self.secants, &mut self.slopes, &mut self.spare] {
            list.clear();
        }
        self.widths.extend(x.windows(2).map(|x| x[1] - x[0]));
        self.secants.extend(y.windows(2).zip(&self.widths).map(|(y, h)| (y[1] - y[0]) / h));
        match interpolation {
            _ if x.len() == 2 => {}
            Interpolation::Linear | Interpolation::LinearFunc => {}
            Interpolation::TSpline3 => self.not_a_knot(),
            Interpolation::Monotonic => self.monotonic(),
            Interpolation::Akima => self.akima(),
            Interpolation::KochanekBartels => self.mean_secants(),
        }
        let Self { widths, secants, slopes, .. } = &*self;
        Ok((0..widths.len()).map(move |i| {
            let (h, s) = (widths[i], secants[i]);
            let Some(&[left, right]) = slopes.get(i..i + 2) else { return Cubic::line(y[i], s) };
            let (c, d) = ((3.0 * s - 2.0 * left - right) / h, (left + right - 2.0 * s) / (h * h));
            Cubic { y: y[i], b: left, c, d }
        }))
    }

    fn mean_secants(&mut self) {
        let Self { secants, slopes, .. } = self;
        slopes.push(secants[0]);
        slopes.extend(secants.windows(2).map(|s| 0.5 * (s[0] + s[1])));
        slopes.push(secants[secants.len() - 1]);
    }

    fn monotonic(&mut self) {
        self.mean_secants();
        let Self { secants, slopes, .. } = self;
        for i in 1..secants.len() {
            if (secants[i - 1] < 0.0) != (secants[i] < 0.0) {
                slopes[i] = 0.0;
            }
        }
        // Within a circle of three secants, a segment's two slopes cannot make it turn.
        for (i, secant) in secants.iter().enumerate() {
            let radius = (slopes[i] * slopes[i] + slopes[i + 1] * slopes[i + 1]).sqrt();
            if radius > 3.0 * secant.abs() {
                let scale = 3.0 * secant.abs() / radius;
                slopes[i] *= scale;
                slopes[i + 1] *= scale;
            }
        }
    }

    fn akima(&mut self) {
        let Self { secants, slopes, spare: extended, .. } = self;
        let beyond = |end: f64, inner: f64| [2.0 * end - inner, 3.0 * end - 2.0 * inner];
        extended.extend(beyond(secants[0], secants[1]).iter().rev());
        extended.extend(&*secants);
        extended.extend(beyond(secants[secants.len() - 1], secants[secants.len() - 2]));
        slopes.extend(extended.windows(4).map(|s| {
            let (ahead, behind) = ((s[3] - s[2]).abs(), (s[1] - s[0]).abs());
            match ahead + behind {
                0.0 => s[2],
                total => (ahead * s[1] + behind * s[2]) / total,
            }
        }));
    }

    /// Solves the tridiagonal system for the slopes: de Boor, A Practical Guide to Splines, ch. 4.
    fn not_a_knot(&mut self) {
        let Self { widths: h, secants: s, slopes, spare: uppers } = self;
        let last = h.len();
        if last == 2 {
            let curvature = (s[1] - s[0]) / (h[0] + h[1]);
            let middle = s[0] + curvature * h[0];
            return slopes.extend([s[0] - curvature * h[0], middle, s[1] + curvature * h[1]]);
        }
        // The third derivative is continuous at the knot between an end segment and the next.
        let end = |outer: usize, inner: usize| {
            let (near, far, span) = (h[outer], h[inner], h[outer] + h[inner]);
            (far, span, ((near + 2.0 * span) * far * s[outer] + near * near * s[inner]) / span)
        };
        let (diagonal, upper, right) = end(0, 1);
        uppers.push(upper / diagonal);
        slopes.push(right / diagonal);
        for i in 1..=last {
            let (lower, diagonal, upper, right) = if i < last {
                let right = 3.0 * (h[i] * s[i - 1] + h[i - 1] * s[i]);
                (h[i], 2.0 * (h[i - 1] + h[i]), h[i - 1], right)
            } else {
                let (diagonal, lower, right) = end(last - 1, last - 2);
                (lower, diagonal, 0.0, right)
            };
            let pivot = diagonal - lower * uppers[i - 1];
            uppers.push(upper / pivot);
            slopes.push((right - lower * slopes[i - 1]) / pivot);
        }
        for i in (0..last).rev() {
            slopes[i] -= uppers[i] * slopes[i + 1];
        }
    }
}
