//! What the summary says of a run.

use serde_json::{Map, json};

use crate::command::summary::Summary;
use crate::navigation::Status;
use crate::optics::{Flag, HistoryCounts, Settings, Totals};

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

    let summary = with_counts(summary.with("photons", tally.photons()), "fates", fates);
    let summary = with_counts(summary, "statuses", statuses)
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

/// Adds those counts that are not zero.
pub fn with_counts(
    summary: Summary,
    key: &'static str,
    counts: impl IntoIterator<Item = (&'static str, u64)>,
) -> Summary {
    let seen: Vec<_> = counts.into_iter().filter(|&(_, count)| count > 0).collect();
    let text: Vec<_> = seen.iter().map(|(name, count)| format!("{name} {count}")).collect();
    let map: Map<_, _> =
        seen.into_iter().map(|(name, count)| (name.into(), count.into())).collect();
    summary.with_text(key, map, text.join(", "))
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
