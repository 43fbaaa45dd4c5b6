//! The page of an analysis, and the tables that it shares with the summary.

use anyhow::Result;
use navray_analysis::Sample;
use navray_device::Device;
use navray_draw::report::{Chart, Curve, Page, Section, Stroke};
use serde_json::{Map, Value};

use super::config::Run;

/// What an action has to show.
#[derive(Default)]
pub struct Report {
    pub verdict: (Option<bool>, String),
    pub figures: Vec<(&'static str, String)>,
    pub sections: Vec<Section>,
    /// A vector whose spectra are shown beside the central ones, with its name.
    pub fitted: Option<(&'static str, Vec<f64>)>,
}

impl Report {
    pub fn html(run: &mut Run<'_>, device: &Device) -> Result<String> {
        let Self { verdict, mut figures, mut sections, fitted } = std::mem::take(&mut run.report);
        let (analysis, inputs, mut spectra) = (&mut run.analysis, &run.config.inputs, Vec::new());
        for (name, values) in [("central values", analysis.central())].into_iter().chain(fitted) {
            let bins = analysis.histogram(&values)?.iter().map(|bin| bin.sum).collect();
            spectra.push((name, Stroke::Steps, bins));
        }
        let name = if inputs.data.is_some() { "data" } else { "Asimov data" };
        spectra.push((name, Stroke::Dots, analysis.data().to_vec()));
        let charts = analysis.samples().iter().flat_map(|own| projections(own, &spectra)).collect();
        let note = "A sample with several axes is summed over all but one.".into();
        sections.insert(0, Section { heading: "Spectra".into(), note, table: Vec::new(), charts });

        let counts =
            [("samples", analysis.samples().len()), ("free parameters", analysis.free().len())];
        figures.splice(..0, counts.map(|(name, count)| (name, count.to_string())));
        let title = inputs.fit.file_name().unwrap_or_default().to_string_lossy();
        let page = Page::analysis(&title, verdict, figures, &sections)
            .with_fact("fit", inputs.fit.display())
            .with_fact("branches", inputs.branches.display())
            .with_fact("device", device);
        Ok(run.warnings.iter().fold(page, |page, own| page.with_fact("warning", own)).html())
    }
}

/// A chart for each axis, or one by the bins' numbers if they are no grid.
fn projections(sample: &Sample, spectra: &[(&str, Stroke, Vec<f64>)]) -> Vec<Chart> {
    let axes: Vec<_> = match sample.is_grid {
        true => sample.axes.iter().map(|own| (own.variable.as_str(), own.edges.clone())).collect(),
        false => vec![("bin", (0..=sample.bins.len()).map(|edge| edge as f64).collect())],
    };
    let mut stride = 1;
    let chart = |(variable, x): (&str, Vec<f64>)| {
        let count = x.len() - 1;
        let curve = |(name, stroke, all): &(&str, Stroke, Vec<f64>)| {
            let mut y = vec![0.0; count];
            all[sample.bins.clone()]
                .iter()
                .enumerate()
                .for_each(|(bin, it)| y[bin / stride % count] += it);
            Curve { name: (*name).into(), stroke: *stroke, x: x.clone(), y }
        };
        let curves = spectra.iter().map(curve).collect();
        stride *= count;
        Chart {
            labels: [format!("{}: {variable}", sample.title), "events in a bin".into()],
            curves,
        }
    };
    axes.into_iter().map(chart).collect()
}

/// A number to the third digit of its error.
pub fn rounded(number: f64, error: f64) -> String {
    let decimals = if error > 0.0 { (2.0 - error.log10().floor()).clamp(0.0, 17.0) } else { 6.0 };
    if number.is_nan() { "-".into() } else { format!("{number:.*}", decimals as usize) }
}

/// Rows of text, with the first column to the left and the others to the right.
pub fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).filter_map(width).collect();
    let line = |row: &Vec<String>| {
        let others =
            row.iter().zip(&widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}"));
        format!("{:1$}", row[0], widths[0]) + &others.collect::<String>()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// An object for each row. The first heading is that of their names.
pub fn as_json<const N: usize>(
    headings: impl IntoIterator<Item = &'static str> + Copy,
    rows: &[(String, [f64; N])],
) -> Vec<Map<String, Value>> {
    let object = |(name, numbers): &(String, [f64; N])| {
        let cells = [name.as_str().into()].into_iter().chain(numbers.map(Value::from));
        headings.into_iter().map(String::from).zip(cells).collect()
    };
    rows.iter().map(object).collect()
}
