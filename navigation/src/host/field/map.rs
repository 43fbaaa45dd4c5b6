//! Field maps as the host owns them.

use std::sync::Arc;

use navray_core::algebra::{Vector3, cast, norm};
use navray_core::grid::{Binning, Bounds};
use navray_core::{Real, View};
use navray_device::{Buffer, Device, DeviceError};
use rayon::prelude::*;

use super::error::MAX_NODES;
use super::{FieldError, step_limits};
use crate::kernel::field::interpolation::{Node, NodeAxis};
use crate::kernel::field::{MapView, Outside};

/// A checked table of a field at the nodes of a grid. The nodes are the edges of the axes' cells,
/// in mm, and the last axis runs fastest. The axes' bounds are not used.
#[derive(Clone, Debug)]
pub struct FieldMap {
    axes: Vec<Binning>,
    values: Arc<Vec<Vector3<f64>>>,
    outside: Option<Outside>,
    /// Whether it is from a table whose unit of length nobody stated.
    pub(super) assumes_mm: bool,
}

impl PartialEq for FieldMap {
    fn eq(&self, other: &Self) -> bool {
        (&self.axes, &self.values, self.outside) == (&other.axes, &other.values, other.outside)
    }
}

impl FieldMap {
    /// A map of Bx, By and Bz, in tesla, over axes in x, y and z.
    pub fn cartesian(axes: [Binning; 3], values: Vec<Vector3<f64>>) -> Result<Self, FieldError> {
        Self::new(&axes, values)
    }

    /// A map of Br, Bφ and Bz, in tesla, over axes in r and z.
    pub fn cylindrical(axes: [Binning; 2], values: Vec<Vector3<f64>>) -> Result<Self, FieldError> {
        Self::new(&axes, values)
    }

    /// A map of `field` at the nodes of axes in x, y and z.
    pub fn sample_cartesian(
        axes: [Binning; 3],
        field: impl Fn(Vector3<f64>) -> Vector3<f64>,
    ) -> Result<Self, FieldError> {
        let nodes = (0..node_count(&axes)?).map(|node| coordinates(&axes, node));
        Self::new(&axes, nodes.map(|at| field(Vector3::new(at[0], at[1], at[2]))).collect())
    }

    /// A map of `field` at the nodes of axes in r and z, in the half plane y = 0, x ≥ 0.
    pub fn sample_cylindrical(
        axes: [Binning; 2],
        field: impl Fn(Vector3<f64>) -> Vector3<f64>,
    ) -> Result<Self, FieldError> {
        let nodes = (0..node_count(&axes)?).map(|node| coordinates(&axes, node));
        Self::new(&axes, nodes.map(|at| field(Vector3::new(at[0], 0.0, at[1]))).collect())
    }

    pub(super) fn new(axes: &[Binning], values: Vec<Vector3<f64>>) -> Result<Self, FieldError> {
        let nodes = node_count(axes)?;
        if values.len() != nodes {
            return Err(FieldError::ValueCount { nodes, values: values.len() });
        }
        if let [radial, _] = axes
            && radial.edge(0) < 0.0
        {
            return Err(FieldError::NegativeRadius(radial.edge(0)));
        }
        if let Some(node) = values.iter().position(|value| !value.iter().all(|b| b.is_finite())) {
            return Err(FieldError::NotFinite(coordinates(axes, node)));
        }
        let closed = axes.iter().map(|axis| match axis.irregular_edges() {
            Some(edges) => Binning::irregular(edges.to_vec(), Bounds::Closed),
            None => Binning::regular(axis.span()[0], axis.span()[1], axis.cells(), Bounds::Closed),
        });
        Ok(Self {
            axes: closed.collect::<Result<_, _>>()?,
            values: values.into(),
            outside: None,
            assumes_mm: false,
        })
    }

    /// The same map, with this behaviour beyond its outermost nodes. Files do not record it.
    ///
    /// Without one, a propagator takes the map only if it [covers](super::MagneticField::throughout)
    /// the detector, and a kernel of your own gets [`Outside::Nearest`].
    pub fn with_outside(self, outside: Outside) -> Self {
        Self { outside: Some(outside), ..self }
    }

    /// The axes: x, y and z, or r and z.
    pub fn axes(&self) -> &[Binning] {
        &self.axes
    }

    /// The field at each node, in tesla.
    pub fn values(&self) -> &[Vector3<f64>] {
        &self.values
    }

    pub(super) fn outside(&self) -> Option<Outside> {
        self.outside
    }

    /// The greatest field at any node, in tesla.
    pub fn strongest(&self) -> f64 {
        self.values.par_iter().map(|&value| norm(value)).reduce(|| 0.0, f64::max)
    }

    pub(super) fn upload<R: Real>(&self, device: &Device) -> Result<DeviceMap<R>, DeviceError> {
        let strongest = self.strongest();
        let limits = step_limits::at_nodes(&self.axes, &self.values, strongest);
        let node = |(&value, &limit): (_, &f32)| Node {
            field: cast::<f64, R>(value).into(),
            max_step: R::of(limit.into()),
        };
        let nodes: Vec<_> = self.values.par_iter().zip(&limits).map(node).collect();
        let (mut edges, mut stride) = (Vec::new(), self.values.len() as u32);
        let axes = self.axes.iter().map(|binning| {
            stride /= binning.cells() + 1;
            NodeAxis { axis: binning.axis(&mut edges), span: binning.span().map(R::of), stride }
        });
        let axes: Vec<_> = axes.collect();
        let rest = MapView {
            nodes: View::EMPTY,
            edges: View::EMPTY,
            axes: [axes[0], axes[1], axes[axes.len() - 1]],
            max_step: R::of(limits.iter().copied().fold(f32::MAX, f32::min).into()),
            strongest: R::of(strongest),
            outside: self.outside.unwrap_or(Outside::Nearest),
            cylindrical: axes.len() == 2,
        };
        Ok(DeviceMap { edges: device.upload(&edges)?, nodes: device.upload(&nodes)?, rest })
    }
}

pub(super) fn node_count(axes: &[Binning]) -> Result<usize, FieldError> {
    let count =
        axes.iter().fold(1_u64, |count, axis| count.saturating_mul(u64::from(axis.cells()) + 1));
    if count > MAX_NODES { Err(FieldError::TooManyNodes(count)) } else { Ok(count as usize) }
}

/// Where the node with this index lies along each axis.
pub(super) fn coordinates(axes: &[Binning], mut node: usize) -> Vec<f64> {
    let mut point = vec![0.0; axes.len()];
    for (coordinate, axis) in point.iter_mut().zip(axes).rev() {
        let nodes = axis.cells() as usize + 1;
        *coordinate = axis.edge((node % nodes) as u32);
        node /= nodes;
    }
    point
}

pub(super) fn regular_if_even(axis: Binning) -> Binning {
    /// Nodes this near to even spacing, as a share of a cell, were rounded in print.
    const SPACING_TOLERANCE: f64 = 1e-4;
    let ([min, max], cells) = (axis.span(), axis.cells());
    let slack = SPACING_TOLERANCE * (max - min) / f64::from(cells);
    match Binning::regular(min, max, cells, Bounds::Closed) {
        Ok(even) if (0..cells).all(|node| (even.edge(node) - axis.edge(node)).abs() <= slack) => {
            even
        }
        _ => axis,
    }
}

/// A map in a device's memory.
pub(super) struct DeviceMap<R: Real> {
    edges: Buffer<R>,
    nodes: Buffer<Node<R>>,
    /// All but those.
    rest: MapView<'static, R>,
}

impl<R: Real> DeviceMap<R> {
    pub fn view(&self) -> MapView<'_, R> {
        MapView { nodes: self.nodes.view(), edges: self.edges.view(), ..self.rest }
    }
}

impl<'a, R: Real> MapView<'a, R> {
    /// The same map for a kernel that holds no search, if its nodes are evenly spaced.
    #[doc(hidden)]
    pub fn as_even(&self) -> Option<MapView<'a, R, true>> {
        let Self { nodes, edges, axes, max_step, strongest, outside, cylindrical } = *self;
        let even = MapView { nodes, edges, axes, max_step, strongest, outside, cylindrical };
        axes.iter().all(|axis| axis.axis.is_regular()).then_some(even)
    }
}

impl<'a, R: Real> MapView<'a, R, true> {
    /// The same map for a kernel that holds nothing else, if it is in x, y and z and has no jump.
    pub(crate) fn as_box(&self) -> Option<MapView<'a, R, true, true>> {
        let Self { nodes, edges, axes, max_step, strongest, outside, cylindrical } = *self;
        let plain = MapView { nodes, edges, axes, max_step, strongest, outside, cylindrical };
        (!cylindrical && outside == Outside::Nearest).then_some(plain)
    }
}
