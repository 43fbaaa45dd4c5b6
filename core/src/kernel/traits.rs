//! What an executor runs.

use core::marker::PhantomData;
use core::ops::Range;

use bytemuck::Pod;

use crate::kernel::real::Real;
use crate::kernel::view::Space;

/// Work that is done once for each index of a launch, in any order and on any thread.
///
/// Mark `run`, and every function below it that does arithmetic, `#[inline(always)]`. The CPU
/// executor picks an AVX2 and FMA build at run time, and only inlined code is part of that build:
/// elsewhere `mul_add` is a library call, with the same result but many times slower.
pub trait Kernel: DeviceCopy {
    /// Threads in a GPU block.
    const BLOCK_THREADS: u32 = 128;
    /// Blocks that must fit on a multiprocessor at once. More blocks leave fewer registers each.
    const RESIDENT_BLOCKS: u32 = 1;
    /// Whether x86-64 processors without AVX2 get a build too. A kernel that is only a faster form
    /// of another can save its time and size, and is then launched only where the device says that
    /// it `runs_tuned_kernels`.
    const PORTABLE: bool = true;

    /// Does the work of one index.
    fn run(&self, index: u32);

    /// What a CPU thread calls. Override it to vectorise across indices, with the same results.
    #[inline(always)]
    fn run_range(&self, indices: Range<u32>) {
        for index in indices {
            self.run(index);
        }
    }
}

/// A value that can be copied, byte for byte, into a kernel that another compiler built.
///
/// Derive it. The derive refuses a type whose layout the compiler may choose:
///
/// ```compile_fail
/// #[derive(Clone, Copy, navray_core::DeviceCopy)]
/// struct NoRepr(u8, u32);
/// ```
///
/// and one that holds a reference:
///
/// ```compile_fail
/// #[repr(C)]
/// #[derive(Clone, Copy, navray_core::DeviceCopy)]
/// struct HostSlice<'a>(&'a [f32]);
/// ```
///
/// `#[derive(Record)]` implements it too, along with `Pod`, for what goes in buffers. That derive
/// refuses padding in either precision:
///
/// ```compile_fail
/// #[repr(C)]
/// #[derive(Clone, Copy, navray_core::Record)]
/// struct PaddedInF64<R>(R, u32);
/// ```
///
/// # Safety
///
/// The layout must be fixed, the only pointers must be views, and `lives_in` must ask each one.
pub unsafe trait DeviceCopy: Copy + Send + Sync {
    /// Whether every view in this value points into `space`.
    fn lives_in(&self, _space: Space) -> bool {
        true
    }
}

macro_rules! impl_for_scalars {
    ($($scalar:ty),*) => {$(
        // SAFETY: a scalar has one layout and no pointer.
        unsafe impl DeviceCopy for $scalar {}
    )*};
}

impl_for_scalars!((), bool, u8, u16, u32, u64, i8, i16, i32, i64, f32, f64);

// SAFETY: it has no bytes.
unsafe impl<T: Send + Sync> DeviceCopy for PhantomData<T> {}

// SAFETY: an array lays its elements out in order.
unsafe impl<T: DeviceCopy, const N: usize> DeviceCopy for [T; N] {
    fn lives_in(&self, space: Space) -> bool {
        self.iter().all(|element| element.lives_in(space))
    }
}

// SAFETY: a static matrix is a `repr(C)` wrapper of an array of scalars.
unsafe impl<R: Real, const ROWS: usize, const COLUMNS: usize> DeviceCopy
    for nalgebra::SMatrix<R, ROWS, COLUMNS>
{
}

/// For `#[derive(Record)]`, which compares it with the sizes of the fields.
pub const fn pod_size<T: Pod>() -> usize {
    size_of::<T>()
}
