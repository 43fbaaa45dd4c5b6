//! Vectors of 512 bits, with masks in registers of their own.

use std::arch::x86_64::{_CMP_EQ_OQ as EQUAL, _CMP_LE_OQ as AT_MOST, _CMP_LT_OQ as BELOW, *};
use std::ops::{BitAnd, BitOr, BitXor};

use super::implement::instructions;

/// Toward -∞, and quietly.
const DOWN: i32 = _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC;

pub fn is_present() -> bool {
    crate::macro_support::has_avx2()
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512bw")
}

#[inline(never)]
#[target_feature(enable = "avx512f,avx512dq,avx512vl,avx512bw,avx2,fma,bmi1,popcnt")]
fn apart<T>(work: impl FnOnce() -> T) -> T {
    work()
}

macro_rules! flags {
    ($flags:ty) => {
        instructions! {
            fn and_flags(a: $flags, b: $flags) -> $flags { a.bitand(b) }
            fn or_flags(a: $flags, b: $flags) -> $flags { a.bitor(b) }
            fn xor_flags(a: $flags, b: $flags) -> $flags { a.bitxor(b) }
            fn to_bits(flags: $flags) -> $flags { flags }
            fn from_bits(bits: u32) -> $flags { bits as $flags }
        }
    };
}

pub mod single {
    use std::arch::x86_64::{
        _mm512_add_epi32 as add_integers, _mm512_add_ps as add, _mm512_and_ps as and,
        _mm512_and_si512 as and_integers, _mm512_andnot_ps as and_not,
        _mm512_cmp_ps_mask as compare, _mm512_cmpeq_epi32_mask as equal_integers,
        _mm512_cmpgt_epi32_mask as greater_integers, _mm512_cvtepi32_ps as from_integers,
        _mm512_cvttps_epi32 as to_integers, _mm512_div_ps as div, _mm512_fmadd_ps as mul_add,
        _mm512_mask_blend_epi32 as blend_integers, _mm512_mask_blend_ps as blend,
        _mm512_max_epi32 as max_integers, _mm512_max_ps as max, _mm512_min_epi32 as min_integers,
        _mm512_min_ps as min, _mm512_mul_ps as mul, _mm512_mullo_epi32 as mul_integers,
        _mm512_permutexvar_epi32 as permute_integers, _mm512_permutexvar_ps as permute,
        _mm512_set1_epi32 as splat_integer, _mm512_set1_ps as splat, _mm512_sqrt_ps as sqrt,
        _mm512_sub_epi32 as sub_integers, _mm512_sub_ps as sub, _mm512_xor_ps as xor,
    };

    use super::*;

    crate::host::wide::implement::wide_types!(f32, 16, __m512, __m512i, u16, 1);
    flags!(u16);

    instructions! {
        fn floor(a: __m512) -> __m512 { _mm512_roundscale_ps::<DOWN>(a) }
        fn to_exponent(a: __m512) -> __m512 { must_cast(_mm512_slli_epi32::<23>(must_cast(a))) }
        fn from_exponent(a: __m512) -> __m512 { must_cast(_mm512_srli_epi32::<23>(must_cast(a))) }

        fn every_fourth(record: &impl Fn(usize) -> [f32; 4], first: usize) -> __m512 {
            let low = _mm512_castps128_ps512(must_cast(record(first)));
            let half = _mm512_insertf32x4::<1>(low, must_cast(record(first + 4)));
            let most = _mm512_insertf32x4::<2>(half, must_cast(record(first + 8)));
            _mm512_insertf32x4::<3>(most, must_cast(record(first + 12)))
        }

        fn transposed(record: impl Fn(usize) -> [f32; 4]) -> [__m512; 4] {
            let (a, b) = (every_fourth(&record, 0), every_fourth(&record, 1));
            let (c, d) = (every_fourth(&record, 2), every_fourth(&record, 3));
            let (early, late) = (_mm512_unpacklo_ps(a, b), _mm512_unpacklo_ps(c, d));
            let (x, y) = (_mm512_shuffle_ps::<0x44>(early, late), _mm512_shuffle_ps::<0xee>(early, late));
            let (early, late) = (_mm512_unpackhi_ps(a, b), _mm512_unpackhi_ps(c, d));
            [x, y, _mm512_shuffle_ps::<0x44>(early, late), _mm512_shuffle_ps::<0xee>(early, late)]
        }
    }
}

pub mod double {
    use std::arch::x86_64::{
        _mm256_add_epi32 as add_integers, _mm256_and_si256 as and_integers,
        _mm256_cmpeq_epi32_mask as equal_integers, _mm256_cmpgt_epi32_mask as greater_integers,
        _mm256_mask_blend_epi32 as blend_integers, _mm256_max_epi32 as max_integers,
        _mm256_min_epi32 as min_integers, _mm256_mullo_epi32 as mul_integers,
        _mm256_permutexvar_epi32 as permute_integers, _mm256_set1_epi32 as splat_integer,
        _mm256_sub_epi32 as sub_integers, _mm512_add_pd as add, _mm512_and_pd as and,
        _mm512_andnot_pd as and_not, _mm512_cmp_pd_mask as compare,
        _mm512_cvtepi32_pd as from_integers, _mm512_cvttpd_epi32 as to_integers,
        _mm512_div_pd as div, _mm512_fmadd_pd as mul_add, _mm512_mask_blend_pd as blend,
        _mm512_max_pd as max, _mm512_min_pd as min, _mm512_mul_pd as mul, _mm512_set1_pd as splat,
        _mm512_sqrt_pd as sqrt, _mm512_sub_pd as sub, _mm512_xor_pd as xor,
    };

    use super::*;

    crate::host::wide::implement::wide_types!(f64, 8, __m512d, __m256i, u8, 1);
    flags!(u8);

    instructions! {
        fn floor(a: __m512d) -> __m512d { _mm512_roundscale_pd::<DOWN>(a) }
        fn to_exponent(a: __m512d) -> __m512d { must_cast(_mm512_slli_epi64::<52>(must_cast(a))) }
        fn from_exponent(a: __m512d) -> __m512d { must_cast(_mm512_srli_epi64::<52>(must_cast(a))) }
        fn permute(sources: __m256i, a: __m512d) -> __m512d {
            _mm512_permutexvar_pd(_mm512_cvtepi32_epi64(sources), a)
        }

        fn two_apart(record: &impl Fn(usize) -> [f64; 4], first: usize) -> __m512d {
            let low = _mm512_castpd256_pd512(must_cast(record(first)));
            _mm512_insertf64x4::<1>(low, must_cast(record(first + 2)))
        }

        fn transposed(record: impl Fn(usize) -> [f64; 4]) -> [__m512d; 4] {
            let (a, b) = (two_apart(&record, 0), two_apart(&record, 1));
            let (c, d) = (two_apart(&record, 4), two_apart(&record, 5));
            let (early, late) = (_mm512_unpacklo_pd(a, b), _mm512_unpacklo_pd(c, d));
            let (x, z) = (_mm512_shuffle_f64x2::<0x88>(early, late), _mm512_shuffle_f64x2::<0xdd>(early, late));
            let (early, late) = (_mm512_unpackhi_pd(a, b), _mm512_unpackhi_pd(c, d));
            [x, _mm512_shuffle_f64x2::<0x88>(early, late), z, _mm512_shuffle_f64x2::<0xdd>(early, late)]
        }
    }
}
