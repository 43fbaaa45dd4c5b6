//! The material of true tracks against closed forms.

use navray_core::grid::{Binning, Bounds};
use navray_geometry::material::Material;
use navray_geometry::shape::{Rectangle, Straw};
use navray_geometry::{
    Detector, MapCoordinates, Slab, Surface, SurfaceMaterial, Transform, VolumeMaterial,
};
use navray_validation::Validator;

use crate::{NO_FIELD, cpu, hall, in_field, start};

/// The path in radiation lengths, on which the scan and the navigator must agree.
fn path_in_x0(detector: &Detector, position: [f64; 3], momentum: [f64; 3]) -> f64 {
    let validator = Validator::<f64>::new(&cpu(), detector, in_field(NO_FIELD)).unwrap();
    let report = validator.material(&[start(position, momentum)]).unwrap();
    assert!(report.passed(), "{}", report.rows[0]);
    report.rows[0].scan.path_in_x0
}

#[test]
fn slabs_and_rods_grow_with_the_slant() {
    let (material, x0) = (Material::IRON, Material::IRON.x0());
    let slab = Surface::passive(Transform::identity(), Rectangle { half_x: 99.0, half_y: 99.0 });
    let found = path_in_x0(
        &hall([slab.with_material(Slab { material, thickness: 3.0 })]),
        [0.0, 0.0, -9.0],
        [4.0, 0.0, 3.0],
    );
    assert!((found * x0 - 5.0).abs() < 1e-12);

    let wire = Surface::sensitive(Transform::identity(), Straw { radius: 9.0, half_z: 99.0 });
    let found = path_in_x0(
        &hall([wire.with_material(SurfaceMaterial::Rod { material, radius: 5.0 })]),
        [-20.0, 3.0, 0.0],
        [4.0, 0.0, 3.0],
    );
    assert!((found * x0 - 10.0).abs() < 1e-12);
}

#[test]
fn filled_volumes_count_their_length() {
    let axis = |cells| Binning::regular(-2e3, 2e3, cells, Bounds::Closed).unwrap();
    let halves = VolumeMaterial::Map {
        coordinates: MapCoordinates::Cartesian,
        axes: [axis(1), axis(1), axis(2)],
        materials: vec![Material::AIR, Material::IRON],
    };
    let [air, iron] = [Material::AIR.inverse_x0(), Material::IRON.inverse_x0()];
    // A map is sampled 32 times a bin.
    for (filling, expected, tolerance) in
        [(Material::IRON.into(), 3e3 * iron, 1e-12), (halves, 1e3 * air + 2e3 * iron, 1.0 / 64.0)]
    {
        let mut builder = hall([]).into_builder();
        builder.volumes[0].material = Some(filling);
        let found = path_in_x0(&builder.build().unwrap(), [0.0, 0.0, -1e3], [0.0, 0.0, 1.0]);
        assert!((found / expected - 1.0).abs() < tolerance, "{found} {expected}");
    }
}
