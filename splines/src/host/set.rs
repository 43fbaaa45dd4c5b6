//! The splines of a set of events, in host memory.

use navray_core::Real;

use crate::host::error::SplineError;
use crate::kernel::cubic::Cubic;

/// What each event's weight is made of. It comes from a [`SplineSetBuilder`](crate::SplineSetBuilder)
/// or a [`SplineFile`](crate::SplineFile), and goes to a [`Reweighter`](crate::Reweighter) or a
/// [`Likelihood`](crate::Likelihood). Its coefficients are made in `f64` and kept as `R`.
#[derive(Clone, Debug, PartialEq)]
pub struct SplineSet<R> {
    pub(crate) parameters: Vec<String>,
    pub(crate) events: u32,
    pub(crate) series: Vec<Series<R>>,
}

/// Splines of one parameter that have the same knots. There is at least one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Series<R> {
    pub parameter: u32,
    /// Empty for straight lines, whose t is the parameter's value.
    pub knots: Vec<f64>,
    /// Whether a negative weight counts as 0.
    pub floored: bool,
    /// As \[spline\]\[segment\].
    pub cubics: Vec<Cubic<R>>,
    /// Those that respond, each once; in rising order if each has its own spline.
    pub events: Vec<u32>,
    /// The spline of each of them, unless each has its own.
    pub shared: Option<Vec<u32>>,
}

impl<R> Series<R> {
    pub fn segments(&self) -> usize {
        self.knots.len().max(2) - 1
    }

    pub fn splines(&self) -> usize {
        self.cubics.len() / self.segments()
    }

    /// Each event that responds, with its spline.
    pub fn responses(&self) -> impl Iterator<Item = (u32, u32)> {
        let spline = |i: usize| self.shared.as_ref().map_or(i as u32, |shared| shared[i]);
        self.events.iter().enumerate().map(move |(i, &event)| (event, spline(i)))
    }
}

impl<R: Copy> Series<R> {
    /// Puts splines that are not shared in the order of their events.
    pub fn sort(&mut self) {
        if !self.events.is_sorted() {
            let mut order: Vec<_> = self.responses().collect();
            order.sort_unstable();
            let splines: Vec<_> = self.cubics.chunks(self.segments()).collect();
            self.cubics = order.iter().flat_map(|&(_, i)| splines[i as usize]).copied().collect();
            self.events.sort_unstable();
        }
        self.cubics.shrink_to_fit();
    }
}

/// That an event's weight has a spline as a factor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Response {
    /// The event.
    pub event: usize,
    /// A place in [`SplineSet::parameters`].
    pub parameter: usize,
    /// A place among the weights of [`Per::Spline`](crate::Per::Spline).
    pub spline: usize,
}

/// One event's spline for one parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spline<'a, R> {
    /// The event.
    pub event: usize,
    /// A place in [`SplineSet::parameters`].
    pub parameter: usize,
    /// The knots' x. A straight line has none, and its t is the parameter's value.
    pub knots: &'a [f64],
    /// One for each segment.
    pub cubics: &'a [Cubic<R>],
    /// Whether a negative weight counts as 0.
    pub is_floored: bool,
}

/// The place of `name` in `names`, to which it is added if need be.
pub(crate) fn place_of(name: &str, names: &mut Vec<String>) -> u32 {
    let place = names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.into());
        names.len() - 1
    });
    place as u32
}

impl<R: Real> SplineSet<R> {
    /// The most events in a set, or in all the samples of a likelihood.
    pub(crate) const MOST_EVENTS: usize =
        crate::kernel::exact_sum::MOST_TERMS * navray_core::warp::LANES as usize;

    /// The parameters' names, in the order of a vector's values.
    pub fn parameters(&self) -> &[String] {
        &self.parameters
    }

    /// The number of events.
    pub fn events(&self) -> usize {
        self.events as usize
    }

    /// The number of splines. One that several events share counts once.
    pub fn splines(&self) -> usize {
        self.series.iter().map(Series::splines).sum()
    }

    /// Which event has which spline.
    pub fn responses(&self) -> impl Iterator<Item = Response> {
        let mut next = 0;
        self.series.iter().flat_map(move |series| {
            let (first, parameter) = (next, series.parameter as usize);
            next += series.splines();
            series.responses().map(move |(event, spline)| Response {
                event: event as usize,
                parameter,
                spline: first + spline as usize,
            })
        })
    }

    /// The same, with the splines' coefficients.
    pub fn each_spline(&self) -> impl Iterator<Item = Spline<'_, R>> {
        self.series.iter().flat_map(|series| {
            series.responses().map(|(event, spline)| Spline {
                event: event as usize,
                parameter: series.parameter as usize,
                knots: &series.knots,
                cubics: &series.cubics[spline as usize * series.segments()..][..series.segments()],
                is_floored: series.floored,
            })
        })
    }

    /// Adds a parameter whose value multiplies the weights of these events.
    pub fn add_normalisation(
        &mut self,
        name: &str,
        events: impl IntoIterator<Item = usize>,
    ) -> Result<(), SplineError> {
        if self.parameters.iter().any(|known| known == name) {
            return Err(SplineError::TwoParameters(name.into()));
        }
        let check =
            |event| SplineError::check_index("event", event, self.events()).map(|()| event as u32);
        let mut events = events.into_iter().map(check).collect::<Result<Vec<_>, _>>()?;
        events.sort_unstable();
        events.dedup();
        self.series.push(Series {
            parameter: place_of(name, &mut self.parameters),
            knots: Vec::new(),
            floored: false,
            cubics: vec![Cubic::line(R::ZERO, R::ONE)],
            shared: Some(vec![0; events.len()]),
            events,
        });
        Ok(())
    }

    /// The names of the parameters that no event responds to.
    pub fn idle_parameters(&self) -> Vec<&str> {
        let mut acts = vec![false; self.parameters.len()];
        for series in &self.series {
            acts[series.parameter as usize] |= !series.events.is_empty();
        }
        let idle = self.parameters.iter().zip(acts).filter(|&(_, acts)| !acts);
        idle.map(|(name, _)| name.as_str()).collect()
    }

    /// Takes a parameter's splines from all events but these, which are in rising order.
    pub fn restrict(&mut self, name: &str, events: &[usize]) {
        let is_own = |series: &&mut Series<R>| self.parameters[series.parameter as usize] == name;
        for series in self.series.iter_mut().filter(is_own) {
            let passes = |&(event, _): &(u32, u32)| events.binary_search(&(event as usize)).is_ok();
            let (kept, splines): (Vec<_>, Vec<_>) = series.responses().filter(passes).unzip();
            if series.shared.is_some() {
                series.shared = Some(splines);
            } else {
                let all: Vec<_> = series.cubics.chunks(series.segments()).collect();
                series.cubics = splines.iter().flat_map(|&i| all[i as usize]).copied().collect();
            }
            series.events = kept;
        }
        self.series.retain(|series| !series.cubics.is_empty());
    }

    /// Drops the other parameters, with their splines.
    pub(crate) fn retain_parameters(&mut self, is_kept: impl Fn(&str) -> bool) {
        let all = std::mem::take(&mut self.parameters);
        let place = |name: &String| is_kept(name).then(|| place_of(name, &mut self.parameters));
        let places: Vec<_> = all.iter().map(place).collect();
        self.series.retain_mut(|series| {
            places[series.parameter as usize].map(|place| series.parameter = place).is_some()
        });
    }

    /// Adds events that have no splines after these.
    pub fn add_events(&mut self, count: usize) -> Result<(), SplineError> {
        SplineError::check_count("events", count.saturating_add(self.events()), Self::MOST_EVENTS)?;
        self.events += count as u32;
        Ok(())
    }

    /// Adds another set's events after these, as for another oscillation channel. Parameters of the
    /// same name are the same.
    pub fn append(&mut self, other: Self) -> Result<(), SplineError> {
        let first = self.events;
        self.add_events(other.events())?;
        let places: Vec<_> =
            other.parameters.iter().map(|name| place_of(name, &mut self.parameters)).collect();
        for mut series in other.series {
            series.parameter = places[series.parameter as usize];
            series.events.iter_mut().for_each(|event| *event += first);
            self.series.push(series);
        }
        Ok(())
    }

    /// A set whose event `i` has the splines of this one's event `sources[i]`, or none. The splines
    /// are shared, not repeated. This is how events get the binned splines of their cells.
    pub fn select(&self, sources: &[Option<usize>]) -> Result<Self, SplineError> {
        SplineError::check_count("events", sources.len(), Self::MOST_EVENTS)?;
        let mut takers = vec![Vec::new(); self.events()];
        for (event, source) in sources.iter().enumerate() {
            if let &Some(source) = source {
                SplineError::check_index("event or cell", source, self.events())?;
                takers[source].push(event as u32);
            }
        }
        let series = self.series.iter().map(|series| {
            let responses = series.responses().flat_map(|(source, spline)| {
                takers[source as usize].iter().map(move |&event| (event, spline))
            });
            let (events, shared) = responses.unzip();
            let (knots, cubics) = (series.knots.clone(), series.cubics.clone());
            Series { knots, cubics, events, shared: Some(shared), ..*series }
        });
        let (parameters, events) = (self.parameters.clone(), sources.len() as u32);
        Ok(Self { parameters, events, series: series.collect() })
    }

    /// Checks that no event has two splines for one parameter.
    pub(crate) fn check_responses(&self) -> Result<(), SplineError> {
        let mut order: Vec<_> = self.series.iter().collect();
        order.sort_by_key(|series| series.parameter);
        // One more than the last parameter that each event was seen with.
        let mut seen = vec![0; self.events()];
        for &Series { parameter, ref events, .. } in order {
            for &event in events {
                SplineError::check_index("event", event as usize, self.events())?;
                if std::mem::replace(&mut seen[event as usize], parameter + 1) == parameter + 1 {
                    let parameter = self.parameters[parameter as usize].clone();
                    return Err(SplineError::TwoSplines { event, parameter });
                }
            }
        }
        Ok(())
    }
}
