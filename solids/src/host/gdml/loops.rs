//! Walks an element's children, with `<loop>` written out.

use super::element::Element;
use super::limits::LOOP_TURNS;
use super::names::undefined;
use super::{Reader, Result};

type Handler<'a> = dyn FnMut(&mut Reader, &Element) -> Result<()> + 'a;

impl Reader {
    /// Gives each child to `handle`, and reports whatever that leaves unread.
    pub(super) fn each(&mut self, parent: &Element, handle: &mut Handler) -> Result<()> {
        for child in parent.content.iter().map(Element::visit) {
            match child.tag() {
                "loop" => self.repeat(child, handle)?,
                _ => handle(self, child)?,
            }
            child.finish(&mut self.warnings)?;
        }
        Ok(())
    }

    fn repeat(&mut self, element: &Element, handle: &mut Handler) -> Result<()> {
        let variable = element.required("for")?;
        let Some(&current) = self.defines.variables.get(variable) else {
            return Err(undefined("<variable>", variable, element));
        };
        let integer = |attribute| self.defines.integer(element, attribute).map(i64::from);
        let from =
            if element.text_of("from").is_some() { integer("from")? } else { current as i64 };
        let (to, step) = (integer("to")?, integer("step")?);
        if step == 0 || to.saturating_sub(from).signum() == -step.signum() {
            let cause = format!("steps of {step} never lead from {from} to {to}");
            return Err(element.fault(cause));
        }
        if to < from {
            self.warnings.add(element.fault("it counts down, so it has no turns, as in Geant4"));
            return element.skip();
        }
        let turns = (to.abs_diff(from) / step.unsigned_abs()).saturating_add(1) as usize;
        let [elements, bytes] = element.size();
        let all_turns = (LOOP_TURNS.check(turns.saturating_mul(self.defines.turns.unwrap_or(1))))
            .and_then(|all| self.budget.copied_elements.spend(turns * (elements - 1)).map(|()| all))
            .and_then(|all| self.budget.copied_bytes.spend(turns * bytes).map(|()| all))
            .map_err(|cause| element.fault(cause))?;
        let outer_turns = self.defines.turns.replace(all_turns);
        for turn in 0..turns as i64 {
            self.defines.variables.insert(variable.to_owned(), (from + turn * step) as f64);
            self.each(element, handle)?;
        }
        self.defines.turns = outer_turns;
        Ok(())
    }
}
