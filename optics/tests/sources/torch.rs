//! The seven torch shapes and the beam, against their closed forms.

use navray_navigation::Status;
use navray_optics::Flag;

use super::*;

const CENTRE: [f64; 3] = [1.0, 2.0, 3.0];

fn shine(count: u32, torch: Torch) -> Vec<Photon<f64>> {
    let genstep = Genstep::torch(count, CENTRE.map(|x| x as f32), 7.0, torch);
    let photons = born(&tank(), Source::gensteps(vec![genstep]));
    assert_eq!(photons.len(), count as usize);
    for photon in &photons {
        assert_transverse(photon);
        assert_eq!((photon.time, photon.wavelength, photon.latest()), (7.0, 430.0, Flag::Torch));
    }
    photons
}

fn torch(shape: TorchShape, radius: f32) -> Torch {
    Torch::new(shape, radius, 430.0)
}

fn offset(photon: &Photon<f64>) -> Vector3<f64> {
    photon.position() - Vector3::from(CENTRE)
}

#[test]
fn a_disc_is_uniform_in_radius_and_polarised_along_the_azimuth() {
    let ring = Torch { zenith: [0.5, 1.0], azimuth: [0.25, 0.75], ..torch(TorchShape::Disc, 20.0) };
    let photons = shine(4000, ring);
    assert_uniform(photons.iter().map(|photon| norm(offset(photon))), 10.0, 20.0);
    assert_uniform(photons.iter().map(|photon| turns(offset(photon))), 0.25, 0.75);

    for photon in shine(50, Torch { direction: [0.0, 3.0, 4.0], ..ring }) {
        assert_near(photon.direction, [0.0, 0.6, 0.8]);
        assert_near(photon.polarisation, unit(offset(&photon)).cross(&photon.direction));
    }
}

#[test]
fn a_line_is_evenly_spaced_and_a_point_is_one_ray() {
    // Along x, the local x axis is global -z.
    let line = Torch { direction: [2.0, 0.0, 0.0], ..torch(TorchShape::Line, 10.0) };
    for (photon, z) in shine(4, line).iter().zip([10.0, 5.0, 0.0, -5.0]) {
        assert_near(offset(photon), [0.0, 0.0, z]);
        assert_near(photon.direction, [1.0, 0.0, 0.0]);
        assert_near(photon.polarisation, [0.0, -1.0, 0.0]);
    }
    for photon in shine(2, Torch { direction: [0.0, 0.0, -1.0], ..torch(TorchShape::Point, 10.0) })
    {
        assert_near(offset(&photon), [0.0; 3]);
        assert_near(photon.direction, [0.0, 0.0, -1.0]);
        assert_near(photon.polarisation, [0.0, -1.0, 0.0]);
    }
}

#[test]
fn a_circle_shines_outwards_or_inwards_in_the_xz_plane() {
    for sign in [1.0, -1.0] {
        let half = Torch { azimuth: [0.0, 0.5], ..torch(TorchShape::Circle, 10.0 * sign as f32) };
        for (photon, eighths) in shine(4, half).iter().zip(0..) {
            let angle = f64::from(eighths) * std::f64::consts::FRAC_PI_4;
            let outward = Vector3::new(angle.cos(), 0.0, angle.sin());
            assert_near(offset(photon), 10.0 * outward);
            assert_near(photon.direction, sign * outward);
        }
    }
}

#[test]
fn a_rectangle_shines_inwards_from_its_sides_for_any_count() {
    let frame =
        Torch { azimuth: [-2.0, 6.0], zenith: [10.0, 30.0], ..torch(TorchShape::Rectangle, 0.0) };
    let starts = [[-2, 10], [-2, 20], [6, 10], [6, 20], [-2, 10], [2, 10], [-2, 30], [2, 30]];
    let inward = [[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, -1.0]];
    for (index, (photon, [x, z])) in shine(8, frame).iter().zip(starts).enumerate() {
        assert_near(offset(photon), [x.into(), 0.0, z.into()]);
        assert_near(photon.direction, inward[index / 2]);
    }
    for count in [1, 3, 7] {
        assert!(shine(count, frame).iter().all(|photon| inward.contains(&photon.direction.into())));
    }
}

#[test]
fn spheres_are_uniform_about_the_origin_with_a_set_polarisation() {
    for shape in [TorchShape::Sphere, TorchShape::SphereMarsaglia] {
        let photons = shine(4000, Torch { distance: 0.25, ..torch(shape, -40.0) });
        assert_uniform(photons.iter().map(|photon| photon.position().z), -40.0, 40.0);
        assert_uniform(photons.iter().map(|photon| turns(photon.position())), 0.0, 1.0);
        for photon in photons {
            assert_near(photon.position(), -40.0 * photon.direction);
            assert_near(photon.polarisation, unit(Vector3::z().cross(&photon.direction)));
        }
    }
    let cap = shine(2000, Torch { zenith: [0.0, 0.25], ..torch(TorchShape::Sphere, 0.0) });
    assert_uniform(cap.iter().map(|photon| photon.direction.z), 0.5, 1.0);
}

#[test]
fn a_torch_that_cannot_shine_gives_aborted_photons() {
    let corner = [0.95, 1.0];
    let torches = [
        Torch { shape: 8, ..torch(TorchShape::Disc, 1.0) },
        Torch { direction: [0.0; 3], ..torch(TorchShape::Point, 1.0) },
        Torch { wavelength: -1.0, ..torch(TorchShape::Disc, 1.0) },
        torch(TorchShape::Disc, f32::NAN),
        Torch { zenith: corner, azimuth: corner, ..torch(TorchShape::SphereMarsaglia, 1.0) },
        Torch { zenith: [0.0, 180.0], ..torch(TorchShape::Sphere, 1.0) },
        Torch { zenith: [-0.1, 1.0], ..torch(TorchShape::SphereMarsaglia, 1.0) },
        Torch { azimuth: [0.0, 360.0], ..torch(TorchShape::Disc, 1.0) },
        Torch { azimuth: [2.0, 0.0], ..torch(TorchShape::Circle, 1.0) },
    ];
    let gensteps = torches.map(|torch| Genstep::torch(1, [0.0; 3], 0.0, torch));
    let photons = born(&tank::<f32>(), Source::gensteps(&gensteps));
    let ends: Vec<_> = photons.iter().map(|photon| (photon.latest(), photon.status())).collect();
    assert_eq!(ends, [(Flag::Aborted, Status::BadStart); 9]);
}

#[test]
fn a_beam_fills_its_disc_its_cone_and_its_band() {
    let mut beam = Beam::default();
    (beam.position, beam.axis, beam.radius) = (CENTRE.into(), Vector3::new(0.0, 0.0, -3.0), 5.0);
    (beam.least_cos, beam.wavelengths) = (0.5, [350.0, 550.0]);
    let photons = born(&tank(), Source::beam(beam, 4000));
    photons.iter().for_each(assert_transverse);
    assert!(photons.iter().all(|photon| offset(photon).z == 0.0));
    assert_uniform(photons.iter().map(|photon| norm(offset(photon))), 0.0, 5.0);
    assert_uniform(photons.iter().map(|photon| photon.direction.z), -1.0, -0.5);
    assert_uniform(photons.iter().map(|photon| turns(photon.direction)), 0.0, 1.0);
    assert_uniform(photons.iter().map(|photon| photon.wavelength), 350.0, 550.0);
}
