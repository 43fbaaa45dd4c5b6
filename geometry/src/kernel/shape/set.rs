//! The shapes that a kernel is compiled for.

use navray_core::algebra::Vector3;
use navray_core::{Real, bytemuck};

use super::{
    Annulus, ConcentricCylinder, Cylinder, DriftCell, MAX_PARAMETERS, PolarQuadrilateral,
    Quadrilateral, Rectangle, Ring, Shape, Straw, Trapezoid,
};

/// Every shape that navray provides.
pub type StockShapes<R> = (
    Rectangle<R>,
    Trapezoid<R>,
    Ring<R>,
    ConcentricCylinder<R>,
    DriftCell<R>,
    Straw<R>,
    Cylinder<R>,
    Annulus<R>,
    Quadrilateral<R>,
    PolarQuadrilateral<R>,
);

/// A tuple of up to twelve [`Shape`]s. A surface names its shape by its place in the tuple, and
/// the first ones are reached soonest.
pub trait ShapeSet<R: Real> {
    /// Each shape's name and number of fields.
    #[doc(hidden)]
    const MEMBERS: &'static [(&'static str, usize)];
    /// Bit `frame as u32` is set for each frame in use.
    #[doc(hidden)]
    const FRAMES: u32;

    #[doc(hidden)]
    fn contains(place: u32, parameters: &[R; MAX_PARAMETERS], point: Vector3<R>) -> bool;
    #[doc(hidden)]
    fn excess(place: u32, parameters: &[R; MAX_PARAMETERS], point: Vector3<R>) -> R;
}

/// The shape whose fields are the first of `parameters`.
#[inline(always)]
pub(crate) fn from_parameters<R: Real, S: Shape<R>>(parameters: &[R; MAX_PARAMETERS]) -> S {
    const { assert!(size_of::<S>() <= MAX_PARAMETERS * size_of::<R>(), "a shape has at most 8 fields") };
    bytemuck::pod_read_unaligned(&bytemuck::bytes_of(parameters)[..size_of::<S>()])
}

macro_rules! impl_for_tuples {
    ([$($shape:ident $place:literal)*]) => {};
    ([$($shape:ident $place:literal)*] $last:ident $last_place:literal $($rest:tt)*) => {
        #[allow(unused_variables, reason = "a lone shape needs no place")]
        impl<R: Real, $($shape: Shape<R>,)* $last: Shape<R>> ShapeSet<R> for ($($shape,)* $last,) {
            const MEMBERS: &'static [(&'static str, usize)] =
                &[$(($shape::NAME, size_of::<$shape>() / size_of::<R>()),)* ($last::NAME, size_of::<$last>() / size_of::<R>())];
            const FRAMES: u32 = $(1 << $shape::FRAME as u32 |)* 1 << $last::FRAME as u32;

            #[inline(always)]
            fn contains(place: u32, parameters: &[R; MAX_PARAMETERS], point: Vector3<R>) -> bool {
                $(if place <= $place {
                    return from_parameters::<R, $shape>(parameters).contains(point);
                })*
                from_parameters::<R, $last>(parameters).contains(point)
            }

            #[inline(always)]
            fn excess(place: u32, parameters: &[R; MAX_PARAMETERS], point: Vector3<R>) -> R {
                $(if place <= $place {
                    return from_parameters::<R, $shape>(parameters).excess(point);
                })*
                from_parameters::<R, $last>(parameters).excess(point)
            }
        }
        impl_for_tuples!([$($shape $place)* $last $last_place] $($rest)*);
    };
}

impl_for_tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
