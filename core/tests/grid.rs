//! Axes, serial numbers and neighbourhoods against a model that walks along the edges.

use std::collections::BTreeSet;

use navray_core::Real;
use navray_core::grid::{Binning, BinningError, Bounds, GridTable};
use proptest::array::{uniform2, uniform3};
use proptest::prelude::*;

/// An axis with whole-number edges, so that the model is exact.
#[derive(Clone, Debug)]
struct Model {
    edges: Vec<i32>,
    regular: bool,
    bounds: Bounds,
}

impl Model {
    fn binning(&self) -> Binning {
        let edges: Vec<f64> = self.edges.iter().map(|&edge| edge.into()).collect();
        let cells = edges.len() - 1;
        match self.regular {
            true => Binning::regular(edges[0], edges[cells], cells as u32, self.bounds).unwrap(),
            false => Binning::irregular(edges, self.bounds).unwrap(),
        }
    }

    fn bins(&self) -> u32 {
        self.edges.len() as u32 - 1 + if self.bounds == Bounds::Open { 2 } else { 0 }
    }

    /// The bin of the values between `whole` and `whole + 1`.
    fn bin(&self, whole: i32) -> u32 {
        let (min, max) = (self.edges[0], self.edges[self.edges.len() - 1]);
        let passed = |value| self.edges.iter().filter(|&&edge| edge <= value).count() as u32;
        match self.bounds {
            Bounds::Open => passed(whole),
            Bounds::Closed => passed(whole.clamp(min, max - 1)) - 1,
            Bounds::Circular => passed(min + (whole - min).rem_euclid(max - min)) - 1,
        }
    }

    fn around(&self, whole: i32, [below, above]: [u32; 2]) -> BTreeSet<u32> {
        let (centre, bins) = (self.bin(whole) as i32, self.bins() as i32);
        let fold = |bin: i32| match self.bounds {
            Bounds::Circular => bin.rem_euclid(bins) as u32,
            _ => bin.clamp(0, bins - 1) as u32,
        };
        (centre - below as i32..=centre + above as i32).map(fold).collect()
    }
}

fn axis() -> impl Strategy<Value = Model> {
    let bounds = prop::sample::select(&[Bounds::Open, Bounds::Closed, Bounds::Circular][..]);
    (-9..9, prop::collection::vec(1..6, 1..7), any::<bool>(), bounds).prop_map(
        |(min, widths, regular, bounds)| {
            let mut edges = vec![min];
            for &width in &widths {
                edges.push(edges[edges.len() - 1] + if regular { widths[0] } else { width });
            }
            Model { edges, regular, bounds }
        },
    )
}

/// A table whose last grid has these axes, so that its bins and edges start at an offset.
fn table<R: Real>(axes: &[Model; 3]) -> GridTable<R, 3> {
    let mut table = GridTable::default();
    for order in [[2, 0, 0], [0, 1, 2]] {
        table.push(&order.map(|i| axes[i].binning())).unwrap();
    }
    table
}

/// The rising serial numbers, in [`table`], of all bins with these indices along the axes.
fn serials(axes: &[Model; 3], indices: [BTreeSet<u32>; 3]) -> Vec<u32> {
    let [nx, ny, nz] = axes.each_ref().map(Model::bins);
    let mut serials = Vec::new();
    for z in &indices[2] {
        for y in &indices[1] {
            serials.extend(indices[0].iter().map(|x| nz * nx * nx + x + nx * (y + ny * z)));
        }
    }
    serials
}

fn middle<R: Real>(wholes: [i32; 3]) -> [R; 3] {
    wholes.map(|whole| R::of_i32(whole) + R::HALF)
}

fn sorted(bins: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut bins: Vec<_> = bins.collect();
    bins.sort();
    bins
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn a_point_is_in_the_models_bin(axes in uniform3(axis()), at in uniform3(-70..70)) {
        let indices = [0, 1, 2].map(|i| axes[i].bin(at[i]));
        let serial = serials(&axes, indices.map(|index| [index].into()))[0];
        prop_assert_eq!(table::<f32>(&axes).view().grid(1).bin(middle(at)), serial);
        prop_assert_eq!(table::<f64>(&axes).view().grid(1).bin(middle(at)), serial);
        prop_assert_eq!(table::<f64>(&axes).view().grid(1).deserialize(serial), indices);
    }

    #[test]
    fn a_window_has_the_models_bins_once_each(
        axes in uniform3(axis()), at in uniform3(-70..70), window in uniform3(uniform2(0..6_u32)),
    ) {
        let found = sorted(table::<f32>(&axes).view().grid(1).bins_around(middle(at), window));
        prop_assert_eq!(found, serials(&axes, [0, 1, 2].map(|i| axes[i].around(at[i], window[i]))));
    }

    #[test]
    fn a_box_has_the_bins_of_its_points_once_each(
        axes in uniform3(axis()), low in uniform3(-40..40), size in uniform3(0..25),
    ) {
        let high = [0, 1, 2].map(|i| low[i] + size[i]);
        let touched = [0, 1, 2].map(|i| (low[i]..=high[i]).map(|at| axes[i].bin(at)).collect());
        let found = sorted(table::<f32>(&axes).view().grid(1).bins_between(middle(low), middle(high)));
        prop_assert_eq!(found, serials(&axes, touched));
    }

    #[test]
    fn endless_searches_have_every_bin_and_nan_has_the_first(axes in uniform3(axis())) {
        let table = table::<f32>(&axes);
        let grid = table.view().grid(1);
        let all: Vec<_> = (grid.first_bin..table.bins()).collect();
        for far in [1e12, f32::INFINITY] {
            prop_assert_eq!(&sorted(grid.bins_between([-far; 3], [far; 3])), &all);
            prop_assert_eq!(&sorted(grid.bins_around([far; 3], [[u32::MAX; 2]; 3])), &all);
        }
        prop_assert_eq!(grid.bin([f32::NAN; 3]), grid.first_bin);
    }

    #[test]
    fn edges_come_back_and_an_irregular_cell_holds_its_lower_one(model in axis()) {
        let mut edges = vec![7.0];
        let axis = model.binning().axis::<f64>(&mut edges);
        let edges = navray_core::View::new(&edges);
        for (cell, &edge) in (0..).zip(&model.edges) {
            // A few roundings of values below 64.
            prop_assert!((axis.edge(cell, edges) - f64::from(edge)).abs() < 1e-13);
            if !model.regular && axis.cells() > 1 {
                prop_assert_eq!(axis.bin(edge.into(), edges), model.bin(edge));
            }
        }
    }
}

#[test]
fn bad_axes_are_refused() {
    let irregular = |edges: &[f64]| Binning::irregular(edges.to_vec(), Bounds::Open).unwrap_err();
    assert_eq!(irregular(&[1.0]), BinningError::Empty);
    assert_eq!(irregular(&[0.0, 2.0, 2.0]), BinningError::NotRising(2.0, 2.0));
    assert!(matches!(irregular(&[0.0, f64::NAN]), BinningError::NotRising(..)));
    assert!(matches!(irregular(&[0.0, f64::INFINITY]), BinningError::NotRising(..)));
    assert_eq!(Binning::regular(0.0, 1.0, 0, Bounds::Closed), Err(BinningError::Empty));

    let long = [(); 3].map(|()| Binning::regular(0.0, 1.0, 1 << 11, Bounds::Closed).unwrap());
    assert_eq!(GridTable::<f32, 3>::default().push(&long), Err(BinningError::TooManyBins(1 << 33)));
}
