//! Sensors know where they are in the tree of volumes.

use navray_device::Device;
use navray_optics::PhotonGeometry;
use navray_solids::Placement;

use crate::support::*;

#[test]
fn a_sensor_has_its_placement_copy_number_and_path() {
    let mut world = hall(1000.0);
    let rack = place(&mut world, 0, "rack", block(50.0, 50.0, 50.0), 0, at(-100.0, 0.0, 0.0));
    let pmt = place(&mut world, rack, "pmt", block(5.0, 5.0, 5.0), 0, at(0.0, 20.0, 0.0));
    world.volumes[pmt].skin = Some(metal(&mut world, &[("EFFICIENCY", 1.0)]));
    for (mother, name, copy, volume, x) in
        [(rack, "spare", -7, pmt, 0.0), (0, "rack", 1, rack, 100.0)]
    {
        let mut placement = Placement::new(name, volume, at(x, 0.0, 0.0));
        placement.copy = copy;
        world.volumes[mother].daughters.push(placement);
    }
    let geometry = PhotonGeometry::from(world).upload::<f32>(&Device::cpu(1).unwrap()).unwrap();
    let found: Vec<_> = (geometry.sensors().iter())
        .map(|it| {
            format!("{} {} {} {} {}", it.name, it.placement, it.copy, it.path(), it.position[0])
        })
        .collect();
    let expected = [
        "pmt pmt 0 /hall_PV:0/rack:0/pmt:0 -100",
        "pmt spare -7 /hall_PV:0/rack:0/spare:-7 -100",
        "pmt pmt 0 /hall_PV:0/rack:1/pmt:0 100",
        "pmt spare -7 /hall_PV:0/rack:1/spare:-7 100",
    ];
    assert_eq!(found, expected);
}
