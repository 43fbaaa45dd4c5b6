//! How a panic on the GPU tells the host where it happened.

/// Lives in pinned host memory, so the host can look after every launch at no cost.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PanicPlace {
    /// 0 until a thread panics.
    pub line: u32,
    pub column: u32,
    pub file_len: u32,
    /// The end of the file's path.
    pub file: [u8; 244],
}
