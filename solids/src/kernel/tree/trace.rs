//! The next face along a straight line.

use navray_core::algebra::{Vector3, add_scaled, cast, norm_l1};
use navray_core::{Real, Record, out_of_line};
use navray_geometry::flat::NONE;

use super::daughters::DaughtersAlong;
use super::view::WorldView;
use crate::kernel::bounds::Bounds;
use crate::kernel::bvh::stack::Stack;
use crate::kernel::ids::VolumeId;

/// Where a line first meets a face.
#[derive(Clone, Copy, Debug)]
pub struct Stop {
    /// In mm, or infinity. It is `f64`, to tell a film from its substrate 30 m away.
    pub distance: f64,
    /// Whose face it is: the volume that the line is in, or one of its daughters.
    pub body: u32,
}

/// How far the trace of a line has come, apart from its [`Stack`].
#[doc(hidden)]
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct Progress {
    /// That of the first face so far, which is `body`'s.
    distance: f64,
    /// The distance within which a daughter would come before it.
    reach: f64,
    body: VolumeId,
    daughter: VolumeId,
    /// These two are the bookmark of the walk that found the daughter.
    tree: u32,
    entries: u32,
}

impl Progress {
    /// That of a trace that has yet to begin.
    pub const NOT_BEGUN: Self = Self {
        distance: f64::INFINITY,
        reach: 0.0,
        body: VolumeId::NONE,
        daughter: VolumeId::NONE,
        tree: NONE,
        entries: 0,
    };

    /// The first face so far.
    #[inline(always)]
    pub fn stop(&self) -> Stop {
        Stop { distance: self.distance, body: self.body.0 }
    }

    /// The daughter that it has paused before. With [`VolumeId::NONE`] it has not, and the next
    /// call begins a new trace.
    #[inline(always)]
    pub fn daughter(&self) -> VolumeId {
        self.daughter
    }

    /// How many entries of the stack it needs to go on.
    #[inline(always)]
    pub fn entries(&self) -> u32 {
        if self.daughter == VolumeId::NONE { 0 } else { self.entries }
    }
}

impl<R: Real, const RARE: bool, const THIN: bool> WorldView<'_, R, RARE, THIN> {
    /// The first face within `limit` mm of `start`, which is in `volume` and in none of its
    /// daughters. [`cross`](Self::cross) tells whether the line really passes through it.
    #[inline(always)]
    pub fn trace(
        &self,
        volume: impl Into<VolumeId>,
        start: Vector3<f64>,
        direction: Vector3<R>,
        limit: R,
    ) -> Stop {
        self.trace_with(&mut Stack::default(), volume.into(), start, direction, limit)
    }

    /// The same for a kernel that traces many lines, and so keeps one stack for all.
    #[doc(hidden)]
    #[inline(always)]
    pub fn trace_with(
        &self,
        stack: &mut Stack,
        volume: VolumeId,
        start: Vector3<f64>,
        direction: Vector3<R>,
        limit: R,
    ) -> Stop {
        let mut progress = Progress::NOT_BEGUN;
        self.trace_on(stack, &mut progress, volume, (start, direction, limit), |_, _| false);
        progress.stop()
    }

    /// The same, but it breaks off before a daughter if `pauses`, which is also given the entries
    /// of the stack. A call with the same line, stack and `progress` then goes on, with the same result.
    #[doc(hidden)]
    #[inline(always)]
    pub fn trace_on(
        &self,
        stack: &mut Stack,
        progress: &mut Progress,
        volume: VolumeId,
        (start, direction, limit): (Vector3<f64>, Vector3<R>, R),
        pauses: impl Fn(VolumeId, u32) -> bool,
    ) {
        let Progress { distance, reach, body, daughter, tree, entries } = progress;
        let record = self.record(volume);
        let (origin, _, heading) = self.frame_of(volume).line_to_local(start, direction);
        let origin: Vector3<R> = cast(origin);
        if *daughter == VolumeId::NONE {
            (*distance, *reach) = if Self::IS_MIXED && self.is_at_thin_layer(volume) {
                out_of_line!(self.wide().exit_from(volume, start, cast(direction), limit.to_f64()))
            } else {
                self.exit(volume, origin, heading, limit)
            };
            *body = volume;
            if record.trees == NONE {
                return;
            }
        }

        let mut daughters = DaughtersAlong::new(record.trees, origin, heading);
        if *daughter != VolumeId::NONE {
            daughters.go_back_to(self.trees, (*tree, *entries));
        }
        let mut limit = just_beyond::<R>(*reach);
        loop {
            if *daughter == VolumeId::NONE {
                let place = daughters.next(self.trees, stack, limit);
                if place == NONE {
                    return self.counter.add(daughters.visits(), 0);
                }
                (*daughter, (*tree, *entries)) = (record.daughter(place), daughters.bookmark());
                if pauses(*daughter, *entries) {
                    return;
                }
            }
            let next = core::mem::replace(daughter, VolumeId::NONE);
            let entry = if Self::IS_MIXED && self.is_at_thin_layer(next) {
                out_of_line!(self.wide().entry(next, start, cast(direction), limit.to_f64()))
            } else {
                self.entry(next, start, direction, limit)
            };
            if let Some(entry) = entry
                && entry < *reach
            {
                (*distance, *reach, *body) = (entry, entry, next);
                limit = just_beyond(entry);
            }
        }
    }

    /// The [`exit`](Self::exit) of a line of the world.
    #[inline(always)]
    fn exit_from(
        &self,
        volume: VolumeId,
        start: Vector3<f64>,
        direction: Vector3<R>,
        limit: R,
    ) -> (f64, f64) {
        let (origin, _, heading) = self.frame_of(volume).line_to_local(start, direction);
        self.exit(volume, cast(origin), heading, limit)
    }

    /// The distance out of a volume's solid, and that within which a daughter comes first.
    #[inline(always)]
    fn exit(
        &self,
        volume: VolumeId,
        origin: Vector3<R>,
        heading: Vector3<R>,
        limit: R,
    ) -> (f64, f64) {
        let exit = self.distance(&self.record(volume), [origin, heading], true, limit);
        // A film on the wall may be thinner than the wall's rounding, so it wins a tie.
        let slack = R::of(4.0) * R::EPSILON * (exit + norm_l1(origin));
        (exit.to_f64(), (exit + slack).min(limit).to_f64())
    }

    /// The distance to a daughter, if it is within `limit`. The line is first moved up to the
    /// daughter's box, so that the rounding is that of the solid's own size, however far away it is.
    #[inline(always)]
    fn entry(
        &self,
        daughter: VolumeId,
        start: Vector3<f64>,
        direction: Vector3<R>,
        limit: R,
    ) -> Option<f64> {
        let record = self.record(daughter);
        let (start, direction, heading) = self.frame_of(daughter).line_to_local(start, direction);
        let mut origin = cast(start);
        let approach = approach(self.boxes.at(record.logical).bounds, origin, heading);
        if !(approach < limit) {
            return None;
        }
        if approach > R::ZERO {
            origin = cast(add_scaled(start, approach.to_f64(), direction));
        }
        let rest = self.distance(&record, [origin, heading], false, limit - approach);
        if rest < R::INFINITY { Some(approach.to_f64() + rest.to_f64()) } else { None }
    }
}

#[inline(always)]
fn just_beyond<R: Real>(distance: f64) -> R {
    R::of(distance) * (R::ONE + R::TWO * R::EPSILON)
}

/// A distance that surely falls short of the box, or infinity if the line surely misses it.
#[inline(always)]
fn approach<R: Real>(bounds: Bounds<f32>, origin: Vector3<R>, direction: Vector3<R>) -> R {
    let (low, high): (Vector3<R>, Vector3<R>) = (cast(bounds.low), cast(bounds.high));
    let (mut enter, mut leave) = (R::ZERO, R::INFINITY);
    for axis in 0..3 {
        let inverse = direction[axis].moderate_recip();
        let ends = [(low[axis] - origin[axis]) * inverse, (high[axis] - origin[axis]) * inverse];
        enter = enter.max(ends[0].min(ends[1]));
        leave = leave.min(ends[0].max(ends[1]));
    }
    let short = enter * (R::ONE - R::of(16.0) * R::EPSILON);
    if short <= leave { short } else { R::INFINITY }
}
