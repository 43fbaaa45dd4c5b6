//! Divides items in two. Each function reorders them and returns the size of the first part.

use navray_core::algebra::Vector3;

use crate::kernel::bounds::Bounds;

const BINS: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub(crate) index: u32,
    pub(crate) bounds: Bounds,
    centre: Vector3<f64>,
}

impl Item {
    pub(crate) fn new(index: u32, bounds: Bounds) -> Self {
        // An endless box needs a centre and an area too.
        let finite = |corner: Vector3<f64>| corner.map(|value| value.clamp(-1e25, 1e25));
        let bounds = Bounds { low: finite(bounds.low), high: finite(bounds.high) };
        Self { index, bounds, centre: bounds.centre() }
    }
}

/// In proportion to the chance that a random ray meets the box.
pub(crate) fn half_area(bounds: Bounds) -> f64 {
    let size = bounds.size();
    size.x * size.y + size.y * size.z + size.z * size.x
}

/// Splits at the median of the longest axis.
pub(crate) fn in_half(items: &mut [Item]) -> usize {
    let axis = Bounds::around(items.iter().map(|item| item.centre)).size().imax();
    items.sort_by(|a, b| a.centre[axis].total_cmp(&b.centre[axis]));
    items.len() / 2
}

/// Splits where the parts' areas times their counts are least, among a few planes on each axis:
/// Wald, "On fast construction of SAH-based bounding volume hierarchies" (2007).
pub(crate) fn by_area(items: &mut [Item]) -> usize {
    let centres = Bounds::around(items.iter().map(|item| item.centre));
    let count = (2 * items.len()).min(BINS);
    let scale = centres.size().map(|size| count as f64 / size);
    let bin_of = |item: &Item, axis: usize| {
        (((item.centre[axis] - centres.low[axis]) * scale[axis]) as usize).min(count - 1)
    };
    let nothing = (Bounds::EMPTY, 0);
    let join = |a: (Bounds, usize), b: (Bounds, usize)| (a.0.union(b.0), a.1 + b.1);
    let cost = |(bounds, items): (Bounds, usize)| half_area(bounds) * items as f64;

    let mut best = (f64::INFINITY, 0, 0);
    for axis in 0..3 {
        let mut bins = [nothing; BINS];
        for item in &*items {
            let bin = &mut bins[bin_of(item, axis)];
            *bin = join(*bin, (item.bounds, 1));
        }
        let mut above = bins;
        for bin in (1..count).rev() {
            above[bin - 1] = join(above[bin - 1], above[bin]);
        }
        let mut below = nothing;
        for plane in 1..count {
            below = join(below, bins[plane - 1]);
            let total = cost(below) + cost(above[plane]);
            if below.1 > 0 && above[plane].1 > 0 && total < best.0 {
                best = (total, axis, plane);
            }
        }
    }
    let (least, axis, plane) = best;
    if least == f64::INFINITY {
        return in_half(items);
    }
    let mut middle = 0;
    for next in 0..items.len() {
        if bin_of(&items[next], axis) < plane {
            items.swap(middle, next);
            middle += 1;
        }
    }
    middle
}
