//! The description of a file of splines.

use std::path::Path;

use navray_jobs::Summary;
use navray_splines::SplineContents;

pub fn describe(path: &Path) -> anyhow::Result<Summary> {
    let SplineContents { kind, events, axes, splines, .. } = SplineContents::of(path)?;
    let describe_axis = |edges: &Vec<f64>| match edges[..] {
        [low, .., high] => format!("{} bins from {low} to {high}", edges.len() - 1),
        _ => "no bins".into(),
    };
    let axis_lines: Vec<_> = axes.iter().map(describe_axis).collect();
    let lines: Vec<_> = splines.iter().map(|(name, count)| format!("{name}: {count}")).collect();
    Ok(Summary::default()
        .with("kind", kind.to_string())
        .with("events", events)
        .with_text("axes", &axes, axis_lines.join("\n"))
        .with("splines", splines.iter().map(|(_, count)| count).sum::<usize>())
        .with_text("by_name", &splines, lines.join("\n")))
}
