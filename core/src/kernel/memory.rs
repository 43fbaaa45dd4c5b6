//! The loads and stores behind views, for the CPU and for the GPU.
//!
//! Every function needs a pointer that is aligned and valid for one `T` in the memory of the
//! processor that runs it.

#[cfg(not(target_arch = "nvptx64"))]
pub use cpu::{load, load_constant, store};
#[cfg(target_arch = "nvptx64")]
pub use gpu::{load, load_constant, load_once, store};

/// Runs `$body` with `$word` as the widest listed type that `T`'s alignment allows.
macro_rules! by_alignment {
    ($word:ident in [$($wide:ty),*] else $narrow:ty, $body:block) => {
        $(if align_of::<T>() >= size_of::<$wide>() {
            type $word = $wide;
            $body
        } else)* {
            type $word = $narrow;
            $body
        }
    };
}

/// Safe code may write one element from two threads. Relaxed atomic words, which compile to plain
/// moves, keep that from being undefined behaviour.
#[cfg(not(target_arch = "nvptx64"))]
mod cpu {
    use core::sync::atomic::{AtomicU8, AtomicU32, AtomicU64, Ordering::Relaxed};

    use bytemuck::Pod;

    /// # Safety
    /// As the module says, and nothing may write there meanwhile.
    #[inline(always)]
    pub unsafe fn load_constant<T: Pod>(source: *const T) -> T {
        // SAFETY: the caller's promise.
        unsafe { source.read() }
    }

    /// # Safety
    /// As the module says.
    #[inline(always)]
    pub unsafe fn load<T: Pod>(source: *mut T) -> T {
        let mut value = T::zeroed();
        by_alignment!(Word in [AtomicU64, AtomicU32] else AtomicU8, {
            for i in 0..size_of::<T>() / size_of::<Word>() {
                // SAFETY: both are `T`s, which are whole aligned words with no invalid values.
                unsafe {
                    let word = (*source.cast::<Word>().add(i)).load(Relaxed);
                    (&raw mut value).cast::<Word>().add(i).write(Word::new(word));
                }
            }
        });
        value
    }

    /// # Safety
    /// As the module says.
    #[inline(always)]
    pub unsafe fn store<T: Pod>(target: *mut T, mut value: T) {
        by_alignment!(Word in [AtomicU64, AtomicU32] else AtomicU8, {
            for i in 0..size_of::<T>() / size_of::<Word>() {
                // SAFETY: both are `T`s, which are whole aligned words with no padding.
                unsafe {
                    let word = (&raw mut value).cast::<Word>().add(i).read().into_inner();
                    (*target.cast::<Word>().add(i)).store(word, Relaxed);
                }
            }
        });
    }
}

/// rustc would use generic addresses and one word at a time. These name global memory and move up
/// to 16 bytes at once.
#[cfg(target_arch = "nvptx64")]
mod gpu {
    use core::arch::asm;

    use bytemuck::Pod;

    trait Word: Copy {
        unsafe fn load_constant(source: *const Self) -> Self;
        unsafe fn load_once(source: *const Self) -> Self;
        unsafe fn load(source: *const Self) -> Self;
        unsafe fn store(self, target: *mut Self);
    }

    macro_rules! impl_word {
        ($lanes:literal, $suffix:literal, $registers:literal, $($lane:ident),+) => {
            impl Word for [u32; $lanes] {
                #[inline(always)]
                unsafe fn load_constant(source: *const Self) -> Self {
                    let ($($lane,)+);
                    // SAFETY: the caller's promise. The memory is constant during the launch, so
                    // the load is a pure function of its address.
                    unsafe {
                        asm!(concat!("ld.global.nc", $suffix, " ", $registers, ", [{at}];"),
                            $(out(reg32) $lane,)+ at = in(reg64) source, options(pure, nomem, nostack));
                    }
                    [$($lane),+]
                }
                #[inline(always)]
                unsafe fn load_once(source: *const Self) -> Self {
                    let ($($lane,)+);
                    // SAFETY: as for `load_constant`.
                    unsafe {
                        asm!(concat!("ld.global.cs.nc", $suffix, " ", $registers, ", [{at}];"),
                            $(out(reg32) $lane,)+ at = in(reg64) source, options(nomem, nostack));
                    }
                    [$($lane),+]
                }
                #[inline(always)]
                unsafe fn load(source: *const Self) -> Self {
                    let ($($lane,)+);
                    // SAFETY: the caller's promise.
                    unsafe {
                        asm!(concat!("ld.global", $suffix, " ", $registers, ", [{at}];"),
                            $(out(reg32) $lane,)+ at = in(reg64) source, options(readonly, nostack));
                    }
                    [$($lane),+]
                }
                #[inline(always)]
                unsafe fn store(self, target: *mut Self) {
                    let [$($lane),+] = self;
                    // SAFETY: the caller's promise.
                    unsafe {
                        asm!(concat!("st.global", $suffix, " [{at}], ", $registers, ";"),
                            $(in(reg32) $lane,)+ at = in(reg64) target, options(nostack));
                    }
                }
            }
        };
    }

    impl_word!(4, ".v4.b32", "{{{}, {}, {}, {}}}", a, b, c, d);
    impl_word!(2, ".v2.b32", "{{{}, {}}}", a, b);
    impl_word!(1, ".b32", "{}", a);

    impl Word for u8 {
        #[inline(always)]
        unsafe fn load_constant(source: *const Self) -> Self {
            // SAFETY: the caller's promise.
            unsafe { source.read() }
        }
        #[inline(always)]
        unsafe fn load_once(source: *const Self) -> Self {
            // SAFETY: the caller's promise.
            unsafe { source.read() }
        }
        #[inline(always)]
        unsafe fn load(source: *const Self) -> Self {
            // SAFETY: the caller's promise.
            unsafe { source.read_volatile() }
        }
        #[inline(always)]
        unsafe fn store(self, target: *mut Self) {
            // SAFETY: the caller's promise.
            unsafe { target.write_volatile(self) }
        }
    }

    macro_rules! loader {
        ($name:ident) => {
            /// # Safety
            /// As the module says.
            #[inline(always)]
            pub unsafe fn $name<T: Pod>(source: *const T) -> T {
                let mut value = T::zeroed();
                by_alignment!(W in [[u32; 4], [u32; 2], [u32; 1]] else u8, {
                    for i in 0..size_of::<T>() / size_of::<W>() {
                        // SAFETY: both are `T`s, which are whole aligned words with no invalid values.
                        unsafe {
                            (&raw mut value).cast::<W>().add(i).write(W::$name(source.cast::<W>().add(i)));
                        }
                    }
                });
                value
            }
        };
    }

    loader!(load_constant);
    loader!(load_once);
    loader!(load);

    /// # Safety
    /// As the module says.
    #[inline(always)]
    pub unsafe fn store<T: Pod>(target: *mut T, value: T) {
        by_alignment!(W in [[u32; 4], [u32; 2], [u32; 1]] else u8, {
            for i in 0..size_of::<T>() / size_of::<W>() {
                // SAFETY: both are `T`s, which are whole aligned words with no padding.
                unsafe { (&raw const value).cast::<W>().add(i).read().store(target.cast::<W>().add(i)) }
            }
        });
    }
}
