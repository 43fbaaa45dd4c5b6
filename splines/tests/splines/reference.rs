//! MaCh3's own answers. Those in `data/mach3` are excerpts of what MaCh3 2.4.2 computed with ROOT
//! 6.38.04 for made-up inputs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use navray_device::Device;
use navray_io::table::Table;
use navray_splines::*;

use crate::fixtures::*;

const EXCERPTS: &str = "tests/data/mach3";

fn reference() -> &'static Path {
    let folder = Path::new("../../shared/reference/splines");
    assert!(folder.is_dir(), "there is no {}", folder.display());
    folder
}

#[test]
fn interpolations_are_mach3s() {
    check_interpolations(EXCERPTS.as_ref());
}

#[test]
fn statistics_are_mach3s() {
    check_statistics(EXCERPTS.as_ref());
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_interpolations_and_statistics_are_all_mach3s() {
    check_interpolations(reference());
    check_statistics(reference());
}

struct Record(HashMap<String, String>);

impl Record {
    fn text(&self, column: &str) -> &str {
        &self.0[column]
    }

    fn numbers(&self, column: &str) -> Vec<f64> {
        self.text(column).split(' ').map(|word| word.parse().unwrap()).collect()
    }

    fn number(&self, column: &str) -> f64 {
        self.numbers(column)[0]
    }

    fn interpolation(&self) -> Interpolation {
        Interpolation::ALL
            .into_iter()
            .find(|known| format!("{known:?}") == self.text("type"))
            .unwrap()
    }
}

fn records(path: PathBuf) -> Vec<Record> {
    let (mut table, mut records) = (Table::open(&path, &[]).unwrap(), Vec::new());
    let header: Vec<_> = table.header().map(|(column, name)| (column, name.to_owned())).collect();
    while let Some(row) = table.next_row().unwrap() {
        records.push(Record(
            header
                .iter()
                .map(|(column, name)| (name.clone(), row.text(*column).unwrap().into()))
                .collect(),
        ));
    }
    assert!(!records.is_empty());
    records
}

fn check_interpolations(folder: &Path) {
    let cases = records(folder.join("interpolation/cases.csv"));
    let knots = |row: &Record| {
        let case = cases.iter().find(|case| case.text("case") == row.text("case")).unwrap();
        (case.numbers("knots_x"), case.numbers("knots_y"))
    };
    // MaCh3 fits its linear functions numerically.
    let tolerance = |row: &Record, usual| {
        if row.interpolation() == Interpolation::LinearFunc { 2e-4 } else { usual }
    };
    for row in records(folder.join("interpolation/coefficients.csv")) {
        let (x, y) = knots(&row);
        let segment = row.number("segment") as usize;
        let cubic = row.interpolation().cubics(&x, &y).unwrap()[segment];
        // A linear function is listed about 0, and not about its first knot.
        let (y, Cubic { b, c, d, .. }) = (cubic.at(row.number("x") - x[segment]), cubic);
        assert_close(
            &[y, b, c, d],
            &["y", "b", "c", "d"].map(|name| row.number(name)),
            tolerance(&row, 1e-9),
        );
    }
    let values = records(folder.join("interpolation/values.csv"));
    for rows in
        values.chunk_by(|a, b| (a.text("case"), a.text("type")) == (b.text("case"), b.text("type")))
    {
        let ((x, y), interpolation) = (knots(&rows[0]), rows[0].interpolation());
        let [at, expected] = ["x", "mach3_f64"]
            .map(|name| rows.iter().map(|row| row.number(name)).collect::<Vec<_>>());
        let double = weights(&one_spline::<f64>(interpolation, &x, &y), Extrapolation::Cubic, &at);
        assert_close(&double, &expected, tolerance(&rows[0], 1e-11));
        let single = weights(&one_spline::<f32>(interpolation, &x, &y), Extrapolation::Cubic, &at);
        assert_close(&single, &expected, tolerance(&rows[0], 1e-5));
    }
}

fn check_statistics(folder: &Path) {
    for row in records(folder.join("test_statistics.csv")) {
        let (data, prediction) =
            (row.number("data"), Prediction { sum: row.number("mc"), squares: row.number("w2") });
        for statistic in Statistic::ALL {
            let (found, expected) =
                (statistic.of_bin(data, prediction), row.number(&format!("{statistic:?}")));
            let close = (found - expected).abs() <= 1e-6 * expected.abs().max(1.0);
            assert!(
                close || found.is_nan() && expected.is_nan(),
                "{statistic:?} of {data}, {prediction:?}: {found}, not {expected}"
            );
        }
    }
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_histograms_are_mach3s() {
    let folder = reference().join("monolith");
    let parameters = Configuration::read(folder.join("parameters.csv"), None).unwrap().splines;
    let set =
        SplineFile::<f64>::read(folder.join("knots.csv"), Some(&parameters), None).unwrap().splines;
    let (events, data) = (
        EventTable::read(folder.join("events.csv"), &[]).unwrap(),
        read_data(folder.join("data.csv")).unwrap(),
    );
    let bins = events.bins(data.len()).unwrap();
    let sample =
        Sample::new(&set, &bins, &data).with_weights(events.base_weights().unwrap().unwrap());
    let mut likelihood =
        Likelihood::new(&Device::cpu(1).unwrap(), &[sample], Extrapolation::Cubic).unwrap();
    let values =
        Vectors::read(folder.join("vectors.csv")).unwrap().values_of(set.parameters()).unwrap();
    let bins = values
        .chunks(parameters.len())
        .flat_map(|vector| likelihood.histograms(vector).unwrap().concat());
    let found: Vec<_> = bins.flat_map(|bin| [bin.sum, bin.squares]).collect();
    let expected: Vec<_> = records(folder.join("histograms.csv"))
        .iter()
        .flat_map(|row| [row.number("mc"), row.number("w2")])
        .collect();
    // MaCh3's weights are in single precision.
    assert_close(&found, &expected, 3e-6);
}
