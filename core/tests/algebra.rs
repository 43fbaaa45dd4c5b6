//! The matrix functions, against nalgebra's own.

use navray_core::algebra::{Matrix2, Matrix6, SMatrix, Vector6, similarity, solve_definite};
use proptest::prelude::*;

fn matrix<const ROWS: usize>() -> impl Strategy<Value = SMatrix<f64, ROWS, 6>> {
    prop::collection::vec(-1.0..1.0, ROWS * 6).prop_map(|all| SMatrix::from_column_slice(&all))
}

/// Its eigenvalues are between 1 and 37.
fn definite() -> impl Strategy<Value = Matrix6<f64>> {
    matrix::<6>().prop_map(|root| root * root.transpose() + Matrix6::identity())
}

proptest! {
    #[test]
    fn a_similarity_is_the_symmetric_triple_product(map in matrix::<2>(), inner in definite()) {
        let result = similarity(&map, &inner);
        prop_assert_eq!(result, result.transpose());
        // Sums of 36 terms, each below 7.
        prop_assert!((result - map * inner * map.transpose()).amax() < 252.0 * f64::EPSILON);
    }

    #[test]
    fn solving_undoes_a_product_whatever_the_units(
        symmetric in definite(),
        answer in matrix::<6>(),
        powers in prop::array::uniform6(-30..30),
    ) {
        let units = Matrix6::from_diagonal(&Vector6::from(powers.map(|power| 10_f64.powi(power))));
        let found = solve_definite(&(units * symmetric * units), &(units * symmetric * answer));
        // The condition number, times some roundings for each row.
        prop_assert!((units * found.unwrap() - answer).amax() < 37.0 * 24.0 * f64::EPSILON);
    }
}

#[test]
fn only_a_finite_positive_definite_matrix_is_solved() {
    let invert = |a, b, c| solve_definite(&Matrix2::<f32>::new(a, b, b, c), &Matrix2::identity());
    assert_eq!(invert(2.0, 1.0, 1.0), Some(Matrix2::new(1.0, -1.0, -1.0, 2.0)));
    for (a, b, c) in [
        (1.0, 1.0, 1.0),
        (1.0, 2.0, 1.0),
        (-1.0, 0.0, 1.0),
        (1.0, f32::NAN, 1.0),
        (f32::INFINITY, 0.0, 1.0),
    ] {
        assert_eq!(invert(a, b, c), None, "{a} {b} {c}");
    }
}
