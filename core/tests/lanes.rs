//! Each lane of every kind of vector has the bits of the scalar.

use navray_core::lanes::{Integer, Mask, Number, Vectors, Wide, WideWork};
use navray_core::{Random, Real};

/// Every operation, with comparisons and integers turned into numbers.
#[inline(always)]
fn operations<N: Number>(a: N, b: N, c: N) -> [N; 22] {
    let (int, [low, high]) = (N::Integer::splat, [N::of(-1000.0), N::of(1000.0)]);
    let (i, j) = (a.to_integer().within(int(0), int(900)), b.clamp(low, high).to_integer());
    let mixed = (a.below(b) ^ !b.at_most(c)) & (a.equals(c) | i.below(j)) | i.equals(j);
    [
        a + b,
        a - b,
        a * b,
        a / b,
        -a,
        a.abs(),
        a.mul_add(b, c),
        a.min(b),
        a.max(b),
        a.floor(),
        a.sqrt(),
        a.copysign(N::select(b.equals(b), b, N::ONE)),
        a.moderate_recip(),
        a.moderate_sqrt(),
        a.atan2(b),
        a.ln(),
        a.exp(),
        N::select(mixed, a, b),
        N::select(Mask::splat(true), a, b),
        N::either(a.above(N::ZERO), || b, || c),
        N::of_integer(i * j + i - (j & int(0x55))),
        N::of_integer(Integer::select(mixed, i, j)),
    ]
}

struct Compare;

impl<R: Real> WideWork<R> for Compare {
    #[inline(always)]
    fn run<W: Wide<Scalar = R>>(self) {
        let tiny = R::MIN_POSITIVE.to_f64();
        let special = [
            0.0,
            -0.0,
            1.0,
            -1.0,
            f64::INFINITY,
            -f64::INFINITY,
            f64::NAN,
            tiny,
            tiny / 8.0,
            1e10,
            -95.0,
            -730.0,
        ];
        let mut random = Random::new(1, 0, 0);
        for _ in 0..500 {
            let rows: [[R; 4]; 16] = [[(); 4]; 16].map(|row| {
                row.map(|()| {
                    let [kind, size] = random.uniform_pair::<f64>();
                    let ordinary = (kind - 0.65) * 10_f64.powf(20.0 * size - 10.0);
                    R::of(special.get((kind * 40.0) as usize).copied().unwrap_or(ordinary))
                })
            });
            let [a, b, c, d] = W::transposed(|lane| rows[lane]);
            let (results, mirror) = (operations(a, b, c), |lane| W::LANES - 1 - lane);
            let sources = W::integers(|lane| mirror(lane) as i32);
            let words =
                W::transposed_integers(|lane| [lane as i32, -1, i32::MAX - lane as i32, i32::MIN]);
            let bits = |value: R| value.canonical().to_f64().to_bits();
            for lane in 0..W::LANES {
                let [x, y, z, _] = rows[lane];
                let found = results.map(|result| bits(result.lane(lane)));
                assert_eq!(found, operations(x, y, z).map(bits), "of {x:?}, {y:?} and {z:?}");
                assert_eq!(bits(d.permuted(sources).lane(lane)), bits(rows[mirror(lane)][3]));
                let words =
                    words.map(|word| W::permuted_integers(word, sources).lane(mirror(lane)));
                assert_eq!(words, [lane as i32, -1, i32::MAX - lane as i32, i32::MIN]);
                assert_eq!(W::bits(a.below(b)) >> lane & 1 == 1, x < y);
                assert_eq!(W::bits(W::mask(1 << lane)), 1 << lane);
            }
        }
    }
}

#[test]
fn every_lane_has_the_scalar_s_bits() {
    for vectors in [512, 256].into_iter().filter_map(Vectors::up_to) {
        vectors.run::<f32>(Compare);
        vectors.run::<f64>(Compare);
    }
    Vectors::run_portable::<f32>(Compare);
    Vectors::run_portable::<f64>(Compare);
}
