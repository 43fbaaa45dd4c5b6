//! Magnetic fields, in tesla at positions in mm.
//!
//! A kernel takes any [`Field`]. The stock kernels take a [`ConstantField`] or an [`AnyField`],
//! which comes from a `MagneticField` on the host.
//!
//! ```
//! use navray_core::algebra::Vector3;
//! use navray_device::Device;
//! use navray_navigation::field::{Field, MagneticField};
//!
//! let solenoid: MagneticField = "solenoid:2,1200,3000".parse()?;
//! let field = solenoid.upload::<f64>(&Device::cpu(1)?)?;
//! assert_eq!(format!("{:.3} T", field.view().at(Vector3::new(0.0, 0.0, 3000.0)).z), "1.056 T");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "std")]
mod columns;
#[cfg(feature = "std")]
mod covfie;
mod interpolation;
#[cfg(feature = "std")]
mod magnetic_field;
#[cfg(feature = "std")]
mod map;
mod solenoid;

use navray_core::algebra::{Matrix3, Vector3};
use navray_core::{DeviceCopy, Real};

pub use self::interpolation::{CartesianMap, CylindricalMap, Outside};
pub use self::solenoid::Solenoid;
#[cfg(feature = "std")]
pub use self::{
    magnetic_field::{DeviceField, FieldError, MagneticField},
    map::FieldMap,
};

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
    /// A map in x, y and z.
    Cartesian(CartesianMap<'a, R>),
    /// A map in r and z.
    Cylindrical(CylindricalMap<'a, R>),
}

macro_rules! dispatch {
    ($any:ident.$method:ident($($argument:ident)?)) => {
        match $any {
            AnyField::Constant(field) => field.$method($($argument)?),
            AnyField::Solenoid(field) => field.$method($($argument)?),
            AnyField::Cartesian(field) => field.$method($($argument)?),
            AnyField::Cylindrical(field) => field.$method($($argument)?),
        }
    };
}

impl<R: Real> Field<R> for AnyField<'_, R> {
    #[inline(always)]
    fn at(&self, position: Vector3<R>) -> Vector3<R> {
        dispatch!(self.at(position))
    }

    #[inline(always)]
    fn gradient(&self, position: Vector3<R>) -> Matrix3<R> {
        dispatch!(self.gradient(position))
    }

    #[inline(always)]
    fn max_step(&self) -> R {
        dispatch!(self.max_step())
    }
}
