//! How well one bin's prediction fits its data.

use navray_core::{DeviceCopy, Real, Record};

use crate::kernel::dual::Dual;

/// A smaller prediction counts as this one, which keeps every statistic finite.
const FLOOR: f64 = 1e-5;

/// What the events of one bin add up to.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Prediction {
    /// The sum of their weights.
    pub sum: f64,
    /// The sum of the squares of their weights.
    pub squares: f64,
}

/// A test statistic on the scale of -ln L, as MaCh3 2.4 defines it.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DeviceCopy)]
#[non_exhaustive]
pub enum Statistic {
    /// The Poisson likelihood ratio.
    #[default]
    Poisson,
    /// Barlow and Beeston's allowance for finite simulation, in Conway's form.
    BarlowBeeston,
    /// The effective likelihood of Argüelles, Schneider and Yuan.
    IceCube,
    /// Half of Pearson's χ².
    Pearson,
    /// Dembinski and Abdelmotteleb's allowance for finite simulation.
    DembinskiAbdelmotteleb,
}

impl Statistic {
    /// Every statistic.
    pub const ALL: [Self; 5] = [
        Self::Poisson,
        Self::BarlowBeeston,
        Self::IceCube,
        Self::Pearson,
        Self::DembinskiAbdelmotteleb,
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Poisson => "poisson",
            Self::BarlowBeeston => "barlow-beeston",
            Self::IceCube => "icecube",
            Self::Pearson => "pearson",
            Self::DembinskiAbdelmotteleb => "dembinski-abdelmotteleb",
        }
    }

    /// The statistic of one bin that holds `data` events.
    pub fn of_bin(self, data: f64, prediction: Prediction) -> f64 {
        self.with_slopes::<0>(data, prediction).value.canonical()
    }

    /// The statistic, and its derivatives by the first `N` of the sum and the squares.
    #[doc(hidden)]
    #[inline(always)]
    pub fn with_slopes<const N: usize>(self, data: f64, prediction: Prediction) -> Dual<N> {
        let sum = Dual::variable(prediction.sum, 0);
        let squares = Dual::variable(prediction.squares, 1);
        // What the floor leaves of the prediction; nothing if it and the data are both negligible.
        let floored = match sum.value < FLOOR {
            true if data > FLOOR => Some(FLOOR.into()),
            true if sum.value <= data => None,
            _ => Some(sum),
        };
        let exact = squares.value == 0.0;
        let statistic = match self {
            Self::IceCube | Self::DembinskiAbdelmotteleb if exact => Self::Poisson,
            other => other,
        };
        match (statistic, floored) {
            (Self::Poisson, _) if data == 0.0 => sum,
            (Self::Pearson, _) if data == 0.0 => sum * 0.5,
            (Self::IceCube, _) => ice_cube(data, sum, squares),
            (_, None) => 0.0.into(),
            (Self::Poisson, Some(mean)) => poisson(data, mean),
            (Self::Pearson, Some(mean)) => (mean - data) * (mean - data) / (mean * 2.0),
            (Self::BarlowBeeston, Some(mean)) => barlow_beeston(data, mean, squares),
            (Self::DembinskiAbdelmotteleb, Some(mean)) => dembinski(data, mean, squares),
        }
    }
}

#[inline(always)]
fn poisson<const N: usize>(data: f64, mean: Dual<N>) -> Dual<N> {
    if data == 0.0 { mean } else { mean - data + (Dual::from(data) / mean).ln() * data }
}

/// The prediction is scaled by the factor that is most likely under a Gaussian constraint.
#[inline(always)]
fn barlow_beeston<const N: usize>(data: f64, mean: Dual<N>, squares: Dual<N>) -> Dual<N> {
    let variance = squares / (mean * mean);
    if !(variance.value > 0.0) {
        return poisson(data, mean);
    }
    // The positive root of s² + g s - n f = 0, in the form that does not cancel.
    let g = mean * variance - 1.0;
    let scale = if data == 0.0 {
        if g.value < 0.0 { g * -1.0 } else { 0.0.into() }
    } else {
        let root = (g * g + variance * (4.0 * data)).sqrt();
        if g.value < 0.0 { (root - g) * 0.5 } else { variance * (2.0 * data) / (root + g) }
    };
    poisson(data, mean * scale) + (scale - 1.0) * (scale - 1.0) / (variance * 2.0)
}

/// As above, under the Poisson constraint of the effective number of simulated events.
#[inline(always)]
fn dembinski<const N: usize>(data: f64, mean: Dual<N>, squares: Dual<N>) -> Dual<N> {
    let count = mean * mean / squares;
    let scale = (count + data) / (mean + count);
    let excess = (Dual::from(data) - mean) / (mean + count);
    let ln_scale = if scale.value < 0.5 { scale.ln() } else { excess.ln_1p() };
    poisson(data, mean * scale) + count * (excess - ln_scale)
}

/// A Poisson whose mean has a gamma distribution. The terms are grouped so that none is much
/// larger than the result; MaCh3 needs 80-bit floats for its own grouping.
#[inline(always)]
fn ice_cube<const N: usize>(data: f64, sum: Dual<N>, squares: Dual<N>) -> Dual<N> {
    let short = sum.value <= data;
    if short && data <= FLOOR {
        return 0.0.into();
    }
    let rate = sum / squares;
    let shape = sum * rate + 1.0;
    let arrangements = ln_rising(shape, data) - ln_rising::<0>(1.0.into(), data).value;
    let result = shape * (squares / sum).ln_1p() + rate.ln_1p() * data - arrangements;
    let limit = poisson(data, FLOOR.into());
    if short && limit.value < result.value { limit } else { result }
}

/// ln Γ(a + n) - ln Γ(a) for a ≥ 1, as a difference of Stirling's series.
#[inline(always)]
fn ln_rising<const N: usize>(mut a: Dual<N>, n: f64) -> Dual<N> {
    // From here on, the first term left out of the series is below 2e-16.
    const LARGE: u32 = 16;
    let (mut above, mut below) = (Dual::from(1.0), Dual::from(1.0));
    for _ in 0..LARGE {
        if !(a.value < f64::from(LARGE)) {
            break;
        }
        (above, below, a) = (above * a, below * (a + n), a + 1.0);
    }
    let leading = (a - 0.5) * (Dual::from(n) / a).ln_1p() + ((a + n).ln() - 1.0) * n;
    leading + (stirling_tail(a + n) - stirling_tail(a)) + (above / below).ln()
}

#[inline(always)]
fn stirling_tail<const N: usize>(x: Dual<N>) -> Dual<N> {
    let inverse = Dual::from(1.0) / x;
    let mut sum = Dual::from(1.0 / 1188.0);
    for term in [-1.0 / 1680.0, 1.0 / 1260.0, -1.0 / 360.0, 1.0 / 12.0] {
        sum = sum * (inverse * inverse) + term;
    }
    sum * inverse
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn ln_rising_is_the_sum_of_logarithms(power in 0.0..40.0_f64, n in 0..200_u32) {
            let a = power.exp();
            let direct: f64 = (0..n).map(|k| (a + f64::from(k)).ln()).sum();
            let found = ln_rising::<0>(a.into(), n.into()).value;
            prop_assert!((found - direct).abs() <= 1e-13 * direct.max(1.0));
        }

        #[test]
        fn slopes_equal_finite_differences(
            data in 0..40_u32, sum in 0.5..50.0, mean_weight in 0.01..0.9,
        ) {
            let (data, squares) = (f64::from(data), sum * mean_weight);
            for statistic in Statistic::ALL {
                let at = |sum, squares| statistic.of_bin(data, Prediction { sum, squares });
                let exact = statistic.with_slopes::<2>(data, Prediction { sum, squares });
                prop_assert_eq!(exact.value, at(sum, squares));
                let (h, k) = (1e-5 * sum, 1e-4 * squares);
                let by_sum = (at(sum + h, squares) - at(sum - h, squares)) / (2.0 * h);
                let by_squares = (at(sum, squares + k) - at(sum, squares - k)) / (2.0 * k);
                for (exact, rough) in exact.slopes.into_iter().zip([by_sum, by_squares]) {
                    prop_assert!((exact - rough).abs() < 1e-6 * rough.abs().max(1.0), "{statistic:?}");
                }
            }
        }
    }
}
