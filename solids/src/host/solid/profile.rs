//! Polycones of many sections, as the difference of two profiles.

use super::outline::{Outline, Point, length};
use super::region::{Primitive, Region};
use crate::kernel::csg::profile::{Band, Edge};

/// A polycone with fewer cones than this is quicker as a formula of them all.
const LEAST_CONES: usize = 5;

/// The body with this outline in (r, z), if it has many cones and each height cuts it in one ring.
pub fn of_outline(outline: &Outline) -> Option<Region> {
    let ring = outline.only_ring()?;
    let order = |a: &usize, b: &usize| {
        (ring[*a].y, ring[*a].x).partial_cmp(&(ring[*b].y, ring[*b].x)).expect("they are finite")
    };
    let lowest = (0..ring.len()).min_by(order)?;
    let highest = (0..ring.len()).max_by(order)?;
    let round: Vec<_> = ring[lowest..].iter().chain(&ring[..=lowest]).copied().collect();
    let middle = (highest + ring.len() - lowest) % ring.len();
    let (mut outer, mut inner) = (round[..=middle].to_vec(), round[middle..].to_vec());
    inner.reverse();

    let edges = || outer.windows(2).chain(inner.windows(2));
    let cones = edges().filter(|edge| edge[0].y < edge[1].y && edge[0].x + edge[1].x > 0.0);
    if cones.count() < LEAST_CONES || edges().any(|edge| edge[1].y < edge[0].y) {
        return None;
    }
    let (low, high) = (ring[lowest].y, ring[highest].y);
    // The outer chain begins with the bottom's ring, and the inner ends with the top's.
    outer.drain(..usize::from(outer[1].y == low));
    inner.truncate(inner.len() - usize::from(inner[inner.len() - 2].y == high));
    // A bore juts out, so that its mouth is no face.
    let (first, last) = (inner[0], inner[inner.len() - 1]);
    inner.insert(0, Point::new(first.x, low - (high - low)));
    inner.push(Point::new(last.x, high + (high - low)));
    let bore = closed(inner).map(|chain| !Region::from(Primitive::Profile(chain)));
    Some(Region::all([Primitive::Profile(closed(outer)?).into()].into_iter().chain(bore)))
}

/// The chain from where it leaves the axis to where it comes back, if it does.
fn closed(mut chain: Vec<Point>) -> Option<Vec<Point>> {
    chain.insert(0, Point::new(0.0, chain[0].y));
    chain.push(Point::new(0.0, chain[chain.len() - 1].y));
    // A cylinder that goes straight on has no corner.
    let mut kept = Vec::<Point>::new();
    for point in chain {
        if matches!(kept[..], [.., a, b] if a.x == b.x && b.x == point.x) {
            kept.pop();
        }
        kept.extend(Some(point).filter(|point| kept.last() != Some(point)));
    }
    let first = kept.iter().position(|point| point.x > 0.0)?;
    let last = kept.iter().rposition(|point| point.x > 0.0)?;
    Some(kept[first - 1..last + 2].to_vec())
}

/// A chain's edges, padded to a power of two, and twice as many bands.
pub fn packed(chain: &[Point]) -> (Vec<Edge<f64>>, Vec<Band<f64>>) {
    let mut edges: Vec<_> = chain.windows(2).map(|ends| edge(ends[0], ends[1])).collect();
    let (count, top) = (edges.len().next_power_of_two(), chain[chain.len() - 1].y);
    edges.resize(count, edges[edges.len() - 1]);
    let nothing = Band { low_z: top, high_z: top, least_r: f64::INFINITY, most_r: 0.0 };
    let mut bands = vec![nothing; 2 * count];
    for (band, ends) in bands[count..].iter_mut().zip(chain.windows(2)) {
        let (least, most) = (ends[0].inf(&ends[1]), ends[0].sup(&ends[1]));
        *band = Band { low_z: least.y, high_z: most.y, least_r: least.x, most_r: most.x };
    }
    for index in (1..count).rev() {
        let (low, high) = (bands[2 * index], bands[2 * index + 1]);
        let (least_r, most_r) = (low.least_r.min(high.least_r), low.most_r.max(high.most_r));
        bands[index] = Band { low_z: low.low_z, high_z: high.high_z, least_r, most_r };
    }
    (edges, bands)
}

fn edge(from: Point, to: Point) -> Edge<f64> {
    let (narrow, wide, side) = if from.x <= to.x { (from, to, 1.0) } else { (to, from, -1.0) };
    let way = wide - narrow;
    // A ring has no cone. The scale keeps the squares of a nearly flat one within the range of `f32`.
    let slope = if way.y == 0.0 { 0.0 } else { (way.x / way.y).clamp(-1e12, 1e12) };
    let scale = slope.abs().max(1.0).sqrt().recip();
    let (r, z, length) = (narrow.x, narrow.y, length(way));
    Edge { r, z, way: (way / length).into(), length, side, scales: [scale, scale * slope] }
}
