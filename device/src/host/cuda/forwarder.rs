//! An ELF library with a name, one dependency and no code.
//!
//! cudarc cannot be told which library to load, and asks for the name that a toolkit's stub has.
//! The loader answers with a loaded library of that name before it searches any folder, and looks
//! for symbols in that library's dependencies too.

/// For a 64-bit, little-endian processor. The layouts are those of `elf.h`.
pub fn library(name: &[u8], needed: &[u8]) -> Vec<u8> {
    const HEADER: u64 = 64;
    const SEGMENT: u64 = 56;
    const DYNAMIC: u64 = HEADER + 3 * SEGMENT;
    const SYMBOLS: u64 = DYNAMIC + 8 * 16;
    const HASH: u64 = SYMBOLS + 24;
    const STRINGS: u64 = HASH + 16;
    const READ_WRITE: u64 = 6 << 32;
    let strings = [&b"\0"[..], name, b"\0", needed, b"\0"].concat();
    let machine: u64 = if cfg!(target_arch = "aarch64") { 183 } else { 62 };
    let segment = |kind, at, len, align| [kind | READ_WRITE, at, at, at, len, len, align];
    let words: [&[u64]; 10] = [
        // The magic; ET_DYN, the machine and the version; no entry, the segments and no sections.
        &[u64::from_le_bytes(*b"\x7fELF\x02\x01\x01\0"), 0, 3 | machine << 16 | 1 << 32],
        &[0, HEADER, 0, HEADER << 32 | SEGMENT << 48, 3],
        // PT_LOAD, PT_DYNAMIC, and PT_GNU_STACK, without which stacks would become executable.
        &segment(1, 0, STRINGS + strings.len() as u64, 1 << 16),
        &segment(2, DYNAMIC, SYMBOLS - DYNAMIC, 8),
        &segment(0x6474_e551, 0, 0, 16),
        // DT_SONAME, DT_NEEDED and DT_HASH.
        &[14, 1, 1, name.len() as u64 + 2, 4, HASH],
        // DT_STRTAB, DT_STRSZ, DT_SYMTAB, DT_SYMENT and DT_NULL.
        &[5, STRINGS, 10, strings.len() as u64, 6, SYMBOLS, 11, 24, 0, 0],
        // The null symbol.
        &[0; 3],
        // A hash table of one bucket and one chain,
        &[1 | 1 << 32],
        // which are empty.
        &[0],
    ];
    words.concat().into_iter().flat_map(u64::to_le_bytes).chain(strings).collect()
}
