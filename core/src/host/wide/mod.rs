//! Numbers that fill a processor's vector registers.
//!
//! Their types are private, and are reached only through [`Vectors::run`] once the processor is
//! known to have their instructions. That is what makes their safe methods sound.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod implement;
mod portable;

use crate::kernel::lanes::{Integer, Lanewise, Number};
use crate::kernel::real::Real;

/// The most lanes that any [`Wide`] has.
pub const MOST_LANES: usize = 16;

/// A [`Number`] with several lanes.
///
/// Only code that is inlined into [`WideWork::run`] or into [`apart`](Self::apart) is compiled with
/// its instructions. Anything else gives the same bits, many times more slowly.
pub trait Wide: Number {
    /// Does `work` in a function of its own, which keeps large kernels quick to compile.
    fn apart<T>(work: impl FnOnce() -> T) -> T;
    /// What `value` gives for each lane.
    fn integers(value: impl Fn(usize) -> i32) -> Self::Integer;
    /// As [`Number::transposed`], for integers.
    fn transposed_integers(record: impl Fn(usize) -> [i32; 4]) -> [Self::Integer; 4];
    /// Each lane gets the value of the lane that `sources` names there.
    fn permuted(self, sources: Self::Integer) -> Self;
    /// The same for integers.
    fn permuted_integers(values: Self::Integer, sources: Self::Integer) -> Self::Integer;
    /// One bit for each lane, with lane 0 lowest.
    fn bits(mask: Self::Mask) -> u32;
    /// The mask with these [`bits`](Self::bits).
    fn mask(bits: u32) -> Self::Mask;

    /// `values` in the `lanes` with these bits, and the first of those in all others. Idle lanes
    /// then take no branch that the rest do not.
    #[inline(always)]
    fn like_first(lanes: u32, values: Self::Integer) -> Self::Integer {
        let first = Self::permuted_integers(values, Integer::splat(lanes.trailing_zeros() as i32));
        Integer::select(Self::mask(lanes), values, first)
    }

    /// As [`permuted`](Self::permuted), for all the numbers of a struct.
    #[inline(always)]
    fn permute<T: Lanewise<Self>>(values: T, sources: Self::Integer) -> T {
        let permuted = std::convert::identity(
            #[inline(always)]
            |number: Self| number.permuted(sources),
        );
        values.map_numbers(&permuted)
    }
}

/// The places of the bits that are set, from the lowest.
#[derive(Clone, Copy, Debug)]
pub struct LanesIn(pub u32);

impl Iterator for LanesIn {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lane = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(lane % MOST_LANES)
    }
}

/// Work that can be done with any kind of vector of `R`.
pub trait WideWork<R: Real> {
    /// Mark it `#[inline(always)]`.
    fn run<W: Wide<Scalar = R>>(self);
}

/// A kind of vector instructions that this processor has. All give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, crate::DeviceCopy)]
#[repr(transparent)]
pub struct Vectors {
    bits: u32,
}

impl Vectors {
    /// The widest that have at most this many bits: 512 with AVX-512 and 256 with AVX2. Processors
    /// other than x86-64 have portable code, which counts as 128.
    pub fn up_to(most_bits: u32) -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        let kinds = [(512, avx512::is_present()), (256, crate::macro_support::has_avx2())];
        #[cfg(not(target_arch = "x86_64"))]
        let kinds = [(128, true)];
        let found = kinds.into_iter().find(|&(bits, is_present)| is_present && bits <= most_bits);
        found.map(|(bits, _)| Self { bits })
    }

    /// Their width.
    pub fn bits(self) -> u32 {
        self.bits
    }

    /// Does `work` with them.
    #[inline(always)]
    pub fn run<R: Real>(self, work: impl WideWork<R>) {
        R::with_vectors(self, work);
    }

    /// Does `work` with the portable code, on any processor.
    #[doc(hidden)]
    pub fn run_portable<R: Real>(work: impl WideWork<R>) {
        R::with_portable_vectors(work);
    }
}

/// Names the vectors of a scalar.
pub trait HasVectors: Sized {
    fn with_vectors(vectors: Vectors, work: impl WideWork<Self>)
    where
        Self: Real;

    fn with_portable_vectors(work: impl WideWork<Self>)
    where
        Self: Real;
}

#[inline(always)]
fn start<W: Wide>(work: impl WideWork<W::Scalar>) {
    W::apart(
        #[inline(always)]
        || work.run::<W>(),
    );
}

macro_rules! has_vectors {
    ($real:ty, $precision:ident) => {
        impl HasVectors for $real {
            #[inline(always)]
            fn with_vectors(vectors: Vectors, work: impl WideWork<Self>) {
                match vectors.bits {
                    #[cfg(target_arch = "x86_64")]
                    512 => start::<avx512::$precision::Floats>(work),
                    #[cfg(target_arch = "x86_64")]
                    _ => start::<avx2::$precision::Floats>(work),
                    #[cfg(not(target_arch = "x86_64"))]
                    _ => Self::with_portable_vectors(work),
                }
            }

            #[inline(always)]
            fn with_portable_vectors(work: impl WideWork<Self>) {
                start::<portable::$precision::Floats>(work);
            }
        }
    };
}

has_vectors!(f32, single);
has_vectors!(f64, double);
