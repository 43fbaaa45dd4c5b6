//! A first trajectory for a track that no one helix fits, such as a looper that loses energy.

use navray_core::algebra::{Vector3, dot, unit};
use navray_core::{Real, ViewMut};

use super::helix::{Helix, across};
use super::records::Node;

/// Points that are closer across the field, in mm, say too little about the circle.
const APART: f64 = 15.0;

/// Gives nodes that are in order the directions, momenta and paths of circles through their
/// neighbours. Tells whether there are three far enough apart.
#[inline(always)]
pub fn lay_chain<R: Real>(nodes: ViewMut<'_, Node<R>>, field: Vector3<R>) -> bool {
    let (axis, count) = (unit(field), nodes.len());
    let place = |index: u32| nodes.at(index).point.position;
    // The first node after this one that is apart from it, or `count`.
    let next = core::convert::identity(
        #[inline(always)]
        |from: u32| {
            let mut index = from + 1;
            while index < count {
                let gap = across(place(index) - place(from), axis);
                if dot(gap, gap) > R::of(APART * APART) {
                    break;
                }
                index += 1;
            }
            index
        },
    );
    let (mut first, mut middle) = (0, next(0));
    let (mut earlier, mut path) = (None::<Helix<R>>, R::ZERO);
    while middle < count {
        let last = next(middle);
        let mut helix = match earlier {
            _ if last < count => Helix::through([place(first), place(middle), place(last)], field),
            Some(earlier) => earlier.from(place(first)),
            None => return false,
        };
        // Three points cannot tell which way round a looper goes, nor how often.
        let arc = helix.continue_from(earlier.as_ref(), place(middle));
        let length = arc * helix.slope.mul_add(helix.slope, R::ONE).sqrt();
        for index in first..if last < count { middle } else { count } {
            let mut node = nodes.at(index);
            let (position, is_behind) = (node.point.position, index >= middle);
            let own = if is_behind { helix.from(place(middle)) } else { helix };
            node.point = own.near(position, false);
            node.point.position = position;
            node.point.path += if is_behind { path + length } else { path };
            nodes.set(index, node);
        }
        (earlier, path, first, middle) = (Some(helix), path + length, middle, last);
    }
    earlier.is_some()
}
