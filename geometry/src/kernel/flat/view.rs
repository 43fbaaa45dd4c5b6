//! The view through which kernels read a detector.

use core::marker::PhantomData;

use navray_core::algebra::{Vector3, perp};
use navray_core::grid::GridCollection;
use navray_core::{DeviceCopy, JaggedView, Real, Record, View};

use super::{Facet, FacetId, Layout, MaterialView, Stock, SurfaceId, VolumeId};
use crate::kernel::shape::{Frame, ShapeSet};

/// What navigation needs of one volume.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct VolumeRecord<R> {
    /// The inner and the outer radius of a tube, or of a tube around any other volume, in mm.
    pub radii: [R; 2],
    /// That tube's two ends, in mm.
    pub z: [R; 2],
    /// A length that no straight line within the volume reaches, in mm.
    pub reach: R,
    pub(crate) inverse_inner_radius: R,
    /// 1 if it is no tube, or else 0.
    pub(crate) walled: R,
    pub(crate) spare: R,
    /// Where the search grid's two axes begin, and their cells per unit.
    pub(crate) grid_starts: [R; 2],
    pub(crate) grid_densities: [R; 2],
    /// The code of its coordinates, its first bin among all grids', and its columns and rows.
    pub(crate) grid: [i32; 4],
}

impl<R: Real> VolumeRecord<R> {
    /// About how far a point is outside the volume's tube, in mm; negative within it.
    #[doc(hidden)]
    #[inline(always)]
    pub fn tube_excess(&self, point: Vector3<R>) -> R {
        let radius = perp(point);
        let hole = if self.radii[0] > R::ZERO { self.radii[0] - radius } else { -R::INFINITY };
        hole.max(radius - self.radii[1]).max(self.z[0] - point.z).max(point.z - self.z[1])
    }
}

/// One mask of a portal, and the volume that it leads to.
#[doc(hidden)]
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct PortalLink {
    /// The mask's facet.
    pub facet: FacetId,
    /// The volume behind it, if the world does not end there.
    pub neighbour: VolumeId,
    /// In a volume that is no tube: 1 if the facet's height is positive outside, or else -1.
    pub outward: i32,
    /// In such a volume: 1 if all of the volume is on the inner side of the unbounded surface.
    pub supporting: u32,
}

/// What a detector uses of its layout.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Usage {
    /// A bit for each place among the shapes.
    pub shapes: u32,
    pub walls: bool,
}

/// A detector in a device's memory, in one alignment.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct DetectorView<'a, R: Real, L: Layout = Stock> {
    pub(crate) volumes: View<'a, VolumeRecord<R>>,
    /// Each surface's first mask at the surface's index, and then all other masks.
    pub(crate) facets: View<'a, Facet<R>>,
    pub(crate) search_bins: JaggedView<'a, u32>,
    /// Four rows for each volume: a tube's faces, or all the walls and three empty rows.
    pub(crate) portal_links: JaggedView<'a, PortalLink>,
    /// Where each portal link of a tube's face gives way to the next one, in z or in r².
    pub(crate) link_ends: View<'a, R>,
    /// One grid over r and z, whose bins list volumes.
    pub(crate) locator: GridCollection<'a, R, 2>,
    pub(crate) locator_bins: JaggedView<'a, VolumeId>,
    /// The material of surfaces and volumes.
    pub materials: MaterialView<'a, R>,
    pub(crate) surface_count: u32,
    pub(crate) usage: Usage,
    pub(crate) layout: PhantomData<L>,
}

impl<'a, R: Real, L: Layout> DetectorView<'a, R, L> {
    /// The same detector for a kernel with another layout. `None` unless that has this layout's
    /// grids, the detector's forms of volume, and each of its shapes in the same place.
    pub fn narrowed<N: Layout>(&self) -> Option<DetectorView<'a, R, N>> {
        let (own, other) = (L::Shapes::<R>::MEMBERS, N::Shapes::<R>::MEMBERS);
        let mut places = (0..own.len()).filter(|place| self.usage.shapes & 1 << place != 0);
        let fits = places.all(|place| other.get(place) == Some(&own[place]))
            && !(N::ONLY_TUBES && self.usage.walls)
            && N::ACCELERATORS.and(L::ACCELERATORS) == N::ACCELERATORS;
        fits.then_some(DetectorView {
            volumes: self.volumes,
            facets: self.facets,
            search_bins: self.search_bins,
            portal_links: self.portal_links,
            link_ends: self.link_ends,
            locator: self.locator,
            locator_bins: self.locator_bins,
            materials: self.materials,
            surface_count: self.surface_count,
            usage: self.usage,
            layout: PhantomData,
        })
    }

    /// The record of a volume. Panics if there is none.
    #[inline(always)]
    pub fn volume(&self, volume: VolumeId) -> VolumeRecord<R> {
        self.volumes.at(volume.index())
    }

    /// Whether a volume is the tube that its record describes.
    #[inline(always)]
    pub fn is_tube(&self, volume: &VolumeRecord<R>) -> bool {
        L::ONLY_TUBES || volume.walled == R::ZERO
    }

    /// The number of surfaces.
    #[inline(always)]
    pub fn surface_count(&self) -> u32 {
        self.surface_count
    }

    /// The first mask of the surface with this index, as a hit gives it. Panics if there is none.
    #[inline(always)]
    #[track_caller]
    pub fn facet(&self, surface: u32) -> Facet<R> {
        self.facet_at(SurfaceId::new(surface).first_facet())
    }

    /// Any mask of a surface. Panics if there is none.
    #[inline(always)]
    #[track_caller]
    pub fn facet_at(&self, facet: FacetId) -> Facet<R> {
        self.facets.at(facet.index())
    }

    /// Whether any of the layout's shapes has this frame; known at compile time.
    #[doc(hidden)]
    #[inline(always)]
    pub fn has_frame(&self, frame: Frame) -> bool {
        L::Shapes::<R>::FRAMES & 1 << frame as u32 != 0
    }

    /// Whether the mask of one of this detector's facets holds a global point of its surface.
    #[inline(always)]
    pub fn contains(&self, facet: &Facet<R>, point: Vector3<R>) -> bool {
        L::Shapes::<R>::contains(facet.shape(), &facet.parameters, facet.transform.to_local(point))
    }

    /// Whether any mask of `surface` holds such a point.
    #[doc(hidden)]
    #[inline(always)]
    pub fn surface_contains(&self, surface: SurfaceId, point: Vector3<R>) -> bool {
        // The masks after each surface's first are in the order of their surfaces.
        let (mut next, mut end) = (self.surface_count, self.facets.len());
        while next < end {
            let middle = (next + end) / 2;
            (next, end) = if self.facets.at(middle).surface() < surface.index() {
                (middle + 1, end)
            } else {
                (next, middle)
            };
        }
        let mut facet = self.facet_at(surface.first_facet());
        while !self.contains(&facet, point) {
            if next == self.facets.len() || self.facets.at(next).surface_id() != surface {
                return false;
            }
            (facet, next) = (self.facets.at(next), next + 1);
        }
        true
    }

    /// About how far such a point lies beyond the mask, in mm; zero or negative within it.
    #[inline(always)]
    pub fn excess(&self, facet: &Facet<R>, point: Vector3<R>) -> R {
        L::Shapes::<R>::excess(facet.shape(), &facet.parameters, facet.transform.to_local(point))
    }
}
