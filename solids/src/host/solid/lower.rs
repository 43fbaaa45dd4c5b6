//! Turns boolean and scaled solids into regions.

use std::sync::Arc;

use super::Solid;
use super::check::SolidError;
use super::flush::open_flush_cuts;
use super::placing::Placing;
use super::region::{Primitive, Region};

/// A solid within the whole, or its complement.
#[derive(Clone, Copy)]
struct Operand<'a> {
    solid: &'a Arc<Solid>,
    placing: Placing,
    negated: bool,
}

impl Region {
    /// The points of a solid that has been checked.
    pub fn of(solid: &Arc<Solid>) -> Result<Self, SolidError> {
        intersection(Operand { solid, placing: Placing::identity(), negated: false })
    }
}

/// Takes an operand apart for as long as it is an intersection, so that chains become flat and
/// only a change of operation makes this recurse.
fn intersection(whole: Operand<'_>) -> Result<Region, SolidError> {
    let (mut pending, mut members) = (vec![whole], Vec::new());
    while let Some(operand) = pending.pop() {
        let unites = match **operand.solid {
            Solid::Union(_) => !operand.negated,
            Solid::Intersection(_) | Solid::Subtraction(_) => operand.negated,
            Solid::Scaled { .. } => false,
            _ => {
                operand.add_plain(&mut members)?;
                continue;
            }
        };
        if unites {
            members.push(!intersection(Operand { negated: !operand.negated, ..operand })?);
        } else {
            operand.add_parts(&mut pending);
        }
    }
    open_flush_cuts(&mut members);
    Ok(Region::all(members))
}

// Not inlined, so that the recursion's frames stay small.
impl<'a> Operand<'a> {
    #[inline(never)]
    fn add_parts(&self, operands: &mut Vec<Self>) {
        let subtracts = matches!(**self.solid, Solid::Subtraction(_));
        for (index, (solid, placing)) in self.solid.parts().into_iter().enumerate().rev() {
            let negated = self.negated != (subtracts && index == 1);
            operands.push(Self { solid, placing: self.placing.around(&placing), negated });
        }
    }

    #[inline(never)]
    fn add_plain(&self, regions: &mut Vec<Region>) -> Result<(), SolidError> {
        let mut region = match **self.solid {
            Solid::Tessellated { .. } => Primitive::Mesh(self.solid.clone()).into(),
            _ => self.solid.region().map_err(|cause| SolidError::new(self.solid, cause))?,
        };
        region.inside = self.solid.bounds();
        region.place(&self.placing);
        regions.push(if self.negated { !region } else { region });
        Ok(())
    }
}
