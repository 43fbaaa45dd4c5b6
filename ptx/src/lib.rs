//! Compiles a crate's kernels to PTX with the Rust compiler alone: no CUDA toolkit is needed.
//!
//! A crate that calls `navray::kernels!` has this as its whole build script:
//!
//! ```no_run
//! navray_ptx::compile();
//! ```
//!
//! navray's own crates call [`use_stored`] instead, so that their users need no `rust-src`.

#[cfg(feature = "compile")]
mod compare;
#[cfg(feature = "compile")]
mod nested_build;
#[cfg(feature = "compile")]
mod stored;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

#[cfg(feature = "compile")]
pub use stored::{Agreement, check_stored, crates_with_stored_ptx, store};

/// Where a crate keeps its generated PTX, relative to its manifest.
const STORED_PTX: &str = "ptx/kernels.ptx.gz";
const TARGET: &str = "nvptx64-nvidia-cuda";
#[cfg(feature = "compile")]
const SHARED_TARGET_DIR: &str = "NAVRAY_PTX_TARGET_DIR";
/// For every crate of the GPU build. The driver compiles sm_70 for any later GPU too.
const RUSTFLAGS: [&str; 1] = ["-Ctarget-cpu=sm_70"];
/// For the crate with the kernels. `navray_entries` turns its entry points on, and not those of
/// the crates below it. Without the higher threshold, 6x6 matrices go to local memory.
const CRATE_FLAGS: [&str; 4] = [
    "--emit=asm",
    "--cfg=navray_entries",
    "-Zcrate-attr=feature(abi_ptx,asm_experimental_arch)",
    "-Cllvm-args=-unroll-threshold=2000",
];

/// The variable that hands the outer build's fingerprint to the nested one, whose features differ.
/// Each crate has its own, so that a new value does not rebuild the crates below.
fn inherited_fingerprint() -> String {
    format!("NAVRAY_FINGERPRINT_OF_{}", variable("CARGO_PKG_NAME").display()).replace('-', "_")
}

/// The folder of the crate's source that a GPU may run: `src/kernel`, or else all of `src`.
fn kernel_source(folder: &Path) -> &'static str {
    if folder.join("src/kernel").is_dir() { "src/kernel" } else { "src" }
}

/// Hashes the compiler flags, all of the crate's `src` and the fingerprints of the navray crates that it
/// depends on, and passes the hash to the crate and to its dependants.
///
/// Each kernel's PTX carries the hash it was built from, and is refused at launch if that differs.
pub fn fingerprint() -> String {
    fingerprint_of("src")
}

/// As [`fingerprint`], but hashes only `src/kernel`, so that an edit to host code leaves the PTX
/// current. A crate without that folder is hashed whole.
///
/// The crate's `no_std` build must read nothing else but a `lib.rs` of `mod` and `use` lines.
/// `cargo ptx` checks which files it reads.
pub fn fingerprint_kernel_source() -> String {
    fingerprint_of(kernel_source(&variable("CARGO_MANIFEST_DIR")))
}

fn fingerprint_of(source: &str) -> String {
    println!("cargo::rerun-if-changed={source}");
    println!("cargo::rerun-if-env-changed={}", inherited_fingerprint());
    let mut upstream: Vec<String> = (env::vars_os())
        .filter(|(name, _)| {
            name.to_str().is_some_and(|name| {
                name.starts_with("DEP_NAVRAY") && name.ends_with("_FINGERPRINT")
            })
        })
        .map(|(_, value)| value.to_string_lossy().into_owned())
        .collect();
    upstream.sort();
    let mut text = [&RUSTFLAGS[..], &CRATE_FLAGS].concat().concat().into_bytes();
    text.extend(upstream.concat().bytes());
    append_sources(&variable("CARGO_MANIFEST_DIR").join(source), &mut text)
        .expect("src is readable");
    // FNV-1a, which unlike std's hasher is the same in every Rust. Checkouts differ in line ends.
    let hash = (text.iter().filter(|&&byte| byte != b'\r'))
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
    let hash = env::var(inherited_fingerprint()).unwrap_or_else(|_| format!("{hash:016x}"));
    println!("cargo::metadata=fingerprint={hash}");
    println!("cargo::rustc-env=NAVRAY_FINGERPRINT={hash}");
    hash
}

fn append_sources(folder: &Path, text: &mut Vec<u8>) -> io::Result<()> {
    let mut paths: Vec<_> =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() {
            append_sources(&path, text)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            text.extend(fs::read(path)?);
        }
    }
    Ok(())
}

/// Makes the crate's kernels use the PTX that `cargo ptx` stored in its `ptx` folder. Its hash is
/// that of [`fingerprint_kernel_source`].
pub fn use_stored() {
    fingerprint_kernel_source();
    // The GPU build does not read the PTX, and storing it must not make that build stale.
    if !is_gpu_build() {
        println!("cargo::rerun-if-changed=ptx");
    }
    let mut path = variable("CARGO_MANIFEST_DIR").join(STORED_PTX);
    if !path.exists() {
        // A new crate must build before its PTX can; its kernels are then refused at launch.
        // Cargo would run this script on every build if the folder that it watches were missing.
        let _ = fs::create_dir(path.parent().expect("the PTX is in a folder"));
        path = variable("OUT_DIR").join("none.ptx.gz");
        fs::write(&path, []).expect("OUT_DIR is writable");
    }
    println!("cargo::rustc-env=NAVRAY_PTX={}", path.display());
}

/// Compiles the crate's library for the GPU, without its default features, and makes its kernels
/// use the result. If that fails, so does the build, with the cause.
///
/// Crates and profiles share their GPU dependencies if `NAVRAY_PTX_TARGET_DIR` is the absolute path
/// of a folder for them.
#[cfg(feature = "compile")]
pub fn compile() {
    let fingerprint = fingerprint();
    if is_gpu_build() {
        return;
    }
    println!("cargo::rerun-if-env-changed={}", nested_build::RUST_SRC);
    let (folder, out) = (variable("CARGO_MANIFEST_DIR"), variable("OUT_DIR"));
    let path = out.join("kernels.ptx.gz");
    let target_dir = env::var_os(SHARED_TARGET_DIR).map_or(out.join("target"), PathBuf::from);
    let built = nested_build::build(&folder, &target_dir, Some(&fingerprint));
    match built.and_then(|built| built.write(&path).map(|()| built.sources)) {
        Ok(sources) => sources
            .iter()
            .for_each(|source| println!("cargo::rerun-if-changed={}", source.display())),
        Err(cause) => {
            cause.to_string().lines().for_each(|line| println!("cargo::error={line}"));
            // Cargo shows the compiler's messages only if the script itself fails.
            std::process::exit(1);
        }
    }
    println!("cargo::rustc-env=NAVRAY_PTX={}", path.display());
}

fn is_gpu_build() -> bool {
    env::var("TARGET").is_ok_and(|target| target == TARGET)
}

fn variable(name: &str) -> PathBuf {
    env::var_os(name)
        .unwrap_or_else(|| panic!("{name} is not set: call this from a build script"))
        .into()
}
