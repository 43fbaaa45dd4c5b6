//! Small geometries in ACTS's JSON, in which volumes share their portals.

use std::f64::consts::PI;

use serde_json::{Value, json};

/// The geometry id of the module in the volume with this index.
pub fn module_id(volume: u64) -> u64 {
    (volume + 1) << 56 | 1 << 8
}

/// A slab whose X0 is 100 mm.
pub fn slab(thickness: f64) -> Value {
    json!({"material": [100.0, 400.0, 28.0, 14.0, 8.3e-5], "thickness": thickness})
}

/// A surface, which has no id yet. `form` is its type and that of its bounds.
pub fn surface(
    form: [&str; 2],
    values: &[f64],
    translation: [f64; 3],
    rotation: Option<[f64; 9]>,
) -> Value {
    json!({
        "type": format!("{}Surface", form[0]),
        "bounds": {"type": format!("{}Bounds", form[1]), "values": values},
        "transform": {"translation": translation, "rotation": rotation},
        "sensitive": false,
    })
}

#[derive(Default)]
struct Geometry {
    surfaces: Vec<Value>,
    portals: Vec<Value>,
    /// The portals of each volume.
    faces: [Vec<usize>; 3],
}

impl Geometry {
    fn add(&mut self, mut surface: Value) -> usize {
        surface["surface_id"] = self.surfaces.len().into();
        self.surfaces.push(surface);
        self.surfaces.len() - 1
    }

    /// `sides` has the volumes along the normal and against it, each with its part of the `whole`.
    fn portal(&mut self, mut whole: Value, sides: [Vec<(usize, Value)>; 2]) {
        let number = self.portals.len();
        whole["geo_id"] = json!({"volume": 1, "boundary": number + 1});
        let id = self.add(whole);
        let [along, opposite] = sides.map(|parts| {
            let links = Vec::from_iter(parts.into_iter().map(|(volume, part)| {
                self.faces[volume].push(number);
                json!({"kind": "Trivial", "surface_id": self.add(part), "target_volume_id": volume})
            }));
            match &links[..] {
                [] => Value::Null,
                [one] => one.clone(),
                _ => json!({"kind": "Composite", "surface_id": id, "children": links}),
            }
        });
        self.portals.push(json!({"portal_id": number, "surface_id": id, "along_normal": along, "opposite_normal": opposite}));
    }

    /// The wall before the volume `next`, and behind the one before it.
    fn wall(&mut self, surface: Value, next: usize) {
        let side = |volume: usize| Vec::from_iter((volume < 3).then(|| (volume, surface.clone())));
        self.portal(surface.clone(), [side(next), side(next.wrapping_sub(1))]);
    }

    /// A portal of all three volumes. `piece` makes its part between two ends, in units of a volume.
    fn shared(&mut self, piece: impl Fn(f64, f64) -> Value, faces_inward: bool) {
        let parts =
            (0..3).map(|volume| (volume, piece(volume as f64, volume as f64 + 1.0))).collect();
        self.portal(piece(0.0, 3.0), if faces_inward { [parts, vec![]] } else { [vec![], parts] });
    }

    fn finish(mut self, module: impl Fn(usize) -> Value) -> Value {
        let volumes = Vec::from_iter((0..3).map(|volume| {
            let mut module = module(volume);
            module["sensitive"] = true.into();
            module["geo_id"] = json!({"volume": volume + 1, "sensitive": 1});
            module["material"] = json!({"type": "homogeneous", "data": [[slab(1.0)]]});
            let id = self.add(module);
            json!({
                "volume_id": volume, "name": format!("layer {volume}"), "geometry_id": {"volume": volume + 1},
                "transform": {"translation": null, "rotation": null},
                "portal_ids": self.faces[volume], "surface_id": [id],
            })
        }));
        json!({"acts-geometry-volumes": {"format-version": 1}, "surfaces": self.surfaces, "portals": self.portals, "volumes": volumes})
    }
}

/// Three boxes, 400 mm wide, from z = 0 to 300 mm. Each has a module with these bounds in its middle.
pub fn boxes(form: [&str; 2], values: &[f64]) -> Value {
    let rectangle = |[x, y]: [f64; 2], centre, rotation| {
        surface(["Plane", "Rectangle"], &[-x, -y, x, y], centre, rotation)
    };
    let mut geometry = Geometry::default();
    for next in 0..=3 {
        geometry.wall(rectangle([200.0; 2], [0.0, 0.0, 100.0 * next as f64], None), next);
    }
    for side in [-200.0, 200.0] {
        let [yzx, zxy] =
            [[0., 0., 1., 1., 0., 0., 0., 1., 0.], [0., 1., 0., 0., 0., 1., 1., 0., 0.]].map(Some);
        geometry.shared(
            |a, b| rectangle([200.0, 50.0 * (b - a)], [side, 0.0, 50.0 * (a + b)], yzx),
            side < 0.0,
        );
        geometry.shared(
            |a, b| rectangle([50.0 * (b - a), 200.0], [0.0, side, 50.0 * (a + b)], zxy),
            side < 0.0,
        );
    }
    geometry.finish(|volume| surface(form, values, [0.0, 0.0, 100.0 * volume as f64 + 50.0], None))
}

/// Three tubes, one in another, out to r = 150 mm and for z from -200 to 400 mm. Their modules are
/// cylinders of 25, 75 and 125 mm.
pub fn tubes() -> Value {
    let cylinder = |radius, half_z| {
        surface(["Cylinder"; 2], &[radius, half_z, PI, 0.0], [0.0, 0.0, 100.0], None)
    };
    let mut geometry = Geometry::default();
    for next in 1..=3 {
        geometry.wall(cylinder(50.0 * next as f64, 300.0), next);
    }
    for z in [-200.0, 400.0] {
        geometry.shared(
            |a, b| surface(["Disc", "Radial"], &[50.0 * a, 50.0 * b, PI, 0.0], [0.0, 0.0, z], None),
            z < 0.0,
        );
    }
    geometry.finish(|volume| cylinder(50.0 * volume as f64 + 25.0, 250.0))
}
