//! Solids of every kind, with the awkward ones among them, and random numbers to probe them with.

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

use navray_core::Random;
use navray_core::algebra::{Vector2, Vector3, direction};
use navray_geometry::Transform;
use navray_solids::solid::{Angles, Part, Radii, Section};
use navray_solids::{Bounds, Solid};

pub const ALL: Angles = Angles::ALL_PHI;

pub struct Dice(Random);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Random::new(seed, 0, 0))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.uniform_pair::<f64>()[0]
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.words()[0] as usize % count
    }

    pub fn direction(&mut self) -> Vector3<f64> {
        direction(self.between(0.0, TAU), self.between(-1.0, 1.0).acos())
    }

    pub fn point(&mut self, bounds: Bounds) -> Vector3<f64> {
        Vector3::from_fn(|axis, _| self.between(bounds.low[axis], bounds.high[axis]))
    }
}

pub fn xyz(x: f64, y: f64, z: f64) -> Vector3<f64> {
    Vector3::new(x, y, z)
}

pub fn radii(inner: f64, outer: f64) -> Radii {
    Radii { inner, outer }
}

pub fn angles(start: f64, width: f64) -> Angles {
    Angles { start, width }
}

pub fn points(flat: &[i32]) -> Vec<Vector2<f64>> {
    flat.chunks(2).map(|pair| Vector2::new(pair[0].into(), pair[1].into())).collect()
}

pub fn at(solid: Solid, x: f64, y: f64, z: f64) -> Part {
    Part { solid: Arc::new(solid), frame: Transform::at(xyz(x, y, z)) }
}

pub fn centred(solid: Solid) -> Part {
    at(solid, 0.0, 0.0, 0.0)
}

fn askew(solid: Solid) -> Part {
    let frame = Transform::new(xyz(7.0, -4.0, 5.0), xyz(1.0, 2.0, 3.0), xyz(2.0, -1.0, 1.0));
    Part { solid: Arc::new(solid), frame }
}

pub fn cuboid(x: f64, y: f64, z: f64) -> Solid {
    Solid::Box { half: xyz(x, y, z) }
}

pub fn tube(inner: f64, outer: f64, half_length: f64, phi: Angles) -> Solid {
    Solid::Tube { radii: radii(inner, outer), half_length, phi }
}

fn cone(low: Radii, high: Radii, half_length: f64, phi: Angles) -> Solid {
    Solid::Cone { low, high, half_length, phi }
}

fn sphere(inner: f64, outer: f64, phi: Angles, theta: Angles) -> Solid {
    Solid::Sphere { radii: radii(inner, outer), phi, theta }
}

pub fn orb(radius: f64) -> Solid {
    sphere(0.0, radius, ALL, Angles::ALL_THETA)
}

pub fn polycone(flat: &[i32], phi: Angles) -> Solid {
    Solid::Polycone { outline: points(flat), phi }
}

/// A smooth polycone of so many sections.
fn egg(sections: u32) -> Solid {
    let angles = (0..=sections).map(|section| PI * f64::from(section) / f64::from(sections));
    let point =
        |angle: f64| Vector2::new((45.0 * angle.sin() - 1e-9).max(0.0), -60.0 * angle.cos());
    Solid::Polycone { outline: angles.map(point).collect(), phi: ALL }
}

pub fn hexahedron(low: [i32; 8], high: [i32; 8]) -> Solid {
    let [low, high] = [low, high].map(|flat| points(&flat).try_into().unwrap());
    Solid::Hexahedron { low, high, half_length: 15.0 }
}

fn twisted_prism(low: [i32; 8], high: [i32; 8], twist: f64, drift: [f64; 2]) -> Solid {
    let [low, high] = [low, high].map(|flat| points(&flat).try_into().unwrap());
    Solid::TwistedPrism { low, high, half_length: 15.0, twist, drift: drift.into() }
}

pub fn prism(polygon: Vec<Vector2<f64>>) -> Solid {
    let sections = [-5.0, 5.0].map(|z| Section { z, offset: Vector2::zeros(), scale: 1.0 });
    Solid::Extrusion { polygon, sections: sections.into() }
}

fn scaled(solid: Solid, x: f64, y: f64, z: f64) -> Solid {
    Solid::Scaled { solid: Arc::new(solid), factors: xyz(x, y, z) }
}

/// A ring of 8 by 4 quadrilaterals.
pub fn ring_mesh() -> Solid {
    let vertex = |index: u32| {
        let (phi, psi) = (f64::from(index / 4) * TAU / 8.0, f64::from(index % 4) * FRAC_PI_2);
        let r = 20.0 + 8.0 * psi.cos();
        xyz(r * phi.cos(), r * phi.sin(), 8.0 * psi.sin())
    };
    let triangles = (0..32).flat_map(|a: u32| {
        let up = |index: u32| index / 4 * 4 + (index + 1) % 4;
        let b = (a + 4) % 32;
        [[a, b, up(b)], [a, up(b), up(a)]]
    });
    Solid::Tessellated { vertices: (0..32).map(vertex).collect(), triangles: triangles.collect() }
}

/// A solid, its name, and its volume where that has a closed form.
pub struct Exhibit {
    pub name: &'static str,
    pub solid: Arc<Solid>,
    pub volume: Option<f64>,
}

#[rustfmt::skip]
pub fn zoo() -> Vec<Exhibit> {
    let (narrow, wide) = (angles(0.3, 1.1), angles(-2.0, 4.5));
    let square = [-10, -10, -10, 10, 10, 10, 10, -10];
    let frustum = |low: f64, high: f64, length: f64| PI * length * (low * low + low * high + high * high) / 3.0;
    let ball = |radius: f64| 4.0 / 3.0 * PI * radius.powi(3);
    let torus = |inner, phi| Solid::Torus { radii: radii(inner, 8.0), swept_radius: 20.0, phi };
    let bulb = |low_z, high_z| Solid::Ellipsoid { semi_axes: xyz(127.0, 127.0, 95.0), low_z, high_z };
    let neck = polycone(&[42, -220, 42, -130, 80, -60, 0, -60, 0, -130, 0, -220], ALL);
    let cup = [0, -20, 20, -20, 20, -5, 25, -5, 30, 20, 22, 20, 12, 0, 15, -10, 0, -12];
    let comb = points(&[0, 0, 50, 0, 50, 30, 40, 30, 40, 10, 30, 10, 30, 30, 20, 30, 20, 10, 10, 10, 10, 30, 0, 30]);
    let sections = [(-20.0, 0.0, 1.0), (0.0, 8.0, 0.5), (5.0, 8.0, 0.5), (20.0, -5.0, 1.2)]
        .map(|(z, shift, scale)| Section { z, offset: Vector2::new(shift, -shift / 2.0), scale });
    let holes = (0..100).fold(cuboid(50.0, 50.0, 4.0), |plate, hole| {
        let [x, y] = [hole % 10, hole / 10].map(|step| f64::from(step) * 10.0 - 45.0);
        Solid::Subtraction([centred(plate), at(tube(0.0, 3.0, 4.0, ALL), x, y, 0.0)])
    });
    let beads = (0..27).map(|bead| {
        let [x, y, z] = [bead % 3, bead / 3 % 3, bead / 9].map(|step| f64::from(step) * 9.0);
        at(if bead % 2 == 0 { orb(6.0) } else { tube(1.0, 4.0, 5.0, wide) }, x, y, z)
    });
    vec![
        ("box", cuboid(10.0, 20.0, 30.0), Some(48_000.0)),
        ("film", cuboid(50.0, 50.0, 5e-5), None),
        ("rod", tube(0.0, 10.0, 20.0, ALL), Some(4000.0 * PI)),
        ("fibre", tube(0.0, 0.5, 1000.0, ALL), None),
        ("narrow tube", tube(5.0, 10.0, 20.0, narrow), Some(1500.0 * 1.1)),
        ("wide tube", tube(0.0, 10.0, 20.0, wide), Some(2000.0 * 4.5)),
        ("half tube", tube(5.0, 10.0, 20.0, angles(FRAC_PI_2, PI)), Some(1500.0 * PI)),
        ("cut tube", Solid::CutTube { radii: radii(4.0, 10.0), half_length: 20.0, phi: wide, low: xyz(0.0, -0.7, -0.71), high: xyz(1.4, 0.3, 1.4) }, None),
        ("pointed cone", cone(radii(0.0, 20.0), radii(0.0, 0.0), 15.0, ALL), Some(frustum(20.0, 0.0, 30.0))),
        ("hollow cone", cone(radii(0.0, 10.0), radii(15.0, 20.0), 15.0, wide), Some((frustum(10.0, 20.0, 30.0) - frustum(0.0, 15.0, 30.0)) * 4.5 / TAU)),
        ("flat cone", cone(radii(0.0, 1.0), radii(0.0, 100.0), 0.01, ALL), None),
        ("orb", orb(3000.0), Some(ball(3000.0))),
        ("shell", sphere(1450.0, 1500.0, ALL, Angles::ALL_THETA), Some(ball(1500.0) - ball(1450.0))),
        ("dome", sphere(10.0, 20.0, ALL, angles(0.0, FRAC_PI_2)), Some(7.0 * ball(10.0) / 2.0)),
        ("belt", sphere(0.0, 20.0, wide, angles(0.5, 2.0)), Some(8000.0 / 3.0 * 4.5 * (0.5f64.cos() - 2.5f64.cos()))),
        ("low belt", sphere(5.0, 20.0, narrow, angles(2.0, 9.0)), Some(7875.0 / 3.0 * 1.1 * (2f64.cos() + 1.0))),
        ("nearly a dome", sphere(0.0, 20.0, ALL, angles(0.0, FRAC_PI_2 + 3.673205e-6)), Some(ball(20.0) / 2.0)),
        ("ellipsoid", Solid::Ellipsoid { semi_axes: xyz(10.0, 20.0, 30.0), low_z: -30.0, high_z: 99.0 }, Some(6.0 * ball(10.0))),
        ("cap", bulb(0.0, 95.0), Some(ball(127.0) * 95.0 / 254.0)),
        ("slice", bulb(-80.0, -20.0), None),
        ("elliptical tube", Solid::EllipticalTube { semi_axes: Vector2::new(5.0, 20.0), half_length: 10.0 }, Some(2000.0 * PI)),
        ("elliptical cone", Solid::EllipticalCone { slopes: Vector2::new(0.5, 2.0), apex: 10.0, half_length: 25.0 }, Some(frustum(20.0, 0.0, 20.0))),
        ("paraboloid", Solid::Paraboloid { low_radius: 0.0, high_radius: 20.0, half_length: 15.0 }, Some(6000.0 * PI)),
        ("hyperboloid", Solid::Hyperboloid { radii: radii(5.0, 10.0), inner_stereo: 0.3, outer_stereo: 0.7, half_length: 15.0 }, Some(2250.0 * PI * (1.0 + 0.7f64.tan().powi(2) - 0.3f64.tan().powi(2)))),
        ("waisted hyperboloid", Solid::Hyperboloid { radii: radii(0.0, 10.0), inner_stereo: 0.5, outer_stereo: 0.0, half_length: 15.0 }, None),
        ("torus", torus(0.0, ALL), Some(TAU * 20.0 * PI * 64.0)),
        ("hollow torus", torus(4.0, wide), Some(4.5 * 20.0 * PI * 48.0)),
        ("trapezoid", hexahedron(square, [0, -5, 0, 5, 10, 5, 10, -5]), Some(7000.0)),
        ("pyramid", hexahedron(square, [3, 4, 3, 4, 3, 4, 3, 4]), Some(4000.0)),
        ("twisted", hexahedron(square, [-14, -4, -4, 14, 14, 4, 4, -14]), None),
        ("twisted wedge", hexahedron([10, -10, 10, 10, -10, 10, -10, -10], [8, 2, 8, 2, -8, -2, -8, -2]), None),
        ("twisted box", twisted_prism(square, square, 1.5, [0.0, 0.0]), Some(12_000.0)),
        ("twisted trapezoid", twisted_prism([-20, -5, -8, 5, 12, 5, 16, -5], [-16, -10, 8, 10, 12, 10, 20, -10], -0.9, [0.3, -0.5]), None),
        ("twisted cell", Solid::TwistedTube { radii: radii(10.0, 20.0), low_z: -9.0, high_z: 15.0, width: 1.2, kappa: 0.05 }, Some(0.6 * 300.0 * (24.0 + 0.0025 * 4104.0 / 3.0))),
        ("wide twisted tube", Solid::TwistedTube { radii: radii(0.0, 20.0), low_z: -15.0, high_z: 15.0, width: 4.5, kappa: -0.03 }, None),
        ("tetrahedron", Solid::Tetrahedron { corners: [xyz(0.0, 0.0, 0.0), xyz(30.0, 0.0, 0.0), xyz(5.0, 20.0, 0.0), xyz(9.0, 7.0, -10.0)] }, Some(1000.0)),
        ("neck", neck.clone(), Some(frustum(42.0, 42.0, 90.0) + frustum(42.0, 80.0, 70.0))),
        ("cup", polycone(&cup, wide), None),
        ("pagoda", polycone(&[0, -20, 15, -20, 20, -12, 8, -12, 8, -5, 18, -5, 18, 0, 6, 4, 12, 9, 0, 20], ALL), None),
        ("nozzle", polycone(&[9, -20, 20, -10, 14, 0, 25, 0, 22, 12, 16, 20, 12, 20, 10, 8, 4, 8, 7, -4], ALL), None),
        ("goblet", polycone(&[0, -20, 14, -20, 3, -16, 3, -4, 15, 4, 17, 20, 15, 20, 13, 6, 5, 2, 0, 2], wide), None),
        ("askew pagoda", Solid::Union(vec![askew(polycone(&[0, -9, 9, -6, 12, -3, 7, -3, 9, 2, 9, 5, 4, 8, 0, 8], ALL))]), None),
        ("egg", egg(100), None),
        ("hourglass", polycone(&[10, -10, 0, 0, 0, 5, 10, 15, 0, 15, 0, -10], ALL), Some(2.0 * frustum(10.0, 0.0, 10.0))),
        ("two rings on a skin", polycone(&[20, 0, 20, 30, 10, 30, 20, 20, 20, 10, 10, 10, 10, 0], ALL), None),
        ("hexagon", Solid::Polyhedra { outline: points(&[0, -9, 10, -9, 10, 9, 0, 9]), sides: 6, phi: ALL }, Some(3600.0 * 3f64.sqrt())),
        ("faceted cup", Solid::Polyhedra { outline: points(&cup), sides: 5, phi: wide }, None),
        ("one side", Solid::Polyhedra { outline: points(&[5, -9, 10, -9, 20, 9, 5, 9]), sides: 1, phi: narrow }, None),
        ("comb", prism(comb.clone()), Some(11_000.0)),
        ("frame", prism(points(&[0, 0, 30, 0, 30, 30, 0, 30, 0, 0, 10, 10, 10, 20, 20, 20, 20, 10, 10, 10])), Some(8000.0)),
        ("bent comb", Solid::Extrusion { polygon: comb, sections: sections.into() }, None),
        ("mesh", ring_mesh(), Some(8.0 * 20.0 * 128.0 * (TAU / 8.0).sin())),
        ("mirrored mesh", scaled(Solid::Union(vec![askew(ring_mesh())]), 1.0, -1.0, 1.0), None),
        ("scaled cone", scaled(cone(radii(2.0, 10.0), radii(5.0, 20.0), 15.0, wide), -2.0, 0.7, -1.5), None),
        ("scaled torus", scaled(torus(0.0, ALL), 1.5, 1.0, -0.8), Some(1.2 * TAU * 20.0 * PI * 64.0)),
        ("sheared rod", scaled(Solid::Union(vec![askew(tube(0.0, 10.0, 20.0, ALL))]), 1.5, 1.0, 0.8), Some(4800.0 * PI)),
        ("photomultiplier", Solid::Union(vec![centred(bulb(-95.0, 95.0)), centred(neck)]), None),
        ("lens", Solid::Intersection([at(orb(50.0), 0.0, 0.0, 40.0), at(orb(50.0), 0.0, 0.0, -40.0)]), Some(2.0 * PI * 100.0 * 140.0 / 3.0)),
        ("gouged box", Solid::Subtraction([centred(cuboid(15.0, 15.0, 15.0)), askew(Solid::Subtraction([centred(torus(0.0, ALL)), askew(cuboid(9.0, 9.0, 30.0))]))]), None),
        ("distant bead", Solid::Union(vec![at(orb(1.0), 900.0, -700.0, 400.0)]), Some(ball(1.0))),
        ("abutting boxes", Solid::Union(vec![at(cuboid(10.0, 10.0, 10.0), -10.0, 0.0, 0.0), at(cuboid(7.0, 10.0, 5.0), 7.0, 0.0, 0.0)]), Some(10_800.0)),
        ("plate with flush holes", holes, Some(80_000.0 - 7200.0 * PI)),
        ("beads", Solid::Union(beads.collect()), None),
    ]
    .into_iter()
    .map(|(name, solid, volume)| Exhibit { name, solid: Arc::new(solid), volume })
    .collect()
}

/// A polygon on a grid, so that many of its edges are parallel or in line. It begins as a random
/// tour, whose crossings are then undone.
pub fn random_polygon(dice: &mut Dice) -> Vec<Vector2<f64>> {
    let count = 4 + dice.below(20);
    let flat: Vec<_> = (0..2 * count).map(|_| dice.below(12) as i32 * 3).collect();
    let mut tour = points(&flat);
    let gap = |a: Vector2<f64>, b: Vector2<f64>| (a.x - b.x).hypot(a.y - b.y);
    while let Some((i, j)) = (0..count).flat_map(|j| (0..j).map(move |i| (i, j))).find(|&(i, j)| {
        let [a, b, c, d] = [i, i + 1, j, (j + 1) % count].map(|index| tour[index]);
        gap(a, c) + gap(b, d) < gap(a, b) + gap(c, d) - 1e-9
    }) {
        tour[i + 1..=j].reverse();
    }
    tour
}

/// The outline of a polycone that is given by planes, with steps, bores and stretches on the axis.
pub fn random_planes(dice: &mut Dice) -> Vec<Vector2<f64>> {
    let (mut outer, mut inner, mut z) = (Vec::new(), Vec::new(), -20.0);
    let (is_bored, mut was_step) = (dice.below(3) > 0, true);
    for _ in 0..6 + dice.below(20) {
        let bore = if is_bored { dice.below(4) as f64 * 3.0 } else { 0.0 };
        inner.push(Vector2::new(bore, z));
        outer.push(Vector2::new(10.0 + dice.below(4) as f64 * 5.0, z));
        was_step = !was_step && dice.below(3) == 0;
        z += if was_step { 0.0 } else { [0.25, 3.0, 7.0][dice.below(3)] };
    }
    outer.into_iter().chain(inner.into_iter().rev()).collect()
}

/// A tree of booleans over the zoo's smaller solids.
pub fn random_boolean(dice: &mut Dice, stock: &[Arc<Solid>], levels: u32) -> Arc<Solid> {
    if levels == 0 {
        return stock[dice.below(stock.len())].clone();
    }
    let parts = [(); 2].map(|()| {
        let frame = Transform::new(dice.direction() * 4.0, dice.direction(), dice.direction());
        Part { solid: random_boolean(dice, stock, levels - 1), frame }
    });
    Arc::new(match dice.below(5) {
        0..=2 => Solid::Union(parts.into()),
        3 => Solid::Intersection(parts),
        _ => Solid::Subtraction(parts),
    })
}

/// A count of trials, times `NAVRAY_TRIALS` for a longer search.
pub fn scale(trials: usize) -> usize {
    trials * std::env::var("NAVRAY_TRIALS").map_or(1, |factor| factor.parse().unwrap())
}
