//! What all copies of a logical volume share.

use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use navray_core::Real;

use super::daughters::Hierarchy;
use super::with_margin;
use crate::host::csg::table::SolidTable;
use crate::host::solid::Solid;
use crate::host::solid::region::Region;
use crate::kernel::bounds::Bounds;
use crate::kernel::csg::SolidRef;
use crate::kernel::csg::program::kind;
use crate::kernel::tree::records::contact;

/// Solids that cost more are not searched for hollows and neighbours.
const MOST_SEARCHED_COST: usize = 1000;
/// From this many boxes on, a test is worth the wait for other photons that need it.
const COSTLY: usize = 4;

pub(crate) struct Shared {
    pub shape: Rc<Shape>,
    pub is_at_thin_layer: bool,
    pub hierarchy: Hierarchy,
    pub family: u8,
}

/// What all volumes of one solid share.
pub(crate) struct Shape {
    pub solid: SolidRef,
    pub bounds: Bounds,
    /// Whether its distances are safe to step by.
    pub is_measurable: bool,
    /// That of a query, in boxes.
    pub cost: usize,
    /// Its points, unless it has too many parts to search.
    pub region: Option<Region>,
    /// A large box that holds none of it.
    pub hollow: Option<Bounds>,
    lone_kind: Option<u32>,
}

impl Shape {
    /// That of a volume which is never placed.
    pub const UNUSED: Self = Self {
        solid: SolidRef { first_op: 0, end_op: 0 },
        bounds: Bounds::EMPTY,
        is_measurable: true,
        cost: 0,
        region: None,
        hollow: None,
        lone_kind: None,
    };

    /// `entry` is the solid's in `table`.
    pub fn new<R: Real>(solid: &Arc<Solid>, table: &SolidTable<R>, entry: SolidRef) -> Self {
        let (bounds, cost) = (with_margin(solid.bounds()), table.cost(entry));
        let region = (cost <= MOST_SEARCHED_COST).then(|| Region::of(solid).ok()).flatten();
        Self {
            solid: entry,
            bounds,
            is_measurable: table.never_overstates(entry),
            cost,
            hollow: region.as_ref().filter(|_| cost > 1).and_then(|region| region.hollow(bounds)),
            region,
            lone_kind: table.lone_kind(entry),
        }
    }
}

impl Shared {
    pub fn new(shape: Rc<Shape>) -> Self {
        Self { shape, is_at_thin_layer: false, hierarchy: Hierarchy::default(), family: 0 }
    }

    /// That of a query, in boxes in `f32`.
    pub fn test_cost(&self) -> usize {
        self.cost * (1 + usize::from(self.is_at_thin_layer))
    }

    pub fn is_costly(&self) -> bool {
        self.test_cost() >= COSTLY
    }

    /// The [`contact`] bits that do not depend on where it is placed.
    pub fn traits(&self) -> u16 {
        let bits = [
            (self.is_at_thin_layer, contact::THIN_LAYER),
            (self.lone_kind == Some(kind::BOX), contact::LONE_BOX),
            (self.lone_kind == Some(kind::PLANES), contact::LONE_PLANES),
            (self.is_costly(), contact::COSTLY),
        ];
        let family = u16::from(self.family) << contact::FAMILY_SHIFT;
        family + bits.into_iter().filter(|bit| bit.0).map(|bit| bit.1).sum::<u16>()
    }
}

impl Deref for Shared {
    type Target = Shape;

    fn deref(&self) -> &Shape {
        &self.shape
    }
}
