//! A solid's points in nested groups, so that one test can clear many of them.

use navray_core::algebra::Vector3;
use navray_geometry::Transform;
use navray_geometry::envelope::Extent;

use super::samples::Sample;

const MOST_IN_A_LEAF: usize = 16;

pub struct Clusters {
    /// Each with its number in the order in which they were drawn.
    samples: Vec<(usize, Sample)>,
    /// The halves of group i, counted from 1, are 2i and 2i + 1.
    extents: Vec<Extent>,
}

impl Clusters {
    /// The groups' extents are along these axes.
    pub fn new(samples: &[Sample], axes: &Transform) -> Self {
        let mut points: Vec<_> =
            samples.iter().map(|it| axes.to_local(it.point)).enumerate().collect();
        let leaves = samples.len().div_ceil(MOST_IN_A_LEAF).next_power_of_two();
        let mut extents = vec![Extent::EMPTY; 2 * leaves];
        divide(&mut points, 1, &mut extents);
        Self {
            samples: points.iter().map(|&(number, _)| (number, samples[number])).collect(),
            extents,
        }
    }

    /// The points that are in no group that `is_clear`.
    pub fn unless(
        &self,
        mut is_clear: impl FnMut(&Extent) -> bool,
    ) -> impl Iterator<Item = &(usize, Sample)> {
        let mut pending = vec![(1, &self.samples[..])];
        let leaves = std::iter::from_fn(move || {
            loop {
                let (group, samples) = pending.pop()?;
                if samples.is_empty() || is_clear(&self.extents[group]) {
                    continue;
                }
                if samples.len() <= MOST_IN_A_LEAF {
                    return Some(samples);
                }
                let (low, high) = samples.split_at(samples.len() / 2);
                pending.extend([(2 * group, low), (2 * group + 1, high)]);
            }
        });
        leaves.flatten()
    }
}

fn divide(points: &mut [(usize, Vector3<f64>)], group: usize, extents: &mut [Extent]) {
    extents[group] = Extent::around(points.iter().map(|&(_, point)| point));
    if points.len() > MOST_IN_A_LEAF {
        let (axis, middle) = (extents[group].centre_and_half().1.imax(), points.len() / 2);
        points.select_nth_unstable_by(middle, |a, b| a.1[axis].total_cmp(&b.1[axis]));
        let (low, high) = points.split_at_mut(middle);
        divide(low, 2 * group, extents);
        divide(high, 2 * group + 1, extents);
    }
}
