//! The `--report` option.

use std::path::PathBuf;

use clap::Args;
use navray_draw::report::Page;
use navray_io::files::{FileError, Output};
use navray_jobs::Summary;

use crate::command::common::command_line;

/// The facts of a summary that a page repeats.
const ABOUT_THE_RUN: [&str; 3] = ["device", "precision", "seconds"];

#[derive(Args)]
pub struct ReportArgument {
    /// Write the result, with pictures, as one self-contained HTML page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

/// A page's file, if one is wanted.
pub struct Report(Option<Output>);

impl ReportArgument {
    /// Starts the file, so that a bad name fails before the work and not after it.
    pub fn create(&self) -> Result<Report, FileError> {
        let create = |path| Output::create_as(path, &[".html", ".htm"]);
        self.report.as_deref().map(create).transpose().map(Report)
    }
}

impl Report {
    pub fn is_wanted(&self) -> bool {
        self.0.is_some()
    }

    /// Writes the page, and adds its name to the summary.
    pub fn finish(self, summary: Summary, page: impl FnOnce() -> Page) -> anyhow::Result<Summary> {
        let Some(mut output) = self.0 else { return Ok(summary) };
        let mut page = page().with_fact("command", command_line());
        for key in ABOUT_THE_RUN {
            page =
                summary.text_of(key).into_iter().fold(page, |page, text| page.with_fact(key, text));
        }
        output.append(page.html().as_bytes())?;
        let summary = summary.with_output("report", Some(output.path()));
        output.finish()?;
        Ok(summary)
    }
}
