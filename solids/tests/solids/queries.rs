//! `distance`, `nearest` and `bounds` against the oracle and closed forms.

use std::sync::Arc;

use navray_core::Real;
use navray_core::algebra::{Vector3, cast, norm};
use navray_geometry::Transform;
use navray_solids::csg::{Face, SolidRef, SolidTable};
use navray_solids::solid::Part;
use navray_solids::{Bounds, Solid};

use crate::oracle::holds;
use crate::zoo::*;

/// One solid in one precision, asked in `f64`.
struct Probe<R: Real> {
    name: String,
    solid: Arc<Solid>,
    table: SolidTable<R>,
    entry: SolidRef,
    /// A little more than the solid's bounds.
    room: Bounds,
}

impl<R: Real> Probe<R> {
    fn new(name: &str, solid: &Arc<Solid>) -> Self {
        let mut table = SolidTable::default();
        let entry = table.add(solid).unwrap_or_else(|error| panic!("{name}: {error}"));
        let Bounds { low, high } = solid.bounds();
        let room = Bounds { low: low - 0.1 * (high - low), high: high + 0.1 * (high - low) };
        let name = format!("{name} in {:?}", R::PRECISION);
        Self { name, solid: solid.clone(), table, entry, room }
    }

    #[inline(never)]
    fn distance(&self, origin: Vector3<f64>, direction: Vector3<f64>, inside: bool) -> f64 {
        let (solids, origin, direction) = (self.table.view(), cast(origin), cast(direction));
        let distance = if self.table.has_rare() {
            solids.distance::<true>(self.entry, origin, direction, inside, R::INFINITY)
        } else {
            solids.distance::<false>(self.entry, origin, direction, inside, R::INFINITY)
        };
        distance.to_f64()
    }

    #[inline(never)]
    fn nearest(&self, point: Vector3<f64>) -> Face<f64> {
        let Face { distance, normal, blur, alone } = if self.table.has_rare() {
            self.table.view().nearest::<true>(self.entry, cast(point))
        } else {
            self.table.view().nearest::<false>(self.entry, cast(point))
        };
        Face { distance: distance.to_f64(), normal: cast(normal), blur: blur.to_f64(), alone }
    }

    /// Each stretch of a ray: its two ends, and whether it is inside.
    fn stretches(&self, origin: Vector3<f64>, direction: Vector3<f64>) -> Vec<(f64, f64, bool)> {
        let (mut stretches, mut from) = (Vec::new(), 0.0);
        let mut inside = self.nearest(origin).distance <= 0.0;
        while from < f64::INFINITY {
            let to = from + self.distance(origin + from * direction, direction, inside);
            stretches.push((from, to, inside));
            assert!(stretches.len() < 2000, "{}: stuck, {origin:?} {direction:?}", self.name);
            (from, inside) = (to + self.rounding() / 8.0, !inside);
        }
        assert!(inside, "{}: a ray never leaves, {origin:?} {direction:?}", self.name);
        stretches
    }

    fn rounding(&self) -> f64 {
        32.0 * R::EPSILON.to_f64() * self.room.reach() + 1e-9
    }

    /// Half of all rays run along an axis or a diagonal, or in a plane of symmetry.
    fn ray(&self, dice: &mut Dice) -> (Vector3<f64>, Vector3<f64>) {
        let (mut origin, mut direction) = (dice.point(self.room), dice.direction());
        match dice.below(6) {
            0 => direction = direction.map(|part| (1.8 * part).trunc()),
            1 => {
                direction =
                    self.room.centre() + self.room.size().component_mul(&direction) / 9.0 - origin
            }
            2 => {
                let axis = dice.below(3);
                (origin[axis], direction[axis]) = (1e-3 * self.room.size()[axis], 0.0);
            }
            _ => {}
        }
        (cast(cast::<f64, R>(origin)), direction / norm(direction))
    }

    fn check_points(&self, dice: &mut Dice) {
        let (point, name) = (cast(cast::<f64, R>(dice.point(self.room))), &self.name);
        let (face, inside) = (self.nearest(point), holds(&self.solid, point));
        assert!((norm(face.normal) - 1.0).abs() < 1e-6, "{name}: {point:?} {face:?}");
        if face.distance.abs() > face.blur {
            assert_eq!(face.distance < 0.0, inside, "{name}: {point:?} {face:?}");
            let near = point + 0.6 * face.distance * dice.direction();
            assert_eq!(holds(&self.solid, near), inside, "{name}: too far, {point:?} {face:?}");
        }
        let bounds = self.solid.bounds();
        assert!(!inside || bounds.union(Bounds::around([point])) == bounds, "{name}: {point:?}");
    }

    /// Returns how many lone faces the ray met.
    fn check_ray(&self, dice: &mut Dice) -> usize {
        let ((origin, direction), name) = (self.ray(dice), &self.name);
        let mut lone_faces = 0;
        for (from, to, inside) in self.stretches(origin, direction) {
            let end = to.min(from + self.room.size().sum());
            let point = origin + dice.between(from, end) * direction;
            if self.nearest(point).distance.abs() > self.rounding() {
                let place = format!("{name}: {origin:?} {direction:?}, {from} to {to}");
                assert_eq!(holds(&self.solid, point), inside, "{place}");
            }
            if to > from && to < f64::INFINITY {
                lone_faces += usize::from(self.check_face(origin + to * direction, dice));
            }
        }
        lone_faces
    }

    /// A point one blur from a lone face is on that side of it, for both queries and in truth.
    fn check_face(&self, stop: Vector3<f64>, dice: &mut Dice) -> bool {
        let (face, name) = (self.nearest(stop), &self.name);
        assert!(face.distance.abs() <= self.rounding(), "{name}: {stop:?} is off {face:?}");
        assert!(face.blur <= 4.0 * self.rounding(), "{name}: {stop:?} {face:?}");
        for side in [-1.0, 1.0].into_iter().filter(|_| face.alone) {
            let point = stop + (side * face.blur - face.distance) * face.normal;
            let (inside, place) = (side < 0.0, format!("{name}: {point:?}, by {face:?}"));
            assert_eq!(self.nearest(point).distance < 0.0, inside, "{place}");
            assert_eq!(holds(&self.solid, point), inside, "{place}");
            let any = dice.direction();
            let grazing = any - face.normal * any.dot(&face.normal) * dice.between(0.999, 1.001);
            for direction in [any, grazing / norm(grazing)] {
                assert!(self.distance(point, direction, inside) > 0.0, "{place} {direction:?}");
            }
        }
        face.alone
    }

    fn check(&self, rays: usize) -> usize {
        let mut dice = Dice::new(1);
        (0..rays).for_each(|_| self.check_points(&mut dice));
        (0..rays).map(|_| self.check_ray(&mut dice)).sum()
    }
}

fn check(name: &str, solid: &Arc<Solid>, rays: usize) -> usize {
    Probe::<f64>::new(name, solid).check(rays).min(Probe::<f32>::new(name, solid).check(rays))
}

#[test]
fn every_kind_agrees_with_its_definition() {
    for Exhibit { name, solid, .. } in zoo() {
        let lone_faces = check(name, &solid, scale(300));
        assert!(lone_faces > 30, "{name}: only {lone_faces} faces were met");
    }
}

#[test]
fn random_outlines_agree_with_their_definitions() {
    let mut dice = Dice::new(2);
    for _ in 0..scale(100) {
        let outline = random_polygon(&mut dice);
        let phi = angles(dice.between(-7.0, 7.0), dice.between(0.5, 7.0).min(ALL.width));
        let solid = match dice.below(3) {
            0 => prism(outline),
            1 => Solid::Polycone { outline, phi },
            _ => Solid::Polyhedra { outline, sides: 3 + dice.below(5) as u32, phi },
        };
        check(&format!("{solid:?}"), &Arc::new(solid), 40);
    }
}

#[test]
fn random_polycones_of_many_planes_agree_with_their_definitions() {
    let mut dice = Dice::new(9);
    for _ in 0..scale(100) {
        let solid = Solid::Polycone { outline: random_planes(&mut dice), phi: ALL };
        check(&format!("{solid:?}"), &Arc::new(solid), 40);
    }
}

#[test]
fn a_level_ray_finds_no_seam_between_sections_and_is_inside_within_a_step() {
    let outline =
        [20, -9, 22, -5, 20, 0, 30, 0, 28, 4, 30, 9, 5, 9, 6, 4, 5, 0, 8, 0, 7, -5, 8, -9];
    let probe = Probe::<f32>::new("", &Arc::new(polycone(&outline, ALL)));
    for (z, bore, rim) in [(-5.0, 7.0, 22.0), (0.0, 5.0, 30.0), (4.0, 6.0, 28.0), (9.0, 5.0, 30.0)]
    {
        let from = |x, inside| probe.distance(xyz(x, 0.0, z), Vector3::x(), inside) + x;
        for (found, wanted) in
            [(from(-40.0, false), -rim), (from(0.0, false), bore), (from(10.0, true), rim)]
        {
            assert!((found - wanted).abs() < 1e-4, "at {z}: {found}, but {wanted}");
        }
    }
}

#[test]
fn random_booleans_agree_with_their_definitions() {
    let is_stout = |solid: &Arc<Solid>| solid.bounds().reach() < 40.0;
    let stock: Vec<_> = zoo().into_iter().map(|exhibit| exhibit.solid).filter(is_stout).collect();
    let mut lone_faces = 0;
    for seed in 0..scale(60) as u64 {
        let solid = random_boolean(&mut Dice::new(seed), &stock, 1 + seed as u32 % 6);
        if !solid.bounds().is_empty() {
            lone_faces += check(&format!("boolean {seed}"), &solid, 30);
        }
    }
    assert!(lone_faces > 500, "{lone_faces}");
}

/// The chords through a grid of 48² lines, each at a random place in its cell, sum to the volume.
#[test]
fn chords_add_up_to_closed_form_volumes() {
    let mut dice = Dice::new(3);
    for Exhibit { name, solid, volume } in zoo() {
        let Some(volume) = volume else { continue };
        let (probe, bounds) = (Probe::<f32>::new(name, &solid), solid.bounds());
        let cell = bounds.size() / 48.0;
        let chords = (0..48 * 48).flat_map(|line| {
            let [y, z] =
                [line % 48, line / 48].map(|step| f64::from(step) + dice.between(0.0, 1.0));
            probe.stretches(bounds.low + xyz(-1.0, y, z).component_mul(&cell), Vector3::x())
        });
        let sum: f64 = chords.filter(|chord| chord.2).map(|(from, to, _)| to - from).sum();
        // A few hundred cells lie on an outline, and each errs by about 1/4000.
        let ratio = sum * cell.y * cell.z / volume;
        assert!((ratio - 1.0).abs() < 0.015, "{name}: {ratio}");
    }
}

#[test]
fn the_bounds_of_a_plain_solid_touch_it() {
    let mut dice = Dice::new(4);
    let plain = ["union", "intersection", "subtraction", "scaled solid"];
    for Exhibit { name, solid, .. } in zoo() {
        if !plain.contains(&solid.kind_name()) {
            let probe = Probe::<f64>::new(name, &solid);
            let mut found = Bounds::EMPTY;
            for _ in 0..1000 {
                let (origin, direction) = probe.ray(&mut dice);
                let exits = probe.stretches(origin, direction).into_iter().filter(|part| part.2);
                found = found.union(Bounds::around(exits.map(|part| origin + part.1 * direction)));
            }
            let shares = found.size().component_div(&solid.bounds().size());
            assert!(shares.min() > 0.8, "{name}: {shares:?}");
        }
    }
}

#[test]
fn a_ray_within_a_face_is_inside() {
    let bored =
        Solid::Subtraction([centred(cuboid(9.0, 9.0, 5.0)), centred(cuboid(2.0, 2.0, 9.0))]);
    let cases = [(cuboid(2.0, 3.0, 5.0), 2.0), (tube(2.0, 4.0, 5.0, ALL), 2.0), (bored, -2.0)];
    for (solid, x) in cases.into_iter().chain([(prism(points(&[2, -3, 2, 3, -4, 0])), 2.0)]) {
        let probe = Probe::<f32>::new("", &Arc::new(solid));
        assert_eq!(probe.distance(xyz(x, 0.0, -8.0), Vector3::z(), false), 3.0);
        assert_eq!(probe.distance(xyz(x, 0.0, 0.0), Vector3::z(), true), 5.0);
        assert_eq!(probe.distance(xyz(x, 0.0, 0.0), Vector3::z(), false), 0.0);
    }
}

#[test]
fn cones_are_met_along_the_axis_and_along_a_generator() {
    let probe = Probe::<f32>::new("", &Arc::new(polycone(&[0, 0, 8, 0, 0, 8], ALL)));
    assert_eq!(probe.distance(xyz(0.0, 0.0, 20.0), -Vector3::z(), false), 12.0);
    assert_eq!(probe.distance(xyz(0.0, 0.0, 1.0), Vector3::z(), true), 7.0);
    assert_eq!(probe.distance(xyz(0.0, 0.0, 4.0), xyz(-1.0, 0.0, 1.0), true), 2.0);
    assert_eq!(probe.distance(xyz(0.0, 0.0, 9.0), xyz(1.0, 0.0, -1.0), false), f64::INFINITY);
}

#[test]
fn an_apex_is_met_by_a_ray_that_nearly_follows_a_generator() {
    let probe = Probe::<f32>::new("", &Arc::new(polycone(&[0, -20, 20, -20, 0, 0], ALL)));
    for slope in [0.9, 0.99, 0.999] {
        let way = xyz(0.6 * slope, 0.8 * slope, 1.0);
        let distance = probe.distance(-16.0 * way, way, true);
        assert!((distance - 16.0).abs() < 1e-5, "{slope}: {distance}");
    }
}

#[test]
fn a_small_part_is_met_exactly_from_afar() {
    let probe = Probe::<f32>::new("", &Arc::new(orb(1.0)));
    let distance = probe.distance(xyz(-5000.0, 0.6, 0.0), Vector3::x(), false);
    assert!((distance - 4999.2).abs() < 1e-3, "{distance}");
    assert_eq!(probe.distance(xyz(-5000.0, 1.001, 0.0), Vector3::x(), false), f64::INFINITY);
}

#[test]
fn a_thin_film_has_a_thinner_blur() {
    let probe = Probe::<f32>::new("", &Arc::new(cuboid(50.0, 50.0, 5e-5)));
    let face = probe.nearest(xyz(40.0, -30.0, 5e-5));
    assert!(face.alone && face.blur < 1e-9 && face.normal == Vector3::z(), "{face:?}");
}

#[test]
fn edges_and_flush_faces_are_not_alone_but_sections_have_no_seams() {
    let face = |solid, point| Probe::<f32>::new("", &Arc::new(solid)).nearest(point);
    let notch = [centred(cuboid(9.0, 9.0, 5.0)), at(cuboid(2.0, 2.0, 2.0), 0.0, 0.0, 3.0)];
    assert!(!face(Solid::Subtraction(notch), xyz(1.0, 0.0, 5.0)).alone);
    assert!(!face(tube(0.0, 4.0, 5.0, ALL), xyz(4.0, 0.0, 5.0)).alone);
    let steps = polycone(&[0, -9, 4, -9, 4, 0, 8, 0, 8, 9, 0, 9], ALL);
    assert_eq!(face(steps, xyz(1.0, 0.0, 0.0)).distance, -3.0);
}

#[test]
fn a_limit_hides_what_lies_beyond_it() {
    let mut table = SolidTable::<f64>::default();
    let ball = table.add(&Arc::new(orb(2.0))).unwrap();
    let within = |limit| {
        table.view().distance::<false>(ball, xyz(-5.0, 0.0, 0.0), Vector3::x(), false, limit)
    };
    assert_eq!([within(3.1), within(2.9)], [3.0, f64::INFINITY]);
}

#[test]
fn a_shared_solid_is_stored_once() {
    let (mut table, ball) = (SolidTable::<f32>::default(), Arc::new(orb(2.0)));
    assert_eq!(table.add(&ball), table.add(&ball));
    assert_ne!(table.add(&ball), table.add(&Arc::new(orb(2.0))));
    assert!(!table.has_rare());
    table.add(&Arc::new(ring_mesh())).unwrap();
    assert!(table.has_rare());
}

#[test]
fn long_chains_of_booleans_fit_a_threads_stack() {
    for (length, alternate) in [(1500, false), (490, true)] {
        let mut solid = Arc::new(cuboid(5000.0, 1.0, 1.0));
        for link in 0..length {
            let bead = at(orb(0.5), 2.0 * f64::from(link), 1.0, 0.0);
            let parts = [Part { solid, frame: Transform::identity() }, bead];
            let adds = alternate && link % 2 == 1;
            solid =
                Arc::new(if adds { Solid::Union(parts.into()) } else { Solid::Subtraction(parts) });
        }
        let probe = Probe::<f32>::new("chain", &solid);
        assert_eq!(probe.distance(xyz(400.0, 0.0, 0.0), Vector3::y(), true), 0.5);
    }
}
