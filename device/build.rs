//! Makes the kernels use the PTX that `cargo ptx` stored.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(navray_entries)");
    navray_ptx::use_stored();
}
