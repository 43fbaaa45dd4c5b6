//! Photons meet films, shells and gaps that are far thinner than the rounding of `f32`.

use navray_core::algebra::Vector3;
use navray_geometry::Transform;
use navray_optics::Flag;
use navray_solids::Solid;
use navray_solids::solid::{Angles, Radii};

use crate::support::*;

#[test]
fn a_shell_of_10_nm_on_a_ball_of_100_m_absorbs_by_its_thickness() {
    let (inner, thickness) = (50_000.0, 1e-5);
    let mut world = hall(200_000.0);
    let dark = substance(&mut world, &[("RINDEX", 1.0), ("ABSLENGTH", thickness)]);
    let radii = Radii { inner, outer: inner + thickness };
    let shell = Solid::Sphere { radii, phi: Angles::ALL_PHI, theta: Angles::ALL_THETA };
    place(&mut world, 0, "shell", shell, dark, at(7.0, 0.0, 0.0));
    let starts = photons::<f32>(10_000, |random| (Vector3::x() * 7.0, isotropic(random)));
    assert_share(&transport(&world, &starts, 10), Flag::BulkAbsorbed, 1.0 - (-1f64).exp());
}

#[test]
fn a_gap_of_10_nm_between_long_tubes_reflects_totally() {
    let (radius, gap, frame) = (700.0, 1e-5, tilted(Vector3::x() * 30_000.0));
    let mut world = hall(100_000.0);
    let glass = substance(&mut world, &[("RINDEX", 1.5)]);
    let tube = |inner, outer| Solid::Tube {
        radii: Radii { inner, outer },
        half_length: 50_000.0,
        phi: Angles::ALL_PHI,
    };
    let room = place(&mut world, 0, "room", tube(0.0, 900.0), 0, frame);
    place(&mut world, room, "rod", tube(0.0, radius), glass, Transform::identity());
    place(&mut world, room, "sleeve", tube(radius + gap, 800.0), glass, Transform::identity());
    let starts = photons::<f32>(500, |random| {
        let across = isotropic(random).xy();
        (frame.origin, frame.vector_to_global((across / across.x.hypot(across.y)).push(1.0)))
    });
    for photon in transport(&world, &starts, 20) {
        assert_eq!(photon.flags(), Flag::Torch.bit() | Flag::FresnelReflection.bit());
        assert_eq!(photon.interactions(), 20);
    }
}
