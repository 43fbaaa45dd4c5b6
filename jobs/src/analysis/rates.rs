//! `navray analyse rates`.

use std::collections::BTreeMap;

use anyhow::Result;
use navray_analysis::{Analysis, Rate};
use navray_draw::report::Section;
use navray_io::table::Kind::{F64, Text, U32};

use super::config::{Run, table};
use super::report::{aligned, as_json};
use crate::summary::Summary;

/// Each bin's sample, and its number there.
fn bins(analysis: &Analysis) -> Vec<(String, u32)> {
    let samples = analysis.samples().iter();
    samples.flat_map(|own| (0..own.bins.len() as u32).map(|bin| (own.title.clone(), bin))).collect()
}

pub fn run(run: &mut Run<'_>, mut summary: Summary) -> Result<Summary> {
    let columns = [("sample", Text), ("bin", U32), ("mc", F64), ("squares", F64), ("data", F64)];
    let (out, central) = (table(&run.config.out, columns)?, run.analysis.central());
    let (histogram, bins) = (run.analysis.histogram(&central)?, bins(&run.analysis));
    if let Some(mut out) = out {
        let data = run.analysis.data();
        out.append(bins.len(), |bin, cells| {
            let numbers = [histogram[bin].sum, histogram[bin].squares, data[bin]];
            cells.text(&bins[bin].0).integer(bins[bin].1).reals(numbers).end_row();
        })?;
        out.finish()?;
    }
    write_variations(run, &bins)?;

    let (rates, samples) = (run.analysis.rates(&central)?, run.analysis.samples());
    let total: f64 = histogram.iter().map(|bin| bin.sum).sum();
    summary = summary.with_text("rate", total, format!("{total:.4}"));
    type Part = fn(&Rate) -> usize;
    let parts: [(_, _, Part); 3] = [
        ("by_sample", "sample", |_| 0),
        ("by_channel", "channel", |rate| rate.channel),
        ("by_mode", "mode", |rate| rate.mode),
    ];
    for (key, heading, part) in parts {
        let mut sums = BTreeMap::new();
        rates
            .iter()
            .for_each(|own| *sums.entry((own.sample, part(own))).or_insert(0.0) += own.events);
        let name = |(sample, part): (usize, usize)| {
            let own = &samples[sample];
            match heading {
                "channel" => format!("{}/{}", own.title, own.channels[part]),
                "mode" => {
                    format!("{}/{}", own.title, own.modes.get(part).map_or("unlisted", |it| it))
                }
                _ => own.title.clone(),
            }
        };
        let rows: Vec<_> = sums.into_iter().map(|(key, events)| (name(key), [events])).collect();
        let cells = rows.iter().map(|(name, [events])| vec![name.clone(), format!("{events:.4}")]);
        let table: Vec<_> = [vec![heading.into(), "mc".into()]].into_iter().chain(cells).collect();
        summary = summary.with_text(key, as_json([heading, "mc"], &rows), aligned(&table[1..]));
        let note = "The events that are predicted in the bins, at the central values.".into();
        let heading = format!("Rates by {heading}");
        run.report.sections.push(Section { heading, note, table, charts: Vec::new() });
    }
    run.report.verdict.1 = "The prediction at the central values.".into();
    run.report.figures.push(("predicted events", format!("{total:.2}")));
    Ok(summary)
}

fn write_variations(run: &mut Run<'_>, bins: &[(String, u32)]) -> Result<()> {
    let names = ["parameter", "sigma", "value", "sample", "bin", "mc"];
    let columns = names.into_iter().zip([Text, F64, F64, Text, U32, F64]);
    let Some(mut out) = table(&run.config.variations, columns)? else { return Ok(()) };
    let places = run.analysis.varied()?;
    run.observer.begin("parameters", Some(places.len() as u64));
    for place in places {
        for own in run.analysis.variations(place)? {
            let name = &run.analysis.parameters()[place].name;
            out.append(bins.len(), |bin, cells| {
                cells.text(name).reals([own.sigma, own.value]).text(&bins[bin].0);
                cells.integer(bins[bin].1).real(own.bins[bin]).end_row();
            })?;
        }
        run.observer.advance(1)?;
    }
    Ok(out.finish()?)
}
