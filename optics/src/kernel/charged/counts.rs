//! Random numbers of photons.

use navray_core::{Random, Real};

/// No mean may be larger, so that every count fits an `i32`.
pub(crate) const MAX_MEAN: f64 = 1e9;

/// ln k!, within 3e-9: Stirling's series, once the product has taken k up to 12.
#[inline(always)]
fn ln_factorial(k: f64) -> f64 {
    const HALF_LN_TAU: f64 = 0.918_938_533_204_672_8;
    let (mut n, mut product) = (k, 1.0);
    while n < 12.0 {
        n += 1.0;
        product *= n;
    }
    let series = (1.0 / 12.0 - 1.0 / (360.0 * n * n)) / n;
    (n + 0.5) * Real::ln(n) - n + HALF_LN_TAU + series - Real::ln(product)
}

/// A Poisson number. Small means invert the CDF, and large ones use the transformed rejection of
/// Hörmann, Insurance: Mathematics and Economics 12 (1993) 39.
#[inline(always)]
pub(crate) fn poisson(mean: f64, random: &mut Random) -> u32 {
    if !(mean >= 10.0) {
        let (mut left, mut term, mut count) =
            (random.uniform_pair::<f64>()[0], Real::exp(-mean), 0);
        // The second test ends a tail that rounding has left unreachable.
        while left > term && term > 1e-17 {
            left -= term;
            count += 1;
            term *= mean / f64::from(count);
        }
        return count;
    }
    let b = 0.931 + 2.53 * Real::sqrt(mean);
    let (a, scale) = (0.024_83 * b - 0.059, 1.1239 + 1.1328 / (b - 3.4));
    // Three tries in four succeed, or more.
    loop {
        let [place, height] = random.uniform_pair::<f64>();
        let (u, edge) = (place - 0.5, Real::min(place, 1.0 - place));
        let k = Real::floor((2.0 * a / edge + b) * u + mean + 0.43);
        if k < 0.0 {
            continue;
        }
        let hat = Real::ln(height * scale / (a / (edge * edge) + b));
        if hat <= k * Real::ln(mean) - mean - ln_factorial(k) {
            return k.to_i32() as u32;
        }
    }
}

/// A number with `widening` times Poisson's spread: above a mean of 10, a rounded Gaussian as in
/// Geant4, unless the spread is Poisson's own.
#[inline(always)]
pub(crate) fn widened_poisson(mean: f64, widening: f64, random: &mut Random) -> u32 {
    if widening == 1.0 || mean <= 10.0 {
        return poisson(mean, random);
    }
    let [normal, _] = random.normal_pair::<f64>();
    (mean + widening * Real::sqrt(mean) * normal + 0.5).to_i32().max(0) as u32
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{DiscreteCDF, Poisson};

    use super::*;

    #[test]
    fn counts_have_poissons_distribution() {
        const DRAWS: usize = 100_000;
        assert_eq!(poisson(0.0, &mut Random::new(0, 0, 0)), 0);
        for mean in [0.02, 3.0, 9.99, 10.0, 37.5, 4e4] {
            let mut random = Random::new(1, 0, 0);
            let mut counts: Vec<_> = (0..DRAWS).map(|_| poisson(mean, &mut random)).collect();
            counts.sort();
            let (exact, mut seen) = (Poisson::new(mean).unwrap(), 0);
            for equal in counts.chunk_by(u32::eq) {
                seen += equal.len();
                // Kolmogorov's distance exceeds this once in a thousand times.
                let distance = seen as f64 / DRAWS as f64 - exact.cdf(equal[0].into());
                assert!(distance.abs() < 1.95 / (DRAWS as f64).sqrt(), "{mean}: {distance}");
            }
        }
    }
}
