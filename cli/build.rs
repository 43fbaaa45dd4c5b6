//! Passes the fingerprints of all navray crates to a user's crate with kernels.

fn main() {
    navray_ptx::fingerprint();
}
