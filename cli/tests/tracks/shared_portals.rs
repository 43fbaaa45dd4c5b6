//! Portals that are larger than their volumes' faces, as ACTS gives them to detray.

use navray::geometry::detray::{self, Packing};
use navray::geometry::shape::{ConcentricCylinder, Rectangle, Ring};
use navray::geometry::{DetectorBuilder, Surface, Transform, Volume};

use super::Scratch;

const TRACKS: &str = "--generate 400 --p 0.05:1 --vertex 3,4,150 --field 0.3,0,2";

/// Three volumes along z, 100 mm each, with a module in each. The walls along z span all three.
fn row(are_tubes: bool) -> DetectorBuilder {
    let mut builder = DetectorBuilder::new("row");
    for z in [0.0, 100.0, 200.0] {
        let mut volume = match are_tubes {
            true => Volume::tube("tube", [0.0, 80.0], [z, z + 100.0]),
            false => Volume::cuboid("box", [-80.0, -80.0, z], [80.0, 80.0, z + 100.0]),
        };
        let module = Ring { inner_radius: 0.0, outer_radius: 70.0 };
        volume
            .surfaces
            .insert(0, Surface::sensitive(Transform::at([0.0, 0.0, z + 30.0].into()), module));
        builder.add(volume);
    }
    builder.link_portals().unwrap();
    for wall in builder.volumes.iter_mut().flat_map(|volume| &mut volume.surfaces) {
        let (frame, shape) = (&mut wall.transform, &mut wall.masks[0].shape);
        if let Some(tube) = shape.get::<ConcentricCylinder>() {
            *shape = ConcentricCylinder { min_z: 0.0, max_z: 300.0, ..tube }.into();
        } else if frame.z_axis.z == 0.0 {
            frame.origin.z = 150.0;
            let [half_x, half_y] =
                [frame.x_axis, frame.y_axis].map(|axis| 80.0 + 70.0 * axis.z.abs());
            *shape = Rectangle { half_x, half_y }.into();
        }
    }
    builder
}

fn saved(mut builder: DetectorBuilder) -> Scratch {
    builder.allow_gaps = true;
    let scratch = Scratch::new();
    detray::write(&builder.build().unwrap(), scratch.path("row"), Packing::Plain).unwrap();
    scratch
}

#[test]
fn they_pass_each_validation() {
    for are_tubes in [true, false] {
        let scratch = saved(row(are_tubes));
        scratch.run("validate geometry row --strict");
        for check in ["navigation", "material"] {
            assert_eq!(scratch.run(&format!("validate {check} row {TRACKS}"))["faulty"], 0);
        }
    }
}

#[test]
fn planted_faults_are_still_caught() {
    let fails = |scratch: &Scratch, line: &str| {
        scratch.command(line).output().unwrap().status.code() == Some(1)
    };
    for are_tubes in [true, false] {
        assert!(fails(
            &saved(row(are_tubes)),
            &format!("validate navigation row {TRACKS} --unlist 0")
        ));

        let mut strayed = row(are_tubes);
        strayed.volumes[0].surfaces[0].transform.origin.z = 260.0;
        let mut mislinked = row(are_tubes);
        let masks = mislinked.volumes[1].surfaces.iter_mut().flat_map(|surface| &mut surface.masks);
        masks.filter(|mask| mask.neighbour == Some(2)).for_each(|mask| mask.neighbour = Some(0));
        let [strayed, mislinked] = [strayed, mislinked].map(saved);
        assert!(fails(&strayed, "validate geometry row --strict"));
        assert!(fails(&mislinked, "validate geometry row"));
        assert!(fails(&mislinked, &format!("validate navigation row {TRACKS}")));
    }
}
