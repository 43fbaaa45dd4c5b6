//! CSV tables of parameter values, events and data.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};

use navray_io::files::FileError;
use navray_io::table::{Place, Table};

use crate::host::binning::Binning;
use crate::host::error::{SplineError, some_of};
use crate::host::limits;
use crate::host::parameter::Cut;
use crate::host::set::SplineSet;
use crate::kernel::fill::NO_BIN;

/// What spreadsheets and pandas call a row of sums.
const TOTALS: [&str; 5] = ["total", "totals", "grand total", "subtotal", "sum"];

/// Vectors of parameter values: a row for each, and a column for each parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Vectors {
    path: PathBuf,
    names: Vec<String>,
    labels: Vec<String>,
    values: Vec<f64>,
    /// Each column's first cell that is no finite number.
    faults: Vec<Option<FileError>>,
}

/// What pandas calls an index that has no name, in CSV, once read back, and in Parquet.
const INDICES: [&str; 3] = ["", "Unnamed: 0", "__index_level_0__"];
const SUMS: &str = "marks a row of sums, not a vector; take the row out, or give it another label";

fn is_total(label: &str) -> bool {
    TOTALS.iter().any(|word| word.eq_ignore_ascii_case(label.trim_end_matches([':', ' '])))
}

impl Vectors {
    /// Reads a table. A column `vector` holds labels, or else pandas's index if that has text.
    /// Each column that is used holds finite values.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let mut table = Table::open(path, &["vector"])?;
        let named = table.optional_column("vector")?;
        let index = (table.header().enumerate()).find(|&(place, (_, name))| {
            INDICES.contains(&name) && (place == 0 || !name.is_empty())
        });
        let (label, mut is_labelled) = (named.or(index.map(|(_, (own, _))| own)), named.is_some());
        let others =
            table.header().filter(|&(column, name)| Some(column) != named && !name.is_empty());
        let (columns, names): (Vec<_>, Vec<String>) =
            others.map(|(column, name)| (column, name.into())).unzip();
        limits::check_parameters(names.len()).map_err(|cause| table.header_error(cause))?;
        let mut known = HashSet::new();
        if let Some(twice) = names.iter().find(|&name| !known.insert(name)) {
            return Err(table.header_error(format!("two columns are named `{twice}`")));
        }
        let (mut labels, mut values) = (Vec::new(), Vec::new());
        let mut faults = vec![None; columns.len()];
        while let Some(row) = table.next_row()? {
            SplineError::check_count("vectors", labels.len() + 1, limits::VECTORS)
                .and(SplineError::check_count("values", values.len() + names.len(), limits::VALUES))
                .and_then(|()| SplineError::reserve("values", &mut values, names.len()))
                .map_err(|cause| row.error(cause))?;
            labels.push(match label {
                Some(label) if row.text(label)?.len() > limits::LABEL_BYTES => {
                    let cause = format!("is longer than {} bytes", limits::LABEL_BYTES);
                    return Err(row.cell_error(label, cause));
                }
                Some(label) if is_total(row.text(label)?) => {
                    return Err(row.cell_error(label, SUMS));
                }
                Some(label) => row.text(label)?.into(),
                None => labels.len().to_string(),
            });
            is_labelled = is_labelled
                || label.is_some_and(|label| !row.is_empty(label) && row.number(label).is_err());
            for (&column, fault) in columns.iter().zip(&mut faults) {
                let value = row.finite(column).map_err(|error| fault.get_or_insert(error));
                if value.is_err() && row.text(column).is_ok_and(is_total) {
                    return Err(row.cell_error(column, SUMS));
                }
                values.push(value.unwrap_or(f64::NAN));
            }
        }
        if values.is_empty() {
            return Err(FileError::new(path, "there are no values"));
        }
        if !is_labelled {
            labels = (0..labels.len()).map(|row| row.to_string()).collect();
        }
        Ok(Self { path: path.into(), names, labels, values, faults })
    }

    /// The names of the columns of values.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Each vector's label, or its row's number if there are no labels.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// The place among [`names`](Self::names) of a parameter's column. Letter case matters only
    /// between columns that differ in nothing else.
    pub fn column(&self, name: &str) -> Option<usize> {
        let mut alike = (0..self.names.len()).filter(|&i| self.names[i].eq_ignore_ascii_case(name));
        let exact = self.names.iter().position(|own| own == name);
        exact.or_else(|| alike.next().filter(|_| alike.next().is_none()))
    }

    /// The finite values in the column at this place.
    pub fn numbers(&self, column: usize) -> impl Iterator<Item = f64> {
        let cells = self.values[column..].iter().step_by(self.names.len());
        cells.copied().filter(|value| value.is_finite())
    }

    /// Adds columns that have one value in every vector.
    pub fn add_constants(&mut self, constants: &[(String, f64)]) -> Result<(), FileError> {
        let count = self.labels.len() * (self.names.len() + constants.len());
        let mut values = Vec::new();
        (SplineError::check_count("values", count, limits::VALUES))
            .and_then(|()| SplineError::reserve("values", &mut values, count))
            .map_err(|cause| FileError::new(&self.path, cause))?;
        for row in self.values.chunks(self.names.len()) {
            values.extend(row.iter().chain(constants.iter().map(|(_, value)| value)));
        }
        self.values = values;
        self.names.extend(constants.iter().map(|(name, _)| name.clone()));
        self.faults.resize(self.names.len(), None);
        Ok(())
    }

    /// The values of these parameters, vector after vector.
    pub fn values_of(&self, parameters: &[String]) -> Result<Vec<f64>, FileError> {
        let find = |name: &String| {
            self.column(name).ok_or_else(|| {
                let cause = format!(
                    "there is no column for parameter {name}; there are: {}",
                    some_of(&self.names)
                );
                FileError::new(&self.path, cause)
            })
        };
        let columns = parameters.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        if let Some(fault) = columns.iter().find_map(|&column| self.faults[column].clone()) {
            return Err(fault);
        }
        let rows = self.values.chunks(self.names.len());
        Ok(rows.flat_map(|row| columns.iter().map(|&column| row[column])).collect())
    }
}

/// What is known of each event besides its splines, in order of the column `event` if there is one.
#[derive(Clone, Debug, PartialEq)]
pub struct EventTable {
    path: PathBuf,
    /// Each event's number, and its line in the file.
    rows: Vec<(u64, Place)>,
    /// Those asked for that the file has.
    columns: Vec<(String, Vec<f64>)>,
    header: Vec<String>,
}

impl EventTable {
    /// The columns that the methods here use.
    const KNOWN: [&str; 7] = ["bin", "base_weight", "weight", "mode", "var1", "var2", "var3"];

    /// Reads the columns `bin`, `base_weight`, `weight`, `mode` and `var1` to `var3`, and the
    /// `others`. One that is missing is an error only when it is used.
    pub fn read(path: impl AsRef<Path>, others: &[String]) -> Result<Self, FileError> {
        let path = path.as_ref();
        let mut table = Table::open(path, &[&["event"][..], &Self::KNOWN].concat())?;
        let mut names: Vec<_> = others.iter().map(String::as_str).chain(Self::KNOWN).collect();
        names.sort_unstable();
        names.dedup();
        let (event, mut found) = (table.optional_column("event")?, Vec::new());
        for name in names {
            found.extend(table.optional_column(name)?.map(|column| (name, column, Vec::new())));
        }
        let mut rows = Vec::new();
        while let Some(row) = table.next_row()? {
            SplineError::check_count("events", rows.len() + 1, SplineSet::<f32>::MOST_EVENTS)
                .and_then(|()| SplineError::reserve("events", &mut rows, 1))
                .map_err(|cause| row.error(cause))?;
            rows.push((
                event.map_or(Ok(rows.len() as u64), |event| row.integer(event))?,
                row.place(),
            ));
            for (_, column, values) in &mut found {
                SplineError::reserve("events", values, 1).map_err(|cause| row.error(cause))?;
                values.push(if row.is_empty(*column) { f64::NAN } else { row.number(*column)? });
            }
        }
        if !rows.is_sorted() {
            let mut order: Vec<_> = (0..rows.len()).collect();
            order.sort_unstable_by_key(|&row| rows[row]);
            for (_, _, values) in &mut found {
                *values = order.iter().map(|&row| values[row]).collect();
            }
            rows.sort_unstable();
        }
        let header = table.header().map(|(_, name)| name.into()).collect();
        let columns = found.into_iter().map(|(name, _, values)| (name.into(), values)).collect();
        let events = Self { path: path.into(), rows, columns, header };
        match events.rows.windows(2).position(|pair| pair[0].0 == pair[1].0) {
            Some(row) => Err(events.error(
                row + 1,
                "event",
                format!("{} is there twice", events.rows[row].0),
            )),
            None => Ok(events),
        }
    }

    /// The columns that give events these binned splines, and that these cuts look at.
    pub fn columns_for<'a>(
        binning: Option<&Binning>,
        cuts: impl Iterator<Item = &'a Cut>,
    ) -> Vec<String> {
        let axes = binning.iter().flat_map(|binning| 1..=binning.axes().len());
        let names = (binning.map(|_| "mode".into()).into_iter())
            .chain(axes.map(|axis| format!("var{axis}")))
            .chain(cuts.map(|cut| cut.column.clone()));
        names.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The events from 0 up to `count`, from columns in memory. Errors count their rows from 0.
    ///
    /// # Panics
    /// If a column does not have `count` values.
    pub fn from_columns(count: usize, columns: Vec<(String, Vec<f64>)>) -> Self {
        assert!(
            columns.iter().all(|(_, values)| values.len() == count),
            "a column has another length"
        );
        let header = columns.iter().map(|(name, _)| name.clone()).collect();
        let rows = (0..count as u64).map(|event| (event, Place::Row(event))).collect();
        Self { path: "the events".into(), rows, columns, header }
    }

    fn error(&self, row: usize, column: &str, cause: impl Display) -> FileError {
        FileError::at(&self.path, format_args!("{}, column {column}", self.rows[row].1), cause)
    }

    fn find(&self, name: &str) -> Option<&[f64]> {
        self.columns.iter().find(|(own, _)| own == name).map(|(_, values)| &values[..])
    }

    /// A column whose values must all be what `wanted` says and `accept` tests.
    fn column(
        &self,
        name: &str,
        wanted: &str,
        accept: impl Fn(f64) -> bool,
    ) -> Result<&[f64], FileError> {
        let values = self.find(name).ok_or_else(|| {
            FileError::new(
                &self.path,
                format!("there is no column `{name}`; the header has: {}", some_of(&self.header)),
            )
        })?;
        match values.iter().position(|&value| !accept(value)) {
            Some(row) if values[row].is_nan() => {
                Err(self.error(row, name, format!("{wanted} is missing")))
            }
            Some(row) => Err(self.error(row, name, format!("{} is not {wanted}", values[row]))),
            None => Ok(values),
        }
    }

    fn finite(&self, name: &str) -> Result<&[f64], FileError> {
        self.column(name, "a finite number", f64::is_finite)
    }

    fn whole(&self, name: &str, lowest: f64, beyond: usize) -> Result<&[f64], FileError> {
        let wanted = format!("a whole number from {lowest} to {}", beyond as f64 - 1.0);
        self.column(name, &wanted, |value| {
            value.fract() == 0.0 && (lowest..beyond as f64).contains(&value)
        })
    }

    /// The events' numbers, rising.
    pub fn numbers(&self) -> impl ExactSizeIterator<Item = u64> {
        self.rows.iter().map(|&(event, _)| event)
    }

    /// Checks that the events are those from 0 up to `count`.
    pub fn check_events(&self, count: usize) -> Result<(), FileError> {
        let cause = match self.numbers().zip(0..).find(|(event, place)| event != place) {
            Some((_, missing)) => format!("there is no row for event {missing}"),
            None if self.rows.len() != count => {
                format!("there are {} events, but the splines have {count}", self.rows.len())
            }
            None => return Ok(()),
        };
        Err(FileError::new(&self.path, cause))
    }

    /// Each event's `bin`, which must be below `bins`. -1 gives [`NO_BIN`].
    pub fn bins(&self, bins: usize) -> Result<Vec<u32>, FileError> {
        let values = self.whole("bin", -1.0, bins)?;
        Ok(values.iter().map(|&bin| if bin < 0.0 { NO_BIN } else { bin as u32 }).collect())
    }

    /// Each event's `base_weight`, or else its `weight`, if there is such a column. Without a
    /// `base_weight`, it fails if another column that was not asked for has a name like a weight's.
    pub fn base_weights(&self) -> Result<Option<&[f64]>, FileError> {
        if self.find("base_weight").is_some() {
            return self.weights("base_weight").map(Some);
        }
        let is_asked =
            |name: &str| self.columns.iter().any(|(own, _)| own.eq_ignore_ascii_case(name));
        let is_like = |name: &str| {
            name == "w"
                || name.split(|c: char| !c.is_alphabetic()).any(|word| word.ends_with("wt"))
                || ["weigh", "wgt", "wght", "wieght"].iter().any(|part| name.contains(part))
        };
        let mut like = self.header.iter().filter(|name| is_like(&name.to_lowercase()));
        if let Some(name) = like.find(|name| !is_asked(name)) {
            let cause = format!(
                "column `{name}` looks like a weight, but would not be used; call the weights `base_weight`, or give --weight-column NAME, or --weight-column none"
            );
            return Err(FileError::new(&self.path, cause));
        }
        self.find("weight").map(|_| self.weights("weight")).transpose()
    }

    /// A column that was read, as weights.
    pub fn weights(&self, name: &str) -> Result<&[f64], FileError> {
        self.column(name, "a finite number within ±3.4e38", |weight| (weight as f32).is_finite())
    }

    /// Each event's cell, from its `mode` and from `var1`, `var2` and `var3`, one for each axis.
    pub fn cells(&self, binning: &Binning) -> Result<Vec<Option<usize>>, FileError> {
        let modes = self.whole("mode", 0.0, binning.suffixes().len() + 1)?;
        let columns = (1..=binning.axes().len()).map(|axis| self.finite(&format!("var{axis}")));
        let columns = columns.collect::<Result<Vec<_>, _>>()?;
        let mut values = Vec::new();
        let cell = |(row, &mode): (usize, &f64)| {
            values.clear();
            values.extend(columns.iter().map(|column| column[row]));
            binning.cell(mode as usize, &values).map_err(|cause| self.error(row, "mode", cause))
        };
        modes.iter().enumerate().map(cell).collect()
    }

    /// The number of events whose `mode` is the one that stands for those not listed.
    pub fn unlisted(&self, binning: &Binning) -> usize {
        let modes = self.find("mode").unwrap_or_default();
        modes.iter().filter(|&&mode| mode == binning.suffixes().len() as f64).count()
    }

    /// The places of the events that pass all these cuts.
    pub fn selected(&self, cuts: &[Cut]) -> Result<Vec<usize>, FileError> {
        let mut selected: Vec<_> = (0..self.rows.len()).collect();
        for cut in cuts {
            let values = self.finite(&cut.column)?;
            selected.retain(|&row| cut.holds(values[row]));
        }
        Ok(selected)
    }
}

/// Reads the count in each bin, from the columns `bin` and `data`.
pub fn read_data(path: impl AsRef<Path>) -> Result<Vec<f64>, FileError> {
    let path = path.as_ref();
    let mut table = Table::open(path, &["bin", "data"])?;
    let ([bin, data], mut rows) = (table.columns(["bin", "data"])?, Vec::new());
    while let Some(row) = table.next_row()? {
        SplineError::check_count("bins", rows.len() + 1, limits::BINS)
            .map_err(|cause| row.error(cause))?;
        if row.finite(data)? < 0.0 {
            return Err(row.cell_error(data, "is negative"));
        }
        rows.push((row.integer::<usize>(bin)?, row.place(), row.finite(data)?));
    }
    rows.sort_unstable_by_key(|&(bin, line, _)| (bin, line));
    match rows.iter().enumerate().find(|(place, row)| row.0 != *place) {
        Some((place, &(bin, line, _))) if bin < place => {
            Err(FileError::at(path, line, format!("bin {bin} is there twice")))
        }
        None if !rows.is_empty() => Ok(rows.into_iter().map(|(.., data)| data).collect()),
        gap => Err(FileError::new(
            path,
            format!("there is no row for bin {}", gap.map_or(0, |(place, _)| place)),
        )),
    }
}
