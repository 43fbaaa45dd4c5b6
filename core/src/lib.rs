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

#[cfg(feature = "std")]
mod host;
mod kernel;

pub use bytemuck::{self, Pod, Zeroable};
#[cfg(feature = "std")]
pub use host::jagged::Jagged;
pub use kernel::jagged::{JaggedView, JaggedViewMut, RowWriter};
pub use kernel::random::Random;
pub use kernel::real::{Precision, Real};
pub use kernel::traits::{DeviceCopy, Kernel};
pub use kernel::view::{Space, View, ViewMut};
pub use kernel::{algebra, units, warp};
pub use nalgebra;
pub use navray_derive::{DeviceCopy, Record};

pub mod lanes {
    //! Arithmetic that is written once, for one value or for a CPU's vector of them.
    //!
    //! ```
    //! use navray_core::lanes::Number;
    //!
    //! #[inline(always)]
    //! fn ramp<N: Number>(x: N) -> N {
    //!     N::select(x.above(N::ZERO), x * x, N::ZERO)
    //! }
    //! assert_eq!([ramp(-1.0_f32), ramp(3.0)], [0.0, 9.0]);
    //! ```

    #[cfg(feature = "std")]
    pub use crate::host::wide::{LanesIn, MOST_LANES, Vectors, Wide, WideWork};
    pub use crate::kernel::lanes::{Integer, Lanewise, Mask, Number};
}

pub mod grid {
    //! Grids of any dimension over regular and irregular axes.
    //!
    //! A [`Grid`] turns a point into a bin's serial number. What the bins hold is any view indexed by
    //! that number: a [`View`](crate::View) for one value or one fixed array a bin, a
    //! [`JaggedView`](crate::JaggedView) for any number. Surface search, material maps and field maps
    //! all work this way. Bins that a launch fills are a [`BinsViewMut`], and then a [`BinsView`].
    //!
    //! ```
    //! use navray_core::grid::{Binning, Bounds, GridTable};
    //!
    //! let mut table = GridTable::<f32, 2>::default();
    //! let index = table.push(&[
    //!     Binning::regular(0.0, 360.0, 4, Bounds::Circular)?,
    //!     Binning::irregular(vec![0.0, 1.0, 10.0], Bounds::Closed)?,
    //! ])?;
    //! let grid = table.view().grid(index);
    //! assert_eq!(grid.deserialize(grid.bin([-10.0, 5.0])), [3, 1]);
    //! assert!(grid.bins_around([-10.0, 5.0], [[0, 1], [1, 1]]).eq([3, 0, 7, 4]));
    //! # Ok::<(), navray_core::grid::BinningError>(())
    //! ```

    #[cfg(feature = "std")]
    pub use crate::host::binning::{Binning, BinningError, GridTable};
    pub use crate::kernel::grid::axis::{Axis, BinRun, Bounds, Cells};
    pub use crate::kernel::grid::bins::{BinsView, BinsViewMut, Entries, Item, Tally};
    pub use crate::kernel::grid::neighbourhood::Neighbourhood;
    pub use crate::kernel::grid::{Grid, GridCollection};
}

#[doc(hidden)]
pub mod macro_support {
    #[cfg(all(target_arch = "x86_64", feature = "std"))]
    pub use crate::kernel::out_of_line::has_avx2;
    pub use crate::kernel::out_of_line::out_of_line;
    pub use crate::kernel::traits::pod_size;
}
