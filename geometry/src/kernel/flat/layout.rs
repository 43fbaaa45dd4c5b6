//! What a kernel is compiled to understand.

use navray_core::Real;

use crate::kernel::shape::{ShapeSet, StockShapes};

/// The type of a detector: its shapes, search grids and forms of volume. What it leaves out is not
/// in the kernel, which is then smaller and faster.
///
/// ```
/// use navray_core::Real;
/// use navray_geometry::flat::{Accelerators, Layout};
/// use navray_geometry::shape::{ConcentricCylinder, Rectangle, Ring};
///
/// #[derive(Clone, Copy)]
/// struct Barrel;
///
/// impl Layout for Barrel {
///     type Shapes<R: Real> = (Rectangle<R>, Ring<R>, ConcentricCylinder<R>);
///     const ACCELERATORS: Accelerators = Accelerators::BARREL;
///     const ONLY_TUBES: bool = true;
/// }
/// ```
pub trait Layout: Copy + Send + Sync + 'static {
    /// A tuple of every shape in the detector, those of portals too.
    type Shapes<R: Real>: ShapeSet<R>;
    /// The grids to choose from for each volume.
    const ACCELERATORS: Accelerators = Accelerators::ALL;
    /// Whether every volume is a tube around the z axis.
    const ONLY_TUBES: bool = false;
}

/// The layout that takes any detector made of navray's own shapes, and so any file.
#[derive(Clone, Copy, Debug)]
pub struct Stock;

impl Layout for Stock {
    type Shapes<R: Real> = StockShapes<R>;
}

/// A set of kinds of search grid. A volume that suits none of them has all its surfaces tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Accelerators(u32);

impl Accelerators {
    /// No grids.
    pub const NONE: Self = Self(0);
    /// Grids over z and phi, for tubes with a hole.
    pub const BARREL: Self = Self(1);
    /// Grids over r and phi, for tubes with a hole.
    pub const DISC: Self = Self(2);
    /// Grids over two of x, y and z, for any volume.
    pub const CARTESIAN: Self = Self(4);
    /// Every kind.
    pub const ALL: Self = Self(u32::MAX);

    /// The kinds of both sets.
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub(crate) const fn has(self, kinds: Self) -> bool {
        self.0 & kinds.0 != 0
    }
}
