//! Finds the faces of two solids, or of one, that lie so close over an area that `f32` confuses them.
//!
//! Smooth surfaces that nearly coincide over an area do so all around it, so a few points of each
//! pair of sheets tell. Faces that merely cross or are tangent are close along a line only.

use navray_core::algebra::{Vector3, cross, norm};
use navray_geometry::Transform;

use super::faces::Faces;
use crate::host::csg::sheet::{Join, MOST_LISTED, Sheet, Sheets};

/// `f32` resolves a layer of this many blurs. A crossing skips one or two of them.
pub(crate) const RESOLVED: f64 = 128.0;
/// Faces with a narrower gap, in mm, are meant to touch.
const TOUCHING: f64 = 5e-7;
/// Sheets are parallel at a point where the sine between their normals is below this.
const PARALLEL: f64 = 2e-3;
/// Sheets that are further from parallel than this at one point are not tried at others.
const ASKEW: f64 = 0.05;
/// The points that are tried, as shares of a box; none is on a line or a plane of symmetry.
const SEEDS: [[f64; 3]; 3] = [[0.62, 0.41, 0.55], [0.13, 0.83, 0.29], [0.91, 0.22, 0.87]];
/// The work of trying a pair of sheets at one point, where that of passing over a pair is 1.
const WORK_PER_POINT: usize = 5;

/// What the second solid is to the first.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Relation {
    Itself,
    Sibling,
    Mother,
}

/// A solid, whose sheets have consecutive numbers among the [`Faces`].
pub(crate) struct Body {
    pub sheets: Sheets,
    pub first_face: usize,
}

pub(crate) struct Pair<'a> {
    pub first: &'a Body,
    pub second: &'a Body,
    pub relation: Relation,
    /// The first's frame within the second's.
    pub frame: Transform,
    /// The greatest in any group of the second's faces.
    pub outer_blur: f64,
}

impl Pair<'_> {
    /// Joins the faces that touch or nearly do. `None` if that takes more work than is left.
    pub fn join_faces(&self, faces: &mut Faces, work: &mut usize) -> Option<()> {
        let (first, second, frame) = (&self.first.sheets, &self.second.sheets, &self.frame);
        let margin = RESOLVED * first.most_blur.max(second.most_blur).max(self.outer_blur);
        let back = frame_from(frame, &Transform::identity());
        let common =
            first.bounds.grown(margin).intersection(second.bounds.placed(&back).grown(margin));
        if common.is_empty() {
            return Some(());
        }
        if !(first.is_whole && second.is_whole) {
            return None;
        }
        // Most walls of a mother pass far from a daughter, though their boxes hold it.
        let (centre, radius) =
            (frame.to_global(common.centre()), norm(common.size()) / 2.0 + margin);
        let mut rivals = Vec::new();
        for other in second.meeting(common.placed(frame)) {
            *work = work.checked_sub(1)?;
            rivals.extend(Some(other).filter(|_| second.list[other].may_be_within(centre, radius)));
        }
        if rivals.is_empty() {
            return Some(());
        }
        let few = Some(&rivals).filter(|rivals| rivals.len() <= MOST_LISTED);
        for own in first.meeting(common) {
            *work = work.checked_sub(WORK_PER_POINT)?;
            let sheet = &first.list[own];
            let cell = sheet.bounds.grown(margin).intersection(common);
            let normal = sheet.flat_normal().map(|normal| frame.vector_to_global(normal));
            let many = few.is_none().then(|| second.meeting(cell.placed(frame)));
            for other in few.into_iter().flatten().copied().chain(many.into_iter().flatten()) {
                *work = work.checked_sub(1)?;
                let rival = &second.list[other];
                let may_face =
                    normal.zip(rival.flat_normal()).is_none_or(|(a, b)| self.sine(a, b) < PARALLEL);
                if !may_face || self.relation == Relation::Itself && other <= own {
                    continue;
                }
                let pair = [self.first.first_face + own, self.second.first_face + other];
                let [near, far] = pair.map(|face| *faces.group(face));
                if near.is_thin && far.is_thin {
                    continue;
                }
                let cell = cell.intersection(rival.bounds.placed(&back).grown(margin));
                for seed in SEEDS.iter().filter(|_| !cell.is_empty()) {
                    *work = work.checked_sub(WORK_PER_POINT)?;
                    let seed = cell.low + cell.size().component_mul(&Vector3::from(*seed));
                    let Some((point, normal)) = projected(sheet, seed) else { continue };
                    let (height, across) = rival.height(frame.to_global(point));
                    let sine = self.sine(frame.vector_to_global(normal), across);
                    if sine > ASKEW {
                        break;
                    }
                    let blur = sheet.blur(normal).max(rival.blur(across));
                    if sine < PARALLEL
                        && height.abs() < RESOLVED * blur.max(near.blur).max(far.blur)
                    {
                        let is_thin = self.width(sheet, rival, height) > TOUCHING;
                        if is_thin || self.relation != Relation::Itself {
                            faces.join(pair, blur, is_thin);
                        }
                    }
                }
            }
        }
        Some(())
    }

    /// The sine between two normals, or 1 if they do not point as those of a layer's faces do.
    fn sine(&self, own: Vector3<f64>, other: Vector3<f64>) -> f64 {
        let is_layer = (own.dot(&other) > 0.0) == (self.relation == Relation::Mother);
        if is_layer { norm(cross(own, other)) } else { 1.0 }
    }

    /// The width of the layer, from the height of one sheet above the other. It is negative where
    /// bodies overlap, as do the parts of a boolean that are meant to leave no skin or crack.
    fn width(&self, own: &Sheet, other: &Sheet, height: f64) -> f64 {
        match self.relation {
            Relation::Sibling => height,
            Relation::Mother => -height,
            Relation::Itself => match self.first.sheets.join(own, other) {
                Join::Union => height,
                Join::Intersection => -height,
                Join::Mesh => height.abs(),
            },
        }
    }
}

impl Body {
    /// Marks each curved sheet that is both faces of a layer, as that of a flat ellipsoid is.
    pub fn mark_folds(&self, faces: &mut Faces) {
        let curved = self.sheets.list.iter().enumerate().filter(|it| it.1.flat_normal().is_none());
        for (index, sheet) in curved {
            let seed =
                sheet.bounds.low + sheet.bounds.size().component_mul(&Vector3::from(SEEDS[0]));
            let Some((point, normal)) = projected(sheet, seed) else { continue };
            let group = faces.group(self.first_face + index);
            let step = normal * RESOLVED * sheet.blur(normal).max(group.blur);
            group.is_thin |=
                sheet.height(point - step).0 > 0.0 || sheet.height(point + step).0 < 0.0;
        }
    }
}

/// A point of the sheet near `point`, by Newton's method, and the normal there.
fn projected(sheet: &Sheet, mut point: Vector3<f64>) -> Option<(Vector3<f64>, Vector3<f64>)> {
    for _ in 0..50 {
        let (height, normal) = sheet.height(point);
        point -= normal * height;
        if height.abs() < 0.1 * TOUCHING || sheet.flat_normal().is_some() {
            return Some((point, normal));
        }
    }
    None
}

/// The frame `seen` as it lies in `viewer`, where both are given in one frame.
pub(crate) fn frame_from(viewer: &Transform, seen: &Transform) -> Transform {
    Transform {
        origin: viewer.to_local(seen.origin),
        x_axis: viewer.vector_to_local(seen.x_axis),
        y_axis: viewer.vector_to_local(seen.y_axis),
        z_axis: viewer.vector_to_local(seen.z_axis),
    }
}
