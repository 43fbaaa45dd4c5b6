//! Makes the kernels use the PTX that `cargo ptx` stored.

fn main() {
    navray_ptx::use_stored();
}
