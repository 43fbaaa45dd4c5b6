//! Field maps as the host owns them.

use std::path::Path;

use navray_core::Real;
use navray_core::algebra::{Vector3, cast};
use navray_core::files::{self, FileError, Output};
use navray_core::grid::{Binning, Bounds};
use navray_device::{Buffer, Device, DeviceError};

use super::interpolation::{Lattice, Node, NodeAxis};
use super::{AnyField, CartesianMap, CylindricalMap, FieldError, Outside, columns, covfie};

/// A checked table of a field at the nodes of a grid. The nodes are the edges of the axes' cells,
/// in mm, and the last axis runs fastest. The axes' bounds are not used.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldMap {
    axes: Vec<Binning>,
    values: Vec<Vector3<f64>>,
    outside: Outside,
}

impl FieldMap {
    /// The most nodes that a map may have.
    pub(super) const MAX_NODES: u64 = 1 << 30;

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
        Ok(Self { axes: closed.collect::<Result<_, _>>()?, values, outside: Outside::default() })
    }

    /// Reads a covfie file or a table of columns, as its content tells. Either may be gzipped.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let bytes = files::read(path)?;
        if covfie::is_covfie(&bytes) {
            covfie::decode(path, &bytes)
        } else {
            columns::parse(path, bytes)
        }
    }

    /// Writes a covfie file. Fails unless the map is Cartesian with regular axes.
    pub fn write_cvf(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        let bytes = covfie::encode(path, self)?;
        let mut output = Output::create(path)?;
        output.append(&bytes)?;
        output.finish()
    }

    /// The same map, with this behaviour beyond its outermost nodes. Files do not record it.
    pub fn with_outside(self, outside: Outside) -> Self {
        Self { outside, ..self }
    }

    /// The axes: x, y and z, or r and z.
    pub fn axes(&self) -> &[Binning] {
        &self.axes
    }

    /// The field at each node, in tesla.
    pub fn values(&self) -> &[Vector3<f64>] {
        &self.values
    }

    pub(super) fn upload<R: Real>(&self, device: &Device) -> Result<DeviceMap<R>, DeviceError> {
        let node = |&value| Node { field: cast::<f64, R>(value).into(), spare: R::ZERO };
        let (mut edges, mut stride) = (Vec::new(), self.values.len() as u32);
        let axes = self.axes.iter().map(|binning| {
            stride /= binning.cells() + 1;
            NodeAxis { axis: binning.axis(&mut edges), stride }
        });
        let widths = (self.axes.iter())
            .flat_map(|axis| (0..axis.cells()).map(|cell| axis.edge(cell + 1) - axis.edge(cell)));
        Ok(DeviceMap {
            axes: axes.collect(),
            edges: device.upload(&edges)?,
            nodes: device.upload(&self.values.iter().map(node).collect::<Vec<_>>())?,
            narrowest_cell: R::of(widths.fold(f64::INFINITY, f64::min)),
            outside: self.outside,
        })
    }
}

pub(super) fn node_count(axes: &[Binning]) -> Result<usize, FieldError> {
    let count =
        axes.iter().fold(1_u64, |count, axis| count.saturating_mul(u64::from(axis.cells()) + 1));
    if count > FieldMap::MAX_NODES {
        Err(FieldError::TooManyNodes(count))
    } else {
        Ok(count as usize)
    }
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

/// A map in a device's memory.
pub(super) struct DeviceMap<R: Real> {
    axes: Vec<NodeAxis<R>>,
    edges: Buffer<R>,
    nodes: Buffer<Node<R>>,
    narrowest_cell: R,
    outside: Outside,
}

impl<R: Real> DeviceMap<R> {
    pub fn view(&self) -> AnyField<'_, R> {
        match self.axes.len() {
            2 => AnyField::Cylindrical(CylindricalMap(self.lattice())),
            _ => AnyField::Cartesian(CartesianMap(self.lattice())),
        }
    }

    fn lattice<const N: usize>(&self) -> Lattice<'_, R, N> {
        Lattice {
            nodes: self.nodes.view(),
            edges: self.edges.view(),
            axes: std::array::from_fn(|i| self.axes[i]),
            narrowest_cell: self.narrowest_cell,
            outside: self.outside,
        }
    }
}
