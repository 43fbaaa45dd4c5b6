//! The page of a light map.

use maud::html;

use super::{Page, Tile, figure, millimetres};
use crate::picture::slices;

const AXES: [&str; 3] = ["x", "y", "z"];
/// The most cells along a side of a slice. A cell has the mean of its voxels.
const SIDE: u32 = 100;

/// What [`Page::light_map`] needs of a map: a few slices, whatever its size.
#[derive(Clone, Debug)]
pub struct MapSurvey {
    ends: [[f64; 2]; 3],
    voxels: [u32; 3],
    slices: Vec<Slice>,
    /// The voxels that had photons, those of them that gave no light, and their visibilities' sum.
    filled: u64,
    dark: u64,
    sum: f64,
}

#[derive(Clone, Debug)]
struct Slice {
    /// The axis that it is across, and then its own two.
    axes: [usize; 3],
    layer: u32,
    /// The sum of visibilities and the number of voxels, by row and column.
    cells: Vec<[f64; 2]>,
}

impl MapSurvey {
    /// For a box with these ends in mm, and so many voxels along each axis.
    pub fn new(ends: [[f64; 2]; 3], voxels: [u32; 3]) -> Self {
        let mut slices = Vec::new();
        // A map that is one layer thick has nothing more to show from the side.
        let flat = (0..3).rfind(|&axis| voxels[axis] == 1);
        for axes in [[2, 0, 1], [1, 0, 2], [0, 2, 1]] {
            let mut layers =
                [1, 3, 5].map(|sixths| (u64::from(voxels[axes[0]]) * sixths / 6) as u32).to_vec();
            layers.dedup();
            let count = (voxels[axes[1]].min(SIDE) * voxels[axes[2]].min(SIDE)) as usize;
            let shown = layers.into_iter().filter(|_| flat.is_none_or(|flat| flat == axes[0]));
            slices.extend(shown.map(|layer| Slice { axes, layer, cells: vec![[0.0; 2]; count] }));
        }
        Self { ends, voxels, slices, filled: 0, dark: 0, sum: 0.0 }
    }

    /// Adds the visibility by all sensors of the voxel with these places along the axes.
    pub fn add(&mut self, indices: [u32; 3], visibility: f64) {
        (self.filled, self.sum) = (self.filled + 1, self.sum + visibility);
        self.dark += u64::from(visibility == 0.0);
        let sides = self.voxels.map(|count| u64::from(count.min(SIDE)));
        let cell =
            |axis: usize| u64::from(indices[axis]) * sides[axis] / u64::from(self.voxels[axis]);
        for Slice { axes, cells, .. } in
            self.slices.iter_mut().filter(|it| indices[it.axes[0]] == it.layer)
        {
            let [sum, count] =
                &mut cells[(cell(axes[2]) * sides[axes[1]] + cell(axes[1])) as usize];
            (*sum, *count) = (*sum + visibility, *count + 1.0);
        }
    }

    fn edges(&self, axis: usize) -> Vec<f64> {
        let ([low, high], side) = (self.ends[axis], self.voxels[axis].min(SIDE));
        let (low, high) = if low < high { (low, high) } else { (low - 0.5, high + 0.5) };
        (0..=side).map(|edge| low + (high - low) * f64::from(edge) / f64::from(side)).collect()
    }
}

impl Page {
    /// Slices of the map of a geometry with this name, all in the same colours.
    pub fn light_map(geometry: &str, survey: &MapSurvey) -> Self {
        let lit = |&[sum, count]: &[f64; 2]| (sum > 0.0).then_some(sum / count);
        let values = survey.slices.iter().flat_map(|slice| &slice.cells).filter_map(lit);
        let range = values.map(|it| [it; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let picture = |Slice { axes: [across, right, up], layer, cells }: &Slice| {
            let [low, high] = survey.ends[*across];
            let place =
                low + (high - low) * (f64::from(*layer) + 0.5) / f64::from(survey.voxels[*across]);
            let title = format!("{} = {} mm", AXES[*across], millimetres(place));
            let (columns, rows) = (survey.edges(*right), survey.edges(*up));
            let value = |column, row| lit(&cells[row * (columns.len() - 1) + column]);
            let (labels, range) = ([AXES[*right], AXES[*up]], range.unwrap_or([0.0; 2]));
            html! { h2 { (title) } (figure(&slices::visibility(&title, labels, [&columns, &rows], range, value))) }
        };
        let tiles = vec![
            Tile::count("voxels", survey.voxels.iter().map(|&count| u64::from(count)).product()),
            Tile::count("with photons", survey.filled),
            Tile::count("of those, dark", survey.dark),
            Tile::plain(
                "mean visibility",
                format!("{:.3e}", survey.sum / survey.filled.max(1) as f64),
            ),
        ];
        let reason =
            "The share of a voxel's light that any sensor detects. Blank voxels gave none.";
        Self {
            subject: "Light map",
            detector: geometry.into(),
            verdict: (None, reason.into()),
            tiles,
            body: html! { @for slice in &survey.slices { (picture(slice)) } },
            facts: Vec::new(),
        }
    }
}
