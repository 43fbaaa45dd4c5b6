//! The options of `navray draw`.

use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;
use navray_draw::picture::{BodyView, Window};
use navray_jobs::tracks::SourceOptions;
use navray_jobs::{DetectorFiles, FieldOptions, numbers};

#[derive(Args)]
#[command(mut_group("generator", |group| group.requires("generate")))]
#[command(mut_arg("detector", |it| it.help(crate::command::geometry::WITH_BODIES)))]
pub struct Arguments {
    #[command(flatten)]
    pub detector: DetectorFiles,
    /// The picture's file: its name ends in .svg or .png
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// The heading, or '' for none [default: the detector's name]
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,
    /// A PNG's pixels for each point of the SVG
    #[arg(long, value_name = "FACTOR", default_value_t = 2.0)]
    pub scale: f64,
    /// Draw the search grid of the volume with this index, in place of the views
    #[arg(long, value_name = "VOLUME", conflicts_with_all = ["view", "no_portals", "source"])]
    #[arg(conflicts_with_all = ["FieldOptions", "particle", "no_material", "path_limit", "max_tracks"])]
    pub grid: Option<u32>,
    /// Draw the grid that the detector's files have for that volume
    #[arg(long, requires = "grid")]
    pub stored: bool,
    /// Show this range of a barrel grid's angle, in radians
    #[arg(long, value_name = "FROM:TO", value_parser = range, requires = "grid")]
    pub sector: Option<[f64; 2]>,
    #[command(flatten)]
    pub views: Views,
    #[command(flatten)]
    pub bodies: Bodies,
    #[command(flatten)]
    pub motion: Motion,
    #[command(flatten)]
    pub tracks: SourceOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Views (a range also slices the view along its axis)")]
pub struct Views {
    /// The panels, out of xy, rz, zx and zy [default: xy,rz, or xy,zx if no volume is a tube];
    /// for GDML and meshes, out of xy, zx, zy and 3d [default: xy,zx,3d]
    #[arg(long, value_name = "VIEW,...", value_delimiter = ',')]
    pub view: Vec<BodyView>,
    /// Show this range of x
    #[arg(long, value_name = "FROM:TO", value_parser = range)]
    pub x: Option<[f64; 2]>,
    /// Show this range of y
    #[arg(long, value_name = "FROM:TO", value_parser = range)]
    pub y: Option<[f64; 2]>,
    /// Show this range of z
    #[arg(long, value_name = "FROM:TO", value_parser = range)]
    pub z: Option<[f64; 2]>,
    /// Show this range of r, and x and y up to its end
    #[arg(long, value_name = "FROM:TO", value_parser = range)]
    pub r: Option<[f64; 2]>,
    /// Leave out the portals
    #[arg(long)]
    pub no_portals: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Motion")]
pub struct Motion {
    #[command(flatten)]
    pub field: FieldOptions,
    /// The PDG code of tracks that have none; a track's charge comes from the track [default: 13]
    #[arg(long, value_name = "PDG")]
    pub particle: Option<i32>,
    /// Ignore material, in which tracks otherwise lose the mean energy
    #[arg(long)]
    pub no_material: bool,
    /// End a track after this path [default: once it has plainly looped]
    #[arg(long, value_name = "MM")]
    pub path_limit: Option<f64>,
    /// Draw only the first N tracks
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub max_tracks: u32,
}

impl Views {
    pub fn window(&self) -> Window {
        let mut window = Window::default();
        (window.x, window.y, window.z, window.r) = (self.x, self.y, self.z, self.r);
        window
    }
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "GDML and mesh scenes")]
#[group(conflicts_with_all = ["grid", "no_portals", "Motion", "source"])]
pub struct Bodies {
    /// The point that slices and the cut-away go through [default: the origin, if it is in view]
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>)]
    pub at: Option<[f64; 3]>,
    /// Where the 3d view is seen from, in radians; z is up [default: -0.9,0.45]
    #[arg(long, value_name = "AZIMUTH,ELEVATION", value_parser = numbers::<2>)]
    pub from: Option<[f64; 2]>,
    /// Keep the quarter that faces the viewer in the 3d view
    #[arg(long)]
    pub no_cut: bool,
    /// Make these volumes or materials clear in the 3d view, as volumes with daughters are
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub see_through: Vec<String>,
    /// Draw the photons of this step record, as `navray photons --record` writes it
    #[arg(long, value_name = "FILE.npy")]
    pub paths: Option<PathBuf>,
    /// Draw only the first N photons [default: 200]
    #[arg(long, value_name = "N", requires = "paths")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub max_paths: Option<u32>,
}

fn range(text: &str) -> anyhow::Result<[f64; 2]> {
    let ends = text
        .split_once(':')
        .and_then(|(from, to)| from.trim().parse().ok().zip(to.trim().parse().ok()));
    let (from, to) =
        ends.ok_or_else(|| anyhow::anyhow!("give two numbers with a colon between them"))?;
    ensure!(from < to, "the first number must be less than the second");
    Ok([from, to])
}
