//! The transport kernel's promises: the same bytes however the work is done.

use navray_core::algebra::Vector3;
use navray_core::{Real, bytemuck};
use navray_device::Device;
use navray_optics::{Flag, PhotonGeometry, Rules, Setup, SetupError};
use navray_solids::solid::{Angles, Radii};
use navray_solids::{Border, PlacementId, Solid, World};

use crate::support::*;

/// A murky tank with sensors, and if asked a torus that no photon can reach.
fn tank(with_torus: bool) -> World {
    let mut world = hall(3000.0);
    let water =
        substance(&mut world, &[("RINDEX", 1.33), ("ABSLENGTH", 3000.0), ("RAYLEIGH", 800.0)]);
    let glass = substance(&mut world, &[("RINDEX", 1.5)]);
    let wall = metal(&mut world, &[("REFLECTIVITY", 0.7)]);
    let cathode = metal(&mut world, &[("REFLECTIVITY", 0.2), ("EFFICIENCY", 0.5)]);
    let radii = |outer| Radii { inner: 0.0, outer };
    let tube = Solid::Tube { radii: radii(500.0), half_length: 500.0, phi: Angles::ALL_PHI };
    let tank = place(&mut world, 0, "tank", tube, water, at(0.0, 0.0, 0.0));
    let from = PlacementId::Daughter { mother: 0, index: 0 };
    world.borders.push(Border { from, to: PlacementId::Top, surface: wall });
    let orb = |outer| Solid::Sphere {
        radii: radii(outer),
        phi: Angles::ALL_PHI,
        theta: Angles::ALL_THETA,
    };
    for z in [-350.0, 350.0] {
        let bulb = place(&mut world, tank, "bulb", orb(140.0), glass, tilted(Vector3::z() * z));
        let inside = place(&mut world, bulb, "inside", orb(135.0), 0, at(0.0, 0.0, 0.0));
        world.volumes[inside].skin = Some(cathode);
    }
    let torus = Solid::Torus { radii: radii(10.0), swept_radius: 50.0, phi: Angles::ALL_PHI };
    let aside = if with_torus { torus } else { block(60.0, 60.0, 10.0) };
    place(&mut world, 0, "aside", aside, glass, at(2000.0, 0.0, 0.0));
    world
}

fn same_bytes<R: Real>() {
    let starts = photons::<R>(5001, |random| (Vector3::new(10.0, 20.0, 30.0), isotropic(random)));
    let (ends, histories) = transport_on(&Device::cpu(1).unwrap(), &tank(false), &starts, &[1000]);
    for (end, history) in ends.iter().map(|end| end.restore(0)).zip(&histories) {
        let flags: Vec<Flag> = history.flags().collect();
        assert_eq!((flags[0], flags.len() as u32), (Flag::Torch, (end.interactions() + 1).min(32)));
        assert!(end.interactions() > 31 || flags.last() == Some(&end.latest()));
    }
    assert!(ends.iter().filter(|end| end.restore(0).latest() == Flag::Detected).count() > 200);

    for device in Device::all_for_test() {
        for (with_torus, limits) in
            [(false, &[1000][..]), (true, &[1000]), (false, &[0, 1, 2, 2, 7, 1000])]
        {
            let again = transport_on(&device, &tank(with_torus), &starts, limits);
            let same =
                bytemuck::cast_slice::<_, u8>(&again.0) == bytemuck::cast_slice::<_, u8>(&ends);
            assert!(
                same && again.1 == histories,
                "{device}, torus {with_torus}, limits {limits:?}"
            );
        }
    }
}

#[test]
fn neither_the_device_nor_the_kernel_nor_a_pause_changes_a_byte() {
    same_bytes::<f32>();
    same_bytes::<f64>();
}

#[test]
fn a_model_of_another_geometry_is_refused() {
    let model = PhotonGeometry::from(hall(1.0)).model(Rules::Geant4).unwrap();
    let setup = Setup::<f32>::with_model(&Device::cpu(1).unwrap(), &tank(false).into(), &model);
    assert!(matches!(setup, Err(SetupError::ForeignModel { needed: [3, 2], found: [1, 0], .. })));
}
