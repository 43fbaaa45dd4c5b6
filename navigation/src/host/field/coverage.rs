//! Whether a map says what the field is throughout a detector.

use navray_core::algebra::norm;
use navray_core::grid::Binning;
use navray_geometry::WorldExtent;

use super::map::coordinates;
use super::{FieldMap, MagneticField};
use crate::kernel::field::Outside;

/// A field has died away where it is below this share of its strongest.
const DIED_AWAY: f64 = 5e-3;
/// A bare table that spans less than this share of the detector along every axis may be in cm.
const SMALL: f64 = 0.25;

/// A map that ends within the detector, with nothing to say what lies beyond.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(
    "the field map does not cover the detector: the map has {map}, the detector has {detector}, \
     and {doubt}. Give the map's units, or mirror it if it is one side of a symmetric field \
     (--field-units, --field-mirror). Otherwise say what lies outside it \
     (--no-field-outside, --nearest-field-outside)"
)]
pub struct NotCovered {
    map: String,
    detector: String,
    doubt: String,
}

impl MagneticField {
    /// The field for a detector of this extent. A map that has not been told what lies
    /// [outside](FieldMap::with_outside) it must cover the detector, or its field must have died
    /// away where the detector goes on; then there is none outside.
    pub fn throughout(&self, detector: &WorldExtent) -> Result<Self, NotCovered> {
        match self {
            Self::Map(map) if map.outside().is_none() => {
                Ok(map.clone().with_outside(beyond(map, detector)?).into())
            }
            other => Ok(other.clone()),
        }
    }
}

fn beyond(map: &FieldMap, detector: &WorldExtent) -> Result<Outside, NotCovered> {
    let (axes, [x, y, z]) = (map.axes(), detector.components);
    let (names, needed) = match axes {
        [_, _] => (&["r", "z"][..], vec![detector.radii, z]),
        _ => (&["x", "y", "z"][..], vec![x, y, z]),
    };
    // The nodes of the faces that the detector reaches beyond, as pairs of an axis and a place.
    let mut faces = Vec::new();
    for (dimension, (axis, [low, high])) in axes.iter().zip(&needed).enumerate() {
        let [first, last] = axis.span();
        // covfie keeps the ends in single precision.
        let slack = 1e-3 + 1e-6 * (last - first);
        // Nodes in the middles of cells begin half a cell from the z axis.
        let is_on_axis = names[dimension] == "r" && first <= 0.5 * (axis.edge(1) - first) + slack;
        faces.extend((*low < first - slack && !is_on_axis).then_some((dimension, 0)));
        faces.extend((*high > last + slack).then_some((dimension, axis.cells() as usize)));
    }
    if faces.is_empty() {
        return Ok(Outside::Nearest);
    }

    let counts: Vec<usize> = axes.iter().map(|axis| axis.cells() as usize + 1).collect();
    let on_faces = faces.iter().flat_map(|&(dimension, place)| {
        let (stride, count): (usize, _) =
            (counts[dimension + 1..].iter().product(), counts[dimension]);
        let firsts = (place * stride..map.values().len()).step_by(stride * count);
        firsts.flat_map(move |first| first..first + stride)
    });
    // A node counts within a cell of the detector.
    let near = axes.iter().zip(&needed).map(|(axis, &[low, high])| {
        let widths = (0..axis.cells()).map(|cell| axis.edge(cell + 1) - axis.edge(cell));
        let ([first, last], cell) = (axis.span(), widths.fold(0.0, f64::max));
        low.min(last) - cell..=high.max(first) + cell
    });
    let near: Vec<_> = near.collect();
    let is_near = |&node: &usize| {
        coordinates(axes, node).iter().zip(&near).all(|(value, range)| range.contains(value))
    };
    let limit = DIED_AWAY * map.strongest();
    let strong = on_faces.filter(|&node| norm(map.values()[node]) > limit).filter(is_near);
    let is_small = |(axis, [low, high]): (&Binning, &[f64; 2])| {
        axis.span()[1] - axis.span()[0] < SMALL * (high - low)
    };
    let doubt = match strong.map(|node| norm(map.values()[node])).reduce(f64::max) {
        Some(tesla) => format!("the field at that edge is {tesla:.3} T"),
        None if map.assumes_mm && axes.iter().zip(&needed).all(is_small) => {
            "the file states no unit of length".into()
        }
        None => return Ok(Outside::Zero),
    };
    let text = |spans: Vec<[f64; 2]>| {
        let spans = names
            .iter()
            .zip(spans)
            .map(|(name, [low, high])| format!("{name} from {low:.1} to {high:.1}"));
        spans.collect::<Vec<_>>().join(", ") + " mm"
    };
    Err(NotCovered {
        map: text(axes.iter().map(|axis| axis.span()).collect()),
        detector: text(needed),
        doubt,
    })
}
