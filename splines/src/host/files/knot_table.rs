//! A table of knots: `event,parameter,knots_y`, and `knots_x` where they are not the parameter's.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use navray_core::Real;
use navray_io::files::FileError;
use navray_io::table::Table;

use super::{FileKind, SplineFile};
use crate::host::builder::SplineSetBuilder;
use crate::host::parameter::Parameter;
use crate::host::set::SplineSet;

const COLUMNS: [&str; 3] = ["event", "parameter", "knots_y"];

pub fn read<R: Real>(
    path: &Path,
    source: Box<dyn Read + Send>,
    parameters: Option<&[Parameter]>,
) -> Result<SplineFile<R>, FileError> {
    let open = || {
        let table = Table::from_reader(source, path, &COLUMNS)?;
        Ok((table.columns(COLUMNS)?, table))
    };
    let ([event, parameter, y], mut table) = open().map_err(|error: FileError| {
        FileError::new(
            path,
            format!("this is no ROOT file, prepared set or table of knots: {}", error.cause),
        )
    })?;
    let own_x = table.optional_column("knots_x")?;
    let parameters =
        parameters.ok_or_else(|| FileError::new(path, "a table of knots needs the parameters"))?;
    let by_name: HashMap<_, _> =
        parameters.iter().map(|parameter| parameter.name.as_str()).zip(0..).collect();

    let fault = |cause| FileError::new(path, cause);
    let mut builder =
        SplineSetBuilder::new(SplineSet::<R>::MOST_EVENTS, parameters).map_err(fault)?;
    let mut events = 0;
    while let Some(row) = table.next_row()? {
        let number =
            by_name.get(row.text(parameter)?).copied().or_else(|| row.integer(parameter).ok());
        let number = number.filter(|&number| number < parameters.len()).ok_or_else(|| {
            row.cell_error(
                parameter,
                format!("is not a parameter's name, nor a number below {}", parameters.len()),
            )
        })?;
        let own = own_x.map(|x| row.numbers(x)).transpose()?.filter(|x| !x.is_empty());
        let (event, x) = (row.integer(event)?, own.as_ref().unwrap_or(&parameters[number].knots));
        builder.add(event, number, x, &row.numbers(y)?).map_err(|cause| row.error(cause))?;
        events = events.max(event + 1);
    }
    let splines = builder.finish_with(events).map_err(fault)?;
    Ok(SplineFile::new(FileKind::KnotTable, splines, parameters.to_vec()))
}
