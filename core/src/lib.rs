//! What every navray kernel is made of: the scalar trait [`Real`], [`algebra`], [`units`], the
//! [`Random`] generator, views of memory, [`grid`]s and the [`Kernel`] trait.
//!
//! A kernel is a plain struct of views with a `run` method. This one runs by hand; `navray-device`
//! runs the same code on CPU threads or on a GPU.
//!
//! ```
//! use navray_core::{DeviceCopy, Kernel, Real, View, ViewMut};
//!
//! #[repr(C)]
//! #[derive(Clone, Copy, DeviceCopy)]
//! struct Sines<'a, R: Real> {
//!     angles: View<'a, R>,
//!     sines: ViewMut<'a, R>,
//! }
//!
//! impl<R: Real> Kernel for Sines<'_, R> {
//!     #[inline(always)]
//!     fn run(&self, index: u32) {
//!         self.sines.set(index, self.angles.at(index).sin_cos().0);
//!     }
//! }
//!
//! let (angles, mut sines) = ([0.0, std::f64::consts::FRAC_PI_2], [0.0; 2]);
//! Sines { angles: View::new(&angles), sines: ViewMut::new(&mut sines) }.run_range(0..2);
//! assert_eq!(sines, [0.0, 1.0]);
//! ```

#![cfg_attr(not(feature = "std"), no_std)]
#![cfg_attr(target_arch = "nvptx64", feature(asm_experimental_arch, core_float_math))]

// The derives name this crate from outside.
extern crate self as navray_core;

pub mod algebra;
#[cfg(target_arch = "nvptx64")]
mod gpu_math;
pub mod grid;
mod jagged;
mod kernel;
mod math;
mod memory;
mod random;
mod real;
pub mod units;
mod view;
pub mod warp;

pub use bytemuck::{self, Pod, Zeroable};
#[cfg(feature = "std")]
pub use jagged::Jagged;
pub use jagged::{JaggedView, JaggedViewMut, RowWriter};
pub use kernel::{DeviceCopy, Kernel};
pub use nalgebra;
pub use navray_derive::{DeviceCopy, Record};
pub use random::Random;
pub use real::{Precision, Real};
pub use view::{Space, View, ViewMut};

#[doc(hidden)]
pub mod macro_support {
    pub const fn pod_size<T: crate::Pod>() -> usize {
        size_of::<T>()
    }
}
