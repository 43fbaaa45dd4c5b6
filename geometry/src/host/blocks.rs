//! Tubes and cuboids with their portals, and the joining of those that touch.

use navray_core::algebra::{Vector3, perp};

use crate::host::model::{
    DetectorBuilder, GeometryError, GeometryFault, Mask, Surface, SurfaceMaterial, Volume,
};
use crate::host::shape::AnyShape;
use crate::kernel::shape::{ConcentricCylinder, Rectangle, Ring};
use crate::kernel::transform::Transform;

/// Faces nearer than this touch, and parts narrower than this are nothing, in mm.
const TOLERANCE: f64 = 1e-6;
/// detray's codes for the forms of volumes.
const TUBE_FORM: u32 = 0;
const CUBOID_FORM: u32 = 4;

impl Volume {
    /// A tube around the z axis, with its frame at its centre. Its portals lead out of the world
    /// until [`DetectorBuilder::link_portals`] joins them: the inner cylinder if there is a hole,
    /// the outer one, and the discs at the low and the high end.
    pub fn tube(name: impl Into<String>, radii: [f64; 2], z: [f64; 2]) -> Self {
        let block = Block { system: System::Tube, spans: [radii, z, NO_SPAN] };
        let faces = [(0, 0), (0, 1), (1, 0), (1, 1)];
        let faces = &faces[usize::from(radii[0] == 0.0)..];
        block.volume(name, faces, TUBE_FORM, Vector3::z() * middle(z))
    }

    /// A box along the global axes, between two corners, with its frame at its centre. Its portals
    /// lead out of the world until [`DetectorBuilder::link_portals`] joins them: the high and the
    /// low face in z, then in y, then in x.
    pub fn cuboid(name: impl Into<String>, min: [f64; 3], max: [f64; 3]) -> Self {
        let block = Block { system: System::Cuboid, spans: [0, 1, 2].map(|i| [min[i], max[i]]) };
        let faces = [(2, 1), (2, 0), (1, 1), (1, 0), (0, 1), (0, 0)];
        block.volume(name, &faces, CUBOID_FORM, block.spans.map(middle).into())
    }
}

impl DetectorBuilder {
    /// Joins tubes around the z axis where they touch, and likewise boxes along the global axes.
    /// Other volumes, and portals that have a neighbour already, are left alone.
    ///
    /// A tube's face with several neighbours gets a mask for each. A box's face becomes several
    /// portals: the first keeps its place, and the others follow the volume's last surface. What no
    /// neighbour covers still leads out of the world.
    ///
    /// Fails if two tubes, or two boxes, overlap, or if a face with a material map must be split.
    pub fn link_portals(&mut self) -> Result<(), GeometryError> {
        let blocks: Vec<_> = self.volumes.iter().map(Block::of).collect();
        for (index, volume) in self.volumes.iter_mut().enumerate() {
            let Some(own) = blocks[index] else { continue };
            let others = (0..).zip(&blocks).filter_map(|(other, block)| Some((other, (*block)?)));
            let others: Vec<_> = others
                .filter(|(other, block)| *other as usize != index && block.system == own.system)
                .collect();
            if let Some(&(other, _)) =
                others.iter().find(|(_, block)| own.shared(block, None).is_some())
            {
                return Err(GeometryFault::Overlap(other).at(index, None));
            }
            let open = |(_, portal): &(usize, &Surface)| {
                portal.masks.iter().all(|mask| mask.neighbour.is_none())
            };
            let faces: Vec<_> = (volume.portals().filter(open))
                .filter_map(|(place, portal)| Some((place, Face::of(portal)?)))
                .collect();
            for (place, face) in faces {
                let parts = face.parts(&own, &others);
                if parts.iter().any(|(_, neighbour)| neighbour.is_some()) {
                    relink(volume, place, &parts).map_err(|fault| fault.at(index, Some(place)))?;
                }
            }
        }
        Ok(())
    }
}

fn relink(
    volume: &mut Volume,
    place: usize,
    parts: &[(Face, Option<u32>)],
) -> Result<(), GeometryFault> {
    let portal = &mut volume.surfaces[place];
    if let [(_, neighbour)] = parts {
        portal.masks.iter_mut().for_each(|mask| mask.neighbour = *neighbour);
    } else if parts[0].0.block.system == System::Tube {
        portal.masks =
            parts.iter().map(|(face, neighbour)| Mask::new(face.placed().1, *neighbour)).collect();
    } else if matches!(portal.material, Some(SurfaceMaterial::Map { .. })) {
        return Err(GeometryFault::BadLayout(
            "link a box's portals before giving them material maps",
        ));
    } else {
        let whole = portal.clone();
        let mut portals = parts.iter().map(|(face, neighbour)| {
            let (transform, shape) = face.placed();
            Surface { transform, masks: vec![Mask::new(shape, *neighbour)], ..whole.clone() }
        });
        *portal = portals.next().expect("a face has at least one part");
        volume.surfaces.extend(portals);
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum System {
    /// r, z, and [`NO_SPAN`].
    Tube,
    /// x, y and z.
    Cuboid,
}

type Span = [f64; 2];

/// Stands for the third coordinate of a tube.
const NO_SPAN: Span = [0.0, 1.0];

fn middle([low, high]: Span) -> f64 {
    0.5 * (low + high)
}

/// The region between two values of each coordinate.
#[derive(Clone, Copy)]
struct Block {
    system: System,
    spans: [Span; 3],
}

impl Block {
    /// `faces` are pairs of an axis and an end.
    fn volume(
        &self,
        name: impl Into<String>,
        faces: &[(usize, usize)],
        form: u32,
        centre: Vector3<f64>,
    ) -> Volume {
        let portal = |&(axis, end): &(usize, usize)| {
            let (transform, shape) =
                Face { block: self.with(axis, [self.spans[axis][end]; 2]), axis }.placed();
            Surface::portal(transform, shape, None)
        };
        Volume {
            transform: Transform::at(centre),
            surfaces: faces.iter().map(portal).collect(),
            stored_form: Some(form),
            ..Volume::new(name)
        }
    }

    /// The block that a volume's portals bound, if they all lie on its faces.
    fn of(volume: &Volume) -> Option<Self> {
        let faces: Vec<_> =
            volume.portals().map(|(_, portal)| Face::of(portal)).collect::<Option<_>>()?;
        let whole = faces.iter().map(|face| face.block).reduce(Self::hull)?;
        let on_boundary = |face: &Face| {
            face.block.system == whole.system
                && whole.spans[face.axis].iter().any(|&end| face.is_at(end))
        };
        faces.iter().all(on_boundary).then_some(whole)
    }

    fn hull(self, other: Self) -> Self {
        let span = |i: usize| {
            [self.spans[i][0].min(other.spans[i][0]), self.spans[i][1].max(other.spans[i][1])]
        };
        Self { spans: [0, 1, 2].map(span), ..self }
    }

    fn with(mut self, axis: usize, span: Span) -> Self {
        self.spans[axis] = span;
        self
    }

    /// What lies in both, if it has some extent along every axis but the `flat` one.
    fn shared(mut self, other: &Self, flat: Option<usize>) -> Option<Self> {
        for axis in (0..3).filter(|&axis| Some(axis) != flat) {
            let ([low, high], [other_low, other_high]) = (self.spans[axis], other.spans[axis]);
            self.spans[axis] = Some([low.max(other_low), high.min(other_high)])
                .filter(|[low, high]| high - low > TOLERANCE)?;
        }
        Some(self)
    }
}

/// A block with no extent along one axis.
#[derive(Clone, Copy)]
struct Face {
    block: Block,
    axis: usize,
}

impl Face {
    fn of(portal: &Surface) -> Option<Self> {
        let faces = portal.masks.iter().map(|mask| Self::of_mask(&mask.shape, &portal.transform));
        faces.reduce(|all, next| Some(Self { block: all?.block.hull(next?.block), ..all? }))?
    }

    fn of_mask(shape: &AnyShape, transform: &Transform) -> Option<Self> {
        let along =
            |direction: Vector3<f64>| (0..3).find(|&axis| direction[axis].abs() > 1.0 - 1e-15);
        let tube = |radii, z, axis| Self {
            block: Block { system: System::Tube, spans: [radii, z, NO_SPAN] },
            axis,
        };
        if let Some(ConcentricCylinder { radius, min_z, max_z }) = shape.get() {
            return Some(tube([radius; 2], [min_z, max_z], 0));
        }
        let (axis, origin) = (along(transform.z_axis)?, transform.origin);
        if let Some(Ring { inner_radius, outer_radius }) = shape.get() {
            let centred = axis == 2 && perp(origin) < TOLERANCE;
            return centred.then(|| tube([inner_radius, outer_radius], [origin.z; 2], 1));
        }
        let Rectangle { half_x, half_y } = shape.get::<Rectangle>()?;
        let mut halves = [0.0; 3];
        (halves[along(transform.x_axis)?], halves[along(transform.y_axis)?]) = (half_x, half_y);
        let spans = [0, 1, 2].map(|i| [origin[i] - halves[i], origin[i] + halves[i]]);
        Some(Self { block: Block { system: System::Cuboid, spans }, axis })
    }

    fn placed(&self) -> (Transform, AnyShape) {
        let spans = self.block.spans;
        match (self.block.system, self.axis, spans) {
            (System::Tube, 0, [[radius, _], [min_z, max_z], _]) => {
                (Transform::identity(), ConcentricCylinder { radius, min_z, max_z }.into())
            }
            (System::Tube, _, [[inner_radius, outer_radius], [z, _], _]) => {
                (Transform::at(Vector3::z() * z), Ring { inner_radius, outer_radius }.into())
            }
            (System::Cuboid, axis, _) => {
                // The frames are those of detray's telescope.
                let (x, y, z) = (Vector3::x(), Vector3::y(), Vector3::z());
                let (z_axis, x_axis, in_plane) =
                    [(x, -z, [2, 1]), (-y, x, [0, 2]), (z, x, [0, 1])][axis];
                let [half_x, half_y] = in_plane.map(|i: usize| 0.5 * (spans[i][1] - spans[i][0]));
                (
                    Transform::new(spans.map(middle).into(), z_axis, x_axis),
                    Rectangle { half_x, half_y }.into(),
                )
            }
        }
    }

    fn is_at(&self, value: f64) -> bool {
        (self.block.spans[self.axis][0] - value).abs() <= TOLERANCE
    }

    /// This face of `own`, cut into a part for each neighbour and parts for what is left.
    fn parts(self, own: &Block, others: &[(u32, Block)]) -> Vec<(Self, Option<u32>)> {
        let their_end = usize::from(self.is_at(own.spans[self.axis][0]));
        let (mut parts, mut uncovered) = (Vec::new(), vec![self.block]);
        for (neighbour, other) in
            others.iter().filter(|(_, other)| self.is_at(other.spans[self.axis][their_end]))
        {
            if let Some(block) = self.block.shared(other, Some(self.axis)) {
                parts.push((Self { block, ..self }, Some(*neighbour)));
                uncovered =
                    uncovered.into_iter().flat_map(|rest| self.without(rest, &block)).collect();
            }
        }
        parts.extend(uncovered.into_iter().map(|block| (Self { block, ..self }, None)));
        parts
    }

    /// The strips of `rest`, a part of this face, that lie around `hole`.
    fn without(&self, mut rest: Block, hole: &Block) -> Vec<Block> {
        let Some(hole) = rest.shared(hole, Some(self.axis)) else { return vec![rest] };
        let mut strips = Vec::new();
        for axis in 0..3 {
            let ([low, high], [hole_low, hole_high]) = (rest.spans[axis], hole.spans[axis]);
            let sides = [[low, hole_low], [hole_high, high]].into_iter();
            strips.extend(
                sides
                    .filter(|[low, high]| high - low > TOLERANCE)
                    .map(|side| rest.with(axis, side)),
            );
            rest.spans[axis] = hole.spans[axis];
        }
        strips
    }
}
