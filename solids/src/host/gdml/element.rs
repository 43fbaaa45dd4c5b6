//! An XML element that remembers which of its parts were read, so that the rest can be reported.

use std::cell::Cell;
use std::fmt::Display;
use std::path::Path;
use std::rc::Rc;

use navray_io::files::FileError;

use super::Result;
use super::limits::shortened;

/// A place in a file.
#[derive(Clone)]
pub struct Site {
    pub file: Rc<Path>,
    pub line: usize,
}

impl Site {
    pub fn fault(&self, cause: impl Display) -> FileError {
        FileError::at(&self.file, format_args!("line {}", self.line), cause)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Unread,
    Read,
    Skipped,
}

pub struct Element {
    tag: Box<str>,
    pub attributes: Box<[[Box<str>; 2]]>,
    pub content: Vec<Element>,
    pub text: String,
    pub site: Site,
    pub used: Cell<Use>,
    /// One bit an attribute.
    pub attributes_read: Cell<u64>,
}

impl Element {
    pub fn new(tag: &str, attributes: Vec<[Box<str>; 2]>, site: Site) -> Self {
        Self {
            tag: tag.into(),
            attributes: attributes.into(),
            content: Vec::new(),
            text: String::new(),
            site,
            used: Cell::new(Use::Unread),
            attributes_read: Cell::new(0),
        }
    }

    pub fn tag(&self) -> &str {
        &self.tag
    }

    /// An attribute's value.
    pub fn text_of(&self, attribute: &str) -> Option<&str> {
        let index = self.attributes.iter().position(|[name, _]| **name == *attribute)?;
        self.attributes_read.update(|bits| bits | 1 << index);
        Some(&self.attributes[index][1])
    }

    /// Whether it has this attribute, which is not noted as read.
    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.iter().any(|[name, _]| **name == *attribute)
    }

    pub fn required(&self, attribute: &str) -> Result<&str> {
        self.text_of(attribute)
            .ok_or_else(|| self.fault(format_args!("the attribute '{attribute}' is missing")))
    }

    /// Accepts attributes that have no bearing on the world.
    pub fn ignore(&self, attributes: &[&str]) {
        for attribute in attributes {
            self.text_of(attribute);
        }
    }

    /// Accepts this element and all within it, unread.
    pub fn skip(&self) -> Result<()> {
        self.used.set(Use::Skipped);
        Ok(())
    }

    /// Notes that this element is being read.
    pub fn visit(&self) -> &Self {
        self.used.set(Use::Read);
        self
    }

    /// The children that have one of these tags.
    pub fn children<'a>(&'a self, tags: &[&str]) -> impl Iterator<Item = &'a Self> {
        self.content.iter().filter(|child| tags.contains(&child.tag())).map(Self::visit)
    }

    /// The last child that has one of these tags: in Geant4 it overrides the others.
    pub fn child(&self, tags: &[&str]) -> Option<&Self> {
        self.children(tags).inspect(|child| child.used.set(Use::Skipped)).last().map(Self::visit)
    }

    pub fn required_child(&self, tag: &str) -> Result<&Self> {
        self.child(&[tag]).ok_or_else(|| self.fault(format_args!("<{tag}> is missing")))
    }

    /// The elements and the bytes in this element and below it.
    pub fn size(&self) -> [usize; 2] {
        let attributes = self.attributes.iter().flatten().map(|text| text.len());
        let own = [1, self.tag.len() + self.text.len() + attributes.sum::<usize>()];
        self.content.iter().map(Self::size).fold(own, |a, b| [a[0] + b[0], a[1] + b[1]])
    }

    pub fn fault(&self, cause: impl Display) -> FileError {
        let tag = shortened(&self.tag);
        self.site.fault(match self.text_of("name") {
            Some(name) => format!("<{tag}> '{}': {cause}", shortened(name)),
            None => format!("<{tag}>: {cause}"),
        })
    }

    pub fn unknown(&self, known: &str) -> FileError {
        self.fault(format_args!("this element is not supported; those read here are {known}"))
    }
}
