//! A tree as a table, read a basket at a time.

use std::collections::{BTreeMap, HashSet};

use super::file::{self, Key, MOST_DIRECTORIES, PATH_BYTES};
use super::tree::{self, Basket, Branch, Leaf, Tree};
use super::{Cursor, Fault};
use crate::source::{Contents, Source, Value, Values, check_block};

const TREES: [&str; 3] = ["TTree", "TNtuple", "TNtupleD"];

/// Opens the tree at this path within the file, or else the only one.
pub fn read(source: &Source, wanted: Option<&str>) -> Result<Contents, Fault> {
    let trees = list_trees(source)?;
    let names = || {
        let shown: Vec<_> = trees.keys().take(8).map(String::as_str).collect();
        shown.join(", ") + if trees.len() > shown.len() { " and more" } else { "" }
    };
    let offset = match (wanted, trees.values().next()) {
        (_, None) => return Err("this ROOT file has no tree".into()),
        (Some(name), _) => *(trees.get(name.trim_matches('/')))
            .ok_or_else(|| format!("there is no tree `{name}`; the file has: {}", names()))?,
        (None, Some(&only)) if trees.len() == 1 => only,
        (None, _) => {
            return Err(format!(
                "there are several trees; name one, as FILE.root:TREE, of: {}",
                names()
            ));
        }
    };
    let stored = record_at(source, offset)?;
    let key = Key::read(&mut Cursor::new(&stored, 0))?;
    if !TREES.contains(&key.class) {
        return Err(format!(
            "`{}` is an RNTuple, but only a TTree can be read; uproot writes one with mktree",
            key.name
        ));
    }
    check_block(key.unpacked_size)?;
    let tree = Tree::parse(&key, &key.content(&stored)?)?;
    let column = |branch: Branch| {
        let (name, leaf) = (branch.name.clone(), branch.leaf);
        let baskets =
            |leaf| Baskets { leaf, branch, next: 0, basket: Basket::default(), entry: 0, at: 0 };
        let cause = "it holds arrays or objects, and not one value an entry";
        (name, leaf.map(|leaf| Box::new(baskets(leaf)) as Box<dyn Values>).ok_or(cause.into()))
    };
    let columns = tree.branches.into_iter().map(column).collect();
    Ok(Contents { rows: tree.entries as u64, columns })
}

/// Each tree's path, and where its latest cycle is.
fn list_trees(source: &Source) -> Result<BTreeMap<String, u64>, Fault> {
    let top = file::Header::read(&source.read_up_to(0, file::HEADER_BYTES as usize)?)?;
    if top.end > source.len {
        return Err(format!("the file is cut short: it has {} of {} bytes", source.len, top.end));
    }
    let (mut unread, mut seen) = (vec![(String::new(), top.directory)], HashSet::new());
    // Lists that overlap could make a small file take long.
    let (mut trees, mut unlisted) = (BTreeMap::new(), source.len);
    while let Some((folder, offset)) = unread.pop() {
        let list = file::list_offset(Cursor::new(&source.read_up_to(offset, 64)?, 0))?;
        let list = record_at(source, list)?;
        unlisted = (unlisted.checked_sub(list.len() as u64))
            .ok_or("its directories overlap; the file is damaged")?;
        for key in file::latest_keys(Cursor::new(&list, 0))?.0 {
            let is_tree = TREES.contains(&key.class) || key.class.ends_with("::RNTuple");
            if folder.len() + key.name.len() > PATH_BYTES {
                continue;
            } else if is_tree {
                trees.insert(format!("{folder}{}", key.name), key.offset);
            } else if key.class.starts_with("TDirectory") && seen.insert(key.offset) {
                if seen.len() > MOST_DIRECTORIES {
                    return Err(format!(
                        "it has more than {MOST_DIRECTORIES} directories, the limit"
                    ));
                }
                let offset = key.offset.saturating_add(key.len as u64);
                unread.push((format!("{folder}{}/", key.name), offset));
            }
        }
    }
    Ok(trees)
}

/// A key and what is stored after it.
fn record_at(source: &Source, offset: u64) -> Result<Vec<u8>, Fault> {
    let size = Cursor::new(&source.read(offset, 4)?, 0).count()?;
    source.read(offset, size)
}

struct Baskets {
    leaf: Leaf,
    branch: Branch,
    /// The number of the next basket.
    next: usize,
    basket: Basket<'static>,
    /// The next entry in it, and its first byte.
    entry: usize,
    at: usize,
}

impl Baskets {
    fn read_basket(&mut self, source: &Source) -> Result<(), Fault> {
        let basket = match self.branch.basket_offsets.get(self.next) {
            Some(&offset) => {
                let stored = record_at(source, offset)?;
                check_block(Key::read(&mut Cursor::new(&stored, 0))?.unpacked_size)?;
                let Basket { entries, bytes, starts } =
                    tree::read_basket(Cursor::new(&stored, 0), offset)?;
                Basket { entries, bytes: bytes.into_owned().into(), starts }
            }
            None if self.branch.unflushed.entries > 0 => std::mem::take(&mut self.branch.unflushed),
            None => return Err("the branch has fewer entries than its tree".into()),
        };
        let size = |basket: &Basket<'_>| basket.bytes.len() + size_of_val(&basket.starts[..]);
        source.exchange(size(&self.basket), size(&basket))?;
        (self.next, self.basket, self.entry, self.at) = (self.next + 1, basket, 0, 0);
        Ok(())
    }
}

impl Values for Baskets {
    fn next(&mut self, source: &Source, text: &mut Vec<u8>) -> Result<Value, Fault> {
        while self.entry == self.basket.entries {
            self.read_basket(source)?;
        }
        let Basket { entries, bytes, starts } = &self.basket;
        let mut entry = Cursor::new(&bytes[self.at..], 0);
        let mut bits = |size: usize| {
            let bytes = entry.bytes(size)?.iter();
            Ok::<_, Fault>(bytes.fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
        };
        let value = match self.leaf {
            Leaf::Unsigned(size) => Value::Unsigned(bits(size)?),
            Leaf::Signed(size) => {
                let unused = 64 - 8 * size;
                Value::Signed((bits(size)? << unused).cast_signed() >> unused)
            }
            Leaf::Single => Value::Single(entry.number()?),
            Leaf::Double => Value::Double(entry.number()?),
            Leaf::Text => {
                let next = starts.get(self.entry + 1).filter(|_| self.entry + 1 < *entries);
                text.clear();
                // ROOT writes no bytes at all for an empty C string.
                if starts.len() < *entries
                    || next.map_or(bytes.len(), |&next| next as usize) > self.at
                {
                    text.extend_from_slice(entry.string_bytes()?);
                }
                Value::Text
            }
        };
        (self.entry, self.at) = (self.entry + 1, bytes.len() - entry.rest().len());
        if self.entry == *entries && !entry.is_empty() {
            return Err("a basket's entries are longer than their type allows".into());
        }
        Ok(value)
    }
}
