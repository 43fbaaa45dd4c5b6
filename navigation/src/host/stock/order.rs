//! Runs the kernels that sort tracks by direction.

use navray_core::{Real, View};
use navray_device::{Buffer, Device, DeviceError};

use crate::kernel::stock::Start;
use crate::kernel::stock::order::{Claim, Count, RUN, Take};

/// Queues finding the indices of `starts` in order of direction.
pub fn by_direction<R: Real>(
    stream: &Device,
    starts: View<'_, Start<R>>,
) -> Result<Buffer<u32>, DeviceError> {
    const TRACKS_PER_CELL: u32 = 8;
    let count = starts.len();
    if count == 0 {
        return stream.buffer(0);
    }
    // A warp's 32 tracks then span about twice as much in phi as in theta.
    let bands = (count / 128).isqrt().max(1);
    let sectors = count.div_ceil(2 * bands * TRACKS_PER_CELL).next_multiple_of(RUN);
    let cell_count = 2 * bands * sectors;
    let (mut cells, mut order) = (stream.buffer(count as usize)?, stream.buffer(count as usize)?);
    let mut counts = stream.zeroed(cell_count as usize + 1)?;
    let counts = counts.view_mut();
    stream.enqueue(&Count { starts, cells: cells.view_mut(), counts, bands, sectors }, count)?;
    stream.enqueue(&Claim { counts }, cell_count / RUN)?;
    stream
        .enqueue(&Take { cells: cells.view(), places: counts, order: order.view_mut() }, count)?;
    Ok(order)
}
