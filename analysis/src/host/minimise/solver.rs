//! One descent by basin's L-BFGS-B.

use std::cell::RefCell;

use basin::{
    BoxBounds, ConstraintDescription, ConstraintSet, ConstraintSolveError, Constraints,
    CostFunction, Executor, Gradient, Lbfgsb,
};

use super::Search;
use crate::host::error::{AnalysisError, Result};

const ITERATIONS: u64 = 2000;

impl Search<'_> {
    pub(super) fn descend(
        &mut self,
        origin: Vec<f64>,
        places: &[usize],
        with_shifts: bool,
    ) -> Result<()> {
        let end = |side: usize| {
            let scaled = |&it: &usize| (self.bounds[it][side] - origin[it]) / self.scales[it];
            places.iter().map(scaled).map(|end| end.clamp(-1e12, 1e12)).collect()
        };
        let bounds = [end(0), end(1)];
        let (search, latest) = (RefCell::new(self), RefCell::default());
        let problem = Problem { search, places, with_shifts, origin, bounds, latest };
        let solver = Lbfgsb::new()
            .with_m_capacity(30)
            .with_absolute_projected_gradient_tolerance(1e-6)
            .with_relative_cost_reduction_tolerance(1e-13);
        match Executor::from_start(problem, solver, vec![0.0; places.len()])
            .max_iter(ITERATIONS)
            .run()
        {
            Ok(_) => Ok(()),
            Err(ConstraintSolveError::Evaluation(cause)) => Err(cause),
            Err(other) => Err(AnalysisError::Minimiser(other.to_string())),
        }
    }
}

/// Some of the parameters, from an origin and in units of their scales.
struct Problem<'a, 'b> {
    search: RefCell<&'a mut Search<'b>>,
    places: &'a [usize],
    with_shifts: bool,
    origin: Vec<f64>,
    bounds: [Vec<f64>; 2],
    /// The solver asks for the value and the gradient at a point one after the other.
    latest: RefCell<(Vec<f64>, f64, Vec<f64>)>,
}

impl Problem<'_, '_> {
    fn evaluate(&self, point: &[f64]) -> Result<(f64, Vec<f64>)> {
        let (mut search, mut latest) = (self.search.borrow_mut(), self.latest.borrow_mut());
        if point.iter().any(|own| !own.is_finite()) {
            return Ok((f64::INFINITY, vec![0.0; point.len()]));
        }
        if latest.0 != point {
            let steps =
                self.places.iter().zip(point).map(|(&it, own)| (it, own * search.scales[it]));
            let values = search.moved(self.origin.clone(), steps);
            let (nll, gradient) = search.try_point(values, self.with_shifts)?;
            let scaled = self.places.iter().map(|&it| gradient[it] * search.scales[it]);
            *latest = (point.to_vec(), nll, scaled.collect());
        }
        Ok((latest.1, latest.2.clone()))
    }
}

impl CostFunction for Problem<'_, '_> {
    type Param = Vec<f64>;
    type Output = f64;
    type Error = AnalysisError;

    fn cost(&self, point: &Vec<f64>) -> Result<f64> {
        Ok(self.evaluate(point)?.0)
    }
}

impl Gradient for Problem<'_, '_> {
    type Gradient = Vec<f64>;

    fn gradient(&self, point: &Vec<f64>) -> Result<Vec<f64>> {
        Ok(self.evaluate(point)?.1)
    }
}

impl Constraints for Problem<'_, '_> {
    type Set = ConstraintSet<BoxBounds<Vec<f64>>>;

    fn constraints(&self) -> <Self::Set as ConstraintDescription>::Borrowed<'_> {
        let [lower, upper] = &self.bounds;
        ConstraintSet::new().with_bounds(BoxBounds::new(Some(lower), Some(upper)))
    }
}
