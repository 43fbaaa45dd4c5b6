//! Structs of numbers, taken lane by lane.

use super::Number;
use crate::kernel::algebra::Vector3;

/// Something made of the numbers `N`. [`lanewise!`](crate::lanewise) implements it for a struct.
pub trait Lanewise<N: Number>: Copy {
    /// The same, made of scalars.
    type Lane: Copy;

    /// `yes` where `mask` holds, and `no` elsewhere.
    fn select(mask: N::Mask, yes: Self, no: Self) -> Self;
    /// The same in every lane.
    fn everywhere(value: &Self::Lane) -> Self;
    /// What one lane holds.
    fn extract(&self, lane: usize) -> Self::Lane;
    /// Changes one lane.
    fn insert(&mut self, lane: usize, value: &Self::Lane);
    /// Applies `change` to each of its numbers.
    fn map_numbers(self, change: &impl Fn(N) -> N) -> Self;
}

impl<N: Number> Lanewise<N> for N {
    type Lane = N::Scalar;

    super::one::inlined! {
        fn select(mask: N::Mask, yes: N, no: N) -> N { N::blend(mask, yes, no) }
        fn everywhere(value: &N::Scalar) -> N { N::splat(*value) }
        fn extract(&self, lane: usize) -> N::Scalar { self.lane(lane) }
        fn insert(&mut self, lane: usize, value: &N::Scalar) { self.set_lane(lane, *value); }
        fn map_numbers(self, change: &impl Fn(N) -> N) -> N { change(self) }
    }
}

impl<N: Number, T: Lanewise<N>, const LEN: usize> Lanewise<N> for [T; LEN] {
    type Lane = [T::Lane; LEN];

    #[inline(always)]
    fn select(mask: N::Mask, mut yes: Self, no: Self) -> Self {
        for i in 0..LEN {
            yes[i] = T::select(mask, yes[i], no[i]);
        }
        yes
    }

    #[inline(always)]
    fn everywhere(values: &Self::Lane) -> Self {
        let mut all = [T::everywhere(&values[0]); LEN];
        for i in 1..LEN {
            all[i] = T::everywhere(&values[i]);
        }
        all
    }

    #[inline(always)]
    fn extract(&self, lane: usize) -> Self::Lane {
        let mut values = [self[0].extract(lane); LEN];
        for i in 1..LEN {
            values[i] = self[i].extract(lane);
        }
        values
    }

    #[inline(always)]
    fn insert(&mut self, lane: usize, values: &Self::Lane) {
        for i in 0..LEN {
            self[i].insert(lane, &values[i]);
        }
    }

    #[inline(always)]
    fn map_numbers(mut self, change: &impl Fn(N) -> N) -> Self {
        for i in 0..LEN {
            self[i] = self[i].map_numbers(change);
        }
        self
    }
}

impl<N: Number> Lanewise<N> for Vector3<N> {
    type Lane = Vector3<N::Scalar>;

    #[inline(always)]
    fn select(mask: N::Mask, yes: Self, no: Self) -> Self {
        let ([[a, b, c]], [[x, y, z]]) = (yes.data.0, no.data.0);
        Self::new(N::blend(mask, a, x), N::blend(mask, b, y), N::blend(mask, c, z))
    }

    #[inline(always)]
    fn everywhere(value: &Self::Lane) -> Self {
        let [[x, y, z]] = value.data.0;
        Self::new(N::splat(x), N::splat(y), N::splat(z))
    }

    #[inline(always)]
    fn extract(&self, lane: usize) -> Self::Lane {
        let [[x, y, z]] = &self.data.0;
        Vector3::new(x.lane(lane), y.lane(lane), z.lane(lane))
    }

    #[inline(always)]
    fn insert(&mut self, lane: usize, value: &Self::Lane) {
        self.data.0[0].insert(lane, &value.data.0[0]);
    }

    #[inline(always)]
    fn map_numbers(self, change: &impl Fn(N) -> N) -> Self {
        Self::new(change(self.x), change(self.y), change(self.z))
    }
}

/// Implements [`Lanewise`](crate::lanes::Lanewise) for a struct with one parameter, given all its
/// fields: `lanewise!(Height { value, slope });`.
#[macro_export]
macro_rules! lanewise {
    ($name:ident { $($field:ident),+ $(,)? }) => {
        impl<N: $crate::lanes::Number> $crate::lanes::Lanewise<N> for $name<N> {
            type Lane = $name<N::Scalar>;

            #[inline(always)]
            fn select(mask: N::Mask, yes: Self, no: Self) -> Self {
                Self { $($field: $crate::lanes::Lanewise::<N>::select(mask, yes.$field, no.$field)),+ }
            }

            #[inline(always)]
            fn everywhere(value: &Self::Lane) -> Self {
                Self { $($field: $crate::lanes::Lanewise::<N>::everywhere(&value.$field)),+ }
            }

            #[inline(always)]
            fn extract(&self, lane: usize) -> Self::Lane {
                $name { $($field: $crate::lanes::Lanewise::<N>::extract(&self.$field, lane)),+ }
            }

            #[inline(always)]
            fn insert(&mut self, lane: usize, value: &Self::Lane) {
                $($crate::lanes::Lanewise::<N>::insert(&mut self.$field, lane, &value.$field);)+
            }

            #[inline(always)]
            fn map_numbers(self, change: &impl Fn(N) -> N) -> Self {
                Self { $($field: $crate::lanes::Lanewise::<N>::map_numbers(self.$field, change)),+ }
            }
        }
    };
}
