//! The fit against ACTS's Kalman filter, in its generic detector.
//!
//! ACTS's perigee lacks the scattering in the beam pipe, which is added here in closed form. It
//! also scatters with the momentum filtered so far, which moves single tracks but not the median.

use std::path::Path;

use crate::{Row, Scratch, column};

const NAMES: [&str; 5] = ["loc0", "loc1", "phi", "theta", "qop"];
/// The beam pipe's radius in mm, and its 0.8 mm of beryllium in radiation lengths.
const PIPE: (f64, f64) = (22.0, 0.8 / 352.8);

/// What the pipe adds to the errors at the perigee of a fast track, by Highland's formula.
fn pipe_errors(fit: &Row) -> [f64; 5] {
    let ((radius, thickness), sin) = (PIPE, fit.number("theta").sin());
    let crossed = thickness / sin;
    let angle = 0.0136 * fit.number("qop").abs() * crossed.sqrt() * (1.0 + 0.038 * crossed.ln());
    [radius / sin, radius / (sin * sin), 1.0 / sin, 1.0, 0.0].map(|lever| lever * angle)
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_fits_are_those_of_acts_with_the_beam_pipe_added() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/reference/acts");
    let scratch = Scratch::new();
    for name in ["generic_acts_gen3.json.gz", "kf_states.csv.gz", "kf_fits.csv.gz"] {
        std::fs::copy(folder.join(name), scratch.path(name)).unwrap();
    }
    let (filtered, wanted) = (scratch.rows("kf_states.csv.gz"), scratch.rows("kf_fits.csv.gz"));
    let given = ["track_id", "geometry_id", "measured0", "measured1"];
    let line = |row: &Row| given.map(|name| &*row.0[name]).join(",") + ",0.02,0.02\n";
    let lines = String::from_iter(filtered.iter().map(line));
    scratch.write("hits.csv", &format!("{},sigma0,sigma1\n{lines}", given.join(",")));
    scratch.run(
        "fit generic_acts_gen3.json.gz --field 0,0,2 --measurements hits.csv --out fits.csv \
         --states states.csv",
    );
    let (smoothed, found) = (scratch.rows("states.csv"), scratch.rows("fits.csv"));
    assert_eq!(column(&found, "track_id"), column(&wanted, "track_id"));
    assert_eq!(column(&smoothed, "geometry_id"), column(&filtered, "geometry_id"));
    let chi2 = |rows: &[Row]| rows.iter().map(|row| row.number("chi2")).sum::<f64>();
    assert!((chi2(&found) / chi2(&wanted) - 1.0).abs() < 0.01);

    // At a track's last measurement, the filtered state is the smoothed one.
    let states = Vec::from_iter(smoothed.iter().zip(&filtered));
    for track in states.chunk_by(|a, b| a.1.0["track_id"] == b.1.0["track_id"]) {
        let (ours, theirs) = track[track.len() - 1];
        for (i, name) in NAMES[..2].iter().enumerate() {
            let sigma = theirs.number(&format!("filt_c{i}{i}")).sqrt();
            ours.assert_near(0.3 * sigma, &[(name, theirs.number(&format!("filt_{name}")))]);
            let ratio = ours.number(&format!("c{i}{i}")).sqrt() / sigma;
            assert!((ratio - 1.0).abs() < 0.02, "{name}: the errors' ratio is {ratio}");
        }
    }

    for (i, name) in NAMES.into_iter().enumerate() {
        let sigma = |row: &Row| row.number(&format!("c{i}{i}")).sqrt();
        let pairs = || found.iter().zip(&wanted);
        let shift =
            median(pairs().map(|(a, b)| (a.number(name) - b.number(name)).abs() / sigma(b)));
        let ratio = median(pairs().map(|(a, b)| sigma(a) / sigma(b).hypot(pipe_errors(b)[i])));
        assert!(shift < 0.05 && (ratio - 1.0).abs() < 0.01, "{name}: {shift} sigma, ratio {ratio}");
    }
}
