//! The `<structure>` section: volumes, assemblies and placements as the file gives them.

use std::collections::HashMap;

use navray_core::algebra::Vector3;
use navray_geometry::Transform;

use super::element::{Element, Site};
use super::limits::{PLACEMENTS, VOLUME_DEPTH};
use super::names::{Names, stripped};
use super::slices::{Cell, Slicing};
use super::{Reader, Result, frames, unread};
use crate::host::solid::Solid;
use crate::host::world::{Auxiliary, LogicalVolume, frame_within};

/// A `<volume>`. It becomes several logical volumes if it is reflected or its size varies.
pub struct Draft {
    /// With its whole name, and no daughters.
    pub volume: LogicalVolume,
    pub contents: Vec<Content>,
    pub site: Site,
    /// The bytes of its names and tags.
    pub bytes: usize,
    depth: usize,
}

/// What Geant4 calls a physical volume.
pub struct Content {
    pub name: String,
    pub draft: usize,
    pub layout: Layout,
    pub site: Site,
}

pub enum Layout {
    Single { copy: i32, frame: Transform },
    Slices(Slicing),
    Parameterised(Vec<Cell>),
}

#[derive(Clone, Copy)]
pub enum Target {
    Volume(usize),
    Assembly(usize),
}

struct Assembly {
    name: String,
    site: Site,
    members: Vec<(Target, Transform)>,
    imprints: usize,
    depth: usize,
    /// Its members and theirs.
    size: usize,
}

#[derive(Default)]
pub struct Structure {
    pub drafts: Vec<Draft>,
    draft_indices: Names<usize>,
    assemblies: Vec<Assembly>,
    assembly_indices: Names<usize>,
    /// The single placements in all drafts.
    placed: usize,
}

impl Reader {
    pub(super) fn structure(&mut self, element: &Element) -> Result<()> {
        match element.tag() {
            "volume" => self.volume(element),
            "assembly" => self.assembly(element),
            "skinsurface" => self.skin(element),
            "bordersurface" => self.border(element),
            _ => Err(element.unknown("volume, assembly, skinsurface, bordersurface")),
        }
    }

    pub(super) fn volume_named(&self, name: &str, at: &Element) -> Result<usize> {
        self.structure.draft_indices.find("volume", name, at).copied()
    }

    /// The volume of this name, or else the assembly.
    pub(super) fn outermost(&self, name: &str) -> Option<Target> {
        let Structure { draft_indices, assembly_indices, .. } = &self.structure;
        (draft_indices.get(name).copied().map(Target::Volume))
            .or_else(|| assembly_indices.get(name).copied().map(Target::Assembly))
    }

    /// The draft for a setup's world. An assembly gets a box of vacuum around it.
    pub(super) fn world_volume(&mut self, target: Target) -> Result<usize> {
        let assembly = match target {
            Target::Volume(draft) => return Ok(draft),
            Target::Assembly(assembly) => assembly,
        };
        let Assembly { name, site, .. } = &self.structure.assemblies[assembly];
        let (name, site) = (name.clone(), site.clone());
        let at = Element::new("assembly", vec![["name".into(), (*name).into()]], site.clone());
        let mut contents = Vec::new();
        self.imprint([assembly; 2], &Transform::identity(), 0, &mut contents, &at)?;
        let (mut known, mut half) = (HashMap::new(), Vector3::repeat(1.0));
        for Content { draft, layout, .. } in &contents {
            let solid = &self.structure.drafts[*draft].volume.solid;
            let bounds = *known.entry(draft).or_insert_with(|| solid.bounds());
            if let (Layout::Single { frame, .. }, false) = (layout, bounds.is_empty()) {
                let bounds = bounds.placed(frame);
                half = half.sup(&bounds.low.abs()).sup(&bounds.high.abs());
            }
        }
        let solid = Solid::Box { half: 1.1 * half };
        solid.check().map_err(|error| at.fault(error))?;
        self.warnings.add(at.fault("it is the world, so a box of vacuum is put around it"));
        let volume = LogicalVolume::new(&name, solid, self.materials.index("G4_Galactic", &at)?);
        self.structure.drafts.push(Draft { volume, contents, site, bytes: name.len(), depth: 0 });
        Ok(self.structure.drafts.len() - 1)
    }

    fn volume(&mut self, element: &Element) -> Result<()> {
        let name = self.defines.name(element)?;
        let mut contents = Vec::new();
        self.each(element, &mut |reader, child| reader.content(child, &mut contents))?;

        let material = element.required_child("materialref")?;
        let substance = self.materials.index(&self.defines.reference(material)?, material)?;
        let solid = element.required_child("solidref")?;
        let solid_name = self.defines.reference(solid)?;
        let solid = self.solid_named(&solid_name, solid)?;
        let mut volume = LogicalVolume::new(&name, solid, substance);
        volume.solid_name = stripped(&solid_name);
        volume.auxiliary = auxiliary(element);

        let tags = element.children(&["auxiliary"]).map(|tag| tag.size()[1]);
        let bytes = name.len() + solid_name.len() + tags.sum::<usize>();
        let Structure { drafts, draft_indices, .. } = &mut self.structure;
        let below = contents.iter().map(|content| drafts[content.draft].depth).max().unwrap_or(0);
        let depth = VOLUME_DEPTH.check(below + 1).map_err(|cause| element.fault(cause))?;
        draft_indices.add(name, drafts.len(), element, &mut self.warnings);
        drafts.push(Draft { volume, contents, site: element.site.clone(), bytes, depth });
        Ok(())
    }

    fn content(&mut self, element: &Element, contents: &mut Vec<Content>) -> Result<()> {
        match element.tag() {
            "physvol" => self.physvol(element, contents)?,
            "replicavol" | "divisionvol" | "paramvol" => contents.push(self.repeats(element)?),
            // The volume reads the first three afterwards.
            "materialref" | "solidref" | "auxiliary" | "colorref" | "visref" => element.skip()?,
            _ => unread::element("volume", element, &mut self.warnings)?,
        }
        Ok(())
    }

    /// What a `<physvol>` places, and where.
    fn member(&mut self, element: &Element) -> Result<(Target, Transform)> {
        let child = element.child(&["volumeref", "file"]);
        let child = child.ok_or_else(|| element.fault("it needs a <volumeref> or a <file>"))?;
        let target = if child.tag() == "file" {
            self.include(child)?
        } else {
            let name = self.defines.reference(child)?;
            match self.structure.assembly_indices.get(&name) {
                Some(&assembly) => Target::Assembly(assembly),
                None => Target::Volume(self.volume_named(&name, child)?),
            }
        };
        Ok((target, self.defines.reflected_frame(element, &mut self.warnings)?))
    }

    fn physvol(&mut self, element: &Element, contents: &mut Vec<Content>) -> Result<()> {
        let copy = self.defines.integer(element, "copynumber")?;
        let (draft, frame) = match self.member(element)? {
            (Target::Volume(draft), frame) => (draft, frame),
            (Target::Assembly(assembly), frame) => {
                let size = self.structure.assemblies[assembly].size;
                self.budget.copied_elements.spend(size).map_err(|cause| element.fault(cause))?;
                return self.imprint([assembly; 2], &frame, 0, contents, element);
            }
        };
        let mirror = if frames::is_reflected(&frame) { "_refl" } else { "" };
        let name = match element.text_of("name") {
            None | Some("") => format!("{}{mirror}_PV", self.structure.drafts[draft].volume.name),
            Some(_) => self.defines.name(element)?,
        };
        self.place(name, draft, Layout::Single { copy, frame }, contents, element)
    }

    fn place(
        &mut self,
        name: String,
        draft: usize,
        layout: Layout,
        contents: &mut Vec<Content>,
        at: &Element,
    ) -> Result<()> {
        self.structure.placed += 1;
        (PLACEMENTS.check(self.structure.placed))
            .and(self.budget.copied_bytes.spend(name.len()))
            .map_err(|cause| at.fault(cause))?;
        contents.push(Content { name, draft, layout, site: at.site.clone() });
        Ok(())
    }

    fn assembly(&mut self, element: &Element) -> Result<()> {
        let (name, site) = (self.defines.name(element)?, element.site.clone());
        let mut assembly =
            Assembly { name, site, members: Vec::new(), imprints: 0, depth: 1, size: 0 };
        self.each(element, &mut |reader, child| match child.tag() {
            "physvol" => {
                child.ignore(&["copynumber"]);
                let member = reader.member(child)?;
                if let Target::Assembly(inner) = member.0 {
                    let inner = &reader.structure.assemblies[inner];
                    assembly.depth = assembly.depth.max(inner.depth + 1);
                    assembly.size += inner.size;
                }
                assembly.size += 1;
                assembly.members.push(member);
                (VOLUME_DEPTH.check(assembly.depth))
                    .and(PLACEMENTS.check(assembly.size))
                    .map_err(|cause| child.fault(cause))?;
                Ok(())
            }
            "auxiliary" | "colorref" | "visref" => child.skip(),
            _ => unread::element("assembly", child, &mut reader.warnings),
        })?;
        let Structure { assemblies, assembly_indices, .. } = &mut self.structure;
        assembly_indices.add(assembly.name.clone(), assemblies.len(), element, &mut self.warnings);
        assemblies.push(assembly);
        Ok(())
    }

    /// Places the members of `assembly`, which is `outermost` or lies in it, with the names and
    /// copy numbers that Geant4 gives them.
    fn imprint(
        &mut self,
        [outermost, assembly]: [usize; 2],
        frame: &Transform,
        copy_base: usize,
        contents: &mut Vec<Content>,
        at: &Element,
    ) -> Result<()> {
        let first_copy = 1 + if copy_base == 0 { contents.len() } else { copy_base };
        self.structure.assemblies[outermost].imprints += 1;
        for index in 0..self.structure.assemblies[assembly].members.len() {
            let (target, inner) = self.structure.assemblies[assembly].members[index];
            let frame = frame_within(frame, &inner);
            match target {
                Target::Assembly(inner) => {
                    self.imprint(
                        [outermost, inner],
                        &frame,
                        100 * index + copy_base,
                        contents,
                        at,
                    )?;
                }
                Target::Volume(draft) => {
                    let imprint = self.structure.assemblies[outermost].imprints;
                    let volume = &self.structure.drafts[draft].volume.name;
                    let name = format!("av_{}_impr_{imprint}_{volume}_pv_{index}", outermost + 1);
                    let layout = Layout::Single { copy: (first_copy + index) as i32, frame };
                    self.place(name, draft, layout, contents, at)?;
                }
            }
        }
        Ok(())
    }
}

fn auxiliary(parent: &Element) -> Vec<Auxiliary> {
    let tag = |element: &Element| {
        let [kind, value, unit] = ["auxtype", "auxvalue", "auxunit"]
            .map(|attribute| element.text_of(attribute).unwrap_or_default().to_owned());
        Auxiliary { kind, value, unit, children: auxiliary(element) }
    };
    parent.children(&["auxiliary"]).map(tag).collect()
}
