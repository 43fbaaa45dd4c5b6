//! `navray analyse minimise`.

use std::time::Instant;

use anyhow::Result;
use navray_draw::report::Section;
use navray_io::table::Kind::{F64, Text};
use navray_splines::some_of;

use super::config::{Run, table};
use super::report::{aligned, as_json, rounded};
use crate::summary::Summary;

pub fn run(run: &mut Run<'_>, summary: Summary) -> Result<Summary> {
    let Run { config, analysis, observer, report, warnings } = run;
    let names = ["parameter", "value", "error", "status", "central", "prior_error"];
    let out = table(&config.out, names.into_iter().zip([Text, F64, F64, Text, F64, F64]))?;
    let matrix =
        table(&config.covariance, [("parameter", Text), ("other", Text), ("covariance", F64)])?;

    observer.begin("evaluations", None);
    let (start, mut outcome) = (Instant::now(), Ok(()));
    let minimum = analysis.minimise(&mut || {
        outcome = observer.advance(1);
        outcome.is_ok()
    });
    let (minimum, time, all) = (outcome.and(Ok(minimum))??, start.elapsed(), analysis.parameters());
    let status = |place: usize| match minimum.errors[place].is_nan() {
        _ if all[place].is_fixed => "fixed",
        _ if minimum.is_at_bound[place] => "at_bound",
        true if minimum.distance.is_some() => "unconstrained",
        _ if minimum.noisy.contains(&all[place].name) => "noisy",
        _ => "free",
    };
    if let Some(mut out) = out {
        out.append(all.len(), |place, cells| {
            cells.text(&all[place].name).real(minimum.values[place]);
            match minimum.errors[place] {
                error if error.is_nan() => cells.missing(),
                error => cells.real(error),
            };
            cells.text(status(place)).reals([all[place].central, all[place].error]).end_row();
        })?;
        out.finish()?;
    }
    if let Some(mut matrix) = matrix {
        matrix.append(minimum.covariance.len(), |place, cells| {
            if !minimum.covariance[place].is_nan() {
                cells.text(&all[place / all.len()].name).text(&all[place % all.len()].name);
                cells.real(minimum.covariance[place]).end_row();
            }
        })?;
        matrix.finish()?;
    }

    for (word, cause) in
        [("at_bound", "a bound holds"), ("unconstrained", "-ln L does not depend on")]
    {
        let own: Vec<_> =
            (0..all.len()).filter(|&it| status(it) == word).map(|it| &all[it].name).collect();
        if !own.is_empty() {
            warnings
                .push(format!("there is no error where {cause} the parameter: {}", some_of(own)));
        }
    }
    warnings.extend(minimum.doubts());
    let failure = minimum.failure().map(String::from);

    let row =
        |place: usize| (all[place].name.clone(), [minimum.values[place], minimum.errors[place]]);
    let rows: Vec<_> = analysis.free().into_iter().map(row).collect();
    let mut table =
        vec![["parameter", "value", "error", "central", "status"].map(String::from).to_vec()];
    for place in analysis.free() {
        let scale = minimum.errors[place].min(all[place].error);
        let numbers = [minimum.values[place], minimum.errors[place], all[place].central];
        let [value, error, central] = numbers.map(|number| rounded(number, scale));
        table.push(vec![all[place].name.clone(), value, error, central, status(place).into()]);
    }
    let summary = summary
        .with("nll", minimum.nll)
        .with_text(
            "distance",
            minimum.distance,
            minimum.distance.map_or("".into(), |it| format!("{it:.1e}")),
        )
        .with_text("minimum", as_json(["parameter", "value", "error"], &rows), aligned(&table))
        .with("evaluations", minimum.evaluations)
        .with_time(time, minimum.evaluations);

    let note =
        "The errors are from the curvature of −ln L at this minimum. There may be others.".into();
    report.sections.push(Section { heading: "Minimum".into(), note, table, charts: Vec::new() });
    report.verdict =
        (Some(failure.is_none()), failure.clone().unwrap_or("A minimum was found.".into()));
    report.figures.push(("−ln L", format!("{:.3}", minimum.nll)));
    report.fitted = Some(("minimum", minimum.values));
    Ok(summary.with_failure(failure))
}
