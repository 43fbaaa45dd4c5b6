//! What the summary says of a run.

use navray_navigation::Status;
use navray_optics::{Flag, HistoryCounts, Settings, Totals};
use serde_json::json;

use crate::summary::Summary;

/// How many histories are listed.
const COMMONEST: usize = 10;

pub fn with_totals(summary: Summary, totals: &Totals, settings: &Settings) -> Summary {
    let tally = &totals.tally;
    let fates = Flag::ALL.map(|flag| (flag.name(), tally.fate(flag)));
    // Transport leaves a photon alive only at the limit on its flags.
    let name = |status: Status| if status == Status::Alive { "max_steps" } else { status.name() };
    let statuses = Status::ALL.iter().map(|&status| (name(status), tally.status(status)));
    let (fault, mean, weight) =
        (tally.first_fault(), tally.mean_interactions(), tally.detected_weight());
    let is_weighted = weight != tally.fate(Flag::Detected) as f64;

    let summary = summary
        .with("photons", tally.photons())
        .with_counts("fates", fates)
        .with_counts("statuses", statuses)
        .with_text(
            "first_fault",
            fault.map(|(row, status)| json!({"photon": row, "status": status.name()})),
            fault.map_or(String::new(), |(row, status)| format!("photon {row}: {status}")),
        )
        .with_text(
            "detected_weight",
            weight,
            if is_weighted { format!("{weight:.3}") } else { "".into() },
        )
        .with("hits", settings.hits.map(|_| totals.hits))
        .with_text("mean_interactions", mean, format_args!("{mean:.3}"));
    with_histories(summary, &totals.histories, tally.photons())
}

fn with_histories(summary: Summary, counts: &HistoryCounts, photons: u64) -> Summary {
    let (mut commonest, counted) = (counts.commonest(), counts.photons());
    commonest.truncate(COMMONEST);
    let share = |count: u64| 100.0 * count as f64 / counted as f64;
    let lines =
        commonest.iter().map(|(history, count)| format!("{:6.2}%  {history}", share(*count)));
    let note =
        (0 < counted && counted < photons).then(|| format!("of the first {counted} photons"));
    let rows = (commonest.iter())
        .map(|(history, count)| json!({"history": history.to_string(), "photons": count}));
    summary.with_text(
        "histories",
        json!({"counted": counted, "commonest": rows.collect::<Vec<_>>()}),
        lines.chain(note).collect::<Vec<_>>().join("\n"),
    )
}
