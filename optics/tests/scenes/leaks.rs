//! No photon leaves a closed mesh, though aimed at its edges and corners.

use navray_core::algebra::{Matrix3, Vector3, add_scaled, cast, dot, unit};
use navray_core::{Random, Real};
use navray_device::Device;
use navray_navigation::{Actor, Status, propagate};
use navray_optics::navigator::Navigable;
use navray_optics::scene::{Affine, Assembly, Mesh, Part, Sides};
use navray_optics::{Boundary, Flag, Photon, Straight};
use navray_solids::mesh::Workspace;
use rayon::prelude::*;

const INSIDE: u32 = 1;
const STEPS: u32 = 6;

type Corners = [Vector3<f64>; 3];

/// Turns a photon back at every face: as a mirror, or toward another edge or corner. Some steps end
/// early, and turn it in the bulk.
struct Tormentor<'a> {
    triangles: &'a [Corners],
    steps: u32,
    has_leaked: bool,
}

impl Tormentor<'_> {
    fn aim<R: Real>(&self, from: Vector3<f64>, random: &mut Random) -> Vector3<R> {
        let [which, corner, kind, _] = random.words().map(|word| word as usize);
        let corners = self.triangles[which % self.triangles.len()];
        let (a, b) = (corners[corner % 3], corners[(corner % 3 + 1) % 3]);
        let along = [0.0, 0.5, random.uniform_pair()[0]][kind % 3];
        cast(unit(a + (b - a) * along - from))
    }
}

impl<R: Real> Actor<R, Photon<R>> for Tormentor<'_> {
    fn before_step(&mut self, photon: &mut Photon<R>) {
        self.has_leaked |= photon.material() != INSIDE;
        self.steps += 1;
        if self.steps > STEPS {
            photon.end(Flag::BulkAbsorbed, Status::Stopped);
        } else if photon.random.words()[0].is_multiple_of(8) {
            let [share, _] = photon.random.uniform_pair::<R>();
            photon.limit_step(share * share * share * R::of(100.0));
        }
    }

    fn at_surface(&mut self, photon: &mut Photon<R>, boundary: &Boundary<R>) {
        let aimed = self.aim(photon.position(), &mut photon.random);
        let cosine = dot(photon.direction, boundary.normal);
        let mirrored = add_scaled(photon.direction, -R::TWO * cosine, boundary.normal);
        let takes_aim =
            photon.random.words()[0].is_multiple_of(2) && dot(aimed, boundary.normal) < R::ZERO;
        photon.direction = if takes_aim { aimed } else { mirrored };
    }
}

/// A ball with every vertex at its own height, so that many edges are seen from inside as ridges.
fn crumpled(ball: &Mesh) -> Mesh {
    let mut random = Random::new(8, 0, 0);
    let raised =
        |vertex: &Vector3<f64>| (vertex * (1.0 + random.uniform_pair::<f64>()[0] / 2.0)).into();
    Mesh::new(&ball.vertices().iter().map(raised).collect::<Vec<_>>(), ball.triangles()).unwrap()
}

/// Along no axis and 37 m from the origin, so that every coordinate rounds.
fn far_and_mirrored() -> Affine {
    let matrix = Matrix3::new(0.36, 0.48, -0.8, 0.8, -0.6, 0.0, 0.48, 0.64, 0.6);
    Affine { matrix, origin: Vector3::new(3e4, -2e4, 1e4) }
}

/// Bodies that hold the middle quarter of their boxes.
fn bodies() -> Vec<(Mesh, Affine)> {
    let (home, far) = (Vector3::zeros(), far_and_mirrored());
    // Its faces meet at under 2°.
    let wedge = Matrix3::new(1.0, 1.0, 0.0, 0.0, 0.03, 0.0, 0.0, 0.0, 1.0);
    let (cube, ball) = (Mesh::cuboid([50.0; 3]).unwrap(), Mesh::sphere(50.0, 24).unwrap());
    vec![
        (cube.clone(), Affine::at(home)),
        (crumpled(&ball), Affine::at(home)),
        (ball, Affine { matrix: far.matrix * 3.0, ..far }),
        (cube, Affine { matrix: far.matrix * wedge, ..far }),
        (Mesh::cuboid([500.0, 500.0, 5e-5]).unwrap(), far),
    ]
}

/// How many of `count` photons leak, of those shared among the bodies.
fn leaks<R: Real>(count: u64) -> usize {
    let in_body = |(mesh, frame): (Mesh, Affine)| {
        let triangles: Vec<Corners> = (0..mesh.triangles().len())
            .map(|at| mesh.corners(at).map(|corner| frame.apply(corner)))
            .collect();
        let half = mesh.bounds().high;
        let part = Part::new("body", mesh, Sides::new(INSIDE, 0)).placed([frame]);
        let meshes = Assembly::new(vec![part]).unwrap().upload(&Device::cpu(1).unwrap()).unwrap();
        let meshes = meshes.view();
        let leaks = |workspace: &mut Workspace, item: u64| {
            let mut random = Random::new(7, 0, item);
            // From the very centre, ties are exact.
            let spread = [0.0, 0.5][item as usize % 2];
            let start = frame
                .apply(half.map(|half| spread * half * (random.uniform_pair::<f64>()[0] - 0.5)));
            let mut actor = Tormentor { triangles: &triangles, steps: 0, has_leaked: false };
            let direction = actor.aim(start, &mut random);
            let mut photon = Photon::new(Flag::Torch, start, direction, direction, R::ONE, random);
            propagate(&mut photon, &Straight, &mut meshes.navigator(workspace), &mut actor);
            usize::from(actor.has_leaked || photon.status() != Status::Stopped)
        };
        (0..count / bodies().len() as u64)
            .into_par_iter()
            .map_init(Workspace::new, leaks)
            .sum::<usize>()
    };
    bodies().into_iter().map(in_body).sum()
}

/// Ends a photon's first step after `length` mm, and the photon after it.
struct Halt<R> {
    length: R,
    steps: u32,
}

impl<R: Real> Actor<R, Photon<R>> for Halt<R> {
    fn before_step(&mut self, photon: &mut Photon<R>) {
        self.steps += 1;
        match self.steps {
            1 => photon.limit_step(self.length),
            _ => photon.end(Flag::BulkAbsorbed, Status::Stopped),
        }
    }

    fn at_surface(&mut self, photon: &mut Photon<R>, _boundary: &Boundary<R>) {
        photon.end(Flag::BulkAbsorbed, Status::Stopped);
    }
}

/// How many photons leak that skim a cube's face and stop just before they would meet it.
fn leaks_when_skimming<R: Real>() -> usize {
    let frame @ Affine { matrix, .. } = far_and_mirrored();
    let cube = Part::new("cube", Mesh::cuboid([50.0; 3]).unwrap(), Sides::new(INSIDE, 0));
    let meshes = Assembly::new(vec![cube.placed([frame])]).unwrap();
    let meshes = meshes.upload(&Device::cpu(1).unwrap()).unwrap();
    let (meshes, mut workspace) = (meshes.view(), Workspace::new());
    let leaks = |&item: &u64| {
        let mut random = Random::new(9, 0, item);
        let ([turn, slope], [shortfall, _]) = (random.uniform_pair::<f64>(), random.uniform_pair());
        let (slope, shortfall) = (1e-10_f64.powf(slope.sqrt()), 1e-12_f64.powf(shortfall));
        let direction = cast::<f64, R>(matrix * unit(Vector3::new(slope, turn.cos(), turn.sin())));
        let start = frame.apply(Vector3::new(50.0 - 20.0 * slope, 0.0, 0.0));
        let length =
            meshes.first_hit(&mut workspace, start, direction).distance * (1.0 - shortfall);
        let mut photon = Photon::new(Flag::Torch, start, direction, direction, R::ONE, random);
        let mut actor = Halt { length: R::of(length), steps: 0 };
        propagate(&mut photon, &Straight, &mut meshes.navigator(&mut workspace), &mut actor);
        photon.status() != Status::Stopped
    };
    (0..20_000).filter(leaks).count()
}

#[test]
fn no_photon_leaks_that_stops_while_it_skims_a_face() {
    assert_eq!((leaks_when_skimming::<f32>(), leaks_when_skimming::<f64>()), (0, 0));
}

#[test]
fn no_photon_leaks() {
    assert_eq!((leaks::<f32>(25_000), leaks::<f64>(25_000)), (0, 0));
}

#[test]
#[ignore = "takes minutes; LEAKS=1 scripts/validate-large runs it"]
fn none_of_ten_million_photons_leaks() {
    assert_eq!((leaks::<f32>(10_000_000), leaks::<f64>(10_000_000)), (0, 0));
}
