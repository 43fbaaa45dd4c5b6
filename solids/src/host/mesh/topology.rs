//! Whether a mesh is closed, and wound one way.

use std::fmt;

use navray_core::algebra::{cross, dot};

use super::shape::Mesh;

/// Why a mesh has no clear inside. Rays meet its triangles all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flaw {
    /// Some edges belong to an odd number of triangles.
    Open {
        /// How many.
        edges: usize,
        /// The first triangle that has one.
        triangle: usize,
    },
    /// Along some edges, neighbours disagree on which side is the outer one.
    Miswound {
        /// How many.
        edges: usize,
        /// The first triangle that has one.
        triangle: usize,
    },
    /// It is closed, and its outer side faces inward.
    InsideOut,
}

impl fmt::Display for Flaw {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Open { edges, triangle } => {
                write!(out, "it is open along {edges} edges, first at triangle {triangle}")
            }
            Self::Miswound { edges, triangle } => write!(
                out,
                "neighbours are wound in opposite senses along {edges} edges, first at triangle {triangle}"
            ),
            Self::InsideOut => out.write_str("it is inside out: its outer side faces inward"),
        }
    }
}

impl Mesh {
    /// Its flaws; none if it is closed and every triangle faces out.
    pub fn flaws(&self) -> Vec<Flaw> {
        self.flaws_among(|_| true)
    }

    /// The flaws at those triangles that `matter`.
    pub(crate) fn flaws_among(&self, matter: impl Fn(usize) -> bool) -> Vec<Flaw> {
        let mut edges = Vec::with_capacity(3 * self.triangles().len());
        for (triangle, &[a, b, c]) in self.triangles().iter().enumerate() {
            for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
                edges.push(((from.min(to), from.max(to)), triangle as u32, from < to));
            }
        }
        edges.sort_unstable();

        let (mut open, mut miswound, mut closed) = (Vec::new(), Vec::new(), true);
        for uses in edges.chunk_by(|a, b| a.0 == b.0) {
            if 2 * uses.iter().filter(|&&(.., forward)| forward).count() != uses.len() {
                let list = if uses.len() % 2 == 1 { &mut open } else { &mut miswound };
                list.extend(uses.iter().map(|edge| edge.1 as usize).find(|&at| matter(at)));
                closed = false;
            }
        }
        let first = |list: Vec<usize>| list.iter().min().map(|&triangle| (list.len(), triangle));
        let inside_out = closed && self.volume() < 0.0 && (0..self.triangles().len()).any(matter);
        (first(open).map(|(edges, triangle)| Flaw::Open { edges, triangle }).into_iter())
            .chain(first(miswound).map(|(edges, triangle)| Flaw::Miswound { edges, triangle }))
            .chain(inside_out.then_some(Flaw::InsideOut))
            .collect()
    }

    /// What a closed mesh encloses, in mm³; negative if it is inside out.
    pub fn volume(&self) -> f64 {
        let apex = self.vertices()[0];
        let cones = (0..self.triangles().len()).map(|triangle| {
            let [a, b, c] = self.corners(triangle).map(|corner| corner - apex);
            dot(a, cross(b, c))
        });
        cones.sum::<f64>() / 6.0
    }
}
