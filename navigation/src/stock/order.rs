//! Puts tracks of like direction on neighbouring threads.
//!
//! They then meet the same volumes and surfaces: a warp stays in step and shares its loads, and a
//! CPU predicts its branches. This is a counting sort into cells of theta and phi. The order depends
//! on the threads' timing, but no result does, since each track writes to its own place.

use navray_core::algebra::perp;
use navray_core::{DeviceCopy, Kernel, Real, View, ViewMut};

use super::Start;

navray_device::kernels! {
    count_directions<R> = Count<'_, R>;
    claim_places = Claim<'_>;
    take_places = Take<'_>;
}

/// The cells whose places one thread claims, and which therefore stay together.
const RUN: u32 = 32;

/// Finds each track's cell, and counts the tracks in each.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
struct Count<'a, R: Real> {
    starts: View<'a, Start<R>>,
    cells: ViewMut<'a, u32>,
    counts: ViewMut<'a, u32>,
    /// Of theta, in each half of the sphere.
    bands: u32,
    /// Of phi, in each band.
    sectors: u32,
}

impl<R: Real> Kernel for Count<'_, R> {
    #[inline(always)]
    fn run(&self, track: u32) {
        let heading = self.starts.at(track).heading();
        let band = bin(perp(heading).atan2(heading.z.abs()) * (R::TWO / R::PI), self.bands);
        let sector =
            bin(heading.y.atan2(heading.x).mul_add(R::HALF / R::PI, R::HALF), self.sectors);
        // Forward tracks are the longest, so they go first.
        let cell = (2 * band + u32::from(heading.z < R::ZERO)) * self.sectors + sector;
        self.cells.set(track, cell);
        self.counts.fetch_add(cell, 1);
    }
}

/// Which of `bins` equal parts of the unit interval is nearest to `share`; the first for NaN.
#[inline(always)]
fn bin<R: Real>(share: R, bins: u32) -> u32 {
    (share * R::of_i32(bins as i32)).to_i32().max(0).min(bins as i32 - 1) as u32
}

/// Replaces each cell's count by its first place. Runs take their places as they come, which is
/// nearly in order, and spares a scan its further launches.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
struct Claim<'a> {
    /// After the cells' comes the number of places that are claimed.
    counts: ViewMut<'a, u32>,
}

impl Kernel for Claim<'_> {
    const BLOCK_THREADS: u32 = 32;

    #[inline(always)]
    fn run(&self, run: u32) {
        let cells = self.counts.slice(run * RUN..(run + 1) * RUN);
        let mut counts = [0; RUN as usize];
        for cell in 0..RUN {
            counts[cell as usize] = cells.at(cell);
        }
        let mut place = self.counts.fetch_add(self.counts.len() - 1, counts.iter().sum());
        for cell in 0..RUN {
            cells.set(cell, place);
            place += counts[cell as usize];
        }
    }
}

/// Puts each track in its cell's next place.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
struct Take<'a> {
    cells: View<'a, u32>,
    places: ViewMut<'a, u32>,
    order: ViewMut<'a, u32>,
}

impl Kernel for Take<'_> {
    #[inline(always)]
    fn run(&self, track: u32) {
        self.order.set(self.places.fetch_add(self.cells.at(track), 1), track);
    }
}

/// Queues finding the indices of `starts` in order of direction.
#[cfg(feature = "std")]
pub fn by_direction<R: Real>(
    stream: &navray_device::Device,
    starts: View<'_, Start<R>>,
) -> Result<navray_device::Buffer<u32>, navray_device::DeviceError> {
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
