//! Finds the form of a volume from its portals.

use navray_core::algebra::{Vector3, cross, dot, perp, perp_squared, unit};

use super::{GeometryError, GeometryFault, Surface, Volume, cell};
use crate::kernel::shape::{ConcentricCylinder, Ring};
use crate::kernel::transform::Transform;

/// The form that a volume's portals give it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Enclosure {
    /// A tube around the z axis, which is the fastest to navigate.
    #[non_exhaustive]
    Tube {
        /// The inner and the outer radius, in mm.
        radii: [f64; 2],
        /// The two ends, in mm.
        z: [f64; 2],
        /// The places of the portals on the inner, outer, low and high face.
        faces: [Vec<usize>; 4],
    },
    /// Any other region between planes and cylinders.
    #[non_exhaustive]
    Walled {
        /// For each of [`Volume::portals`], 1 if the outside is where a plane's normal points or
        /// away from a cylinder's axis, or else -1.
        outward: Vec<i32>,
        /// Whether the volume is just the points on the inner side of every portal's unbounded
        /// surface, as a box is.
        is_cell: bool,
    },
}

impl Enclosure {
    pub(super) fn of_all(volumes: &[Volume], allow_gaps: bool) -> Result<Vec<Self>, GeometryError> {
        let of = |(index, volume): (usize, &Volume)| match tube(volume, volumes) {
            Some(tube) => tube.map_err(|fault| fault.at(index, None)),
            None => {
                walled(volume, allow_gaps).map_err(|(place, fault)| fault.at(index, Some(place)))
            }
        };
        volumes.iter().enumerate().map(of).collect()
    }
}

/// Files hold many lengths as single-precision literals.
fn coincide(a: f64, b: f64) -> bool {
    (a - b).abs() <= 2e-7 * a.abs().max(b.abs()) + 1e-9
}

/// The z of a disc that is centred on the z axis and square to it.
fn disc_z(portal: &Surface) -> Option<f64> {
    let rings = portal.masks.iter().all(|mask| mask.shape.get::<Ring>().is_some());
    let transform = &portal.transform;
    (rings && perp(transform.origin) < 1e-9 && perp(transform.z_axis) < 1e-12)
        .then_some(transform.origin.z)
}

/// `None` if the portals do not all lie on the faces of one tube.
fn tube(volume: &Volume, volumes: &[Volume]) -> Option<Result<Enclosure, GeometryFault>> {
    let (mut cylinders, mut discs) = (Vec::new(), Vec::new());
    for (place, portal) in volume.portals() {
        match portal.masks[0].shape.get::<ConcentricCylinder>() {
            Some(cylinder) => cylinders.push((place, cylinder.radius)),
            None => discs.push((place, disc_z(portal)?)),
        }
    }
    let (mut radii, [mut inner, mut outer]) = two_faces(&cylinders)?;
    let (z, [mut low, mut high]) = two_faces(&discs)?;
    let open = |cause| Some(Err(GeometryFault::NotClosed(cause)));

    if low.is_empty() {
        [low, high] =
            split_flat(volume, high, |neighbour| mean_of(&volumes[neighbour], disc_z) - z[1]);
    }
    if low.is_empty() || high.is_empty() {
        return open(if volume.portals().count() == 0 {
            "there are none"
        } else {
            "a tube needs a disc at each end"
        });
    }
    let rings = discs.iter().flat_map(|&(place, _)| &volume.surfaces[place].masks);
    let hole = rings.map(|mask| mask.shape.hull().radii[0]).fold(f64::INFINITY, f64::min);
    if inner.is_empty() && coincide(hole, radii[1]) {
        let radius = |portal: &Surface| portal.masks[0].shape.radius();
        [inner, outer] =
            split_flat(volume, outer, |neighbour| mean_of(&volumes[neighbour], radius) - radii[1]);
    }
    if outer.is_empty() || (inner.is_empty() && hole > 1e-3) {
        return open("a tube needs an outer cylinder, and an inner one if its discs have a hole");
    }
    if inner.is_empty() {
        radii[0] = 0.0;
    }
    Some(Ok(Enclosure::Tube { radii, z, faces: [inner, outer, low, high] }))
}

/// Sorts portals into those at the least and at the greatest value; all go to the second face if
/// the two coincide. `None` if one lies between.
fn two_faces(portals: &[(usize, f64)]) -> Option<([f64; 2], [Vec<usize>; 2])> {
    let values = portals.iter().map(|portal| portal.1);
    let ends =
        [values.clone().fold(f64::INFINITY, f64::min), values.fold(-f64::INFINITY, f64::max)];
    let mut faces = [Vec::new(), Vec::new()];
    for &(place, value) in portals {
        faces[ends.iter().rposition(|&end| coincide(value, end))?].push(place);
    }
    Some((ends, faces))
}

fn mean_of(volume: &Volume, coordinate: impl Fn(&Surface) -> Option<f64>) -> f64 {
    let values: Vec<f64> = volume.portals().filter_map(|(_, portal)| coordinate(portal)).collect();
    values.iter().sum::<f64>() / values.len() as f64
}

/// The two faces of a tube with no thickness lie in one place, so the neighbours tell them apart:
/// `offset` is negative for one on the low side. Portals out of the world take the side left over.
fn split_flat(
    volume: &Volume,
    portals: Vec<usize>,
    offset: impl Fn(usize) -> f64,
) -> [Vec<usize>; 2] {
    let (mut faces, mut undecided) = ([Vec::new(), Vec::new()], Vec::new());
    for place in portals {
        match volume.surfaces[place]
            .masks
            .iter()
            .find_map(|mask| mask.neighbour)
            .map(|next| offset(next as usize))
        {
            Some(offset) if offset.abs() > 1e-6 => faces[usize::from(offset > 0.0)].push(place),
            _ => undecided.push(place),
        }
    }
    for place in undecided {
        faces[usize::from(!faces[0].is_empty())].push(place);
    }
    faces
}

/// A ray from a portal that starts outward crosses the boundary an even number of times, and one
/// that starts inward an odd number. Several rays vote, since one may hit an edge.
fn walled(volume: &Volume, allow_gaps: bool) -> Result<Enclosure, (usize, GeometryFault)> {
    const SLANTS: [[f64; 3]; 5] = [
        [0.31, 0.17, -0.23],
        [-0.29, 0.37, 0.13],
        [0.11, -0.41, 0.19],
        [-0.07, -0.19, -0.43],
        [0.47, 0.05, 0.29],
    ];
    if let Some(outward) = cell::outward(volume) {
        return Ok(Enclosure::Walled { outward, is_cell: true });
    }
    let side = |(place, portal): (usize, &Surface)| {
        let (point, normal) = point_on(portal);
        let odd = |direction: Vector3<f64>| {
            let walls = volume.portals();
            walls.flat_map(|(_, wall)| crossings(wall, point, direction, 0.0)).count() as i32 % 2
        };
        let rays = SLANTS.map(|slant| unit(normal + Vector3::from(slant)));
        match rays.iter().map(|&ray| odd(-ray) - odd(ray)).sum::<i32>() {
            -1..=1 => {
                Err((place, GeometryFault::NotClosed("this portal has no inside and outside")))
            }
            votes
                if !allow_gaps
                    && leaks(volume, portal, point, normal * f64::from(-votes.signum())) =>
            {
                Err((
                    place,
                    GeometryFault::NotClosed("there is a gap beside or opposite this portal"),
                ))
            }
            votes => Ok(votes.signum()),
        }
    };
    let outward = volume.portals().map(side).collect::<Result<_, _>>()?;
    Ok(Enclosure::Walled { outward, is_cell: false })
}

/// Whether a ray escapes that goes straight in from `portal` at `point`, or turns at a right angle
/// half way across. Slanted rays seldom find the missing end of a long volume.
fn leaks(volume: &Volume, portal: &Surface, point: Vector3<f64>, inward: Vector3<f64>) -> bool {
    const SEAM: f64 = 0.01;
    let to_wall = |start, ray| {
        volume.portals().flat_map(|(_, wall)| crossings(wall, start, ray, SEAM)).reduce(f64::min)
    };
    let Some(width) = to_wall(point, inward) else { return true };
    let Transform { x_axis, z_axis, .. } = portal.transform;
    let along = if portal.frame().is_plane() { x_axis } else { z_axis };
    let (middle, across) = (point + inward * (0.5 * width), cross(inward, along));
    [along, -along, across, -across].into_iter().any(|ray| to_wall(middle, ray).is_none())
}

/// A global point well inside a portal's first mask, and the normal there.
fn point_on(portal: &Surface) -> (Vector3<f64>, Vector3<f64>) {
    const SAMPLES: usize = 24;
    let (shape, transform) = (portal.masks[0].shape, &portal.transform);
    let hull = shape.hull();
    let sample = |index: usize| {
        let [u, v] =
            [index % SAMPLES, index / SAMPLES].map(|i| (i as f64 + 0.382) / SAMPLES as f64);
        let (sin, cos) = (std::f64::consts::TAU * u).sin_cos();
        let [a, b, c, d] = hull.corners;
        let [near, far] = hull.radii;
        match shape.radius() {
            Some(radius) => {
                Vector3::new(radius * cos, radius * sin, hull.z[0] + v * (hull.z[1] - hull.z[0]))
            }
            None if near > 0.0 && index.is_multiple_of(2) => {
                Vector3::new(cos, sin, 0.0) * (near + v * (far - near))
            }
            None => a.lerp(&b, u).lerp(&d.lerp(&c, u), v).push(0.0),
        }
    };
    let deepest = (0..SAMPLES * SAMPLES)
        .map(sample)
        .min_by(|a, b| shape.excess(*a).total_cmp(&shape.excess(*b)));
    let point = deepest.unwrap_or_default();
    let normal = if shape.radius().is_some() { unit(point.xy().push(0.0)) } else { Vector3::z() };
    (transform.to_global(point), transform.vector_to_global(normal))
}

/// The distances at which a ray crosses a portal within `slack` mm of its masks, unless it starts there.
fn crossings(
    portal: &Surface,
    start: Vector3<f64>,
    direction: Vector3<f64>,
    slack: f64,
) -> impl Iterator<Item = f64> {
    let (start, direction) =
        (portal.transform.to_local(start), portal.transform.vector_to_local(direction));
    let distances = match portal.masks[0].shape.radius() {
        None => [-start.z / direction.z, f64::NAN],
        Some(radius) => {
            let (a, half_b) = (perp_squared(direction), dot(start.xy().push(0.0), direction));
            let root = (half_b * half_b - a * (perp_squared(start) - radius * radius)).sqrt();
            [(-half_b - root) / a, (-half_b + root) / a]
        }
    };
    let on_mask = move |distance: f64| {
        portal.masks.iter().any(|mask| mask.shape.excess(start + direction * distance) <= slack)
    };
    distances.into_iter().filter(move |&distance| distance > 1e-3 && on_mask(distance))
}
