//! The structures of DLPack 1.0.

use std::ffi::{CStr, c_void};
use std::fmt;

use navray::core::Real;

pub const CAPSULE: &CStr = c"dltensor";
pub const VERSIONED_CAPSULE: &CStr = c"dltensor_versioned";
pub const VERSION: [u32; 2] = [1, 0];

/// A kind of memory, and the number of the device that has it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Place {
    pub kind: i32,
    pub ordinal: i32,
}

impl Place {
    pub const HOST: i32 = 1;
    pub const CUDA: i32 = 2;
    pub const PINNED_HOST: i32 = 3;
    pub const CUDA_MANAGED: i32 = 13;
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub struct Scalar {
    code: u8,
    bits: u8,
    lanes: u16,
}

impl Scalar {
    const INT: u8 = 0;
    const UINT: u8 = 1;
    const FLOAT: u8 = 2;

    pub const I32: Self = Self::new(Self::INT, 4);
    pub const I64: Self = Self::new(Self::INT, 8);
    pub const U32: Self = Self::new(Self::UINT, 4);
    pub const U64: Self = Self::new(Self::UINT, 8);
    pub const F32: Self = Self::real::<f32>();
    pub const F64: Self = Self::real::<f64>();

    const fn new(code: u8, bytes: usize) -> Self {
        Self { code, bits: 8 * bytes as u8, lanes: 1 }
    }

    pub const fn real<R: Real>() -> Self {
        Self::new(Self::FLOAT, size_of::<R>())
    }

    pub fn bytes(self) -> usize {
        usize::from(self.bits / 8)
    }

    /// From the `kind` and the `itemsize` of a NumPy dtype.
    pub fn of_numpy(kind: char, bytes: usize) -> Option<Self> {
        let code = match kind {
            'i' => Self::INT,
            'u' => Self::UINT,
            'f' => Self::FLOAT,
            _ => return None,
        };
        [1, 2, 4, 8].contains(&bytes).then(|| Self::new(code, bytes))
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.code, self.lanes) {
            (Self::INT, 1) => write!(out, "int{}", self.bits),
            (Self::UINT, 1) => write!(out, "uint{}", self.bits),
            (Self::FLOAT, 1) => write!(out, "float{}", self.bits),
            (code, _) => write!(out, "DLPack's type {code}"),
        }
    }
}

#[repr(C)]
pub struct Tensor {
    pub data: *mut c_void,
    pub place: Place,
    pub dimensions: i32,
    pub scalar: Scalar,
    pub shape: *const i64,
    /// In elements. Null means C's order.
    pub strides: *const i64,
    pub byte_offset: u64,
}

/// What a [`CAPSULE`] holds.
#[repr(C)]
pub struct Managed {
    pub tensor: Tensor,
    pub context: *mut c_void,
    pub deleter: unsafe extern "C" fn(*mut c_void),
}

/// What a [`VERSIONED_CAPSULE`] holds.
#[repr(C)]
pub struct Versioned {
    pub version: [u32; 2],
    pub context: *mut c_void,
    pub deleter: unsafe extern "C" fn(*mut c_void),
    pub flags: u64,
    pub tensor: Tensor,
}
