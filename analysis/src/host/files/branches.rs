//! The file that says what the branches of an experiment's trees mean, and the rows that it gives.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use navray_io::files::{self, FileError, yaml};
use navray_io::root::RootFile;
use navray_io::table::{Column, Place, Table};
use navray_splines::{Histogram, some_of};
use serde::Deserialize;
use serde::de::{Deserializer, Error};
use serde_json::Value;

use super::expression::{Expression, Function};
use super::handler::{Handler, Selection};

const VERSION: u32 = 1;
/// Of variables that are made of one another.
const DEEPEST: usize = 16;

impl<'de> Deserialize<'de> for Expression {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Self::parse(&text).map_err(D::Error::custom),
            Value::Number(number) => Self::parse(&number.to_string()).map_err(D::Error::custom),
            Value::Bool(flag) => Ok(Self::Number(flag.into())),
            _ => Err(D::Error::custom("an expression must be text or a number")),
        }
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Branches {
    #[serde(skip)]
    file: PathBuf,
    version: Option<u32>,
    tree: Option<String>,
    variables: BTreeMap<String, Expression>,
    events: BTreeMap<Quantity, Expression>,
    /// For each parameter and each variable that it shifts, the shift at a value of 1.
    shifts: BTreeMap<String, BTreeMap<String, Expression>>,
    /// What differs for the handlers with these names.
    handlers: BTreeMap<String, Branches>,
}

/// What MaCh3 needs to know of every event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quantity {
    TrueEnergy,
    Mode,
    NeutralCurrent,
    Target,
    Weight,
    Flavour,
    UnoscillatedFlavour,
}

impl Quantity {
    fn place(self) -> String {
        let name = match self {
            Self::TrueEnergy => "true_energy",
            Self::Mode => "mode",
            Self::NeutralCurrent => "neutral_current",
            Self::Target => "target",
            Self::Weight => "weight",
            Self::Flavour => "flavour",
            Self::UnoscillatedFlavour => "unoscillated_flavour",
        };
        format!("events.{name}")
    }
}

impl Branches {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let own = Self { file: path.into(), ..yaml::read(path)? };
        if own.version != Some(VERSION) {
            let found = own.version.map_or("none".into(), |version| version.to_string());
            return Err(own.fault("version", format!("found {found}, but only {VERSION} is known")));
        }
        match own.handlers.iter().find(|(_, inner)| !inner.handlers.is_empty()) {
            Some((name, _)) => Err(own.fault(&format!("handlers.{name}"), "it has handlers")),
            None => Ok(own),
        }
    }

    /// With what the file says of this handler in place of the rest. Letter case does not matter.
    pub fn of_handler(&self, name: &str) -> Self {
        let mut all = self.clone();
        for (_, own) in self.handlers.iter().filter(|(key, _)| key.eq_ignore_ascii_case(name)) {
            all.tree = own.tree.clone().or(all.tree);
            all.variables.extend(own.variables.clone());
            all.events.extend(own.events.clone());
            all.shifts.extend(own.shifts.clone());
        }
        all
    }

    /// A file may serve several fits, and so name handlers that this one lacks. But if one of this
    /// fit's has no entry as well, a name may be misspelt, and its events would be misread.
    pub fn check_handlers(&self, names: &[&str]) -> Result<(), FileError> {
        let keys: Vec<_> = self.handlers.keys().map(String::as_str).collect();
        let lacks = |all: &[&str], name: &str| !all.iter().any(|it| it.eq_ignore_ascii_case(name));
        match (keys.iter().find(|key| lacks(names, key)), names.iter().find(|it| lacks(&keys, it))) {
            (Some(key), Some(name)) => Err(self.fault(
                &format!("handlers.{key}"),
                format!("the fit has no such handler, and its {name} has no entry; correct the name, or add `{name}: {{}}`"),
            )),
            _ => Ok(()),
        }
    }

    fn fault(&self, place: &str, cause: impl std::fmt::Display) -> FileError {
        FileError::at(&self.file, place, cause)
    }

    /// The variables that a `Functional` parameter shifts.
    pub fn shifted_by(&self, parameter: &str) -> Result<impl Iterator<Item = &String>, FileError> {
        let shifts = self.shifts.get(parameter).ok_or_else(|| {
            self.fault("shifts", format!("it does not say what the Functional {parameter} shifts"))
        })?;
        match shifts.keys().find(|name| !self.variables.contains_key(*name)) {
            Some(name) => {
                let cause = format!("{name} is none of the variables");
                Err(self.fault(&format!("shifts.{parameter}"), cause))
            }
            None => Ok(shifts.keys()),
        }
    }
}

/// One of a row's values.
pub type Slot = usize;

enum Step {
    Read(Column),
    Compute(Expression),
}

/// One file of events, and the sample that it is read for.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub path: &'a Path,
    pub branches: &'a Branches,
    pub handler: &'a Handler,
    pub selection: &'a Selection,
}

/// Reads events. Only what has been asked for is read and computed, and so need exist.
pub struct Rows<'a> {
    source: Source<'a>,
    table: Table,
    /// With the name that an error gives each.
    steps: Vec<(Step, String)>,
    known: HashMap<String, Slot>,
    /// The variables that are being bound.
    open: Vec<String>,
    place: Option<Place>,
    pub values: Vec<f64>,
}

impl<'a> Rows<'a> {
    pub fn open(source: Source<'a>) -> Result<Self, FileError> {
        let (mut path, mut start) = (source.path.as_os_str().to_owned(), [0; 5]);
        let is_read = files::open(source.path)?.read_exact(&mut start).is_ok();
        if let Some(tree) = &source.branches.tree
            && is_read
            && start == RootFile::MAGIC
        {
            path.push(format!(":{tree}"));
        }
        let table = Table::open(path.as_ref(), &[])?;
        let (steps, known, open, values) = Default::default();
        Ok(Self { source, table, steps, known, open, place: None, values })
    }

    pub fn optional(&mut self, quantity: Quantity) -> Result<Option<Slot>, FileError> {
        let expression = self.source.branches.events.get(&quantity);
        expression.map(|expression| self.define(quantity.place(), expression)).transpose()
    }

    pub fn quantity(&mut self, quantity: Quantity) -> Result<Slot, FileError> {
        let missing = || self.source.branches.fault(&quantity.place(), "it is needed, but missing");
        let missing = missing();
        self.optional(quantity)?.ok_or(missing)
    }

    pub fn has_variable(&self, name: &str) -> bool {
        self.source.branches.variables.contains_key(name)
    }

    pub fn variable(&mut self, name: &str) -> Result<Slot, FileError> {
        let branches = self.source.branches;
        let expression = branches.variables.get(name).ok_or_else(|| {
            let known = some_of(branches.variables.keys());
            branches.fault("variables", format!("the fit uses {name}, but there are only: {known}"))
        })?;
        let place = format!("variables.{name}");
        if self.open.len() == DEEPEST {
            return Err(branches.fault(&place, format!("variables nest more than {DEEPEST} deep")));
        }
        self.open.push(name.into());
        let slot = self.define(place, expression);
        self.open.pop();
        slot
    }

    /// Of a pair that [`Branches::shifted_by`] gave.
    pub fn shift(&mut self, parameter: &str, variable: &str) -> Result<Slot, FileError> {
        let expression = &self.source.branches.shifts[parameter][variable];
        self.define(format!("shifts.{parameter}.{variable}"), expression)
    }

    /// A slot that the caller fills in.
    pub fn spare(&mut self, name: &str) -> Slot {
        self.add(name.into(), Step::Compute(Expression::Number(0.0)))
    }

    fn define(&mut self, place: String, expression: &Expression) -> Result<Slot, FileError> {
        if let Some(&slot) = self.known.get(&place) {
            return Ok(slot);
        }
        let bound = self.bind(expression, &place)?;
        Ok(self.add(place, Step::Compute(bound)))
    }

    fn add(&mut self, name: String, step: Step) -> Slot {
        *self.known.entry(name).or_insert_with_key(|name| {
            self.steps.push((step, name.clone()));
            self.steps.len() - 1
        })
    }

    fn bind(&mut self, expression: &Expression, place: &str) -> Result<Expression, FileError> {
        let Source { path, branches, handler, selection } = self.source;
        Ok(match expression {
            // Within its own expression, a variable's name is that of a branch.
            Expression::Name(name) if self.has_variable(name) && self.open.last() != Some(name) => {
                if self.open.contains(name) {
                    return Err(branches.fault(place, format!("it and {name} need each other")));
                }
                let slot = self.variable(name)?;
                match self.steps[slot].0 {
                    Step::Compute(Expression::Number(number)) => Expression::Number(number),
                    _ => Expression::Slot(slot),
                }
            }
            Expression::Name(name) => {
                let exact = self.table.header().find(|&(_, own)| own == name);
                let column = exact.map_or_else(|| self.table.column(name), |(it, _)| Ok(it));
                let column = column.map_err(|cause| branches.fault(place, cause))?;
                Expression::Slot(self.add(format!("branch {name}"), Step::Read(column)))
            }
            Expression::Setting(keys) => {
                let own = handler.top().get(&selection.key).at(keys);
                let node = own.clone().given().or(handler.top().at(keys).given()).unwrap_or(own);
                let flag = |cause| node.text().and(node.flag_or(false)).map_err(|_| cause);
                Expression::Number(node.number().or_else(|cause| flag(cause).map(f64::from))?)
            }
            Expression::BinContent(name, bin) => {
                let content = Histogram::read(path, &[name])?.contents.get(*bin).copied();
                let cause = || format!("it is not a TH1D or a TH1F with a bin {bin}");
                Expression::Number(content.ok_or_else(|| FileError::at(path, name, cause()))?)
            }
            Expression::Call(function, arguments) => {
                let mut bound = Vec::new();
                for argument in arguments {
                    bound.push(self.bind(argument, place)?);
                    // A sample's files need not have the branches that only other samples use.
                    if let (Function::If, &[Expression::Number(holds)]) = (function, &bound[..]) {
                        return self.bind(&arguments[if holds != 0.0 { 1 } else { 2 }], place);
                    }
                }
                let is_constant = bound.iter().all(|own| matches!(own, Expression::Number(_)));
                match Expression::Call(*function, bound) {
                    call if is_constant => Expression::Number(call.evaluate(&[], &handler.modes)),
                    call => call,
                }
            }
            bound => bound.clone(),
        })
    }

    /// Fills [`values`](Self::values) from the next row, if there is one.
    pub fn advance(&mut self) -> Result<bool, FileError> {
        let Some(row) = self.table.next_row()? else { return Ok(false) };
        self.place = Some(row.place());
        self.values.clear();
        for (step, _) in &self.steps {
            self.values.push(match step {
                Step::Read(column) => row.number(*column)?,
                Step::Compute(own) => own.evaluate(&self.values, &self.source.handler.modes),
            });
        }
        Ok(true)
    }

    pub fn finite(&self, slot: Slot) -> Result<f64, FileError> {
        match self.values[slot] {
            value if value.is_finite() => Ok(value),
            _ => Err(self.bad(slot, "finite")),
        }
    }

    /// The error for a value that is not as it `must` be.
    pub fn bad(&self, slot: Slot, must: impl std::fmt::Display) -> FileError {
        let (name, value) = (&self.steps[slot].1, self.values[slot]);
        self.fault(format_args!("{name} is {value}, but must be {must}"))
    }

    /// An error that points at the present row.
    pub fn fault(&self, cause: impl std::fmt::Display) -> FileError {
        let mut fault = FileError::new(self.source.path, cause);
        fault.place = self.place.map(|place| place.to_string());
        fault
    }
}
