//! One measured rate, with what shows that the work was done right.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use navray_device::Device;
use navray_io::Rate;
use serde::Serialize;

/// One line of `navray bench`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BenchResult {
    /// The workload, such as `tracks/toy7/navigation/sorted`.
    pub name: String,
    /// The hardware's own name.
    pub device: String,
    /// Items (tracks, photons, parameter vectors) a second.
    pub per_second: f64,
    /// Figures computed from the results. A rate counts only if these are right.
    pub checksum: BTreeMap<&'static str, f64>,
    /// Items a second for the whole job, with its sorting and copies, where that was timed too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whole_job_per_second: Option<f64>,
    #[serde(skip)]
    items: u64,
}

impl BenchResult {
    /// The result of doing `items` in `time`.
    pub fn new(name: impl Into<String>, device: &Device, items: u64, time: Duration) -> Self {
        Self {
            name: name.into(),
            device: device.name().into(),
            per_second: items as f64 / time.as_secs_f64(),
            checksum: BTreeMap::new(),
            whole_job_per_second: None,
            items,
        }
    }

    /// Adds a figure to the checksum.
    #[must_use]
    pub fn with_checksum(mut self, name: &'static str, value: f64) -> Self {
        self.checksum.insert(name, value);
        self
    }

    /// Adds the time that the same items take as a whole job.
    #[must_use]
    pub fn with_whole_job(self, time: Duration) -> Self {
        Self { whole_job_per_second: Some(self.items as f64 / time.as_secs_f64()), ..self }
    }
}

impl fmt::Display for BenchResult {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:<36} {:>10}", self.name, Rate(self.per_second))?;
        if let Some(rate) = self.whole_job_per_second {
            write!(out, "  whole job {:>10}", Rate(rate))?;
        }
        self.checksum.iter().try_for_each(|(name, value)| write!(out, "  {name} {}", *value as f32))
    }
}
