//! Passes this crate's fingerprint to the crates whose PTX holds its code.

fn main() {
    navray_ptx::fingerprint_kernel_source();
}
