//! Trees, their branches and the baskets that hold their entries.

use std::borrow::Cow;
use std::collections::HashSet;

use super::{Cursor, Fault, Key, Number, RootFile};

const MISPLACED_BASKET: &str = "a basket is not where its branch says; the file is damaged";

pub struct Tree {
    pub entries: usize,
    /// With the branches of split objects among them.
    pub branches: Vec<Branch>,
}

pub struct Branch {
    pub name: String,
    /// The class of its entries; empty for plain numbers.
    pub holds: String,
    /// Whether each entry begins with the name of its class.
    pub names_class: bool,
    /// Whether its entries are spread over branches below it.
    pub is_split: bool,
    /// The place among the tree's branches of the one that it is below.
    pub parent: Option<usize>,
    /// What an entry is, if it is one number or one text.
    pub(super) leaf: Option<Leaf>,
    pub(super) basket_offsets: Vec<u64>,
    /// The entries that had not been flushed when the tree was saved.
    pub(super) unflushed: Basket<'static>,
}

#[derive(Default)]
pub(super) struct Basket<'a> {
    pub entries: usize,
    pub bytes: Cow<'a, [u8]>,
    /// Where each entry begins, if their lengths vary.
    pub starts: Vec<u32>,
}

/// Integers have their size in bytes.
#[derive(Clone, Copy)]
pub(super) enum Leaf {
    Signed(usize),
    Unsigned(usize),
    Single,
    Double,
    Text,
}

impl Leaf {
    /// `None` unless the list is one leaf with one value.
    fn only_of(mut leaves: Cursor<'_>) -> Option<Self> {
        let [(_, class, mut bytes)] = leaves.object_array().ok()?[..] else { return None };
        let (_, mut leaf) = bytes.any_object().ok()?.1.object("TLeaf", 2..=2).ok()?;
        leaf.skip_objects(1).ok()?;
        let len = leaf.count().ok()?;
        // The size of a value, its offset and whether it has a range; then the sign and a counter.
        leaf.skip(2 * 4 + 1).ok()?;
        let integer = if leaf.number::<u8>().ok()? == 0 { Self::Signed } else { Self::Unsigned };
        match class {
            "TLeafC" => Some(Self::Text),
            _ if len != 1 || leaf.number::<u32>().ok()? != 0 => None,
            "TLeafO" | "TLeafB" => Some(integer(1)),
            "TLeafS" => Some(integer(2)),
            "TLeafI" => Some(integer(4)),
            "TLeafL" | "TLeafG" => Some(integer(8)),
            "TLeafF" => Some(Self::Single),
            "TLeafD" => Some(Self::Double),
            _ => None,
        }
    }
}

impl Tree {
    pub fn read(file: &RootFile<'_>, key: &Key<'_>) -> Result<Self, Fault> {
        if key.class != "TTree" {
            return Err(format!("class {} is not supported here, only TTree", key.class));
        }
        Self::parse(key, &file.record(key)?)
    }

    /// A `TTree`, or a class such as `TNtuple` that begins with one.
    pub(super) fn parse(key: &Key<'_>, record: &[u8]) -> Result<Self, Fault> {
        let mut bytes = Cursor::new(record, key.len);
        if key.class != "TTree" {
            (_, bytes) = bytes.any_object()?;
        }
        let (version, mut tree) = bytes.object("TTree", 19..=20)?;
        tree.skip_objects(4)?;
        let entries = usize::try_from(tree.number::<u64>()?).unwrap_or(usize::MAX);
        // Four byte counts, a weight and four settings.
        tree.skip(4 * 8 + 8 + 4 * 4)?;
        let clusters = tree.count()?;
        // Six limits, the clusters' ends and sizes, and from version 20 the features in use.
        tree.skip(6 * 8 + 2 * (1 + 8 * clusters))?;
        tree.skip_objects(usize::from(version >= 20))?;

        let mut unread: Vec<_> =
            tree.object_array()?.into_iter().rev().map(|it| (None, it)).collect();
        let mut branches = Vec::new();
        while let Some((parent, (_, class, bytes))) = unread.pop() {
            let (branch, below) = Branch::read(class, bytes)?;
            unread.extend(below.into_iter().rev().map(|it| (Some(branches.len()), it)));
            branches.push(Branch { parent, ..branch });
        }
        // Otherwise a small file could give any number of entries.
        let (mut offsets, mut seen) =
            (branches.iter().flat_map(|branch| &branch.basket_offsets), HashSet::new());
        if let Some(offset) = offsets.find(|&offset| !seen.insert(offset)) {
            return Err(format!(
                "the basket at byte {offset} is listed twice; the file is damaged"
            ));
        }
        Ok(Self { entries, branches })
    }

    pub fn branch(&self, name: &str) -> Option<&Branch> {
        self.branches.iter().find(|branch| branch.name == name)
    }
}

type Unread<'a> = Vec<(usize, &'a str, Cursor<'a>)>;

impl Branch {
    fn read<'a>(class: &str, mut bytes: Cursor<'a>) -> Result<(Self, Unread<'a>), Fault> {
        let derived = match class {
            "TBranch" => false,
            "TBranchObject" | "TBranchElement" => true,
            _ => return Err(format!("branches of class {class} are not supported")),
        };
        if derived {
            (_, bytes) = bytes.any_object()?;
        }
        let (version, mut base) = bytes.object("TBranch", 12..=13)?;
        let holds = if derived { bytes.string()? } else { "" };
        let name = base.name()?;
        base.skip_objects(1)?;
        // The compression, the basket size and the length of the entry offsets.
        base.skip(3 * 4)?;
        let (flushed, _next_entry) = (base.count()?, base.number::<u64>()?);
        base.skip_objects(usize::from(version >= 13))?;
        let (_offset, room) = (base.number::<i32>()?, base.count()?);
        // The split level, two entry counts and two byte counts.
        base.skip(4 + 4 * 8)?;
        let (below, leaves) = (base.object_array()?, base);
        base.skip_objects(1)?;
        let kept = base.object_array()?;
        let (_sizes, _first_entries) = (base.array::<i32>(room)?, base.array::<u64>(room)?);
        let basket_offsets = base.array(room)?.take(flushed).collect();
        if !base.string_bytes()?.is_empty() {
            return Err(format!("branch {name} keeps its entries in another file"));
        }
        let unflushed = kept.into_iter().find(|&(place, ..)| place == flushed);
        let branch = Self {
            name: name.into(),
            holds: holds.into(),
            names_class: class == "TBranchObject",
            is_split: !below.is_empty(),
            parent: None,
            leaf: if holds == "string" { Some(Leaf::Text) } else { Leaf::only_of(leaves) },
            basket_offsets,
            unflushed: unflushed
                .map(|(.., basket)| read_unflushed(basket))
                .transpose()?
                .unwrap_or_default(),
        };
        Ok((branch, below))
    }

    /// Calls `read` for each entry in order, with its number. It must consume just that entry.
    pub fn for_each_entry(
        &self,
        file: &RootFile<'_>,
        mut read: impl FnMut(usize, &mut Cursor<'_>) -> Result<(), Fault>,
    ) -> Result<usize, Fault> {
        let mut entry = 0;
        let mut read_entries = |entries: usize, bytes: &[u8]| {
            let mut bytes = Cursor::new(bytes, 0);
            for _ in 0..entries {
                read(entry, &mut bytes).map_err(|fault| format!("entry {entry}: {fault}"))?;
                entry += 1;
            }
            match bytes.is_empty() {
                true => Ok(()),
                false => {
                    Err(format!("the entries before {entry} are longer than their type allows"))
                }
            }
        };
        for &offset in &self.basket_offsets {
            let Basket { entries, bytes, .. } = read_basket(file.at(offset)?, offset)?;
            read_entries(entries, &bytes)?;
        }
        read_entries(self.unflushed.entries, &self.unflushed.bytes)?;
        Ok(entry)
    }

    /// The entries of a branch of plain numbers.
    pub fn numbers<T: Number>(&self, file: &RootFile<'_>) -> Result<Vec<T>, Fault> {
        let mut numbers = Vec::new();
        self.for_each_entry(file, |_, entry| append(&mut numbers, entry, 1))?;
        Ok(numbers)
    }

    /// The entries of a branch of `std::vector`s, one after another.
    pub fn vectors<T: Number>(&self, file: &RootFile<'_>) -> Result<Vec<T>, Fault> {
        let mut numbers = Vec::new();
        self.for_each_entry(file, |_, entry| {
            let (_, mut vector) = entry.any_object()?;
            let count = vector.count()?;
            append(&mut numbers, &mut vector, count)?;
            if vector.is_empty() {
                Ok(())
            } else {
                Err(format!("its values are not {} bytes each", T::BYTES))
            }
        })?;
        Ok(numbers)
    }
}

fn append<T: Number>(list: &mut Vec<T>, bytes: &mut Cursor<'_>, count: usize) -> Result<(), Fault> {
    let numbers = bytes.numbers::<T>(count)?;
    (list.try_reserve(count))
        .map_err(|_| format!("there is no memory for {} numbers", list.len() + count))?;
    list.extend(numbers);
    Ok(())
}

/// A basket, given the file from its `offset` on.
pub(super) fn read_basket(mut bytes: Cursor<'_>, offset: u64) -> Result<Basket<'_>, Fault> {
    let (record, key) = (bytes.rest(), Key::read(&mut bytes)?);
    if key.offset != offset {
        return Err(MISPLACED_BASKET.into());
    }
    let ((entries, len, _), mut content) =
        (read_basket_header(&key, &mut bytes)?, key.content(record)?);
    let mut after = Cursor::new(&content, 0);
    after.skip(len)?;
    let starts = read_starts(&key, &mut after).unwrap_or_default();
    match &mut content {
        Cow::Borrowed(stored) => *stored = &stored[..len],
        Cow::Owned(unpacked) => unpacked.truncate(len),
    }
    Ok(Basket { entries, bytes: content, starts })
}

/// The number of a basket's entries, their length in bytes, and the flag that says what follows.
fn read_basket_header(key: &Key<'_>, header: &mut Cursor<'_>) -> Result<(usize, usize, u8), Fault> {
    if key.class != "TBasket" {
        return Err(MISPLACED_BASKET.into());
    }
    let (_version, _room) = (header.number::<i16>()?, header.number::<i32>()?);
    // A negative entry size announces a byte of features.
    let features = header.number::<i32>()? < 0;
    header.skip(features.into())?;
    let (entries, end) = (header.count()?, header.count()?);
    Ok((entries, end.checked_sub(key.len).ok_or("a basket ends inside its key")?, header.number()?))
}

fn read_unflushed(mut basket: Cursor<'_>) -> Result<Basket<'static>, Fault> {
    let key = Key::read(&mut basket)?;
    let (entries, len, flag) = read_basket_header(&key, &mut basket)?;
    if entries == 0 {
        return Ok(Basket::default());
    }
    // Offsets and displacements of the entries, as the flag has it, precede a copy of the key.
    let lists = if flag % 10 == 1 && flag < 80 { 1 + u8::from(flag > 40) } else { 0 };
    let starts = if lists > 0 { read_starts(&key, &mut basket)? } else { Vec::new() };
    if lists > 1 {
        read_starts(&key, &mut basket)?;
    }
    basket.skip(key.len)?;
    Ok(Basket { entries, bytes: basket.bytes(len)?.to_vec().into(), starts })
}

/// A basket's list of offsets, which count from its key.
fn read_starts(key: &Key<'_>, list: &mut Cursor<'_>) -> Result<Vec<u32>, Fault> {
    let count = list.count()?;
    Ok(list.numbers::<u32>(count)?.map(|offset| offset.wrapping_sub(key.len as u32)).collect())
}
