//! The field of the general kernels.

use navray_core::algebra::{Matrix3, Vector3};
use navray_core::{DeviceCopy, Real, out_of_line};
use navray_navigation::field::{AnyField, Field};
use navray_navigation::internals::{Departure, StepStart};

/// Any field. A CPU has one copy of the code for those that vary, and not one for each look-up in
/// each kernel.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct SharedField<'a, R: Real>(pub AnyField<'a, R>);

/// Calls a method of the field.
macro_rules! look_up {
    ($field:expr, $($call:tt)+) => {
        match &$field {
            AnyField::Constant(constant) => constant.$($call)+,
            varying => out_of_line!(varying.$($call)+),
        }
    };
}

impl<R: Real> Field<R> for SharedField<'_, R> {
    #[inline(always)]
    fn at(&self, position: Vector3<R>) -> Vector3<R> {
        look_up!(self.0, at(position))
    }

    #[inline(always)]
    fn begin_step(&self, track: &Departure<R>) -> StepStart<R> {
        look_up!(self.0, begin_step(track))
    }

    #[inline(always)]
    fn on_side(&self, position: Vector3<R>, outside: bool) -> Vector3<R> {
        look_up!(self.0, on_side(position, outside))
    }

    #[inline(always)]
    fn with_gradient(&self, position: Vector3<R>, outside: bool) -> (Vector3<R>, Matrix3<R>) {
        look_up!(self.0, with_gradient(position, outside))
    }

    #[inline(always)]
    fn jump_normal(&self, position: Vector3<R>) -> Vector3<R> {
        look_up!(self.0, jump_normal(position))
    }
}
