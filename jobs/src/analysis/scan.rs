//! `navray analyse scan`.

use std::time::Instant;

use anyhow::Result;
use navray_analysis::ScanPoint;
use navray_draw::report::{Chart, Curve, Section, Stroke};
use navray_io::table::Kind::{F64, Text};

use super::config::{Run, table};
use crate::summary::Summary;

pub fn run(run: &mut Run<'_>, summary: Summary) -> Result<Summary> {
    let Run { config, analysis, observer, report, .. } = run;
    let columns = [("parameter", Text), ("value", F64), ("sample_nll", F64), ("prior_nll", F64)];
    let mut out = table(&config.out, columns)?;
    let places = match &config.parameter[..] {
        [] => analysis.scanned()?,
        names => names.iter().map(|name| analysis.parameter(name)).collect::<Result<_, _>>()?,
    };
    observer.begin("parameters", Some(places.len() as u64));
    let (start, mut points, mut charts) = (Instant::now(), 0, Vec::new());
    for &place in &places {
        let scan = analysis.scan(place, config.points)?;
        let name = &analysis.parameters()[place].name;
        if let Some(out) = &mut out {
            out.append(scan.len(), |point, cells| {
                let ScanPoint { value, sample_nll, prior_nll, .. } = scan[point];
                cells.text(name).reals([value, sample_nll, prior_nll]).end_row();
            })?;
        }
        let curve = |name: &str, height: fn(&ScanPoint) -> f64| Curve {
            name: name.into(),
            stroke: Stroke::Line,
            x: scan.iter().map(|point| point.value).collect(),
            y: scan.iter().map(height).collect(),
        };
        if config.report.is_some() {
            let curves =
                vec![curve("samples", |it| it.sample_nll), curve("prior", |it| it.prior_nll)];
            charts.push(Chart { labels: [name.clone(), "−ln L".into()], curves });
        }
        points += scan.len() as u64;
        observer.advance(1)?;
    }
    let time = start.elapsed();
    out.map(|out| out.finish()).transpose()?;

    let note = "The other parameters are at their central values.".into();
    report.sections.push(Section { heading: "Scans".into(), note, table: Vec::new(), charts });
    report.verdict.1 = "−ln L along one parameter at a time.".into();
    report.figures.push(("scans", places.len().to_string()));
    Ok(summary.with("scans", places.len()).with("points", points).with_time(time, points))
}
