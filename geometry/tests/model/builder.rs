//! Each rule of the builder, with its message.

use navray_core::grid::{Binning, Bounds};
use navray_geometry::material::Material;
use navray_geometry::shape::*;
use navray_geometry::*;

use crate::{Point, builder_of};

const SQUARE: Rectangle = Rectangle { half_x: 1.0, half_y: 1.0 };
const STRAW: Straw = Straw { radius: 1.0, half_z: 1.0 };
const WALL: ConcentricCylinder = ConcentricCylinder { radius: 15.0, min_z: -1.0, max_z: 1.0 };

/// The message for two good tubes of which the second is then changed. Its portals are the inner
/// and the outer cylinder, then the low and the high disc.
#[track_caller]
fn refusal(change: impl FnOnce(&mut Volume)) -> String {
    let mut builder = builder_of(
        [[0.0, 10.0], [10.0, 20.0]].map(|radii| Volume::tube("tube", radii, [-5.0, 5.0])),
    );
    builder.link_portals().unwrap();
    builder.clone().build().unwrap();
    change(&mut builder.volumes[1]);
    builder.build().unwrap_err().to_string()
}

#[track_caller]
fn assert_refused(surface: Surface, fault: &str) {
    assert_eq!(
        refusal(|volume| volume.surfaces.push(surface)),
        format!("volumes[1].surfaces[4]: {fault}")
    );
}

fn module(shape: impl Into<AnyShape>) -> Surface {
    Surface::sensitive(Transform::identity(), shape)
}

fn axis(cells: u32) -> Binning {
    Binning::regular(0.0, 1.0, cells, Bounds::Closed).unwrap()
}

#[test]
fn a_bad_shape_is_printed_with_the_rule_that_it_breaks() {
    let (halves, sizes) = ("half lengths must not be negative", "sizes must not be negative");
    let (radii, finite) = (
        "the radii must satisfy 0 <= inner <= outer",
        "every parameter must be finite and at most 1e12",
    );
    let annulus = Annulus {
        inner_radius: 1.0,
        outer_radius: 2.0,
        min_phi: 0.0,
        max_phi: 1.0,
        mean_phi: 0.0,
        shift_x: 0.0,
        shift_y: 0.0,
    };
    let cases: [(AnyShape, &str); _] = [
        (Rectangle { half_y: -1.0, ..SQUARE }.into(), halves),
        (Rectangle { half_x: f64::NAN, ..SQUARE }.into(), finite),
        (Rectangle { half_x: 1e13, ..SQUARE }.into(), finite),
        (Trapezoid { half_x_low: -1.0, half_x_high: 1.0, half_y: 1.0 }.into(), halves),
        (
            Trapezoid { half_x_low: 1.0, half_x_high: 1.0, half_y: 0.0 }.into(),
            "the half height must be positive",
        ),
        (Ring { inner_radius: 2.0, outer_radius: 1.0 }.into(), radii),
        (Ring { inner_radius: -1.0, outer_radius: 1.0 }.into(), radii),
        (Annulus { inner_radius: 3.0, ..annulus }.into(), radii),
        (Annulus { min_phi: 2.0, ..annulus }.into(), "min_phi must not exceed max_phi"),
        (Annulus { shift_y: f64::INFINITY, ..annulus }.into(), finite),
        (Cylinder { radius: -1.0, min_z: 0.0, max_z: 1.0 }.into(), sizes),
        (ConcentricCylinder { min_z: 2.0, ..WALL }.into(), "min_z must not exceed max_z"),
        (Straw { radius: -1.0, ..STRAW }.into(), sizes),
        (DriftCell { half_width: 1.0, half_z: -1.0 }.into(), sizes),
    ];
    for (shape, rule) in cases {
        assert_refused(
            module(shape),
            &format!("{} {:?}: {rule}", shape.name(), shape.parameters()),
        );
    }
}

#[test]
fn a_surface_s_masks_must_exist_and_share_one_frame() {
    let of = |shapes: &[AnyShape]| {
        let masks = shapes.iter().map(|&shape| Mask::new(shape, None)).collect();
        Surface::new(SurfaceKind::Passive, Transform::identity(), masks)
    };
    let mixed = "the masks of one surface must lie on one plane, cylinder or wire, but these are";
    assert_refused(of(&[]), "a surface needs at least one mask");
    assert_refused(
        of(&[SQUARE.into(), STRAW.into()]),
        &format!("{mixed} rectangle [1.0, 1.0] and straw [1.0, 1.0]"),
    );
    assert_refused(
        of(&[WALL.into(), ConcentricCylinder { radius: 16.0, ..WALL }.into()]),
        &format!(
            "{mixed} concentric cylinder [15.0, -1.0, 1.0] and concentric cylinder [16.0, -1.0, 1.0]"
        ),
    );
}

#[test]
fn transforms_must_be_rigid() {
    let (good, fault) =
        (Transform::identity(), "a transform must be finite, and its axes orthonormal");
    for bad in [
        Transform::at(Point::x() * f64::NAN),
        Transform { x_axis: Point::x() * 1.001, ..good },
        Transform { y_axis: Point::x(), ..good },
        Transform::new(Point::zeros(), Point::z(), Point::z()),
    ] {
        assert_refused(Surface::sensitive(bad, SQUARE), fault);
        assert_eq!(refusal(|volume| volume.transform = bad), format!("volumes[1]: {fault}"));
    }
    assert_refused(
        Surface::sensitive(Transform::at(Point::z()), WALL),
        "a concentric cylinder's transform must be the identity; use a cylinder to move or tilt it",
    );
}

#[test]
fn only_portals_have_links_and_those_lead_to_other_volumes() {
    let portal = |neighbour| Surface::portal(Transform::identity(), SQUARE, neighbour);
    let mut linked = portal(Some(0));
    linked.kind = SurfaceKind::Sensitive;
    assert_refused(portal(Some(2)), "portal leads to volume 2, but there are only 2 volumes");
    assert_refused(portal(Some(1)), "portal leads back into its own volume");
    assert_refused(
        linked,
        "only a portal can lead to another volume, but this surface leads to volume 0",
    );
    assert_refused(
        Surface::portal(Transform::identity(), STRAW, None),
        "a portal must be a plane or a cylinder, but this is a straw",
    );
}

#[test]
fn material_must_suit_its_surface_and_fill_its_grid() {
    let material = Material::SILICON;
    let slab = |thickness| Slab { material, thickness };
    let rod = |radius| SurfaceMaterial::Rod { material, radius };
    let map = |slabs| SurfaceMaterial::Map { axes: [axis(2), axis(1)], slabs };
    let misplaced =
        "rods belong on wires, and slabs and maps on planes and cylinders, but this surface is a";
    assert_refused(module(SQUARE).with_material(rod(1.0)), &format!("{misplaced} rectangle"));
    assert_refused(module(STRAW).with_material(slab(1.0)), &format!("{misplaced} straw"));
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        let fault = format!(
            "material must have a finite thickness that is not negative, but this has {bad} mm"
        );
        assert_refused(module(SQUARE).with_material(slab(bad)), &fault);
        assert_refused(module(STRAW).with_material(rod(bad)), &fault);
        assert_refused(module(SQUARE).with_material(map(vec![slab(1.0), slab(bad)])), &fault);
    }
    assert_refused(
        module(SQUARE).with_material(map(vec![slab(1.0)])),
        "a grid with 2 bins has content for 1",
    );

    let (coordinates, axes) = (MapCoordinates::Cartesian, [axis(2), axis(3), axis(4)]);
    let filling = VolumeMaterial::Map { coordinates, axes, materials: vec![material; 25] };
    assert_eq!(
        refusal(|volume| volume.material = Some(filling)),
        "volumes[1]: a grid with 24 bins has content for 25"
    );
}

#[test]
fn a_stored_grid_must_fit_its_axes_and_its_volume() {
    let with_bins = |bins: &[[u32; 1]]| {
        let grid = StoredGrid::new(1, vec![axis(2)], bins.iter().copied().collect());
        refusal(|volume| volume.stored_grids.push(grid))
    };
    assert_eq!(with_bins(&[[0]]), "volumes[1]: a grid with 2 bins has content for 1");
    assert_eq!(
        with_bins(&[[0], [4]]),
        "volumes[1]: a stored grid lists surface 4, but the volume has only 4 surfaces"
    );
}

#[test]
fn a_volume_that_lacks_any_one_portal_is_refused() {
    let open = "volumes[1]: the portals do not close the volume";
    assert_eq!(
        builder_of([]).build().unwrap_err().to_string(),
        "a detector needs at least one volume"
    );
    assert_eq!(refusal(|volume| volume.surfaces.clear()), format!("{open}: there are none"));
    for place in 0..4 {
        let cause = [
            "a tube needs an outer cylinder, and an inner one if its discs have a hole",
            "a tube needs a disc at each end",
        ][place / 2];
        assert_eq!(
            refusal(|volume| drop(volume.surfaces.remove(place))),
            format!("{open}: {cause}")
        );
    }
    for half in [[1.0, 1.0, 1.0], [1.0, 1.0, 500.0], [300.0, 1.0, 500.0]] {
        for place in 0..6 {
            let mut cuboid = Volume::cuboid("box", half.map(|x: f64| -x), half);
            cuboid.surfaces.remove(place);
            let error =
                builder_of([cuboid]).build().expect_err(&format!("{half:?} without face {place}"));
            assert!(matches!(error.fault, GeometryFault::NotClosed(_)), "{error}");
        }
    }
}

#[test]
fn surfaces_are_numbered_through_the_volumes_in_order() {
    let tubes = [[0.0, 10.0], [10.0, 20.0]].map(|radii| Volume::tube("tube", radii, [-5.0, 5.0]));
    let detector = builder_of(tubes.clone()).build().unwrap();
    assert_eq!((detector.surface_count(), detector.surface_index(1, 2)), (7, 5));
    assert_eq!(
        [2, 3, 6, 7].map(|index| detector.place_of(index)),
        [Some((0, 2)), Some((1, 0)), Some((1, 3)), None]
    );
    assert_eq!(
        (detector.surface(5), detector.surface(u32::MAX)),
        (Some(&tubes[1].surfaces[2]), None)
    );
    assert_eq!(detector.into_builder(), builder_of(tubes));
}
