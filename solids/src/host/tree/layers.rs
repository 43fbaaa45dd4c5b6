//! Finds the logical volumes that need `f64`: those with a face at a film, shell or gap that is too
//! thin for `f32`.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use navray_core::algebra::Vector3;
use navray_geometry::Transform;

use super::faces::Faces;
use super::gaps::{Body, Pair, RESOLVED, Relation, frame_from};
use crate::host::bvh::boxes::BoxTree;
use crate::host::csg::sheet::Sheets;
use crate::host::solid::check::SolidError;
use crate::host::world::{Placement, World};
use crate::kernel::tree::records::contact;

/// The work is counted in pairs of sheets, each some 40 ns. Where it runs out, a layer may be thin.
const WORK_PER_WORLD: usize = 20_000_000;
const WORK_PER_PLACEMENT: usize = 1000;
const WORK_PER_SHEET: usize = 300;
const WORK_PER_PAIR: usize = 10;
/// Each takes some 200 bytes. Further meshes may be thin.
const MOST_FACETS: usize = 2_000_000;

struct Search<'a> {
    /// One for each solid, however many volumes share it.
    bodies: &'a [Body],
    /// For each logical volume that is placed, the index of its body.
    numbers: &'a [usize],
    faces: Faces,
    /// For each body, whether it has been given up, and all its faces taken as thin.
    is_given_up: Vec<bool>,
    work_left: usize,
}

/// Whether each logical volume needs `f64`. `placed` lists those in use, each after all its mothers,
/// and `contacts` has those of their daughters.
pub(crate) fn thin_volumes(
    world: &World,
    placed: &[usize],
    contacts: &[Vec<u16>],
) -> Result<Vec<bool>, SolidError> {
    let (mut bodies, mut numbers) = (Vec::<Body>::new(), vec![0; world.volumes.len()]);
    let (mut known, mut face_count, mut facets_left) = (HashMap::new(), 0, MOST_FACETS);
    for &index in placed {
        let solid = &world.volumes[index].solid;
        numbers[index] = *known.entry(Arc::as_ptr(solid)).or_insert(bodies.len());
        if numbers[index] == bodies.len() {
            let body =
                Body { sheets: Sheets::of(solid, &mut facets_left)?, first_face: face_count };
            face_count += body.sheets.list.len();
            bodies.push(body);
        }
    }
    let mut search = Search {
        bodies: &bodies,
        numbers: &numbers,
        faces: Faces::new(face_count),
        is_given_up: vec![false; bodies.len()],
        work_left: WORK_PER_WORLD,
    };
    for &mother in placed.iter().filter(|&&mother| !contacts[mother].is_empty()) {
        let daughters = &world.volumes[mother].daughters;
        search.walls(numbers[mother], daughters);
        let crowded = (daughters.iter().zip(&contacts[mother]))
            .filter(|(_, contacts)| *contacts & contact::SIBLING != 0);
        search.siblings(&crowded.map(|pair| pair.0).collect::<Vec<_>>());
    }
    (0..bodies.len()).for_each(|body| search.own_faces(body));
    let is_thin = |body| faces_of(body).any(|face| search.faces.group(face).is_thin);
    let thin: Vec<_> = bodies.iter().map(is_thin).collect();
    Ok(numbers.iter().map(|&number| thin[number] || search.is_given_up[number]).collect())
}

fn faces_of(body: &Body) -> Range<usize> {
    body.first_face..body.first_face + body.sheets.list.len()
}

impl Search<'_> {
    fn outer_blur(&mut self, body: usize) -> f64 {
        faces_of(&self.bodies[body]).map(|face| self.faces.group(face).blur).fold(0.0, f64::max)
    }

    fn give_up(&mut self, body: usize) {
        if !std::mem::replace(&mut self.is_given_up[body], true) {
            faces_of(&self.bodies[body]).for_each(|face| self.faces.group(face).is_thin = true);
        }
    }

    /// One pair gets half of the work that is left, so that it cannot starve the rest.
    fn compare(
        &mut self,
        bodies: [usize; 2],
        relation: Relation,
        frame: Transform,
        outer_blur: f64,
    ) {
        let [first, second] = bodies.map(|body| &self.bodies[body]);
        let mut allowed = self.work_left / 2;
        self.work_left -= allowed;
        let pair = Pair { first, second, relation, frame, outer_blur };
        match pair.join_faces(&mut self.faces, &mut allowed) {
            Some(()) => self.work_left += allowed,
            None => bodies.into_iter().for_each(|body| self.give_up(body)),
        }
    }

    fn walls(&mut self, mother: usize, daughters: &[Placement]) {
        let outer_blur = self.outer_blur(mother);
        for &Placement { volume, frame, .. } in daughters {
            self.work_left += WORK_PER_PLACEMENT;
            self.compare([self.numbers[volume], mother], Relation::Mother, frame, outer_blur);
        }
    }

    fn siblings(&mut self, daughters: &[&Placement]) {
        let axes = commonest_axes(daughters);
        let bodies: Vec<_> =
            daughters.iter().map(|daughter| self.numbers[daughter.volume]).collect();
        let own_boxes: Vec<_> = (bodies.iter().map(|&body| &self.bodies[body].sheets))
            .map(|sheets| sheets.bounds.grown(RESOLVED * sheets.most_blur))
            .collect();
        let boxes: Vec<_> = (daughters.iter().zip(&own_boxes))
            .map(|(daughter, bounds)| bounds.placed(&frame_from(&axes, &daughter.frame)))
            .collect();
        let tree = BoxTree::new(&boxes);
        for (index, &bounds) in boxes.iter().enumerate() {
            for other in tree.meeting(bounds).filter(|&other| other < index) {
                let Some(left) = self.work_left.checked_sub(WORK_PER_PAIR) else {
                    return bodies.into_iter().for_each(|body| self.give_up(body));
                };
                self.work_left = left;
                // The smaller one's box says best where they meet.
                let is_smaller = own_boxes[index].size().sum() < own_boxes[other].size().sum();
                let [small, large] = if is_smaller { [index, other] } else { [other, index] };
                let frame = frame_from(&daughters[large].frame, &daughters[small].frame);
                self.compare([bodies[small], bodies[large]], Relation::Sibling, frame, 0.0);
            }
        }
    }

    fn own_faces(&mut self, body: usize) {
        self.work_left += WORK_PER_SHEET * self.bodies[body].sheets.list.len();
        self.bodies[body].mark_folds(&mut self.faces);
        let outer_blur = self.outer_blur(body);
        self.compare([body; 2], Relation::Itself, Transform::identity(), outer_blur);
    }
}

/// Along these, the boxes of a plane of tilted wires do not overlap.
fn commonest_axes(daughters: &[&Placement]) -> Transform {
    let key =
        |it: &Placement| [it.frame.x_axis, it.frame.z_axis].map(|axis| axis.map(f64::to_bits));
    let mut counts = HashMap::<_, usize>::new();
    daughters.iter().for_each(|daughter| *counts.entry(key(daughter)).or_default() += 1);
    let commonest = daughters.iter().max_by_key(|daughter| counts[&key(daughter)]);
    let frame = commonest.map_or_else(Transform::identity, |daughter| daughter.frame);
    Transform { origin: Vector3::zeros(), ..frame }
}
