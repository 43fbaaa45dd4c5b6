//! Arrays, which the compiler turns into whatever vectors the processor has.

const EQUAL: i32 = 0;
const BELOW: i32 = 1;
const AT_MOST: i32 = 2;

#[inline(never)]
fn apart<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Defines functions of arrays by what they give in lane `$i`.
macro_rules! by_lane {
    ($i:ident: $($name:ident($($argument:ident: $type:ty),+) -> $result:ty = $value:expr;)+) => {$(
        #[inline(always)]
        fn $name($($argument: $type),+) -> $result {
            let mut result = <$result>::default();
            for $i in 0..result.len() {
                result[$i] = $value;
            }
            result
        }
    )+};
}

macro_rules! arrays {
    ($real:ident, $bits:ident, $lanes:literal) => {
        use super::*;

        type F = [$real; $lanes];
        type I = [i32; $lanes];
        /// All bits or none.
        type M = [$bits; $lanes];

        crate::host::wide::implement::wide_types!($real, $lanes, F, I, M, 1);

        #[inline(always)]
        fn flag(holds: bool) -> $bits {
            $bits::from(holds).wrapping_neg()
        }

        by_lane! { i:
            splat(a: $real) -> F = a;
            add(a: F, b: F) -> F = a[i] + b[i];
            sub(a: F, b: F) -> F = a[i] - b[i];
            mul(a: F, b: F) -> F = a[i] * b[i];
            div(a: F, b: F) -> F = a[i] / b[i];
            mul_add(a: F, b: F, c: F) -> F = a[i].mul_add(b[i], c[i]);
            sqrt(a: F) -> F = a[i].sqrt();
            floor(a: F) -> F = a[i].floor();
            min(a: F, b: F) -> F = crate::Real::min(a[i], b[i]);
            max(a: F, b: F) -> F = crate::Real::max(a[i], b[i]);
            and(a: F, b: F) -> F = $real::from_bits(a[i].to_bits() & b[i].to_bits());
            and_not(a: F, b: F) -> F = $real::from_bits(!a[i].to_bits() & b[i].to_bits());
            xor(a: F, b: F) -> F = $real::from_bits(a[i].to_bits() ^ b[i].to_bits());
            to_exponent(a: F) -> F = $real::from_bits(a[i].to_bits() << ($real::MANTISSA_DIGITS - 1));
            from_exponent(a: F) -> F = $real::from_bits(a[i].to_bits() >> ($real::MANTISSA_DIGITS - 1));
            blend(mask: M, no: F, yes: F) -> F = if mask[i] != 0 { yes[i] } else { no[i] };
            permute(sources: I, a: F) -> F = a[sources[i] as usize % $lanes];
            equal(a: F, b: F) -> M = flag(a[i] == b[i]);
            below(a: F, b: F) -> M = flag(a[i] < b[i]);
            at_most(a: F, b: F) -> M = flag(a[i] <= b[i]);
            column(records: &[[$real; 4]; $lanes], place: usize) -> F = records[i][place];
            records(record: impl Fn(usize) -> [$real; 4]) -> [[$real; 4]; $lanes] = record(i);

            to_integers(a: F) -> I = a[i] as i32;
            from_integers(a: I) -> F = a[i] as $real;
            splat_integer(a: i32) -> I = a;
            add_integers(a: I, b: I) -> I = a[i].wrapping_add(b[i]);
            sub_integers(a: I, b: I) -> I = a[i].wrapping_sub(b[i]);
            mul_integers(a: I, b: I) -> I = a[i].wrapping_mul(b[i]);
            and_integers(a: I, b: I) -> I = a[i] & b[i];
            min_integers(a: I, b: I) -> I = a[i].min(b[i]);
            max_integers(a: I, b: I) -> I = a[i].max(b[i]);
            blend_integers(mask: M, no: I, yes: I) -> I = if mask[i] != 0 { yes[i] } else { no[i] };
            permute_integers(sources: I, a: I) -> I = a[sources[i] as usize % $lanes];
            equal_integers(a: I, b: I) -> M = flag(a[i] == b[i]);
            greater_integers(a: I, b: I) -> M = flag(a[i] > b[i]);

            and_flags(a: M, b: M) -> M = a[i] & b[i];
            or_flags(a: M, b: M) -> M = a[i] | b[i];
            xor_flags(a: M, b: M) -> M = a[i] ^ b[i];
            from_bits(bits: u32) -> M = flag(bits >> i & 1 != 0);
        }

        inlined! {
            fn compare<const RELATION: i32>(a: F, b: F) -> M {
                match RELATION {
                    EQUAL => equal(a, b),
                    BELOW => below(a, b),
                    _ => at_most(a, b),
                }
            }

            fn to_bits(mask: M) -> $bits {
                (0..$lanes).fold(0, |bits, lane| bits | mask[lane] & 1 << lane)
            }

            fn transposed(record: impl Fn(usize) -> [$real; 4]) -> [F; 4] {
                let all = records(record);
                [column(&all, 0), column(&all, 1), column(&all, 2), column(&all, 3)]
            }
        }
    };
}

pub mod single {
    arrays!(f32, u32, 8);
}

pub mod double {
    arrays!(f64, u64, 4);
}
