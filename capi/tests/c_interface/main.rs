//! The interface as C and C++ see it.

mod header;
mod programs;

fn in_crate(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
