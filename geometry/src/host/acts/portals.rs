//! One volume's copy of a portal that many volumes may share.

use navray_core::algebra::Vector3;

use super::Index;
use super::schema::{self, Link};
use crate::host::document::Fault;
use crate::host::model::Surface;
use crate::kernel::kind::SurfaceKind;
use crate::kernel::transform::Transform;

/// Two parts that overlap by less than this, in mm, only touch.
const SLIVER: f64 = 1e-6;

/// Ranges in a portal's frame: of x and y on a rectangle, and otherwise the first is of a
/// cylinder's z or of a disc's r.
pub type Spans = [[f64; 2]; 2];

pub const EVERYWHERE: Spans = [[-f64::INFINITY, f64::INFINITY]; 2];

/// A part of a portal, and the volume on one side of it.
#[derive(Clone, Copy)]
pub struct Part {
    pub spans: Spans,
    pub neighbour: Option<u32>,
}

impl Part {
    pub const WHOLE: Self = Self { spans: EVERYWHERE, neighbour: None };

    /// Where this part faces `own`, a part of the other side.
    fn facing(&self, own: &Self) -> Option<Self> {
        let spans = [0, 1].map(|i| {
            [self.spans[i][0].max(own.spans[i][0]), self.spans[i][1].min(own.spans[i][1])]
        });
        spans.iter().all(|[low, high]| high - low > SLIVER).then_some(Self { spans, ..*self })
    }
}

impl Index<'_> {
    /// The portal at `place`, cut down to the face of `volume`, with a mask for each neighbour.
    pub(super) fn portal(&self, place: usize, volume: u32) -> Result<Surface, Fault> {
        let portal = &self.file.portals[place];
        let placed = |fault: Fault| fault.under(format_args!("portals[{place}]"));
        let surface = self.surfaces.get(portal.surface_id).map_err(placed)?;
        let side = |key: &str, link: &Option<Link>| match link {
            Some(link) => self.parts(link, surface).map_err(|fault| placed(fault.under(key))),
            None => Ok(vec![Part::WHOLE]),
        };
        let along = side("along_normal", &portal.along_normal)?;
        let opposite = side("opposite_normal", &portal.opposite_normal)?;

        let mut parts = Vec::new();
        for (near, far) in [(&along, &opposite), (&opposite, &along)] {
            for own in near.iter().filter(|part| part.neighbour == Some(volume)) {
                parts.extend(far.iter().filter_map(|part| part.facing(own)));
            }
        }
        if parts.is_empty() {
            let cause = format!("volumes[{volume}] lists this portal, but it does not lead there");
            return Err(placed(Fault::new(cause)));
        }
        self.surface(surface, SurfaceKind::Portal, Some(&parts))
    }

    /// The parts that `link` divides the surface at `whole` into.
    fn parts(&self, link: &Link, whole: usize) -> Result<Vec<Part>, Fault> {
        if let Some(target) = link.target_volume_id {
            let surfaces = &self.file.surfaces;
            let spans = spans(&surfaces[self.surfaces.get(link.surface_id)?], &surfaces[whole]);
            return Ok(vec![Part { spans, neighbour: Some(self.volumes.get(target)? as u32) }]);
        }
        if link.children.is_empty() {
            return Err(Fault::new("a link needs a target_volume_id, children or artifact_links"));
        }
        let parts = link.children.iter().map(|child| self.parts(child, whole));
        Ok(parts.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

/// Where `part` lies on `whole`. ACTS joins portals of no other bounds than these.
fn spans(part: &schema::Surface, whole: &schema::Surface) -> Spans {
    let [own, frame]: [Transform; 2] = [part, whole].map(|surface| surface.transform.read());
    let range = |axis: usize, [a, b]: [Vector3<f64>; 2]| {
        let [a, b] = [a, b].map(|point| frame.to_local(own.to_global(point))[axis]);
        [a.min(b), a.max(b)]
    };
    match (part.bounds.form.as_str(), &part.bounds.values[..]) {
        ("CylinderBounds", &[_, half_z, ..]) => {
            [range(2, [-half_z, half_z].map(|z| Vector3::z() * z)), EVERYWHERE[1]]
        }
        ("RadialBounds", &[inner, outer, ..]) => [[inner, outer], EVERYWHERE[1]],
        ("RectangleBounds", &[min_x, min_y, max_x, max_y]) => {
            let corners = [Vector3::new(min_x, min_y, 0.0), Vector3::new(max_x, max_y, 0.0)];
            [range(0, corners), range(1, corners)]
        }
        _ => EVERYWHERE,
    }
}
