//! Makes a set from knots.

use std::collections::{HashMap, HashSet};

use navray_core::Real;

use crate::host::binning::Binning;
use crate::host::error::SplineError;
use crate::host::interpolation::{Interpolation, Interpolator, check_knots};
use crate::host::limits;
use crate::host::parameter::Parameter;
use crate::host::set::{Series, SplineSet};
use crate::kernel::cubic::Cubic;

/// A binned spline whose knots are all this close to 1 counts as exactly 1.
const FLAT: f64 = 1e-5;

/// Collects splines, in any order. Each may have knots of its own, but those of one parameter are
/// quickest to evaluate if they have the same x.
pub struct SplineSetBuilder<R> {
    parameters: Vec<Parameter>,
    set: SplineSet<R>,
    binned: bool,
    /// The series with each parameter and the bits of each x.
    by_knots: HashMap<(usize, Vec<u64>), usize>,
    /// For each parameter, the series that it last used.
    latest: Vec<Option<usize>>,
    interpolator: Interpolator,
    bounded: Vec<f64>,
    cubics: Vec<Cubic<R>>,
}

impl<R: Real> SplineSetBuilder<R> {
    /// Starts a set in which each of `events` may have a spline for each parameter.
    pub fn new(events: usize, parameters: &[Parameter]) -> Result<Self, SplineError> {
        SplineError::check_count("events", events, SplineSet::<R>::MOST_EVENTS)?;
        let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.clone()).collect();
        let mut known = HashSet::new();
        if let Some(name) = names.iter().find(|name| !known.insert(*name)) {
            return Err(SplineError::TwoParameters(name.clone()));
        }
        Ok(Self {
            parameters: parameters.to_vec(),
            set: SplineSet { parameters: names, events: events as u32, series: Vec::new() },
            binned: false,
            by_knots: HashMap::new(),
            latest: vec![None; parameters.len()],
            interpolator: Interpolator::default(),
            bounded: Vec::new(),
            cubics: Vec::new(),
        })
    }

    /// Starts a set whose "events" are the cells of `binning`, under MaCh3's rules for binned
    /// splines: a negative weight counts as 0, and a spline within 10⁻⁵ of 1 at every knot as 1.
    pub fn binned(binning: &Binning, parameters: &[Parameter]) -> Result<Self, SplineError> {
        Ok(Self { binned: true, ..Self::new(binning.cells(), parameters)? })
    }

    /// Adds an event's spline, from its weights `y` at the parameter's values `x`.
    pub fn add(
        &mut self,
        event: usize,
        parameter: usize,
        x: &[f64],
        y: &[f64],
    ) -> Result<(), SplineError> {
        self.add_fitted(event, parameter, x, y, &[])
    }

    /// Adds the splines of many events. `y` has a row for each, as long as `x`.
    pub fn add_all(
        &mut self,
        events: &[usize],
        parameter: usize,
        x: &[f64],
        y: &[f64],
    ) -> Result<(), SplineError> {
        check_knots(x)?;
        SplineError::check_length("y values", y.len(), events.len() * x.len())?;
        (events.iter().zip(y.chunks(x.len())))
            .try_for_each(|(&event, y)| self.add(event, parameter, x, y))
    }

    /// As [`add`](Self::add), but takes the cubics that ROOT fitted, if there are any and the
    /// parameter asks for no others: they may have end conditions of their own.
    pub(crate) fn add_fitted(
        &mut self,
        event: usize,
        parameter: usize,
        x: &[f64],
        y: &[f64],
        fitted: &[Cubic<f64>],
    ) -> Result<(), SplineError> {
        SplineError::check_index("parameter", parameter, self.parameters.len())?;
        SplineError::check_index("event", event, self.set.events())?;
        check_knots(x)?;
        SplineError::check_length("y values", y.len(), x.len())?;
        if self.binned && y.iter().all(|y| (y - 1.0).abs() <= FLAT) {
            return Ok(());
        }
        let rules = &self.parameters[parameter];
        let (interpolation, mut knots) = (rules.interpolation, x);
        self.bounded.clear();
        self.bounded.extend(y.iter().map(|&y| rules.bounded(y)));
        self.cubics.clear();
        if interpolation == Interpolation::TSpline3 && !fitted.is_empty() && self.bounded == y {
            self.cubics.extend(fitted.iter().map(|cubic| cubic.cast()));
        } else {
            let cubics = self.interpolator.cubics(interpolation, x, &self.bounded)?;
            if interpolation == Interpolation::LinearFunc {
                self.cubics.extend(cubics.map(|line| Cubic::line(line.at(-x[0]), line.b).cast()));
                knots = &[];
            } else {
                self.cubics.extend(cubics.map(Cubic::cast));
            }
        }
        if !self.cubics.iter().all(|cubic| cubic.is_finite()) {
            return Err(SplineError::NotFinite);
        }
        let series = self.series_with(parameter, knots);
        let Series { events, cubics, .. } = &mut self.set.series[series];
        SplineError::reserve("splines", events, 1)?;
        SplineError::reserve("segments", cubics, self.cubics.len())?;
        events.push(event as u32);
        cubics.extend(&self.cubics);
        Ok(())
    }

    fn series_with(&mut self, parameter: usize, knots: &[f64]) -> usize {
        let all = &mut self.set.series;
        if let Some(latest) = self.latest[parameter].filter(|&latest| all[latest].knots == knots) {
            return latest;
        }
        let key = (parameter, knots.iter().map(|x| x.to_bits()).collect());
        let series = *self.by_knots.entry(key).or_insert_with(|| {
            all.push(Series {
                parameter: parameter as u32,
                knots: knots.to_vec(),
                floored: self.binned,
                cubics: Vec::new(),
                events: Vec::new(),
                shared: None,
            });
            all.len() - 1
        });
        *self.latest[parameter].insert(series)
    }

    /// As [`finish`](Self::finish), for a file that does not list its events, but implies their number.
    pub(crate) fn finish_with(mut self, events: usize) -> Result<SplineSet<R>, SplineError> {
        self.set.events = events as u32;
        limits::check_events(&self.set)?;
        self.finish()
    }

    /// The set. Fails if an event was given two splines for one parameter.
    pub fn finish(mut self) -> Result<SplineSet<R>, SplineError> {
        // Factors are then multiplied in the parameters' order, whatever order they came in.
        self.set.series.sort_by_key(|series| series.parameter);
        self.set.series.iter_mut().for_each(Series::sort);
        self.set.check_responses()?;
        Ok(self.set)
    }
}
