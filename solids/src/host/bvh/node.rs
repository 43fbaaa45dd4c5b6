//! Packs boxes into a node.

use navray_core::algebra::Vector3;
use navray_geometry::flat::NONE;

use crate::kernel::bounds::Bounds;
use crate::kernel::bvh::node::{MARGIN, Node, Span, largest};

impl Span {
    /// Its half size is minus infinity.
    const UNUSED: Self = Self { bits: 1.0_f32.to_bits() | f32::NEG_INFINITY.to_bits() >> 16 };

    /// A span that holds the given one, and is under 1% of its size and its offset larger.
    fn around(centre: f64, half_size: f64) -> Self {
        // Subnormal numbers are slow on a CPU.
        let centre = centre.abs().max(1e-20).copysign(centre);
        // Setting the centre's 16 least bits moves it by up to 2^-8 of itself.
        let half_bits = ((half_size + centre.abs() / 250.0) as f32).to_bits().div_ceil(1 << 16);
        Self { bits: ((centre as f32).to_bits() + (1 << 15) - half_bits) & !0xFFFF | half_bits }
    }
}

impl Node {
    /// A node of up to four boxes, with no links yet.
    pub(crate) fn new(boxes: impl Iterator<Item = Bounds> + Clone, parent: u32) -> Self {
        let origin = Bounds::around(boxes.clone().map(Bounds::centre)).centre().map(|at| at as f32);
        let mut spans = [[Span::UNUSED; 4]; 3];
        for (slot, bounds) in boxes.enumerate() {
            let reach = bounds.reach().max(largest(origin).into());
            let bounds = bounds.grown(f64::from(MARGIN) * reach + 1e-19);
            for axis in 0..3 {
                let centre = bounds.centre()[axis] - f64::from(origin[axis]);
                spans[axis][slot] = Span::around(centre, bounds.size()[axis] / 2.0);
            }
        }
        Self { origin: origin.into(), parent, spans, links: [NONE; 4] }
    }

    /// The link and the box of each child.
    pub(crate) fn children(&self) -> impl Iterator<Item = (u32, Bounds)> {
        (0..4).filter(|&slot| self.spans[0][slot] != Span::UNUSED).map(|slot| {
            let [centre, half] = [Span::centre, Span::half_size]
                .map(|part| Vector3::from_fn(|axis, _| f64::from(part(self.spans[axis][slot]))));
            let centre = centre + Vector3::from(self.origin.map(f64::from));
            (self.links[slot], Bounds { low: centre - half, high: centre + half })
        })
    }
}
