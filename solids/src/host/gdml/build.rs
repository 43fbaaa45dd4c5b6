//! Makes the world from the volumes as the file gives them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::limits::{BORDERS, Budget, Meter, shortened};
use super::names::stripped;
use super::slices::Cell;
use super::structure::{Content, Draft, Layout};
use super::surfaces::{NamedBorder, Surfaces};
use super::warnings::Warnings;
use super::{Reader, Result, frames};
use crate::host::solid::Solid;
use crate::host::world::{Border, LogicalVolume, Placement, PlacementId, World};

/// A name that a border surface refers to.
#[derive(Default)]
struct Side {
    /// The draft and the content that first have this name.
    first: Option<(usize, usize)>,
    is_ambiguous: bool,
    /// Each mother made from that draft, with the daughters made from that content.
    placed: Vec<(usize, Range<usize>)>,
}

struct Builder<'a> {
    drafts: &'a [Draft],
    surfaces: &'a Surfaces,
    budget: Budget,
    warnings: Warnings,
    volumes: Vec<LogicalVolume>,
    /// By draft, solid, and whether it is a mirror image.
    made: HashMap<(usize, *const Solid, bool), usize>,
    sides: HashMap<&'a str, Side>,
}

impl Reader {
    pub(super) fn build(self, top: usize) -> Result<World> {
        let Self { materials, structure, surfaces, budget, warnings, .. } = self;
        let mut builder = Builder {
            drafts: &structure.drafts,
            surfaces: &surfaces,
            budget,
            warnings,
            volumes: Vec::new(),
            made: HashMap::new(),
            sides: sides(&structure.drafts, &surfaces.borders),
        };
        let top_name = format!("{}_PV", structure.drafts[top].volume.name);
        let top = builder.volume(top, None, false)?;
        let borders = builder.borders(&top_name)?;
        let Builder { volumes, warnings, .. } = builder;
        Ok(World {
            name: String::new(),
            substances: materials.substances,
            surfaces: surfaces.list,
            volumes,
            borders,
            top,
            warnings: warnings.into_list(),
        })
    }
}

fn sides<'a>(drafts: &[Draft], borders: &'a [NamedBorder]) -> HashMap<&'a str, Side> {
    let names = borders.iter().flat_map(|border| &border.sides);
    let mut sides: HashMap<_, _> = names.map(|name| (&**name, Side::default())).collect();
    for (draft, Draft { contents, .. }) in drafts.iter().enumerate() {
        for (index, content) in contents.iter().enumerate() {
            if let Some(side) = sides.get_mut(&*content.name) {
                side.is_ambiguous = side.first.is_some();
                side.first.get_or_insert((draft, index));
            }
        }
    }
    sides
}

impl Builder<'_> {
    /// The logical volume for a draft, with another solid if one is given.
    ///
    /// Geant4 makes a mirror image a volume of its own, named `..._refl`, which has none of the
    /// original's surfaces. So it is here, though it keeps the original's frame and solid.
    fn volume(
        &mut self,
        index: usize,
        solid: Option<&Arc<Solid>>,
        mirrored: bool,
    ) -> Result<usize> {
        let draft = &self.drafts[index];
        let solid = solid.unwrap_or(&draft.volume.solid);
        let key = (index, Arc::as_ptr(solid), mirrored);
        if let Some(&volume) = self.made.get(&key) {
            return Ok(volume);
        }
        let bytes = draft.bytes + size_of::<LogicalVolume>();
        self.budget.copied_bytes.spend(bytes).map_err(|cause| draft.site.fault(cause))?;
        let mut volume = draft.volume.clone();
        volume.name = stripped(&(volume.name + if mirrored { "_refl" } else { "" }));
        volume.solid = solid.clone();
        volume.skin = self.surfaces.skins.get(&(index, mirrored)).copied();
        let mut loses_surface =
            mirrored && volume.skin.is_none() && self.surfaces.skins.contains_key(&(index, false));

        let mut bordered = Vec::new();
        for (place, content) in draft.contents.iter().enumerate() {
            let start = volume.daughters.len();
            self.place(content, &mut volume, mirrored)?;
            if self.sides.get(&*content.name).is_some_and(|side| side.first == Some((index, place)))
            {
                loses_surface |= mirrored;
                bordered.push((&*content.name, start..volume.daughters.len()));
            }
        }
        if loses_surface {
            self.warnings.add(draft.site.fault(format_args!(
                "as in Geant4, the mirror image of '{}' has no skin, and its daughters no borders",
                shortened(&draft.volume.name)
            )));
        }
        let made = self.volumes.len();
        for (name, daughters) in bordered.into_iter().filter(|_| !mirrored) {
            self.sides.get_mut(name).expect("it was found above").placed.push((made, daughters));
        }
        self.volumes.push(volume);
        self.made.insert(key, made);
        Ok(made)
    }

    fn place(
        &mut self,
        content: &Content,
        mother: &mut LogicalVolume,
        mirrored: bool,
    ) -> Result<()> {
        let fault = |cause| content.site.fault(cause);
        let (first_copy, cells) = match &content.layout {
            &Layout::Single { copy, frame } => (copy, vec![Cell { frame, solid: None }]),
            Layout::Parameterised(cells) => (0, cells.clone()),
            Layout::Slices(slicing) => {
                let own = &self.drafts[content.draft].volume.solid;
                (0, slicing.cells(&mother.solid, own, &mut self.budget).map_err(fault)?)
            }
        };
        if !matches!(content.layout, Layout::Slices(_)) {
            self.budget.placements.spend(cells.len()).map_err(fault)?;
        }
        self.budget.copied_bytes.spend(cells.len() * content.name.len()).map_err(fault)?;
        let name = stripped(&content.name);
        mother.daughters.reserve(cells.len());
        for (index, Cell { frame, solid }) in cells.into_iter().enumerate() {
            if !frame.is_rigid() {
                return Err(fault("the position or the rotation is not finite".into()));
            }
            let mirrored = mirrored != frames::is_reflected(&frame);
            let volume = self.volume(content.draft, solid.as_ref(), mirrored)?;
            let copy = first_copy + index as i32;
            mother.daughters.push(Placement { name: name.clone(), copy, volume, frame });
        }
        Ok(())
    }

    /// One border for each pair of the copies that a border surface names.
    fn borders(&mut self, top_name: &str) -> Result<Vec<Border>> {
        let (mut borders, mut named, mut count) = (Vec::new(), HashSet::new(), Meter::new(BORDERS));
        for NamedBorder { sides, surface, site } in &self.surfaces.borders {
            if !named.insert(sides) {
                self.warnings
                    .add(site.fault("these placements have a border already, which they keep"));
                continue;
            }
            let [from, to] = sides.each_ref().map(|name| {
                let (side, short) = (&self.sides[&**name], shortened(name));
                if side.is_ambiguous {
                    let warning =
                        format!("several placements are named '{short}'; the first is meant");
                    self.warnings.add(site.fault(warning));
                }
                let copies = side.placed.iter().flat_map(|(mother, daughters)| {
                    daughters.clone().map(|index| PlacementId::Daughter { mother: *mother, index })
                });
                match side.first {
                    Some(_) => Ok(copies.collect()),
                    None if name == top_name => Ok(vec![PlacementId::Top]),
                    None => Err(site.fault(format_args!(
                        "<bordersurface>: no placement is named '{short}'; \
                         those of assemblies have names such as av_1_impr_1_VOLUME_pv_0"
                    ))),
                }
            });
            let (from, to): (Vec<_>, Vec<_>) = (from?, to?);
            count.spend(from.len().max(1) * to.len().max(1)).map_err(|cause| site.fault(cause))?;
            let pairs = from.iter().flat_map(|&from| to.iter().map(move |&to| (from, to)));
            borders.extend(pairs.map(|(from, to)| Border { from, to, surface: *surface }));
        }
        Ok(borders)
    }
}
