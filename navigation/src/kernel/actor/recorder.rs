//! Writes down where a track crosses surfaces.

use navray_core::algebra::{Matrix6, Vector3};
use navray_core::{DeviceCopy, JaggedViewMut, Pod, Random, Real, Record, RowWriter, View};
use navray_geometry::SurfaceKind;
use navray_geometry::flat::Facet;

use crate::kernel::actor::Actor;
use crate::kernel::navigator::{Crossing, Passage};
use crate::kernel::parameters::{BoundParameters, Covariance};
use crate::kernel::status::Status;
use crate::kernel::track::Track;

/// A track on a surface.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[non_exhaustive]
pub struct Hit<R: Real> {
    /// The surface's index; [`NONE`](navray_geometry::flat::NONE) for a target outside the detector.
    pub surface: u32,
    /// The index of the surface's volume, or the same.
    pub volume: u32,
    kind: u16,
    /// 1 if the parameters are those after the surface's material, -1 if they are those before it
    /// because the track went backward through it, and 0 if material has no effects. It is 2 if the
    /// track passed that material by: at a near miss, or at the portal of a boundary that does not count.
    pub material_applied: i16,
    passage: u32,
    /// The length gone since the start, in mm; negative when going backward.
    pub path: R,
    /// In mm.
    pub position: Vector3<R>,
    /// On this surface.
    pub parameters: BoundParameters<R>,
    /// `loc0` and `loc1`, smeared if that was asked for and this is a hit on a sensitive surface.
    /// A coordinate that the surface does not measure is NaN.
    pub measured: [R; 2],
}

/// See [`Hit::material_applied`].
pub const MATERIAL_SKIPPED: i16 = 2;

impl<R: Real> Hit<R> {
    /// The track as it is now.
    #[inline(always)]
    pub fn of(track: &Track<R>, crossing: &Crossing<R>) -> Self {
        let Crossing { facet, passage } = crossing;
        Self::new(facet, *passage, track.path(), track.position(), track.parameters(facet))
    }

    #[inline(always)]
    pub(crate) fn new(
        facet: &Facet<R>,
        passage: Passage,
        path: R,
        position: Vector3<R>,
        parameters: BoundParameters<R>,
    ) -> Self {
        Self {
            surface: facet.surface(),
            volume: facet.volume(),
            kind: facet.kind() as u16,
            material_applied: 0,
            passage: passage as u32,
            path,
            position,
            parameters,
            measured: [parameters.loc0, parameters.loc1],
        }
    }

    /// What the surface is for.
    #[inline(always)]
    pub fn kind(&self) -> SurfaceKind {
        SurfaceKind::from_code(self.kind.into()).unwrap_or(SurfaceKind::Passive)
    }

    /// How the track met it.
    #[inline(always)]
    pub fn passage(&self) -> Passage {
        Passage::from_code(self.passage).unwrap_or(Passage::Hit)
    }
}

/// Which surfaces give a [`Hit`], besides the start and the target.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DeviceCopy)]
#[non_exhaustive]
pub enum Recording {
    /// No surface at all, nor those two.
    Nothing,
    /// The sensitive ones.
    #[default]
    Sensitive,
    /// Passive ones too, and both portals at each boundary.
    All,
}

impl Recording {
    #[inline(always)]
    pub(crate) fn wants_portals(self) -> bool {
        self == Self::All
    }
}

/// Records one track's hits in one row of a jagged buffer. In a chain it goes after the material.
#[derive(Debug)]
pub struct HitRecorder<'a, R: Real> {
    recording: Recording,
    material: bool,
    row: u32,
    hits: Option<RowWriter<'a, Hit<R>>>,
    covariances: Option<RowWriter<'a, Covariance<R>>>,
    jacobians: Option<RowWriter<'a, Matrix6<R>>>,
    smearing: Option<([R; 2], View<'a, [R; 2]>, Random)>,
    sensitive_hits: u32,
}

/// A buffer with no rows stands for an output that is not wanted.
#[inline(always)]
pub(crate) fn writer<T: Pod>(rows: JaggedViewMut<'_, T>, row: u32) -> Option<RowWriter<'_, T>> {
    if rows.rows() > 0 { Some(rows.writer(row)) } else { None }
}

impl<'a, R: Real> HitRecorder<'a, R> {
    /// Writes to `row` of `hits`. If that buffer has no rows, it only counts.
    #[inline(always)]
    pub fn new(recording: Recording, hits: JaggedViewMut<'a, Hit<R>>, row: u32) -> Self {
        Self {
            recording,
            material: false,
            row,
            hits: writer(hits, row),
            covariances: None,
            jacobians: None,
            smearing: None,
            sensitive_hits: 0,
        }
    }

    /// Says in each hit whether a [`SurfaceInteraction`](super::SurfaceInteraction) has come before.
    #[inline(always)]
    pub(crate) fn after_material(self, material: bool) -> Self {
        Self { material, ..self }
    }

    /// Also writes each hit's covariance, if the track has one.
    #[inline(always)]
    pub(crate) fn with_covariances(self, covariances: JaggedViewMut<'a, Covariance<R>>) -> Self {
        Self { covariances: writer(covariances, self.row), ..self }
    }

    /// Also writes the Jacobian to each hit from the one before, or from the start, if the track
    /// [keeps](Track::with_jacobian) it.
    #[inline(always)]
    pub(crate) fn with_jacobians(self, jacobians: JaggedViewMut<'a, Matrix6<R>>) -> Self {
        Self { jacobians: writer(jacobians, self.row), ..self }
    }

    /// Smears [`Hit::measured`] by Gaussians of a surface's own widths, or else of `sigmas`.
    #[inline(always)]
    pub(crate) fn with_smearing(
        self,
        sigmas: [R; 2],
        own: View<'a, [R; 2]>,
        random: Random,
    ) -> Self {
        Self { smearing: Some((sigmas, own, random)), ..self }
    }

    /// How many sensitive surfaces the track has hit, recorded or not.
    #[inline(always)]
    pub fn sensitive_hits(&self) -> u32 {
        self.sensitive_hits
    }

    /// Counts a crossing, and tells whether it is to be written. `is_end` marks a start or a target.
    #[inline(always)]
    pub(crate) fn meet(&mut self, kind: SurfaceKind, passage: Passage, is_end: bool) -> bool {
        let sensitive = kind == SurfaceKind::Sensitive;
        self.sensitive_hits += u32::from(sensitive && passage == Passage::Hit);
        let wanted = match self.recording {
            Recording::Nothing => false,
            Recording::Sensitive => sensitive || is_end,
            Recording::All => true,
        };
        wanted && passage != Passage::Unlisted
    }

    /// Writes what `hit` gives, if hits are wanted. Of `track` it reads only the sense and the flags.
    #[inline(always)]
    pub(crate) fn write_hit(
        &mut self,
        track: &Track<R>,
        passage: Passage,
        hit: impl FnOnce() -> Hit<R>,
    ) {
        let Some(hits) = &mut self.hits else { return };
        let mut hit = hit();
        if !passage.has_material(track) || track.past_start_material && track.skips_material {
            hit.material_applied = MATERIAL_SKIPPED;
        } else if self.material || track.past_start_material {
            hit.material_applied = if track.is_backward() { -1 } else { 1 };
        }
        let measures = hit.kind() == SurfaceKind::Sensitive && passage == Passage::Hit;
        if measures && let Some((usual, own, random)) = &mut self.smearing {
            let ([a, b], sigmas) =
                (random.normal_pair::<R>(), own.get(hit.surface).unwrap_or(*usual));
            hit.measured = [
                a.mul_add(sigmas[0], hit.measured[0]).canonical(),
                b.mul_add(sigmas[1], hit.measured[1]).canonical(),
            ];
        }
        hits.push(hit);
    }

    /// Writes what `covariance` gives, if covariances are wanted.
    #[inline(always)]
    pub(crate) fn write_covariance(&mut self, covariance: impl FnOnce() -> Covariance<R>) {
        let Some(rows) = &mut self.covariances else { return };
        let mut covariance = covariance();
        for i in 0..21 {
            // Kernels that leave out terms which are zero would otherwise differ in a zero's sign.
            covariance.upper[i] = (covariance.upper[i] + R::ZERO).canonical();
        }
        rows.push(covariance);
    }
}

impl<R: Real> Actor<R> for HitRecorder<'_, R> {
    #[inline(always)]
    fn wants_portals(&self) -> bool {
        self.recording.wants_portals()
    }

    #[inline(always)]
    fn at_surface(&mut self, track: &mut Track<R>, crossing: &Crossing<R>) {
        let is_end = track.steps() == 0 || track.status() == Status::ReachedTarget;
        if !self.meet(crossing.facet.kind(), crossing.passage, is_end) {
            return;
        }
        self.write_hit(
            track,
            crossing.passage,
            #[inline(always)]
            || Hit::of(track, crossing),
        );
        if let Some(covariance) = track.covariance() {
            self.write_covariance(
                #[inline(always)]
                || *covariance,
            );
        }
        if let (Some(rows), Some(&jacobian)) = (&mut self.jacobians, track.jacobian()) {
            rows.push(jacobian);
            track.restart_jacobian();
        }
    }
}
