//! Sorts logical volumes into families, within which a step runs much the same code.

use std::collections::BTreeSet;

use navray_core::Real;

use super::shared::Shared;
use crate::host::csg::table::SolidTable;
use crate::host::world::World;
use crate::kernel::tree::view::FAMILIES;

/// Thousands of wires that differ only in length are one family. If there are too many kinds of
/// volume, those of like cost share one.
pub(crate) fn assign<R: Real>(world: &World, table: &SolidTable<R>, shared: &mut [Shared]) {
    let kinds: Vec<_> = (world.volumes.iter().zip(&*shared))
        .map(|(volume, shared)| {
            let levels = (shared.hierarchy.order.len() + 1).ilog2() as usize;
            // The first few primitives tell programs apart well enough.
            let code: Vec<_> = table.codes(shared.solid).take(8).collect();
            (shared.test_cost() + levels, levels, code, volume.substance, volume.skin.is_some())
        })
        .collect();
    let distinct = Vec::from_iter(BTreeSet::from_iter(&kinds));
    for (shared, kind) in shared.iter_mut().zip(&kinds) {
        let rank = distinct.partition_point(|other| *other < kind);
        shared.family = (rank * FAMILIES as usize / distinct.len()) as u8;
    }
}
