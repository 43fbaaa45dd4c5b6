//! The actor that lists a track's sites.

use navray_core::{Real, ViewMut};
use navray_geometry::SurfaceKind;
use navray_geometry::flat::{MaterialView, NONE};
use navray_navigation::actor::VolumeInteraction;
use navray_navigation::{Actor, Crossing, Status, Track};

use super::TOUCHING;
use crate::kernel::matter::{Site, TARGET};
use crate::kernel::records::Node;

pub struct Surveyor<'a, R: Real> {
    materials: &'a MaterialView<'a, R>,
    bulk: Option<VolumeInteraction<'a, R>>,
    material: bool,
    pub sites: ViewMut<'a, Site<R>>,
    /// It goes on past the last that there is room for.
    pub count: u32,
    pub target_site: u32,
    pub holes: u32,
    counts_holes: bool,
    /// The surfaces of the nodes around this leg, which have their sites.
    measured: [u32; 4],
    /// The last other surface that was crossed.
    last: u32,
    /// The path from the last node to this leg's start, in mm.
    pub gone: R,
    length: R,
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
            counts_holes: false,
            measured: [NONE; 4],
            last: NONE,
            gone: R::ZERO,
            length: R::ZERO,
        }
    }

    /// A leg of about `length` mm begins, which ends at the node at the place `next` if there is one.
    #[inline(always)]
    pub fn begin_leg(&mut self, nodes: ViewMut<'_, Node<R>>, next: u32, length: R, backward: bool) {
        for near in 0..4 {
            let place = (next + near).wrapping_sub(2);
            self.measured[near as usize] =
                if place < nodes.len() { nodes.at(place).surface } else { NONE };
        }
        (self.length, self.counts_holes) = (length, !backward && next < nodes.len());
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
    fn wants_portals(&self) -> bool {
        self.material && self.materials.on_portals()
    }

    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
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

    #[inline(always)]
    fn at_surface(&mut self, track: &mut Track<R>, crossing: &Crossing<R>) {
        let (facet, [a, b, c, d]) = (&crossing.facet, self.measured);
        let surface = facet.surface();
        // That spares a step for the last few microns.
        if surface == c && self.length - track.path().abs() < R::ONE {
            track.stop(Status::PathLimit);
        }
        let is_measured = (surface == a) | (surface == b) | (surface == c) | (surface == d);
        // A surface that lies on a measured one is met by the legs on both sides.
        let is_repeated = surface == self.last && track.path().abs() < R::of(TOUCHING);
        if is_measured || is_repeated || !crossing.passage.has_material(track) {
            return;
        }
        self.last = surface;
        self.holes += u32::from(self.counts_holes && facet.kind() == SurfaceKind::Sensitive);
        let (at, particle, qop) =
            ([track.position(), track.direction()], *track.particle(), track.qop());
        if self.material
            && let Some(mut site) = Site::on_surface(self.materials, facet, at, &particle, qop)
        {
            site.offset = self.gone + track.path().abs();
            self.push(site);
            track.set_qop(if track.is_backward() {
                site.undo(&particle, qop)
            } else {
                site.pass(&particle, qop).qop
            });
        }
    }
}
