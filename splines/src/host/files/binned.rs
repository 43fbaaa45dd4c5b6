//! A ROOT file with a histogram for the axes, and a spline for each parameter, mode and bin.

use std::path::Path;

use navray_core::Real;
use navray_io::files::FileError;
use navray_io::root::{Cursor, Fault, Key, RootFile};

use super::objects::{Knots, histogram_axes};
use super::{FileKind, SplineContents, SplineFile};
use crate::host::binning::Binning;
use crate::host::builder::SplineSetBuilder;
use crate::host::error::some_of;
use crate::host::parameter::Parameter;

pub const AXES_NAMES: [&str; 2] = ["dev_tmp_0_0", "dev_tmp.0.0"];

pub fn is_binned(root: &RootFile<'_>) -> bool {
    AXES_NAMES.iter().any(|name| root.key(name).is_some())
}

fn axes(path: &Path, root: &RootFile<'_>) -> Result<Vec<Vec<f64>>, FileError> {
    let key = AXES_NAMES.iter().find_map(|name| root.key(name)).expect("the file is binned");
    let axes = root.record(key).and_then(|record| histogram_axes(key.class, &record));
    let mut axes = axes.map_err(|cause| FileError::at(path, key.name, cause))?;
    // Files with two axes often have a TH3F, whose third axis is one bin that means nothing.
    if axes.get(2).is_some_and(|edges| edges.len() == 2) {
        axes.pop();
    }
    Ok(axes)
}

/// The names that experiments give the spline of one bin. An index for an axis that the histogram
/// lacks may be there as 0, and a last index of 0 may be missing.
fn spellings(name: &str, suffix: &str, bins: &[usize]) -> impl Iterator<Item = String> {
    let lengths = (1..=3).rev().filter(|&len| bins.iter().skip(len).all(|&bin| bin == 0));
    lengths.flat_map(move |len| {
        [".", "_"].map(|dot| {
            let indices: Vec<_> =
                (0..len).map(|axis| bins.get(axis).unwrap_or(&0).to_string()).collect();
            ["dev", name, suffix, "sp", &indices.join(dot)].join(dot)
        })
    })
}

/// What stands between `dev` and `sp` in a spline's name.
fn family<'a>(key: &Key<'a>) -> Option<&'a str> {
    let name = key.name.strip_prefix("dev")?.get(1..)?;
    Some(name.rsplit_once(".sp.").or_else(|| name.rsplit_once("_sp_"))?.0)
}

fn families(root: &RootFile<'_>) -> Vec<(String, usize)> {
    let mut names: Vec<_> = root.keys.iter().filter_map(family).collect();
    names.sort_unstable();
    names.chunk_by(|a, b| a == b).map(|same| (same[0].into(), same.len())).collect()
}

pub fn contents(path: &Path, root: &RootFile<'_>) -> Result<SplineContents, FileError> {
    Ok(SplineContents {
        kind: FileKind::Binned,
        events: None,
        axes: axes(path, root)?,
        splines: families(root),
        parts: Vec::new(),
    })
}

pub fn read<R: Real>(
    path: &Path,
    root: &RootFile<'_>,
    parameters: Option<&[Parameter]>,
    modes: Option<&[String]>,
) -> Result<SplineFile<R>, FileError> {
    let fault = |cause| FileError::new(path, cause);
    let (Some(parameters), Some(modes)) = (parameters, modes) else {
        let cause = "binned splines need both the parameters and the modes; to be evaluated, the \
                     command needs --parameters, --modes and --events";
        return Err(FileError::new(path, cause));
    };
    let binning = Binning::new(axes(path, root)?, modes.to_vec()).map_err(fault)?;
    let mut builder = SplineSetBuilder::binned(&binning, parameters).map_err(fault)?;
    let (mut knots, mut used) = (Knots::default(), 0);
    for (number, parameter) in parameters.iter().enumerate() {
        let place = format!("parameter {}", parameter.name);
        let modes = distinct_modes(parameter, &binning)
            .map_err(|cause| FileError::at(path, &place, cause))?;
        let name = parameter.spline_name.as_ref().unwrap_or(&parameter.name);
        for mode in modes {
            let suffix = &binning.suffixes()[mode];
            for (cell, bins) in binning.cells_of(mode) {
                let Some(key) = spellings(name, suffix, &bins).find_map(|name| root.key(&name))
                else {
                    let wanted = spellings(name, suffix, &bins).next().unwrap_or_default();
                    let found = some_of(families(root).iter().map(|(name, _)| name));
                    let cause = format!(
                        "there is no spline {wanted} in either spelling; there are splines for: {found}"
                    );
                    return Err(FileError::at(path, place, cause));
                };
                let mut add = || {
                    knots.read(key.class, &mut Cursor::new(&root.record(key)?, key.len))?;
                    let added = builder.add_fitted(cell, number, &knots.x, &knots.y, &knots.cubics);
                    added.map_err(|cause| cause.to_string())
                };
                add().map_err(|cause| FileError::at(path, key.name, cause))?;
                used += 1;
            }
        }
    }
    let splines = builder.finish_with(binning.cells()).map_err(fault)?;
    let mut file = SplineFile::new(FileKind::Binned, splines, parameters.to_vec());
    file.binning = Some(binning);
    let unused = root.keys.iter().filter_map(family).count().saturating_sub(used);
    if unused > 0 {
        file.notes.push(format!("{unused} splines belong to no mode of any parameter"));
    }
    Ok(file)
}

/// One mode for each suffix that the parameter's modes have.
fn distinct_modes(parameter: &Parameter, binning: &Binning) -> Result<Vec<usize>, Fault> {
    let modes: Result<Vec<_>, _> =
        parameter.modes.iter().map(|&mode| binning.first_mode_like(mode)).collect();
    let mut modes = modes.map_err(|cause| cause.to_string())?;
    modes.sort_unstable();
    modes.dedup();
    if modes.is_empty() {
        Err("binned splines need its SplineInformation.Mode".into())
    } else {
        Ok(modes)
    }
}
