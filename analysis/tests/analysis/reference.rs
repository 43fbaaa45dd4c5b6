//! The answers that MaCh3Tutorial keeps.

use std::fs;

use navray_analysis::{Analysis, Options, Oscillation};

use crate::fixture::{assert_near, cpu};
use crate::oscillation::TUTORIAL;

const FOLDER: &str = "../../shared/reference/mach3";

fn tutorial() -> Analysis {
    let fit = format!("{FOLDER}/TutorialConfigs/FitterConfig.yaml");
    let mut options = Options::new(fit, "../examples/mach3/tutorial.yaml");
    options.base = FOLDER.into();
    Analysis::open(&cpu(), &options).unwrap()
}

fn answers(name: &str) -> String {
    fs::read_to_string(format!("{FOLDER}/CIValidations/TestOutputs/{name}")).unwrap()
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_variations_are_mach3s() {
    let (mut analysis, text) = (tutorial(), answers("SigmaVarOut.txt"));
    let lines: Vec<Vec<_>> = text.lines().map(|line| line.split(' ').collect()).collect();
    assert_eq!(lines.len(), 50 * 17);
    for histogram in lines.chunks(17) {
        // Its title is the only label that is right.
        let title = histogram[0][4].strip_prefix("Tutorial_Beam_1DProj0_").unwrap();
        let title = title.replace("_nom_", "_sig_0_");
        let (name, rest) = title.split_once("_sig_").unwrap();
        let sigma = rest.split('_').next().unwrap().replace('n', "-").replace('p', "");
        let sigma: f64 = sigma.parse().unwrap();
        let all = analysis.variations(analysis.parameter(name).unwrap()).unwrap();
        let found = all.iter().find(|own| own.sigma == sigma).unwrap();
        for (found, line) in found.bins.iter().zip(histogram) {
            assert_near(*found, line[line.len() - 1].parse().unwrap(), 1e-6);
        }
    }
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_probabilities_are_nufasts() {
    let text = answers("NuOscOut.txt");
    let numbers = |line: &str| line.split(',').map(|cell| cell.trim().parse().ok()).collect();
    let rows: Vec<Vec<f64>> = text.lines().filter_map(numbers).collect();
    assert_eq!(rows.len(), 100);
    for (step, row) in (0..).zip(rows) {
        let found =
            Oscillation::NuFast.probabilities(TUTORIAL, 10_f64.powf(-3.0 + 0.06 * f64::from(step)));
        // Seven digits are printed.
        assert_near(found[1][1], row[1], 5e-7 * row[1]);
        assert_near(found[1][0], row[2], 5e-7 * row[2]);
    }
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_priors_are_mach3s() {
    let (analysis, text) = (tutorial(), answers("CovarianceOut.txt"));
    let cases = [
        ("Likelihood Xsec=", 0, [1.05, 0.9, 1.1, 1.05, 1.05, 1.05, 1.05, 1.05, 0.0, 0.2]),
        ("Likelihood Osc=", 10, [0.3, 0.5, 0.02, 7.53e-5, 2.494e-3, 0.0, 295.0, 2.6, 0.5, 15.0]),
    ];
    for (label, first, own) in cases {
        let expected: f64 =
            text.lines().find_map(|it| it.strip_prefix(label)).unwrap().parse().unwrap();
        let mut values = analysis.central();
        values[first..first + 10].copy_from_slice(&own);
        // Six digits are printed.
        assert_near(analysis.prior_nll(&values).unwrap()[0], expected, 4e-6 * expected);
    }
}
