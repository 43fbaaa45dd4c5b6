//! The scalars of arrays, and the conversions between them.

use navray_core::{Pod, bytemuck};
use npyz::{DType, Endianness, TypeChar};

/// A scalar that arrays are read as and written from.
pub trait Number: Pod {
    /// NumPy's name for it, such as `f4`.
    const CODE: &'static str;

    /// The same integer, or for a float the nearest value.
    fn from_integer(value: i128) -> Option<Self>;

    /// The same number, or for a float the nearest value.
    fn from_float(value: f64) -> Option<Self>;
}

macro_rules! impl_number {
    (integers $($integer:ty: $code:literal),*) => {$(
        impl Number for $integer {
            const CODE: &'static str = $code;
            fn from_integer(value: i128) -> Option<Self> {
                value.try_into().ok()
            }
            fn from_float(value: f64) -> Option<Self> {
                (value.fract() == 0.0).then_some(value as i128).and_then(Self::from_integer)
            }
        }
    )*};
    (floats $($float:ty: $code:literal),*) => {$(
        impl Number for $float {
            const CODE: &'static str = $code;
            fn from_integer(value: i128) -> Option<Self> {
                Some(value as Self)
            }
            fn from_float(value: f64) -> Option<Self> {
                Some(value as Self)
            }
        }
    )*};
}

impl_number!(integers u8: "u1", u16: "u2", u32: "u4", u64: "u8");
impl_number!(integers i8: "i1", i16: "i2", i32: "i4", i64: "i8");
impl_number!(floats f32: "f4", f64: "f8");

/// How a file stores its values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Encoding {
    kind: TypeChar,
    /// Bytes in a value.
    pub size: usize,
    big_endian: bool,
}

impl Encoding {
    /// `None` unless `dtype` is a plain integer or float.
    pub fn of(dtype: &DType) -> Option<Self> {
        let DType::Plain(plain) = dtype else { return None };
        let (kind, size) = (plain.type_char(), plain.num_bytes()?);
        let known = matches!(
            (kind, size),
            (TypeChar::Float, 2 | 4 | 8)
                | (TypeChar::Int | TypeChar::Uint | TypeChar::Bool, 1 | 2 | 4 | 8)
        );
        known.then_some(Self { kind, size, big_endian: plain.endianness() == Endianness::Big })
    }

    /// NumPy's name for it, without the byte order.
    pub fn code(self) -> String {
        format!("{}{}", self.kind, self.size)
    }

    /// Whether it is that of `T`, byte order aside.
    pub fn is<T: Number>(self) -> bool {
        self.size == size_of::<T>() && T::CODE.starts_with(self.kind.to_str())
    }

    /// Puts the bytes of each value in little-endian order.
    pub fn reorder(self, bytes: &mut [u8]) {
        if self.big_endian {
            bytes.chunks_exact_mut(self.size).for_each(<[u8]>::reverse);
        }
    }

    /// Converts one little-endian value, or gives it back as text.
    pub fn convert<T: Number>(self, bytes: &[u8]) -> Result<T, String> {
        let float = |value: f64| T::from_float(value).ok_or_else(|| value.to_string());
        match (self.kind, self.size) {
            (TypeChar::Float, 2) => float(half::f16::from_le_bytes([bytes[0], bytes[1]]).into()),
            (TypeChar::Float, 4) => float(bytemuck::pod_read_unaligned::<f32>(bytes).into()),
            (TypeChar::Float, _) => float(bytemuck::pod_read_unaligned(bytes)),
            _ => {
                let negative = self.kind == TypeChar::Int && bytes[self.size - 1] >= 0x80;
                let mut wide = [if negative { 0xFF } else { 0 }; 16];
                wide[..self.size].copy_from_slice(bytes);
                let value = i128::from_le_bytes(wide);
                T::from_integer(value).ok_or_else(|| value.to_string())
            }
        }
    }
}
