//! Points this crate's kernels at their stored PTX.

fn main() {
    navray_ptx::use_stored();
}
