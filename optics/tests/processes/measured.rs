//! Geant4's measured surfaces, from tables made up here.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use navray_core::algebra::{Vector3, cross, norm};
use navray_optics::files::{read_davis, read_lut};
use navray_optics::model::{Davis, Lut, Response};
use navray_optics::{Flag, Photon, Rules};

use crate::support::*;

fn pack(folder: &Path, name: &str, text: &str) -> PathBuf {
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(text.as_bytes()).unwrap();
    std::fs::write(folder.join(name), packer.finish().unwrap()).unwrap();
    folder.join(name)
}

/// At 30 degrees, a quarter goes to theta -30 and phi 0, and the rest to theta 10 and phi 20. At
/// any other angle, all goes to theta 2 and phi 0.
pub fn lut() -> Lut {
    let mut values = vec!["0"; 91 * 45 * 37];
    let at = |angle: usize, theta: usize, phi: usize| angle + 91 * (theta + 45 * phi);
    (0..91).filter(|&angle| angle != 30).for_each(|angle| values[at(angle, 23, 18)] = "1");
    (values[at(30, 15, 18)], values[at(30, 25, 22)]) = ("0.2", "0.6");
    // Geant4 never draws these.
    (values[at(30, 44, 18)], values[at(30, 22, 36)]) = ("1", "1");
    let folder = tempfile::tempdir().unwrap();
    let table = Arc::new(read_lut(pack(folder.path(), "a.z", &values.join("\r\n"))).unwrap());
    Lut { table, reflectivity: flat(0.8), transmittance: flat(0.1), efficiency: flat(0.5) }
}

/// Row k of the file has the polar angle (k + 1) / 100 when reflected, and 3 less that when
/// transmitted, each at the azimuths 0.5 and -1. The reflectivity is the degrees over 100.
pub fn davis() -> Davis {
    let mut text = String::new();
    for row in 0..182 {
        let polar = f64::from(row % 91 + 1) / 100.0;
        let polar = if row < 91 { polar } else { 3.0 - polar };
        text += &format!("0.5 {polar} {}-1 {polar}\n", "0 0 ".repeat(19_998));
    }
    let shares: Vec<_> = (0..91).map(|degrees| (f64::from(degrees) / 100.0).to_string()).collect();
    let folder = tempfile::tempdir().unwrap();
    let [directions, shares] = [("a.z", text), ("aR.z", shares.join(" "))]
        .map(|(name, text)| pack(folder.path(), name, &text));
    Davis { table: Arc::new(read_davis(directions, shares).unwrap()), efficiency: flat(0.0) }
}

fn meet(response: impl Into<Response>, degrees: f64) -> Vec<Photon<f64>> {
    let model = pair(Rules::Geant4, [1.8, 1.0], Some(response.into()));
    let photons = Trial::of(incident(degrees.to_radians(), 0.4)).meet(&model);
    assert_transverse(&photons);
    photons
}

/// Rodrigues's formula.
fn rotated(vector: Vector3<f64>, axis: Vector3<f64>, angle: f64) -> Vector3<f64> {
    let axis = axis / norm(axis);
    let along = axis * axis.dot(&vector);
    along + (vector - along) * angle.cos() + cross(axis, vector) * angle.sin()
}

fn share_along(photons: &[Photon<f64>], direction: Vector3<f64>, share: f64) {
    assert_share(
        photons,
        |photon| photon.is_alive() && norm(photon.direction - direction) < 1e-6,
        share,
    );
}

#[test]
fn a_lut_turns_the_reversed_light_by_the_angles_of_its_cells() {
    let lut = lut();
    for (degrees, cells) in [
        (29.6_f64, &[(-30.0_f64, 0.0_f64, 0.25), (10.0, 20.0, 0.75)][..]),
        (30.6, &[(2.0, 0.0, 1.0)]),
    ] {
        let (photons, back) =
            (meet(lut.clone(), degrees), -incident(degrees.to_radians(), 0.0).direction);
        let ends =
            [(Flag::Transmitted, 0.1), (Flag::Detected, 0.05), (Flag::SurfaceAbsorbed, 0.05)];
        assert_flags(&photons, &ends);
        share_along(&photons, -back, 0.1);
        for &(theta, phi, share) in cells {
            let axis = cross(back, -normal());
            let within = rotated(back, axis, (degrees - theta).to_radians());
            share_along(
                &photons,
                rotated(within, cross(axis, within), -phi.to_radians()),
                0.8 * share,
            );
        }
    }
    assert_flags(&meet(lut, 0.0), &[(Flag::DiffuseReflection, 0.8)]);
}

#[test]
fn davis_draws_from_the_samples_of_its_angle_and_a_sensor_takes_what_would_cross() {
    let mut davis = davis();
    let (photons, up) = (meet(davis.clone(), 40.9), -normal());
    assert_flags(&photons, &[(Flag::DiffuseReflection, 0.4), (Flag::Transmitted, 0.6)]);
    let sideways = cross(up, incident(0.7, 0.0).direction);
    for (polar, share) in [(0.40, 0.4), (3.0 - 0.41, 0.6)] {
        for azimuth in [0.5, -1.0] {
            share_along(&photons, rotated(rotated(up, sideways, polar), up, azimuth), share / 2.0);
        }
    }
    share_along(&meet(davis.clone(), 0.5), incident(0.5_f64.to_radians(), 0.0).direction, 1.0);

    davis.efficiency = flat(0.25);
    let ends = [(Flag::Detected, 0.15), (Flag::SurfaceAbsorbed, 0.45), (Flag::Transmitted, 0.0)];
    assert_flags(&meet(davis, 40.9), &ends);
}

#[test]
fn a_damaged_table_is_refused_with_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let zeros = "0 ".repeat(91 * 45 * 37);
    for (text, cause) in [
        ("0 1 0", "it has 3 numbers; expected 151515"),
        ("0 nan", "number 1: found \"nan\""),
        (&zeros, "0 degrees: it has no direction"),
        (&" ".repeat(1 << 23), "too long"),
    ] {
        let error = read_lut(pack(folder.path(), "bad.z", text)).unwrap_err().to_string();
        assert!(error.contains("bad.z") && error.contains(cause), "{error}");
    }
    std::fs::write(folder.path().join("plain.z"), zeros).unwrap();
    assert!(read_lut(folder.path().join("plain.z")).unwrap_err().to_string().contains("plain.z"));
}
