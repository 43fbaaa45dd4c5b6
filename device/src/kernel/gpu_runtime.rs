//! What runs around a kernel on the GPU.

use core::arch::asm;
use core::panic::PanicInfo;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use navray_core::Kernel;

use crate::kernel::panic_place::PanicPlace;

/// Runs this thread's index of a launch.
#[inline(always)]
pub fn run_thread<K: Kernel>(kernel: &K, count: u32) {
    let (block, thread): (u32, u32);
    // SAFETY: these only read special registers.
    unsafe {
        asm!("mov.u32 {}, %ctaid.x;", out(reg32) block, options(pure, nomem, nostack));
        asm!("mov.u32 {}, %tid.x;", out(reg32) thread, options(pure, nomem, nostack));
    }
    // The last block's spare threads may lie beyond 2^32, so their indices are never formed.
    let first = block * K::BLOCK_THREADS;
    if thread < count - first {
        kernel.run(first + thread);
    }
}

/// Set by the host. The first thread to panic takes it, so that only one writes.
#[unsafe(no_mangle)]
static NAVRAY_PANIC_PLACE: AtomicPtr<PanicPlace> = AtomicPtr::new(null_mut());

/// Records the place and ends the thread. A `trap` would ruin the context for the whole process.
#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    // SAFETY: the pointer is null or the host's record, which the swap gives to this thread alone.
    if let Some(place) = unsafe { NAVRAY_PANIC_PLACE.swap(null_mut(), Relaxed).as_mut() }
        && let Some(location) = info.location()
    {
        let file = location.file().as_bytes();
        let skipped = file.len().saturating_sub(place.file.len());
        for (slot, byte) in place.file.iter_mut().zip(file.iter().skip(skipped)) {
            *slot = *byte;
        }
        place.file_len = (file.len() - skipped) as u32;
        place.column = location.column();
        place.line = location.line();
    }
    // SAFETY: the thread ends, and kernels own nothing that needs dropping.
    unsafe { asm!("exit;", options(noreturn)) }
}
