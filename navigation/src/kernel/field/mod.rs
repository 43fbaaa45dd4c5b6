//! The fields that kernels read.

pub(crate) mod interpolation;
pub(crate) mod jump;
mod solenoid;

use navray_core::algebra::{Matrix3, Vector3};
use navray_core::{DeviceCopy, Real};

pub use self::interpolation::{MapView, Outside};
pub(crate) use self::jump::{Departure, StepStart};
pub use self::solenoid::Solenoid;

/// A static magnetic field. Mark its methods `#[inline(always)]`, as in any kernel.
pub trait Field<R: Real>: DeviceCopy {
    /// Whether the field is the same everywhere, so that one look-up serves a whole track.
    const UNIFORM: bool = false;

    /// The field, in tesla.
    fn at(&self, position: Vector3<R>) -> Vector3<R>;

    /// The matrix of dBᵢ/dxⱼ, in T/mm. By default, central differences over ±1 mm.
    #[inline(always)]
    fn gradient(&self, position: Vector3<R>) -> Matrix3<R> {
        let mut columns = [[R::ZERO; 3]; 3];
        for axis in 0..3 {
            let (mut behind, mut ahead) = (position, position);
            behind[axis] -= R::ONE;
            ahead[axis] += R::ONE;
            columns[axis] = ((self.at(ahead) - self.at(behind)) * R::HALF).into();
        }
        columns.into()
    }

    /// The longest step that cannot jump over the field's structure, in mm.
    #[inline(always)]
    fn max_step(&self) -> R {
        R::INFINITY
    }

    /// The field where a step begins, and how long that step may be.
    #[doc(hidden)]
    #[inline(always)]
    fn begin_step(&self, track: &Departure<R>) -> StepStart<R> {
        StepStart { tesla: self.at(track.position), max_step: self.max_step(), outside: false }
    }

    /// The field of one side of its jump, continued a little across it.
    #[doc(hidden)]
    #[inline(always)]
    fn on_side(&self, position: Vector3<R>, _outside: bool) -> Vector3<R> {
        self.at(position)
    }

    /// That field, and its gradient.
    #[doc(hidden)]
    #[inline(always)]
    fn with_gradient(&self, position: Vector3<R>, _outside: bool) -> (Vector3<R>, Matrix3<R>) {
        (self.at(position), self.gradient(position))
    }

    /// A vector of any length square to the jump, at a point beside it.
    #[doc(hidden)]
    #[inline(always)]
    fn jump_normal(&self, position: Vector3<R>) -> Vector3<R> {
        position
    }
}

/// The same field everywhere.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
pub struct ConstantField<R: Real> {
    tesla: Vector3<R>,
}

impl<R: Real> ConstantField<R> {
    /// A field of this many tesla.
    #[inline(always)]
    pub fn new(tesla: Vector3<R>) -> Self {
        Self { tesla }
    }
}

impl<R: Real> Field<R> for ConstantField<R> {
    const UNIFORM: bool = true;

    #[inline(always)]
    fn at(&self, _position: Vector3<R>) -> Vector3<R> {
        self.tesla
    }

    #[inline(always)]
    fn gradient(&self, _position: Vector3<R>) -> Matrix3<R> {
        [[R::ZERO; 3]; 3].into()
    }
}

/// Any of the stock fields, chosen at run time.
#[repr(u32)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
#[non_exhaustive]
pub enum AnyField<'a, R: Real> {
    /// A constant field, or none.
    Constant(ConstantField<R>),
    /// A solenoid.
    Solenoid(Solenoid<R>),
    /// A map.
    Map(MapView<'a, R>),
}

/// Those but the solenoid, whose elliptic integrals make a kernel slow to compile.
#[repr(u32)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub(crate) enum ConstantOrMap<'a, R: Real> {
    Constant(ConstantField<R>),
    Map(MapView<'a, R>),
}

/// Implements [`Field`] for an enum of fields.
macro_rules! by_variant {
    ($any:ident: $($variant:ident),+) => {
        impl<R: Real> Field<R> for $any<'_, R> {
            #[inline(always)]
            fn at(&self, position: Vector3<R>) -> Vector3<R> {
                match self { $(Self::$variant(field) => field.at(position),)+ }
            }

            #[inline(always)]
            fn gradient(&self, position: Vector3<R>) -> Matrix3<R> {
                match self { $(Self::$variant(field) => field.gradient(position),)+ }
            }

            #[inline(always)]
            fn max_step(&self) -> R {
                match self { $(Self::$variant(field) => field.max_step(),)+ }
            }

            #[inline(always)]
            fn begin_step(&self, track: &Departure<R>) -> StepStart<R> {
                match self { $(Self::$variant(field) => field.begin_step(track),)+ }
            }

            #[inline(always)]
            fn on_side(&self, position: Vector3<R>, outside: bool) -> Vector3<R> {
                match self { $(Self::$variant(field) => field.on_side(position, outside),)+ }
            }

            #[inline(always)]
            fn with_gradient(&self, position: Vector3<R>, outside: bool) -> (Vector3<R>, Matrix3<R>) {
                match self { $(Self::$variant(field) => field.with_gradient(position, outside),)+ }
            }

            #[inline(always)]
            fn jump_normal(&self, position: Vector3<R>) -> Vector3<R> {
                match self { $(Self::$variant(field) => field.jump_normal(position),)+ }
            }
        }
    };
}

by_variant!(AnyField: Constant, Solenoid, Map);
by_variant!(ConstantOrMap: Constant, Map);
