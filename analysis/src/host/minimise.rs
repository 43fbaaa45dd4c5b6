//! The minimum of -ln L, by basin's L-BFGS-B, and the errors from the curvature there.

use std::cell::RefCell;

use basin::{
    BoxBounds, ConstraintDescription, ConstraintSet, ConstraintSolveError, Constraints,
    CostFunction, Executor, Gradient, Lbfgsb,
};
use navray_splines::Prior;

use crate::host::analysis::Analysis;
use crate::host::curvature::Curvature;
use crate::host::error::{AnalysisError, Result};

/// Each round ends with a new Hessian, whose diagonal scales the next.
const ROUNDS: usize = 30;
const ITERATIONS: u64 = 2000;
/// The search ends once -ln L is estimated to be this close, or a round has lowered it by less than
/// the second.
const CLOSE: f64 = 1e-6;
const NO_GAIN: f64 = 1e-3;
/// An estimated distance that is worth a warning. It is nearly half an error.
const DOUBTFUL: f64 = 0.1;
/// The step of the Hessian's differences, in units of a parameter's error while the others are held.
const STEP: f64 = 0.05;
/// The multiples of a step that are tried each way, to get out of a pit.
const STRIDES: [f64; 6] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0];
/// How far it keeps from a bound, in errors. At a mixing of 0 the gradient is infinite.
const INSIDE: f64 = 1e-9;

/// What [`Analysis::minimise`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Minimum {
    /// A value for each parameter.
    pub values: Vec<f64>,
    /// -ln L there.
    pub nll: f64,
    /// The roots of the covariance's diagonal.
    pub errors: Vec<f64>,
    /// The inverse of the Hessian, row by row. It is NaN for a parameter that is fixed, that a bound
    /// holds, or that -ln L does not depend on; and for all, if the Hessian is not positive definite.
    pub covariance: Vec<f64>,
    /// Whether a bound holds each parameter.
    pub is_at_bound: Vec<bool>,
    /// Whether the Hessian was not positive definite until the bins were taken as linear in the
    /// parameters, as in the method of Gauss and Newton.
    pub is_linearised: bool,
    /// By how much the gradient and the Hessian say that -ln L could still fall, as Minuit's EDM.
    /// There is none if the Hessian is not positive definite.
    pub distance: Option<f64>,
    /// Whether the search ended because it could go no lower, and not at its limit of rounds.
    pub is_converged: bool,
    /// How often the gradient was computed.
    pub evaluations: u64,
}

impl Minimum {
    /// Why it is no minimum with errors, if it is none.
    pub fn failure(&self) -> Option<&'static str> {
        match self.distance {
            None => Some(
                "the Hessian is not positive definite, so there are no errors; fix a parameter that the data cannot tell from another, or run chains",
            ),
            _ if !self.is_converged => {
                Some("-ln L was still falling when the search reached its limit")
            }
            _ => None,
        }
    }

    /// Why its errors may be poor.
    pub fn doubts(&self) -> Vec<String> {
        let (Some(distance), mut all) = (self.distance, Vec::new()) else { return Vec::new() };
        if self.is_linearised {
            all.push(
                "-ln L is not convex here, so the errors take each bin as linear in the parameters"
                    .into(),
            );
        }
        if distance > DOUBTFUL && self.is_converged {
            all.push(format!(
                "no step lowers -ln L, though its derivatives say that it could fall by {distance:.2}; it is not smooth here, so check the errors with chains"
            ));
        }
        all
    }
}

/// The places of some parameters, and how far each moves.
type Step = Vec<(usize, f64)>;

struct Search<'a> {
    analysis: &'a mut Analysis,
    goes_on: &'a mut dyn FnMut() -> bool,
    evaluations: u64,
    bounds: Vec<[f64; 2]>,
    /// The free parameters that move events.
    shifts: Vec<usize>,
    /// The lowest point so far.
    values: Vec<f64>,
    nll: f64,
    /// Each parameter's error while the others are held, as far as it is known.
    scales: Vec<f64>,
}

impl Search<'_> {
    fn gradient(&mut self, values: &[f64], with_shifts: bool) -> Result<(f64, Vec<f64>)> {
        if !(self.goes_on)() {
            return Err(AnalysisError::Stopped);
        }
        self.evaluations += 1;
        self.analysis.search_gradient(values, if with_shifts { &self.shifts } else { &[] })
    }

    /// The same, and moves there if it is lower.
    fn try_point(&mut self, values: Vec<f64>, with_shifts: bool) -> Result<(f64, Vec<f64>)> {
        let (nll, gradient) = self.gradient(&values, with_shifts)?;
        if nll < self.nll {
            (self.values, self.nll) = (values, nll);
        }
        Ok((if nll.is_nan() { f64::INFINITY } else { nll }, gradient))
    }

    /// `values`, with these parameters moved by so much, within their bounds.
    fn moved(&self, mut values: Vec<f64>, steps: impl Iterator<Item = (usize, f64)>) -> Vec<f64> {
        for (place, step) in steps {
            values[place] =
                (values[place] + step).clamp(self.bounds[place][0], self.bounds[place][1]);
        }
        values
    }

    fn along(&self, origin: &[f64], step: &Step, share: f64) -> Vec<f64> {
        self.moved(origin.to_vec(), step.iter().map(|&(place, own)| (place, share * own)))
    }

    fn descend(&mut self, origin: Vec<f64>, places: &[usize], with_shifts: bool) -> Result<()> {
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

    /// At the lowest point. It also renews the scales.
    fn curvature(&mut self, places: &[usize]) -> Result<Curvature> {
        let parameters = self.analysis.parameters();
        let bracket = |&place: &usize| {
            let step = match self.shifts.contains(&place) {
                true => self.analysis.shift_step * parameters[place].error,
                false => STEP * self.scales[place],
            };
            let [low, high] = self.bounds[place];
            (place, [-step, step].map(|step| (self.values[place] + step).clamp(low, high)))
        };
        let brackets: Vec<_> = places.iter().map(bracket).collect();
        let curvature = self.analysis.curvature(&self.values, &brackets, self.goes_on)?;
        self.evaluations += 2 * places.len() as u64;
        for (&place, own) in places.iter().zip(curvature.linear.iter().step_by(places.len() + 1)) {
            self.scales[place] = own.sqrt().recip().min(self.analysis.parameters()[place].error);
        }
        Ok(curvature)
    }

    /// The result at the lowest point, and steps from there: Newton's, and then one error along
    /// each shift, with the other parameters following it.
    fn conclude(&mut self, free: &[usize]) -> Result<(Minimum, Vec<Step>)> {
        let (Curvature { linear, rest }, values) = (self.curvature(free)?, self.values.clone());
        let (gradient, count) = (self.gradient(&values, true)?.1, values.len());
        let is_held = |place: usize| {
            let side = usize::from(gradient[place] < 0.0);
            let is_near =
                (values[place] - self.bounds[place][side]).abs() <= INSIDE * self.scales[place];
            is_near && gradient[place] != 0.0 && free.contains(&place)
        };
        let is_at_bound: Vec<_> = (0..count).map(is_held).collect();
        let acts = |i: usize| linear[i * free.len() + i] + rest[i * free.len() + i] != 0.0;
        let kept: Vec<_> = (0..free.len()).filter(|&i| !is_at_bound[free[i]] && acts(i)).collect();
        let places: Vec<_> = kept.iter().map(|&i| free[i]).collect();

        // A Gaussian with the Hessian as its covariance has the inverse in its gradient.
        let gaussian = |share: f64, damping: f64| {
            let elements = kept.iter().flat_map(|i| kept.iter().map(move |j| i * free.len() + j));
            let mut matrix: Vec<_> = elements.map(|it| linear[it] + share * rest[it]).collect();
            for (own, &place) in matrix.iter_mut().step_by(places.len() + 1).zip(&places) {
                let error = self.analysis.parameters()[place].error;
                *own += damping / (error * error);
            }
            let names = places.iter().map(usize::to_string).collect();
            Prior::new(names, vec![0.0; places.len()], &matrix).ok()
        };
        // Damping keeps the step short where the data hardly constrain a parameter.
        let (damped, whole) = (gaussian(0.0, 1.0), gaussian(1.0, 0.0));
        let solve = |force: &dyn Fn(usize) -> f64| -> Step {
            let mut solved = Vec::new();
            if let Some(damped) = &damped {
                damped.nll(places.iter().map(|&it| force(it)), &mut solved);
                damped.to_gradient(&mut solved);
            }
            places.iter().copied().zip(solved).collect()
        };
        let mut steps = vec![solve(&|place| -gradient[place])];
        for &shift in &self.shifts {
            let column = solve(&|place| (place == shift).into());
            if let Some(&(_, variance)) = column.iter().find(|own| own.0 == shift) {
                steps.push(column.iter().map(|&(it, own)| (it, own / variance.sqrt())).collect());
            }
        }
        let (is_linearised, gaussian) = (whole.is_none(), whole.or_else(|| gaussian(0.0, 0.0)));
        let (mut covariance, mut distance) = (vec![f64::NAN; count * count], None);
        if let Some(gaussian) = gaussian {
            let mut solved = Vec::new();
            for &row in &places {
                gaussian.nll(places.iter().map(|&it| f64::from(it == row)), &mut solved);
                gaussian.to_gradient(&mut solved);
                places
                    .iter()
                    .zip(&solved)
                    .for_each(|(it, own)| covariance[row * count + it] = *own);
            }
            distance =
                Some(gaussian.nll(places.iter().map(|&it| -gradient[it]), &mut solved) + 0.0);
        }
        let errors = (0..count).map(|it| covariance[it * count + it].sqrt()).collect();
        let values = self
            .analysis
            .parameters()
            .iter()
            .zip(values)
            .map(|(own, it)| own.wrapped(it))
            .collect();
        let (nll, evaluations) = (self.nll, self.evaluations);
        Ok((
            Minimum {
                values,
                nll,
                errors,
                covariance,
                is_at_bound,
                is_linearised,
                distance,
                is_converged: distance.is_some_and(|distance| distance < CLOSE),
                evaluations,
            },
            steps,
        ))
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

impl Analysis {
    /// Finds the nearest minimum to the central values, within the bounds. `goes_on` is asked before
    /// each evaluation. Fails if every parameter is fixed.
    pub fn minimise(&mut self, goes_on: &mut dyn FnMut() -> bool) -> Result<Minimum> {
        let (mut free, shifts) = (self.free(), self.shifts());
        free.retain(|&place| {
            self.parameters()[place].bounds[0] < self.parameters()[place].bounds[1]
        });
        if free.is_empty() {
            return Err(AnalysisError::AllFixed);
        }
        let (shifts, smooth): (Vec<_>, Vec<_>) = free.iter().partition(|it| shifts.contains(it));
        let inner = |own: &crate::Parameter| {
            let gap = (INSIDE * own.error).min(own.bounds[1] / 4.0 - own.bounds[0] / 4.0);
            [own.bounds[0] + gap, own.bounds[1] - gap]
        };
        let mut search = Search {
            goes_on,
            evaluations: 0,
            shifts,
            bounds: self.parameters().iter().map(inner).collect(),
            values: self.central(),
            nll: f64::INFINITY,
            scales: self.parameters().iter().map(|own| own.error).collect(),
            analysis: self,
        };
        let start = search.moved(search.values.clone(), free.iter().map(|&it| (it, 0.0)));
        if !search.try_point(start.clone(), false)?.0.is_finite() {
            return Err(search.analysis.not_finite(&start));
        }
        search.curvature(&free)?;
        let (mut round, mut before) = (1, f64::INFINITY);
        // The jumps of the shifts end a line search early, so the others are finished alone.
        let is_mixed = !smooth.is_empty() && smooth.len() < free.len();
        loop {
            search.descend(search.values.clone(), &free, true)?;
            if is_mixed {
                search.descend(search.values.clone(), &smooth, false)?;
            }
            let (mut minimum, steps) = search.conclude(&free)?;
            minimum.is_converged |= before - minimum.nll < NO_GAIN;
            if minimum.is_converged || round == ROUNDS {
                return Ok(minimum);
            }
            // Newton's step strides over those jumps.
            let origin = search.values.clone();
            for share in [1.0, 0.5, 0.25, 0.1] {
                let values = search.along(&origin, &steps[0], share);
                if search.try_point(values.clone(), false)?.0.is_finite() && is_mixed {
                    search.descend(values, &smooth, false)?;
                }
                if minimum.nll - search.nll > NO_GAIN {
                    break;
                }
            }
            // They also make shallow pits, and inflate the curvature that Newton's step relies on.
            for step in steps.iter().filter(|_| smooth.len() < free.len()) {
                for share in STRIDES.into_iter().flat_map(|stride| [stride, -stride]) {
                    search.try_point(search.along(&origin, step, share), false)?;
                }
            }
            (round, before) = (round + 1, minimum.nll);
        }
    }
}
