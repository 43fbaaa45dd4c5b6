//! Runs the truth scan on a device.

use std::f64::consts::TAU;

use navray_core::algebra::{Vector2, Vector3, cross, direction, norm, unit};
use navray_core::units::GEV_PER_TESLA_MM;
use navray_core::{JaggedViewMut, Real, View};
use navray_device::{Buffer, Capacity, Device};
use navray_geometry::flat::Facet;
use navray_geometry::{Detector, SurfaceKind};
use navray_navigation::Start;
use navray_navigation::actor::LoopLimit;
use rayon::prelude::*;

use super::{Scene, TrueCrossing};
use crate::host::settings::{MAX_PATH, Settings, UNTIL_LOOPING, ValidationError};
use crate::kernel::truth::Helix;
use crate::kernel::truth::patch::Patch;
use crate::kernel::truth::scan::{LEAD, ScanTruth};
use crate::kernel::truth::tree::{Node, OVERRUN, Root, Tree};

/// All that an exact track crosses, until it first leaves the world or reaches the path limit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrueTrack {
    /// Where it begins.
    pub start: Start<f64>,
    /// In order. A boundary between volumes gives both portals.
    pub crossings: Vec<TrueCrossing>,
}

/// Solves exact rays or helices against every surface of a detector.
pub struct Scanner {
    pub(crate) scene: Scene,
    pub(crate) settings: Settings,
    nodes: Buffer<Node>,
    patches: Buffer<Patch>,
    pub(crate) roots: Capacity,
}

impl Scanner {
    /// Checks the settings, and copies the detector's masks to `device`.
    pub fn new(
        device: &Device,
        detector: &Detector,
        settings: Settings,
    ) -> Result<Self, ValidationError> {
        settings.check()?;
        let scene = Scene::new(detector)?;
        let (nodes, patches) = (device.upload(&scene.nodes)?, device.upload(&scene.patches)?);
        Ok(Self { scene, settings, nodes, patches, roots: Capacity::new(0.0, 2.0) })
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        self.nodes.device()
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// How many tracks are best handed over at once, judging by the last ones.
    pub fn batch_len(&self) -> usize {
        let roots =
            if self.device().is_gpu() { 1 << 21 } else { rayon::current_num_threads() << 16 };
        // The first launch is small, since its tracks may all be long.
        self.roots.learnt().map_or(256, |_| (roots / self.roots.per_row() as usize).max(1))
    }

    /// The true tracks from these starts. A start that is not finite, has no momentum or names no
    /// surface of the detector crosses nothing.
    pub fn scan<R: Real>(
        &self,
        mut starts: &[Start<R>],
    ) -> Result<Vec<TrueTrack>, ValidationError> {
        let mut tracks = Vec::with_capacity(starts.len());
        while let Some(batch) = self.next_batch(&mut starts) {
            tracks.append(&mut self.scan_batch(batch)?);
        }
        Ok(tracks)
    }

    /// Takes one batch off the front of `items`, if any are left.
    pub(crate) fn next_batch<'a, T>(&self, items: &mut &'a [T]) -> Option<&'a [T]> {
        items.split_off(..self.batch_len().min(items.len())).filter(|batch| !batch.is_empty())
    }

    fn scan_batch<R: Real>(&self, starts: &[Start<R>]) -> Result<Vec<TrueTrack>, ValidationError> {
        let (device, helices) = (self.device(), self.helices(starts));
        let uploaded = device.upload(&helices)?;
        let launch = |selection: View<'_, u32>, roots: JaggedViewMut<'_, Root>| {
            device.launch(&self.kernel(uploaded.view(), selection, roots), roots.rows())
        };
        let roots = self.roots.collect_rows(device, starts.len(), launch)?;
        let track = |row: usize| self.track(starts[row].cast(), &helices[row], roots.row(row));
        Ok((0..starts.len()).into_par_iter().map(track).collect())
    }

    /// One for each start. That of a bad one crosses nothing.
    pub(crate) fn helices<R: Real>(&self, starts: &[Start<R>]) -> Vec<Helix> {
        let nowhere = Helix::new(Vector3::zeros(), Vector3::z(), Vector3::zeros(), -1.0);
        let starts = starts.par_iter().with_min_len(256);
        starts.map(|start| self.helix(&start.cast()).unwrap_or(nowhere)).collect()
    }

    pub(crate) fn kernel<'a>(
        &'a self,
        helices: View<'a, Helix>,
        selection: View<'a, u32>,
        roots: JaggedViewMut<'a, Root>,
    ) -> ScanTruth<'a> {
        let tree = Tree { nodes: self.nodes.view(), patches: self.patches.view() };
        ScanTruth { tree, helices, selection, roots }
    }

    /// From what that kernel found.
    pub(crate) fn track(&self, start: Start<f64>, helix: &Helix, roots: &[Root]) -> TrueTrack {
        TrueTrack { start, crossings: trimmed(self.scene.in_order(helix, roots.to_vec())) }
    }

    /// The same as a launch gives for one helix, on this thread.
    pub(crate) fn scan_one(&self, helix: &Helix) -> Vec<TrueCrossing> {
        trimmed(self.scene.scan(helix, -LEAD, true))
    }

    /// The position, the momentum and the charge at a start, if it has them.
    pub(crate) fn state(&self, start: &Start<f64>) -> Option<(Vector3<f64>, Vector3<f64>, f64)> {
        let Some((surface, bound)) = start.as_bound() else {
            return start
                .as_free()
                .map(|(position, _, momentum, charge)| (position, momentum, charge));
        };
        self.scene.detector.surface(surface)?;
        let (heading, particle) = (direction(bound.phi, bound.theta), &self.settings.particle);
        let position = self.facet(surface).point(Vector2::new(bound.loc0, bound.loc1), heading);
        Some((
            position,
            heading * particle.momentum(bound.qop),
            particle.charge.copysign(bound.qop),
        ))
    }

    /// A surface's frame, for its local coordinates.
    pub(crate) fn facet(&self, surface: u32) -> Facet<f64> {
        let patch = &self.scene.patches[self.scene.patches_of(surface).start as usize];
        Facet::unbounded(self.scene.surface(surface).1.frame(), patch.transform, patch.sizes[0])
    }

    /// The vector about which a track turns, in radians per mm.
    fn spin(&self, momentum: Vector3<f64>, charge: f64) -> Vector3<f64> {
        self.settings.field * (GEV_PER_TESLA_MM * charge / norm(momentum))
    }

    /// How far a track goes, unless it leaves the world. By default a looper ends where a
    /// propagator would end it, or after fewer turns than would run it out of steps.
    pub(crate) fn path_limit(&self, start: &Start<f64>) -> f64 {
        const MOST_TURNS: f64 = 250.0;
        let limit = self.settings.path_limit;
        let Some((position, momentum, charge)) =
            self.state(start).filter(|_| limit == UNTIL_LOOPING)
        else {
            return limit.min(MAX_PATH);
        };
        let spin = self.spin(momentum, charge);
        let looped = LoopLimit::<f64>::on_helix(norm(cross(unit(momentum), spin)));
        // A path that turns by less than a circle is at most 1 + π times as long as it is wide.
        let across = 10.0 * (norm(position) + self.scene.reach() + 1000.0);
        looped
            .min(MOST_TURNS * TAU / norm(spin))
            .min(across.max(2.0 * LoopLimit::<f64>::on_helix(1.0)))
            .min(MAX_PATH)
    }

    pub(crate) fn helix(&self, start: &Start<f64>) -> Option<Helix> {
        let (position, momentum, charge) = self.state(start)?;
        let spin = self.spin(momentum, charge);
        // No stepper turns by a radian in one step, so none gets further than this.
        let end = self.path_limit(start).min(f64::from(self.settings.step_limit) / norm(spin));
        (norm(position) + norm(spin) < 1e12 && norm(momentum).is_finite())
            .then(|| Helix::new(position, momentum / norm(momentum), spin, end))
    }
}

/// Ends a track where it first leaves the world. One that starts on a boundary does not cross it.
fn trimmed(mut crossings: Vec<TrueCrossing>) -> Vec<TrueCrossing> {
    let exit = crossings.iter().find(|crossing| crossing.is_exit());
    let end = exit.map_or(f64::INFINITY, |exit| exit.path);
    crossings.retain(|crossing| match crossing.kind {
        SurfaceKind::Portal => {
            crossing.path < end + OVERRUN && (crossing.path > LEAD || crossing.is_exit())
        }
        _ => crossing.path < end + LEAD,
    });
    crossings.iter_mut().for_each(|crossing| crossing.path = crossing.path.max(0.0));
    crossings
}
