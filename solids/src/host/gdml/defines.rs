//! The `<define>` section, and the attributes that use what it defines.

use std::collections::HashMap;

use navray_core::algebra::Vector3;

use super::element::Element;
use super::expression::{evaluate, whole};
use super::limits::shortened;
use super::names::undefined;
use super::units::{self, Dimension};
use super::{Reader, Result};

pub struct Matrix {
    pub columns: usize,
    /// Row by row; at least one.
    pub values: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Triple {
    Position,
    Rotation,
    Scale,
}

impl Triple {
    /// The tags that give one, and that refer to one.
    pub fn tags(self) -> [&'static str; 2] {
        match self {
            Self::Position => ["position", "positionref"],
            Self::Rotation => ["rotation", "rotationref"],
            Self::Scale => ["scale", "scaleref"],
        }
    }

    fn default(self) -> f64 {
        (self == Self::Scale).into()
    }
}

#[derive(Default)]
pub struct Defines {
    constants: HashMap<String, f64>,
    pub variables: HashMap<String, f64>,
    pub matrices: HashMap<String, Matrix>,
    triples: [HashMap<String, Vector3<f64>>; 3],
    /// Within loops, the product of their turns.
    pub turns: Option<usize>,
}

impl Reader {
    pub(super) fn define(&mut self, element: &Element) -> Result<()> {
        let defines = &mut self.defines;
        let name = defines.name(element)?;
        element.ignore(&["type"]);
        let triple = match element.tag() {
            "position" => Triple::Position,
            "rotation" => Triple::Rotation,
            "scale" => Triple::Scale,
            "constant" | "variable" | "quantity" | "expression" => {
                // Geant4's evaluator drops the spaces around a name.
                return defines.add_number(name.trim().into(), element);
            }
            "matrix" => return self.add_matrix(name, element),
            _ => {
                return Err(element.unknown(
                    "constant, variable, quantity, expression, position, rotation, scale, matrix",
                ));
            }
        };
        let value = defines.components(element, triple)?;
        if defines.triples[triple as usize].insert(name, value).is_some_and(|old| old != value) {
            self.warnings.add(element.fault("the name is taken, and means this from here on"));
        }
        Ok(())
    }

    fn add_matrix(&mut self, name: String, element: &Element) -> Result<()> {
        let words = element.text_of("values").unwrap_or_default().split_whitespace();
        let mut values: Vec<_> =
            words.map(|word| self.defines.evaluate(word, element)).collect::<Result<_>>()?;
        if values.is_empty() {
            element.ignore(&["value"]);
            self.warnings.add(element.fault("it has no 'values', and holds 0 as in Geant4"));
            values.push(0.0);
        }
        let (columns, count) = (self.defines.count(element, "coldim")?, values.len());
        if !count.is_multiple_of(columns) {
            return Err(element.fault(format_args!("{count} values fill no rows of {columns}")));
        }
        match self.defines.matrices.insert(name, Matrix { columns, values }) {
            Some(_) => Err(element.fault("a matrix of this name is defined already")),
            None => Ok(()),
        }
    }
}

impl Defines {
    fn add_number(&mut self, name: String, element: &Element) -> Result<()> {
        if self.constants.contains_key(&name) || self.variables.contains_key(&name) {
            return Err(element.fault("this name is defined already"));
        }
        if units::built_in(&name).is_some_and(|found| found.reserved) {
            return Err(element.fault("this is the name of a unit or of a built-in constant"));
        }
        let value = match element.tag() {
            "expression" => self.evaluate(&element.text, element)?,
            "quantity" => self.measure(element, Dimension::Other, 1.0)?,
            _ => self.number(element, "value")?,
        };
        match element.tag() {
            "variable" => self.variables.insert(name, value),
            _ => self.constants.insert(name, value),
        };
        Ok(())
    }

    pub fn value_of(&self, name: &str) -> Option<f64> {
        (self.variables.get(name).or_else(|| self.constants.get(name)).copied())
            .or_else(|| self.matrix_entry(name))
            .or_else(|| Some(units::built_in(name)?.value))
    }

    /// The value of `name_i` in a single row or column, or of `name_row_column`.
    fn matrix_entry(&self, name: &str) -> Option<f64> {
        fn split(name: &str) -> Option<(&str, usize)> {
            let (start, index) = name.rsplit_once('_')?;
            Some((start, index.parse().ok()?))
        }
        let (start, last) = split(name)?;
        if let Some(Matrix { columns, values }) = self.matrices.get(start) {
            return values.get(last).copied().filter(|_| [1, values.len()].contains(columns));
        }
        let (name, row) = split(start)?;
        let matrix = self.matrices.get(name)?;
        matrix.values.chunks(matrix.columns).nth(row)?.get(last).copied()
    }

    fn evaluate(&self, text: &str, at: &Element) -> Result<f64> {
        evaluate(text, &|name| self.value_of(name)).map_err(|cause| at.fault(cause))
    }

    /// An attribute's value, or 0 if there is none.
    pub fn number(&self, element: &Element, attribute: &str) -> Result<f64> {
        self.number_or(element, attribute, 0.0)
    }

    pub fn number_or(&self, element: &Element, attribute: &str, default: f64) -> Result<f64> {
        element.text_of(attribute).map_or(Ok(default), |text| self.evaluate(text, element))
    }

    pub fn integer(&self, element: &Element, attribute: &str) -> Result<i32> {
        whole(self.number(element, attribute)?)
            .map_err(|cause| element.fault(format_args!("{attribute}: {cause}")))
    }

    /// A positive integer.
    pub fn count(&self, element: &Element, attribute: &str) -> Result<usize> {
        match self.integer(element, attribute)? {
            count @ 1.. => Ok(count as usize),
            count => {
                Err(element.fault(format_args!("{attribute} is {count}, but must be positive")))
            }
        }
    }

    /// An element's `value` times its `unit`, or times `default_unit`.
    pub fn measure(&self, element: &Element, kind: Dimension, default_unit: f64) -> Result<f64> {
        Ok(self.number(element, "value")? * unit(element, "unit", kind)?.unwrap_or(default_unit))
    }

    fn components(&self, element: &Element, triple: Triple) -> Result<Vector3<f64>> {
        let unit = match triple {
            Triple::Position => unit(element, "unit", Dimension::Length)?,
            Triple::Rotation => unit(element, "unit", Dimension::Angle)?,
            Triple::Scale => None,
        };
        element.ignore(&["type"]);
        let [x, y, z] = ["x", "y", "z"].map(|axis| self.number_or(element, axis, triple.default()));
        Ok(Vector3::new(x?, y?, z?) * unit.unwrap_or(1.0))
    }

    /// The position, rotation or scale that one of these children gives or refers to.
    pub fn triple(&self, parent: &Element, kind: Triple, tags: [&str; 2]) -> Result<Vector3<f64>> {
        match parent.child(&tags) {
            None => Ok(Vector3::repeat(kind.default())),
            Some(child) if child.tag() == tags[0] => self.components(child, kind),
            Some(child) => self.triple_named(child, "ref", kind),
        }
    }

    /// The position, rotation or scale that an attribute names.
    pub fn triple_named(
        &self,
        at: &Element,
        attribute: &str,
        kind: Triple,
    ) -> Result<Vector3<f64>> {
        let name = self.name_in(at, attribute)?;
        let found = self.triples[kind as usize].get(&name).copied();
        found.ok_or_else(|| undefined(kind.tags()[0], &name, at))
    }

    pub fn name(&self, element: &Element) -> Result<String> {
        self.name_in(element, "name")
    }

    pub fn reference(&self, element: &Element) -> Result<String> {
        self.name_in(element, "ref")
    }

    /// The name in an attribute. Within loops, `box[i,j]` stands for `box_0_2` if i is 1 and j 3.
    pub fn name_in(&self, element: &Element, attribute: &str) -> Result<String> {
        let mut rest = element.required(attribute)?;
        let mut name = String::new();
        while let Some((before, after)) = rest.split_once('[').filter(|_| self.turns.is_some()) {
            let unclosed = || element.fault(format_args!("'{}' lacks a ']'", shortened(after)));
            let indices;
            (indices, rest) = after.split_once(']').ok_or_else(unclosed)?;
            name.push_str(before);
            for index in indices.split(',') {
                let index = whole(self.evaluate(index, element)?);
                name +=
                    &format!("_{}", i64::from(index.map_err(|cause| element.fault(cause))?) - 1);
            }
        }
        Ok(name + rest)
    }
}

/// The value of the unit that an attribute names.
pub fn unit(element: &Element, attribute: &str, kind: Dimension) -> Result<Option<f64>> {
    let value = element.text_of(attribute).map(|name| units::unit(name.trim(), kind));
    value.transpose().map_err(|cause| element.fault(cause))
}
