//! Turns a stored run into splines: an event for each detected photon, and a parameter for each factor.

use std::path::Path;
use std::str::FromStr;

use anyhow::Result;
use navray_core::Real;
use navray_io::table::{Kind, TableWriter};
use navray_light::TimeBins;
use navray_light::calibration::{Arrival, Estimate, Parameter};
use navray_optics::model::TableName;
use navray_optics::process::Score;
use navray_splines::{Interpolation, SplineFile, SplineSetBuilder};
use serde_json::{Map, json};

use super::reach::Reach;
use super::reweight::by_parameter;
use crate::compute::Compute;
use crate::in_precision;
use crate::observer::Observer;
use crate::summary::Summary;
use crate::written::Written;

const USUAL_RANGE: [f64; 2] = [0.8, 1.25];
const WIDEST_RATIO: f64 = 100.0;
/// The most between two knots, in the logarithm of the factor.
const KNOT_SPACING: f64 = 0.08;
const LEAST_SEGMENTS: f64 = 4.0;

/// The least and the greatest factor on a table. It parses from `NAME:PROPERTY=LOW:HIGH`.
#[derive(Clone, Debug)]
pub struct FactorRange(TableName, [f64; 2]);

impl FromStr for FactorRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let (table, range) = text.rsplit_once('=')?;
            let (low, high) = range.split_once(':')?;
            let [low, high]: [f64; 2] = [low.parse().ok()?, high.parse().ok()?];
            (0.0 < low && low < high && high <= WIDEST_RATIO * low).then_some((table, [low, high]))
        };
        let (table, range) = parse().ok_or(format!(
            "give NAME:PROPERTY=LOW:HIGH, with factors above 0 that rise by at most {WIDEST_RATIO} times"
        ))?;
        Ok(Self(table.parse()?, range))
    }
}

/// All the photons of a run, and the knots that their splines will have.
pub struct SplineSource<'a> {
    parameters: &'a [Parameter],
    knots: Vec<Vec<f64>>,
    arrivals: Vec<Arrival>,
    scores: Vec<Score>,
}

impl<'a> SplineSource<'a> {
    pub fn new(parameters: &'a [Parameter], ranges: &[Written<FactorRange>]) -> Result<Self> {
        let given = by_parameter(parameters, ranges.iter().map(|it| (&it.0, it.1)))?;
        let knots_of = |(parameter, range): (&Parameter, Option<[f64; 2]>)| {
            let usual = USUAL_RANGE.map(|end| end.min(parameter.greatest.unwrap_or(end)));
            let [low, high] = range.unwrap_or(usual);
            parameter.weight_at(high).map(drop)?;
            let span = Real::ln(high / low);
            let segments = (span / KNOT_SPACING).ceil().max(LEAST_SEGMENTS);
            let knot = |k| low * Real::exp(span * f64::from(k) / segments);
            Ok((0..segments as u32).map(knot).chain([high]).collect())
        };
        let knots = parameters.iter().zip(given).map(knots_of).collect::<Result<_>>()?;
        Ok(Self { parameters, knots, arrivals: Vec::new(), scores: Vec::new() })
    }

    pub fn add(&mut self, arrivals: &[Arrival], scores: &[Score]) {
        self.arrivals.extend_from_slice(arrivals);
        self.scores.extend_from_slice(scores);
    }

    /// Each photon's score for one parameter.
    fn scores_for(&self, parameter: usize) -> impl Iterator<Item = Score> {
        self.scores.iter().copied().skip(parameter).step_by(self.parameters.len())
    }

    /// Fails if the run does not reach to the end of a range, and adds the ranges to the summary.
    pub fn check(&self, reach: &Reach<'_>, summary: Summary) -> Result<Summary> {
        let (mut facts, mut lines) = (Map::new(), Vec::new());
        for (k, (parameter, knots)) in self.parameters.iter().zip(&self.knots).enumerate() {
            let effective_at = |factor| {
                let (weight_of, mut sums) =
                    (parameter.weight_at(factor)?, Estimate { value: 0.0, squares: 0.0 });
                for (arrival, score) in self.arrivals.iter().zip(self.scores_for(k)) {
                    let weight = f64::from(arrival.weight) * weight_of(score);
                    (sums.value, sums.squares) =
                        (sums.value + weight, sums.squares + weight * weight);
                }
                let mut factors = vec![1.0; self.parameters.len()];
                factors[k] = factor;
                reach.check(&factors, sums.effective_photons())
            };
            let (name, [low, high]) = (&parameter.name, [knots[0], knots[knots.len() - 1]]);
            let [at_low, at_high] = [effective_at(low)?, effective_at(high)?];
            facts.insert(
                name.clone(),
                json!({"range": [low, high], "effective_photons": [at_low, at_high]}),
            );
            lines.push(format!(
                "{name}: {low:.4} to {high:.4}, with {at_low:.0} and {at_high:.0} effective photons"
            ));
        }
        Ok(summary.with_text("parameters", facts, lines.join("\n")))
    }

    /// A bin has the number of its row in the table of yields.
    pub fn write_events(&self, path: &Path, time_bins: Option<TimeBins>, scale: f64) -> Result<()> {
        let columns = [
            ("event", Kind::U64),
            ("bin", Kind::I32),
            ("base_weight", Kind::F64),
            ("sensor", Kind::I32),
            ("time", Kind::F64),
        ];
        let mut table = TableWriter::create(path, columns)?;
        table.append(self.arrivals.len(), |event, cells| {
            let Arrival { time, weight, sensor } = self.arrivals[event];
            let (own, count) = time_bins.map_or((0, 1), |bins| (bins.of(time), bins.count()));
            let bin = if own < count { i64::from(sensor * count + own) } else { -1 };
            cells.integer(event as u64).signed(bin).real(scale * f64::from(weight));
            cells.integer(sensor).real(time).end_row();
        })?;
        Ok(table.finish()?)
    }

    pub fn write_splines(
        &self,
        path: &Path,
        compute: &Compute,
        observer: &mut dyn Observer,
    ) -> Result<()> {
        in_precision!(compute, write_splines(self, path, observer))
    }
}

fn write_splines<R: Real>(
    source: &SplineSource<'_>,
    path: &Path,
    observer: &mut dyn Observer,
) -> Result<()> {
    let named = |it: &Parameter| navray_splines::Parameter::new(&it.name, Interpolation::TSpline3);
    let parameters: Vec<_> = source.parameters.iter().map(named).collect();
    let (mut builder, mut weights) =
        (SplineSetBuilder::<R>::new(source.arrivals.len(), &parameters)?, Vec::new());
    for (k, (parameter, knots)) in source.parameters.iter().zip(&source.knots).enumerate() {
        let at_knots =
            knots.iter().map(|&knot| parameter.weight_at(knot)).collect::<Result<Vec<_>, _>>()?;
        for (event, score) in source.scores_for(k).enumerate() {
            if score.amount != 0.0 || score.count != 0 {
                weights.clear();
                weights.extend(at_knots.iter().map(|weight_of| weight_of(score)));
                builder.add(event, k, knots, &weights)?;
            }
        }
        observer.advance(0)?;
    }
    Ok(SplineFile::from(builder.finish()?).save(path)?)
}
