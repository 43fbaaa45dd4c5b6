//! The arrays that depend on where the surfaces lie: facets, volumes and search grids.

use navray_core::grid::{Cells, Grid, GridTable};
use navray_core::{Jagged, Real};
use navray_device::{ArenaBuilder, JaggedSections, Section};
use rayon::prelude::*;

use super::extent::{self, Extent};
use super::search_grid::SearchGrid;
use crate::host::model::{Detector, Enclosure, GeometryError, GeometryFault, Mask, check};
use crate::host::shape::AnyShape;
use crate::kernel::flat::view::Usage;
use crate::kernel::flat::{Envelope, Facet, Layout, SurfaceId, VolumeId, VolumeRecord};
use crate::kernel::kind::SurfaceKind;
use crate::kernel::shape::{Frame, ShapeSet};
use crate::kernel::transform::Transform;

/// One mask of a surface, where an alignment has it.
pub struct PlacedMask<'a> {
    pub surface: SurfaceId,
    pub volume: VolumeId,
    pub kind: SurfaceKind,
    pub mask: &'a Mask,
    pub transform: Transform,
}

/// A detector's masks in the order of their facets.
pub struct PlacedMasks<'a> {
    pub detector: &'a Detector,
    pub all: Vec<PlacedMask<'a>>,
    /// The facet of each surface's second mask; the others follow it.
    second_facets: Vec<u32>,
    pub volume_extents: Vec<Extent>,
    /// A surface that the search grids leave out.
    pub unlisted: Option<u32>,
}

impl<'a> PlacedMasks<'a> {
    pub fn of(detector: &'a Detector, moves: &[(u32, Transform)]) -> Result<Self, GeometryError> {
        let mut transforms: Vec<_> =
            detector.surfaces().map(|(_, surface)| surface.transform).collect();
        for &(index, transform) in moves {
            let missing =
                GeometryFault::NoSuchSurface { surface: index, count: detector.surface_count() };
            let (volume, place) = detector.place_of(index).ok_or(missing)?;
            let surface = &detector.volumes()[volume].surfaces[place];
            let allowed = match surface.kind {
                SurfaceKind::Portal => Err(GeometryFault::MovedPortal),
                _ => check::placement(&transform, surface.frame()),
            };
            allowed.map_err(|fault| fault.at(volume, Some(place)))?;
            transforms[index as usize] = transform;
        }

        let (mut all, mut others, mut second_facets) = (Vec::new(), Vec::new(), Vec::new());
        for ((index, (volume, surface)), transform) in
            (0..).zip(detector.surfaces()).zip(transforms)
        {
            let (kind, transform) = (surface.kind, transform.squared_up());
            let mut placed = surface.masks.iter().map(|mask| PlacedMask {
                surface: SurfaceId::new(index),
                volume: VolumeId::new(volume),
                kind,
                mask,
                transform,
            });
            second_facets.push(detector.surface_count() + others.len() as u32);
            all.extend(placed.next());
            others.extend(placed);
        }
        all.append(&mut others);

        let volume_extents = extent::of_volumes(detector);
        Ok(Self { detector, all, second_facets, volume_extents, unlisted: None })
    }

    /// The numbers of volumes, surfaces and masks.
    pub fn size(&self) -> [usize; 3] {
        [self.volume_extents.len(), self.second_facets.len(), self.all.len()]
    }

    /// The facets of the surface at `place` in `volume`.
    pub fn facets_of(&self, volume: usize, place: usize) -> impl Iterator<Item = u32> + use<> {
        let surface = self.detector.surface_index(volume, place);
        let (second, masks) = (
            self.second_facets[surface as usize],
            self.detector.volumes()[volume].surfaces[place].masks.len(),
        );
        std::iter::once(surface).chain(second..second + masks as u32 - 1)
    }

    /// For each volume, the slices of the facets that a track in it can meet. A surface that sticks
    /// out of its own volume is listed in the others too, so that no hit is lost.
    pub fn contents(&self) -> Vec<Vec<(u32, Extent)>> {
        let listings = |(facet, placed): (usize, &PlacedMask<'_>)| {
            let mut listings = Vec::new();
            let own = placed.volume.index() as usize;
            let own_tube = matches!(self.detector.enclosures()[own], Enclosure::Tube { .. })
                .then(|| &self.volume_extents[own]);
            for slice in extent::slices(placed.mask.shape.hull(), &placed.transform) {
                let within = |inner: [f64; 2], outer: [f64; 2]| {
                    inner[0] > outer[0] + 1e-3 && inner[1] < outer[1] - 1e-3
                };
                let stays = own_tube.is_some_and(|tube| {
                    within(slice.radii, tube.radii) && within(slice.z(), tube.z())
                });
                let volumes = if stays { own..own + 1 } else { 0..self.volume_extents.len() };
                let hosts = volumes
                    .filter(|&volume| volume == own || slice.enters(&self.volume_extents[volume]));
                listings.extend(hosts.map(|volume| (volume, facet as u32, slice)));
            }
            listings
        };
        let listed = self.all.par_iter().enumerate().filter(|(_, placed)| {
            placed.kind != SurfaceKind::Portal && Some(placed.surface.index()) != self.unlisted
        });
        let mut contents = vec![Vec::new(); self.volume_extents.len()];
        for (volume, facet, slice) in listed.flat_map_iter(listings).collect::<Vec<_>>() {
            contents[volume].push((facet, slice));
        }
        contents
    }
}

impl PlacedMask<'_> {
    /// The facet, without its shape's place and its material.
    pub fn bare_facet<R: Real>(&self) -> Facet<R> {
        let shape = &self.mask.shape;
        let mut facet = Facet::unbounded(shape.frame(), self.transform.cast(), R::ZERO);
        facet
            .parameters
            .iter_mut()
            .zip(shape.parameters())
            .for_each(|(slot, &value)| *slot = R::of(value));
        facet
    }
}

/// The tightest envelope with the taper of the shape's hull, widened by more than rounding.
fn envelope<R: Real>(shape: &AnyShape) -> Envelope<R> {
    if shape.frame().is_cylinder() {
        return Envelope::everywhere();
    }
    let hull = shape.hull();
    let greatest = |values: [f64; 4]| extent::range(values)[1];
    let half_y = greatest(hull.corners.map(|corner| corner.y.abs()));
    let half_x_at = |side: f64| {
        greatest(
            hull.corners.map(|corner| if corner.y * side >= 0.0 { corner.x.abs() } else { 0.0 }),
        )
    };
    let taper = if half_y > 0.0 {
        (0.5 * (half_x_at(1.0) - half_x_at(-1.0)) / half_y).clamp(-1.0, 1.0)
    } else {
        0.0
    };
    let half_x = greatest(hull.corners.map(|corner| corner.x.abs() - taper * corner.y));
    let half_z = hull.z[0].abs().max(hull.z[1].abs());
    let margin = 1e-6 * (1.0 + half_x + half_y + half_z);
    Envelope {
        half_x: R::of(half_x + margin),
        taper: R::of(taper),
        half_y: R::of(half_y + margin),
        half_z: R::of(if shape.frame() == Frame::Line { half_z + margin } else { 0.0 }),
    }
}

#[derive(Clone, Copy)]
pub struct PlacementSections<R: Real> {
    pub volumes: Section<VolumeRecord<R>>,
    pub facets: Section<Facet<R>>,
    pub search_bins: JaggedSections<u32>,
    pub usage: Usage,
}

pub fn pack<R: Real, L: Layout>(
    masks: &PlacedMasks<'_>,
    material_links: &[u32],
    arena: &mut ArenaBuilder,
) -> Result<PlacementSections<R>, GeometryError> {
    let detector = masks.detector;
    let facet = |placed: &PlacedMask<'_>| {
        let shape = &placed.mask.shape;
        let place = L::Shapes::<R>::MEMBERS
            .iter()
            .position(|&member| member == (shape.name(), shape.parameters().len()));
        let place = place.ok_or_else(|| {
            let place = detector.place_of(placed.surface.index()).map(|(_, place)| place);
            GeometryFault::ShapeNotInLayout(shape.name()).at(placed.volume.index() as usize, place)
        })?;
        let mut facet = placed.bare_facet::<R>().placed(
            placed.surface,
            placed.volume,
            placed.kind,
            place as u32,
        );
        facet.envelope = envelope(shape);
        facet.material = material_links[placed.surface.index() as usize];
        Ok(facet)
    };
    let facets = masks.all.iter().map(facet).collect::<Result<Vec<_>, GeometryError>>()?;

    let grids: Vec<_> = (masks.contents().par_iter().zip(&masks.volume_extents))
        .map(|(content, extent)| SearchGrid::best(content, extent, L::ACCELERATORS))
        .collect();
    let (mut volumes, mut table, mut bins) =
        (Vec::new(), GridTable::<R, 2>::default(), Jagged::default());
    for (index, (grid, extent)) in grids.into_iter().zip(&masks.volume_extents).enumerate() {
        let (grid, walled) =
            (grid?, matches!(detector.enclosures()[index], Enclosure::Walled { .. }));
        if walled && L::ONLY_TUBES {
            return Err(GeometryFault::FormNotInLayout.at(index, None));
        }
        let place = table.push(&grid.axes)?;
        let Grid { axes, first_bin, .. } = table.view().grid(place);
        let [columns, rows] = axes.each_ref().map(Cells::<R>::of);
        grid.lists().for_each(|list| bins.push_row(list));
        volumes.push(VolumeRecord {
            radii: extent.radii.map(R::of),
            z: extent.z().map(R::of),
            reach: R::of(extent.size() + 1.0),
            inverse_inner_radius: R::of(1.0 / extent.radii[0]),
            walled: R::of_i32(walled.into()),
            spare: R::ZERO,
            grid_starts: [columns.min, rows.min],
            grid_densities: [columns.density, rows.density],
            grid: [grid.code as i32, first_bin as i32, columns.count, rows.count],
        });
    }
    Ok(PlacementSections {
        volumes: arena.push(&volumes),
        facets: arena.push(&facets),
        search_bins: arena.push_jagged(&bins),
        usage: Usage {
            shapes: facets.iter().fold(0, |shapes, facet| shapes | 1 << facet.shape()),
            walls: volumes.iter().any(|volume| volume.walled != R::ZERO),
        },
    })
}
