//! ACTS's geometry ids, by which experiments know their surfaces.

use std::collections::HashSet;

use super::Detector;
use crate::kernel::kind::SurfaceKind;

/// Turns a detector's surface indices into geometry ids, and back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GeometryIds {
    /// By surface; 0 where there is none.
    ids: Vec<u64>,
    /// Each id with its surface, in order.
    sorted: Vec<(u64, u32)>,
}

impl Detector {
    /// The surfaces' [`source`](super::Surface::source)s, if they tell the sensitive surfaces
    /// apart. Files that have no ids hold one number for all surfaces, or none.
    pub fn geometry_ids(&self) -> Option<GeometryIds> {
        let ids: Vec<u64> = self.surfaces().map(|(_, it)| it.source.unwrap_or(0)).collect();
        let mut sorted: Vec<_> = ids.iter().copied().zip(0..).filter(|&(id, _)| id != 0).collect();
        sorted.sort_unstable();
        let (mut seen, kinds) = (HashSet::new(), self.surfaces().map(|(_, it)| it.kind));
        let are_distinct = (ids.iter().zip(kinds))
            .all(|(&id, kind)| kind != SurfaceKind::Sensitive || id == 0 || seen.insert(id));
        (are_distinct && !sorted.is_empty()).then_some(GeometryIds { ids, sorted })
    }

    /// The index of the surface that `number` names: that index itself, or, beyond the last index,
    /// a geometry id. `ids` are the detector's own.
    pub fn surface_named(&self, ids: Option<&GeometryIds>, number: u64) -> Result<u32, NoSurface> {
        let count = self.surface_count();
        match ids {
            _ if number < count.into() => Ok(number as u32),
            Some(ids) => ids.only_surface(number),
            None => Err(NoSurface::Index { number, count }),
        }
    }
}

/// A number that does not name exactly one surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum NoSurface {
    #[error("there is no surface {number}: the detector has only {count}, and no geometry ids")]
    Index { number: u64, count: u32 },
    #[error("no surface has the index or the geometry id {0}")]
    Id(u64),
    #[error(
        "{count} volumes share the portal with the geometry id {id}; give the index of one of its \
         copies, such as {first}"
    )]
    Shared { id: u64, count: usize, first: u32 },
}

impl GeometryIds {
    /// The id of the surface with this index; 0 if it has none, or if there is no such surface.
    pub fn id(&self, surface: u32) -> u64 {
        self.ids.get(surface as usize).copied().unwrap_or(0)
    }

    /// The indices of the surfaces with this id, rising. Each volume has its own copy of a portal.
    pub fn surfaces(&self, id: u64) -> impl ExactSizeIterator<Item = u32> + Clone {
        let rest = &self.sorted[self.sorted.partition_point(|&(other, _)| other < id)..];
        rest[..rest.partition_point(|&(other, _)| other == id)].iter().map(|&(_, surface)| surface)
    }

    /// The index of the one surface with this id.
    fn only_surface(&self, id: u64) -> Result<u32, NoSurface> {
        let mut surfaces = self.surfaces(id);
        match (surfaces.len(), surfaces.next()) {
            (1, Some(surface)) => Ok(surface),
            (count, Some(first)) => Err(NoSurface::Shared { id, count, first }),
            (_, None) => Err(NoSurface::Id(id)),
        }
    }
}
