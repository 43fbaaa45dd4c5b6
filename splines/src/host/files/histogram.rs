//! The ROOT histograms that MaCh3 keeps bin edges and normalisations in.

use std::path::Path;

use navray_io::files::{self, FileError};
use navray_io::root::{Cursor, Fault, RootFile};

use super::binned::AXES_NAMES;
use super::objects::histogram_axes;
use crate::host::error::some_of;

/// A `TH1`, `TH2` or `TH3`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Histogram {
    /// The edges of each axis.
    pub axes: Vec<Vec<f64>>,
    /// The bins of a `TH1D` or a `TH1F`, from the underflow on. Other classes have none here.
    pub contents: Vec<f64>,
}

impl Histogram {
    /// The names of the histogram that has the axes of binned splines.
    pub const OF_SPLINES: [&str; 2] = AXES_NAMES;

    /// Reads the first of `names` that the file's top directory has.
    pub fn read(path: &Path, names: &[&str]) -> Result<Self, FileError> {
        let fault = |cause| FileError::new(path, cause);
        let bytes = RootFile::load(files::open(path)?).map_err(fault)?;
        let root = RootFile::open(&bytes).map_err(fault)?;
        let key = names.iter().find_map(|name| root.key(name)).ok_or_else(|| {
            let found = some_of(root.keys.iter().map(|key| key.name));
            fault(format!("there is no histogram {}; the file has: {found}", names.join(" or ")))
        })?;
        let read = || {
            let record = root.record(key)?;
            let axes = histogram_axes(key.class, &record)?;
            Ok(Self { axes, contents: contents(key.class, &record)? })
        };
        read().map_err(|cause: Fault| FileError::at(path, key.name, cause))
    }
}

fn contents(class: &str, record: &[u8]) -> Result<Vec<f64>, Fault> {
    if !matches!(class, "TH1D" | "TH1F") {
        return Ok(Vec::new());
    }
    // The base class comes first, and then the array.
    let (_, mut histogram) = Cursor::new(record, 0).any_object()?;
    histogram.skip_objects(1)?;
    let count = histogram.count()?;
    Ok(match class {
        "TH1D" => histogram.numbers::<f64>(count)?.collect(),
        _ => histogram.numbers::<f32>(count)?.map(f64::from).collect(),
    })
}
