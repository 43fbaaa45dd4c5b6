//! One grid's axes on a device.

use navray_core::Real;
use navray_core::grid::{Axis, Binning, Grid, GridTable};

use crate::host::buffer::Buffer;
use crate::host::device::Device;
use crate::host::error::DeviceError;

/// The axes of one grid. Those of a collection go in an [`Arena`](crate::Arena).
pub struct GridBuffer<R, const N: usize> {
    axes: [Axis<R>; N],
    edges: Buffer<R>,
}

impl Device {
    /// The grid over these axes, for this device's kernels.
    pub fn upload_grid<R: Real, const N: usize>(
        &self,
        axes: &[Binning; N],
    ) -> Result<GridBuffer<R, N>, DeviceError> {
        let mut table = GridTable::default();
        let index = table.push(axes)?;
        let Grid { axes, edges, .. } = table.view().grid(index);
        Ok(GridBuffer { axes, edges: self.upload(&edges.iter().collect::<Vec<_>>())? })
    }
}

impl<R: Real, const N: usize> GridBuffer<R, N> {
    /// The grid for kernels. On a GPU, only they can look up values on an irregular axis.
    pub fn view(&self) -> Grid<'_, R, N> {
        Grid { axes: self.axes, edges: self.edges.view(), first_bin: 0 }
    }

    /// The number of bins.
    pub fn bins(&self) -> u32 {
        self.view().bins()
    }

    /// The device that owns this grid.
    pub fn device(&self) -> &Device {
        self.edges.device()
    }
}
