//! Compiles this crate's kernels for the GPU.

fn main() {
    navray_ptx::compile();
}
