//! The steps of a solid's program, and the interpreter that rays and points share.

use navray_core::{Pod, Real, Record, bytemuck};

use super::{SolidRef, Solids};

/// One step: it yields a value and joins it to the result so far.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Op<R: Real> {
    /// One of [`kind`], with any of [`flag`].
    pub code: u32,
    /// The index of the primitive's own frame, or `NONE`.
    pub frame: u32,
    /// The first of its planes, edges or facets.
    pub first: u32,
    /// How many planes or edges it has, or how many ops it guards; for a mesh, the root of its tree.
    pub count: u32,
    /// Begins with the primitive's record. It is in place, which spares a dependent load.
    pub numbers: [R; 12],
}

/// What an op yields.
pub mod kind {
    pub const QUADRIC: u32 = 0;
    pub const BOX: u32 = 2;
    /// A box around the ops that follow. It stands in for them if the query is clear of it.
    pub const GUARD: u32 = 3;
    /// Kernels take any kind that they do not know for this one.
    pub const PLANES: u32 = 4;
    /// The result so far, while the one that was last put aside takes its place.
    pub const POP: u32 = 5;
    pub const TORUS: u32 = 6;
    pub const TWISTED: u32 = 7;
    pub const MESH: u32 = 8;
    pub const HELICOID: u32 = 9;
    pub const PROFILE: u32 = 10;
    pub const MASK: u32 = 15;
}

/// How an op's value is used. With neither `PUSH` nor `INTERSECT` it joins by union.
pub mod flag {
    pub const NEGATE: u32 = 16;
    pub const INTERSECT: u32 = 32;
    /// Puts the result so far aside, and starts anew from this value.
    pub const PUSH: u32 = 64;
    /// The quadric is a round cone or cylinder. As a kind of its own it would split a GPU's warp.
    pub const CONE: u32 = 128;
}

/// How many results a program can put aside. It takes 2^(n + 1) primitives to need n.
pub const fn stack_size(rare: bool) -> usize {
    if rare { 10 } else { 3 }
}

impl<R: Real> Op<R> {
    #[inline(always)]
    pub fn kind(&self) -> u32 {
        self.code & kind::MASK
    }

    #[inline(always)]
    pub fn has(&self, flag: u32) -> bool {
        self.code & flag != 0
    }

    /// The primitive's record, which must be made of `R`s alone.
    #[inline(always)]
    pub fn shape<T: Pod>(&self) -> T {
        bytemuck::cast_slice(&self.numbers[..size_of::<T>() / size_of::<R>()])[0]
    }
}

/// How firmly a query is inside (positive) or outside (negative), so that a union takes the
/// greater and an intersection the lesser.
///
/// For a point the size is its depth. For a ray it is a path length up to which the state holds.
#[derive(Clone, Copy)]
pub struct Containment<R> {
    pub signed: R,
    /// Whether a ray's state is known to change at that length.
    pub exact: bool,
}

impl<R: Real> Containment<R> {
    #[inline(always)]
    pub fn exactly(signed: R) -> Self {
        Self { signed, exact: true }
    }

    #[inline(always)]
    pub fn negated_if(self, negate: bool) -> Self {
        Self { signed: if negate { -self.signed } else { self.signed }, ..self }
    }

    #[inline(always)]
    fn join(self, other: Self, intersect: bool) -> Self {
        let winner = if (self.signed > other.signed) != intersect { self } else { other };
        // The winner's change shows only if the loser is still out of the way by then.
        let sum = self.signed + other.signed;
        let shows = if intersect { sum > R::ZERO } else { sum < R::ZERO };
        Self { signed: winner.signed, exact: winner.exact & shows }
    }
}

/// A ray or a point.
pub trait Query<R: Real> {
    /// The value of a primitive or a guard, negated if the op says so; `None` to enter a guard.
    fn visit<const RARE: bool>(
        &mut self,
        solids: &Solids<'_, R>,
        op: &Op<R>,
    ) -> Option<Containment<R>>;
}

impl<R: Real> Solids<'_, R> {
    #[inline(always)]
    pub(crate) fn run<const RARE: bool>(
        &self,
        solid: SolidRef,
        query: &mut impl Query<R>,
    ) -> Containment<R> {
        let mut result = Containment::exactly(-R::INFINITY);
        // The stack shifts, with its top in front, so that it can live in registers.
        let (mut stack, mut exact_bits) = ([R::ZERO; stack_size(true)], 0u32);
        let mut index = solid.first_op;
        while index < solid.end_op {
            let op = self.ops.at(index);
            index += 1;
            let value = if op.kind() == kind::POP {
                let value = result;
                result = Containment { signed: stack[0], exact: exact_bits & 1 != 0 };
                exact_bits >>= 1;
                for slot in 1..stack_size(RARE) {
                    stack[slot - 1] = stack[slot];
                }
                value
            } else {
                let Some(value) = query.visit::<RARE>(self, &op) else { continue };
                index += if op.kind() == kind::GUARD { op.count } else { 0 };
                value
            };
            if op.has(flag::PUSH) {
                for slot in (1..stack_size(RARE)).rev() {
                    stack[slot] = stack[slot - 1];
                }
                stack[0] = result.signed;
                exact_bits = exact_bits << 1 | u32::from(result.exact);
                result = value;
            } else {
                result = result.join(value, op.has(flag::INTERSECT));
            }
        }
        result
    }
}
