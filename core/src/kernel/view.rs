//! Borrowed arrays that have one layout on the host and on the GPU.

use core::marker::PhantomData;
use core::ops::Range;
use core::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64, Ordering::Relaxed};

use bytemuck::Pod;

use crate::kernel::memory;
use crate::kernel::traits::DeviceCopy;

/// Whose memory a view points into. Pinned host memory belongs to one stream of its GPU.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Space(u32);

impl Space {
    /// The host's memory.
    pub const HOST: Self = Self(0);

    /// The low bits name the processor, and the rest a stream, or none if they are 0.
    const PROCESSOR_BITS: u32 = 12;

    /// The memory of the GPU with this number.
    pub const fn gpu(ordinal: u32) -> Self {
        Self(ordinal + 1)
    }

    /// The part of a GPU's memory that only this stream may use. Panics unless the stream's number
    /// is from 1 to 2^20 - 1.
    #[doc(hidden)]
    pub const fn of_stream(self, stream: u32) -> Self {
        assert!(self.0 >> Self::PROCESSOR_BITS == 0);
        assert!(stream > 0 && stream.leading_zeros() >= Self::PROCESSOR_BITS);
        Self(self.0 | stream << Self::PROCESSOR_BITS)
    }

    /// Whether a kernel that runs in this space may use `memory`.
    fn includes(self, memory: Self) -> bool {
        memory == self || memory.0 == self.0 % (1 << Self::PROCESSOR_BITS)
    }
}

/// The pointer and bounds that both kinds of view hold.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
struct Span<T> {
    first: *mut T,
    len: u32,
    space: Space,
}

// SAFETY: a span is only ever a shared borrow of plain data, or one that is accessed atomically.
unsafe impl<T: Pod> Send for Span<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Pod> Sync for Span<T> {}

impl<T: Pod> Span<T> {
    const EMPTY: Self = Self { first: core::ptr::dangling_mut(), len: 0, space: Space::HOST };

    #[cfg(not(target_arch = "nvptx64"))]
    fn host(first: *mut T, len: usize) -> Self {
        let len = u32::try_from(len).expect("a view holds fewer than 2^32 elements");
        Self { first, len, space: Space::HOST }
    }

    /// An executor checks the space before a GPU launch; on the host, every access does.
    #[inline(always)]
    fn reaches(self, index: u32) -> bool {
        index < self.len && (cfg!(target_arch = "nvptx64") || self.space == Space::HOST)
    }

    #[inline(always)]
    #[track_caller]
    fn address(self, index: u32) -> *mut T {
        if !self.reaches(index) {
            out_of_reach(index, self.len);
        }
        self.first.wrapping_add(index as usize)
    }

    #[inline(always)]
    #[track_caller]
    fn slice(self, Range { start, end }: Range<u32>) -> Self {
        if start > end || end > self.len {
            out_of_reach(start.max(end), self.len);
        }
        Self { first: self.first.wrapping_add(start as usize), len: end - start, ..self }
    }

    fn lives_in(self, space: Space) -> bool {
        self.len == 0 || space.includes(self.space)
    }
}

#[cold]
#[track_caller]
fn out_of_reach(index: u32, len: u32) -> ! {
    // A GPU reports only the place, and formatting would cost every kernel a stack frame.
    if cfg!(target_arch = "nvptx64") {
        panic!();
    }
    assert!(index >= len, "a view of GPU memory was used on the host");
    panic!("index {index} is outside a view of {len} elements")
}

/// A read-only array of records. Unlike a slice it may point at GPU memory, so it hands out values
/// and never references. The GPU reads records that are aligned to 16 bytes fastest.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct View<'a, T> {
    span: Span<T>,
    borrow: PhantomData<&'a ()>,
}

impl<'a, T: Pod> View<'a, T> {
    /// A view of nothing, which any executor accepts.
    pub const EMPTY: Self = Self { span: Span::EMPTY, borrow: PhantomData };

    /// Views host memory.
    ///
    /// # Panics
    /// If there are 2^32 elements or more.
    #[cfg(not(target_arch = "nvptx64"))]
    pub fn new(values: &'a [T]) -> Self {
        Self { span: Span::host(values.as_ptr().cast_mut(), values.len()), borrow: PhantomData }
    }

    /// Views memory that an executor or another library owns.
    ///
    /// # Safety
    /// `first` must be aligned and point at `len` initialised elements in `space`, which nothing
    /// changes or frees during `'a`.
    pub unsafe fn from_raw(first: *const T, len: u32, space: Space) -> Self {
        Self { span: Span { first: first.cast_mut(), len, space }, borrow: PhantomData }
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(self) -> u32 {
        self.span.len
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.span.len == 0
    }

    /// The element at `index`.
    ///
    /// # Panics
    /// If `index` is past the end, or if the host reads GPU memory.
    #[inline(always)]
    #[track_caller]
    pub fn at(self, index: u32) -> T {
        // SAFETY: `address` checks the bounds and the space, and the borrow keeps writers away.
        unsafe { memory::load_constant(self.span.address(index)) }
    }

    /// The element at `index`, or `None` past the end.
    #[inline(always)]
    #[track_caller]
    pub fn get(self, index: u32) -> Option<T> {
        if index < self.span.len { Some(self.at(index)) } else { None }
    }

    /// The element at `index`, or the last. This spares the GPU a branch, after which the lanes of a
    /// warp may stay apart. Panics if there are no elements.
    #[inline(always)]
    #[track_caller]
    pub fn at_or_last(self, index: u32) -> T {
        assert!(!self.is_empty());
        self.at(index.min(self.span.len - 1))
    }

    /// The pairs of neighbours that begin at `first` plus each offset, as at the corners of a cell.
    /// If they reach past the end, `first` is lowered until they fit, so that one comparison
    /// serves them all. Panics if no `first` would do.
    #[inline(always)]
    #[track_caller]
    pub fn pairs_at<const N: usize>(self, first: u32, offsets: [u32; N]) -> [[T; 2]; N] {
        let mut farthest = 0;
        for offset in offsets {
            farthest = farthest.max(offset);
        }
        let reach = farthest.saturating_add(1);
        if !self.span.reaches(reach) {
            out_of_reach(reach, self.span.len);
        }
        let first = first.min(self.span.len - 1 - reach);
        let mut pairs = [[T::zeroed(); 2]; N];
        for place in 0..N {
            // SAFETY: `first + reach` is within the view, whose space was checked, and the borrow
            // keeps writers away.
            pairs[place] = unsafe {
                let low = self.span.first.add((first + offsets[place]) as usize);
                [memory::load_constant(low), memory::load_constant(low.add(1))]
            };
        }
        pairs
    }

    /// As [`at`](Self::at), for an element that will not be read again: it is the first to leave the
    /// GPU's cache.
    #[cfg(target_arch = "nvptx64")]
    #[inline(always)]
    #[track_caller]
    pub(crate) fn at_once(self, index: u32) -> T {
        // SAFETY: as for `at`.
        unsafe { memory::load_once(self.span.address(index)) }
    }

    /// Hints that the element at `index` will be read soon. Any index is allowed.
    #[inline(always)]
    pub fn prefetch(self, index: u32) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: on this processor a prefetch of any address is harmless.
        unsafe {
            use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(self.span.first.wrapping_add(index as usize).cast());
        }
        #[cfg(target_arch = "nvptx64")]
        if self.span.len > 0 {
            let address = self.span.address(index.min(self.span.len - 1));
            // SAFETY: the address is within the view.
            unsafe {
                core::arch::asm!("prefetch.global.L2 [{}];", in(reg64) address, options(nomem, nostack));
            }
        }
        let _ = index;
    }

    /// A part of this view. Panics if `range` reaches past the end.
    #[inline(always)]
    #[track_caller]
    pub fn slice(self, range: Range<u32>) -> Self {
        Self { span: self.span.slice(range), ..self }
    }

    /// The elements in order.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = T> + 'a {
        (0..self.len()).map(move |index| self.at(index))
    }

    /// The same elements as a slice, if they are in host memory.
    #[cfg(not(target_arch = "nvptx64"))]
    #[inline(always)]
    pub fn as_slice(self) -> Option<&'a [T]> {
        let Span { first, len, space } = self.span;
        // SAFETY: a host view is a shared borrow of these elements.
        (space == Space::HOST).then(|| unsafe { core::slice::from_raw_parts(first, len as usize) })
    }
}

// SAFETY: it is `repr(C)`, and reports its own space.
unsafe impl<T: Pod> DeviceCopy for View<'_, T> {
    fn lives_in(&self, space: Space) -> bool {
        self.span.lives_in(space)
    }
}

/// An array of records that the threads of a launch write.
///
/// Give each element to one thread, or use the atomic methods. Two threads that `set` one element
/// leave some mixture of their values' words.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ViewMut<'a, T> {
    span: Span<T>,
    borrow: PhantomData<&'a ()>,
}

impl<'a, T: Pod> ViewMut<'a, T> {
    /// A view of nothing, which any executor accepts.
    pub const EMPTY: Self = Self { span: Span::EMPTY, borrow: PhantomData };

    /// Views host memory.
    ///
    /// # Panics
    /// If there are 2^32 elements or more.
    #[cfg(not(target_arch = "nvptx64"))]
    pub fn new(values: &'a mut [T]) -> Self {
        Self { span: Span::host(values.as_mut_ptr(), values.len()), borrow: PhantomData }
    }

    /// Views memory that an executor or another library owns.
    ///
    /// # Safety
    /// `first` must be aligned and point at `len` initialised elements in `space`, which nothing
    /// but this view and its copies uses or frees during `'a`.
    pub unsafe fn from_raw(first: *mut T, len: u32, space: Space) -> Self {
        Self { span: Span { first, len, space }, borrow: PhantomData }
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(self) -> u32 {
        self.span.len
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.span.len == 0
    }

    /// The element at `index`. Panics as [`View::at`] does.
    #[inline(always)]
    #[track_caller]
    pub fn at(self, index: u32) -> T {
        // SAFETY: `address` checks the bounds and the space.
        unsafe { memory::load(self.span.address(index)) }
    }

    /// As [`View::prefetch`].
    #[inline(always)]
    pub fn prefetch(self, index: u32) {
        View { span: self.span, borrow: PhantomData }.prefetch(index);
    }

    /// Replaces the element at `index`. Panics as [`View::at`] does.
    #[inline(always)]
    #[track_caller]
    pub fn set(self, index: u32, value: T) {
        // SAFETY: `address` checks the bounds and the space.
        unsafe { memory::store(self.span.address(index), value) }
    }

    /// A part of this view. Panics if `range` reaches past the end.
    #[inline(always)]
    #[track_caller]
    pub fn slice(self, range: Range<u32>) -> Self {
        Self { span: self.span.slice(range), ..self }
    }
}

// SAFETY: it is `repr(C)`, and reports its own space.
unsafe impl<T: Pod> DeviceCopy for ViewMut<'_, T> {
    fn lives_in(&self, space: Space) -> bool {
        self.span.lives_in(space)
    }
}

macro_rules! impl_atomics {
    ($($integer:ty: $atomic:ty),*) => {$(
        impl ViewMut<'_, $integer> {
            impl_atomics!(@method $integer, $atomic, fetch_add, "Adds `value`, wrapping,");
            impl_atomics!(@method $integer, $atomic, fetch_min, "Keeps the smaller value,");
            impl_atomics!(@method $integer, $atomic, fetch_max, "Keeps the larger value,");
            impl_atomics!(@method $integer, $atomic, fetch_or, "Sets the bits of `value`,");
        }
    )*};
    (@method $integer:ty, $atomic:ty, $name:ident, $action:literal) => {
        #[doc = concat!($action, " atomically, and returns what the element held.")]
        #[inline(always)]
        #[track_caller]
        pub fn $name(self, index: u32, value: $integer) -> $integer {
            // SAFETY: `address` checks the bounds and the space, and every access through a
            // `ViewMut` is atomic and of this size.
            unsafe { <$atomic>::from_ptr(self.span.address(index)) }.$name(value, Relaxed)
        }
    };
}

impl_atomics!(u32: AtomicU32, i32: AtomicI32, u64: AtomicU64, i64: AtomicI64);
