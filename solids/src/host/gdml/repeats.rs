//! Reads replicas, divisions and parameterised placements.

use super::defines::unit;
use super::element::Element;
use super::slices::{Axis, Cell, Slicing};
use super::structure::{Content, Layout};
use super::units::Dimension;
use super::{Reader, Result};

/// Each axis as a replica and as a division name it.
const AXES: [(Axis, &str, &str); 5] = [
    (Axis::Along(0), "x", "kXAxis"),
    (Axis::Along(1), "y", "kYAxis"),
    (Axis::Along(2), "z", "kZAxis"),
    (Axis::Rho, "rho", "kRho"),
    (Axis::Phi, "phi", "kPhi"),
];

impl Reader {
    pub(super) fn repeats(&mut self, element: &Element) -> Result<Content> {
        let volume = self.defines.reference(element.required_child("volumeref")?)?;
        let draft = self.volume_named(&volume, element)?;
        let (suffix, layout) = match element.tag() {
            "replicavol" => ("PV", Layout::Slices(self.replica(element)?)),
            "divisionvol" => ("PV", Layout::Slices(self.division(element)?)),
            _ => ("param", Layout::Parameterised(self.cells(element)?)),
        };
        Ok(Content {
            name: format!("{volume}_{suffix}"),
            draft,
            layout,
            site: element.site.clone(),
        })
    }

    fn replica(&mut self, element: &Element) -> Result<Slicing> {
        let along = element.required_child("replicate_along_axis")?;
        for unused in along.children(&["position", "positionref", "rotation", "rotationref"]) {
            self.warnings.add(unused.fault("in a replica it has no effect, as in Geant4"));
            unused.skip()?;
        }
        let direction = along.required_child("direction")?;
        let mut axes = Vec::new();
        for (axis, attribute, _) in AXES {
            if self.defines.number(direction, attribute)? == 1.0 {
                axes.push(axis);
            }
        }
        let [axis] = axes[..] else {
            return Err(direction.fault("exactly one of x, y, z, rho and phi must be 1"));
        };
        let measure = |child: &Element| {
            child.ignore(&["type"]);
            // An offset of 0 often comes with a unit of the wrong kind.
            let is_zero = self.defines.number(child, "value")? == 0.0;
            self.defines.measure(
                child,
                if is_zero { Dimension::Other } else { dimension(axis) },
                1.0,
            )
        };
        let width = measure(along.required_child("width")?)?;
        if !(width > 0.0) {
            return Err(along.fault(format_args!("its width is {width}, but must be positive")));
        }
        let offset = along.child(&["offset"]).map_or(Ok(0.0), measure)?;
        let number = self.defines.count(element, "number")?;
        Ok(Slicing { is_replica: true, axis, number, width, offset })
    }

    fn division(&self, element: &Element) -> Result<Slicing> {
        let name = element.required("axis")?;
        let (axis, ..) = (AXES.into_iter().find(|axis| axis.2 == name)).ok_or_else(|| {
            element.fault("its axis must be kXAxis, kYAxis, kZAxis, kRho or kPhi")
        })?;
        let unit = unit(element, "unit", dimension(axis))?.unwrap_or(1.0);
        let width = self.defines.number(element, "width")? * unit;
        let offset = self.defines.number(element, "offset")? * unit;
        let number = self.defines.integer(element, "number")?;
        if number < 0 || width < 0.0 || (number == 0 && width == 0.0) {
            return Err(element.fault("it needs a positive number, a positive width or both"));
        }
        Ok(Slicing { is_replica: false, axis, number: number as usize, width, offset })
    }

    fn cells(&mut self, element: &Element) -> Result<Vec<Cell>> {
        let mut cells = Vec::new();
        self.each(element, &mut |reader, child| match child.tag() {
            "volumeref" => child.skip(),
            "parameterised_position_size" => reader.each(child, &mut |reader, parameters| {
                cells.push(reader.cell(parameters)?);
                Ok(())
            }),
            _ => Err(child.unknown("volumeref, parameterised_position_size")),
        })?;
        let (stated, found) = (self.defines.integer(element, "ncopies")?, cells.len());
        if stated as usize != found {
            let warning = format!("ncopies is {stated}, but its {found} <parameters> count");
            self.warnings.add(element.fault(warning));
        }
        Ok(cells)
    }

    fn cell(&mut self, element: &Element) -> Result<Cell> {
        if element.tag() != "parameters" {
            return Err(element.unknown("parameters"));
        }
        // Copies are numbered in the order of the file.
        element.ignore(&["number"]);
        let sizes = element.content.iter().find(|child| child.tag().ends_with("_dimensions"));
        let solid = sizes.map(|sizes| {
            self.primitive(sizes.visit())?.ok_or_else(|| sizes.fault("this solid is not supported"))
        });
        Ok(Cell { frame: self.defines.frame(element)?, solid: solid.transpose()? })
    }
}

fn dimension(axis: Axis) -> Dimension {
    match axis {
        Axis::Along(_) => Dimension::Length,
        Axis::Phi => Dimension::Angle,
        // Geant4 insists on a unit of angle for a division along rho, so files have either kind.
        Axis::Rho => Dimension::Other,
    }
}
