//! Compiles and runs C and C++ programs. Without a compiler these tests say so and pass, unless the
//! environment has `NAVRAY_REQUIRE_CXX=1`.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use bytemuck::{Pod, cast_slice};
use navray_device::Device;
use navray_optics::source::{CerenkovLight, ChargedStep, ScintillationLight};
use navray_optics::{Filter, Genstep, Rules, Settings, Setup, Simulation, Source, builtin};
use navray_splines::{Configuration, Extrapolation, Likelihood, Sample, SplineFile, Statistic};

use crate::in_crate;

/// Cargo builds the libraries beside this test.
fn libraries() -> PathBuf {
    env::current_exe().unwrap().parent().unwrap().into()
}

fn compiler(variable: &str, default: &str, standard: &str) -> Option<Command> {
    let program = env::var_os(variable).unwrap_or(default.into());
    if Command::new(&program).arg("--version").output().is_err() {
        assert!(env::var_os("NAVRAY_REQUIRE_CXX").is_none(), "there is no {program:?}");
        eprintln!("skipped: there is no {program:?}");
        return None;
    }
    let mut command = Command::new(program);
    command.args([standard, "-pedantic", "-Wall", "-Wextra", "-Werror", "-pthread", "-I"]);
    command.arg(in_crate("include"));
    Some(command)
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn save<T: Pod>(folder: &Path, name: &str, values: &[T]) {
    fs::write(folder.join(name), cast_slice::<T, u8>(values)).unwrap();
}

/// The gensteps of `tank_gensteps` in client.cc, and the words of their hits.
fn save_hits(folder: &Path, device: &Device) {
    let (displacement, length) = ([30.0, 0.0, 40.0], 51.0);
    let step =
        ChargedStep { displacement, length, pdg: 13, charge: -1.0, weight: 2.0, speed: 290.0 };
    let cerenkov = CerenkovLight {
        inverse_beta: 1.125,
        wavelengths: [350.0, 550.0],
        widest_cos: 0.5,
        widest_sin_squared: 0.75,
        yields: [20.0, 10.0],
        end_speed: 280.0,
    };
    let gensteps = [
        Genstep::cerenkov(300, [1.0, 2.0, 3.0], 4.0, step, cerenkov),
        Genstep::scintillation(500, [1.0, 2.0, 3.0], 4.0, step, ScintillationLight::new(1, 20.0)),
    ];
    save(folder, "gensteps", &gensteps);

    let setup = Setup::<f32>::new(device, &builtin::tank().into(), Rules::Geant4).unwrap();
    let mut settings = Settings::default();
    (settings.hits, settings.transport.seed) = (Some(Filter::DETECTED), 1 << 40);
    let source = Source::gensteps(&gensteps[..]).with_events(&[7, 3][..]).unwrap();
    let mut words = Vec::<u32>::new();
    for hit in Simulation::new(&setup, settings).run(source).unwrap().hits {
        let photon = hit.photon;
        words.extend(cast_slice::<u64, u32>(&[hit.index_in_event]));
        words.extend([hit.event, photon.sensor().unwrap()]);
        let position = photon.position.into_iter().chain([photon.time]);
        let wave = photon.direction.into_iter().chain([photon.wavelength]);
        words.extend(position.chain(wave).chain(photon.polarisation).map(f32::to_bits));
        words.push(photon.flags);
    }
    save(folder, "hits", &words);
}

/// -ln L and the gradient of `two_samples_match_rust` in client.cc.
fn save_fit(folder: &Path, device: &Device) {
    let parameters = Configuration::read(in_crate("tests/data/parameters.yaml"), None).unwrap();
    let knots = in_crate("tests/data/knots.csv");
    let set = SplineFile::<f32>::read(&knots, Some(&parameters.splines), None).unwrap().splines;
    let near = Sample::new(&set, &[0, 0, 1], &[4.0, 1.0]);
    let far = near.with_weights(&[0.5, 2.0, 3.0]).with_statistic(Statistic::BarlowBeeston);
    let mut fit = Likelihood::new(device, &[near, far], Extrapolation::Clamped).unwrap();
    let (nll, gradient) = fit.gradient(&[0.3, -1.5]).unwrap();
    save(folder, "fit", &[&[nll], gradient].concat());
}

#[test]
fn a_cxx_program_gets_the_results_of_rust_and_of_closed_forms() {
    let Some(mut compiler) = compiler("CXX", "c++", "-std=c++11") else { return };
    let (folder, device) = (tempfile::tempdir().unwrap(), Device::cpu(1).unwrap());
    save_hits(folder.path(), &device);
    save_fit(folder.path(), &device);

    let (program, mut rpath) = (folder.path().join("client"), OsString::from("-Wl,-rpath,"));
    rpath.push(libraries());
    compiler.arg(in_crate("tests/c_interface/client.cc")).arg("-o").arg(&program);
    output(compiler.arg("-L").arg(libraries()).arg(rpath).arg("-lnavray_c"));
    // Cargo's own search path may lead to a library of an earlier build.
    let mut client = Command::new(program);
    client.env_remove("LD_LIBRARY_PATH").current_dir(in_crate("tests/data")).arg(folder.path());
    assert_eq!(output(&mut client), format!("navray {} passed\n", env!("CARGO_PKG_VERSION")));
}

/// The header in that folder is the one that was released, and must never change.
#[test]
fn a_program_of_the_first_header_runs_with_this_library() {
    let Some(mut compiler) = compiler("CC", "cc", "-std=c99") else { return };
    let (folder, mut rpath) = (tempfile::tempdir().unwrap(), OsString::from("-Wl,-rpath,"));
    rpath.push(libraries());
    let program = folder.path().join("first");
    compiler.arg(in_crate("tests/data/interface_1/program.c")).arg("-o").arg(&program);
    output(compiler.arg("-L").arg(libraries()).arg(rpath).arg("-lnavray_c"));
    assert_eq!(output(Command::new(program).env_remove("LD_LIBRARY_PATH")), "passed\n");
}

#[test]
#[cfg(target_os = "linux")]
fn the_c99_example_links_statically() {
    let Some(mut compiler) = compiler("CC", "cc", "-std=c99") else { return };
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("flash");
    compiler.arg(in_crate("examples/flash.c")).arg(libraries().join("libnavray_c.a"));
    output(compiler.args(["-Wl,--gc-sections", "-ldl", "-lm", "-o"]).arg(&program));
    let hits = output(&mut Command::new(program));
    assert!(hits.contains("event 0: sensor") && hits.contains("event 1: sensor"), "{hits}");
}
