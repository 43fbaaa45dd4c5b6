//! What a run says when it is done: a few lines of text, or one JSON object.

use std::fmt::{self, Display};
use std::path::Path;
use std::time::Duration;

use navray_device::Device;
use navray_io::Rate;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::precision::Precision;

/// Named facts, in the order they were added.
#[derive(Debug, Default)]
pub struct Summary {
    facts: Vec<Fact>,
    failed: bool,
    failure: Option<String>,
    warnings: Vec<String>,
    wrote_to_stdout: bool,
}

#[derive(Debug)]
struct Fact {
    key: &'static str,
    value: Value,
    text: String,
}

impl Summary {
    /// The summary of a run that computed on `device`.
    pub fn on(device: &Device, precision: Precision) -> Self {
        Self::default().with("device", device.to_string()).with("precision", precision)
    }

    /// Adds a fact. A list or a map reads as its items with commas between them.
    pub fn with(self, key: &'static str, value: impl Serialize) -> Self {
        let value = serde_json::to_value(value).expect("facts are plain data");
        let text = plain_text(&value);
        self.with_text(key, value, text)
    }

    /// Adds a fact with its own wording, which may have several lines. Empty text is not shown.
    pub fn with_text(
        mut self,
        key: &'static str,
        value: impl Serialize,
        text: impl Display,
    ) -> Self {
        let value = serde_json::to_value(value).expect("facts are plain data");
        self.facts.push(Fact { key, value, text: text.to_string() });
        self
    }

    /// Adds those counts that are not zero.
    pub fn with_counts(
        self,
        key: &'static str,
        counts: impl IntoIterator<Item = (&'static str, u64)>,
    ) -> Self {
        let seen: Vec<_> = counts.into_iter().filter(|&(_, count)| count > 0).collect();
        let text: Vec<_> = seen.iter().map(|(name, count)| format!("{name} {count}")).collect();
        let map: Map<_, _> =
            seen.into_iter().map(|(name, count)| (name.into(), count.into())).collect();
        self.with_text(key, map, text.join(", "))
    }

    /// Adds what was accepted, but a user should know of.
    pub fn with_warnings(mut self, key: &'static str, warnings: &[String]) -> Self {
        self.warnings.extend_from_slice(warnings);
        self.with_text(key, warnings, warnings.join("\n"))
    }

    /// Adds a warning that has been shown already.
    pub(crate) fn also_warning(mut self, warning: Option<String>) -> Self {
        self.warnings.splice(..0, warning);
        self
    }

    /// Adds navray's version and the seed.
    pub fn with_origin(self, seed: u64) -> Self {
        self.with("version", env!("CARGO_PKG_VERSION")).with("seed", seed)
    }

    /// Adds how long the work on this many items took.
    pub fn with_time(self, time: Duration, items: u64) -> Self {
        let seconds = time.as_secs_f64();
        let rate = Rate(items as f64 / seconds);
        self.with_text("seconds", seconds, format!("{seconds:.3} ({rate})"))
    }

    /// Adds the ends in x, y and z of a box.
    pub fn with_extent(self, extent: [[f64; 2]; 3]) -> Self {
        let spans = ["x", "y", "z"].iter().zip(extent);
        let spans: Vec<_> =
            spans.map(|(axis, [low, high])| format!("{axis} {low:.1} to {high:.1}")).collect();
        self.with_text("extent_mm", extent, spans.join(", "))
    }

    /// Adds the name of a file that was written, if there is one.
    pub fn with_output(mut self, key: &'static str, path: Option<&Path>) -> Self {
        let Some(path) = path else { return self };
        self.wrote_to_stdout |=
            ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].map(Path::new).contains(&path);
        self.with(key, path.display().to_string())
    }

    /// Adds the verdict of a validation. A failure makes the exit status 1.
    pub fn with_verdict(mut self, passed: bool) -> Self {
        self.failed |= !passed;
        self.with("passed", passed)
    }

    /// Adds that [faults ended too much of the run](crate::too_many_faults), if they did. That makes
    /// the exit status 1.
    pub fn with_failure(mut self, failure: Option<String>) -> Self {
        let Some(failure) = failure else { return self };
        (self.failed, self.failure) = (true, Some(failure.clone()));
        // The front end shows it as an error.
        self.with_text("failure", failure, "")
    }

    /// How faults ended over 1% of the run, if they did. Its outputs are written all the same.
    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    /// The wording of a fact, if there is such a fact.
    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.facts.iter().find(|fact| fact.key == key).map(|fact| fact.text.as_str())
    }

    /// The value of a fact, if there is such a fact.
    pub fn value(&self, key: &str) -> Option<&Value> {
        self.facts.iter().find(|fact| fact.key == key).map(|fact| &fact.value)
    }

    /// All its warnings.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether a verdict went against the run, or it has a [failure](Self::failure).
    pub fn failed(&self) -> bool {
        self.failed
    }

    /// Whether standard output carries the run's data, which the summary must then stay out of.
    pub fn wrote_to_stdout(&self) -> bool {
        self.wrote_to_stdout
    }

    /// All the facts, as one JSON object.
    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("facts are plain data")
    }
}

impl Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = || self.facts.iter().filter(|fact| !fact.text.is_empty());
        let width = shown().map(|fact| fact.key.len()).max().unwrap_or(0);
        for fact in shown() {
            let mut label = fact.key.replace('_', " ");
            for line in fact.text.lines() {
                writeln!(out, "{:width$}  {line}", std::mem::take(&mut label))?;
            }
        }
        Ok(())
    }
}

impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.facts.iter().map(|fact| (fact.key, &fact.value)))
    }
}

fn plain_text(value: &Value) -> String {
    let entry =
        |(key, value): (&String, _)| format!("{} {}", key.replace('_', " "), plain_text(value));
    match value {
        Value::Null => String::new(),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.into(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain_text).collect::<Vec<_>>().join(", "),
        Value::Object(entries) => entries.iter().map(entry).collect::<Vec<_>>().join(", "),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn text_and_json_hold_the_same_facts_in_order() {
        let summary = Summary::default()
            .with("tracks", 3)
            .with("by_status", BTreeMap::from([("left_world", 2), ("stopped", 1)]))
            .with_text("notes", [1, 2], "one\ntwo")
            .with_verdict(false);
        assert_eq!(
            summary.to_string(),
            "tracks     3\nby status  left world 2, stopped 1\nnotes      one\n           two\npassed     no\n"
        );
        assert_eq!(
            summary.json(),
            r#"{"tracks":3,"by_status":{"left_world":2,"stopped":1},"notes":[1,2],"passed":false}"#
        );
        assert!(summary.failed());
    }
}
