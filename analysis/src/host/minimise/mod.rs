//! The minimum of -ln L, by basin's L-BFGS-B, and the errors from the curvature there.

mod minimum;
mod solver;

use navray_splines::Prior;

pub use self::minimum::Minimum;
use crate::host::analysis::Analysis;
use crate::host::curvature::Curvature;
use crate::host::error::{AnalysisError, Result};

/// Each round ends with a new Hessian, whose diagonal scales the next.
const ROUNDS: usize = 30;
/// The search ends once -ln L is estimated to be this close, or a round has lowered it by less than
/// the second.
const CLOSE: f64 = 1e-6;
const NO_GAIN: f64 = 1e-3;
/// The step of the Hessian's differences, in units of a parameter's error while the others are held.
const STEP: f64 = 0.05;
/// To get out of a pit, so many multiples of a step are tried each way, up to the second.
const STRIDES: i32 = 48;
const LONGEST_STRIDE: f64 = 8.0;
/// A shift's error is a tenth too small if this share of its weight is noise.
const NOISY: f64 = 0.2;
/// How far it keeps from a bound, in errors. At a mixing of 0 the gradient is infinite.
const INSIDE: f64 = 1e-9;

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

    /// Moves to the lowest of many points along a step, which are closest near the origin.
    fn sweep(&mut self, origin: &[f64], step: &Step) -> Result<()> {
        let stride =
            |it: i32| LONGEST_STRIDE * f64::from(it * it.abs()) / f64::from(STRIDES.pow(2));
        let points = (-STRIDES..=STRIDES).map(|it| self.along(origin, step, stride(it)));
        let points: Vec<_> = points.collect();
        let all = self.analysis.nll(&points.concat())?.into_iter().zip(points);
        match all.filter(|own| own.0.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, lowest)) => self.try_point(lowest, false).map(drop),
            None => Ok(()),
        }
    }

    /// The names of the shifts whose errors at the lowest point owe much to noise.
    fn noisy(&mut self, errors: &[f64]) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for &place in &self.shifts {
            if self.analysis.noise(&self.values, place)? * errors[place] * errors[place] > NOISY {
                names.push(self.analysis.parameters()[place].name.clone());
            }
        }
        Ok(names)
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
                noisy: Vec::new(),
                is_linearised,
                distance,
                is_converged: distance.is_some_and(|distance| distance < CLOSE),
                evaluations,
            },
            steps,
        ))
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
                minimum.noisy = search.noisy(&minimum.errors)?;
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
                search.sweep(&origin, step)?;
            }
            (round, before) = (round + 1, minimum.nll);
        }
    }
}
