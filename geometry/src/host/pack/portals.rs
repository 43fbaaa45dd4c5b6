//! Sorts each volume's portal masks for the look-up of its neighbours.

use navray_core::Jagged;
use navray_core::algebra::{Vector3, dot, norm};

use super::placement::{PlacedMask, PlacedMasks};
use crate::host::model::Enclosure;
use crate::kernel::flat::{FacetId, PortalLink, VolumeId};

/// Four rows of portal links for each volume, and where each ends.
pub fn of(masks: &PlacedMasks<'_>) -> (Jagged<PortalLink>, Vec<f64>) {
    let (mut links, mut ends) = (Jagged::default(), Vec::new());
    for (volume, enclosure) in masks.detector.enclosures().iter().enumerate() {
        for face in 0..4 {
            let row = match enclosure {
                Enclosure::Tube { faces, .. } => {
                    let facets: Vec<u32> = faces[face]
                        .iter()
                        .flat_map(|&place| masks.facets_of(volume, place))
                        .collect();
                    along_face(masks, &facets)
                }
                Enclosure::Walled { outward, is_cell } if face == 0 => {
                    walls(masks, volume, outward, *is_cell)
                }
                Enclosure::Walled { .. } => Vec::new(),
            };
            links.push_row(row.iter().map(|&(link, _)| link));
            ends.extend(row.iter().map(|&(_, end)| end));
        }
    }
    (links, ends)
}

fn link(masks: &PlacedMasks<'_>, facet: u32) -> PortalLink {
    PortalLink {
        facet: FacetId::new(facet),
        neighbour: masks.all[facet as usize].mask.neighbour.map_or(VolumeId::NONE, VolumeId::new),
        outward: 0,
        supporting: 0,
    }
}

/// Cuts a tube's face at every mask's edge. Each stretch goes to the first mask that covers it, and
/// a gap is shared between the masks beside it.
fn along_face(masks: &PlacedMasks<'_>, facets: &[u32]) -> Vec<(PortalLink, f64)> {
    let span = |&facet: &u32| {
        let shape = &masks.all[facet as usize].mask.shape;
        if shape.frame().is_cylinder() {
            shape.hull().z
        } else {
            shape.hull().radii.map(|radius| radius * radius)
        }
    };
    let spans: Vec<[f64; 2]> = facets.iter().map(span).collect();
    let mut edges = spans.concat();
    edges.sort_by(f64::total_cmp);
    edges.dedup();

    let mut row: Vec<(PortalLink, f64)> = Vec::new();
    for stretch in edges.windows(2) {
        let Some(owner) =
            spans.iter().position(|span| span[0] <= stretch[0] && stretch[1] <= span[1])
        else {
            continue;
        };
        if let Some((_, end)) = row.last_mut() {
            *end = 0.5 * (*end + stretch[0]);
        }
        row.pop_if(|(last, _)| last.facet.index() == facets[owner]);
        row.push((link(masks, facets[owner]), stretch[1]));
    }
    if row.is_empty() {
        // The face has no length.
        row.extend(facets.first().map(|&facet| (link(masks, facet), f64::INFINITY)));
    }
    row
}

fn walls(
    masks: &PlacedMasks<'_>,
    volume: usize,
    outward: &[i32],
    is_cell: bool,
) -> Vec<(PortalLink, f64)> {
    let portals = masks.detector.volumes()[volume].portals().zip(outward);
    let sides: Vec<(u32, i32)> = portals
        .flat_map(|((place, _), &side)| {
            // A shared portal has masks beside this volume too, which no track in it meets.
            let parts = masks.detector.crossable(volume, place);
            let facets = masks.facets_of(volume, place).enumerate();
            facets
                .filter(move |(mask, _)| parts.iter().any(|(own, _)| own == mask))
                .map(move |(_, facet)| (facet, side))
        })
        .collect();
    let mask = |facet: u32| &masks.all[facet as usize];
    let wall = |&(facet, outward): &(u32, i32)| {
        let supporting = is_cell
            || sides.iter().all(|&(other, _)| stays_behind(mask(other), mask(facet), outward));
        (PortalLink { outward, supporting: supporting.into(), ..link(masks, facet) }, f64::INFINITY)
    };
    sides.iter().map(wall).collect()
}

/// Whether all of `other` is certainly on the inner side of `wall`'s unbounded surface.
fn stays_behind(other: &PlacedMask<'_>, wall: &PlacedMask<'_>, outward: i32) -> bool {
    const TOLERANCE: f64 = 1e-4;
    let (facet, hull) = (wall.bare_facet::<f64>(), other.mask.shape.hull());
    let height = |local| f64::from(outward) * facet.height(other.transform.to_global(local));
    let tilt = dot(wall.transform.z_axis, other.transform.z_axis).abs().min(1.0);
    // How far the other's own radius can reach toward the outside.
    let swing =
        if facet.frame().is_plane() { norm(facet.across(other.transform.z_axis)) } else { 1.0 };
    let axis_ends = hull.z.map(|z| Vector3::z() * z);
    if facet.frame().is_cylinder() && outward < 0 {
        // The space around a cylinder is not convex, so only what encircles it is known to be there.
        let offset = |end| facet.height(other.transform.to_global(end)) + facet.radius();
        return axis_ends
            .into_iter()
            .all(|end| hull.radii[0] * tilt - offset(end) >= facet.radius() - TOLERANCE);
    }
    hull.vertices().into_iter().all(|vertex| height(vertex) <= TOLERANCE)
        || axis_ends.into_iter().all(|end| height(end) + swing * hull.radii[1] <= TOLERANCE)
}
