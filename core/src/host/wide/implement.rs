//! Makes the three types of one kind of vector from its instructions.

/// Defines `Floats`, `Integers` and `Flags`, given their raw types and the functions that the
/// methods below call. An integer fills `$stride` 32-bit words, each with the same value.
macro_rules! wide_types {
    ($real:ident, $lanes:literal, $floats:ty, $integers:ty, $flags:ty, $stride:literal) => {
        use std::ops;

        use bytemuck::{must_cast, must_cast_mut, must_cast_ref};
        use $crate::host::wide::Wide;
        use $crate::host::wide::implement::{operators, wide_types};
        use $crate::kernel::lanes::one::inlined;
        use $crate::kernel::lanes::{Integer, Mask, Number};

        #[derive(Clone, Copy, Debug)]
        pub struct Floats($floats);
        #[derive(Clone, Copy, Debug)]
        pub struct Integers($integers);
        #[derive(Clone, Copy)]
        pub struct Flags($flags);

        type Words = [i32; $lanes * $stride];

        operators!(Floats: Add add add, Sub sub sub, Mul mul mul, Div div div);
        operators!(Integers: Add add add_integers, Sub sub sub_integers, Mul mul mul_integers, BitAnd bitand and_integers);
        operators!(Flags: BitAnd bitand and_flags, BitOr bitor or_flags, BitXor bitxor xor_flags);
        operators!(Flags: BitAndAssign bitand_assign = &, BitOrAssign bitor_assign = |);

        impl ops::Neg for Floats {
            type Output = Self;
            inlined!(fn neg(self) -> Self { wide_types!(@call Self, xor(self.0, Self::SIGN.0)) });
        }

        impl ops::Not for Flags {
            type Output = Self;
            inlined!(fn not(self) -> Self { self ^ Self::ALL });
        }

        impl PartialEq for Floats {
            inlined!(fn eq(&self, other: &Self) -> bool { !(!self.equals(*other)).any() });
        }

        impl Mask for Flags {
            const NONE: Self = Self(must_cast([0u8; size_of::<$flags>()]));
            const ALL: Self = Self(must_cast([u8::MAX; size_of::<$flags>()]));
            inlined!(fn any(self) -> bool { Floats::bits(self) != 0 });
        }

        impl Integer for Integers {
            type Mask = Flags;

            inlined! {
                fn splat(value: i32) -> Self { wide_types!(@call Self, splat_integer(value)) }
                fn lane(&self, lane: usize) -> i32 {
                    must_cast_ref::<_, Words>(&self.0)[lane % $lanes * $stride]
                }
                fn set_lane(&mut self, lane: usize, value: i32) {
                    must_cast_mut::<_, [[i32; $stride]; $lanes]>(&mut self.0)[lane % $lanes] = [value; $stride];
                }
                fn select(mask: Flags, yes: Self, no: Self) -> Self {
                    wide_types!(@call Self, blend_integers(mask.0, no.0, yes.0))
                }
                fn equals(self, other: Self) -> Flags { wide_types!(@call Flags, equal_integers(self.0, other.0)) }
                fn below(self, other: Self) -> Flags { wide_types!(@call Flags, greater_integers(other.0, self.0)) }
                fn within(self, low: Self, high: Self) -> Self {
                    wide_types!(@call Self, min_integers(max_integers(self.0, low.0), high.0))
                }
            }
        }

        impl Floats {
            const SIGN: Self = Self::constant(-0.0);
            /// Its last bit is worth 1, so its lowest bits can hold an exponent.
            const WHOLE: $real = 1.0 / $real::EPSILON;
            const BIAS: $real = ($real::MAX_EXP - 1) as $real;

            const fn constant(value: $real) -> Self {
                Self(must_cast([value; $lanes]))
            }

            inlined! {
                fn moderate(self) -> Self {
                    let [least, most] = <$real as $crate::kernel::math::Bits>::MODERATE;
                    self.clamp(Self::splat(least), Self::splat(most))
                }
                fn words(self) -> Integers {
                    if size_of::<$real>() == 4 { Integers(bytemuck::cast(self.0)) } else { wide_types!(@call Integers, to_integers(self.0)) }
                }
                fn power_of_two(power: Self) -> Self {
                    wide_types!(@call Self, to_exponent((power + Self::splat(Self::WHOLE + Self::BIAS)).0))
                }
            }
        }

        impl Number for Floats {
            type Scalar = $real;
            type Mask = Flags;
            type Integer = Integers;

            const LANES: usize = $lanes;
            const ZERO: Self = Self::constant(0.0);
            const HALF: Self = Self::constant(0.5);
            const ONE: Self = Self::constant(1.0);
            const TWO: Self = Self::constant(2.0);
            const EPSILON: Self = Self::constant($real::EPSILON);
            const INFINITY: Self = Self::constant($real::INFINITY);

            inlined! {
                fn splat(value: $real) -> Self { wide_types!(@call Self, splat(value)) }
                fn lane(&self, lane: usize) -> $real { must_cast_ref::<_, [$real; $lanes]>(&self.0)[lane % $lanes] }
                fn set_lane(&mut self, lane: usize, value: $real) {
                    must_cast_mut::<_, [$real; $lanes]>(&mut self.0)[lane % $lanes] = value;
                }
                fn transposed(record: impl Fn(usize) -> [$real; 4]) -> [Self; 4] {
                    let [a, b, c, d] = wide_types!(@call, transposed(record));
                    [Self(a), Self(b), Self(c), Self(d)]
                }
                fn blend(mask: Flags, yes: Self, no: Self) -> Self { wide_types!(@call Self, blend(mask.0, no.0, yes.0)) }
                fn equals(self, other: Self) -> Flags { wide_types!(@call Flags, compare::<EQUAL>(self.0, other.0)) }
                fn below(self, other: Self) -> Flags { wide_types!(@call Flags, compare::<BELOW>(self.0, other.0)) }
                fn at_most(self, other: Self) -> Flags { wide_types!(@call Flags, compare::<AT_MOST>(self.0, other.0)) }
                fn of_integer(value: Integers) -> Self { wide_types!(@call Self, from_integers(value.0)) }
                // The instruction would turn a value that is too large into the least integer.
                fn to_integer(self) -> Integers {
                    wide_types!(@call Integers, to_integers(Self::of(f64::from(1 << 30)).min(self).0))
                }
                fn abs(self) -> Self { wide_types!(@call Self, and_not(Self::SIGN.0, self.0)) }
                fn copysign(self, sign: Self) -> Self { wide_types!(@call Self, xor(self.abs().0, and(sign.0, Self::SIGN.0))) }
                fn floor(self) -> Self { wide_types!(@call Self, floor(self.0)) }
                fn sqrt(self) -> Self { wide_types!(@call Self, sqrt(self.0)) }
                fn moderate_recip(self) -> Self {
                    Self::blend(self.below(Self::ZERO), -Self::ONE, Self::ONE) / self.abs().moderate()
                }
                fn moderate_sqrt(self) -> Self { self.moderate().sqrt() }
                fn mul_add(self, factor: Self, term: Self) -> Self { wide_types!(@call Self, mul_add(self.0, factor.0, term.0)) }
                fn min(self, other: Self) -> Self { wide_types!(@call Self, min(self.0, other.0)) }
                fn max(self, other: Self) -> Self { wide_types!(@call Self, max(self.0, other.0)) }
                fn factor_and_exponent(self) -> (Self, Self) {
                    let factor = wide_types!(@call Self, xor(and_not(Self::INFINITY.0, self.0), Self::ONE.0));
                    let raised = wide_types!(@call Self, xor(from_exponent(self.0), splat(Self::WHOLE)));
                    (factor, raised - Self::splat(Self::WHOLE + Self::BIAS))
                }
                fn doubled(self, times: Self) -> Self {
                    let half = (times * Self::HALF).floor();
                    self * Self::power_of_two(half) * Self::power_of_two(times - half)
                }
            }
        }

        impl Wide for Floats {
            inlined! {
                fn apart<T>(work: impl FnOnce() -> T) -> T { wide_types!(@call, apart(work)) }
                fn integers(value: impl Fn(usize) -> i32) -> Integers {
                    let mut values = [[0; $stride]; $lanes];
                    for lane in 0..$lanes {
                        values[lane] = [value(lane); $stride];
                    }
                    Integers(must_cast(values))
                }
                fn transposed_integers(record: impl Fn(usize) -> [i32; 4]) -> [Integers; 4] {
                    // They go through the lanes of numbers, as bits or as values.
                    let [a, b, c, d] = Self::transposed(#[inline(always)] |lane| {
                        let words = record(lane);
                        bytemuck::try_cast(words).unwrap_or_else(|_| words.map(|word| word as $real))
                    });
                    [a.words(), b.words(), c.words(), d.words()]
                }
                fn permuted(self, sources: Integers) -> Self { wide_types!(@call Self, permute(sources.0, self.0)) }
                fn permuted_integers(values: Integers, sources: Integers) -> Integers {
                    wide_types!(@call Integers, permute_integers(sources.0, values.0))
                }
                fn bits(mask: Flags) -> u32 { wide_types!(@call, to_bits(mask.0)) as u32 }
                fn mask(bits: u32) -> Flags { wide_types!(@call Flags, from_bits(bits)) }
            }
        }
    };
    (@call $($wrapper:ident)?, $call:expr) => {{
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
        // SAFETY: only `Vectors::run` hands out these types, on a processor with their instructions.
        let raw = unsafe { $call };
        $($wrapper)?(raw)
    }};
}
pub(super) use wide_types;

macro_rules! operators {
    ($type:ident: $($trait:ident $method:ident $instruction:ident),+) => {$(
        impl ops::$trait for $type {
            type Output = Self;
            inlined!(fn $method(self, other: Self) -> Self { wide_types!(@call Self, $instruction(self.0, other.0)) });
        }
    )+};
    ($type:ident: $($trait:ident $method:ident = $operator:tt),+) => {$(
        impl ops::$trait for $type {
            inlined!(fn $method(&mut self, other: Self) { *self = *self $operator other; });
        }
    )+};
}
pub(super) use operators;

/// Defines functions that are a few instructions each, and that need a processor which has those.
#[cfg(target_arch = "x86_64")]
macro_rules! instructions {
    ($(fn $name:ident($($argument:ident: $type:ty),+) -> $result:ty $body:block)+) => {$(
        #[inline(always)]
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
        unsafe fn $name($($argument: $type),+) -> $result {
            // SAFETY: the caller knows the processor.
            unsafe { $body }
        }
    )+};
}
#[cfg(target_arch = "x86_64")]
pub(super) use instructions;
