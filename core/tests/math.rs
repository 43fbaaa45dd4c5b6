//! `Real`'s functions against libm, to the number of ulps that their docs state.

use navray_core::Real;
use proptest::prelude::*;

/// The error of `got`, in gaps between neighbouring values of `R` near `exact`.
fn ulps<R: Real>(got: R, exact: f64) -> f64 {
    let binade = 2_f64.powi(exact.abs().log2().floor() as i32).max(R::MIN_POSITIVE.to_f64());
    (got.to_f64() - exact).abs() / (binade * R::EPSILON.to_f64())
}

macro_rules! laws {
    ($real:ident, $largest_angle:expr, $largest_log:expr) => {
        mod $real {
            use super::*;
            type R = core::primitive::$real;

            proptest! {
                #![proptest_config(ProptestConfig::with_cases(20_000))]

                #[test]
                fn sine_and_cosine(x in prop_oneof![-7.0..7.0_f64, -$largest_angle..$largest_angle]) {
                    let x = R::of(x);
                    let (sin, cos) = Real::sin_cos(x);
                    prop_assert!(ulps(sin, libm::sin(x.to_f64())) <= 2.0);
                    prop_assert!(ulps(cos, libm::cos(x.to_f64())) <= 2.0);
                }

                #[test]
                fn arctangent(y in -1.0..1.0, x in -1.0..1.0, scale in -9.0..9.0) {
                    for (y, x) in [(y, x), (y * libm::exp(scale), x)] {
                        let (y, x) = (R::of(y), R::of(x));
                        prop_assert!(ulps(Real::atan2(y, x), libm::atan2(y.to_f64(), x.to_f64())) <= 3.0);
                    }
                }

                #[test]
                fn arccosine(x in -1.0..1.0) {
                    let x = R::of(x);
                    prop_assert!(ulps(Real::acos(x), libm::acos(x.to_f64())) <= 4.0);
                }

                #[test]
                fn exponential_and_logarithm(x in prop_oneof![-1.0..1.0_f64, -1.04 * $largest_log..$largest_log]) {
                    let x = R::of(x);
                    let grown = Real::exp(x);
                    prop_assert!(ulps(grown, libm::exp(x.to_f64())) <= 2.0);
                    prop_assert!(ulps(Real::ln(grown), libm::log(grown.to_f64())) <= 2.0);
                }
            }

            #[test]
            fn edge_values() {
                assert_eq!(Real::ln(0.0 as R), R::NEG_INFINITY);
                assert_eq!(Real::ln(R::INFINITY), R::INFINITY);
                assert_eq!(Real::exp(R::NEG_INFINITY), 0.0);
                assert_eq!(Real::exp(1e4 as R), R::INFINITY);
                assert_eq!(Real::atan2(0.0 as R, 0.0), 0.0);
                assert_eq!(Real::atan2(0.0 as R, -1.0), R::PI);
                let nans = [Real::ln(-1.0), Real::exp(R::NAN), Real::atan2(R::NAN, 0.0), Real::sin_cos(R::INFINITY).0];
                assert!(nans.iter().all(|nan| nan.canonical().to_bits() == R::NAN.to_bits()));
            }
        }
    };
}

laws!(f32, 1e4_f64, 88.0_f64);
laws!(f64, 1e9_f64, 709.0_f64);
