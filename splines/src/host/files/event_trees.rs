//! A tree with an entry for each event and a branch of graphs for each parameter.

use std::path::Path;

use navray_core::Real;
use navray_io::files::FileError;
use navray_io::root::{Branch, Cursor, Fault, RootFile, Tree};

use super::objects::{Knots, points};
use super::{FileKind, SplineFile};
use crate::host::builder::SplineSetBuilder;
use crate::host::error::{SplineError, some_of};
use crate::host::interpolation::Interpolation;
use crate::host::limits;
use crate::host::parameter::Parameter;

/// The branches of graphs, but not those that hold the members of split ones.
fn graphs(tree: &Tree) -> impl Iterator<Item = &Branch> {
    let has_graphs = |branch: &Branch| Knots::CLASSES.contains(&branch.holds.as_str());
    tree.branches.iter().filter(move |branch| {
        has_graphs(branch)
            && !branch.parent.is_some_and(|parent| has_graphs(&tree.branches[parent]))
    })
}

pub fn has_graphs(tree: &Tree) -> bool {
    graphs(tree).next().is_some()
}

pub fn read<R: Real>(
    path: &Path,
    root: &RootFile<'_>,
    (name, tree): (&str, &Tree),
    parameters: Option<&[Parameter]>,
) -> Result<SplineFile<R>, FileError> {
    let in_tree = |cause: String| FileError::at(path, name, cause);
    let graphs = || graphs(tree);
    let all =
        || graphs().map(|branch| Parameter::new(&branch.name, Interpolation::TSpline3)).collect();
    let parameters: Vec<_> = parameters.map_or_else(all, <[_]>::to_vec);
    limits::check_parameters(parameters.len()).map_err(|cause| in_tree(cause.to_string()))?;
    if parameters.is_empty() {
        return Err(in_tree(
            "no branch is both a parameter's and made of TGraph or TSpline3".into(),
        ));
    }

    let mut builder = SplineSetBuilder::new(tree.entries, &parameters)
        .map_err(|cause| in_tree(cause.to_string()))?;
    let mut unused: Vec<_> = graphs().map(|branch| &branch.name).collect();
    for (number, parameter) in parameters.iter().enumerate() {
        let branch =
            tree.branch(&parameter.name).or_else(|| tree.branch(parameter.spline_name.as_ref()?));
        let branch = branch.ok_or_else(|| {
            let found = some_of(graphs().map(|branch| &branch.name));
            in_tree(format!(
                "there is no branch for parameter {}; there are: {found}",
                parameter.name
            ))
        })?;
        unused.retain(|name| **name != branch.name);
        read_branch(root, tree, branch, number, &mut builder)
            .map_err(|cause| FileError::at(path, format_args!("{name}/{}", branch.name), cause))?;
    }
    let splines = builder.finish().map_err(|cause| in_tree(cause.to_string()))?;
    let mut file = SplineFile::new(FileKind::EventTree, splines, parameters);
    if !unused.is_empty() {
        file.notes.push(format!("branches of no parameter: {}", some_of(unused)));
    }
    Ok(file)
}

fn read_branch<R: Real>(
    root: &RootFile<'_>,
    tree: &Tree,
    branch: &Branch,
    parameter: usize,
    builder: &mut SplineSetBuilder<R>,
) -> Result<(), Fault> {
    if branch.holds.is_empty() {
        return Err("the branch holds plain numbers, not TGraph or TSpline3".into());
    }
    let add = |event, knots: &Knots| match knots.x.len() {
        ..2 => Ok(()),
        _ => (builder.add_fitted(event, parameter, &knots.x, &knots.y, &knots.cubics))
            .map_err(|cause| cause.to_string()),
    };
    let entries = Entries { root, tree };
    if branch.is_split { entries.read_split(branch, add) } else { entries.read_whole(branch, add) }
}

struct Entries<'a> {
    root: &'a RootFile<'a>,
    tree: &'a Tree,
}

impl Entries<'_> {
    /// Reads a branch that must have an entry for each of the tree's.
    fn each(
        &self,
        branch: &Branch,
        mut read: impl FnMut(usize, &mut Cursor<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let events = self.tree.entries;
        let entries = branch.for_each_entry(self.root, |event, entry| match event < events {
            true => read(event, entry),
            false => Err(format!("the tree has only {events} entries")),
        })?;
        if entries == events {
            Ok(())
        } else {
            Err(format!("the branch has {entries} entries, but the tree has {events}"))
        }
    }

    fn read_whole(
        &self,
        branch: &Branch,
        mut add: impl FnMut(usize, &Knots) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut knots = Knots::default();
        self.each(branch, |event, entry| {
            let mut class = branch.holds.as_str();
            if branch.names_class {
                class = entry.string()?;
                entry.skip(1)?;
            }
            knots.read(class, entry)?;
            add(event, &knots)
        })
    }

    /// A split `TClonesArray` has its length in its own branch, and each member in one below it.
    fn read_split(
        &self,
        branch: &Branch,
        mut add: impl FnMut(usize, &Knots) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let member = |name: &str| {
            self.tree.branches.iter().find(|own| {
                own.parent.is_some_and(|parent| std::ptr::eq(&self.tree.branches[parent], branch))
                    && own.name.split(['.', '[']).any(|part| part == name)
            })
        };
        let unknown =
            || "of split branches, only a TClonesArray of TGraph or TSpline3 is supported";
        if branch.holds != "TClonesArray" {
            return Err(unknown().into());
        }
        let grow = |list: &mut Vec<_>| {
            SplineError::reserve("events", list, 1).map_err(|cause| cause.to_string())
        };
        // For each event, its number of knots if it has an object.
        let (mut lengths, mut knots) = (Vec::new(), Knots::default());
        self.each(branch, |_, entry| match entry.count()? {
            count @ ..=1 => grow(&mut lengths).map(|()| lengths.push((count == 1).then_some(0))),
            count => {
                Err(format!("the TClonesArray holds {count} objects, but one spline is expected"))
            }
        })?;
        if let Some(segments) = member("fPoly").filter(|own| own.holds == "TSpline3") {
            return self.each(segments, |event, entry| {
                knots.read_split_spline(entry)?;
                add(event, &knots)
            });
        }
        let [Some(count), Some(x), Some(y)] = ["fNpoints", "fX", "fY"].map(member) else {
            return Err(unknown().into());
        };
        self.each(count, |event, entry| {
            lengths[event]
                .iter_mut()
                .try_for_each(|length| points(entry, "knots").map(|found| *length = found))
        })?;
        let mut all_x = Vec::new();
        self.each(x, |event, entry| {
            let Some(length) = lengths[event] else { return Ok(()) };
            SplineError::reserve("knots", &mut all_x, length).map_err(|cause| cause.to_string())?;
            all_x.extend(entry.array::<f64>(length)?);
            Ok(())
        })?;
        let mut all_x = all_x.into_iter();
        self.each(y, |event, entry| {
            let Some(length) = lengths[event] else { return Ok(()) };
            knots.clear();
            knots.x.extend(all_x.by_ref().take(length));
            knots.y.extend(entry.array::<f64>(length)?);
            add(event, &knots)
        })
    }
}
