//! Material as surfaces and volumes carry it.

use navray_core::grid::Binning;

use crate::host::material::Material;

/// A sheet of one material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slab {
    /// What it is made of.
    pub material: Material,
    /// Along the surface's normal, in mm.
    pub thickness: f64,
}

/// What a track crosses at a surface.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SurfaceMaterial {
    /// The same sheet all over a plane or a cylinder.
    Slab(Slab),
    /// A round rod along a wire.
    Rod {
        /// What it is made of.
        material: Material,
        /// In mm.
        radius: f64,
    },
    /// A sheet that changes from bin to bin, with no interpolation.
    Map {
        /// Over the surface's `loc0` and `loc1`.
        axes: [Binning; 2],
        /// One for each bin, with axis 0 running fastest.
        slabs: Vec<Slab>,
    },
}

impl From<Slab> for SurfaceMaterial {
    fn from(slab: Slab) -> Self {
        Self::Slab(slab)
    }
}

/// The axes of a volume's material map, in the volume's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MapCoordinates {
    /// x, y and z.
    Cartesian,
    /// r, phi and z.
    Cylindrical,
}

/// What fills a volume.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum VolumeMaterial {
    /// One material throughout.
    Homogeneous(Material),
    /// A material that changes from bin to bin, with no interpolation.
    Map {
        /// What the axes measure.
        coordinates: MapCoordinates,
        /// The axes.
        axes: [Binning; 3],
        /// One for each bin, with axis 0 running fastest.
        materials: Vec<Material>,
    },
}

impl From<Material> for VolumeMaterial {
    fn from(material: Material) -> Self {
        Self::Homogeneous(material)
    }
}
