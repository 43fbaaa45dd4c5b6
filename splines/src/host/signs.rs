//! Finds the events whose weights could fail to be positive, without evaluating every vector.

use navray_core::Real;

use crate::host::set::SplineSet;
use crate::kernel::cubic::Cubic;

/// Far more than the rounding of an evaluation, as a share of its largest term.
const MARGIN: f64 = 1e-4;

impl<R: Real> SplineSet<R> {
    /// For each event, whether its splines are sure to be positive, under any extrapolation, while
    /// each parameter stays within its range.
    ///
    /// # Panics
    /// If there are fewer ranges than parameters.
    pub fn surely_positive(&self, ranges: &[[f64; 2]]) -> Vec<bool> {
        let mut sure = vec![true; self.events()];
        for series in &self.series {
            let range = ranges[series.parameter as usize];
            let splines = series.cubics.chunks(series.segments());
            let positive: Vec<_> =
                splines.map(|cubics| is_positive(&series.knots, cubics, range)).collect();
            for (event, spline) in series.responses() {
                sure[event as usize] &= positive[spline as usize];
            }
        }
        sure
    }
}

fn is_positive<R: Real>(knots: &[f64], cubics: &[Cubic<R>], [low, high]: [f64; 2]) -> bool {
    let &[first, .., last] = knots else { return stays_above_zero(cubics[0].cast(), low, high) };
    cubics.iter().zip(knots.windows(2)).all(|(cubic, ends)| {
        let (cubic, start, width) = (cubic.cast::<f64>(), ends[0], ends[1] - ends[0]);
        let (before, after) = (ends[0] == first && low < first, ends[1] == last && high > last);
        // Beyond an end, the cubic, its tangent and the end's own weight all count.
        let from = if before { low - start } else { (low - start).max(0.0) };
        let to = if after { high - start } else { (high - start).min(width) };
        let from = if after { from.min(width) } else { from };
        let to = if before { to.max(0.0) } else { to };
        let tangent = |t| Cubic::line(cubic.at(t), cubic.slope(t));
        (from > to || stays_above_zero(cubic, from, to))
            && (!before || stays_above_zero(tangent(0.0), from, 0.0))
            && (!after || stays_above_zero(tangent(width), 0.0, to - width))
    })
}

/// A cubic lies within the range of its four Bernstein coefficients.
fn stays_above_zero(cubic: Cubic<f64>, from: f64, to: f64) -> bool {
    let (third, reach) = ((to - from) / 3.0, from.abs().max(to.abs()));
    let Cubic { y, b, c, d } = cubic;
    let size = Cubic { y: y.abs(), b: b.abs(), c: c.abs(), d: d.abs() }.at(reach);
    let (left, right) = (cubic.at(from), cubic.at(to));
    [left, left + third * cubic.slope(from), right - third * cubic.slope(to), right]
        .iter()
        .all(|&coefficient| coefficient > MARGIN * size)
}
