//! The entities that a `<!DOCTYPE>` declares.

use std::collections::HashMap;
use std::rc::Rc;

use super::limits::shortened;

#[derive(Clone)]
pub enum Entity {
    Text(Rc<str>),
    /// The name of a file.
    File(Rc<str>),
}

/// The entities by name, from the text within `<!DOCTYPE` and `>`. An external DTD is not read.
pub fn entities(doctype: &str) -> Result<HashMap<String, Entity>, String> {
    let mut entities = HashMap::new();
    let Some((_, mut rest)) = doctype.split_once('[') else { return Ok(entities) };
    loop {
        rest = rest.trim_start();
        if rest.starts_with(']') {
            return Ok(entities);
        }
        if let Some(comment) = rest.strip_prefix("<!--") {
            rest = comment.split_once("-->").ok_or("a comment in the DOCTYPE has no end")?.1;
            continue;
        }
        let unclear = || format!("the DOCTYPE is not understood at '{}'", shortened(rest));
        let (words, after) = declaration(rest).ok_or_else(unclear)?;
        let (name, entity) = match words[..] {
            ["<!ENTITY", name, "SYSTEM", file] | ["<!ENTITY", name, "PUBLIC", _, file] => {
                (name, Entity::File(file.into()))
            }
            ["<!ENTITY", name, text] => (name, Entity::Text(text.into())),
            _ => return Err(unclear() + "; it may declare general entities only"),
        };
        // XML lets the first declaration stand.
        entities.entry(name.to_owned()).or_insert(entity);
        rest = after;
    }
}

/// The words and quoted texts up to a `>`, and what follows it.
fn declaration(mut rest: &str) -> Option<(Vec<&str>, &str)> {
    let mut words = Vec::new();
    while words.len() <= 5 {
        rest = rest.trim_start();
        let word;
        (word, rest) = match rest.chars().next()? {
            '>' => return Some((words, &rest[1..])),
            quote @ ('"' | '\'') => rest[1..].split_once(quote)?,
            _ => rest.split_at(rest.find(|c: char| c.is_whitespace() || c == '>')?),
        };
        words.push(word);
    }
    None
}
