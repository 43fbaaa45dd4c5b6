//! A world's tree of volumes as indented lines.

use std::collections::{HashMap, HashSet};

use crate::host::world::World;

/// One line for each kind of daughter in each volume, with its number of copies, its solid and its
/// material. A volume's content is listed once. The world must pass [`World::check`].
pub fn outline(world: &World) -> Vec<String> {
    let (mut lines, mut listed) = (Vec::new(), HashSet::new());
    let mut pending = vec![(world.top, 1, 0)];
    while let Some((index, copies, depth)) = pending.pop() {
        let volume = &world.volumes[index];
        let is_new = listed.insert(index) || volume.daughters.is_empty();
        lines.push(format!(
            "{}{}{}: {} of {}{}",
            "  ".repeat(depth),
            if copies > 1 { format!("{copies} x ") } else { String::new() },
            volume.name,
            volume.solid.kind_name(),
            world.substances[volume.substance].name,
            if is_new { "" } else { ", filled as above" },
        ));
        let (first, mut places) = (pending.len(), HashMap::new());
        for daughter in volume.daughters.iter().filter(|_| is_new) {
            let place = *places.entry(daughter.volume).or_insert_with(|| {
                pending.push((daughter.volume, 0, depth + 1));
                pending.len() - 1
            });
            pending[place].1 += 1;
        }
        pending[first..].reverse();
    }
    lines
}
