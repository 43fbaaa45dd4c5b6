//! What the files may say, and what is refused.

use navray_analysis::{Analysis, ChainOptions, Chains};

use crate::fixture::{Folder, assert_near, cpu};

#[test]
fn what_would_change_the_answer_is_refused_by_name() {
    let top = "Samples: [Muons]";
    let cases = [
        (
            "oscillator.yaml",
            "Ignored: true",
            "Ignored: false",
            "General.CosineZIgnored: navray does not do atmospheric",
        ),
        (
            "parameters.yaml",
            "electron_density",
            "production_height",
            "atmospheric oscillation, which Ye",
        ),
        (
            "oscillator.yaml",
            "NuFASTLinear",
            "OscProb",
            "ImplementationName: navray does not do OscProb",
        ),
        (
            "oscillator.yaml",
            "NuFASTLinear",
            "CUDAProb3Linear",
            "parameter Ye: NuOscName: navray does not do electron_density",
        ),
        (
            "oscillator.yaml",
            "Unbinned",
            "SubSampling",
            "CalculationType: navray does not do SubSampling",
        ),
        ("fit.yaml", "XsecStepScale", "XsecPCAThreshold", "XsecPCAThreshold: navray does not do"),
        ("fit.yaml", "XsecStepScale", "NDCovFile", "NDCovFile: navray does not do"),
        ("fit.yaml", "NSteps", "AnnealTemp", "AnnealTemp: navray does not do"),
        (
            "fit.yaml",
            "NSteps: 20000",
            "Multicanonical: {Enabled: Yes}",
            "Enabled: navray does not do",
        ),
        (
            "fit.yaml",
            "  MCMC:",
            "  FittingAlgorithm: DelayedMR2T2\n  MCMC:",
            "does not do DelayedMR2T2",
        ),
        (
            "fit.yaml",
            "General:",
            "AdaptionOptions: {Covariance: {x: {DoAdaption: true}}}\nGeneral:",
            "x.DoAdaption",
        ),
        (
            "fit.yaml",
            "  MCMC:",
            "  OscillationParameters: [1]\n  MCMC:",
            "1 values, but the group Osc has 0",
        ),
        (
            "fit.yaml",
            "XsecStepScale: 1",
            "XsecTune: PostND",
            "parameter flux: ParameterValues.PostND: it is missing",
        ),
        (
            "samples.yaml",
            top,
            "Samples: [Muons]\nNominalWeights: {NC: 2}",
            "NominalWeights.NC: navray does not do",
        ),
        ("samples.yaml", top, "Samples: [Muons, Muons]", "two samples have the SampleTitle Muons"),
        ("samples.yaml", "NuOsc:", "Other:", "NuOsc: it is missing, but sin2th_12"),
        ("samples.yaml", "Poisson", "Gauss", "TestStatistic: Gauss is none of"),
        ("samples.yaml", "0.35, 0.5", "0.5, 0.35", "Muons.Binning.VarBins[0]: an axis needs"),
        ("samples.yaml", "oscnutype: 14", "oscnutype: -14", "nutype 14 cannot oscillate"),
        ("samples.yaml", "[RecoNeutrinoEnergy]", "[Reco]", "variables: the fit uses Reco"),
        (
            "parameters.yaml",
            "NuOscName: delta_cp",
            "NuOscName: dm2_12",
            "one parameter with the NuOscName dm2_12",
        ),
        ("parameters.yaml", "StepScale: 0.3", "SpecialProposal: {Leap: 1}", "the proposal Leap"),
        (
            "parameters.yaml",
            "[0, 5]",
            "[2, 5]",
            "parameter flux is 1, but must be within its bounds",
        ),
        ("events.csv", "0.2827,1,", "0.2827,nan,", "line 2: events.mode is NaN"),
        (
            "branches.yaml",
            "shifts:",
            "handlers: {Fra: {}}\nshifts:",
            "handlers.Fra: the fit has no such",
        ),
        ("branches.yaml", "version: 1", "version: 2", "version: found 2"),
        ("branches.yaml", "energy_scale:", "other:", "what the Functional energy_scale shifts"),
        (
            "branches.yaml",
            "{RecoNeutrinoEnergy:",
            "{Reco:",
            "shifts.energy_scale: Reco is none of the variables",
        ),
        ("branches.yaml", "weight: weight", "weight: wait", "events.weight: "),
        ("branches.yaml", "weight: weight", "weight: 2 *", "is missing at the end"),
        ("branches.yaml", "weight: weight", "weight: setting('POT')", "Muons.POT: it is missing"),
        (
            "branches.yaml",
            "weight: weight",
            "weight: log(2 - code)",
            "line 4: events.weight is -inf, but must be finite",
        ),
        ("branches.yaml", "weight: weight", "weight: 1e300", "not finite at the central values"),
        (
            "branches.yaml",
            "energy: energy",
            "energy: -energy",
            "events.true_energy is -0.2562, but must be positive",
        ),
        (
            "branches.yaml",
            "Energy: measured\n",
            "Energy: a\n  a: b\n  b: a\n",
            "variables.b: it and a need each other",
        ),
    ];
    for (file, old, new, expected) in cases {
        let folder = Folder::small();
        let opened = folder.replace(file, old, new).open(&cpu());
        let started = opened.and_then(|mut own| Chains::start(&mut own, ChainOptions::default()));
        let message = started.err().unwrap_or_else(|| panic!("{new} was accepted")).to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn settings_and_a_handlers_own_expressions_are_used() {
    let total = |folder: &Folder| folder.open(&cpu()).unwrap().data().iter().sum::<f64>();
    let (folder, plain) = (Folder::small(), total(&Folder::small()));
    folder.replace("samples.yaml", "Muons:\n", "POT: '3'\nMuons:\n  Flags: {far: yes}\n");
    let own = "handlers:\n  near: {}\n  far:\n    events:\n      weight: if(setting('Flags.far'), weight * setting('POT'), absent)\nshifts:";
    assert_near(total(folder.replace("branches.yaml", "shifts:", own)), 3.0 * plain, 1e-12 * plain);
}

#[test]
fn a_sample_needs_events_in_its_files() {
    let folder = Folder::small();
    let cause = folder.write("events.csv", "energy,measured,code,weight\n").open(&cpu()).err();
    assert!(
        cause.unwrap().to_string().contains("events.csv: there are no events in any file of Muons")
    );
}

#[test]
fn a_parameter_that_is_fixed_twice_stays_fixed() {
    let folder = Folder::small();
    let analysis = folder.replace("fit.yaml", "Ye]", "Ye, Ye]").open(&cpu()).unwrap();
    assert!(analysis.parameters()[11].is_fixed && analysis.notes()[0].contains("already fixed"));
}

#[test]
fn data_need_each_bin_once() {
    let folder = Folder::small();
    let read = |rows: &str| {
        let mut options = folder.write("data.csv", &format!("sample,bin,data\n{rows}")).options();
        options.data = Some(folder.0.path().join("data.csv"));
        Analysis::open(&cpu(), &options).map(|own| own.data().to_vec()).map_err(|it| it.to_string())
    };
    let rows: String = (1..7).rev().map(|bin| format!("Muons,{bin},{}\n", 2 * bin)).collect();
    assert_eq!(read(&format!("{rows}Muons,0,1")).unwrap(), [1.0, 2.0, 4.0, 6.0, 8.0, 10.0, 12.0]);
    let cases = [
        ("", "no row for bin 0 of Muons"),
        ("Muons,1,1", "twice"),
        ("Muons,7,1", "not below 7"),
        ("Taus,0,1", "none of the samples"),
        ("Muons,0,-1", "negative"),
    ];
    for (last, expected) in cases {
        assert!(read(&format!("{rows}{last}")).unwrap_err().contains(expected), "{last}");
    }
}

#[test]
fn scans_and_variations_are_at_mach3s_values() {
    let folder = Folder::small();
    let settings = "LLHScan: {LLHScanPoints: 2, LLHScanSigma: 5, LLHScanSkipVector: [sin, '*_12'], ScanRanges: {flux: [1, 2]}}\n\
                    SigmaVar: {SigmaArray: [-5, 0, 1], CustomRange: {neutral: {'1': 4}}}\nGeneral:";
    let mut analysis = folder.replace("fit.yaml", "General:", settings).open(&cpu()).unwrap();
    assert_eq!(analysis.scanned().unwrap(), [0, 1, 2, 7, 8, 9, 10, 11]);
    let (scan, total) = (analysis.scan(0, None).unwrap(), analysis.data().iter().sum::<f64>());
    assert_eq!([scan[0].value, scan[1].value], [1.25, 1.75]);
    assert_near(scan[0].sample_nll, total * (0.25 - 1.25_f64.ln()), 1e-10);
    assert_near(scan[0].prior_nll, 0.5 * 2.5 * 2.5, 1e-12);
    assert_near(analysis.scan(1, Some(1)).unwrap()[0].value, 1.25, 1e-12);
    let values: Vec<_> = analysis.variations(1).unwrap().iter().map(|own| own.value).collect();
    assert_eq!(values, [0.0, 1.0, 4.0]);
}
