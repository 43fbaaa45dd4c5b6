//! One channel's density at the observed signal.
//!
//! Every estimate is a sum of one weight for each trial, times a scale. That common form gives each
//! event's share of it, and so the statistical error.

use navray_core::warp::{LANES, Lanes};
use navray_core::{DeviceCopy, Real, Record};

use super::region::{Point, Region};
use crate::kernel::cell::Cells;

/// An estimator for kernels.
#[repr(u32)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub(crate) enum Method {
    Histogram([u32; 2]),
    /// The neighbours, and the least widths.
    Nearest(u32, Point),
    /// The factor on the bandwidths, and the least ones.
    Kernel(f64, Point),
}

/// What a channel's trials say of its observed signal.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct Estimate {
    /// Infinite if the channel was not hit.
    pub observed: Point,
    /// What the method needs to weigh a trial: a window's radius twice, or the inverse bandwidths.
    pub shape: Point,
    /// The sum of the weights; 0 if the floor took its place.
    pub weights: f64,
    /// The probability of no hit, or the density of this hit.
    pub value: f64,
    /// The share of trials that have a hit.
    pub hit_probability: f64,
    spare: f64,
}

/// The sum of `term` over `0..count`, by a warp and in a fixed order.
#[inline(always)]
pub(crate) fn warp_sum(count: u32, term: impl Fn(u32) -> f64) -> f64 {
    let sums = Lanes::new(
        #[inline(always)]
        |lane| {
            let (mut sum, mut index) = (0.0, lane.index());
            while index < count {
                sum += term(index);
                index += LANES;
            }
            sum
        },
    );
    sums.sum()
}

/// The simulated trials, and how to weigh them.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Trials<'a> {
    pub cells: Cells<'a>,
    pub region: Region,
    pub method: Method,
}

/// How far a point is from the centre of a box, in units of the box's `widths`. It is an `f32` so
/// that a search among all its values is short.
#[inline(always)]
fn radius(point: Point, centre: Point, widths: Point) -> f32 {
    let (time, charge) = ((point[0] - centre[0]) / widths[0], (point[1] - centre[1]) / widths[1]);
    Real::max(Real::abs(time), Real::abs(charge)) as f32
}

#[inline(always)]
fn one_if(holds: bool) -> f64 {
    if holds { 1.0 } else { 0.0 }
}

impl Trials<'_> {
    /// The sum of `term` over a channel's hits.
    #[inline(always)]
    fn sum(&self, channel: u32, term: impl Fn(Point) -> f64) -> f64 {
        warp_sum(
            self.cells.layout.trials(),
            #[inline(always)]
            |trial| match self.region.point(self.cells.signal(channel, trial)) {
                Some(point) => term(point),
                None => 0.0,
            },
        )
    }

    /// A Gaussian along one axis with its images in both ends, which keep its mass in the region.
    #[inline(always)]
    fn bump(&self, axis: usize, point: Point, estimate: &Estimate) -> f64 {
        let (x, observed) = (point[axis], estimate.observed[axis]);
        let mut sum = 0.0;
        for image in [x, 2.0 * self.region.low[axis] - x, 2.0 * self.region.high[axis] - x] {
            let pull = (image - observed) * estimate.shape[axis];
            // Beyond that it is far below the floor.
            if Real::abs(pull) < 9.0 {
                sum += Real::exp(-0.5 * pull * pull);
            }
        }
        sum
    }

    /// What one trial adds to a channel's estimate.
    #[inline(always)]
    pub fn weight(&self, channel: u32, trial: u32, estimate: &Estimate) -> f64 {
        let (region, observed) = (&self.region, estimate.observed);
        let point = region.point(self.cells.signal(channel, trial));
        if !Real::is_finite(observed[0]) {
            return one_if(point.is_none());
        }
        let Some(point) = point else { return 0.0 };
        match self.method {
            Method::Histogram(bins) => {
                one_if(region.bin(point, bins) == region.bin(observed, bins))
            }
            Method::Nearest(_, widths) => {
                one_if(f64::from(radius(point, observed, widths)) <= estimate.shape[0])
            }
            Method::Kernel(..) if region.has_charge => {
                self.bump(0, point, estimate) * self.bump(1, point, estimate)
            }
            Method::Kernel(..) => self.bump(0, point, estimate),
        }
    }

    /// The least radius, from 1/2 up, within which lie `wanted` hits.
    #[inline(always)]
    fn radius_of(&self, channel: u32, observed: Point, widths: Point, wanted: f64) -> f64 {
        // Positive numbers are in the order of their bits.
        let (mut low, mut high) = (0.5_f32.to_bits(), f32::INFINITY.to_bits());
        let mut tried = low;
        while low < high {
            let within = self.sum(
                channel,
                #[inline(always)]
                |point| one_if(radius(point, observed, widths) <= f32::from_bits(tried)),
            );
            if within >= wanted {
                high = tried
            } else {
                low = tried + 1
            }
            tried = (low + high) / 2;
        }
        f32::from_bits(high).into()
    }

    /// The inverse of an axis's bandwidth, by the normal reference rule (Silverman, "Density
    /// Estimation for Statistics and Data Analysis", 4.14).
    #[inline(always)]
    fn sharpness(&self, channel: u32, axis: usize, hits: f64, factor: f64, least: f64) -> f64 {
        let mean = self.sum(
            channel,
            #[inline(always)]
            |point| point[axis],
        ) / hits;
        let squares = self.sum(
            channel,
            #[inline(always)]
            |point| (point[axis] - mean) * (point[axis] - mean),
        );
        let axes = if self.region.has_charge { 2.0 } else { 1.0 };
        let rule = Real::exp(Real::ln(4.0 / ((axes + 2.0) * hits)) / (axes + 4.0));
        // One hit has no spread to go by. A wider kernel would need images of its images.
        let widest = 0.25 * self.region.length(axis);
        let width = factor * rule * Real::sqrt(squares / (hits - 1.0));
        1.0 / Real::min(if hits > 1.0 { Real::max(width, least) } else { widest }, widest)
    }

    /// How to weigh the trials for a hit at `observed`, and what then makes their sum a density.
    #[inline(always)]
    fn shape(&self, channel: u32, observed: Point, hits: f64) -> (Point, f64) {
        const GAUSSIAN_PEAK: f64 = 0.398_942_280_401_432_7;
        let region = &self.region;
        match self.method {
            Method::Histogram(bins) => ([0.0; 2], 1.0 / region.bin_area(bins)),
            Method::Nearest(..) if hits < 2.0 => ([f64::INFINITY; 2], 1.0 / region.area()),
            Method::Nearest(neighbours, widths) => {
                let wanted = Real::min(f64::from(neighbours), hits);
                let radius = self.radius_of(channel, observed, widths, wanted);
                // The hit on a widened window's edge would bias the estimate by k / (k - 1).
                let inner = if radius > 0.5 { (wanted - 1.0) / wanted } else { 1.0 };
                let reach = [radius * widths[0], radius * widths[1]];
                ([radius; 2], inner / region.area_around(observed, reach))
            }
            Method::Kernel(factor, least) => {
                let time = self.sharpness(channel, 0, hits, factor, least[0]);
                if !region.has_charge {
                    return ([time, 0.0], GAUSSIAN_PEAK * time);
                }
                let charge = self.sharpness(channel, 1, hits, factor, least[1]);
                ([time, charge], GAUSSIAN_PEAK * GAUSSIAN_PEAK * time * charge)
            }
        }
    }

    /// A whole warp must call this.
    #[inline(always)]
    pub fn estimate(&self, channel: u32, observed: Option<Point>) -> Estimate {
        let trials = self.cells.layout.trials();
        let hits = self.sum(
            channel,
            #[inline(always)]
            |_| 1.0,
        );
        let mut estimate = Estimate {
            observed: observed.unwrap_or([f64::INFINITY; 2]),
            shape: [0.0; 2],
            weights: f64::from(trials) - hits,
            value: 0.0,
            hit_probability: hits / f64::from(trials),
            spare: 0.0,
        };
        // The floor is half a trial, which for a hit is spread over the region.
        let (mut scale, mut floor) = (1.0, 0.5);
        if let Some(observed) = observed {
            (estimate.shape, scale) = self.shape(channel, observed, hits);
            estimate.weights = warp_sum(
                trials,
                #[inline(always)]
                |trial| self.weight(channel, trial, &estimate),
            );
            floor /= self.region.area();
        }
        let sum = scale * estimate.weights;
        (estimate.weights, estimate.value) =
            if sum >= floor { (estimate.weights, sum) } else { (0.0, floor) };
        estimate.value /= f64::from(trials);
        estimate
    }
}
