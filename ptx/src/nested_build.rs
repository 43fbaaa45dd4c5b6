//! Runs cargo for the GPU target, and finishes the assembly that it leaves.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use flate2::{Compression, write::GzEncoder};

use crate::{CRATE_FLAGS, RUSTFLAGS, TARGET, inherited_fingerprint};

/// Names the `library` folder of a `rust-src` that is not part of the toolchain.
pub const RUST_SRC: &str = "NAVRAY_RUST_SRC";

/// Begins the line of the PTX that names the compiler.
pub const COMPILER: &str = "// navray compiler ";

/// What a build for the GPU made, and what of.
pub struct Built {
    pub ptx: String,
    /// The files of local crates that it read, and the paths that their build scripts watch.
    pub sources: Vec<PathBuf>,
}

impl Built {
    /// Writes the PTX, compressed.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        let mut packed = GzEncoder::new(Vec::new(), Compression::best());
        packed.write_all(self.ptx.as_bytes())?;
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, packed.finish()?)
    }
}

pub fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// What the compiler for the crate in `folder` prints for these arguments.
fn ask_rustc(folder: &Path, arguments: &[&str]) -> io::Result<String> {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let answer = Command::new(rustc).current_dir(folder).args(arguments).output()?.stdout;
    Ok(String::from_utf8_lossy(&answer).trim().into())
}

/// Compiles the library of the crate in `folder`.
pub fn build(folder: &Path, target_dir: &Path, fingerprint: Option<&str>) -> io::Result<Built> {
    if !folder.join("Cargo.toml").is_file() {
        return Err(io::Error::other(format!("{} is not a crate's folder", folder.display())));
    }
    let mut cargo = cargo();
    cargo
        .current_dir(folder)
        .args(["rustc", "--lib", "--release", "--no-default-features", "--crate-type=staticlib"])
        .args(["-Zbuild-std=core", "--target", TARGET, "--message-format=json-render-diagnostics"])
        .args(["-Ztrim-paths", "--target-dir"])
        .arg(std::path::absolute(target_dir)?)
        .arg("--")
        .args(CRATE_FLAGS)
        .env("RUSTC_BOOTSTRAP", "1")
        .env("CARGO_ENCODED_RUSTFLAGS", RUSTFLAGS.join("\x1f"))
        .env("__CARGO_TESTS_ONLY_SRC_ROOT", rust_src(folder)?)
        // Under `cargo clippy` this would lint the GPU build instead of compiling it.
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .envs(fingerprint.map(|fingerprint| (inherited_fingerprint(), fingerprint)))
        .stderr(Stdio::inherit());
    let profile = [
        ("LTO", "fat"),
        ("CODEGEN_UNITS", "1"),
        ("PANIC", "abort"),
        ("OPT_LEVEL", "3"),
        ("DEBUG", "0"),
        // The places of panics would otherwise hold this machine's folders.
        ("TRIM_PATHS", "all"),
    ];
    cargo.envs(profile.map(|(key, value)| (format!("CARGO_PROFILE_RELEASE_{key}"), value)));
    let built = cargo.output()?;
    if !built.status.success() {
        return Err(io::Error::other(format!("{} does not compile for the GPU", folder.display())));
    }

    let library = library_path(&String::from_utf8_lossy(&built.stdout))?;
    let ptx = finish(&fs::read_to_string(assembly_path(&library)?)?)?;
    let rule = fs::read_to_string(library.with_extension("d"))?.replace("\\ ", "\0");
    Ok(Built {
        ptx: format!("{COMPILER}{}\n{ptx}", ask_rustc(folder, &["--version"])?),
        sources: rule
            .split_whitespace()
            .skip(1)
            .map(|path| path.replace('\0', " ").into())
            .collect(),
    })
}

/// The standard library's source, from which the GPU build compiles `core`.
fn rust_src(folder: &Path) -> io::Result<PathBuf> {
    let library = match env::var_os(RUST_SRC) {
        Some(library) => PathBuf::from(library),
        None => Path::new(&ask_rustc(folder, &["--print", "sysroot"])?)
            .join("lib/rustlib/src/rust/library"),
    };
    if library.join("core").is_dir() {
        return Ok(library);
    }
    Err(io::Error::other(format!(
        "compiling kernels for the GPU needs the standard library's source, which is not in {}\n\
         install it with: rustup component add rust-src\n\
         or set {RUST_SRC} to the `library` folder of this compiler version's source",
        library.display()
    )))
}

/// The one static library among the artifacts that cargo's messages name.
fn library_path(messages: &str) -> io::Result<PathBuf> {
    let path = messages.split('"').rfind(|text| text.ends_with(".a"));
    let path = path.ok_or_else(|| io::Error::other("cargo built no static library"))?;
    Ok(path.replace("\\\\", "\\").into())
}

/// The library's assembly. It is in `deps`, under a hash that cargo does not report, beside the
/// original of which `library` is a copy.
fn assembly_path(library: &Path) -> io::Result<PathBuf> {
    let (deps, content) = (library.with_file_name("deps"), fs::read(library)?);
    for entry in fs::read_dir(&deps)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if let Some(stem) = name.strip_prefix("lib").and_then(|name| name.strip_suffix(".a"))
            && fs::read(deps.join(&name))? == content
        {
            return Ok(deps.join(format!("{stem}.s")));
        }
    }
    Err(io::Error::other(format!("no assembly in {}", deps.display())))
}

/// Turns each entry's launch-bounds comment into directives, for which Rust has no attribute, and
/// refuses calls that nothing on the GPU could answer.
fn finish(assembly: &str) -> io::Result<String> {
    if let Some(call) = assembly.lines().find(|line| line.starts_with(".extern .func")) {
        return Err(io::Error::other(format!(
            "a kernel calls a function that the GPU lacks: {call}"
        )));
    }
    let mut parts = assembly.split(".visible .entry ");
    let mut ptx = parts.next().unwrap_or_default().to_owned();
    for entry in parts {
        let bounds = entry.lines().find_map(|line| line.trim().strip_prefix("// navray bounds "));
        let directives = bounds.map_or(String::new(), |bounds| format!("\n{bounds}"));
        ptx += ".visible .entry ";
        ptx += &entry.replacen("\n{", &format!("{directives}\n{{"), 1);
    }
    Ok(ptx)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn launch_bounds_go_before_the_body() {
        let entry = ".visible .entry a(\n)\n{\n\t// navray bounds .maxntid 64\n}\n";
        assert!(finish(entry).unwrap().starts_with(".visible .entry a(\n)\n.maxntid 64\n{\n"));
    }

    #[test]
    fn a_call_to_a_missing_function_is_named() {
        let error = finish(".extern .func (.param .b32 r) fmodf\n").unwrap_err();
        assert!(error.to_string().contains("fmodf"));
    }
}
