//! Laws that each interpolation obeys.

use navray_splines::{Interpolation, SplineError};
use proptest::prelude::*;

use crate::fixtures::{assert_close, spline_at};

/// Unevenly spaced x, and any y.
fn knots(fewest: usize) -> impl Strategy<Value = (Vec<f64>, Vec<f64>)> {
    prop::collection::vec((0.2..2.0, -2.0..2.0), fewest..12).prop_map(|steps: Vec<(f64, f64)>| {
        let advance = |x: &mut f64, (step, y)| Some((std::mem::replace(x, *x + step), y));
        steps.into_iter().scan(-3.0, advance).unzip()
    })
}

proptest! {
    #[test]
    fn splines_pass_through_their_knots_and_all_but_linear_are_smooth((x, y) in knots(2)) {
        for interpolation in &Interpolation::ALL[..5] {
            let cubics = interpolation.cubics(&x, &y).unwrap();
            for (i, cubic) in cubics.iter().enumerate() {
                let width = x[i + 1] - x[i];
                assert_close(&[cubic.at(0.0), cubic.at(width)], &y[i..i + 2], 1e-11);
                if let Some(next) = cubics.get(i + 1) && *interpolation != Interpolation::Linear {
                    assert_close(&[cubic.slope(width)], &[next.b], 1e-11);
                }
            }
        }
    }

    /// A natural spline would not.
    #[test]
    fn tspline3_reproduces_a_cubic_or_through_three_knots_a_parabola((x, c) in knots(3), at in -4.0..4.0) {
        let cubed = if x.len() > 3 { 0.3 } else { 0.0 };
        let exact = |x: f64| c[0] + x * (c[1] + x * (c[2] + x * cubed));
        let y: Vec<_> = x.iter().copied().map(exact).collect();
        assert_close(&[spline_at(Interpolation::TSpline3, &x, &y, at)], &[exact(at)], 1e-8);
    }

    #[test]
    fn monotonic_stays_between_its_knots((x, y) in knots(2), fraction in 0.0..1.0) {
        for (i, cubic) in Interpolation::Monotonic.cubics(&x, &y).unwrap().iter().enumerate() {
            let value = cubic.at(fraction * (x[i + 1] - x[i]));
            prop_assert!(y[i].min(y[i + 1]) - 1e-12 <= value && value <= y[i].max(y[i + 1]) + 1e-12);
        }
    }
}

#[test]
fn slopes_are_those_worked_out_from_the_definitions() {
    // The secants are 1, 2, 0 and 4, which Akima extends to -1, 0 before and 8, 12 after.
    let (x, y) = ([0.0, 1.0, 3.0, 4.0, 5.0], [0.0, 1.0, 5.0, 5.0, 9.0]);
    let slopes = |interpolation: Interpolation| -> Vec<f64> {
        interpolation.cubics(&x, &y).unwrap().iter().map(|cubic| cubic.b).collect()
    };
    assert_close(&slopes(Interpolation::KochanekBartels), &[1.0, 1.5, 1.0, 2.0], 1e-15);
    assert_close(&slopes(Interpolation::Monotonic), &[1.0, 1.5, 0.0, 0.0], 1e-15);
    assert_close(&slopes(Interpolation::Akima), &[0.5, 4.0 / 3.0, 1.6, 4.0 / 3.0], 1e-15);
}

#[test]
fn knots_that_make_no_spline_are_refused() {
    for x in [&[0.0][..], &[0.0, 0.0], &[1.0, 0.0], &[0.0, f64::NAN], &[0.0, f64::INFINITY]] {
        assert!(matches!(Interpolation::Akima.cubics(x, x), Err(SplineError::BadKnots(_))));
    }
    let three = [0.0, 1.0, 2.0];
    assert_eq!(Interpolation::LinearFunc.cubics(&three, &three), Err(SplineError::NotALine(3)));
    assert!(matches!(
        Interpolation::Linear.cubics(&three, &[1.0]),
        Err(SplineError::Length { .. })
    ));
}
