//! Writes a file with one flat tree, uncompressed, in the layout that files over 2 GB have.
//!
//! The baskets come first, then the tree and the lists. The header is written again at the end.

use super::cursor::{BYTE_COUNT, NEW_CLASS};
use crate::column::{Kind, Series};
use crate::files::{FileError, Output};

const FILE: &str = "navray.root";
/// Where the top directory's record is.
const BEGIN: u64 = 100;
/// The first day of 2000, so that the same rows give the same bytes.
const DATE: u32 = (2000 - 1995) << 26 | 1 << 22 | 1 << 17;
/// The descriptions of the classes, as one compressed block.
const STREAMERS: &[u8] = include_bytes!("../../data/streamers.bin");
/// A `TIOFeatures` with none in use.
const NO_FEATURES: &[u8] = b"\x40\0\0\x07\0\0\x1a\xa1\x2f\x10\0";
/// Of its strings. A key counts its bytes in 15 bits.
const NAME_BYTES: usize = 1 << 14;
/// What a basket adds to its key.
const BASKET_HEADER: usize = 19;

#[derive(Debug)]
pub struct Writer {
    name: &'static str,
    branches: Vec<Branch>,
    /// The first entry of each basket, and then the number of entries.
    bounds: Vec<u64>,
    /// The length of the file so far.
    end: u64,
}

#[derive(Debug)]
struct Branch {
    name: String,
    tree: &'static str,
    kind: Kind,
    baskets: Vec<Extent>,
    /// The most bytes that a text needs in memory, with its terminator.
    longest: u32,
}

/// Some rows of a branch. Its key is blank until its place in the file is known.
pub struct Basket {
    branch: usize,
    rows: usize,
    bytes: Vec<u8>,
    /// Where the values end in `bytes`. The offsets of texts follow.
    values_end: usize,
    longest: u32,
}

/// Where a record lies, with its key.
#[derive(Clone, Copy, Debug, Default)]
struct Extent {
    offset: u64,
    size: u32,
}

impl Writer {
    pub fn start(
        output: &mut Output,
        tree: &'static str,
        columns: &[(String, Kind)],
    ) -> Result<Self, FileError> {
        if columns.iter().any(|(name, _)| name.len() > NAME_BYTES) {
            return Err(FileError::new(output.path(), "a column's name is longer than 16 KiB"));
        }
        if !output.can_seek() {
            let cause = "a ROOT file cannot be written to a pipe or a device; Parquet and CSV can";
            return Err(FileError::new(output.path(), cause));
        }
        let header = header(Extent::default(), Extent::default(), Extent::default());
        output.append(&header)?;
        let branch = |(name, kind)| Branch { name, tree, kind, baskets: Vec::new(), longest: 1 };
        let branches = columns.iter().cloned().map(branch).collect();
        Ok(Self { name: tree, branches, bounds: vec![0], end: header.len() as u64 })
    }

    /// A basket of this branch, in the memory of the empty `bytes`.
    pub fn encode(&self, branch: usize, series: &Series, mut bytes: Vec<u8>) -> Basket {
        let key_len = key_len(self.branches[branch].basket_names()) + BASKET_HEADER;
        let (rows, mut offsets, mut longest) = (series.rows(), Record::default(), 0);
        bytes.resize(key_len, 0);
        match series.kind.size() {
            Some(4) => {
                let swapped = |&number| u32::from_le_bytes(number).to_be_bytes();
                bytes.extend(series.numbers().iter().flat_map(swapped));
            }
            Some(_) => {
                let swapped = |&number| u64::from_le_bytes(number).to_be_bytes();
                bytes.extend(series.numbers().iter().flat_map(swapped));
            }
            None => {
                offsets.u32(rows as u32 + 1);
                for text in series.texts() {
                    let start = bytes.len();
                    put_string(&mut bytes, text);
                    offsets.u32(start as u32);
                    longest = longest.max((bytes.len() - start) as u32);
                }
                offsets.u32(0);
            }
        }
        let values_end = bytes.len();
        bytes.extend(offsets.0);
        Basket { branch, rows, bytes, values_end, longest }
    }

    /// The bytes of the file's next basket. The branches take turns.
    pub fn place(&mut self, basket: Basket) -> Vec<u8> {
        let Basket { branch, rows, mut bytes, values_end, longest } = basket;
        if branch == 0 {
            self.bounds.push(self.entries() + rows as u64);
        }
        let (branch, size) = (&mut self.branches[branch], bytes.len());
        let key_len = key_len(branch.basket_names()) + BASKET_HEADER;
        let mut key = key(branch.basket_names(), self.end, key_len, [size - key_len; 2]);
        // The buffer's size, that of an entry or of the offsets, the entries and their end.
        key.u16(3).u32(size as u32).u32(branch.kind.size().unwrap_or(rows + 1) as u32);
        key.u32(rows as u32).u32(values_end as u32).zeros(1);
        bytes[..key_len].copy_from_slice(&key.0);
        branch.baskets.push(Extent { offset: self.end, size: size as u32 });
        branch.longest = branch.longest.max(longest);
        self.end += size as u64;
        bytes
    }

    pub fn finish(mut self, output: &mut Output) -> Result<(), FileError> {
        let names = ["TTree", self.name, ""];
        let tree = self.tree(key_len(names)).0;
        if tree.len() >= BYTE_COUNT as usize {
            return Err(FileError::new(output.path(), "the list of baskets is longer than 1 GiB"));
        }
        let mut keys = Record::default();
        keys.u32(1).raw(&key(names, self.end, key_len(names), [tree.len(); 2]).0);
        self.append(output, names, &tree, tree.len())?;
        let keys = self.append(output, ["TFile", FILE, ""], &keys.0, keys.0.len())?;

        let names = ["TList", "StreamerInfo", "Doubly linked list"];
        let unpacked = u32::from_le_bytes([STREAMERS[6], STREAMERS[7], STREAMERS[8], 0]);
        let streamers = self.append(output, names, STREAMERS, unpacked as usize)?;

        // The one free segment begins after its own record of 18 bytes.
        let (names, mut free) = (["TFile", FILE, ""], Record::default());
        let end = self.end + key_len(names) as u64 + 18;
        free.u16(1001).u64(end).u64((end + 1).next_multiple_of(2_000_000_000));
        let free = self.append(output, names, &free.0, free.0.len())?;
        output.overwrite_start(&header(keys, streamers, free))
    }

    fn append(
        &mut self,
        output: &mut Output,
        names: [&str; 3],
        stored: &[u8],
        unpacked: usize,
    ) -> Result<Extent, FileError> {
        let mut record = key(names, self.end, key_len(names), [stored.len(), unpacked]);
        output.append(&record.raw(stored).0)?;
        let extent = Extent { offset: self.end, size: record.0.len() as u32 };
        self.end += u64::from(extent.size);
        Ok(extent)
    }

    fn entries(&self) -> u64 {
        self.bounds[self.bounds.len() - 1]
    }

    /// A `TTree` of version 20. Settings have ROOT's defaults.
    fn tree(&self, key_len: usize) -> Record {
        const MANY: u64 = 1_000_000_000_000;
        let (mut record, mut leaves) = (Record::default(), Vec::new());
        let bytes = self.branches.iter().map(Branch::bytes).sum();
        record.object(20, |tree| {
            tree.named(self.name, "").object(2, |line| line.u16(602).u16(1).u16(1)).fill_style();
            tree.object(2, |marker| marker.u16(1).u16(1).u32(1_f32.to_bits()));
            tree.u64(self.entries()).u64(bytes).u64(bytes).u64(0).u64(0).u64(1_f64.to_bits());
            tree.u32(0).u32(25).u32(0).u32(1000).u32(0).u64(MANY).u64(MANY).u64(0);
            // When to save, the entries of a cluster, an estimate, and no ranges of clusters.
            tree.u64((-300_000_000_i64).cast_unsigned())
                .u64(self.bounds.get(1).map_or(0, |&it| it));
            tree.u64(1_000_000).zeros(2).raw(NO_FEATURES);
            tree.array(self.branches.len(), |list| {
                self.branches.iter().fold(list, |list, branch| {
                    list.pointer("TBranch", 13, |out| branch.write(out, &self.bounds, &mut leaves))
                })
            });
            // A pointer to an earlier object is 2 more than its place, counted from the key.
            tree.array(leaves.len(), |list| {
                leaves.iter().fold(list, |list, place| list.u32((key_len + place + 2) as u32))
            });
            // No aliases, indices, friends, user's objects or references.
            tree.zeros(7 * 4)
        });
        record
    }
}

impl Branch {
    fn basket_names(&self) -> [&str; 3] {
        ["TBasket", &self.name, self.tree]
    }

    fn bytes(&self) -> u64 {
        self.baskets.iter().map(|basket| u64::from(basket.size)).sum()
    }

    /// A `TBranch` of version 13. The place of its leaf is added to `leaves`.
    fn write<'a>(
        &self,
        out: &'a mut Record,
        bounds: &[u64],
        leaves: &mut Vec<usize>,
    ) -> &'a mut Record {
        let (class, code) = match self.kind {
            Kind::U32 => ("TLeafI", 'i'),
            Kind::U64 => ("TLeafL", 'l'),
            Kind::I32 => ("TLeafI", 'I'),
            Kind::I64 => ("TLeafL", 'L'),
            Kind::F32 => ("TLeafF", 'F'),
            Kind::F64 => ("TLeafD", 'D'),
            Kind::Text => ("TLeafC", 'C'),
        };
        // In a title, brackets would give the leaf dimensions.
        let title = self.name.replace(['[', ']', '/', ':'], "_");
        let (baskets, size) = (self.baskets.len(), self.kind.size());
        out.named(&self.name, &format!("{title}/{code}")).fill_style();
        out.u32(0).u32(32_000).u32(if size.is_some() { 0 } else { 1000 });
        out.u32(baskets as u32).u64(bounds[baskets]).raw(NO_FEATURES);
        out.u32(0).u32(baskets as u32 + 1).u32(0);
        out.u64(bounds[baskets]).u64(0).u64(self.bytes()).u64(self.bytes());
        out.array(0, |below| below).array(1, |list| {
            leaves.push(list.0.len());
            list.pointer(class, 1, |leaf| {
                leaf.object(2, |base| {
                    base.named(&self.name, &title).u32(self.longest).u32(size.unwrap_or(1) as u32);
                    base.u32(0).raw(&[0, code.is_lowercase().into()]).u32(0)
                });
                // The least and the greatest value, which only counters and text need.
                match size {
                    Some(size) => leaf.zeros(2 * size),
                    None => leaf.u32(0).u32(self.longest),
                }
            })
        });
        out.array(0, |unflushed| unflushed);
        self.baskets.iter().fold(out.raw(&[1]), |out, basket| out.u32(basket.size)).u32(0);
        bounds.iter().fold(out.raw(&[1]), |out, &entry| out.u64(entry));
        self.baskets.iter().fold(out.raw(&[1]), |out, basket| out.u64(basket.offset)).u64(0);
        out.string("")
    }
}

/// The file's header and its top directory.
fn header(keys: Extent, streamers: Extent, free: Extent) -> Vec<u8> {
    const DIRECTORY_BYTES: usize = 60;
    let (names, mut out, mut name) = (["TFile", FILE, ""], Record::default(), Record::default());
    let name = &name.string(FILE).string("").0;
    let named = (key_len(names) + name.len()) as u32;
    out.raw(b"root").u32(1_062_400).u32(BEGIN as u32).u64(free.offset + u64::from(free.size));
    out.u64(free.offset).u32(free.size).u32(1).u32(named).raw(&[8]).u32(0);
    out.u64(streamers.offset).u32(streamers.size).u16(1);
    out.0.resize(BEGIN as usize, 0);
    out.raw(&key(names, BEGIN, key_len(names), [name.len() + DIRECTORY_BYTES; 2]).0).raw(name);
    out.u16(1005).u32(DATE).u32(DATE).u32(keys.size).u32(named);
    out.u64(BEGIN).u64(0).u64(keys.offset).u16(1).zeros(16);
    out.0
}

fn key_len(names: [&str; 3]) -> usize {
    key(names, 0, 0, [0; 2]).0.len()
}

/// The key of a record with this class, name and title.
fn key(names: [&str; 3], offset: u64, key_len: usize, [stored, unpacked]: [usize; 2]) -> Record {
    let mut key = Record::default();
    key.u32((key_len + stored) as u32).u16(1004).u32(unpacked as u32).u32(DATE);
    key.u16(key_len as u16).u16(1).u64(offset).u64(if offset == BEGIN { 0 } else { BEGIN });
    names.into_iter().fold(&mut key, Record::string);
    key
}

/// Appends a `TString`.
fn put_string(bytes: &mut Vec<u8>, text: &str) {
    bytes.push(text.len().min(255) as u8);
    if text.len() >= 255 {
        bytes.extend((text.len() as u32).to_be_bytes());
    }
    bytes.extend_from_slice(text.as_bytes());
}

/// The bytes that a [`Cursor`](super::Cursor) reads.
#[derive(Default)]
struct Record(Vec<u8>);

impl Record {
    fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    fn zeros(&mut self, count: usize) -> &mut Self {
        self.0.resize(self.0.len() + count, 0);
        self
    }

    fn u16(&mut self, value: u16) -> &mut Self {
        self.raw(&value.to_be_bytes())
    }

    fn u32(&mut self, value: u32) -> &mut Self {
        self.raw(&value.to_be_bytes())
    }

    fn u64(&mut self, value: u64) -> &mut Self {
        self.raw(&value.to_be_bytes())
    }

    fn string(&mut self, text: &str) -> &mut Self {
        put_string(&mut self.0, text);
        self
    }

    fn counted(&mut self, content: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        let start = self.u32(0).0.len();
        let len = (content(self).0.len() - start) as u32;
        self.0[start - 4..start].copy_from_slice(&(BYTE_COUNT | len).to_be_bytes());
        self
    }

    fn object(&mut self, version: u16, content: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        self.counted(|out| content(out.u16(version)))
    }

    /// An object with the name of its class.
    fn pointer(
        &mut self,
        class: &str,
        version: u16,
        content: impl FnOnce(&mut Self) -> &mut Self,
    ) -> &mut Self {
        self.counted(|out| {
            out.u32(NEW_CLASS).raw(class.as_bytes()).zeros(1).object(version, content)
        })
    }

    /// A `TObject` that is on the heap and not deleted.
    fn base_object(&mut self) -> &mut Self {
        self.u16(1).u32(0).u32(0x0300_0000)
    }

    fn named(&mut self, name: &str, title: &str) -> &mut Self {
        self.object(1, |named| named.base_object().string(name).string(title))
    }

    fn fill_style(&mut self) -> &mut Self {
        self.object(2, |fill| fill.u16(0).u16(1001))
    }

    /// A `TObjArray`.
    fn array(&mut self, len: usize, elements: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        self.object(3, |array| elements(array.base_object().string("").u32(len as u32).u32(0)))
    }
}
