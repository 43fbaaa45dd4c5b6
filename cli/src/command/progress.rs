//! A progress bar for long work.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use navray_jobs::Observer;

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// Shows on standard error, if that is a terminal, and is erased when dropped.
pub struct Progress {
    bar: ProgressBar,
    start: Instant,
}

impl Progress {
    /// `items` is their name in the plural. Without a total, there is a count and no bar.
    pub fn new(items: &'static str, total: Option<u64>) -> Self {
        let template = match total {
            Some(_) => "{wide_bar} {human_pos} of {human_len} {msg}, {eta} left",
            None => "{spinner} {human_pos} {msg} in {elapsed}",
        };
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(ProgressStyle::with_template(template).expect("the templates are valid"))
            .with_message(items)
            .with_finish(ProgressFinish::AndClear);
        Self { bar, start: Instant::now() }
    }

    /// Counts more items as done.
    pub fn advance(&self, items: u64) {
        if self.bar.is_hidden() && self.start.elapsed() > PATIENCE {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(items);
    }
}

/// Shows a job's progress and its urgent warnings.
#[derive(Default)]
pub struct Terminal(Option<Progress>);

impl Observer for Terminal {
    fn begin(&mut self, items: &'static str, total: Option<u64>) {
        self.0 = Some(Progress::new(items, total));
    }

    fn advance(&mut self, items: u64) -> anyhow::Result<()> {
        self.0.iter().for_each(|progress| progress.advance(items));
        Ok(())
    }

    fn warn(&mut self, warning: &str) {
        // With standard error closed, the run goes on all the same.
        let _ = writeln!(io::stderr(), "warning: {warning}");
    }
}
