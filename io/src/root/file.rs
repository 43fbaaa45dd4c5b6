//! A ROOT file's directories and their records.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::io::Read;

use super::{Cursor, Fault, blocks};

const FILE_BYTES: u64 = 64 << 30;
pub(super) const MOST_DIRECTORIES: usize = 1 << 12;
/// Of the path of a directory or a tree.
pub(super) const PATH_BYTES: usize = 1 << 10;
/// No file is shorter, and the header lies within it.
pub(super) const HEADER_BYTES: u64 = 64;

/// What stands before each record.
#[derive(Clone, Copy, Debug)]
pub struct Key<'a> {
    pub class: &'a str,
    pub name: &'a str,
    /// Of the key itself.
    pub len: usize,
    /// Of the key and the stored record.
    size: usize,
    pub(super) unpacked_size: usize,
    cycle: i16,
    pub(super) offset: u64,
}

impl<'a> Key<'a> {
    pub fn read(bytes: &mut Cursor<'a>) -> Result<Self, Fault> {
        let size = bytes.count()?;
        let wide = bytes.number::<i16>()? > 1000;
        let (unpacked_size, _date) = (bytes.count()?, bytes.number::<u32>()?);
        let (len, cycle) = (bytes.number::<u16>()?.into(), bytes.number()?);
        let (offset, _directory) = (bytes.offset(wide)?, bytes.offset(wide)?);
        let (class, name, _title) = (bytes.string()?, bytes.string()?, bytes.string_bytes()?);
        Ok(Self { class, name, len, size, unpacked_size, cycle, offset })
    }

    /// What the record holds, given the bytes from its key on.
    pub(super) fn content<'b>(&self, record: &'b [u8]) -> Result<Cow<'b, [u8]>, Fault> {
        let stored = Cursor::new(record, 0).bytes(self.size)?;
        let stored = stored.get(self.len..).ok_or("a record is shorter than its own key")?;
        blocks::unpack(stored, self.unpacked_size)
    }
}

pub(super) struct Header {
    /// The place of the top directory's own record.
    pub directory: u64,
    /// The length of the file.
    pub end: u64,
}

impl Header {
    pub fn read(bytes: &[u8]) -> Result<Self, Fault> {
        let mut header = Cursor::new(bytes, 0);
        header.skip(4)?;
        let wide = header.number::<i32>()? >= 1_000_000;
        let (begin, end) = (header.offset(false)?, header.offset(wide)?);
        let (_free_list, _, _) = (header.offset(wide)?, header.count()?, header.count()?);
        Ok(Self { directory: begin + header.count()? as u64, end })
    }
}

/// A file, as one of its directories shows it.
pub struct RootFile<'a> {
    bytes: &'a [u8],
    /// The latest cycle of each object in the directory.
    pub keys: Vec<Key<'a>>,
    by_name: HashMap<&'a str, usize>,
}

impl<'a> RootFile<'a> {
    pub const MAGIC: &'static [u8] = b"root\0";

    /// Reads as much of a file as its header says that there is.
    pub fn load(mut source: impl Read) -> Result<Vec<u8>, Fault> {
        let mut bytes = Vec::new();
        let mut read_to = |end: u64, bytes: &mut Vec<u8>| {
            let mut rest = source.by_ref().take(end.saturating_sub(bytes.len() as u64));
            rest.read_to_end(bytes).map_err(|cause| cause.to_string())
        };
        read_to(HEADER_BYTES, &mut bytes)?;
        let Header { end, .. } = Header::read(&bytes)?;
        if end > FILE_BYTES {
            return Err(format!("its header gives it {end} bytes, but the limit is 64 GiB"));
        }
        (bytes.try_reserve_exact(end as usize)).map_err(|_| {
            format!("there is no memory for the {end} bytes that its header gives it")
        })?;
        // One more takes gzip on to its checksum.
        read_to(end + 1, &mut bytes)?;
        match bytes.len() as u64 {
            len if len < end => Err(format!("the file is cut short: it has {len} of {end} bytes")),
            _ => Ok(bytes),
        }
    }

    pub fn open(bytes: &'a [u8]) -> Result<Self, Fault> {
        let mut file = Self { bytes, keys: Vec::new(), by_name: HashMap::new() };
        let list = list_offset(file.at(Header::read(bytes)?.directory)?)?;
        (file.keys, file.by_name) = latest_keys(file.at(list)?)?;
        Ok(file)
    }

    /// This directory and all below it, each with its path, which is empty or ends in `/`.
    pub fn into_directories(self) -> Result<Vec<(String, Self)>, Fault> {
        let (bytes, mut seen) = (self.bytes, HashSet::new());
        // Lists that overlap could make a small file take long.
        let (mut all, mut next, mut unlisted) = (vec![(String::new(), self)], 0, bytes.len());
        while let Some((path, directory)) = all.get(next) {
            let mut below = Vec::new();
            for key in directory.keys.iter().filter(|key| key.class.starts_with("TDirectory")) {
                if path.len() + key.name.len() > PATH_BYTES || !seen.insert(key.offset) {
                    continue;
                }
                if seen.len() > MOST_DIRECTORIES {
                    return Err(format!(
                        "it has more than {MOST_DIRECTORIES} directories, the limit"
                    ));
                }
                let own = directory.at(key.offset.saturating_add(key.len as u64))?;
                let mut list = directory.at(list_offset(own)?)?;
                let size = { list }.count()?;
                unlisted = (unlisted.checked_sub(size))
                    .ok_or("its directories overlap; the file is damaged")?;
                let (keys, by_name) = latest_keys(Cursor::new(list.bytes(size)?, 0))?;
                below.push((format!("{path}{}/", key.name), Self { bytes, keys, by_name }));
            }
            all.extend(below);
            next += 1;
        }
        Ok(all)
    }

    /// The file from `offset` on.
    pub fn at(&self, offset: u64) -> Result<Cursor<'a>, Fault> {
        let mut cursor = Cursor::new(self.bytes, 0);
        cursor.skip(usize::try_from(offset).unwrap_or(usize::MAX)).map(|()| cursor)
    }

    pub fn key(&self, name: &str) -> Option<&Key<'a>> {
        self.by_name.get(name).map(|&place| &self.keys[place])
    }

    /// The content of a record.
    pub fn record(&self, key: &Key<'_>) -> Result<Cow<'a, [u8]>, Fault> {
        key.content(self.at(key.offset)?.rest())
    }
}

/// Where a directory's list of keys is.
pub(super) fn list_offset(mut directory: Cursor<'_>) -> Result<u64, Fault> {
    let wide = directory.number::<i16>()? > 1000;
    // Two dates and two sizes, then the directory's own place and its parent's.
    directory.skip(16 + if wide { 16 } else { 8 })?;
    match directory.offset(wide)? {
        0 => Err("the file has no list of contents; its writer did not close it".into()),
        offset => Ok(offset),
    }
}

/// The latest cycle of each object in such a list, and the place of each name among them.
pub(super) fn latest_keys(
    mut list: Cursor<'_>,
) -> Result<(Vec<Key<'_>>, HashMap<&str, usize>), Fault> {
    let (mut keys, mut by_name) = (Vec::<Key>::new(), HashMap::new());
    Key::read(&mut list)?;
    for _ in 0..list.count()? {
        let key = Key::read(&mut list)?;
        let place = *by_name.entry(key.name).or_insert(keys.len());
        match keys.get_mut(place) {
            None => keys.push(key),
            Some(known) if known.cycle < key.cycle => *known = key,
            Some(_) => {}
        }
    }
    Ok((keys, by_name))
}
