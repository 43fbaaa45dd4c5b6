//! The actor that lists a track's sites.

use navray_core::{Real, ViewMut};
use navray_geometry::SurfaceKind;
use navray_geometry::flat::{Facet, MaterialView, NONE};
use navray_navigation::actor::VolumeInteraction;
use navray_navigation::{Actor, Status, Track};

use super::Leg;
use crate::kernel::matter::{Site, TARGET};
use crate::kernel::records::Node;

/// A leg may go this many mm past its node, so that it nearly always ends on that node's surface.
/// What it crosses there, the next leg does not count again.
const OVERSHOOT: f64 = 0.2;
/// A looper may cross a node's surface earlier too, but not within this many mm.
const NEAR: f64 = 2.0;

pub struct Surveyor<'a, R: Real> {
    materials: &'a MaterialView<'a, R>,
    bulk: Option<VolumeInteraction<'a, R>>,
    material: bool,
    pub sites: ViewMut<'a, Site<R>>,
    /// It goes on past the last that there is room for.
    pub count: u32,
    pub target_site: u32,
    pub holes: u32,
    /// Whether the leg lies between two nodes, and whether it has ended on the second's surface.
    is_between: bool,
    pub has_hit: bool,
    /// That which the present step began in.
    pub volume: u32,
    /// The surfaces of the nodes around this leg, which have their sites.
    measured: [u32; 4],
    /// The last other surface that was crossed.
    last: u32,
    /// The path from the last node to this leg's start, in mm.
    pub gone: R,
    /// The most that the leg may go, in mm.
    pub length: R,
}

impl<'a, R: Real> Surveyor<'a, R> {
    /// It looks at `material` only if that is set, and at what fills `volumes` only if that is too.
    #[inline(always)]
    pub fn new(
        materials: &'a MaterialView<'a, R>,
        sites: ViewMut<'a, Site<R>>,
        material: bool,
        volumes: bool,
    ) -> Self {
        let has_bulk = volumes && material && materials.in_volumes();
        Self {
            materials,
            bulk: has_bulk.then_some(VolumeInteraction::new(materials, None)),
            material,
            sites,
            count: 0,
            target_site: 0,
            holes: 0,
            is_between: false,
            has_hit: false,
            volume: NONE,
            measured: [NONE; 4],
            last: NONE,
            gone: R::ZERO,
            length: R::ZERO,
        }
    }

    /// A leg begins. One that does not lie between two nodes may go as far as `horizon`.
    #[inline(always)]
    pub fn begin_leg(&mut self, nodes: ViewMut<'_, Node<R>>, leg: &Leg<R>, horizon: R) {
        for near in 0..4 {
            let place = (leg.next + near).wrapping_sub(2);
            self.measured[near as usize] =
                if place < nodes.len() { nodes.at(place).surface } else { NONE };
        }
        (self.is_between, self.has_hit) = (!leg.backward && leg.next < nodes.len(), false);
        self.length = if self.is_between {
            nodes.at(leg.next).point.path - leg.path + R::of(OVERSHOOT)
        } else {
            horizon
        };
    }

    /// Whether the leg's two nodes are one crossing of one surface.
    #[inline(always)]
    pub fn is_at_same_crossing(&self) -> bool {
        self.is_between && self.measured[1] == self.measured[2] && self.length < R::of(NEAR)
    }

    /// The track crosses a surface on its way to the node at the place `next`.
    #[inline(always)]
    pub fn cross(&mut self, track: &mut Track<R>, facet: &Facet<R>, next: u32) {
        let (surface, [a, b, c, d], path) = (facet.surface(), self.measured, track.path().abs());
        self.has_hit = surface == c && self.is_between && self.length - path < R::of(NEAR);
        let is_measured = (surface == a) | (surface == b) | (surface == c) | (surface == d);
        let is_repeated = surface == self.last && path < R::of(2.0 * OVERSHOOT);
        if (is_measured || is_repeated) && !self.has_hit {
            return;
        }
        let (at, particle, qop) =
            ([track.position(), track.direction()], *track.particle(), track.qop());
        let site = if self.material {
            Site::on_surface(self.materials, facet, at, &particle, qop)
        } else {
            None
        };
        if self.has_hit {
            self.push(Site::of_node(site, next));
            return track.stop(Status::PathLimit);
        }
        self.last = surface;
        self.holes += u32::from(self.is_between && facet.kind() == SurfaceKind::Sensitive);
        if let Some(mut site) = site {
            site.offset = self.gone + path;
            self.push(site);
            track.set_qop(if track.is_backward() {
                site.undo(&particle, qop)
            } else {
                site.pass(&particle, qop).qop
            });
        }
    }

    #[inline(always)]
    pub fn push(&mut self, site: Site<R>) {
        if self.count < self.sites.len() {
            self.sites.set(self.count, site);
        }
        self.count += 1;
    }

    /// Adds the target's site. If it was found going `backward`, it is the first, and the others
    /// are turned round.
    #[inline(always)]
    pub fn add_target(&mut self, backward: bool) {
        let mut target = Site::empty();
        target.node = R::of(TARGET);
        if backward {
            let end = self.count.min(self.sites.len());
            for low in 1..end / 2 + 1 {
                let (mut early, mut late) = (self.sites.at(end - low), self.sites.at(low));
                (early.offset, late.offset) = (self.gone - early.offset, self.gone - late.offset);
                self.sites.set(low, early);
                self.sites.set(end - low, late);
            }
            self.sites.set(0, target);
        } else {
            self.target_site = self.count;
            self.push(target);
        }
        self.gone = R::ZERO;
    }
}

impl<R: Real> Actor<R> for Surveyor<'_, R> {
    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
        self.volume = track.volume();
        self.bulk.before_step(track);
    }

    #[inline(always)]
    fn after_step(&mut self, track: &mut Track<R>, distance: R) {
        let Some(bulk) = self.bulk.as_mut().filter(|_| distance != R::ZERO) else { return };
        let before = track.qop();
        bulk.after_step(track, distance);
        let (effects, middle) = (bulk.last_step(), R::HALF * (before + track.qop()));
        if effects.energy_loss != R::ZERO {
            // Two thin scatterers at Gauss's points spread a track as the thick one does.
            let mut site = Site::new(&effects, R::HALF, track.particle(), middle);
            for behind in [0.788_675, 0.211_325] {
                site.offset = self.gone + track.path().abs() - R::of(behind) * distance.abs();
                self.push(site);
            }
        }
    }
}
