//! The executor that runs kernels on CPU threads.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use navray_core::Kernel;
use rayon::prelude::*;

/// Calls `work` on ranges that cover `0..count`. An error holds the place of a panic.
pub fn run(
    pool: &rayon::ThreadPool,
    count: u32,
    work: &(dyn Fn(Range<u32>) + Sync),
) -> Result<(), String> {
    let threads = pool.current_num_threads() as u32;
    if threads == 1 || count <= 1 {
        return catch_panic(|| work(0..count));
    }
    // Enough chunks for the threads to finish together, and few enough to cost nothing.
    let chunk = count.div_ceil(32 * threads).min(4096);
    pool.install(|| {
        (0..count.div_ceil(chunk)).into_par_iter().with_max_len(1).try_for_each(|i| {
            catch_panic(|| work(i * chunk..count.min((i * chunk).saturating_add(chunk))))
        })
    })
}

/// The processor's own name, where the system tells it.
pub fn name() -> String {
    let facts = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = facts.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    model.map_or(format!("{} CPU", std::env::consts::ARCH), |(_, name)| name.trim().into())
}

/// Runs the build of the kernel that suits this processor. All builds give the same bits.
///
/// # Safety
/// `kernel` must point at a `K`.
pub unsafe fn run_range<K: Kernel>(kernel: *const (), indices: Range<u32>) {
    // SAFETY: the caller's promise.
    let kernel = unsafe { &*kernel.cast::<K>() };
    #[cfg(target_arch = "x86_64")]
    if runs_tuned_kernels() {
        // SAFETY: the processor has these features.
        return unsafe { run_range_avx2(kernel, indices) };
    }
    if const { K::PORTABLE || !cfg!(target_arch = "x86_64") } {
        kernel.run_range(indices);
    } else {
        panic!("this kernel needs AVX2 and FMA, which this processor lacks");
    }
}

/// Only x86-64 has two builds of its kernels.
pub fn runs_tuned_kernels() -> bool {
    #[cfg(target_arch = "x86_64")]
    return navray_core::macro_support::has_avx2();
    #[cfg(not(target_arch = "x86_64"))]
    true
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma,bmi1,popcnt")]
fn run_range_avx2<K: Kernel>(kernel: &K, indices: Range<u32>) {
    kernel.run_range(indices);
}

thread_local! {
    static IN_KERNEL: Cell<bool> = const { Cell::new(false) };
    static PANIC_PLACE: RefCell<String> = const { RefCell::new(String::new()) };
}

fn catch_panic(work: impl FnOnce()) -> Result<(), String> {
    // Only a hook learns a panic's place. Panics outside kernels go on to the program's own hook.
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| match info.location() {
            Some(place) if IN_KERNEL.get() => {
                PANIC_PLACE
                    .set(format!("{place}: {}", info.payload_as_str().unwrap_or("no message")));
            }
            _ => earlier(info),
        }));
    });
    IN_KERNEL.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IN_KERNEL.set(false);
    outcome.map_err(|_| {
        Some(PANIC_PLACE.take())
            .filter(|place| !place.is_empty())
            .unwrap_or("an unknown place".into())
    })
}
