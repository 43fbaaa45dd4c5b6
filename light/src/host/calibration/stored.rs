//! The file of a run's scored photons.
//!
//! It has the line `navray scores`, a line of JSON, and then for each photon its [`Arrival`] and its
//! [`Score`]s, as they are in memory. The last arrival has no sensor and no scores, and in place of
//! a time the number of all the run's photons.

use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use navray_core::{Zeroable, bytemuck};
use navray_io::files::{self, FileError, Output, json};
use navray_optics::NONE;
use navray_optics::process::Score;
use serde::{Deserialize, Serialize};

use super::parameter::Parameter;
use super::scorer::{MOST_PARAMETERS, MOST_SCORES, Scored};
use crate::host::error::LightError;
use crate::kernel::calibration::yields::Arrival;

const MAGIC: &str = "navray scores\n";
const VERSION: u32 = 1;
const LONGEST_HEADER: u64 = 1 << 20;

/// What a stored run says of itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunHeader {
    version: u32,
    /// The number of its geometry's sensors.
    pub sensors: u32,
    /// Whether another seed would give it as many photons.
    pub has_fixed_count: bool,
    /// What its photons were scored for.
    pub parameters: Vec<Parameter>,
}

impl RunHeader {
    /// With the meanings of its fields.
    pub fn new(sensors: usize, has_fixed_count: bool, parameters: &[Parameter]) -> Self {
        Self {
            version: VERSION,
            sensors: sensors as u32,
            has_fixed_count,
            parameters: parameters.into(),
        }
    }
}

/// A stored run being written. It appears only when it is finished.
pub struct RunWriter {
    output: Output,
    width: usize,
}

impl RunWriter {
    /// Starts the file.
    pub fn create(path: &Path, header: &RunHeader) -> Result<Self, FileError> {
        let mut output = Output::create_as(path, &[".scores"])?;
        let text = serde_json::to_string(header).expect("it is plain data");
        output.append(format!("{MAGIC}{text}\n").as_bytes())?;
        Ok(Self { output, width: header.parameters.len() })
    }

    /// Adds photons that were scored for its parameters.
    pub fn append(&mut self, scored: &Scored) -> Result<(), LightError> {
        let (arrivals, scores) = (scored.arrivals.to_vec()?, scored.scores.to_vec()?);
        for (row, arrival) in arrivals.iter().enumerate().filter(|(_, it)| it.sensor != NONE) {
            self.output.append(bytemuck::bytes_of(arrival))?;
            self.output.append(bytemuck::cast_slice(&scores[row * self.width..][..self.width]))?;
        }
        Ok(())
    }

    /// Completes the file of a run that had this many photons, detected or not.
    pub fn finish(mut self, photons: u64) -> Result<(), FileError> {
        let last = Arrival { time: photons as f64, weight: 0.0, sensor: NONE };
        self.output.append(bytemuck::bytes_of(&last))?;
        self.output.finish()
    }
}

/// A stored run being read.
pub struct RunReader {
    /// What it says of itself.
    pub header: RunHeader,
    path: PathBuf,
    source: Box<dyn BufRead + Send>,
    rows: u64,
    photons: Option<u64>,
}

impl RunReader {
    /// Reads the header.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let (mut source, mut lines) = (files::open(path)?, [Vec::new(), Vec::new()]);
        for line in &mut lines {
            let read = source.by_ref().take(LONGEST_HEADER).read_until(b'\n', line);
            read.map_err(|cause| FileError::caused_by(path, cause))?;
        }
        if lines[0] != MAGIC.as_bytes() {
            return Err(FileError::new(
                path,
                "this is no stored run; `navray photons --scores` writes one",
            ));
        }
        let header: RunHeader = json::parse(path, &String::from_utf8_lossy(&lines[1]))?;
        if header.version != VERSION || header.parameters.len() > MOST_PARAMETERS {
            let (version, count) = (header.version, header.parameters.len());
            let cause = format!(
                "it has version {version} and {count} parameters, but only version {VERSION} with up to {MOST_PARAMETERS} is known"
            );
            return Err(FileError::new(path, cause));
        }
        Ok(Self { header, path: path.into(), source, rows: 0, photons: None })
    }

    /// Some more photons with their scores; none after the last.
    pub fn read(&mut self) -> Result<(Vec<Arrival>, Vec<Score>), FileError> {
        let (width, mut arrivals, mut scores) =
            (self.header.parameters.len(), Vec::new(), Vec::new());
        while self.photons.is_none() && arrivals.len() < MOST_SCORES / 8 / (width + 1) {
            let (mut arrival, first) = (Arrival::zeroed(), scores.len());
            self.fill(bytemuck::bytes_of_mut(&mut arrival))?;
            let is_last = arrival.sensor == NONE;
            let is_count = arrival.time == (arrival.time as u64) as f64 && arrival.weight == 0.0;
            if !arrival.time.is_finite() || (is_last && !is_count) {
                return Err(self.fault("it is damaged"));
            }
            if is_last {
                self.photons = Some(arrival.time as u64);
                if !self.source.fill_buf().is_ok_and(<[u8]>::is_empty) {
                    return Err(
                        self.fault("the file goes on after its run; give each file by itself")
                    );
                }
                break;
            }
            scores.resize(first + width, Score::zeroed());
            self.fill(bytemuck::cast_slice_mut(&mut scores[first..]))?;
            let mut sizes =
                scores[first..].iter().map(|it| it.amount).chain([arrival.weight.into()]);
            if arrival.sensor >= self.header.sensors
                || sizes.any(|it| !(it >= 0.0 && it.is_finite()))
            {
                return Err(self.fault("it is damaged"));
            }
            arrivals.push(arrival);
            self.rows += 1;
        }
        Ok((arrivals, scores))
    }

    /// The number of all the run's photons, once the last has been read.
    pub fn photons(&self) -> Option<u64> {
        self.photons
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), FileError> {
        self.source
            .read_exact(bytes)
            .map_err(|cause| self.fault("the file is cut short").with_source(cause))
    }

    fn fault(&self, cause: &str) -> FileError {
        FileError::at(&self.path, format!("photon {}", self.rows), cause)
    }
}
