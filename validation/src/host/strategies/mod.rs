//! proptest strategies for tracks and detectors.
//!
//! ```
//! use navray_device::Device;
//! use navray_validation::{Settings, Validator, strategies};
//! use proptest::prelude::*;
//!
//! let tracks = prop::collection::vec(strategies::track(strategies::HALF_SIZE), 20);
//! let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::with_cases(4) };
//! proptest!(config, |(detector in strategies::detector(), field in strategies::field(), tracks in tracks)| {
//!     let mut settings = Settings::default();
//!     settings.field = field;
//!     let report = Validator::<f64>::new(&Device::cpu(1)?, &detector, settings)?.navigation(&tracks)?;
//!     prop_assert_eq!(report.faulty, []);
//! });
//! ```

mod surfaces;
mod volumes;

use std::f64::consts::PI;

use navray_core::algebra::{Vector3, direction};
use navray_geometry::{Detector, DetectorBuilder, Transform};
use navray_navigation::Start;
use proptest::collection::vec;
use proptest::prelude::*;

pub use self::surfaces::{shape, surface};
pub use self::volumes::{cuboids, nested, tubes, wedges};

/// Random detectors reach about this many mm from the origin.
pub const HALF_SIZE: f64 = 400.0;

/// Unit vectors. One in eight lies along a global axis, or square to one.
pub fn unit_vector() -> impl Strategy<Value = Vector3<f64>> {
    let square = (0..3_usize, -PI..PI).prop_map(|(axis, angle)| {
        Vector3::ith((axis + 1) % 3, angle.cos()) + Vector3::ith((axis + 2) % 3, angle.sin())
    });
    prop_oneof![
        14 => (-PI..PI, -1.0..1.0_f64).prop_map(|(phi, cosine)| direction(phi, cosine.acos())),
        1 => square,
        1 => (0..6_usize).prop_map(|i| Vector3::ith(i / 2, [1.0, -1.0][i % 2])),
    ]
}

/// Points within `reach` mm of the origin along each axis.
pub fn point(reach: f64) -> impl Strategy<Value = Vector3<f64>> {
    prop::array::uniform3(-1.0..=1.0).prop_map(move |unit| Vector3::from(unit) * reach)
}

/// Frames turned any way, at such points.
pub fn transform(reach: f64) -> impl Strategy<Value = Transform> {
    (point(reach), unit_vector(), prop_oneof![1 => Just(0.0), 3 => -PI..PI]).prop_map(
        |(origin, axis, angle)| {
            let Transform { x_axis, y_axis, .. } = Transform::facing(origin, axis);
            Transform::new(origin, axis, x_axis * angle.cos() + y_axis * angle.sin())
        },
    )
}

/// No field, or a constant one of up to 2 T, along z or any way.
pub fn field() -> impl Strategy<Value = Vector3<f64>> {
    let axis = prop_oneof![Just(Vector3::z()), unit_vector()];
    prop_oneof![1 => Just(Vector3::zeros()), 3 => (axis, 0.1..=2.0).prop_map(|(axis, tesla)| axis * tesla)]
}

/// Free starts from 0.1 to 100 GeV a unit of charge, mostly charged, at the origin or within `reach` mm of it
/// along each axis.
pub fn track(reach: f64) -> impl Strategy<Value = Start<f64>> {
    let position =
        prop_oneof![1 => Just(Vector3::zeros()), 2 => point(0.3 * reach), 2 => point(reach)];
    let charge = prop_oneof![4 => Just(-1.0), 4 => Just(1.0), 1 => Just(2.0), 1 => Just(0.0)];
    (position, unit_vector(), -1.0..2.0_f64, charge).prop_map(
        |(position, heading, decade, charge)| {
            Start::free(
                0,
                position,
                0.0,
                heading * 10_f64.powf(decade) * f64::max(charge, 1.0),
                charge,
            )
        },
    )
}

/// Any of [`tubes`], [`cuboids`], [`wedges`] and [`nested`], upright or tilted, with up to 120
/// surfaces of all shapes. Those cut through each other, and out of their volumes and the world.
pub fn detector() -> impl Strategy<Value = Detector> {
    let volumes = prop_oneof![3 => tubes(), 2 => cuboids(), 1 => wedges(), 1 => nested()];
    let tilt = prop::option::weighted(0.35, transform(0.1 * HALF_SIZE));
    let surfaces = vec((any::<prop::sample::Index>(), surface(HALF_SIZE)), 0..120);
    (volumes, tilt, surfaces).prop_map(|(mut builder, tilt, surfaces): (DetectorBuilder, _, _)| {
        if let Some(tilt) = tilt {
            builder.volumes.iter_mut().for_each(|volume| volumes::place(volume, &tilt));
        }
        for (owner, surface) in surfaces {
            owner.get_mut(&mut builder.volumes).surfaces.push(surface);
        }
        builder.build().expect("the strategies make sound detectors")
    })
}
