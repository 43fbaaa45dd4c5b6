//! A tree with an entry for each event and a branch of graphs for each parameter.

use std::path::Path;

use navray_core::Real;
use navray_io::files::FileError;
use navray_io::root::{Branch, Fault, RootFile, Tree};

use super::objects::Knots;
use super::{FileKind, SplineFile};
use crate::host::builder::SplineSetBuilder;
use crate::host::error::some_of;
use crate::host::interpolation::Interpolation;
use crate::host::limits;
use crate::host::parameter::Parameter;

/// The tree that is taken if several have graphs.
const USUAL_TREE: &str = "sample_sum";

fn has_graphs(branch: &&Branch) -> bool {
    Knots::CLASSES.contains(&branch.holds.as_str())
}

fn find_tree<'a>(path: &Path, root: &RootFile<'a>) -> Result<(&'a str, Tree), FileError> {
    let usual = root.key(USUAL_TREE).map(std::slice::from_ref);
    let mut trees = Vec::new();
    for key in usual.unwrap_or(&root.keys).iter().filter(|key| key.class == "TTree") {
        let tree = Tree::read(root, key).map_err(|cause| FileError::at(path, key.name, cause))?;
        if usual.is_some() || tree.branches.iter().any(|branch| has_graphs(&branch)) {
            trees.push((key.name, tree));
        }
    }
    let cause = match trees.len() {
        1 => return Ok(trees.remove(0)),
        0 => format!(
            "there is no tree of graphs, no monolith and no binned splines; the top directory has: {}",
            some_of(root.keys.iter().map(|key| format!("{} {}", key.class, key.name)))
        ),
        _ => format!(
            "several trees have graphs ({}); name the one to use {USUAL_TREE}",
            some_of(trees.iter().map(|(name, _)| name))
        ),
    };
    Err(FileError::new(path, cause))
}

pub fn read<R: Real>(
    path: &Path,
    root: &RootFile<'_>,
    parameters: Option<&[Parameter]>,
) -> Result<SplineFile<R>, FileError> {
    let (name, tree) = find_tree(path, root)?;
    let in_tree = |cause: String| FileError::at(path, name, cause);
    let graphs = || tree.branches.iter().filter(has_graphs);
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
        read_branch(root, branch, tree.entries, number, &mut builder)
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
    branch: &Branch,
    events: usize,
    parameter: usize,
    builder: &mut SplineSetBuilder<R>,
) -> Result<(), Fault> {
    if branch.is_split {
        return Err("a split branch is not supported; write it with split level 0".into());
    }
    if branch.holds.is_empty() {
        return Err("the branch holds plain numbers, not TGraph or TSpline3".into());
    }
    let mut knots = Knots::default();
    let entries = branch.for_each_entry(root, |event, entry| {
        let mut class = branch.holds.as_str();
        if branch.names_class {
            class = entry.string()?;
            entry.skip(1)?;
        }
        knots.read(class, entry)?;
        if knots.x.len() < 2 {
            return Ok(());
        }
        let added = builder.add_fitted(event, parameter, &knots.x, &knots.y, &knots.cubics);
        added.map_err(|cause| cause.to_string())
    })?;
    if entries == events {
        Ok(())
    } else {
        Err(format!("the branch has {entries} entries, but the tree has {events}"))
    }
}
