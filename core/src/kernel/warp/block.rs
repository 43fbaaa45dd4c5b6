//! Integers that all the threads of a GPU's block share.

#[cfg(target_arch = "nvptx64")]
use core::{arch::asm, marker::PhantomData};

/// `N` of `u8` or `u32` in the shared memory of a GPU's block. On the CPU each index is a block by
/// itself. Every access is atomic, and an index that is out of range panics.
pub struct BlockArray<T, const N: usize> {
    #[cfg(target_arch = "nvptx64")]
    address: u32,
    #[cfg(target_arch = "nvptx64")]
    element: PhantomData<T>,
    #[cfg(not(target_arch = "nvptx64"))]
    cells: [core::cell::Cell<T>; N],
}

#[cfg(target_arch = "nvptx64")]
impl<T, const N: usize> BlockArray<T, N> {
    #[inline(always)]
    fn address(&self, index: u32) -> u32 {
        assert!(index < N as u32);
        self.address + index * size_of::<T>() as u32
    }
}

macro_rules! impl_access {
    ($integer:ty, $suffix:literal) => {
        impl<const N: usize> BlockArray<$integer, N> {
            /// Filled with what `initial` gives for each index. All the block's threads must call
            /// this, from one place.
            #[inline(always)]
            pub fn new(initial: impl Fn(u32) -> $integer) -> Self {
                #[cfg(target_arch = "nvptx64")]
                {
                    let address = super::gpu::shared::<[$integer; N]>();
                    let array = Self { address, element: PhantomData };
                    let mut index = super::gpu::thread();
                    while index < N as u32 {
                        array.set(index, initial(index));
                        index += super::gpu::block_threads();
                    }
                    // SAFETY: this only waits.
                    unsafe { asm!("barrier.sync 0;", options(nostack)) };
                    array
                }
                #[cfg(not(target_arch = "nvptx64"))]
                Self { cells: core::array::from_fn(|index| initial(index as u32).into()) }
            }

            /// The element at `index`.
            #[inline(always)]
            pub fn at(&self, index: u32) -> $integer {
                #[cfg(target_arch = "nvptx64")]
                // SAFETY: the address is within the array.
                unsafe {
                    let value: u32;
                    asm!(concat!("ld.volatile.shared.", $suffix, " {}, [{}];"), out(reg32) value,
                        in(reg32) self.address(index), options(nostack));
                    value as $integer
                }
                #[cfg(not(target_arch = "nvptx64"))]
                self.cells[index as usize].get()
            }

            /// Replaces it.
            #[inline(always)]
            pub fn set(&self, index: u32, value: $integer) {
                #[cfg(target_arch = "nvptx64")]
                // SAFETY: the address is within the array.
                unsafe {
                    asm!(concat!("st.volatile.shared.", $suffix, " [{}], {};"),
                        in(reg32) self.address(index), in(reg32) value as u32, options(nostack));
                }
                #[cfg(not(target_arch = "nvptx64"))]
                self.cells[index as usize].set(value);
            }
        }
    };
}

impl_access!(u8, "u8");
impl_access!(u32, "u32");

impl<const N: usize> BlockArray<u32, N> {
    /// Adds `value`, wrapping.
    #[inline(always)]
    pub fn add(&self, index: u32, value: i32) {
        #[cfg(target_arch = "nvptx64")]
        // SAFETY: the address is within the array.
        unsafe {
            asm!("red.shared.add.u32 [{}], {};", in(reg32) self.address(index), in(reg32) value,
                options(nostack));
        }
        #[cfg(not(target_arch = "nvptx64"))]
        self.set(index, self.at(index).wrapping_add_signed(value));
    }

    /// Makes an element `new` if it is `old`, and tells whether it was.
    #[inline(always)]
    pub fn replace(&self, index: u32, old: u32, new: u32) -> bool {
        #[cfg(target_arch = "nvptx64")]
        // SAFETY: the address is within the array.
        unsafe {
            let found: u32;
            asm!("atom.shared.cas.b32 {}, [{}], {}, {};", out(reg32) found,
                in(reg32) self.address(index), in(reg32) old, in(reg32) new, options(nostack));
            found == old
        }
        #[cfg(not(target_arch = "nvptx64"))]
        {
            let is_old = self.at(index) == old;
            self.set(index, if is_old { new } else { self.at(index) });
            is_old
        }
    }
}

/// The other threads of a GPU's block see this one's accesses to any memory before this call ahead
/// of those after it, and the compiler moves none across it.
#[inline(always)]
pub fn fence_in_block() {
    #[cfg(target_arch = "nvptx64")]
    // SAFETY: this only orders accesses.
    unsafe {
        asm!("fence.acq_rel.cta;", options(nostack));
    }
}
