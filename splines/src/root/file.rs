//! A ROOT file's top directory and its records.

use std::borrow::Cow;
use std::collections::HashMap;

use super::{Cursor, Fault, blocks};

/// What stands before each record.
#[derive(Clone, Copy, Debug)]
pub struct Key<'a> {
    pub class: &'a str,
    pub name: &'a str,
    /// Of the key itself.
    pub len: usize,
    /// Of the key and the stored record.
    size: usize,
    unpacked_size: usize,
    cycle: i16,
    offset: u64,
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
}

pub struct RootFile<'a> {
    bytes: &'a [u8],
    /// The latest cycle of each object in the top directory.
    pub keys: Vec<Key<'a>>,
    by_name: HashMap<&'a str, usize>,
}

impl<'a> RootFile<'a> {
    pub const MAGIC: &'static [u8] = b"root\0";

    pub fn open(bytes: &'a [u8]) -> Result<Self, Fault> {
        let mut file = Self { bytes, keys: Vec::new(), by_name: HashMap::new() };
        let mut header = file.at(4)?;
        let wide = header.number::<i32>()? >= 1_000_000;
        let (begin, end) = (header.offset(false)?, header.offset(wide)?);
        if end > bytes.len() as u64 {
            return Err(format!("the file is cut short: it has {} of {end} bytes", bytes.len()));
        }
        let (_free_list, _, _) = (header.offset(wide)?, header.count()?, header.count()?);

        let mut directory = file.at(begin + header.count()? as u64)?;
        let wide = directory.number::<i16>()? > 1000;
        // Two dates and two sizes, then the directory's own place and its parent's.
        directory.skip(16 + if wide { 16 } else { 8 })?;
        let mut list = match directory.offset(wide)? {
            0 => return Err("the file has no list of contents; its writer did not close it".into()),
            offset => file.at(offset)?,
        };
        Key::read(&mut list)?;
        for _ in 0..list.count()? {
            let key = Key::read(&mut list)?;
            let place = *file.by_name.entry(key.name).or_insert(file.keys.len());
            match file.keys.get_mut(place) {
                None => file.keys.push(key),
                Some(known) if known.cycle < key.cycle => *known = key,
                Some(_) => {}
            }
        }
        Ok(file)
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
        let stored = self.at(key.offset)?.bytes(key.size)?;
        let stored = stored.get(key.len..).ok_or("a record is shorter than its own key")?;
        blocks::unpack(stored, key.unpacked_size)
    }
}
