//! All that is compiled without `std`, and so for the GPU.
//!
//! A fit is a trajectory with a [`Node`](records::Node) at each measurement and one at the target.
//! Each track goes through the [stages](job::Stage) until its nodes stop moving:
//!
//! 1. [`seed`] orders the measurements along a helix.
//! 2. [`refine`] fits them roughly, with the material of their own surfaces.
//! 3. [`survey`] navigates from node to node, and lists all material and holes.
//! 4. [`refine`] fits again, with all of it.

pub mod bound;
pub mod chain;
pub mod export;
pub mod field;
pub mod flight;
pub mod helix;
pub mod information;
pub mod job;
pub mod kernels;
pub mod links;
pub mod matter;
pub mod records;
pub mod refine;
pub mod seed;
pub mod status;
pub mod survey;

/// Runs `$body` for each index below 5. Unlike a loop it is sure to unroll, so that matrices stay
/// in registers.
macro_rules! for_five {
    ($index:ident, $body:expr) => {
        for_five!(@each $index, $body, 0 1 2 3 4)
    };
    (@each $index:ident, $body:expr, $($value:literal)+) => {{
        $({
            let $index: usize = $value;
            $body;
        })+
    }};
}
pub(crate) use for_five;
