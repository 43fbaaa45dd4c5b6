//! MaCh3's saved monolith: the coefficients of every event's splines, in single precision.

use std::path::Path;

use navray_core::Real;
use navray_io::files::FileError;
use navray_io::root::{Branch, Fault, Number, RootFile, Tree};

use super::{FileKind, SplineFile};
use crate::host::error::SplineError;
use crate::host::interpolation::{Interpolation, Interpolator, check_knots};
use crate::host::limits;
use crate::host::parameter::Parameter;
use crate::host::set::{Series, SplineSet};
use crate::kernel::cubic::Cubic;

pub struct Reader<'a> {
    pub path: &'a Path,
    pub root: &'a RootFile<'a>,
}

impl Reader<'_> {
    pub fn branch<T>(
        &self,
        tree: &str,
        branch: &str,
        read: impl FnOnce(&Branch) -> Result<T, Fault>,
    ) -> Result<T, FileError> {
        let find = || {
            let found =
                Tree::read(self.root, self.root.key(tree).ok_or("the file has no such tree")?)?;
            read(found.branch(branch).ok_or("the file has no such branch")?)
        };
        find().map_err(|cause| FileError::at(self.path, format_args!("{tree}/{branch}"), cause))
    }

    pub fn setting<T: Number>(&self, name: &str) -> Result<T, FileError> {
        self.branch("Settings", name, |branch| {
            Ok(*branch.numbers(self.root)?.first().ok_or("it has no entry")?)
        })
    }

    fn array<T: Number>(&self, name: &str) -> Result<Vec<T>, FileError> {
        self.branch("SplineTree", name, |branch| branch.vectors(self.root))
    }

    /// The x of each parameter's knots; none if no event responds to it.
    fn knots(&self) -> Result<Vec<Vec<f64>>, FileError> {
        let counts: Vec<i32> = self.branch("FastSplineInfoTree", "nPts", |branch| {
            let counts = branch.numbers(self.root)?;
            limits::check_parameters(counts.len()).map_err(|cause| cause.to_string())?;
            Ok(counts)
        })?;
        let (x, pitch) =
            (self.array::<f32>("coeff_x")?, self.setting::<u32>("_max_knots")? as usize);
        let row = |(parameter, &count): (usize, &i32)| {
            let count = usize::try_from(count).unwrap_or(0);
            let row =
                x.get(parameter * pitch..(parameter + 1) * pitch).and_then(|row| row.get(..count));
            let fault = || {
                FileError::at(
                    self.path,
                    "SplineTree/coeff_x",
                    format!("parameter {parameter} lacks some of its {count} knots"),
                )
            };
            Ok(row.ok_or_else(fault)?.iter().map(|&x| x.into()).collect())
        };
        counts.iter().enumerate().map(row).collect()
    }
}

pub fn read<R: Real>(
    path: &Path,
    root: &RootFile<'_>,
    parameters: Option<&[Parameter]>,
) -> Result<SplineFile<R>, FileError> {
    let reader = Reader { path, root };
    if reader.setting::<u32>("NTF1_valid")? > 0 {
        let cause = "a monolith does not record which parameter each linear function (TF1) belongs to; \
                     use the tree of graphs that it was made from";
        return Err(FileError::at(path, "Monolith_TF1", cause));
    }
    let knots = reader.knots()?;
    let configured = parameters.is_some();
    let parameters = match parameters {
        Some(given) => {
            check_parameters(given, &knots).map_err(|cause| FileError::new(path, cause))?
        }
        None => (0..knots.len())
            .map(|i| Parameter::new(i.to_string(), Interpolation::TSpline3))
            .collect(),
    };
    let events = reader.setting::<u32>("NEvents")?;
    let spans: Vec<[u32; 2]> = reader.branch("EventInfo", "cpu_nParamPerEvent", |branch| {
        let spans = branch.numbers(root)?.as_chunks().0.to_vec();
        SplineError::check_length("events", spans.len(), events as usize)
            .map_err(|cause| cause.to_string())?;
        Ok(spans)
    })?;
    let arrays = Arrays {
        coefficients: reader.array("coeff_many")?,
        first_knots: reader.array("nKnots_arr")?,
        owners: reader.array("paramNo_arr")?,
    };
    let series =
        arrays.split(&spans, knots).map_err(|cause| FileError::at(path, "SplineTree", cause))?;
    let mut is_as_configured = true;
    for series in series.iter().filter(|_| configured) {
        let parameter = &parameters[series.parameter as usize];
        is_as_configured &= check_bounds(parameter, series)
            .and_then(|()| check_interpolation(parameter, series))
            .map_err(|cause| FileError::new(path, cause))?;
    }
    let names = parameters.iter().map(|parameter| parameter.name.clone()).collect();
    let splines = SplineSet { parameters: names, events, series };
    splines.check_responses().map_err(|cause| FileError::at(path, "SplineTree", cause))?;
    let mut file = SplineFile::new(FileKind::Monolith, splines, parameters);
    file.notes.extend(
        (!is_as_configured).then(|| {
            "some of the monolith's cubics are not those that navray would make, and are used as saved".into()
        }),
    );
    Ok(file)
}

/// Whether the configured interpolation gives all the saved cubics. Some may rightly differ: a stored
/// TSpline3 has its own ends, and rounding can tip Akima's slopes. So this fails if they should be
/// straight and are not, or if another interpolation gives more of them.
fn check_interpolation<R: Real>(parameter: &Parameter, series: &Series<R>) -> Result<bool, Fault> {
    let Parameter { name, interpolation, .. } = parameter;
    let own = misfits(*interpolation, series);
    if own == 0 {
        return Ok(true);
    }
    let best = Interpolation::ALL.into_iter().map(|other| (misfits(other, series), other));
    let saved = match best.min_by_key(|&(count, _)| count) {
        Some((count, other)) if count < own => format!("{other:?}"),
        _ if matches!(interpolation, Interpolation::Linear | Interpolation::LinearFunc) => {
            "curved".into()
        }
        _ => return Ok(false),
    };
    Err(format!(
        "parameter {name} was saved with {saved} splines, but the configuration has {interpolation:?}"
    ))
}

/// The number of splines that this interpolation of their knots does not give.
fn misfits<R: Real>(interpolation: Interpolation, series: &Series<R>) -> usize {
    /// Of the largest knot; well above the rounding of single precision.
    const TOLERANCE: f64 = 1e-4;
    let at = |Cubic { y, b, c, d }: Cubic<f64>, t: f64| y + t * (b + t * (c + t * d));
    let widths: Vec<_> = series.knots.windows(2).map(|x| x[1] - x[0]).collect();
    let (mut interpolator, mut y) = (Interpolator::default(), Vec::new());
    let fits = |saved: &[Cubic<R>]| {
        y.clear();
        y.extend(saved.iter().map(|cubic| cubic.y.to_f64()));
        y.extend(saved.last().zip(widths.last()).map(|(last, &width)| at(last.cast(), width)));
        let most = TOLERANCE * y.iter().fold(0.0, |most: f64, y| most.max(y.abs()));
        interpolator.cubics(interpolation, &series.knots, &y).is_ok_and(|made| {
            made.zip(saved).zip(&widths).all(|((made, saved), width)| {
                let places = [width / 3.0, 2.0 * width / 3.0];
                places.into_iter().all(|t| (at(made, t) - at(saved.cast(), t)).abs() <= most)
            })
        })
    };
    series.cubics.chunks(series.segments()).map(fits).filter(|fits| !fits).count()
}

/// The cubics cannot be made again with other bounds, so they must keep those that are configured.
fn check_bounds<R: Real>(parameter: &Parameter, series: &Series<R>) -> Result<(), Fault> {
    let low = parameter.lowest_knot.unwrap_or(f64::NEG_INFINITY) as f32;
    let high = parameter.highest_knot.unwrap_or(f64::INFINITY) as f32;
    match series
        .cubics
        .iter()
        .map(|cubic| cubic.y.to_f64() as f32)
        .find(|y| !(low..=high).contains(y))
    {
        Some(y) => Err(format!(
            "parameter {} was saved with a knot of {y}, but the configuration bounds them from {low} to {high}",
            parameter.name
        )),
        None => Ok(()),
    }
}

/// A monolith keeps only the number of its parameters and their knots, so only those can be checked.
fn check_parameters(given: &[Parameter], knots: &[Vec<f64>]) -> Result<Vec<Parameter>, Fault> {
    if given.len() != knots.len() {
        return Err(format!(
            "it was saved with {} parameters, but the configuration has {}",
            knots.len(),
            given.len()
        ));
    }
    for (Parameter { name, knots: now, .. }, saved) in given.iter().zip(knots) {
        let close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-5 * a.abs().max(b.abs()).max(1e-3);
        let same = now.len() == saved.len() && now.iter().zip(saved).all(close);
        if !(same || now.is_empty() || saved.is_empty()) {
            let saved: Vec<_> = saved.iter().map(|&x| x as f32).collect();
            return Err(format!(
                "parameter {name} was saved with knots {saved:?}, but the configuration has {now:?}"
            ));
        }
    }
    Ok(given.to_vec())
}

struct Arrays {
    /// As \[knot\]\[y, b, c, d\].
    coefficients: Vec<f32>,
    first_knots: Vec<u32>,
    /// The parameter of each spline.
    owners: Vec<u16>,
}

impl Arrays {
    /// Regroups by parameter. Each span is an event's number of splines, then its first.
    fn split<R: Real>(
        &self,
        spans: &[[u32; 2]],
        knots: Vec<Vec<f64>>,
    ) -> Result<Vec<Series<R>>, Fault> {
        // Parts that overlap would let a small file give any number of cubics.
        if !self.first_knots.is_sorted() {
            return Err("the splines' first knots (nKnots_arr) do not rise".into());
        }
        let mut taken = vec![false; self.owners.len()];
        let empty = |(knots, parameter)| Series {
            parameter,
            knots,
            floored: false,
            cubics: Vec::new(),
            events: Vec::new(),
            shared: None,
        };
        let mut all: Vec<Series<R>> = knots.into_iter().zip(0..).map(empty).collect();
        for (&[count, first], event) in spans.iter().zip(0..) {
            for spline in first as usize..first as usize + count as usize {
                if taken.get_mut(spline).is_some_and(|taken| std::mem::replace(taken, true)) {
                    return Err(format!("event {event}: spline {spline} is an earlier event's"));
                }
                self.append(spline, event, &mut all)
                    .map_err(|cause| format!("event {event}: {cause}"))?;
            }
        }
        all.retain(|series| !series.events.is_empty());
        all.iter()
            .try_for_each(|series| check_knots(&series.knots))
            .map_err(|cause| cause.to_string())?;
        Ok(all)
    }

    fn append<R: Real>(
        &self,
        spline: usize,
        event: u32,
        all: &mut [Series<R>],
    ) -> Result<(), Fault> {
        let (knots, _) = self.coefficients.as_chunks::<4>();
        let (&owner, &first) = (self.owners.get(spline).zip(self.first_knots.get(spline)))
            .ok_or("its splines are missing")?;
        let series = all
            .get_mut(usize::from(owner))
            .ok_or_else(|| format!("there is no parameter {owner}"))?;
        let end = self.first_knots.get(spline + 1).map_or(knots.len(), |&next| next as usize);
        let own = knots.get(first as usize..end).unwrap_or_default();
        if own.len() != series.knots.len() || own.len() < 2 {
            let (found, expected) = (own.len(), series.knots.len());
            return Err(format!(
                "its spline for parameter {owner} has {found} knots, but x is stored for {expected}"
            ));
        }
        // The last knot begins no segment, and its coefficients may be anything.
        for &[y, b, c, d] in &own[..own.len() - 1] {
            let cubic = Cubic { y, b, c, d };
            if !cubic.is_finite() {
                return Err(SplineError::NotFinite.to_string());
            }
            series.cubics.push(cubic.cast());
        }
        series.events.push(event);
        Ok(())
    }
}
