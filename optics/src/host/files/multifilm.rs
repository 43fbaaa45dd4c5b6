//! Opticks's table of multi-film photocathodes.

use std::path::Path;

use navray_io::files::{self, FileError};
use navray_io::npy;

use crate::host::model::curve::Curve;
use crate::host::model::multifilm::{Multifilm, MultifilmAxes};

/// Reads one type of photomultiplier from an array of shape `(types, 2, wavelengths, cosines, 4)`.
///
/// The axes of `NAME.npy` are in `NAME_meta.txt` beside it, as Opticks saves them: lines such as
/// `wv_low:360`, for `wv_low`, `wv_high`, `aoi_low`, `aoi_high`, `aoi_sublow` and `aoi_subhigh`.
pub fn read_multifilm(
    path: impl AsRef<Path>,
    pmt_type: usize,
    quantum_efficiency: Curve,
) -> Result<Multifilm, FileError> {
    let path = path.as_ref();
    let npy::Array { shape, values } = npy::read::<f32>(path)?;
    let &[types, 2, rows, columns, 4] = &shape[..] else {
        let cause = format!("found {shape:?}; expected (types, 2, wavelengths, cosines, 4)");
        return Err(FileError::at(path, "shape", cause));
    };
    if pmt_type >= types {
        let cause = format!("there is no type {pmt_type}: it has {types}, numbered from 0");
        return Err(FileError::new(path, cause));
    }

    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.trim_end_matches(".gz").trim_end_matches(".npy");
    let meta = path.with_file_name(format!("{stem}_meta.txt"));
    let text = files::read_text(&meta)?;
    let number = |key: &str| {
        let mut entries = text.lines().filter_map(|line| line.split_once(':'));
        let value = entries.find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim());
        (value.and_then(|value| value.parse().ok()))
            .ok_or_else(|| FileError::new(&meta, format!("it needs a line `{key}:NUMBER`")))
    };
    let axes = MultifilmAxes {
        wavelengths: [number("wv_low")?, number("wv_high")?],
        cosines: [number("aoi_low")?, number("aoi_high")?],
        window: [number("aoi_sublow")?, number("aoi_subhigh")?],
        rows,
        columns,
    };
    let len = 2 * rows * columns;
    Ok(Multifilm::new(axes, &values.as_chunks().0[pmt_type * len..][..len], quantum_efficiency))
}
