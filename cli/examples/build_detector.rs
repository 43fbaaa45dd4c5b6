//! Builds a tracker of three silicon cylinders and sends a muon through it.
//!
//! Run it with `cargo run --release --example build_detector`.

use navray::core::algebra::Vector3;
use navray::device::{Device, DeviceChoice};
use navray::geometry::material::Material;
use navray::geometry::shape::ConcentricCylinder;
use navray::geometry::{DetectorBuilder, Slab, Surface, Transform, Volume};
use navray::navigation::field::MagneticField;
use navray::navigation::{Propagator, Settings, Start};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut tracker = Volume::tube("tracker", [30.0, 200.0], [-400.0, 400.0]);
    for radius in [50.0, 100.0, 150.0] {
        let shape = ConcentricCylinder { radius, min_z: -350.0, max_z: 350.0 };
        let silicon = Slab { material: Material::SILICON, thickness: 0.3 };
        tracker
            .surfaces
            .push(Surface::sensitive(Transform::identity(), shape).with_material(silicon));
    }
    let mut builder = DetectorBuilder::new("three_layers");
    builder.add(Volume::tube("beam_pipe", [0.0, 30.0], [-400.0, 400.0]));
    builder.add(tracker);
    builder.link_portals()?;
    let detector = builder.build()?;

    let mut settings = Settings::default();
    settings.field = MagneticField::Constant(Vector3::new(0.0, 0.0, 2.0));
    let propagator =
        Propagator::<f32>::new(&Device::open(DeviceChoice::Auto, 0)?, &detector, settings)?;
    let muon = Start::free(0, Vector3::zeros(), 0.0, Vector3::new(1.0, 0.0, 0.5), -1.0);
    let results = propagator.run(&vec![muon].into())?;

    for hit in results.hits.row(0) {
        let (phi, z) = (hit.parameters.loc0, hit.parameters.loc1);
        println!(
            "surface {} after {:.3} mm, at phi {phi:.5} and z {z:.3} mm",
            hit.surface, hit.path
        );
    }
    println!("status: {}", results.outcomes[0].status());
    Ok(())
}
