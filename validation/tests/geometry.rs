//! Faults are planted in sound detectors, and must be found with their places and sizes.

use std::f64::consts::{FRAC_PI_3, TAU};

use navray_core::algebra::{Vector3, perp};
use navray_core::{Real, Record};
use navray_geometry::builtin::{Telescope, ToyDetector, WireChamber};
use navray_geometry::shape::{
    ConcentricCylinder, Cylinder, Frame, Hull, Rectangle, Ring, Shape, Straw,
};
use navray_geometry::{DetectorBuilder, Surface, Transform, Volume};
use navray_validation::{Defect, Finding, GeometryCheck, GeometryReport, validate_geometry};
use proptest::prelude::*;

fn check(builder: &DetectorBuilder) -> GeometryReport {
    validate_geometry(&builder.clone().build().unwrap(), &GeometryCheck::default()).unwrap()
}

fn unlinked(volumes: impl IntoIterator<Item = Volume>) -> DetectorBuilder {
    let mut builder = DetectorBuilder::new("test");
    builder.volumes.extend(volumes);
    builder.allow_gaps = true;
    builder
}

fn linked(volumes: impl IntoIterator<Item = Volume>) -> DetectorBuilder {
    let mut builder = unlinked(volumes);
    builder.link_portals().unwrap();
    assert_clean(&check(&builder));
    builder
}

#[track_caller]
fn assert_clean(report: &GeometryReport) {
    assert_eq!((&report.faults[..], &report.warnings[..]), (&[][..], &[][..]));
}

/// The largest finding of this defect, which must have this size.
#[track_caller]
fn expect(findings: &[Finding], defect: Defect, size: f64) -> &Finding {
    let own = findings.iter().filter(|finding| finding.defect == defect);
    let worst = own.max_by(|a, b| a.size.total_cmp(&b.size));
    let found = worst.filter(|finding| (finding.size - size).abs() < 1e-3 * size.max(1.0));
    found.unwrap_or_else(|| panic!("no {defect:?} of {size} mm in {findings:#?}"))
}

/// A core whose outer face, surface 0, has a mask for each of the two rings around it.
fn tubes() -> DetectorBuilder {
    linked([
        Volume::tube("core", [0.0, 20.0], [-100.0, 100.0]),
        Volume::tube("left", [20.0, 50.0], [-100.0, 0.0]),
        Volume::tube("right", [20.0, 50.0], [0.0, 100.0]),
    ])
}

/// A box whose high face in x meets two others.
fn boxes() -> DetectorBuilder {
    linked([
        Volume::cuboid("whole", [-40.0, -30.0, -20.0], [0.0, 30.0, 20.0]),
        Volume::cuboid("below", [0.0, -30.0, -20.0], [50.0, 10.0, 20.0]),
        Volume::cuboid("above", [0.0, 10.0, -20.0], [50.0, 30.0, 20.0]),
    ])
}

fn square(centre: [f64; 3], normal: Vector3<f64>, half: f64) -> Surface {
    let transform = Transform::facing(centre.into(), normal);
    Surface::sensitive(transform, Rectangle { half_x: half, half_y: half })
}

fn with(mut builder: DetectorBuilder, volume: usize, surface: Surface) -> GeometryReport {
    builder.volumes[volume].surfaces.push(surface);
    check(&builder)
}

#[test]
fn built_in_detectors_have_no_fault_and_only_wire_cells_stick_out() {
    let toy = ToyDetector::default().build().unwrap();
    for detector in [toy, Telescope::default().build().unwrap()] {
        assert_clean(&check(&detector.into_builder()));
    }
    let chamber = WireChamber::default().build().unwrap();
    let report = validate_geometry(&chamber, &GeometryCheck::default()).unwrap();
    assert!(report.passed());
    let kinds: Vec<_> =
        GeometryReport::groups(&report.warnings).iter().map(|it| it.worst.defect).collect();
    let layers = (2..=10).map(|host| Defect::Protrusion { host });
    assert_eq!(kinds, Vec::from_iter(layers.chain([Defect::CellOutsideWorld])));

    let mut strict = GeometryCheck::default();
    strict.strict = true;
    assert_eq!(validate_geometry(&chamber, &strict).unwrap().faults, report.warnings);
}

#[test]
fn every_wrong_link_is_the_one_fault_and_names_what_is_behind() {
    for sound in [tubes(), boxes()] {
        for (volume, own) in sound.volumes.iter().enumerate() {
            let masks = own
                .portals()
                .flat_map(|(place, it)| (0..it.masks.len()).map(move |mask| (place, mask)));
            for (place, mask) in masks {
                let behind = own.surfaces[place].masks[mask].neighbour;
                let targets = [None, Some(0), Some(1), Some(2)].into_iter();
                for target in targets.filter(|&it| it != behind && it != Some(volume as u32)) {
                    let mut broken = sound.clone();
                    broken.volumes[volume].surfaces[place].masks[mask].neighbour = target;
                    let faults = check(&broken).faults;
                    let named = faults.iter().map(|it| (it.volume as usize, it.place, it.defect));
                    assert_eq!(
                        Vec::from_iter(named),
                        [(volume, place, Defect::WrongLink { target, behind })]
                    );
                }
            }
        }
    }
}

#[test]
fn a_volume_with_no_thickness_is_sound_unless_one_side_skips_it() {
    let ends = [[-10.0, 0.0], [0.0, 0.0], [0.0, 10.0]];
    let mut row = unlinked(ends.map(|z| Volume::tube("can", [0.0, 9.0], z)));
    // After its cylinder, a can has its low and its high disc.
    for (volume, place, next) in [(0, 2, 1), (1, 1, 0), (1, 2, 2), (2, 1, 1)] {
        row.volumes[volume].surfaces[place].masks[0].neighbour = Some(next);
    }
    assert_clean(&check(&row));
    row.volumes[0].surfaces[2].masks[0].neighbour = Some(2);
    let one_way =
        |it: &Finding| (it.surface, it.defect) == (2, Defect::OneWay { target: 2, facing: 7 });
    assert!(check(&row).faults.iter().any(one_way));
}

#[test]
fn a_shifted_disc_is_unpaired_and_leaves_a_gap_or_an_overhang() {
    for shift in [-0.25, 0.01, 3.0] {
        let mut broken = tubes();
        broken.volumes[1].surfaces[3].transform.origin.z += shift;
        let (report, size) = (check(&broken), f64::abs(shift));
        let unpaired = expect(&report.faults, Defect::Unpaired { target: 2, partner: 9 }, size);
        assert_eq!((unpaired.volume, unpaired.place, unpaired.surface), (1, 3, 6));
        assert_eq!((unpaired.position.z, &unpaired.volume_name[..]), (shift, "left"));
        if shift > 0.0 {
            expect(&report.faults, Defect::Gap, size);
            expect(&report.faults, Defect::Overlap { other: 2 }, size);
        } else {
            expect(&report.warnings, Defect::Overhang { past: 6 }, size);
        }
    }
}

#[test]
fn a_thin_strip_between_two_masks_is_found() {
    let with_masks = |spans: [[f64; 2]; 2]| {
        let mut broken = tubes();
        for mask in &mut broken.volumes[0].surfaces[0].masks {
            let [min_z, max_z] = spans[mask.neighbour.unwrap() as usize - 1];
            mask.shape = ConcentricCylinder { radius: 20.0, min_z, max_z }.into();
        }
        check(&broken).faults
    };
    let gap = with_masks([[-100.0, -0.02], [0.0, 100.0]]);
    assert_eq!(expect(&gap, Defect::Gap, 0.02).surface, 0);
    let strip = with_masks([[-100.0, 0.02], [0.02, 100.0]]);
    assert_eq!(strip[0].defect, Defect::WrongLink { target: Some(1), behind: Some(2) });
    assert!((strip[0].position.z - 0.02).abs() < 1e-9);
}

#[test]
fn a_box_tells_a_wall_that_is_too_small_from_one_that_is_too_large() {
    let resized = |places: std::ops::Range<usize>, half: f64| {
        let mut builder = unlinked([Volume::cuboid("box", [-10.0; 3], [10.0; 3])]);
        for wall in &mut builder.volumes[0].surfaces[places] {
            wall.masks[0].shape = Rectangle { half_x: half, half_y: half }.into();
        }
        check(&builder)
    };
    let small = resized(2..3, 9.9);
    assert!(small.faults.iter().all(|it| it.defect == Defect::Gap) && small.warnings.is_empty());
    assert!(small.faults.iter().any(|it| it.place == 2 && (it.size - 0.1).abs() < 1e-9));
    let large = resized(2..3, 12.0);
    assert!(large.passed());
    assert_eq!(large.warnings.len(), 4);
    assert!(
        large.warnings.iter().all(|it| it.place == 2
            && matches!(it.defect, Defect::Overhang { .. })
            && it.size >= 2.0)
    );
    let all_large = resized(0..6, 10.5);
    assert!(all_large.passed() && !all_large.warnings.is_empty(), "{all_large:#?}");
}

#[test]
fn overlaps_are_found_between_volumes_of_any_form() {
    let cube = || Volume::cuboid("cube", [-10.0; 3], [10.0; 3]);
    let cases = [
        (
            Volume::tube("a", [0.0, 20.5], [0.0, 9.0]),
            Volume::tube("b", [20.0, 30.0], [0.0, 9.0]),
            0.5,
        ),
        (cube(), Volume::cuboid("beside", [9.75, -10.0, -10.0], [30.0, 10.0, 10.0]), 0.25),
        (cube(), cube(), 10.0),
        // Only the cube's edges reach the tube.
        (cube(), Volume::tube("around", [14.0, 30.0], [-50.0, 50.0]), 200_f64.sqrt() - 14.0),
        // Two thin bars cross far from their corners and their middles.
        (
            Volume::cuboid("bar", [-100.0, 0.0, 0.0], [700.0, 1.0, 1.0]),
            Volume::cuboid("crossbar", [0.0, -130.0, 0.8], [1.0, 900.0, 1.8]),
            0.2,
        ),
    ];
    for (one, other, size) in cases {
        expect(&check(&unlinked([one, other])).faults, Defect::Overlap { other: 1 }, size);
    }
    assert!(
        check(&unlinked([cube(), Volume::tube("clear", [14.2, 30.0], [-50.0, 50.0])])).passed()
    );
}

#[test]
fn a_way_out_of_the_world_toward_a_volume_is_a_warning() {
    let report =
        check(&unlinked([0.0, 15.0].map(|z| Volume::tube("can", [0.0, 9.0], [z, z + 10.0]))));
    assert!(report.passed());
    assert_eq!(expect(&report.warnings, Defect::EarlyExit { ahead: 1 }, 5.0).volume, 0);
}

#[test]
fn a_surface_that_sticks_out_is_a_fault_only_if_hits_are_lost_or_all_of_it_is_out() {
    // Its corners are in its volume, and its middle is not.
    let dips = with(tubes(), 2, square([19.5, 0.0, 50.0], Vector3::x(), 10.0));
    assert!(dips.passed());
    assert!(
        (perp(expect(&dips.warnings, Defect::Protrusion { host: 0 }, 0.5).position) - 19.5).abs()
            < 1e-9
    );

    let lid = Surface::passive(
        Transform::at(Vector3::z() * 9.0),
        Ring { inner_radius: 0.0, outer_radius: 40.0 },
    );
    expect(&with(tubes(), 2, lid).warnings, Defect::Protrusion { host: 0 }, 20.0);
    let corner = with(tubes(), 2, square([49.5, 0.0, 50.0], Vector3::x(), 10.0));
    expect(&corner.faults, Defect::OutsideWorld, 49.5_f64.hypot(10.0) - 50.0);
    let astray = with(tubes(), 2, square([30.0, 0.0, -50.0], Vector3::x(), 10.0));
    expect(&astray.faults, Defect::Misplaced { host: 1 }, 40.0);
    assert_clean(&with(tubes(), 2, square([30.0, 0.0, 100.0], Vector3::z(), 5.0)));

    let pipe = Cylinder { radius: 19.0, min_z: -9.0, max_z: 9.0 };
    let off_axis =
        with(tubes(), 0, Surface::passive(Transform::at(Vector3::new(3.0, 0.0, 50.0)), pipe));
    expect(&off_axis.warnings, Defect::Protrusion { host: 2 }, 2.0);
    let straw = |x| {
        Surface::sensitive(
            Transform::at(Vector3::new(x, 0.0, 50.0)),
            Straw { radius: 4.0, half_z: 9.0 },
        )
    };
    expect(&with(tubes(), 2, straw(47.0)).warnings, Defect::CellOutsideWorld, 1.0);
    expect(&with(tubes(), 2, straw(51.0)).faults, Defect::OutsideWorld, 1.0);
}

/// A shape that navray does not know, with corners on the x axis.
#[repr(C)]
#[derive(Clone, Copy, Record)]
struct Hexagon<R> {
    side: R,
}

impl<R: Real> Shape<R> for Hexagon<R> {
    const NAME: &'static str = "hexagon";
    const FRAME: Frame = Frame::Cartesian;

    fn excess(&self, point: Vector3<R>) -> R {
        let (sin, y) = (R::of(FRAC_PI_3.sin()), point.y.abs());
        y.max(sin * point.x.abs() + R::HALF * y) - sin * self.side
    }

    fn hull(&self) -> Hull<R> {
        Hull::rectangle(R::of(1.3) * self.side, self.side)
    }
}

/// A prism with sides of 10 mm, whose lids have sides of `lid`.
fn prism(lid: f64) -> DetectorBuilder {
    let mut volume = Volume::new("prism");
    for z in [-20.0, 20.0] {
        volume.surfaces.push(Surface::portal(
            Transform::at(Vector3::z() * z),
            Hexagon { side: lid },
            None,
        ));
    }
    for phi in (0..6).map(|side| (f64::from(side) + 0.5) * TAU / 6.0) {
        let normal = Vector3::new(phi.cos(), phi.sin(), 0.0);
        let transform = Transform::new(normal * 10.0 * FRAC_PI_3.sin(), normal, Vector3::z());
        volume.surfaces.push(Surface::portal(
            transform,
            Rectangle { half_x: 20.0, half_y: 5.0 },
            None,
        ));
    }
    unlinked([volume])
}

#[test]
fn a_shape_of_ones_own_is_checked_as_a_portal_and_as_a_module() {
    assert_clean(&check(&prism(10.0)));
    expect(&check(&prism(9.8)).faults, Defect::Gap, 0.2 * FRAC_PI_3.sin());
    let module =
        Surface::sensitive(Transform::at(Vector3::new(43.0, -10.0, 0.0)), Hexagon { side: 7.5 });
    expect(&with(boxes(), 1, module).faults, Defect::OutsideWorld, 0.5);
}

#[test]
fn a_volume_that_is_not_convex_knows_its_hollow() {
    // Tilted a little, a tube is a volume like any other.
    let mut pipe = Volume::tube("pipe", [20.0, 50.0], [-30.0, 30.0]);
    for (wall, radius) in pipe.surfaces.iter_mut().zip([20.0, 50.0]) {
        wall.masks[0].shape = Cylinder { radius, min_z: -30.0, max_z: 30.0 }.into();
    }
    let tilt =
        Transform::new(Vector3::new(5.0, 6.0, 7.0), Vector3::new(0.2, 0.1, 1.0), Vector3::x());
    let report = |x: f64| {
        let mut builder = unlinked([pipe.clone()]);
        builder.volumes[0].surfaces.push(square([x, 0.0, 0.0], Vector3::x(), 10.0));
        check(&moved(builder, &tilt))
    };
    assert!(report(21.0).passed());
    expect(&report(21.0).warnings, Defect::EarlyExit { ahead: 0 }, 40.0);
    expect(&report(19.0).faults, Defect::OutsideWorld, 1.0);
}

#[test]
fn the_tolerance_decides_what_is_one_place_and_is_checked() {
    let mut broken = tubes();
    broken.volumes[1].surfaces[3].transform.origin.z += 0.05;
    let (broken, mut loose) = (broken.build().unwrap(), GeometryCheck::default());
    loose.tolerance = 0.1;
    assert_clean(&validate_geometry(&broken, &loose).unwrap());
    loose.tolerance = f64::NAN;
    let message = validate_geometry(&broken, &loose).unwrap_err().to_string();
    assert_eq!(message, "the tolerance must be from 0.000001 to 1 mm, but is NaN");
}

fn moved(mut builder: DetectorBuilder, by: &Transform) -> DetectorBuilder {
    for surface in builder.volumes.iter_mut().flat_map(|volume| &mut volume.surfaces) {
        let Transform { origin, z_axis, x_axis, .. } = surface.transform;
        surface.transform = Transform::new(
            by.to_global(origin),
            by.vector_to_global(z_axis),
            by.vector_to_global(x_axis),
        );
    }
    builder
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, failure_persistence: None, ..Default::default() })]
    #[test]
    fn findings_do_not_depend_on_how_the_detector_lies(
        origin in prop::array::uniform3(-3000.0..3000.0),
        axis in prop::array::uniform3(0.1..1.0),
        shift in 0.01..2.0,
    ) {
        let motion = Transform::facing(origin.into(), axis.into());
        let mut builder = boxes();
        assert_clean(&check(&moved(builder.clone(), &motion)));
        builder.volumes[1].surfaces[2].transform.origin.y += shift;
        let faults = check(&moved(builder, &motion)).faults;
        let unpaired = faults.iter().find(|it| it.volume == 1 && matches!(it.defect, Defect::Unpaired { .. }));
        prop_assert_eq!(expect(&faults, unpaired.unwrap().defect, shift).place, 2);
        prop_assert!(faults.iter().any(|it| it.defect == Defect::Gap && it.volume == 1));
    }
}
