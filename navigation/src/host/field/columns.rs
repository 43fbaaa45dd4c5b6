//! Field maps as columns of text, of Parquet or of a ROOT tree: one node a row, in any order.

use std::path::Path;

use navray_core::algebra::Vector3;
use navray_core::grid::{Binning, Bounds};
use navray_io::files::{FileError, decode};
use navray_io::table::{Place, Table};

use super::map::{FieldMap, coordinates, node_count, regular_if_even};
use super::units::{Quantity, Statements, TableUnits, Unit};

const CARTESIAN: [&str; 6] = ["x", "y", "z", "bx", "by", "bz"];
const CYLINDRICAL: [&str; 4] = ["r", "z", "br", "bz"];
const LINE_BYTES: usize = 1 << 16;
/// No magnet is this strong, but most are in gauss or mT.
const MOST_TESLA: f64 = 200.0;

/// Where a quantity is in a line, the unit in its heading, and the size of the unit that holds,
/// if one is stated.
#[derive(Clone, Copy)]
struct Column {
    index: usize,
    own: Option<Unit>,
    unit: Option<f64>,
}

/// What the columns mean.
struct Layout {
    width: usize,
    position: Vec<Column>,
    /// A map in r and z need not give Bφ.
    field: [Option<Column>; 3],
}

/// One node. A map in r and z leaves the last coordinate 0.
struct Row {
    place: Place,
    position: [f64; 3],
    field: Vector3<f64>,
}

impl Layout {
    /// The layout that a header gives, or `None` if these words are not a header.
    fn of_header(words: &[&str]) -> Result<Option<Self>, String> {
        let headings = headings(words);
        let has_all =
            |names: &[&str]| names.iter().all(|name| headings.iter().any(|h| h.0 == *name));
        let (position, field) = if has_all(&CARTESIAN) {
            (&CARTESIAN[..3], ["bx", "by", "bz"])
        } else if has_all(&CYLINDRICAL) {
            (&CYLINDRICAL[..2], ["br", "bphi", "bz"])
        } else {
            return Ok(None);
        };
        let position = position
            .iter()
            .filter_map(|name| column(&headings, name, Quantity::Length).transpose());
        let [first, second, third] = field.map(|name| column(&headings, name, Quantity::Field));
        let position = position.collect::<Result<_, _>>()?;
        Ok(Some(Self { width: headings.len(), position, field: [first?, second?, third?] }))
    }

    fn without_header(width: usize) -> Result<Self, String> {
        let names = if width == CARTESIAN.len() { &CARTESIAN[..] } else { &CYLINDRICAL };
        Self::of_header(names)?.filter(|layout| layout.width == width).ok_or_else(|| {
            format!(
                "found {width} columns, but expected 6 (x y z Bx By Bz), 4 (r z Br Bz) or a header"
            )
        })
    }

    /// Gives each column its unit, once the lines above the numbers are read.
    fn with_units(mut self, statements: &Statements, given: TableUnits) -> Result<Self, String> {
        let lengths = self.position.iter_mut().map(|column| (column, Quantity::Length));
        let fields = self.field.iter_mut().flatten().map(|column| (column, Quantity::Field));
        for (column, quantity) in lengths.chain(fields) {
            column.unit =
                statements.size(quantity, [column.index, self.width], column.own, given)?;
        }
        Ok(self)
    }

    fn row_of_words(&self, line: usize, words: &[&str]) -> Result<Row, String> {
        if words.len() != self.width {
            return Err(format!("found {} columns, but expected {}", words.len(), self.width));
        }
        self.row(
            Place::Line(line as u64),
            |index| Ok(words[index].parse().unwrap_or(f64::NAN)),
            |index| {
                format!(
                    "column {} is '{}', but must be a number such as -1.5e3",
                    index + 1,
                    words[index]
                )
            },
        )
    }

    /// `number` reads a column, and `not_finite` is the error if its value is of no use.
    fn row<E>(
        &self,
        place: Place,
        number: impl Fn(usize) -> Result<f64, E>,
        not_finite: impl Fn(usize) -> E,
    ) -> Result<Row, E> {
        let value = |Column { index, unit, .. }| match number(index)? * unit.unwrap_or(1.0) {
            // Adding 0 makes -0 and 0 one node.
            number if number.is_finite() => Ok(number + 0.0),
            _ => Err(not_finite(index)),
        };
        let mut row = Row { place, position: [0.0; 3], field: Vector3::zeros() };
        for (slot, &column) in row.position.iter_mut().zip(&self.position) {
            *slot = value(column)?;
        }
        for (slot, column) in row.field.iter_mut().zip(self.field) {
            *slot = column.map_or(Ok(0.0), value)?;
        }
        Ok(row)
    }
}

/// Each heading's name and unit, in lower case: `B_x [kG]` and `Bx/kG` both give `bx` and `kg`.
/// COMSOL puts the name of a model before a dot: `mf.Bx`.
fn headings(words: &[&str]) -> Vec<(String, String)> {
    let mut headings: Vec<(String, String)> = Vec::new();
    for word in words {
        let text = word.to_lowercase().replace("b_", "b").replace("rho", "r");
        let (name, unit) = text.split_once(['[', '(', '/', '_', ' ']).unwrap_or((&text, ""));
        let name = name.rsplit('.').next().unwrap_or(name);
        let unit = unit.trim_matches(['[', ']', '(', ')', '/', ' ']).to_owned();
        match headings.last_mut() {
            // A space has parted a unit from its name.
            Some(last) if word.starts_with(['[', '(']) => last.1 = unit,
            _ => headings.push((name.to_owned(), unit)),
        }
    }
    headings
}

fn column(
    headings: &[(String, String)],
    name: &str,
    quantity: Quantity,
) -> Result<Option<Column>, String> {
    let mut matching = headings.iter().enumerate().filter(|(_, heading)| heading.0 == name);
    let Some((index, (_, unit))) = matching.next() else { return Ok(None) };
    if matching.next().is_some() {
        return Err(format!("the header names {name} twice"));
    }
    match Unit::named(unit).filter(|own| own.quantity == quantity) {
        None if !unit.is_empty() => Err(format!(
            "the unit of {name} is '{unit}', but must be one of {}",
            quantity.symbols()
        )),
        own => Ok(Some(Column { index, own, unit: None })),
    }
}

/// A line has one kind of separator, so a decimal comma cannot pass for two numbers.
fn words(line: &str) -> Vec<&str> {
    let mut words: Vec<_> = match [';', ','].into_iter().find(|&separator| line.contains(separator))
    {
        Some(separator) => line.split(separator).collect(),
        None => line.split_whitespace().collect(),
    };
    for word in &mut words {
        *word = word.trim().trim_matches('"');
    }
    words.truncate(words.iter().rposition(|word| !word.is_empty()).map_or(0, |last| last + 1));
    words
}

pub fn parse(path: &Path, bytes: Vec<u8>, units: TableUnits) -> Result<FieldMap, FileError> {
    // Judged by its start, since binary data grows threefold as it is decoded.
    if decode(bytes[..bytes.len().min(LINE_BYTES)].to_vec()).contains('\0') {
        return Err(FileError::new(path, "this is neither a covfie file nor text"));
    }
    let whole = decode(bytes);
    let (mut preamble, mut layout, mut rows) = (Preamble::default(), None, Vec::new());
    for (line, text) in (1..).zip(whole.lines().flat_map(|line| line.split('\r'))) {
        let fault = |cause| FileError::at(path, format_args!("line {line}"), cause);
        if text.len() > LINE_BYTES {
            return Err(fault(format!("it is longer than {LINE_BYTES} bytes, the limit")));
        }
        if text.trim_ascii().is_empty() {
            continue;
        }
        let (content, comment) = text.split_once(['#', '%']).unwrap_or((text, ""));
        let found = words(content);
        if layout.is_none() && !preamble.takes(line, content, comment).map_err(fault)? {
            layout = Some(preamble.layout(found.len(), units).map_err(fault)?);
        }
        if let Some(layout) = layout.as_ref().filter(|_| !found.is_empty()) {
            rows.try_reserve(1).map_err(|_| fault("there is no memory for more nodes".into()))?;
            rows.push(layout.row_of_words(line, &found).map_err(fault)?);
        }
    }
    let layout = layout.ok_or_else(|| FileError::new(path, "there are no lines of numbers"))?;
    finish(path, &layout, rows)
}

/// Parquet or a tree, whose units are in its columns' names unless they are given.
pub fn from_table(path: &Path, mut table: Table, units: TableUnits) -> Result<FieldMap, FileError> {
    let (columns, names): (Vec<_>, Vec<_>) = table.header().unzip();
    let layout = Layout::of_header(&names).and_then(|layout| {
        let layout = layout.filter(|layout| layout.width == names.len());
        let layout = layout.ok_or("the columns must include x y z Bx By Bz, or r z Br Bz")?;
        layout.with_units(&Statements::default(), units)
    });
    let (layout, mut rows) = (layout.map_err(|cause| table.header_error(cause))?, Vec::new());
    while let Some(row) = table.next_row()? {
        rows.try_reserve(1).map_err(|_| row.error("there is no memory for more nodes"))?;
        let not_finite = |index: usize| row.cell_error(columns[index], "is not a finite number");
        rows.push(layout.row(row.place(), |index| row.number(columns[index]), not_finite)?);
    }
    if rows.is_empty() {
        return Err(FileError::new(path, "there are no rows"));
    }
    finish(path, &layout, rows)
}

fn finish(path: &Path, layout: &Layout, rows: Vec<Row>) -> Result<FieldMap, FileError> {
    let mut map = assemble(path, layout.position.len(), rows)?;
    map.assumes_mm = layout.position.iter().any(|column| column.unit.is_none());
    let strongest = map.strongest();
    if strongest > MOST_TESLA && layout.field.iter().flatten().any(|column| column.unit.is_none()) {
        let cause = format!(
            "the field reaches {strongest:.1}, which is too much for tesla, and has no unit; give it in the headings, or by --field-units"
        );
        return Err(FileError::new(path, cause));
    }
    Ok(map)
}

/// What the lines above the numbers say.
#[derive(Default)]
struct Preamble {
    header: Option<Layout>,
    statements: Statements,
}

impl Preamble {
    /// Takes note of a line, unless it is the first of the numbers.
    fn takes(&mut self, line: usize, content: &str, comment: &str) -> Result<bool, String> {
        let found = words(content);
        // NumPy and others write the header as a comment, some after a label such as `columns:`.
        let (remark, names) = match comment.rsplit_once(':') {
            _ if !found.is_empty() => (comment, content),
            Some((label, names)) => (label, names),
            None => ("", comment),
        };
        if let Some(header) = Layout::of_header(&words(names.trim_start_matches(['#', '%'])))? {
            let is_labelled = header.position.iter().any(|column| column.own.is_some());
            self.statements.add(line, if is_labelled { "" } else { remark });
            self.header = Some(header);
            return Ok(true);
        }
        let Some(first) = found.first() else {
            self.statements.add(line, comment);
            return Ok(true);
        };
        if first.starts_with(|it: char| it.is_alphabetic() || "[(".contains(it)) {
            if self.statements.add(line, content) {
                return Ok(true);
            }
            if self.header.is_none() {
                return Err("expected numbers, a comment after #, units, or a header that names x y z Bx By Bz or r z Br Bz".into());
            }
        }
        Ok(false)
    }

    fn layout(&mut self, width: usize, given: TableUnits) -> Result<Layout, String> {
        let header = self.header.take().map_or_else(|| Layout::without_header(width), Ok)?;
        header.with_units(&self.statements, given)
    }
}

/// Finds the grid that the rows fill.
fn assemble(path: &Path, dimensions: usize, mut rows: Vec<Row>) -> Result<FieldMap, FileError> {
    let fault = |cause| FileError::new(path, cause);
    rows.sort_unstable_by(|a, b| {
        (a.position, a.place).partial_cmp(&(b.position, b.place)).expect("positions are finite")
    });
    if let Some(pair) = rows.windows(2).find(|pair| pair[0].position == pair[1].position) {
        let cause = format!("this node was already given in {}", pair[0].place);
        return Err(FileError::at(path, pair[1].place, cause));
    }
    let names = if dimensions == 3 { &CARTESIAN[..3] } else { &CYLINDRICAL[..2] };
    let axes = names.iter().enumerate().map(|(dimension, name)| {
        let mut nodes: Vec<_> = rows.iter().map(|row| row.position[dimension]).collect();
        nodes.sort_by(f64::total_cmp);
        nodes.dedup();
        match nodes[..] {
            [only] => {
                Err(fault(format!("every line has {name} = {only}, but an axis needs two nodes")))
            }
            _ => {
                Binning::irregular(nodes, Bounds::Closed).map_err(|cause| fault(cause.to_string()))
            }
        }
    });
    let axes = axes.collect::<Result<Vec<_>, _>>()?;
    if node_count(&axes).ok() != Some(rows.len()) {
        let agrees =
            |&(node, row): &(usize, &Row)| row.position[..dimensions] == coordinates(&axes, node);
        let missing = coordinates(&axes, rows.iter().enumerate().take_while(agrees).count());
        let names = names.join(", ");
        return Err(fault(format!(
            "the lines do not fill a grid: none has [{names}] = {missing:?} mm"
        )));
    }
    let axes: Vec<_> = axes.into_iter().map(regular_if_even).collect();
    FieldMap::new(&axes, rows.iter().map(|row| row.field).collect())
        .map_err(|cause| fault(cause.to_string()))
}
