//! Walks list every item that they touch.

use navray_core::algebra::{Vector3, cast};
use navray_core::{Random, Real, View};
use navray_solids::Bounds;
use navray_solids::bvh::{Forest, Leaf, PointWalk, RayWalk, Stack, Tree};

/// Whole numbers, so that rays run along faces and through corners exactly.
fn lattice_point(random: &mut Random, size: u32) -> Vector3<f64> {
    Vector3::from_fn(|_, _| (random.uniform_pair::<f64>()[0] * f64::from(size)).floor())
}

fn listed(tree: &Tree, next: impl FnMut() -> Leaf) -> Vec<usize> {
    std::iter::repeat_with(next)
        .take_while(|leaf| leaf.count > 0)
        .flat_map(|leaf| leaf.first..leaf.first + leaf.count)
        .map(|at| tree.order[at as usize] as usize)
        .collect()
}

fn entry(bounds: Bounds, origin: Vector3<f64>, direction: Vector3<f64>, limit: f64) -> Option<f64> {
    let (mut near, mut far) = (0.0, limit);
    for axis in 0..3 {
        let [low, high] = [bounds.low, bounds.high].map(|corner| corner[axis] - origin[axis]);
        if direction[axis] != 0.0 {
            let (a, b) = (low / direction[axis], high / direction[axis]);
            (near, far) = (a.min(b).max(near), a.max(b).min(far));
        } else if low > 0.0 || high < 0.0 {
            return None;
        }
    }
    (near <= far).then_some(near)
}

fn walks_match_brute_force<R: Real>() {
    let (mut forest, mut random) = (Forest::default(), Random::new(1, 0, 0));
    for (count, per_leaf, shift) in
        [(0, 1, 0.0), (1, 1, 0.0), (3, 1, 3e4), (700, 1, 3e4), (700, 4, 0.0)]
    {
        let mut place = |size| lattice_point(&mut random, size);
        let boxes: Vec<_> = (0..count)
            .map(|_| place(20).add_scalar(shift))
            .collect::<Vec<_>>()
            .into_iter()
            .map(|low| Bounds { low, high: low + place(3) })
            .collect();
        let tree = forest.add(&boxes, per_leaf);
        let (nodes, mut stack) = (View::new(forest.nodes()), Stack::default());
        for _ in 0..300 {
            let (origin, direction) = (place(20).add_scalar(shift), place(7).add_scalar(-3.0));
            let mut walk = RayWalk::new::<R>(tree.root, cast(origin), cast(direction));
            let on_ray = listed(&tree, || walk.next(nodes, &mut stack, R::of(5.0)));
            let mut walk = PointWalk::new::<R>(tree.root, cast(origin), R::ONE);
            let at_point = listed(&tree, || walk.next(nodes));
            for (item, &bounds) in boxes.iter().enumerate() {
                let touches = [
                    |bounds, origin, direction| entry(bounds, origin, direction, 5.0),
                    |bounds: Bounds, origin, _| {
                        entry(bounds.grown(1.0), origin, Vector3::zeros(), 0.0)
                    },
                ];
                for (list, touch) in [&on_ray, &at_point].into_iter().zip(touches) {
                    let found = list.iter().filter(|&&index| index == item).count();
                    match touch(bounds, origin, direction) {
                        Some(_) => assert_eq!(found, 1),
                        None if per_leaf == 1 && found > 0 => {
                            assert!(touch(bounds.grown(0.2), origin, direction).is_some());
                        }
                        None => {}
                    }
                }
            }
        }
    }
}

#[test]
fn walks_list_what_they_touch_once_and_little_else() {
    walks_match_brute_force::<f32>();
    walks_match_brute_force::<f64>();
}

#[test]
fn nested_equal_endless_and_empty_boxes_are_all_placed() {
    let cube = |size: f64| Bounds { low: Vector3::zeros(), high: Vector3::repeat(size) };
    let nested = (-600..600).map(|power| cube(1.1_f64.powi(power)));
    let mut boxes: Vec<_> = nested.chain([cube(1.0); 500]).chain([cube(f64::INFINITY)]).collect();
    let filled = boxes.len();
    boxes.extend([Bounds::EMPTY, cube(f64::NAN)]);
    let mut forest = Forest::default();
    let tree = forest.add(&boxes, 1);
    assert_eq!(tree.order.len(), boxes.len());
    let mut walk = RayWalk::new(tree.root, Vector3::repeat(-1.0), Vector3::repeat(1.0));
    let (nodes, mut stack) = (View::new(forest.nodes()), Stack::default());
    let mut found = listed(&tree, || walk.next(nodes, &mut stack, f64::INFINITY));
    found.sort_unstable();
    assert!(found.into_iter().eq(0..filled));
}
