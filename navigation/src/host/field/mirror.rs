//! Completes a map of one side of a symmetric field.

use std::str::FromStr;

use navray_core::algebra::Vector3;
use navray_core::grid::{Binning, Bounds};

use super::map::{node_count, regular_if_even};
use super::{FieldError, FieldMap};

/// In the mirror's plane, what must vanish may be this share of the rest, as in a measured map.
const NEGLIGIBLE: f64 = 0.1;

/// The coordinates in which a map is to be mirrored. It parses from `z`, or from a list such as `x,y`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mirrors([bool; 3]);

impl FromStr for Mirrors {
    type Err = FieldError;

    fn from_str(text: &str) -> Result<Self, FieldError> {
        let mut mirrors = Self::default();
        for name in text.split(',') {
            let axis = ["x", "y", "z"].iter().position(|it| name.trim().eq_ignore_ascii_case(it));
            mirrors.0[axis.ok_or_else(|| FieldError::NotAnAxis(name.into()))?] = true;
        }
        Ok(mirrors)
    }
}

impl FieldMap {
    /// The map with its mirror image in each of these coordinates, about 0.
    ///
    /// A symmetric magnet's field either crosses the mirror's plane squarely, as a solenoid's does
    /// at z = 0, or lies in it. The map shows which, and the components that vanish there change sign.
    pub fn mirrored(self, mirrors: Mirrors) -> Result<Self, FieldError> {
        (0..3).filter(|&axis| mirrors.0[axis]).try_fold(self, |map, axis| map.mirrored_in(axis))
    }

    fn mirrored_in(&self, component: usize) -> Result<Self, FieldError> {
        let refuse = |cause: String| FieldError::Mirror { axis: ['x', 'y', 'z'][component], cause };
        let dimension = match (self.axes().len(), component) {
            (3, _) => component,
            (_, 2) => 1,
            _ => return Err(refuse("a map in r and z can be mirrored only in z".into())),
        };
        let axis = &self.axes()[dimension];
        let ([low, high], count) = (axis.span(), axis.cells() as usize + 1);
        let slack = 1e-6 * (high - low);
        if low < -slack && high > slack {
            return Err(refuse(format!("it has both sides already, from {low} to {high} mm")));
        }
        // The nodes from the mirror outward, with their distances from it.
        let mut outward: Vec<_> =
            (0..count).map(|node| (node, axis.edge(node as u32).abs())).collect();
        if low < -slack {
            outward.reverse();
        }
        let [(nearest, gap), (next, beyond)] = [outward[0], outward[1]];
        if gap > beyond - gap + slack {
            return Err(refuse(format!("it begins {gap} mm from 0, which is more than a cell")));
        }

        let stride: usize =
            self.axes()[dimension + 1..].iter().map(|it| it.cells() as usize + 1).product();
        let blocks = self.values().chunks(stride * count);
        let mut squares = Vector3::<f64>::zeros();
        for (block, place) in
            blocks.clone().flat_map(|block| (0..stride).map(move |place| (block, place)))
        {
            let [near, far] = [nearest, next].map(|node| block[node * stride + place]);
            squares +=
                (near - (far - near) * (gap / (beyond - gap))).map(|in_plane| in_plane * in_plane);
        }
        if squares.sum() == 0.0 && self.strongest() > 0.0 {
            return Err(refuse(
                "it has no field at 0, which leaves the sign of its image open".into(),
            ));
        }
        let signs = self.signs(squares, component).ok_or_else(|| {
            refuse(
                "there the field neither crosses the mirror's plane squarely nor lies in it".into(),
            )
        })?;

        let side = if low < -slack { -1.0 } else { 1.0 };
        let own =
            outward.iter().map(|&(node, distance)| (side * distance, node, Vector3::repeat(1.0)));
        let images = outward.iter().filter(|(_, distance)| *distance > slack);
        let mut nodes: Vec<_> =
            own.chain(images.map(|&(node, distance)| (-side * distance, node, signs))).collect();
        nodes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut axes = self.axes().to_vec();
        axes[dimension] = regular_if_even(Binning::irregular(
            nodes.iter().map(|it| it.0).collect(),
            Bounds::Closed,
        )?);
        let mut values = Vec::with_capacity(node_count(&axes)?);
        for block in blocks {
            for (_, node, signs) in &nodes {
                values.extend(
                    block[node * stride..][..stride].iter().map(|it| it.component_mul(signs)),
                );
            }
        }
        let mut whole = Self::new(&axes, values)?;
        whole.assumes_mm = self.assumes_mm;
        Ok(self.outside().into_iter().fold(whole, Self::with_outside))
    }

    /// The factor on each component in the image, from the sums of their squares in the mirror's plane.
    fn signs(&self, mut squares: Vector3<f64>, normal: usize) -> Option<Vector3<f64>> {
        let is_negligible = |part: f64, rest: f64| part < NEGLIGIBLE * NEGLIGIBLE * rest;
        // Around the z axis, Bφ has currents of its own, and so a symmetry of its own.
        let is_round = self.axes().len() == 2;
        let around = if is_round { std::mem::take(&mut squares.y) } else { 0.0 };
        let (across, along) = (squares[normal], squares.sum() - squares[normal]);
        let mut signs = if is_negligible(along, across) || is_negligible(squares.sum(), around) {
            Vector3::repeat(-1.0)
        } else if is_negligible(across, along) {
            Vector3::repeat(1.0)
        } else {
            return None;
        };
        signs[normal] = -signs[normal];
        if is_round {
            let layers = self.axes()[1].cells() + 1;
            let mean = self.values().iter().map(|it| it.y * it.y).sum::<f64>() / f64::from(layers);
            signs.y = if is_negligible(around, mean) { -1.0 } else { 1.0 };
        }
        Some(signs)
    }
}
