//! The macro that makes a kernel launchable on both executors.

/// Declares kernels for the CPU and the GPU, by implementing `Launch` for them.
///
/// ```text
/// kernels! {
///     fit<R> = Fit<'_, R>;     // in f32 and in f64
///     count = Count<'_>;
/// }
/// ```
///
/// The names appear in error messages and profilers. The crate needs a build script that calls
/// `navray_ptx::compile()`, and must be `no_std` without its default features.
#[macro_export]
macro_rules! kernels {
    // A crate with many lists names one static, or its program would hold the PTX several times.
    (@in $ptx:expr; $($name:ident $(<$real:ident>)? = $kernel:ty;)+) => {
        $($crate::__launch!([$ptx] $name $(<$real>)? = $kernel);)+
    };
    ($($name:ident $(<$real:ident>)? = $kernel:ty;)+) => {
        const _: () = {
            $crate::__ptx!(PTX);
            $crate::kernels!(@in PTX; $($name $(<$real>)? = $kernel;)+);
        };
    };
}

/// The GPU's entry points.
#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __launch {
    ([$ptx:expr] $name:ident<$real:ident> = $kernel:ty) => {
        $crate::__launch!(@entry $name "_f32", $kernel, $real = f32);
        $crate::__launch!(@entry $name "_f64", $kernel, $real = f64);
    };
    ([$ptx:expr] $name:ident = $kernel:ty) => {
        $crate::__launch!(@entry $name "", $kernel);
    };
    (@entry $name:ident $suffix:literal, $kernel:ty $(, $real:ident = $scalar:ty)?) => {
        #[allow(unexpected_cfgs, improper_ctypes_definitions)]
        const _: () = {
            $(type $real = $scalar;)?
            const _: u32 = <$kernel as $crate::macro_support::Kernel>::BLOCK_THREADS;

            #[cfg(navray_entries)]
            #[unsafe(export_name = concat!(stringify!($name), $suffix))]
            unsafe extern "ptx-kernel" fn entry(kernel: $kernel, count: u32) {
                // SAFETY: these are comments, for the PTX build and for the loader.
                unsafe {
                    ::core::arch::asm!(
                        "// navray bounds .maxntid {} .minnctapersm {}",
                        concat!("// navray fingerprint ", env!("NAVRAY_FINGERPRINT")),
                        const <$kernel as $crate::macro_support::Kernel>::BLOCK_THREADS,
                        const <$kernel as $crate::macro_support::Kernel>::RESIDENT_BLOCKS,
                        options(nomem, nostack),
                    );
                }
                $crate::macro_support::run_thread(&kernel, count);
            }
        };
    };
}

/// The GPU's build makes the PTX, and so cannot hold it.
#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __ptx {
    ($name:ident) => {};
}
