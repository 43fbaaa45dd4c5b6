//! The `--report` option.

use std::path::{Path, PathBuf, absolute};

use anyhow::ensure;
use clap::Args;

use crate::command::summary::Summary;
use crate::io::files::{FileError, Output};
use crate::validation::report::Page;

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
        self.report.as_deref().map(Output::create).transpose().map(Report)
    }
}

impl Report {
    pub fn is_wanted(&self) -> bool {
        self.0.is_some()
    }

    /// Fails if the page would replace one of the command's other outputs.
    pub fn check_apart_from<const N: usize>(
        &self,
        others: [Option<&Path>; N],
    ) -> anyhow::Result<()> {
        for (own, other) in others.into_iter().filter_map(|other| self.0.as_ref().zip(other)) {
            let same = absolute(own.path())? == absolute(other)?;
            ensure!(!same, "{}: two outputs have this name", other.display());
        }
        Ok(())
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

fn command_line() -> String {
    let words = super::LINE
        .get()
        .into_iter()
        .flatten()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned());
    let quoted = |word: String| match word
        .chars()
        .all(|it| it.is_alphanumeric() || "-_.,:/=".contains(it))
    {
        true => word,
        false => format!("'{}'", word.replace('\'', r"'\''")),
    };
    words.map(quoted).fold("navray".into(), |line, word| line + " " + &word)
}
