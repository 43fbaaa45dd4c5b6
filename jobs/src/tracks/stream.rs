//! The way of tracks through a propagator into files.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use navray_core::Real;
use navray_geometry::GeometryIds;
use navray_navigation::files::{Carried, Content, ResultLayout, ResultWriter};
use navray_navigation::{Covariance, Propagator, Results, Tally, Tracks};

use super::columns::ColumnChoice;
use super::source::Source;
use crate::faults::too_many_faults;
use crate::observer::Observer;
use crate::summary::Summary;

/// A file that a run may be asked for: its key in the summary, its content and its path.
pub type Wanted<'a> = (&'static str, Content, Option<&'a Path>);

/// The tables of a run.
pub struct Outputs<'a> {
    /// Which ones.
    pub files: &'a [Wanted<'a>],
    /// Their columns.
    pub columns: &'a ColumnChoice,
    /// What the tracks have when they are propagated.
    pub carried: Carried,
    /// The surfaces' ids.
    pub geometry_ids: Option<GeometryIds>,
}

impl Outputs<'_> {
    /// Propagates all the tracks of `source` into the files, and adds the totals to `summary`.
    /// `prepare` changes each batch first, and `inspect` sees its results.
    pub fn stream<R: Real>(
        &self,
        propagator: &Propagator<R>,
        mut source: Source,
        prepare: &dyn Fn(&mut Tracks<R>) -> Result<()>,
        inspect: &mut dyn FnMut(&Tracks<R>, &Results<R>),
        summary: Summary,
        observer: &mut dyn Observer,
    ) -> Result<Summary> {
        let layouts = self.layouts(propagator)?;
        let needs_no_covariances = layouts.iter().any(|(layout, _)| layout.omits_covariances());
        let writers = layouts.into_iter().map(|(layout, path)| layout.create(path));
        let mut writers = writers.collect::<Result<Vec<_>, _>>()?;

        observer.begin("tracks", source.remaining());
        let (start, mut tally, mut kernel) = (Instant::now(), Tally::default(), None);
        let next = |most| {
            let mut tracks = source.next(most)?;
            prepare(&mut tracks)?;
            // A bad covariance ends its track, and on a route a covariance adds stops.
            if needs_no_covariances
                && tracks.routes.rows() == 0
                && tracks.covariances.iter().all(Covariance::is_valid)
            {
                tracks.covariances.clear();
            }
            anyhow::Ok((!tracks.starts.is_empty()).then_some(tracks))
        };
        propagator.stream_in_place(next, |tracks, results| {
            writers.iter_mut().try_for_each(|writer| writer.append(&tracks, results))?;
            inspect(&tracks, results);
            kernel = kernel.or(results.kernel());
            tally.add(&tracks.starts, &results.outcomes);
            observer.advance(tracks.starts.len() as u64)
        })?;
        writers.into_iter().try_for_each(ResultWriter::finish)?;

        let summary = with_tally(summary, &tally).with("kernel", kernel);
        let summary = summary.with_time(start.elapsed(), tally.tracks());
        Ok(self
            .files
            .iter()
            .fold(summary, |summary, &(key, _, path)| summary.with_output(key, path)))
    }

    /// The columns of each file that is written.
    fn layouts<R: Real>(&self, propagator: &Propagator<R>) -> Result<Vec<(ResultLayout, &Path)>> {
        let written =
            self.files.iter().filter_map(|&(key, content, path)| Some((key, content, path?)));
        let keys: Vec<_> = written.clone().map(|(key, ..)| key).collect();
        let layouts =
            written.zip(self.columns.by_table(&keys)?).map(|((key, content, path), names)| {
                let ids = self.geometry_ids.clone();
                let all = ResultLayout::new::<R>(content, propagator.settings(), self.carried, ids);
                let option = || format!("--columns of --{}", key.replace('_', "-"));
                Ok((all.choose(&names).with_context(option)?, path))
            });
        layouts.collect()
    }
}

fn with_tally(summary: Summary, tally: &Tally) -> Summary {
    let counts = tally.statuses().map(|(status, count)| (status.name().to_owned(), count.into()));
    let seen = tally.statuses().filter(|&(_, count)| count > 0);
    let seen: Vec<_> = seen.map(|(status, count)| format!("{status} {count}")).collect();
    let fault = tally.first_fault();
    let (hits, path, steps) = (tally.sensitive_hits(), tally.mean_path(), tally.mean_steps());
    summary
        .with("tracks", tally.tracks())
        .with_text("statuses", counts.collect::<serde_json::Map<_, _>>(), seen.join(", "))
        .with_text(
            "first_fault",
            fault.map(|(id, status)| serde_json::json!({"track_id": id, "status": status.name()})),
            fault.map_or(String::new(), |(id, status)| format!("track {id}: {status}")),
        )
        .with_text(
            "sensitive_hits",
            hits,
            format_args!("{hits} ({:.3} a track)", tally.mean_sensitive_hits()),
        )
        .with_text("mean_path_mm", path, format_args!("{path:.2}"))
        .with_text("mean_steps", steps, format_args!("{steps:.2}"))
        .with_failure(too_many_faults("tracks", tally.statuses()))
}
