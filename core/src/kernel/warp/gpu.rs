//! The GPU's instructions for warps and for shared memory.

use core::arch::asm;

use bytemuck::Pod;

/// The thread's number in its block.
#[inline(always)]
pub fn thread() -> u32 {
    let thread;
    // SAFETY: this only reads a special register.
    unsafe { asm!("mov.u32 {}, %tid.x;", out(reg32) thread, options(pure, nomem, nostack)) };
    thread
}

/// The threads in its block.
#[inline(always)]
pub fn block_threads() -> u32 {
    let threads;
    // SAFETY: this only reads a special register.
    unsafe { asm!("mov.u32 {}, %ntid.x;", out(reg32) threads, options(pure, nomem, nostack)) };
    threads
}

#[inline(always)]
pub fn lane() -> u32 {
    thread() % super::LANES
}

#[inline(always)]
pub fn ballot(holds: bool) -> u32 {
    let mask;
    // SAFETY: this only exchanges registers.
    unsafe {
        asm!("{{ .reg .pred holds; setp.ne.u32 holds, {1}, 0; vote.sync.ballot.b32 {0}, holds, -1; }}",
            out(reg32) mask, in(reg32) u32::from(holds), options(nomem, nostack));
    }
    mask
}

macro_rules! shuffle {
    ($name:ident, $mode:literal) => {
        #[inline(always)]
        pub fn $name<T: Pod>(mut value: T, lane: u32) -> T {
            for i in 0..size_of::<T>() / 4 {
                // SAFETY: the word lies within `value`, for which any bits are valid.
                unsafe {
                    let (word, moved): (_, u32);
                    word = (&raw mut value).cast::<u32>().add(i);
                    asm!(concat!("shfl.sync.", $mode, ".b32 {}, {}, {}, 31, -1;"), out(reg32) moved,
                        in(reg32) word.read_unaligned(), in(reg32) lane, options(nomem, nostack));
                    word.write_unaligned(moved);
                }
            }
            value
        }
    };
}

shuffle!(broadcast, "idx");
shuffle!(exchange, "bfly");

#[inline(always)]
pub fn any_in_block(holds: bool) -> bool {
    let any: u32;
    // SAFETY: this only waits and exchanges registers.
    unsafe {
        asm!("{{ .reg .pred holds; setp.ne.u32 holds, {1}, 0; barrier.red.or.pred holds, 0, holds; selp.u32 {0}, 1, 0, holds; }}",
            out(reg32) any, in(reg32) u32::from(holds), options(nomem, nostack));
    }
    any != 0
}

/// Orders the warp's accesses to shared memory.
#[inline(always)]
pub fn synchronise() {
    // SAFETY: this only waits.
    unsafe { asm!("bar.warp.sync -1;", options(nostack)) };
}

/// The same value, of which the compiler knows nothing. Were it to see that a branch after
/// [`synchronise`] repeats one before, it would join them and make each side wait apart.
#[inline(always)]
pub fn opaque(mut value: u32) -> u32 {
    // SAFETY: this does nothing.
    unsafe { asm!("// {}", inout(reg32) value, options(nomem, nostack)) };
    value
}

/// The address of a `T` in the block's shared memory. Each call in the code has its own.
#[inline(always)]
pub fn shared<T>() -> u32 {
    let address;
    // SAFETY: this only declares the memory.
    unsafe {
        asm!("{{ .shared .align 16 .b8 array[{bytes}]; mov.u32 {}, array; }}", out(reg32) address,
            bytes = const size_of::<T>(), options(nomem, nostack));
    }
    address
}

/// # Safety
/// `address` must be that of a `T` in shared memory, and `T` be aligned to 16 bytes.
#[inline(always)]
pub unsafe fn load_shared<T: Pod>(address: u32) -> T {
    let mut value = T::zeroed();
    for i in 0..size_of::<T>() / 16 {
        let (a, b, c, d): (u32, u32, u32, u32);
        // SAFETY: the caller's promise.
        unsafe {
            asm!("ld.shared.v4.b32 {{{}, {}, {}, {}}}, [{at}];", out(reg32) a, out(reg32) b,
                out(reg32) c, out(reg32) d, at = in(reg32) address + 16 * i as u32,
                options(readonly, nostack));
            (&raw mut value).cast::<[u32; 4]>().add(i).write([a, b, c, d]);
        }
    }
    value
}

/// # Safety
/// As for [`load_shared`].
#[inline(always)]
pub unsafe fn store_shared<T: Pod>(address: u32, value: T) {
    for i in 0..size_of::<T>() / 16 {
        // SAFETY: the caller's promise.
        unsafe {
            let [a, b, c, d] = (&raw const value).cast::<[u32; 4]>().add(i).read();
            asm!("st.shared.v4.b32 [{at}], {{{}, {}, {}, {}}};", in(reg32) a, in(reg32) b,
                in(reg32) c, in(reg32) d, at = in(reg32) address + 16 * i as u32, options(nostack));
        }
    }
}
