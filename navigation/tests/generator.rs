//! The track generator, against the distributions that it is asked for.

use navray_core::algebra::{Vector3, norm, perp};
use navray_navigation::generator::{Momentum, Polar, TrackGenerator, Values};

const COUNT: usize = 20_000;

/// Each track's vertex, momentum and charge.
fn sample(generator: &TrackGenerator) -> Vec<(Vector3<f64>, Vector3<f64>, f64)> {
    let starts = generator.tracks(0..COUNT as u64).unwrap().starts;
    starts.iter().map(|start| start.as_free().unwrap()).map(|(x, _, p, q)| (x, p, q)).collect()
}

/// Kolmogorov's test, at a level of about 1e-4.
fn assert_uniform(values: impl Iterator<Item = f64>, low: f64, high: f64) {
    let mut shares: Vec<_> = values.map(|value| (value - low) / (high - low)).collect();
    shares.sort_by(f64::total_cmp);
    assert!(shares[0] >= 0.0 && shares[COUNT - 1] <= 1.0);
    let distances =
        shares.iter().enumerate().map(|(rank, share)| (share - rank as f64 / COUNT as f64).abs());
    assert!(distances.fold(0.0, f64::max) < 2.2 / (COUNT as f64).sqrt());
}

#[test]
fn the_default_is_uniform_in_momentum_eta_and_phi() {
    let tracks = sample(&TrackGenerator::default());
    assert_uniform(tracks.iter().map(|(_, p, _)| norm(*p)), 1.0, 100.0);
    assert_uniform(tracks.iter().map(|(_, p, _)| (p.z / perp(*p)).asinh()), -3.0, 3.0);
    assert_uniform(tracks.iter().map(|(_, p, _)| p.y.atan2(p.x) / std::f64::consts::PI), -1.0, 1.0);
}

#[test]
fn lists_are_drawn_from_evenly_and_independently() {
    let mut generator = TrackGenerator::default();
    generator.momentum = Momentum::Transverse("0.5, 10".parse().unwrap());
    generator.polar = Polar::Theta("0.2:1".parse().unwrap());
    (generator.vertex, generator.vertex_spread) =
        (Vector3::new(1.0, 2.0, 3.0), Vector3::new(0.1, 0.0, 50.0));
    let tracks = sample(&generator);
    assert_uniform(tracks.iter().map(|(_, p, _)| perp(*p).atan2(p.z)), 0.2, 1.0);
    // Four standard errors of a share of 1/4, and of a variance.
    let error = 4.0 / (COUNT as f64).sqrt();
    for (pt, charge) in [(0.5, -1.0), (0.5, 1.0), (10.0, -1.0), (10.0, 1.0)] {
        let count =
            tracks.iter().filter(|(_, p, q)| (perp(*p) - pt).abs() < 1e-12 && *q == charge).count();
        assert!((count as f64 / COUNT as f64 - 0.25).abs() < 0.44 * error);
    }
    for axis in 0..3 {
        let squares = tracks.iter().map(|(x, ..)| (x[axis] - generator.vertex[axis]).powi(2));
        let wanted = generator.vertex_spread[axis].powi(2);
        assert!((squares.sum::<f64>() / COUNT as f64 - wanted).abs() <= 1.42 * error * wanted);
    }
}

#[test]
fn a_track_depends_on_the_seed_and_its_id_and_not_on_the_precision() {
    let mut generator = TrackGenerator::default();
    let first = generator.tracks::<f64>(0..2000).unwrap().starts;
    assert_eq!(generator.tracks::<f32>(1999..2001).unwrap().starts[0], first[1999].cast());
    generator.seed = 1;
    assert_ne!(generator.tracks::<f64>(0..1).unwrap().starts[0], first[0]);
}

#[test]
fn values_that_make_no_tracks_are_refused() {
    for (text, message) in [
        ("0", "the momentum in GeV must be from 1e-12 to 1000000000000.0, but is 0.0"),
        ("1:nan", "the momentum in GeV must be from"),
        ("10:1", "the momentum in GeV has no values"),
        ("1,,2", "`1,,2` is no number"),
        ("1:2:3", "`1:2:3` is no number"),
    ] {
        let mut generator = TrackGenerator::default();
        let outcome = text.parse::<Values>().and_then(|values| {
            generator.momentum = Momentum::Total(values);
            generator.tracks::<f32>(0..1)
        });
        assert!(outcome.unwrap_err().to_string().starts_with(message), "{text}");
    }
}
