//! Attributes and elements that have no meaning where they stand.
//!
//! Geant4 passes over most of them, and so does this reader, with a warning. One that looks like a
//! slip of the pen is refused, since the geometry would not be the one that its author meant.

use super::Result;
use super::element::{Element, Use};
use super::limits::shortened;
use super::warnings::Warnings;

/// Geant4 refuses a child that it does not know within these.
const STRICT: &str = "physvol union subtraction intersection multiUnion multiUnionNode \
    scaledSolid replicavol replicate_along_axis skinsurface";

/// The attributes and the children that shape or place a body, and may be left out.
const ATTRIBUTES: &str = "unit lunit aunit rmin rmax rmin1 rmax1 rmin2 rmax2 startphi deltaphi \
    starttheta deltatheta alpha alpha1 alpha2 theta zcut zcut1 zcut2 inst outst xOffset yOffset \
    zPosition scalingFactor offset";
const ELEMENTS: &str = "physvol replicavol divisionvol paramvol loop zplane rzpoint \
    twoDimVertex section triangular quadrangular";

/// Values that an attribute which is left out has too.
const DEFAULTS: [&str; 4] = ["mm", "rad", "radian", "g/cm3"];
/// Elements that take none of those attributes.
const SHAPELESS: &str = "auxiliary volume assembly matrix";

/// Attributes that change nothing where they are not read.
const HARMLESS: [&str; 2] = ["name", "xmlns"];

impl Element {
    /// Warns of each attribute and descendant that was not read, once, or refuses it.
    pub fn finish(&self, warnings: &mut Warnings) -> Result<()> {
        if self.used.get() == Use::Skipped {
            return Ok(());
        }
        let read = self.attributes_read.replace(u64::MAX);
        for (index, [name, value]) in self.attributes.iter().enumerate() {
            if read >> index & 1 == 0 && !HARMLESS.contains(&&**name) && !name.contains(':') {
                attribute(self, name, value, warnings)?;
            }
        }
        self.content.iter().try_for_each(|child| match child.used.get() {
            Use::Unread => element(self.tag(), child, warnings),
            _ => child.finish(warnings),
        })
    }
}

fn has(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// The word that differs from `unknown` by one letter or by case, unless `unknown` is a word itself.
fn meant<'a>(words: &'a str, unknown: &str) -> Option<&'a str> {
    if has(words, unknown) || unknown.len() > 20 {
        return None;
    }
    let unknown = unknown.to_lowercase();
    let distances =
        words.split(' ').map(|it| (strsim::osa_distance(&it.to_lowercase(), &unknown), it));
    distances.min_by_key(|it| it.0).filter(|it| it.0 <= 1).map(|it| it.1)
}

fn attribute(of: &Element, name: &str, value: &str, warnings: &mut Warnings) -> Result<()> {
    let is_default = DEFAULTS.contains(&value.trim()) || value.trim().parse() == Ok(0.0);
    let is_lost = |word: &&str| !is_default && !has(SHAPELESS, of.tag()) && !of.has(word);
    let is_axis =
        |axis: &&str| has("position rotation", of.tag()) && axis.eq_ignore_ascii_case(name);
    let axis = ["x", "y", "z"].into_iter().find(is_axis);
    if let Some(word) = axis.or_else(|| meant(ATTRIBUTES, name)).filter(is_lost) {
        return Err(of.fault(format_args!(
            "the attribute '{name}' is not known; spell it '{word}', or remove it to get what \
             Geant4 builds"
        )));
    }
    let name = shortened(name);
    warnings.add(of.fault(format_args!("the attribute '{name}' has no effect, as in Geant4")));
    Ok(())
}

pub fn element(parent: &str, unknown: &Element, warnings: &mut Warnings) -> Result<()> {
    if has(STRICT, parent) {
        return Err(unknown.fault("this element is not supported here"));
    }
    if let Some(word) = meant(ELEMENTS, unknown.tag()) {
        return Err(unknown.fault(format_args!(
            "this element is not known; spell it <{word}>, or remove it to get what Geant4 builds"
        )));
    }
    if let Some(inner) = unknown.content.iter().find(|child| has(ELEMENTS, child.tag())) {
        let tag = inner.tag();
        return Err(unknown.fault(format_args!(
            "it is not read within <{parent}>, so its <{tag}> would be lost, as it is in Geant4"
        )));
    }
    warnings.add(unknown.fault(format_args!("within <{parent}> it has no effect, as in Geant4")));
    unknown.skip()
}
