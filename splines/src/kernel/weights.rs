//! Weights as results: one for each event, or one for each spline.

use navray_core::warp::{self, LANES, Lanes};
use navray_core::{DeviceCopy, Kernel, Real, View, ViewMut};

use crate::kernel::locate::{Points, last_where};
use crate::kernel::tiles::{Series, Tiles, WALKING_THREADS};

/// One warp for each tile and vector.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct EventWeights<'a, R: Real> {
    pub tiles: Tiles<'a, R>,
    pub points: Points<'a, R>,
    /// As \[vector\]\[event\].
    pub weights: ViewMut<'a, R>,
    pub events: u32,
}

impl<R: Real> Kernel for EventWeights<'_, R> {
    const BLOCK_THREADS: u32 = WALKING_THREADS;

    #[inline(always)]
    fn run(&self, index: u32) {
        let Some(job) = warp::leader(index) else { return };
        let (tile, vector) = (job / self.points.vectors, job % self.points.vectors);
        let mut weights = Lanes::splat(R::ONE);
        self.tiles.multiply(tile, &self.points, vector, &mut weights);
        warp::each(
            #[inline(always)]
            |lane| {
                let event = tile * LANES + lane.index();
                if event < self.events {
                    self.weights.set(vector * self.events + event, weights[lane].canonical());
                }
            },
        );
    }
}

/// One index for each spline and vector.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct SplineWeights<'a, R: Real> {
    pub tiles: Tiles<'a, R>,
    pub points: Points<'a, R>,
    /// For each series, the number of its first spline and the place of its first cubic.
    pub starts: View<'a, [u32; 2]>,
    /// As \[vector\]\[spline\].
    pub weights: ViewMut<'a, R>,
    pub splines: u32,
}

impl<R: Real> Kernel for SplineWeights<'_, R> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let (vector, spline) = (index / self.splines, index % self.splines);
        let series = last_where(self.starts.len(), |series| self.starts.at(series)[0] <= spline);
        let [first_spline, first_cubic] = self.starts.at(series);
        let Series { splines, flags, .. } = self.tiles.series.at(series);
        let point = self.points.at(series, vector);
        let cubic =
            self.tiles.cubics.at(first_cubic + point.segment() * splines + (spline - first_spline));
        let weight = Series::floor::<R>(flags).max(cubic.at(point.t));
        self.weights.set(index, weight.canonical());
    }
}
