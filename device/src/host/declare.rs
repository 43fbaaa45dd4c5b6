//! The host's half of [`kernels!`](crate::kernels), which implements `Launch`.

#[doc(hidden)]
#[macro_export]
macro_rules! __launch {
    ([$ptx:expr] $name:ident<$real:ident> = $kernel:ty) => {
        impl<$real: $crate::macro_support::Real> $crate::Launch for $kernel {
            fn entry() -> $crate::macro_support::Entry<Self> {
                use $crate::macro_support::{Entry, Precision, Real};
                static SINGLE: Entry<()> = $crate::__launch!(@entry $ptx, $name "_f32", $kernel, $real = f32);
                static DOUBLE: Entry<()> = $crate::__launch!(@entry $ptx, $name "_f64", $kernel, $real = f64);
                let single = <$real as Real>::PRECISION == Precision::Single;
                // SAFETY: `Real` has two implementors, so the entry chosen is that of `Self`.
                unsafe { if single { SINGLE.cast() } else { DOUBLE.cast() } }
            }
        }
    };
    ([$ptx:expr] $name:ident = $kernel:ty) => {
        impl $crate::Launch for $kernel {
            fn entry() -> $crate::macro_support::Entry<Self> {
                static ONLY: $crate::macro_support::Entry<()> = $crate::__launch!(@entry $ptx, $name "", $kernel);
                // SAFETY: this is the entry of `Self`.
                unsafe { ONLY.cast() }
            }
        }
    };
    // A static, so that the CPU code is compiled once, here, and not in every crate that launches it.
    (@entry $ptx:expr, $name:ident $suffix:literal, $kernel:ty $(, $real:ident = $scalar:ty)?) => {{
        const fn entry() -> $crate::macro_support::Entry<()> {
            $(type $real = $scalar;)?
            $crate::macro_support::Entry::of::<$kernel>(Some($crate::macro_support::Ptx {
                name: concat!(stringify!($name), $suffix),
                packed: $ptx,
                fingerprint: env!("NAVRAY_FINGERPRINT"),
            }))
        }
        entry()
    }};
}

/// One copy for a whole list of kernels.
#[doc(hidden)]
#[macro_export]
macro_rules! __ptx {
    ($name:ident) => {
        static $name: &[u8] = include_bytes!(env!(
            "NAVRAY_PTX",
            "call navray_ptx::compile() in this crate's build.rs"
        ));
    };
}
