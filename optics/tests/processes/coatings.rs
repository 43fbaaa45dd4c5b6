//! Thin films, dichroic filters and multi-film tables.

use std::f64::consts::{PI, TAU};

use navray_core::algebra::dot;
use navray_core::nalgebra::{Complex, ComplexField};
use navray_optics::model::{
    Curve, Dichroic, DichroicAngle, Film, Finish, Layer, Multifilm, MultifilmAxes, OpticalModel,
};
use navray_optics::process::alone::{Alone, Process, Table};
use navray_optics::process::thin_film_shares;
use navray_optics::{Flag, Rules};

use crate::support::*;

/// R and T for s and then for p, by the film's characteristic matrix.
#[expect(clippy::disallowed_methods, reason = "a reference needs no reproducible bits")]
fn by_matrix(near: f64, [eta, k]: [f64; 2], far: f64, thickness: f64, angle: f64) -> [[f64; 2]; 2] {
    let (i, sine) = (Complex::new(0.0, 1.0), near * angle.sin());
    let indices = [Complex::new(near, 0.0), Complex::new(eta, k), Complex::new(far, 0.0)];
    let across = indices.map(|n| (n * n - sine * sine).sqrt());
    let phase = across[1] * TAU * thickness;
    [across, [0, 1, 2].map(|j| indices[j] * indices[j] / across[j])].map(|[y1, y2, y3]| {
        let b = phase.cos() - i * phase.sin() * y3 / y2;
        let c = y3 * phase.cos() - i * y2 * phase.sin();
        let sum = (y1 * b + c).norm_sqr();
        [(y1 * b - c).norm_sqr() / sum, 4.0 * y1.re * y3.re / sum]
    })
}

#[test]
fn a_thin_film_agrees_with_its_characteristic_matrix() {
    // A photocathode, a clear coat, a gap that light tunnels through, and a metal.
    for (film, far) in [([2.7, 1.5], 1.0), ([1.38, 0.0], 1.7), ([1.0, 0.0], 1.5), ([0.2, 3.0], 1.3)]
    {
        for thickness in [0.0, 0.05, 0.4] {
            for angle in [0.0, 0.4, 0.9, 1.5] {
                let found = thin_film_shares(1.5, film, far, thickness, f64::cos(angle));
                for (k, [r, t]) in
                    by_matrix(1.5, film, far, thickness, angle).into_iter().enumerate()
                {
                    assert_near(found.reflected[k], r, 1e-10);
                    assert_near(found.transmitted[k], t, 1e-10);
                }
            }
        }
    }
}

#[test]
fn a_quarter_wave_coat_reflects_nothing_and_a_thick_film_lets_nothing_through() {
    let coat = 1.5_f32.sqrt();
    assert!(thin_film_shares(1.0, [coat, 0.0], 1.5, 0.25 / coat, 1.0).reflected[0] < 1e-12);
    let thick = thin_film_shares(1.0_f32, [2.0, 1.0], 1.5, 1e4, 1.0);
    assert_eq!(thick.transmitted, [0.0; 2]);
    assert_near(thick.reflected[0].into(), 2.0 / 10.0, 1e-6);
}

#[test]
fn a_film_detects_a_share_of_what_it_absorbs() {
    let (angle, s) = (0.5_f64, 0.6_f64.cos().powi(2));
    let [[rs, ts], [rp, tp]] = by_matrix(1.5, [2.7, 1.5], 1.0, 23.0 / WAVELENGTH, angle);
    for transmissive in [true, false] {
        let mut film = Film::new(flat(2.7), flat(1.5), 23.0);
        (film.detect, film.reflect_diffuse, film.transmissive) =
            (flat(0.4), flat(0.25), transmissive);
        let model = pair(Rules::Chroma, [1.5, 1.0], Some(film.into()));
        let photons = Trial::of(incident(angle, 0.6)).meet(&model);
        let r = s * rs + (1.0 - s) * rp;
        let t = if transmissive { s * ts + (1.0 - s) * tp } else { 0.0 };
        let expected = [
            (Flag::Detected, 0.4 * (1.0 - r - t)),
            (Flag::DiffuseReflection, 0.25 * r),
            (Flag::SpecularReflection, 0.75 * r),
            (Flag::Transmitted, t),
        ];
        assert_flags(&photons, &expected);
        for photon in flagged(&photons, Flag::Transmitted) {
            assert_near(dot(photon.direction, normal()), (1.5 * angle.sin()).asin().cos(), 1e-12);
        }
    }
}

pub fn dichroic() -> Dichroic {
    let row = |angle, reflect: [f64; 2], transmit| DichroicAngle {
        angle,
        reflect: Curve::sampled(400.0, 100.0, &reflect),
        transmit: flat(transmit),
    };
    Dichroic {
        angles: vec![row(0.2, [0.1, 0.6], 0.4), row(0.6, [0.5, 0.0], 0.2), row(1.0, [0.9; 2], 0.0)],
    }
}

#[test]
fn a_dichroic_filter_is_linear_in_angle_and_wavelength() {
    let model = pair(Rules::Chroma, [1.5, 1.0], Some(dichroic().into()));
    // At 420 nm the rows reflect 0.2, 0.4 and 0.9.
    for (angle, r, t) in [(0.1, 0.2, 0.4), (0.3, 0.25, 0.35), (0.7, 0.525, 0.15), (1.3, 0.9, 0.0)] {
        let expected = [
            (Flag::SpecularReflection, r),
            (Flag::Transmitted, t * (1.0 - reflectance([1.5, 1.0], angle, 0.0))),
            (Flag::SurfaceAbsorbed, 1.0 - r - t),
        ];
        assert_flags(&Trial::of(incident(angle, 0.0)).meet(&model), &expected);
    }
}

const AXES: MultifilmAxes = MultifilmAxes {
    wavelengths: [300.0, 600.0],
    cosines: [-1.0, 1.0],
    window: [-0.8, -0.6],
    rows: 4,
    columns: 6,
};

/// Rs, Ts, Rp and Tp: bilinear, with a step at a cosine of 0 and an offset in the window.
fn tabulated(wavelength: f64, cosine: f64, in_window: bool) -> [f64; 4] {
    let offset = if in_window { 0.02 } else { 0.0 } + if cosine > 0.0 { 0.05 } else { 0.0 };
    [0.3 + 0.1 * cosine + offset, 0.2, 0.1 + 1e-4 * wavelength * cosine, 5e-4 * wavelength]
}

fn entries() -> Vec<[f32; 4]> {
    let whole = [-1.0, -0.500_000_5, -1e-6, 1e-6, 0.500_000_5, 1.0];
    let window = [-0.8, -0.76, -0.72, -0.68, -0.64, -0.6];
    let mut entries = Vec::new();
    for (cosines, in_window) in [(whole, false), (window, true)] {
        for wavelength in [300.0, 400.0, 500.0, 600.0] {
            entries.extend(cosines.map(|c| tabulated(wavelength, c, in_window).map(|v| v as f32)));
        }
    }
    entries
}

/// Glass around a vacuum, with a mirror on the lower half.
pub fn photomultiplier() -> OpticalModel {
    let mut model = pair(Rules::Opticks, [1.5, 1.0], Some(chances([0.0, 0.0, 0.0, 1.0]).into()));
    model.attach_multifilm("coat", Multifilm::new(AXES, &entries(), flat(0.3))).unwrap();
    model
}

#[test]
fn a_multifilm_table_has_two_halves_and_a_window() {
    let tables = upload::<f64>(&photomultiplier());
    let places = [-1.0, -0.9, -0.7, -0.3, -1e-5, 1e-5, 0.77, 1.0].map(|cosine| [433.0, cosine]);
    let found = Alone::new(&tables, 0).look_up(Table::Multifilm(0), &places).unwrap();
    for ([wavelength, cosine], found) in places.into_iter().zip(found) {
        for (found, expected) in
            found.into_iter().zip(tabulated(wavelength, cosine, cosine == -0.7))
        {
            assert_near(found, expected, 1e-6);
        }
    }
    assert_eq!(tables.view().multifilm(0, 900.0, 0.3), tables.view().multifilm(0, 600.0, 0.3));
}

#[test]
fn a_multifilm_cathode_detects_only_light_that_comes_into_its_upper_half() {
    let (model, s) = (photomultiplier(), 0.5_f64.cos().powi(2));
    let absorbed_head_on = 1.0 - 0.5 * tabulated(WAVELENGTH, -1.0, false).iter().sum::<f64>();
    for (angle, collected) in [(0.4_f64, 0.3 / absorbed_head_on), (PI - 0.4, 0.0)] {
        let [rs, ts, rp, tp] = tabulated(WAVELENGTH, -angle.cos(), false);
        let (r, t) = (s * rs + (1.0 - s) * rp, s * ts + (1.0 - s) * tp);
        let expected = [
            (Flag::FresnelReflection, r),
            (Flag::Transmitted, t),
            (Flag::Detected, collected * (1.0 - r - t)),
        ];
        assert_flags(&Trial::of(incident(angle, 0.5)).meet(&model), &expected);
    }
    let lower = [face::<f64>(&model).on_lower_half()];
    let photons = Trial::of(incident(0.4, 0.5)).run(&model, &[Process::AtBoundary], &lower);
    assert_flags(&photons, &[(Flag::SpecularReflection, 1.0)]);
}

#[test]
fn geant4s_coating_reflects_as_its_characteristic_matrix_says() {
    // The film's critical angle is 0.93, and that of the far side 1.20.
    for (angle, frustrated, efficiency) in [
        (0.0, true, 0.0),
        (0.6, true, 0.0),
        (0.6, true, 0.3),
        (1.0, true, 0.0),
        (1.0, false, 0.0),
        (1.3, true, 0.0),
    ] {
        let mut coating = Finish::default();
        coating.layer = Layer::Coated { index: flat(1.2), thickness: 100.0, frustrated };
        coating.efficiency = flat(efficiency);
        let model = pair(Rules::Geant4, [1.5, 1.4], Some(coating.into()));
        let photons = Trial::of(incident(angle, PI / 6.0)).meet(&model);
        let [[s, _], [p, _]] = by_matrix(1.5, [1.2, 0.0], 1.4, 100.0 / WAVELENGTH, angle);
        let reflected = if frustrated { 0.75 * s + 0.25 * p } else { 1.0 };
        let crossed = if efficiency > 0.0 { 0.0 } else { 1.0 - reflected };
        let detected = efficiency * (1.0 - reflected);
        assert_flags(
            &photons,
            &[
                (Flag::FresnelReflection, reflected),
                (Flag::Transmitted, crossed),
                (Flag::Detected, detected),
            ],
        );
        assert_transverse(&photons);
    }
}
