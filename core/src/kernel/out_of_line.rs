//! Lets a CPU's kernels share one copy of a large function.

/// The body of [`out_of_line!`](crate::out_of_line).
#[inline(always)]
pub fn out_of_line<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(all(target_arch = "x86_64", feature = "std"))]
    if has_avx2() {
        // SAFETY: the processor has these features.
        return unsafe { with_avx2(work) };
    }
    portable(work)
}

/// Whether this processor runs the AVX2 build of kernels.
#[cfg(all(target_arch = "x86_64", feature = "std"))]
#[inline(always)]
pub fn has_avx2() -> bool {
    std::is_x86_feature_detected!("avx2")
        && std::is_x86_feature_detected!("fma")
        && std::is_x86_feature_detected!("bmi1")
        && std::is_x86_feature_detected!("popcnt")
}

#[cfg(all(target_arch = "x86_64", feature = "std"))]
#[inline(never)]
#[target_feature(enable = "avx2,fma,bmi1,popcnt")]
fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[inline(never)]
fn portable<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Evaluates an expression in a function of its own on a CPU. With `if CONSTANT,` in front, it does
/// so only where that is true.
///
/// A function that is merely not inlined would lose the AVX2 build. This one has both builds, so
/// large and seldom-run code is compiled twice, and not once for each call in each kernel. On a GPU
/// it is inlined as usual. The expression may `return` only if it is its function's last.
#[macro_export]
macro_rules! out_of_line {
    (if $condition:expr, $work:expr) => {
        if const { $condition && !cfg!(target_arch = "nvptx64") } {
            $crate::macro_support::out_of_line(
                #[inline(always)]
                || $work,
            )
        } else {
            $work
        }
    };
    ($work:expr) => {
        $crate::out_of_line!(if true, $work)
    };
}
