//! A detector's records in a CPU's vectors, with another in each lane.

mod pairs;

use navray_core::algebra::Vector3;
use navray_core::bytemuck::{cast, cast_ref};
use navray_core::lanes::{Integer, MOST_LANES, Wide};
use navray_core::{Pod, Real, View};

pub use self::pairs::Pairs;
use crate::kernel::flat::search::{EMPTY, SearchAxes};
use crate::kernel::flat::{
    Approach, Chord, DetectorView, Envelope, Facet, MaterialView, SurfaceFrame, VolumeRecord,
};
use crate::kernel::medium::Medium;
use crate::kernel::transform::Transform;

/// One record for each lane.
pub struct InLanes<'a, T>([&'a T; MOST_LANES]);

impl<'a, T: Pod> InLanes<'a, T> {
    /// An index past the end gives the last record, so idle lanes may hold any.
    #[inline(always)]
    fn new<W: Wide>(records: View<'a, T>, indices: &W::Integer) -> Self {
        let records = records.as_slice().expect("the detector is on the host");
        let mut chosen = [&records[0]; MOST_LANES];
        for lane in 0..W::LANES {
            chosen[lane] = &records[(indices.lane(lane) as u32 as usize).min(records.len() - 1)];
        }
        Self(chosen)
    }

    /// That of one lane.
    #[inline(always)]
    pub fn at(&self, lane: usize) -> &'a T {
        self.0[lane]
    }

    #[inline(always)]
    fn four<W: Wide>(&self, values: impl Fn(&T) -> [W::Scalar; 4]) -> [W; 4] {
        W::transposed(
            #[inline(always)]
            |lane| values(self.0[lane]),
        )
    }

    #[inline(always)]
    fn four_integers<W: Wide>(&self, values: impl Fn(&T) -> [i32; 4]) -> [W::Integer; 4] {
        W::transposed_integers(
            #[inline(always)]
            |lane| values(self.0[lane]),
        )
    }
}

impl<R: Real> InLanes<'_, Facet<R>> {
    #[inline(always)]
    fn transforms<W: Wide<Scalar = R>>(&self) -> Transform<W> {
        let [a, b, c, d] = self.four(|facet| cast_ref::<_, [[R; 4]; 3]>(&facet.transform)[0]);
        let [e, f, g, h] = self.four(|facet| cast_ref::<_, [[R; 4]; 3]>(&facet.transform)[1]);
        let [i, j, k, l] = self.four(|facet| cast_ref::<_, [[R; 4]; 3]>(&facet.transform)[2]);
        Transform {
            origin: Vector3::new(a, b, c),
            z_axis: Vector3::new(d, e, f),
            x_axis: Vector3::new(g, h, i),
            y_axis: Vector3::new(j, k, l),
        }
    }

    /// Their surfaces' indices, and those surfaces without their masks.
    #[inline(always)]
    pub fn surfaces<W: Wide<Scalar = R>>(&self) -> (W::Integer, SurfaceFrame<W>) {
        let [radius, ..] = self.four(|facet| cast_ref::<_, [[R; 4]; 2]>(&facet.parameters)[0]);
        let [form, surface, ..] = self.four_integers::<W>(Facet::words);
        let code = form & Integer::splat(0xff);
        (surface, SurfaceFrame { transform: self.transforms(), radius, code })
    }

    /// As [`DetectorView::approach`].
    #[inline(always)]
    pub fn approach<W: Wide<Scalar = R>>(&self, chord: &Chord<W>) -> Approach<W> {
        let [half_x, taper, half_y, half_z] = self.four(|facet| *cast_ref(&facet.envelope));
        Envelope { half_x, taper, half_y, half_z }.approach(&self.transforms(), chord, true)
    }
}

/// What navigation needs of each lane's volume.
#[derive(Clone, Copy)]
pub struct Volumes<W: Wide> {
    /// As in [`VolumeRecord`].
    pub radii: [W; 2],
    /// As in [`VolumeRecord`].
    pub z: [W; 2],
    /// As in [`VolumeRecord`].
    pub reach: W,
    /// Whether it is no tube.
    pub walled: W::Mask,
    grid: SearchAxes<W>,
}

impl<W: Wide> Volumes<W> {
    /// As [`DetectorView::has_surfaces`].
    #[inline(always)]
    pub fn has_surfaces(&self) -> W::Mask {
        !self.grid.code.equals(Integer::splat(EMPTY as i32))
    }
}

#[doc(hidden)]
impl<'a, R: Real> DetectorView<'a, R> {
    #[inline(always)]
    pub fn facets_in_lanes<W: Wide>(&self, facets: &W::Integer) -> InLanes<'a, Facet<R>> {
        InLanes::new::<W>(self.facets, facets)
    }

    #[inline(always)]
    pub fn volumes_in_lanes<W: Wide<Scalar = R>>(&self, ids: &W::Integer) -> Volumes<W> {
        let records = InLanes::<VolumeRecord<R>>::new::<W>(self.volumes, ids);
        let [inner, outer, low, high] = records.four(|it| cast([it.radii, it.z]));
        let [reach, inverse_inner_radius, walled, _] =
            records.four::<W>(|it| [it.reach, it.inverse_inner_radius, it.walled, it.spare]);
        let [a, b, c, d] = records.four(|it| cast([it.grid_starts, it.grid_densities]));
        let words = records.four_integers::<W>(|it| it.grid);
        let grid = SearchAxes::new([a, b], [c, d], words, [outer, inverse_inner_radius]);
        Volumes {
            radii: [inner, outer],
            z: [low, high],
            reach,
            walled: walled.above(W::ZERO),
            grid,
        }
    }
}

#[doc(hidden)]
impl<R: Real> MaterialView<'_, R> {
    #[inline(always)]
    pub fn has_maps(&self) -> bool {
        !self.maps.axes.is_empty()
    }

    #[inline(always)]
    pub fn media_in_lanes<W: Wide<Scalar = R>>(&self, materials: &W::Integer) -> Medium<W> {
        let media = InLanes::new::<W>(self.media, materials);
        let [inverse_x0, inverse_l0, xi_per_mm, excitation_log] =
            media.four(|medium| cast_ref::<_, [[R; 4]; 3]>(medium)[0]);
        let [density_offset, onset_slowness, plateau_slowness, spare] =
            media.four(|medium| cast_ref::<_, [[R; 4]; 3]>(medium)[1]);
        let [_, plateau_log, transition_scale, transition_power] =
            media.four(|medium| cast_ref::<_, [[R; 4]; 3]>(medium)[2]);
        Medium {
            inverse_x0,
            inverse_l0,
            xi_per_mm,
            excitation_log,
            density_offset,
            onset_slowness,
            plateau_slowness,
            spare: [spare; 2],
            plateau_log,
            transition_scale,
            transition_power,
        }
    }
}
