//! Whether a convex cell surely lies within a region, or surely apart from it.

use navray_core::algebra::{Vector2, Vector3};

use super::region::{Form, Primitive, Region};
use crate::kernel::bounds::Bounds;
use crate::kernel::csg::point::Point;

/// How much of a cell a region fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Occupancy {
    Empty,
    Unknown,
    Full,
}

impl Occupancy {
    fn of(is_empty: bool, is_full: bool) -> Self {
        match () {
            () if is_empty => Self::Empty,
            () if is_full => Self::Full,
            () => Self::Unknown,
        }
    }
}

impl Region {
    /// Of the convex hull of `corners`. It adds the number of faces that it looked at to `work`.
    pub fn occupancy(&self, corners: &[Vector3<f64>], work: &mut usize) -> Occupancy {
        self.occupancy_within(corners, Bounds::around(corners.iter().copied()), work)
    }

    fn occupancy_within(
        &self,
        corners: &[Vector3<f64>],
        cell: Bounds,
        work: &mut usize,
    ) -> Occupancy {
        *work += 1;
        let misses = |bounds: Bounds| bounds.intersection(cell).is_empty();
        if misses(self.inside) || misses(self.outside) {
            return Occupancy::of(misses(self.inside), true);
        }
        let own = match &self.form {
            Form::Primitive(primitive, None) => primitive.occupancy(corners, work),
            Form::Primitive(primitive, Some(placing)) => {
                let rows = placing.rows();
                let local =
                    |at: &Vector3<f64>| rows.map(|row| row.dot(&(at - placing.origin))).into();
                primitive.occupancy(&corners.iter().map(local).collect::<Vec<_>>(), work)
            }
            Form::All(members) => {
                let mut least = Occupancy::Full;
                for member in members {
                    least = least.min(member.occupancy_within(corners, cell, work));
                    if least == Occupancy::Empty {
                        break;
                    }
                }
                least
            }
        };
        if self.negated {
            Occupancy::of(own == Occupancy::Full, own == Occupancy::Empty)
        } else {
            own
        }
    }

    /// A large box around the middle of its bounds that holds none of it, if there is one.
    pub fn hollow(&self, bounds: Bounds) -> Option<Bounds> {
        /// Each halves the wall that is left over.
        const STEPS: usize = 14;
        let is_empty = |cell: Bounds| self.occupancy(&cell.corners(), &mut 0) == Occupancy::Empty;
        // The box that goes furthest from an empty one towards another.
        let grown = |from: Bounds, to: Bounds| {
            let (mut empty, mut filled) = (from, to);
            for _ in 0..STEPS {
                let [low, high] =
                    [empty.low + filled.low, empty.high + filled.high].map(|it| it / 2.0);
                *if is_empty(Bounds { low, high }) { &mut empty } else { &mut filled } =
                    Bounds { low, high };
            }
            if is_empty(to) { to } else { empty }
        };
        let (centre, quarter) = (bounds.centre(), bounds.size() / 4.0);
        let seed = Bounds { low: centre - quarter, high: centre + quarter };
        let mut hollow =
            Some(seed).filter(|&seed| is_empty(seed)).map(|seed| grown(seed, bounds))?;
        for axis in 0..3 {
            let mut to = hollow;
            to.low[axis] = bounds.low[axis];
            (hollow, to) = (grown(hollow, to), hollow);
            (to.low, to.high[axis]) = (hollow.low, bounds.high[axis]);
            hollow = grown(hollow, to);
        }
        Some(hollow)
    }
}

impl Primitive {
    fn occupancy(&self, corners: &[Vector3<f64>], work: &mut usize) -> Occupancy {
        let cell = Bounds::around(corners.iter().copied());
        match self {
            Self::Box(cuboid) => {
                let own = Bounds { low: cuboid.low, high: cuboid.high };
                Occupancy::of(own.intersection(cell).is_empty(), own.union(cell) == own)
            }
            Self::Planes(planes) => {
                *work += planes.len();
                let each = planes.iter().map(|plane| {
                    let heights = || corners.iter().map(|&at| plane.height(at));
                    Occupancy::of(heights().all(|it| it > 0.0), heights().all(|it| it < 0.0))
                });
                each.min().unwrap_or(Occupancy::Full)
            }
            Self::Quadric(quadric) => {
                let is_convex =
                    quadric.sign > 0.0 || quadric.scales.z == 0.0 || quadric.constant == 0.0;
                let holds = |&at: &Vector3<f64>| {
                    quadric.face(&Point::new(at), quadric.is_round_cone()).distance < 0.0
                };
                let is_beyond = cell.high.z < quadric.low_z || cell.low.z > quadric.high_z;
                Occupancy::of(is_beyond, is_convex && corners.iter().all(holds))
            }
            Self::Profile(chain) => {
                // The chain begins and ends on the axis.
                let first = chain.partition_point(|point| point.y < cell.low.z).saturating_sub(1);
                let last =
                    chain.partition_point(|point| point.y <= cell.high.z).min(chain.len() - 1);
                *work += (last - first) / 8;
                let radii = || chain[first..=last].iter().map(|point| point.x);
                let nearest = cell.low.xy().sup(&-cell.high.xy()).sup(&Vector2::zeros());
                let (least, most) = (
                    nearest.dot(&nearest),
                    corners.iter().map(|at| at.xy().dot(&at.xy())).fold(0.0, f64::max),
                );
                Occupancy::of(
                    radii().all(|r| r * r < least || r == 0.0),
                    radii().all(|r| r * r > most),
                )
            }
            _ => Occupancy::Unknown,
        }
    }
}
