//! Photons that a user gives.

use navray_navigation::Status;
use navray_optics::{Flag, Simulation};

use super::*;

const PLAIN: ([f32; 3], [f32; 3]) = ([0.0, 0.0, 1.0], [1.0, 0.0, 0.0]);

fn row((direction, polarisation): ([f32; 3], [f32; 3])) -> OpticksPhoton {
    OpticksPhoton::input([1.0, 2.0, 3.0], direction, polarisation, 420.0)
}

#[test]
fn vectors_of_any_length_become_transverse_unit_vectors() {
    let rows = [1e-30, 1.0, 1e30].map(|size| row(([0.0, 0.0, 2.0 * size], [0.0, size, size])));
    for photon in born(&tank(), Source::photons(&rows)) {
        assert_near(photon.direction, [0.0, 0.0, 1.0]);
        assert_near(photon.polarisation, [0.0, 1.0, 0.0]);
    }
}

#[test]
fn a_zero_polarisation_is_drawn_at_random() {
    let photons = born(&tank(), Source::photons(vec![row((PLAIN.0, [0.0; 3])); 2000]));
    photons.iter().for_each(assert_transverse);
    assert_uniform(photons.iter().map(|photon| turns(photon.polarisation)), 0.0, 1.0);
}

#[test]
fn bad_photons_are_aborted_and_counted_in_their_rows() {
    let rows = [
        row(PLAIN),
        row(([0.0; 3], PLAIN.1)),
        row(([0.0; 3], [0.0; 3])),
        row((PLAIN.0, PLAIN.0)),
        row((PLAIN.0, [f32::NAN; 3])),
        OpticksPhoton { position: [0.0, f32::INFINITY, 0.0], ..row(PLAIN) },
        OpticksPhoton { time: f32::NAN, ..row(PLAIN) },
        OpticksPhoton { wavelength: 0.0, ..row(PLAIN) },
        row(PLAIN),
    ];
    let results =
        Simulation::new(&tank::<f32>(), every_output()).run(Source::photons(&rows)).unwrap();
    for (index, (photon, history)) in
        (0..).zip(results.final_photons.iter().zip(&results.histories))
    {
        let is_bad = (1..8).contains(&index);
        assert_eq!((photon.index(), photon.latest() == Some(Flag::Aborted)), (index, is_bad));
        assert_eq!(history.to_string() == "TO NA", is_bad);
    }
    let tally = results.totals.tally;
    assert_eq!((tally.photons(), tally.status(Status::BadStart)), (9, 7));
    assert_eq!(tally.first_fault(), Some((1, Status::BadStart)));
}
