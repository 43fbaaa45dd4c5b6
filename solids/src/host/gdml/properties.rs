//! The `<property>` children of materials and optical surfaces.

use super::defines::Matrix;
use super::element::Element;
use super::names::{stem, undefined};
use super::{Reader, Result};
use crate::host::world::properties::{Properties, Property};

impl Reader {
    pub(super) fn properties(&mut self, owner: &Element) -> Result<Properties> {
        let mut properties = Properties::new();
        for element in owner.children(&["property"]) {
            let name = stem(&self.defines.name(element)?).to_owned();
            if element.text_of("ref").is_none() {
                self.warnings.add(element.fault("it has no 'ref', and is left out as in Geant4"));
                element.skip()?;
                continue;
            }
            let reference = self.defines.reference(element)?;
            let matrix = self.defines.matrices.get(&reference);
            let matrix = matrix.ok_or_else(|| undefined("matrix", &reference, element))?;
            let bytes = size_of_val(&matrix.values[..]);
            self.budget.copied_bytes.spend(bytes).map_err(|cause| element.fault(cause))?;
            if matrix.columns > 2 || (matrix.columns == 1 && matrix.values.len() > 1) {
                self.warnings.add(element.fault(
                    "as in Geant4, only the first two columns count, or of one column the first row",
                ));
            }
            let property = property(matrix);
            if properties.insert(name, property.clone()).is_some_and(|old| old != property) {
                self.warnings.add(element.fault("it is given twice, and the last counts"));
            }
        }
        Ok(properties)
    }
}

fn property(matrix: &Matrix) -> Property {
    if matrix.columns == 1 {
        return Property::Constant(matrix.values[0]);
    }
    // Geant4 puts each row before earlier ones of the same energy.
    let mut points: Vec<_> =
        matrix.values.rchunks(matrix.columns).map(|row| [row[0], row[1]]).collect();
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));
    Property::Table(points)
}
