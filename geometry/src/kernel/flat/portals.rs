//! Which volume lies behind a point of a boundary.

use navray_core::algebra::{Vector3, dot, perp_squared};
use navray_core::{Real, View};

use super::{DetectorView, Facet, Layout, PortalLink, VolumeId};

/// One of the four faces of a tube.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TubeFace {
    /// The inner cylinder.
    Inner,
    /// The outer cylinder.
    Outer,
    /// The disc at the lower z.
    Low,
    /// The disc at the higher z.
    High,
}

impl<'a, R: Real, L: Layout> DetectorView<'a, R, L> {
    /// The link of a tube's face that is nearest to a point on it, so that no gap between masks can
    /// leak. Panics for the inner face of a tube that has none.
    #[doc(hidden)]
    #[inline(always)]
    pub fn tube_link(&self, volume: VolumeId, face: TubeFace, point: Vector3<R>) -> PortalLink {
        let row = 4 * volume.index() + face as u32;
        let (mut first, mut last) = (
            self.portal_links.offsets.at_or_last(row),
            self.portal_links.offsets.at_or_last(row + 1).wrapping_sub(1),
        );
        let along = if matches!(face, TubeFace::Inner | TubeFace::Outer) {
            point.z
        } else {
            perp_squared(point)
        };
        while first < last {
            let middle = (first + last) / 2;
            if along > self.link_ends.at_or_last(middle) {
                first = middle + 1;
            } else {
                last = middle;
            }
        }
        self.portal_links.items.at(first)
    }

    /// The portal links of all volumes.
    #[doc(hidden)]
    #[inline(always)]
    pub fn portal_links(&self) -> View<'a, PortalLink> {
        self.portal_links.items
    }

    /// All the portal links of a volume that is no tube.
    #[doc(hidden)]
    #[inline(always)]
    pub fn walls(&self, volume: VolumeId) -> View<'a, PortalLink> {
        self.portal_links.row(4 * volume.index())
    }

    /// Of the walls that a track going along `heading` would leave by, the one nearest to `point`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn nearest_wall(
        &self,
        volume: VolumeId,
        point: Vector3<R>,
        heading: Vector3<R>,
    ) -> PortalLink {
        self.search_walls(volume, point, heading, R::ZERO, None).0
    }

    /// The link of a track that has crossed the unbounded surface of the wall at `place`: of the
    /// walls that face that way, the one nearest to `point`. The track's heading cannot tell, since
    /// along an edge it is tangent to two walls.
    ///
    /// `None` if the volume is not convex and that link is over 1 mm away: the track has then left
    /// earlier, through a gap.
    #[doc(hidden)]
    #[inline(always)]
    pub fn exit_wall(&self, volume: VolumeId, place: u32, point: Vector3<R>) -> Option<PortalLink> {
        let crossed = self.walls(volume).at(place);
        let outward = self.facet_at(crossed.facet).normal(point) * R::of_i32(crossed.outward);
        let (wall, stray) = self.search_walls(volume, point, outward, R::of(0.999), None);
        (stray <= R::ONE).then_some(wall)
    }

    /// The nearest wall whose outward normal has more than `cosine` along `heading` and that leads
    /// to `neighbour` if that is given; and its distance, unless the volume is convex.
    #[inline(always)]
    fn search_walls(
        &self,
        volume: VolumeId,
        point: Vector3<R>,
        heading: Vector3<R>,
        cosine: R,
        neighbour: Option<VolumeId>,
    ) -> (PortalLink, R) {
        let walls = self.walls(volume);
        let (mut nearest, mut least, mut convex) = (walls.at(0), R::INFINITY, true);
        for index in 0..walls.len() {
            let wall = walls.at(index);
            let facet = self.facet_at(wall.facet);
            let faces_away = R::of_i32(wall.outward) * dot(facet.normal(point), heading) <= cosine
                || neighbour.unwrap_or(wall.neighbour) != wall.neighbour;
            let distance = facet.height(point).abs().max(self.excess(&facet, point));
            // Rounding can turn the wall that a track grazes away from it, so such a wall still
            // counts if no other is near.
            let distance = distance + if faces_away { R::of(0.01) } else { R::ZERO };
            if distance < least {
                (nearest, least) = (wall, distance);
            }
            convex &= wall.supporting == 1;
        }
        (nearest, if convex { R::ZERO } else { least })
    }

    /// Whether a track that crosses `portal` at `point` along `heading` leaves the portal's volume.
    #[doc(hidden)]
    #[inline(always)]
    pub fn leaves_by(&self, portal: &Facet<R>, point: Vector3<R>, heading: Vector3<R>) -> bool {
        let (volume, rise) = (portal.volume_id(), dot(portal.normal(point), heading));
        for face in 0..4 {
            let links = self.portal_links.row(4 * volume.index() + face);
            for index in 0..links.len() {
                let link = links.at(index);
                if self.facet_at(link.facet).surface_id() == portal.surface_id() {
                    // A tube's faces alternate: inner, outer, low, high.
                    let outward = if link.outward == 0 { face % 2 == 1 } else { link.outward > 0 };
                    return (if face < 2 { rise } else { heading.z } > R::ZERO) == outward;
                }
            }
        }
        true
    }

    /// The link of `volume` through which a track that goes along `heading` has just come in
    /// from the volume `from`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn entry_link(
        &self,
        volume: VolumeId,
        from: VolumeId,
        point: Vector3<R>,
        heading: Vector3<R>,
    ) -> PortalLink {
        let record = self.volume(volume);
        if !self.is_tube(&record) {
            // A track along an edge is tangent to two walls, and then the link decides.
            return self.search_walls(volume, point, -heading, R::of(-1e-3), Some(from)).0;
        }
        let (radius, radial) =
            (perp_squared(point).sqrt(), point.x.mul_add(heading.x, point.y * heading.y));
        let side = if radial > R::ZERO && record.radii[0] > R::ZERO {
            TubeFace::Inner
        } else {
            TubeFace::Outer
        };
        let end = if heading.z > R::ZERO { TubeFace::Low } else { TubeFace::High };
        let side_radius = if side == TubeFace::Inner { record.radii[0] } else { record.radii[1] };
        let end_z = if end == TubeFace::Low { record.z[0] } else { record.z[1] };
        let (at_side, at_end) =
            (self.tube_link(volume, side, point), self.tube_link(volume, end, point));
        // At a corner the distances are mere rounding, and the links decide.
        let (side_leads_back, end_leads_back) =
            (at_side.neighbour == from, at_end.neighbour == from);
        let by_side = if side_leads_back != end_leads_back && from.is_some() {
            side_leads_back
        } else {
            (radius - side_radius).abs() < (point.z - end_z).abs()
        };
        if by_side { at_side } else { at_end }
    }
}
