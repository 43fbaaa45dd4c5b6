//! What the readers of detray's and ACTS's documents share.

use std::error::Error;
use std::fmt::Display;
use std::path::Path;

use navray_core::grid::Binning;
use navray_io::files::FileError;

/// What is wrong with a document, and where. The place grows outward as the fault is passed up.
pub struct Fault {
    pub place: String,
    pub cause: Box<dyn Error + Send + Sync>,
}

impl Fault {
    pub fn new(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self { place: String::new(), cause: cause.into() }
    }

    pub fn under(self, key: impl Display) -> Self {
        let dot = if self.place.is_empty() || self.place.starts_with('[') { "" } else { "." };
        Self { place: format!("{key}{dot}{}", self.place), ..self }
    }

    pub fn in_file(self, file: &Path) -> FileError {
        match self.place.as_str() {
            "" => FileError::new(file, self.cause),
            place => FileError::at(file, place, self.cause),
        }
    }
}

/// Converts each item of the list named `key`, and adds the item's place to a fault.
pub fn each<'a, T: 'a, U>(
    key: &str,
    items: impl IntoIterator<Item = &'a T>,
    mut convert: impl FnMut(usize, &'a T) -> Result<U, Fault>,
) -> Result<Vec<U>, Fault> {
    let placed = |(index, item)| {
        convert(index, item).map_err(|fault| fault.under(format_args!("{key}[{index}]")))
    };
    items.into_iter().enumerate().map(placed).collect()
}

/// The axis with `change`, which rises linearly, applied to its edges.
pub fn moved(axis: &Binning, change: impl Fn(f64) -> f64) -> Result<Binning, Fault> {
    let [min, max] = axis.span().map(&change);
    match axis.irregular_edges() {
        Some(edges) => {
            Binning::irregular(edges.iter().copied().map(change).collect(), axis.bounds())
        }
        None => Binning::regular(min, max, axis.cells(), axis.bounds()),
    }
    .map_err(Fault::new)
}
