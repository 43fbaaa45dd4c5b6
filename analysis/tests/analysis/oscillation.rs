//! Probabilities against Schrödinger's equation and against NuOscillator.

use navray_analysis::Oscillation;
use navray_core::Random;
use navray_core::nalgebra::{Complex, Matrix3};

use crate::fixture::assert_near;

pub const TUTORIAL: [f64; 9] = [0.3, 0.5, 0.02, 7.53e-5, 2.494e-3, 0.0, 1300.0, 2.6, 0.5];

/// The amplitudes, as \[to\]\[from\], by many small steps of a Taylor series.
fn integrate(parameters: [f64; 9], energy: f64) -> Matrix3<Complex<f64>> {
    let [s12, s23, s13, solar, atmospheric, delta, length, density, electrons] = parameters;
    let rotation = |(i, j), square: f64, phase: f64| {
        let (mut matrix, sine) = (Matrix3::identity(), square.sqrt());
        (matrix[(i, i)], matrix[(j, j)]) =
            ((1.0 - square).sqrt().into(), (1.0 - square).sqrt().into());
        matrix[(i, j)] = Complex::new(phase.cos(), -phase.sin()) * sine;
        matrix[(j, i)] = Complex::new(phase.cos(), phase.sin()) * -sine;
        matrix
    };
    let mixing = rotation((1, 2), s23, 0.0)
        * rotation((0, 2), s13, delta * energy.signum())
        * rotation((0, 1), s12, 0.0);
    let masses =
        Matrix3::from_diagonal(&[0.0, solar, solar + atmospheric].map(Complex::from).into());
    let mut hamiltonian = mixing * masses * mixing.transpose().map(|it| it.conj());
    hamiltonian[(0, 0)] += 1.52588e-4 * electrons * density * energy;
    let step = hamiltonian * Complex::new(0.0, -2.0 * 1.267 * length / energy.abs() / 2000.0);
    let term = |sum: Matrix3<Complex<f64>>, n: i32| {
        Matrix3::identity() + step * sum / Complex::from(f64::from(n))
    };
    let one = (1..8).rev().fold(Matrix3::identity(), term);
    (0..2000).fold(Matrix3::identity(), |all, _| one * all)
}

#[test]
fn probabilities_are_those_of_the_evolution_even_where_eigenvalues_meet() {
    for case in 0..40 {
        let mut random = Random::new(3, case, 0);
        let ([a, b, c, d], [e, f, g, h]) = (random.uniform_four(), random.uniform_four::<f64>());
        let mut all = [a, b, c, 1e-4 * d, 6e-3 * (e - 0.5), 7.0 * f, 3000.0 * g, 5.0, 0.5];
        match case % 5 {
            1 => (all[3], all[7]) = (0.0, 0.0),
            2 => (all[0], all[2]) = (0.0, 0.0),
            3 => (all[3], all[4]) = (0.0, 0.0),
            _ => {}
        }
        let energy = (0.3 + 10.0 * h * h) * if case % 2 == 0 { 1.0 } else { -1.0 };
        let (found, amplitudes) =
            (Oscillation::CudaProb3.probabilities(all, energy), integrate(all, energy));
        for (from, to) in (0..9).map(|place| (place / 3, place % 3)) {
            assert_near(found[from][to], amplitudes[(to, from)].norm_sqr(), 1e-11);
        }
    }
}

/// From MaCh3Tutorial f8600dc's NuOscOut.txt. Their phases are thousands of radians.
#[test]
fn probabilities_are_nufasts() {
    for (step, stays, changes) in [(0, 0.1617516, 0.333304), (3, 0.7862832, 0.00159488)] {
        let found =
            Oscillation::NuFast.probabilities(TUTORIAL, 10_f64.powf(-3.0 + 0.06 * f64::from(step)));
        assert_near(found[1][1], stays, 1e-7);
        assert_near(found[1][0], changes, 1e-7);
    }
}
