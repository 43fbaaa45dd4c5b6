//! Makes the kernels use the PTX that is stored in `ptx`.

fn main() {
    navray_ptx::use_stored();
}
