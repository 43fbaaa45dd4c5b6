//! Walks through the parts of a solid, which may be shared and nested very deeply.

use std::collections::HashMap;
use std::sync::Arc;

use super::placing::Placing;
use super::{Part, Solid};

/// Takes a chain of booleans apart link by link, since recursion would overflow the stack.
impl Drop for Part {
    fn drop(&mut self) {
        fn take(solid: &mut Arc<Solid>) -> Option<Solid> {
            Arc::get_mut(solid).map(|solid| std::mem::replace(solid, Solid::Union(Vec::new())))
        }
        let (mut next, mut pending) = (take(&mut self.solid), Vec::new());
        while let Some(mut solid) = next {
            let parts: &mut [Part] = match &mut solid {
                Solid::Scaled { solid, .. } => {
                    pending.extend(take(solid));
                    &mut []
                }
                Solid::Union(parts) => parts,
                Solid::Intersection(parts) | Solid::Subtraction(parts) => parts,
                _ => &mut [],
            };
            pending.extend(parts.iter_mut().filter_map(|part| take(&mut part.solid)));
            next = pending.pop();
        }
    }
}

impl Solid {
    /// The solids that this one is made from, and where each lies.
    pub(super) fn parts(&self) -> Vec<(&Arc<Solid>, Placing)> {
        let parts: &[Part] = match self {
            Self::Scaled { solid, factors } => return vec![(solid, Placing::stretch(*factors))],
            Self::Union(parts) => parts,
            Self::Intersection(parts) | Self::Subtraction(parts) => parts,
            _ => &[],
        };
        parts.iter().map(|part| (&part.solid, Placing::of(&part.frame))).collect()
    }

    /// Gives each distinct solid to `visit` once, with the results for its parts.
    pub(super) fn fold<T: Clone>(&self, mut visit: impl FnMut(&Solid, Vec<T>) -> T) -> T {
        let mut known = HashMap::<*const Solid, T>::new();
        let mut pending = vec![(self, false)];
        while let Some((solid, parts_done)) = pending.pop() {
            let parts = solid.parts();
            if parts_done {
                let results = parts.iter().map(|(part, _)| known[&Arc::as_ptr(part)].clone());
                let result = visit(solid, results.collect());
                known.insert(solid, result);
            } else if !known.contains_key(&std::ptr::from_ref(solid)) {
                pending.push((solid, true));
                pending.extend(parts.into_iter().map(|(part, _)| (&**part, false)));
            }
        }
        known[&std::ptr::from_ref(self)].clone()
    }
}
