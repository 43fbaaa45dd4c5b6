//! What one pass of a fit keeps of each site, between its sweeps along the track.

use navray_core::algebra::Vector3;
use navray_core::lanes::Number;
use navray_core::{Real, Record, ViewMut, warp};

use super::information::{Information, Row, Transfer};
use super::records::Point;

/// Four numbers, which a GPU moves at once.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Quad<R>([R; 4]);

/// The quads of one site.
pub const QUADS: u32 = 27;

/// Memory for quads of numbers.
pub trait Store<N> {
    fn put(&mut self, place: u32, quad: [N; 4]);
    fn get(&self, place: u32) -> [N; 4];
}

/// One thread's part of a buffer. The threads of a warp lie side by side, and so share their loads.
pub struct Interleaved<'a, R: Real> {
    quads: ViewMut<'a, Quad<R>>,
    first: u32,
}

impl<'a, R: Real> Interleaved<'a, R> {
    /// Each thread has room for so many `sites`.
    #[inline(always)]
    pub fn new(quads: ViewMut<'a, Quad<R>>, thread: u32, sites: u32) -> Self {
        let lane = thread % warp::LANES;
        Self { quads, first: (thread - lane) * sites * QUADS + lane }
    }
}

impl<R: Real> Store<R> for Interleaved<'_, R> {
    #[inline(always)]
    fn put(&mut self, place: u32, quad: [R; 4]) {
        self.quads.set(self.first + place * warp::LANES, Quad(quad));
    }

    #[inline(always)]
    fn get(&self, place: u32) -> [R; 4] {
        self.quads.at(self.first + place * warp::LANES).0
    }
}

/// A record with its place among a site's quads.
pub trait Link<N>: Sized {
    fn save(&self, store: &mut impl Store<N>, site: u32);
    fn load(store: &impl Store<N>, site: u32) -> Self;
}

/// Implements [`Link`] from a pattern of the record that is also an expression for it, and the
/// names that it binds in quads.
macro_rules! link {
    ($name:ident $fields:tt as $($place:literal: $quad:tt)+) => {
        impl<N: Number> Link<N> for $name<N> {
            #[inline(always)]
            fn save(&self, store: &mut impl Store<N>, site: u32) {
                let $name $fields = *self;
                $(store.put(site * QUADS + $place, $quad);)+
            }

            #[inline(always)]
            fn load(store: &impl Store<N>, site: u32) -> Self {
                $(let $quad = store.get(site * QUADS + $place);)+
                $name $fields
            }
        }
    };
}

/// How a track comes to a site.
#[derive(Clone, Copy)]
pub struct Arrival<N> {
    pub transfer: Transfer<N>,
    /// Of the scattering angle and of the change of q/p.
    pub sigmas: [N; 2],
    /// As in a `Site`.
    pub node: N,
}

#[rustfmt::skip]
link!(Arrival {
    transfer: Transfer {
        rows: [[a0, a1, a2, a3, a4], [b0, b1, b2, b3, b4], [c0, c1, c2, c3, c4], [d0, d1, d2, d3, d4]],
        growth,
    },
    sigmas: [angle, straggling],
    node,
} as 0: [a0, a1, a2, a3] 1: [b0, b1, b2, b3] 2: [c0, c1, c2, c3] 3: [d0, d1, d2, d3]
     4: [a4, b4, c4, d4] 5: [growth, angle, straggling, node]);

/// The step in the trajectory at a node.
#[derive(Clone, Copy)]
pub struct Gap<N> {
    /// The deviation from the node of a track that had none at the last site.
    pub defect: [N; 5],
    /// The path from the last node, in mm.
    pub length: N,
    /// 1, or 0 if its measurement is an outlier.
    pub counts: N,
    /// About the weight of that measurement, in 1/mm.
    pub sharpness: N,
}

link!(Gap { defect: [d0, d1, d2, d3, d4], length, counts, sharpness }
    as 6: [d0, d1, d2, d3] 7: [d4, length, counts, sharpness]);

/// A node's measurement; all zero at the target.
#[derive(Clone, Copy)]
pub struct Reading<N> {
    /// The derivatives of the two coordinates by the deviation. That by q/p is zero.
    pub slopes: [[N; 4]; 2],
    /// The measurement less the node's coordinates.
    pub residuals: [N; 2],
    /// As in a `Node`.
    pub weights: [N; 2],
}

#[rustfmt::skip]
link!(Reading {
    slopes: [[a0, a1, a2, a3], [b0, b1, b2, b3]],
    residuals: [r0, r1],
    weights: [w0, w1],
} as 8: [a0, a1, a2, a3] 9: [b0, b1, b2, b3] 10: [r0, r1, w0, w1]);

impl<N: Number> Reading<N> {
    /// Its equations, times `factor`.
    #[inline(always)]
    pub fn rows(&self, factor: N) -> [Row<N>; 2] {
        let mut rows = [[N::ZERO; 6]; 2];
        for i in 0..2 {
            let ([a, b, c, d], weight) = (self.slopes[i], self.weights[i] * factor);
            rows[i] = [
                a * weight,
                b * weight,
                c * weight,
                d * weight,
                N::ZERO,
                self.residuals[i] * weight,
            ];
        }
        rows
    }
}

/// What gives the best kinks and change of q/p at a site: see [`forget`](super::information::forget).
#[derive(Clone, Copy)]
pub struct Gains<N> {
    pub rows: [Row<N>; 3],
    pub spare: [N; 2],
}

#[rustfmt::skip]
link!(Gains {
    rows: [[a0, a1, a2, a3, a4, a5], [b0, b1, b2, b3, b4, b5], [c0, c1, c2, c3, c4, c5]],
    spare: [s0, s1],
} as 11: [a0, a1, a2, a3] 12: [b0, b1, b2, b3] 13: [c0, c1, c2, c3] 14: [a4, a5, b4, b5]
     15: [c4, c5, s0, s1]);

/// Each is 1 if it befell the track, and else 0. They take the place of the first site's [`Gains`].
#[derive(Clone, Copy)]
pub struct Mishaps<N> {
    pub failed: N,
    pub stops: N,
    pub spare: [N; 2],
}

link!(Mishaps { failed, stops, spare: [s0, s1] } as 11: [failed, stops, s0, s1]);

/// What the measurements behind a node say about it.
#[derive(Clone, Copy)]
pub struct Later<N> {
    pub known: Information<N>,
    pub spare: [N; 2],
}

#[rustfmt::skip]
link!(Later {
    known: [
        [a0, a1, a2, a3, a4, a5], [b0, b1, b2, b3, b4, b5], [c0, c1, c2, c3, c4, c5],
        [d0, d1, d2, d3, d4, d5], [e0, e1, e2, e3, e4, e5],
    ],
    spare: [s0, s1],
} as 16: [a0, a1, a2, a3] 17: [b0, b1, b2, b3] 18: [c0, c1, c2, c3] 19: [d0, d1, d2, d3]
     20: [e0, e1, e2, e3] 21: [a4, a5, b4, b5] 22: [c4, c5, d4, d5] 23: [e4, e5, s0, s1]);

impl<N: Number> Link<N> for Point<N> {
    #[inline(always)]
    fn save(&self, store: &mut impl Store<N>, site: u32) {
        let Self { position, qop, direction, path, curvature, time } = *self;
        for (place, [[x, y, z]], last) in
            [(24, position.data.0, qop), (25, direction.data.0, path), (26, curvature.data.0, time)]
        {
            store.put(site * QUADS + place, [x, y, z, last]);
        }
    }

    #[inline(always)]
    fn load(store: &impl Store<N>, site: u32) -> Self {
        let [x, y, z, qop] = store.get(site * QUADS + 24);
        let position = Vector3::new(x, y, z);
        let [x, y, z, path] = store.get(site * QUADS + 25);
        let direction = Vector3::new(x, y, z);
        let [x, y, z, time] = store.get(site * QUADS + 26);
        Self { position, qop, direction, path, curvature: Vector3::new(x, y, z), time }
    }
}
