//! The derivatives that the minimiser takes, and the Hessian of -ln L in two parts.
//!
//! Differences of the whole gradient would hide a direction that the data hardly constrain under
//! their errors, above all those of the shifts. So the part that comes from the bins' first
//! derivatives is formed as a product, which is never negative for a convex statistic.

use navray_splines::Prediction;

use crate::host::analysis::Analysis;
use crate::host::error::{AnalysisError, Result, check_count};

/// Of the derivatives of the bins by the parameters.
const MOST_DERIVATIVES: usize = 1 << 27;
/// The step in a bin's contents that gives the statistic's curvature, as a part of them.
const STEP: f64 = 1e-5;
/// A shift's bracket is cut into so many pieces to find its noise.
const PIECES: u32 = 16;

/// Square matrices, row by row, whose sum is the Hessian.
pub struct Curvature {
    /// What it would be if every bin were linear in the parameters, with the prior's.
    pub linear: Vec<f64>,
    /// What the bins' own curvature adds. It is 0 where they equal the data. Between two shifts it
    /// would be only the noise of their jumps, and is left out.
    pub rest: Vec<f64>,
}

fn difference(high: Prediction, low: Prediction, span: f64) -> [f64; 2] {
    [(high.sum - low.sum) / span, (high.squares - low.squares) / span]
}

impl Analysis {
    /// The slopes of the latest single vector. An empty bin can only gain events, so its slope holds
    /// on one side alone, and is left out.
    fn two_sided_slopes(&self) -> Result<Vec<Prediction>> {
        let bins = self.engine.histogram()?.into_iter().zip(self.engine.slopes()?);
        Ok(bins
            .map(|(bin, slope)| if bin.sum > 0.0 { slope } else { Prediction::default() })
            .collect())
    }

    /// -ln L whatever the bounds, and the gradient that agrees with [`curvature`](Self::curvature).
    /// For these `shifts` it takes the differences of the bins and not of -ln L, so that it is 0
    /// where they equal the data. Any other shift has only its prior's part.
    pub(crate) fn search_gradient(
        &mut self,
        values: &[f64],
        shifts: &[usize],
    ) -> Result<(f64, Vec<f64>)> {
        let (nll, mut gradient) = self.held_gradient(values)?;
        if !shifts.is_empty() && nll.is_finite() {
            let slopes = self.two_sided_slopes()?;
            for &place in shifts {
                let ([low, high], span) = self.shifted(values, place);
                let bins = self.histogram(&high)?.into_iter().zip(self.histogram(&low)?);
                let changes = bins.map(|(high, low)| difference(high, low, span));
                let terms =
                    changes.zip(&slopes).map(|(it, own)| own.sum * it[0] + own.squares * it[1]);
                gradient[place] += terms.sum::<f64>();
            }
        }
        Ok((nll, gradient))
    }

    /// At `values`, over some parameters: each comes as its place, and two values that bracket it.
    pub(crate) fn curvature(
        &mut self,
        values: &[f64],
        brackets: &[(usize, [f64; 2])],
        goes_on: &mut dyn FnMut() -> bool,
    ) -> Result<Curvature> {
        let (count, bins) = (brackets.len(), self.histogram(values)?);
        check_count("bins times free parameters", count * bins.len(), MOST_DERIVATIVES)?;
        let (slopes, bends) = (self.two_sided_slopes()?, self.bends(&bins));
        let (mut derivatives, mut linear, mut rows) = (Vec::new(), Vec::new(), Vec::new());
        for &(place, ends) in brackets {
            let mut at = |end: f64| {
                let (mut moved, mut prior) = (values.to_vec(), vec![0.0; values.len()]);
                moved[place] = end;
                self.parameters.add_prior_gradient(&moved, &mut prior);
                let bins =
                    goes_on().then(|| self.histogram(&moved)).ok_or(AnalysisError::Stopped)??;
                Ok::<_, AnalysisError>((
                    bins,
                    [prior, self.engine.gradient(&moved, Some(&slopes))?],
                ))
            };
            let (low, high, span) = (at(ends[0])?, at(ends[1])?, ends[1] - ends[0]);
            let own = high.0.iter().zip(&low.0).map(|(&high, &low)| difference(high, low, span));
            derivatives.push(own.collect::<Vec<_>>());
            for (part, matrix) in [&mut linear, &mut rows].into_iter().enumerate() {
                matrix.extend(
                    brackets.iter().map(|it| (high.1[part][it.0] - low.1[part][it.0]) / span),
                );
            }
        }

        let (shifts, mut rest) = (self.shifts(), vec![0.0; count * count]);
        for (i, j) in (0..count).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let term = |((a, b), bend): ((&[f64; 2], &[f64; 2]), &[f64; 3])| {
                bend[0] * a[0] * b[0]
                    + bend[1] * (a[0] * b[1] + a[1] * b[0])
                    + bend[2] * a[1] * b[1]
            };
            let (lower, upper) = (i * count + j, j * count + i);
            linear[lower] +=
                derivatives[i].iter().zip(&derivatives[j]).zip(&bends).map(term).sum::<f64>();
            // Only a shift's own row has its terms with the others.
            rest[lower] = match [i, j].map(|own| shifts.contains(&brackets[own].0)) {
                [true, true] => 0.0,
                [true, false] => rows[lower],
                [false, true] => rows[upper],
                [false, false] => rows[lower].midpoint(rows[upper]),
            };
            (linear[upper], rest[upper]) = (linear[lower], rest[lower]);
        }
        Ok(Curvature { linear, rest })
    }

    /// How much of a shift's curvature comes from the chance in which simulated events cross edges.
    ///
    /// Other events cross in each piece of its bracket, so the differences between the changes in
    /// neighbouring pieces give their variance (von Neumann, Ann. Math. Statist. 12, 367).
    pub(crate) fn noise(&mut self, values: &[f64], place: usize) -> Result<f64> {
        let (bins, ([mut moved, _], span)) = (self.histogram(values)?, self.shifted(values, place));
        let (bends, pieces, mut all) = (self.bends(&bins), f64::from(PIECES), Vec::new());
        for _ in 0..=PIECES {
            all.push(self.histogram(&moved)?);
            moved[place] += span / pieces;
        }
        let mut squares = 0.0;
        for near in all.windows(3) {
            for (bin, bend) in bends.iter().enumerate() {
                let kink = near[0][bin].sum - 2.0 * near[1][bin].sum + near[2][bin].sum;
                squares += bend[0] * kink * kink;
            }
        }
        Ok(squares / (2.0 * (pieces - 1.0)) * pieces / (span * span))
    }

    /// Each bin's second derivatives of its statistic: by its sum, by both, and by its squares.
    fn bends(&self, bins: &[Prediction]) -> Vec<[f64; 3]> {
        let all = self
            .engine
            .comparisons
            .iter()
            .flat_map(|own| own.bins.clone().map(|bin| (bin, own.statistic)));
        let bend = |(bin, statistic): (usize, navray_splines::Statistic)| {
            let Prediction { sum, squares } = bins[bin];
            let by = |[a, b]: [f64; 2]| {
                let [high, low] = [1.0, -1.0].map(|side| {
                    let moved = Prediction { sum: sum + side * a, squares: squares + side * b };
                    let [sum, squares] = statistic.with_slopes::<2>(self.data()[bin], moved).slopes;
                    Prediction { sum, squares }
                });
                if a + b > 0.0 { difference(high, low, 2.0 * (a + b)) } else { [0.0; 2] }
            };
            let (by_sum, by_squares) = (by([STEP * sum, 0.0]), by([0.0, STEP * squares]));
            [by_sum[0], by_sum[1], by_squares[1]]
        };
        all.map(bend).collect()
    }
}
