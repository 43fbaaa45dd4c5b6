//! The fields that can be read for all lanes at once.

use navray_core::Real;
use navray_core::algebra::Vector3;
use navray_core::lanes::{Lanewise, Mask, Wide};

use crate::kernel::field::interpolation::{Sample, unless};
use crate::kernel::field::{ConstantField, Departure, Field, MapView, StepStart};
use crate::kernel::stepper::variational::Graded;

#[doc(hidden)]
pub trait WideField<R: Real>: Field<R> {
    /// As [`Field::begin_step`].
    fn begin_steps<W: Wide<Scalar = R>>(&self, tracks: &Departure<W>) -> StepStart<W>;
    /// As [`Field::with_gradient`].
    fn sample<W: Wide<Scalar = R>>(&self, positions: Vector3<W>, outside: W::Mask) -> Graded<W>;
}

impl<R: Real> WideField<R> for ConstantField<R> {
    #[inline(always)]
    fn begin_steps<W: Wide<Scalar = R>>(&self, tracks: &Departure<W>) -> StepStart<W> {
        let (tesla, _) = self.sample(tracks.position, Mask::NONE);
        StepStart { tesla, max_step: W::INFINITY, outside: Mask::NONE }
    }

    #[inline(always)]
    fn sample<W: Wide<Scalar = R>>(&self, positions: Vector3<W>, _: W::Mask) -> Graded<W> {
        let zero = Vector3::new(W::ZERO, W::ZERO, W::ZERO);
        (Lanewise::everywhere(&self.at(positions.extract(0))), [zero; 3])
    }
}

impl<R: Real> WideField<R> for MapView<'_, R> {
    #[inline(always)]
    fn begin_steps<W: Wide<Scalar = R>>(&self, tracks: &Departure<W>) -> StepStart<W> {
        self.begin(tracks)
    }

    #[inline(always)]
    fn sample<W: Wide<Scalar = R>>(&self, positions: Vector3<W>, outside: W::Mask) -> Graded<W> {
        let Sample { field, slopes: [x, y, z], .. } = self.nearest(positions);
        (unless(outside, field), [unless(outside, x), unless(outside, y), unless(outside, z)])
    }
}
