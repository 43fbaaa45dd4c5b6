//! The survey's stepper and navigator.

use navray_core::Real;
use navray_geometry::flat::{DetectorView, Facet, Layout};
use navray_navigation::internals::TargetNavigator;
use navray_navigation::navigator::VolumeNavigator;
use navray_navigation::{Curve, Navigator, Passage, Stepper, Track};

/// With no volume to bound a step, this many mm do.
const REACH: f64 = 1000.0;

/// A stepper without the code for Jacobians.
pub struct Bare<S>(pub S);

impl<R: Real, S: Stepper<R>> Stepper<R> for Bare<S> {
    #[inline(always)]
    fn step(&self, track: &mut Track<R>, length: R) -> Curve<R> {
        self.0.step(track, length)
    }

    #[inline(always)]
    fn transport(&self, _track: &mut Track<R>, _curve: &Curve<R>, _fraction: R) {}
}

/// Walks the volumes, unless the track is outside them all, and perhaps looks for the target.
// Flags say so. A reference that may be absent would put the kernel's arguments in local memory.
pub struct Roaming<'a, R: Real, L: Layout> {
    volumes: VolumeNavigator<'a, R, L>,
    target: TargetNavigator<'a, R, Vacuum>,
    seeks: bool,
    is_outside: bool,
    /// Whether the next stop is the target.
    at_target: bool,
}

impl<'a, R: Real, L: Layout> Roaming<'a, R, L> {
    #[inline(always)]
    pub fn new(
        detector: &'a DetectorView<'a, R, L>,
        target: &'a Facet<R>,
        seeks: bool,
        is_outside: bool,
    ) -> Self {
        let (volumes, target) =
            (VolumeNavigator::new(detector), TargetNavigator::new(Some(target), Vacuum));
        Self { volumes, target, seeks, is_outside, at_target: false }
    }
}

impl<R: Real, L: Layout> Navigator<R> for Roaming<'_, R, L> {
    #[inline(always)]
    fn start(&mut self, track: &mut Track<R>, portals: bool) -> Option<Passage> {
        self.target.start(track, portals);
        self.volumes.start(track, portals)
    }

    #[inline(always)]
    fn prepare(&mut self, track: &mut Track<R>) -> R {
        if self.is_outside { R::of(REACH) } else { self.volumes.prepare(track) }
    }

    #[inline(always)]
    fn next_stop(&mut self, curve: &Curve<R>) -> R {
        let stop = if self.is_outside { R::INFINITY } else { self.volumes.next_stop(curve) };
        let target = if self.seeks { self.target.next_stop(curve) } else { R::INFINITY };
        self.at_target = target <= stop.min(R::ONE);
        stop.min(target)
    }

    #[inline(always)]
    fn arrive(&mut self, track: &mut Track<R>, distance: R, reached: bool) -> Option<Passage> {
        if self.seeks && self.target.arrive(track, distance, self.at_target).is_some() {
            return Some(Passage::Target);
        }
        self.volumes.arrive(track, distance, reached)
    }

    #[inline(always)]
    fn surface(&self) -> Facet<R> {
        self.volumes.surface()
    }
}

/// Finds nothing.
struct Vacuum;

impl<R: Real> Navigator<R> for Vacuum {
    #[inline(always)]
    fn start(&mut self, _track: &mut Track<R>, _portals: bool) -> Option<Passage> {
        None
    }

    #[inline(always)]
    fn prepare(&mut self, _track: &mut Track<R>) -> R {
        R::of(REACH)
    }

    #[inline(always)]
    fn next_stop(&mut self, _curve: &Curve<R>) -> R {
        R::INFINITY
    }

    #[inline(always)]
    fn arrive(&mut self, _track: &mut Track<R>, _distance: R, _reached: bool) -> Option<Passage> {
        None
    }

    #[inline(always)]
    fn surface(&self) -> Facet<R> {
        unreachable!("it reports no surface")
    }
}
