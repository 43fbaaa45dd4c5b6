//! Chains and minima against a posterior that is known in closed form.

use std::fs;

use navray_analysis::{Analysis, AnalysisError, ChainOptions, Chains, Checkpoint, Posterior};
use navray_core::Random;
use navray_device::Device;

use crate::fixture::{Folder, assert_near, cpu, parameter, rich};

/// Six events are seen where four times `rate` are expected, so `rate` is Gamma(7, 4). The others
/// act on no event: `a` and `b` are Gaussian, `phase` is uniform on a circle, `sign` is a Gaussian
/// that its bounds cut in half, and `mirror` is one that flips far from its centre.
fn known() -> Analysis {
    let (folder, idle) = (Folder::small(), "SampleNames: [none], StepScale: 0.9");
    let parameters = [
        parameter("rate", "Norm", [1.0, 0.6], "FlatPrior: true, ParameterBounds: [0, 50]"),
        parameter("a", "Norm", [2.0, 0.5], &format!("{idle}, Correlations: [b: -0.8]")),
        parameter("b", "Norm", [-1.0, 3.0], idle),
        parameter(
            "phase",
            "Norm",
            [0.0, 1.0],
            &format!("{idle}, FlatPrior: true, SpecialProposal: {{CircularBounds: [-1, 2]}}"),
        ),
        parameter("sign", "Norm", [0.0, 1.0], &format!("{idle}, ParameterBounds: [0, null]")),
        parameter(
            "mirror",
            "Norm",
            [1.0, 1.0],
            &format!("{idle}, SpecialProposal: {{FlipParameter: 0.5}}"),
        ),
        parameter("held", "Norm", [1.0, 1.0], "FixParam: true"),
    ];
    folder.write("parameters.yaml", &format!("Systematics:\n{}", parameters.concat()));
    folder.write("events.csv", "energy,measured,code,weight\n1,0.3,1,4\n");
    folder.replace("samples.yaml", "NuOsc:", "Unused:");
    let mut analysis = folder.open(&cpu()).unwrap();
    analysis.set_data(&[6.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]).unwrap();
    analysis
}

fn start(analysis: &mut Analysis, count: u32, seed: u64) -> Chains {
    let mut options = ChainOptions::default();
    (options.chains, options.seed) = (count, seed);
    Chains::start(analysis, options).unwrap()
}

/// The rows without their times.
fn bits(chains: &Chains, rows: &[f64]) -> Vec<u64> {
    let cells = rows.iter().zip(chains.columns().iter().cycle());
    cells.filter(|(_, name)| *name != "stepTime").map(|(cell, _)| cell.to_bits()).collect()
}

#[test]
fn chains_recover_a_posterior_in_closed_form() {
    let mut analysis = known();
    let (mut chains, mut product) = (start(&mut analysis, 8, 1), 0.0);
    let mut posterior = Posterior::new(&chains, 30_000, 1000).unwrap();
    for _ in 0..30_000 {
        chains.step(&mut analysis).unwrap();
        posterior.add(chains.rows());
        product += (chains.rows()[1] - 2.0) * (chains.rows()[2] + 1.0) / 30_000.0;
    }
    let half = 2.0 / std::f64::consts::PI;
    let moments = [
        (1.75, 7.0 / 16.0),
        (2.0, 0.25),
        (-1.0, 9.0),
        (0.5, 0.75),
        (half.sqrt(), 1.0 - half),
        (1.0, 1.0),
    ];
    for (place, (mean, variance)) in moments.into_iter().enumerate() {
        let (own, deviation) = (posterior.marginal(place), f64::sqrt(variance));
        assert!(own.r_hat < 1.01 && (3000.0..100_000.0).contains(&own.effective_size), "{place}");
        // Four standard errors.
        let tolerance = 4.0 * deviation / own.effective_size.sqrt();
        assert_near(own.mean, mean, tolerance);
        assert_near(own.deviation, deviation, tolerance);
    }
    assert_near(posterior.marginal(3).quantile(0.25), -0.25, 0.07);
    assert_near(product, -0.8 * 0.5 * 3.0, 0.2);
    let held = posterior.marginal(6);
    assert!((held.mean, held.deviation) == (1.0, 0.0) && held.r_hat.is_nan());
}

#[test]
fn the_minimum_and_its_errors_are_those_in_closed_form() {
    let minimum = known().minimise(&mut || true).unwrap();
    let expected = [(1.5, 6_f64.sqrt() / 4.0), (2.0, 0.5), (-1.0, 3.0)];
    for (place, (value, error)) in expected.into_iter().enumerate() {
        assert_near(minimum.values[place], value, 1e-3 * error);
        assert_near(minimum.errors[place], error, 1e-3 * error);
    }
    assert_near(minimum.covariance[7 + 2], -0.8 * 0.5 * 3.0, 1e-9);
    assert_eq!(minimum.is_at_bound, [false, false, false, false, true, false, false]);
    assert!([3, 4, 6].iter().all(|&place| minimum.errors[place].is_nan()));
    assert!(matches!(known().minimise(&mut || false), Err(AnalysisError::Stopped)));
}

#[test]
fn diagnostics_are_those_of_an_autoregression() {
    let (chains, mut random) = (start(&mut known(), 4, 0), Random::new(2, 0, 0));
    let (mut posterior, width) =
        (Posterior::new(&chains, 50_000, 0).unwrap(), chains.columns().len());
    let mut rows = vec![0.0; 4 * width];
    for _ in 0..50_000 {
        for (chain, row) in rows.chunks_mut(width).enumerate() {
            let [first, second] = random.normal_pair::<f64>();
            (row[0], row[1], row[2]) = (0.98 * row[0] + first, second, second + (chain % 2) as f64);
        }
        posterior.add(&rows);
    }
    // N (1 - ρ) / (1 + ρ); the estimate has an error of about a tenth.
    assert_near(posterior.marginal(0).effective_size / (2e5 * 0.02 / 1.98), 1.0, 0.25);
    assert_near(posterior.marginal(1).effective_size / 2e5, 1.0, 0.25);
    // The means of the eight halves have a variance of 2/7.
    assert_near(posterior.marginal(2).r_hat, f64::sqrt(9.0 / 7.0), 0.01);
    assert!(posterior.marginal(2).effective_size < 50.0);
}

#[test]
fn a_chain_has_the_same_bits_on_every_device_and_among_any_others() {
    let folder = rich().0;
    folder.replace("fit.yaml", "XsecStepScale: 1", "XsecStepScale: 0.2");
    let run = |device: &Device, count| {
        let mut analysis = folder.open(device).unwrap();
        let mut chains = start(&mut analysis, count, 3);
        let first = chains.rows()[0];
        (0..30).for_each(|_| chains.step(&mut analysis).unwrap());
        assert_ne!(chains.rows()[0], first);
        bits(&chains, chains.rows())
    };
    let expected = run(&cpu(), 40);
    assert!(expected.starts_with(&run(&cpu(), 3)));
    Device::all_for_test()
        .iter()
        .for_each(|device| assert_eq!(run(device, 40), expected, "{device}"));
}

#[test]
fn chains_go_on_from_a_torn_checkpoint_as_if_they_had_not_stopped() {
    let (mut analysis, folder) = (known(), tempfile::tempdir().unwrap());
    let mut run = |name: &str, steps: u32, seed: u64| {
        let (mut chains, mut rows) = (start(&mut analysis, 3, seed), Vec::new());
        let take = |own: &[f64]| {
            rows.extend(own);
            Ok::<_, AnalysisError>(())
        };
        let mut file =
            Checkpoint::open(&folder.path().join(name), (&mut chains, &analysis), steps, take)?;
        let resumed = chains.steps();
        while chains.steps() < steps {
            chains.step(&mut analysis)?;
            file.add(&chains)?;
            rows.extend(chains.rows());
        }
        Ok::<_, AnalysisError>((resumed, bits(&chains, &rows)))
    };
    let whole = run("whole", 50, 1).unwrap().1;
    run("torn", 20, 1).unwrap();
    let bytes = fs::read(folder.path().join("torn")).unwrap();
    fs::write(folder.path().join("torn"), [&bytes[..bytes.len() - 9], &[7; 20]].concat()).unwrap();
    assert_eq!(run("torn", 50, 1).unwrap(), (19, whole.clone()));
    assert_eq!(run("torn", 10, 1).unwrap().0, 10);
    assert_eq!(run("torn", 50, 1).unwrap(), (50, whole));

    assert!(run("torn", 50, 2).unwrap_err().to_string().contains("other files, options or seed"));
    fs::write(folder.path().join("notes"), "mine").unwrap();
    assert!(run("notes", 50, 1).unwrap_err().to_string().contains("no checkpoint"));
    assert_eq!(fs::read(folder.path().join("notes")).unwrap(), b"mine");
}
