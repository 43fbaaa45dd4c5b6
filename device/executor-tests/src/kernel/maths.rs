//! Kernels that evaluate all of core's maths.

use navray_core::algebra::{self, Vector3};
use navray_core::{DeviceCopy, Kernel, Random, Real, View, ViewMut};

/// Defines the list of names and the kernel from one table, so that the two cannot part.
macro_rules! functions {
    (|$x:ident, $y:ident, $z:ident| $($function:expr,)+) => {
        /// What [`Evaluate`] computes, in order.
        pub const FUNCTIONS: &[&str] = &[$(stringify!($function)),+];

        impl<R: Real> Kernel for Evaluate<'_, R> {
            #[inline(always)]
            fn run(&self, index: u32) {
                let [$x, $y, $z] = self.arguments.at(index);
                self.results.set(index, [$($function.canonical().to_f64()),+]);
            }
        }
    };
}

/// Every function of three arguments, widened exactly to `f64`.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Evaluate<'a, R: Real> {
    pub arguments: View<'a, [R; 3]>,
    pub results: ViewMut<'a, [f64; FUNCTIONS.len()]>,
}

functions! { |x, y, z|
    x + y,
    x - y,
    x * y,
    x / y,
    R::ONE / x,
    x * y + z,
    z - x * y,
    -x,
    x.mul_add(y, z),
    x.abs(),
    x.copysign(y.canonical()),
    x.floor(),
    x.sqrt(),
    x.moderate_sqrt(),
    x.moderate_recip(),
    x.min(y),
    x.max(y),
    x.max(R::ZERO),
    R::ZERO.min(x),
    x.clamp(y, z),
    x.clamp(R::ZERO, R::ONE),
    x.sin_cos().0,
    x.sin_cos().1,
    x.atan2(y),
    x.acos(),
    x.ln(),
    x.exp(),
    f64::of_i32(x.to_i32()),
    R::of_i32(x.to_i32()),
    R::of_i32(x.is_finite().into()),
    f32::of(x.to_f64()),
    algebra::unit(Vector3::new(x, y, z)).x,
    algebra::cross(Vector3::new(x, y, z), algebra::direction(y, z)).y,
}

/// Draws from the stream of each item: four words, two uniform numbers and two normal ones.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Draw<'a, R: Real> {
    pub seed: u64,
    pub words: ViewMut<'a, [u32; 4]>,
    pub numbers: ViewMut<'a, [[R; 2]; 2]>,
}

impl<R: Real> Kernel for Draw<'_, R> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let mut random = Random::new(self.seed, index % 7, u64::from(index) << 20);
        self.words.set(index, random.words());
        self.numbers.set(index, [random.uniform_pair(), random.normal_pair()]);
    }
}

/// Counts the `f32` values, one in every `stride`, whose moderate reciprocal or square root is not
/// the correctly rounded one.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct CountMisroundings<'a> {
    pub count: ViewMut<'a, u32>,
    pub stride: u32,
}

impl Kernel for CountMisroundings<'_> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let size = Real::clamp(f32::from_bits(index * self.stride), 1e-30, 1e30);
        let reciprocals =
            size.moderate_recip() == 1.0 / size && (-size).moderate_recip() == -1.0 / size;
        if !(reciprocals && size.moderate_sqrt() == Real::sqrt(size)) {
            self.count.fetch_add(0, 1);
        }
    }
}

navray_device::kernels! {
    count_misroundings = CountMisroundings<'_>;
    evaluate<R> = Evaluate<'_, R>;
    draw<R> = Draw<'_, R>;
}
