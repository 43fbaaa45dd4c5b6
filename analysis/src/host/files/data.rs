//! A table of the counts that were observed.

use std::collections::HashMap;
use std::path::Path;

use navray_io::files::FileError;
use navray_io::table::Table;
use navray_splines::some_of;

use super::Sample;

/// Reads `sample`, `bin` and `data`, which need a row for each bin. One sample needs no name.
pub fn read_data(path: &Path, samples: &[Sample]) -> Result<Vec<f64>, FileError> {
    let mut table = Table::open(path, &["sample", "bin", "data"])?;
    let [bin, count] = table.columns(["bin", "data"])?;
    let title = match samples {
        [_] => table.optional_column("sample")?,
        _ => Some(table.column("sample")?),
    };
    let by_title: HashMap<_, _> = samples.iter().map(|own| (own.title.trim(), own)).collect();
    let mut data = vec![None; samples.last().map_or(0, |last| last.bins.end)];
    while let Some(row) = table.next_row()? {
        let sample = match title {
            None => &samples[0],
            Some(title) => by_title.get(row.text(title)?).ok_or_else(|| {
                let known = some_of(samples.iter().map(|own| &own.title));
                row.cell_error(title, format_args!("is none of the samples: {known}"))
            })?,
        };
        let place = sample.bins.clone().nth(row.integer(bin)?).ok_or_else(|| {
            row.cell_error(bin, format_args!("is not below {}", sample.bins.len()))
        })?;
        if row.finite(count)? < 0.0 {
            return Err(row.cell_error(count, "is negative"));
        }
        if data[place].replace(row.finite(count)?).is_some() {
            return Err(row.cell_error(bin, "is there twice"));
        }
    }
    for sample in samples {
        if let Some(bin) = data[sample.bins.clone()].iter().position(Option::is_none) {
            let cause = format_args!("there is no row for bin {bin} of {}", sample.title);
            return Err(FileError::new(path, cause));
        }
    }
    Ok(data.into_iter().flatten().collect())
}
