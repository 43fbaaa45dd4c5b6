//! The materials in a plane, from one ray along each row of pixels and one along each column.

use std::collections::BTreeSet;

use navray_core::algebra::Vector3;
use navray_solids::{Bounds, NONE};

use super::stage::Stage;
use crate::picture::canvas::{Colour, Raster};
use crate::picture::{PictureError, View};

/// Every face gets a dark line, so a film shows however thin it is.
pub fn draw(
    stage: &Stage,
    view: View,
    window: Bounds,
    at: Vector3<f64>,
    size: [usize; 2],
    seen: &mut BTreeSet<u32>,
) -> Result<Raster, PictureError> {
    let axes = view.coordinates();
    // A round position is often that of a face, which rays must not run within.
    let plane = at.add_scalar(1e-6 * window.size().amax() + 4e-7 * at.amax());
    let mut materials = vec![NONE; size[0] * size[1]];
    let mut is_edge = vec![false; materials.len()];
    for (along, across) in [(0, 1), (1, 0)] {
        let pitch = [along, across].map(|side| window.size()[axes[side]] / size[side] as f64);
        let ray = |line: usize| {
            let mut start = plane;
            start[axes[along]] = window.low[axes[along]] + 0.013 * pitch[0];
            start[axes[across]] = window.low[axes[across]] + (line as f64 + 0.513) * pitch[1];
            [start, Vector3::from_fn(|axis, _| (axis == axes[along]).into())]
        };
        let pixel = |line: usize, step: usize| {
            let (column, row) = if along == 0 { (step, line) } else { (line, step) };
            (size[1] - 1 - row) * size[0] + column
        };
        let length = window.size()[axes[along]];
        stage.follow(
            &(0..size[across]).map(ray).collect::<Vec<_>>(),
            |line, segments, is_all| {
                if !is_all && segments.last()?.distance < length {
                    return None;
                }
                let mut from = 0;
                for segment in segments {
                    let (material, end) = (stage.material_of(segment), segment.distance / pitch[0]);
                    let to = (end.round() as usize).min(size[along]);
                    (from..to).for_each(|step| materials[pixel(line, step)] = material);
                    seen.extend((material != NONE).then_some(material));
                    if end >= size[along] as f64 {
                        break;
                    }
                    (is_edge[pixel(line, end as usize)], from) = (true, to);
                }
                Some(())
            },
        )?;
    }
    let colour = |(material, is_edge): (u32, bool)| {
        stage.colour(material).towards(Colour::INK, if is_edge { 0.62 } else { 0.0 })
    };
    Ok(Raster::new(size, materials.into_iter().zip(is_edge).map(colour)))
}
