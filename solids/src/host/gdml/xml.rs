//! Turns XML into elements that know their file and line, with entities written out.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use navray_io::files::FileError;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::doctype::{self, Entity};
use super::element::{Element, Site};
use super::limits::{self, Budget, shortened};
use super::{Result, files};

/// The outermost element.
pub fn parse(text: &str, path: &Path, budget: &mut Budget) -> Result<Element> {
    let start = Site { file: path.into(), line: 1 };
    let mut parser = Parser {
        path,
        budget,
        entities: HashMap::new(),
        loaded: HashSet::new(),
        open: vec![Element::new("", Vec::new(), start.clone())],
    };
    parser.content(text.trim_start_matches('\u{feff}'), start, 0)?;
    let mut roots = parser.open.swap_remove(0).content.into_iter();
    match (roots.next(), roots.next()) {
        (Some(root), None) => Ok(root),
        (_, Some(second)) => Err(second.fault("this lies outside the outermost element")),
        _ => Err(FileError::new(path, "this is not GDML: it has no <gdml> element")),
    }
}

struct Parser<'a> {
    path: &'a Path,
    budget: &'a mut Budget,
    entities: HashMap<String, Entity>,
    /// The files that entities have brought in.
    loaded: HashSet<PathBuf>,
    /// The elements whose end is still to come, after one that stands for the document.
    open: Vec<Element>,
}

impl Parser<'_> {
    /// Reads a document or an entity, which lies within `depth` others.
    fn content(&mut self, text: &str, mut site: Site, depth: usize) -> Result<()> {
        (self.budget.bytes.spend(text.len()))
            .and_then(|()| self.budget.elements.spend(start_tags(text)))
            .map_err(|cause| FileError::new(&site.file, cause))?;
        let mut reader = quick_xml::Reader::from_str(text);
        let (open_before, mut counted) = (self.open.len(), 0);
        let mut move_to = |site: &mut Site, position: u64| {
            let end = (position as usize).clamp(counted, text.len());
            let ends_line = |&at: &usize| match text.as_bytes()[at..] {
                [b'\r', b'\n', ..] => false,
                [byte, ..] => byte == b'\n' || byte == b'\r',
                [] => false,
            };
            site.line += (counted..end).filter(ends_line).count();
            counted = end;
        };
        loop {
            move_to(&mut site, reader.buffer_position());
            let event = reader.read_event().map_err(|cause| {
                move_to(&mut site, reader.error_position());
                let cause = std::error::Error::source(&cause).unwrap_or(&cause);
                site.fault(format_args!("bad XML: {cause}"))
            })?;
            match event {
                Event::Start(tag) => self.start(&tag, &site).map_err(|cause| site.fault(cause))?,
                Event::Empty(tag) => {
                    self.start(&tag, &site).map_err(|cause| site.fault(cause))?;
                    self.end();
                }
                Event::End(_) => self.end(),
                Event::Text(text) => self.text(&text),
                Event::CData(text) => self.text(&text),
                Event::GeneralRef(name) => self.reference(&name, &site, depth)?,
                Event::DocType(text) => {
                    self.entities = doctype::entities(&text).map_err(|cause| site.fault(cause))?;
                }
                Event::Comment(_) | Event::Decl(_) | Event::PI(_) => {}
                Event::Eof => break,
            }
        }
        match self.open[open_before..].last() {
            Some(element) => Err(element.fault("the file ends before this element does")),
            None => Ok(()),
        }
    }

    fn start(&mut self, tag: &BytesStart, site: &Site) -> std::result::Result<(), String> {
        limits::ELEMENT_DEPTH.check(self.open.len())?;
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(|cause| format!("bad XML: {cause}"))?;
            let mut value = String::new();
            self.expand(&attribute.value, 0, &mut value)?;
            attributes.push([attribute.key.0.into(), value.into()]);
            limits::ATTRIBUTES.check(attributes.len())?;
        }
        self.open.push(Element::new(tag.name().0, attributes, site.clone()));
        Ok(())
    }

    fn end(&mut self) {
        // The reader refuses an end tag that has no start in the same text.
        let mut element = self.open.pop().expect("an element is open");
        element.content.shrink_to_fit();
        self.open.last_mut().expect("the document is open").content.push(element);
    }

    /// Text has a meaning in `<expression>` only.
    fn text(&mut self, text: &str) {
        if let Some(element) = self.open.last_mut().filter(|open| open.tag() == "expression") {
            element.text.push_str(text);
        }
    }

    /// Reads what `&name;` stands for, between elements.
    fn reference(&mut self, name: &str, site: &Site, depth: usize) -> Result<()> {
        if let Some(character) = character(name) {
            self.text(&character);
            return Ok(());
        }
        match self.entity(name, depth).map_err(|cause| site.fault(cause))? {
            Entity::Text(text) => self.content(&text, site.clone(), depth + 1),
            Entity::File(name) => {
                let path = files::beside(self.path, &name).map_err(|cause| site.fault(cause))?;
                let text = files::load(&path, self.budget).map_err(|cause| site.fault(cause))?;
                if !self.loaded.insert(files::identity(&path)) {
                    self.budget
                        .entity_bytes
                        .spend(text.len())
                        .map_err(|cause| site.fault(cause))?;
                }
                self.content(&text, Site { file: Rc::from(path), line: 1 }, depth + 1)
            }
        }
    }

    /// Appends an attribute's value to `out`, with its references written out.
    fn expand(
        &mut self,
        mut raw: &str,
        depth: usize,
        out: &mut String,
    ) -> std::result::Result<(), String> {
        while let Some((before, after)) = raw.split_once('&') {
            out.push_str(before);
            let name;
            (name, raw) = after.split_once(';').ok_or("bad XML: an '&' has no ';'")?;
            if let Some(character) = character(name) {
                out.push_str(&character);
            } else if let Entity::Text(text) = self.entity(name, depth)? {
                self.expand(&text, depth + 1, out)?;
            } else {
                return Err(format!("the entity '{name}' is a file, which an attribute cannot be"));
            }
        }
        out.push_str(raw);
        Ok(())
    }

    fn entity(&mut self, name: &str, depth: usize) -> std::result::Result<Entity, String> {
        limits::ENTITY_DEPTH.check(depth + 1)?;
        self.budget.entity_uses.spend(1)?;
        let entity = (self.entities.get(name))
            .ok_or_else(|| format!("the entity '{}' is not declared", shortened(name)))?;
        let (Entity::Text(text) | Entity::File(text)) = entity;
        self.budget.entity_bytes.spend(text.len())?;
        Ok(entity.clone())
    }
}

/// Those in comments count too.
fn start_tags(text: &str) -> usize {
    text.as_bytes().windows(2).filter(|pair| pair[0] == b'<' && pair[1] != b'/').count()
}

/// What a reference such as `lt` or `#38` stands for.
fn character(name: &str) -> Option<String> {
    unescape(&format!("&{name};")).ok().map(String::from)
}
