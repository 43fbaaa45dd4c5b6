//! Vectors of 256 bits. A mask is a vector whose lanes have all bits set or none.

use std::arch::x86_64::{
    _CMP_EQ_OQ as EQUAL, _CMP_LE_OQ as AT_MOST, _CMP_LT_OQ as BELOW,
    _mm256_add_epi32 as add_integers, _mm256_and_ps as and_flags, _mm256_and_si256 as and_integers,
    _mm256_max_epi32 as max_integers, _mm256_min_epi32 as min_integers,
    _mm256_mullo_epi32 as mul_integers, _mm256_or_ps as or_flags,
    _mm256_set1_epi32 as splat_integer, _mm256_sub_epi32 as sub_integers,
    _mm256_xor_ps as xor_flags, *,
};

use bytemuck::must_cast;

use super::implement::instructions;

#[inline(never)]
#[target_feature(enable = "avx2,fma,bmi1,popcnt")]
fn apart<T>(work: impl FnOnce() -> T) -> T {
    work()
}

instructions! {
    fn equal_integers(a: __m256i, b: __m256i) -> __m256 { must_cast(_mm256_cmpeq_epi32(a, b)) }
    fn greater_integers(a: __m256i, b: __m256i) -> __m256 { must_cast(_mm256_cmpgt_epi32(a, b)) }
    fn blend_integers(mask: __m256, no: __m256i, yes: __m256i) -> __m256i {
        must_cast(_mm256_blendv_ps(must_cast(no), must_cast(yes), mask))
    }
    // Each word of `weights` has the bit of its lane.
    fn spread(bits: u32, weights: [i32; 8]) -> __m256 {
        let weights = must_cast(weights);
        equal_integers(and_integers(splat_integer(bits as i32), weights), weights)
    }
}

pub mod single {
    use std::arch::x86_64::{
        _mm256_add_ps as add, _mm256_and_ps as and, _mm256_andnot_ps as and_not,
        _mm256_cmp_ps as compare, _mm256_cvtepi32_ps as from_integers,
        _mm256_cvttps_epi32 as to_integers, _mm256_div_ps as div, _mm256_floor_ps as floor,
        _mm256_fmadd_ps as mul_add, _mm256_max_ps as max, _mm256_min_ps as min,
        _mm256_movemask_ps as to_bits, _mm256_mul_ps as mul, _mm256_set1_ps as splat,
        _mm256_sqrt_ps as sqrt, _mm256_sub_ps as sub, _mm256_xor_ps as xor,
    };

    use super::*;

    crate::host::wide::implement::wide_types!(f32, 8, __m256, __m256i, __m256, 1);

    instructions! {
        fn blend(mask: __m256, no: __m256, yes: __m256) -> __m256 { _mm256_blendv_ps(no, yes, mask) }
        fn from_bits(bits: u32) -> __m256 { spread(bits, [1, 2, 4, 8, 16, 32, 64, 128]) }
        fn to_exponent(a: __m256) -> __m256 { must_cast(_mm256_slli_epi32::<23>(must_cast(a))) }
        fn from_exponent(a: __m256) -> __m256 { must_cast(_mm256_srli_epi32::<23>(must_cast(a))) }
        fn permute(sources: __m256i, a: __m256) -> __m256 { _mm256_permutevar8x32_ps(a, sources) }
        fn permute_integers(sources: __m256i, a: __m256i) -> __m256i {
            _mm256_permutevar8x32_epi32(a, sources)
        }

        fn four_apart(record: &impl Fn(usize) -> [f32; 4], first: usize) -> __m256 {
            _mm256_setr_m128(must_cast(record(first)), must_cast(record(first + 4)))
        }

        fn transposed(record: impl Fn(usize) -> [f32; 4]) -> [__m256; 4] {
            let (a, b) = (four_apart(&record, 0), four_apart(&record, 1));
            let (c, d) = (four_apart(&record, 2), four_apart(&record, 3));
            let (early, late) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
            let (x, y) = (_mm256_shuffle_ps::<0x44>(early, late), _mm256_shuffle_ps::<0xee>(early, late));
            let (early, late) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
            [x, y, _mm256_shuffle_ps::<0x44>(early, late), _mm256_shuffle_ps::<0xee>(early, late)]
        }
    }
}

/// Each integer is held twice, so that comparing integers gives masks of the right width.
pub mod double {
    use std::arch::x86_64::{
        _mm256_add_pd as add, _mm256_and_pd as and, _mm256_andnot_pd as and_not,
        _mm256_div_pd as div, _mm256_floor_pd as floor, _mm256_fmadd_pd as mul_add,
        _mm256_max_pd as max, _mm256_min_pd as min, _mm256_mul_pd as mul, _mm256_set1_pd as splat,
        _mm256_sqrt_pd as sqrt, _mm256_sub_pd as sub, _mm256_xor_pd as xor,
    };

    use super::*;

    crate::host::wide::implement::wide_types!(f64, 4, __m256d, __m256i, __m256, 2);

    #[inline(always)]
    unsafe fn compare<const RELATION: i32>(a: __m256d, b: __m256d) -> __m256 {
        // SAFETY: the caller knows the processor.
        must_cast(unsafe { _mm256_cmp_pd::<RELATION>(a, b) })
    }

    instructions! {
        fn blend(mask: __m256, no: __m256d, yes: __m256d) -> __m256d {
            _mm256_blendv_pd(no, yes, must_cast(mask))
        }
        fn to_bits(mask: __m256) -> i32 { _mm256_movemask_pd(must_cast(mask)) }
        fn from_bits(bits: u32) -> __m256 { spread(bits, [1, 1, 2, 2, 4, 4, 8, 8]) }
        fn to_exponent(a: __m256d) -> __m256d { must_cast(_mm256_slli_epi64::<52>(must_cast(a))) }
        fn from_exponent(a: __m256d) -> __m256d { must_cast(_mm256_srli_epi64::<52>(must_cast(a))) }
        fn to_integers(a: __m256d) -> __m256i {
            let narrow = _mm256_castsi128_si256(_mm256_cvttpd_epi32(a));
            _mm256_permutevar8x32_epi32(narrow, must_cast([0, 0, 1, 1, 2, 2, 3, 3]))
        }
        fn from_integers(a: __m256i) -> __m256d {
            let narrow = _mm256_permutevar8x32_epi32(a, must_cast([0, 2, 4, 6, 0, 2, 4, 6]));
            _mm256_cvtepi32_pd(_mm256_castsi256_si128(narrow))
        }
        fn permute_integers(sources: __m256i, a: __m256i) -> __m256i {
            let words = add_integers(add_integers(sources, sources), must_cast([0, 1, 0, 1, 0, 1, 0, 1]));
            _mm256_permutevar8x32_epi32(a, words)
        }
        fn permute(sources: __m256i, a: __m256d) -> __m256d {
            must_cast(permute_integers(sources, must_cast(a)))
        }

        fn two_apart(record: &impl Fn(usize) -> [f64; 4], first: usize) -> [__m256d; 2] {
            let [a, b]: [__m128d; 2] = must_cast(record(first));
            let [c, d]: [__m128d; 2] = must_cast(record(first + 2));
            [_mm256_setr_m128d(a, c), _mm256_setr_m128d(b, d)]
        }

        fn transposed(record: impl Fn(usize) -> [f64; 4]) -> [__m256d; 4] {
            let ([a, c], [b, d]) = (two_apart(&record, 0), two_apart(&record, 1));
            let (x, y) = (_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b));
            [x, y, _mm256_unpacklo_pd(c, d), _mm256_unpackhi_pd(c, d)]
        }
    }
}
