//! The descriptions of a fit's files: splines, trees of events, parameters and modes.

use std::io::Read;
use std::path::Path;

use navray_io::files;
use navray_jobs::Summary;
use navray_splines::{Configuration, Declaration, EventTable, Role, SplineContents, read_modes};
use serde_json::json;

/// How far into a file the key that tells its kind is sought.
const SEARCHED_BYTES: u64 = 1 << 20;

pub fn describe(path: &Path) -> anyhow::Result<Summary> {
    let SplineContents { kind, events, axes, splines, parts, .. } = match SplineContents::of(path) {
        Ok(contents) => contents,
        Err(fault) => return describe_trees(path).ok_or(fault.into()),
    };
    let describe_axis = |edges: &Vec<f64>| match edges[..] {
        [low, .., high] => format!("{} bins from {low} to {high}", edges.len() - 1),
        _ => "no bins".into(),
    };
    let axis_lines: Vec<_> = axes.iter().map(describe_axis).collect();
    let lines: Vec<_> = splines.iter().map(|(name, count)| format!("{name}: {count}")).collect();
    Ok(Summary::default()
        .with("kind", kind.to_string())
        .with("events", events)
        .with("parts", (!parts.is_empty()).then_some(parts))
        .with_text("axes", &axes, axis_lines.join("\n"))
        .with("splines", splines.iter().map(|(_, count)| count).sum::<usize>())
        .with_text("by_name", &splines, lines.join("\n")))
}

fn describe_trees(path: &Path) -> Option<Summary> {
    let trees = SplineContents::plain_trees(path).ok().filter(|trees| !trees.is_empty())?;
    let (facts, lines): (Vec<_>, Vec<_>) = (trees.iter())
        .map(|(name, entries, branches)| {
            let line = format!("{name}: {entries} entries of {}", branches.join(", "));
            (json!({"name": name, "entries": entries, "branches": branches}), line)
        })
        .unzip();
    Some(Summary::default().with("kind", "ROOT file of trees, without splines").with_text(
        "trees",
        facts,
        lines.join("\n"),
    ))
}

/// `None` unless the file is MaCh3's YAML of parameters or of modes, or is named as YAML.
pub fn describe_yaml(path: &Path) -> anyhow::Result<Option<Summary>> {
    let mut start = Vec::new();
    // A file that cannot be read is for the reader of its own kind to refuse.
    drop(files::open(path)?.take(SEARCHED_BYTES).read_to_end(&mut start));
    let text = files::decode(start);
    let has = |key| text.lines().any(|line| line.starts_with(key));
    if has("Systematics:") {
        return Ok(Some(describe_parameters(&Configuration::read(path, None)?)));
    } else if !has("MaCh3Modes:") {
        let name = path.to_string_lossy().to_lowercase();
        let is_yaml =
            [".yaml", ".yml"].iter().any(|end| name.trim_end_matches(".gz").ends_with(end));
        return Ok(describe_other_yaml(&text).filter(|_| is_yaml));
    }
    let suffixes = read_modes(path)?;
    let lines: Vec<_> =
        suffixes.iter().zip(0..).map(|(suffix, mode)| format!("{mode}: {suffix}")).collect();
    let summary =
        Summary::default().with("kind", "MaCh3 interaction modes").with("modes", suffixes.len());
    Ok(Some(summary.with_text("suffixes", &suffixes, lines.join("\n"))))
}

/// Tells YAML that navray does not read by its top-level keys, if it has any.
fn describe_other_yaml(text: &str) -> Option<Summary> {
    const KINDS: [(&str, &[&str]); 3] = [
        ("MaCh3 fitter configuration", &["General", "LikelihoodOptions"]),
        (
            "MaCh3 sample configuration",
            &["SampleHandlerName", "SampleName", "SampleTitle", "Samples", "InputFiles"],
        ),
        ("MaCh3 binning", &["Binning", "XVarBins", "VarBins"]),
    ];
    let keys: Vec<_> = (text.lines().filter(|line| line.starts_with(char::is_alphabetic)))
        .filter_map(|line| Some(line.split_once(':')?.0.trim_end()))
        .collect();
    let kind = KINDS.iter().find(|(_, marks)| marks.iter().any(|mark| keys.contains(mark)));
    let kind = format!("{}, which navray does not read", kind.map_or("YAML", |(kind, _)| kind));
    (!keys.is_empty()).then(|| Summary::default().with("kind", kind).with("keys", keys))
}

fn describe_parameters(configuration: &Configuration) -> Summary {
    let all = configuration.declarations();
    let names = |is_listed: &dyn Fn(&Declaration) -> bool| -> Vec<_> {
        all.iter().filter(|own| is_listed(own)).map(|own| &own.name).collect()
    };
    let of_splines = configuration.splines.iter().flat_map(|own| &own.cuts);
    let cuts = of_splines.chain(configuration.normalisations.iter().flat_map(|own| &own.cuts));
    Summary::default()
        .with("kind", "MaCh3 parameters")
        .with("parameters", all.len())
        .with("splines", names(&|own| own.role == Role::Spline))
        .with("normalisations", names(&|own| own.role == Role::Norm))
        .with("functional", names(&|own| own.role == Role::Functional))
        .with("oscillation", names(&|own| own.role == Role::Oscillation))
        .with("flat", names(&|own| own.is_flat))
        .with("fixed", names(&|own| own.is_fixed))
        .with("correlated", names(&|own| own.is_correlated).len())
        .with("samples", configuration.sample_names())
        .with("event_columns", EventTable::columns_for(None, cuts))
        .with_warnings("notes", &configuration.notes)
}
