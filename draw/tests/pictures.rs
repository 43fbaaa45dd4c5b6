//! What pictures show, against closed forms and the pixels themselves.

use std::f64::consts::{FRAC_PI_3, TAU};

use navray_core::algebra::{Vector3, norm, perp};
use navray_core::grid::{Binning, Bounds};
use navray_core::{Jagged, Real, Record};
use navray_device::Device;
use navray_draw::picture::{
    BodyScene, BodyView, GridChoice, GridScene, Mark, Scene, TrackPath, View,
};
use navray_draw::report::Page;
use navray_geometry::builtin::{Telescope, ToyDetector};
use navray_geometry::flat::Stock;
use navray_geometry::shape::{Frame, Hull, Rectangle, Shape};
use navray_geometry::{
    Coordinate, Detector, DetectorBuilder, StoredGrid, Surface, SurfaceKind, Transform, Volume,
};
use navray_navigation::{MaterialEffects, Settings, Start, Status};
use navray_validation::{GeometryCheck, validate_geometry};
use tiny_skia::Pixmap;

fn toy() -> Detector {
    ToyDetector::default().build().unwrap()
}

#[test]
fn a_looper_is_drawn_as_its_helix_with_its_charge_and_hits() {
    let mut settings = Settings::default();
    (settings.field, settings.material) = ("0,0,2".parse().unwrap(), MaterialEffects::Off);
    let (toy, momentum) = (toy(), Vector3::new(0.04, 0.0, 0.01));
    let starts = [1.0, -1.0].map(|charge| Start::free(0, Vector3::zeros(), 0.0, momentum, charge));
    let radius = 0.04 / (2.0 * 0.299_792_458e-3);
    for (path, charge) in
        TrackPath::trace::<Stock>(&toy, &settings, &starts).unwrap().iter().zip([1.0, -1.0])
    {
        assert_eq!((path.charge, path.status), (charge, Status::LeftWorld));
        let off_circle =
            |point: Vector3<f64>| (perp(point + Vector3::y() * charge * radius) - radius).abs();
        for pair in path.points.windows(2) {
            // A chord over 0.02 rad sags by 5e-5 of the radius.
            assert!(off_circle(pair[1]) < 1e-3 && off_circle(pair[0].lerp(&pair[1], 0.5)) < 5e-3);
        }
        assert!(path.points.last().unwrap().z > 800.0 && path.hits.len() > 20);
        assert!(
            path.hits.iter().all(|hit| path.points.iter().any(|point| norm(point - hit) < 1e-6))
        );
    }
}

#[test]
fn a_mark_is_painted_where_the_axes_put_it() {
    let telescope = Telescope::default().build().unwrap();
    let red_centre = |x: f64, y: f64| {
        let mut scene = Scene::new(&telescope);
        (scene.views, scene.marks) = (vec![View::Xy], vec![Mark::at(Vector3::new(x, y, 0.0))]);
        (scene.window.x, scene.window.y) = (Some([-25.0, 25.0]), Some([-25.0, 25.0]));
        let png = Pixmap::decode_png(&scene.draw().unwrap().png()).unwrap();
        // The legend's ring is in the top rows.
        let pixels = (0..).zip(png.pixels()).skip(160 * png.width() as usize);
        let red = pixels.filter(|(_, pixel)| pixel.red() > 180 && pixel.green() < 80);
        let places: Vec<_> =
            red.map(|(index, _)| [index % png.width(), index / png.width()]).collect();
        [0, 1].map(|i| {
            places.iter().map(|place| f64::from(place[i])).sum::<f64>() / places.len() as f64
        })
    };
    let ([x0, y0], [x1, y1]) = (red_centre(0.0, 0.0), red_centre(10.0, 5.0));
    // The frame has 1000 pixels for 50 mm, and rows count downward.
    assert!((x1 - x0 - 200.0).abs() < 0.5 && (y1 - y0 + 100.0).abs() < 0.5, "{x0} {y0} {x1} {y1}");
}

#[test]
fn a_search_grid_lists_each_module_in_the_bins_of_its_corners() {
    let (toy, mut tested) = (toy(), 0);
    let grids = toy.search_grids().unwrap();
    for (index, (volume, module)) in (0..).zip(toy.surfaces()) {
        let Some(grid) =
            grids[volume as usize].as_ref().filter(|_| module.kind == SurfaceKind::Sensitive)
        else {
            continue;
        };
        for corner in module.masks[0].shape.hull().vertices() {
            let [column, row] = [0, 1].map(|i| {
                let mut value = grid.coordinates[i].of(module.transform.to_global(corner));
                if grid.coordinates[i] == Coordinate::Phi && value < grid.edges[i][0] {
                    value += std::f64::consts::TAU;
                }
                grid.edges[i].partition_point(|&edge| edge <= value) - 1
            });
            assert!(grid.bins.row(row * (grid.edges[0].len() - 1) + column).contains(&index));
        }
        tested += 1;
    }
    assert_eq!(tested, toy.surfaces().filter(|(_, it)| it.kind == SurfaceKind::Sensitive).count());
}

#[test]
fn a_stored_grid_shows_the_surfaces_that_it_lacks() {
    let mut builder = Telescope::default().build().unwrap().into_builder();
    let axes = [3, 1].map(|cells| Binning::regular(-20.0, 20.0, cells, Bounds::Closed).unwrap());
    let bins: Jagged<u32> = [vec![0, 1, 2, 3, 4], vec![], vec![4, 5, 6, 7]].into_iter().collect();
    builder.volumes[0].stored_grids = vec![StoredGrid::new(1, axes.into(), bins)];
    let detector = builder.build().unwrap();
    let scene = GridScene::new(&detector, 0, GridChoice::Stored).unwrap();
    let found = scene.occupancy();
    assert_eq!((found.bins, found.empty_bins, found.surfaces, found.unlisted), ([3, 1], 1, 8, 2));
    assert_eq!((found.mean, found.most), (4.5, 5));
    assert!(scene.draw().unwrap().svg().contains("surface in no bin"));
}

#[test]
fn names_cannot_add_markup_to_a_picture_or_a_page() {
    let mut builder = Telescope::default().build().unwrap().into_builder();
    builder.name = "</title></text><script>a&b\u{1}".into();
    builder.volumes[0].name = "\"><img src=x>".into();
    builder.volumes[0].surfaces[0].transform.origin.x += 5.0;
    let detector = builder.build().unwrap();

    let svg = Scene::new(&detector).draw().unwrap().svg();
    assert!(
        svg.contains("&lt;script&gt;a&amp;b\u{fffd}")
            && !svg.contains("<script")
            && !svg.contains('\u{1}')
    );
    let report = validate_geometry(&detector, &GeometryCheck::default()).unwrap();
    let html = Page::geometry(&detector, &report).with_fact("<i>", "<script>").html();
    assert!(html.contains("Failed") && html.contains("&quot;&gt;&lt;img src=x&gt;"));
    for markup in ["<script", "<img", "<i>"] {
        assert!(!html.contains(markup), "{markup}");
    }
}

#[test]
fn a_slice_of_a_ball_has_the_area_of_its_circle() {
    let text =
        "<gdml><solids><box name='hall' x='400' y='400' z='400'/><orb name='ball' r='10'/></solids>
        <structure><volume name='ball'><materialref ref='G4_AIR'/><solidref ref='ball'/></volume>
          <volume name='hall'><materialref ref='G4_AIR'/><solidref ref='hall'/>
            <physvol><volumeref ref='ball'/><position x='100'/></physvol></volume></structure>
        <setup name='s'><world ref='hall'/></setup></gdml>";
    let mut world = navray_solids::gdml::parse(text, "test.gdml").unwrap();
    world.substances.push(world.substances[0].clone());
    world.volumes.iter_mut().find(|volume| volume.name == "ball").unwrap().substance = 1;
    let geometry = world.into();
    let mut scene = BodyScene::new(&geometry);
    (scene.views, scene.at, scene.scale) =
        (vec![BodyView::Slice(View::Xy)], Some([0.0, 0.0, 6.0].into()), 1.0);
    (scene.window.x, scene.window.y) = (Some([90.0, 110.0]), Some([-10.0, 10.0]));
    let png = scene.draw(&Device::cpu(1).unwrap()).unwrap().png();
    let pixels = Pixmap::decode_png(&png).unwrap();
    let blue = pixels.data().chunks(4).filter(|pixel| pixel[..3] == [0x8d, 0xb8, 0xe0]).count();
    // A radius of 8 mm is 200 pixels. The outline takes 0.5% of them, and the legend adds 0.2%.
    assert!((blue as f64 / (std::f64::consts::PI * 200.0 * 200.0) - 1.0).abs() < 0.01, "{blue}");
}

/// A shape that navray does not know, with corners on the x axis.
#[repr(C)]
#[derive(Clone, Copy, Record)]
struct Hexagon<R> {
    side: R,
}

impl<R: Real> Shape<R> for Hexagon<R> {
    const NAME: &'static str = "hexagon";
    const FRAME: Frame = Frame::Cartesian;

    fn excess(&self, point: Vector3<R>) -> R {
        let (sin, y) = (R::of(FRAC_PI_3.sin()), point.y.abs());
        y.max(sin * point.x.abs() + R::HALF * y) - sin * self.side
    }

    fn hull(&self) -> Hull<R> {
        Hull::rectangle(R::of(1.3) * self.side, self.side)
    }
}

#[test]
fn a_shape_of_ones_own_is_drawn_with_its_corners() {
    let mut volume = Volume::new("prism");
    for z in [-20.0, 20.0] {
        volume.surfaces.push(Surface::portal(
            Transform::at(Vector3::z() * z),
            Hexagon { side: 10.0 },
            None,
        ));
    }
    for phi in (0..6).map(|side| (f64::from(side) + 0.5) * TAU / 6.0) {
        let normal = Vector3::new(phi.cos(), phi.sin(), 0.0);
        let transform = Transform::new(normal * 10.0 * FRAC_PI_3.sin(), normal, Vector3::z());
        volume.surfaces.push(Surface::portal(
            transform,
            Rectangle { half_x: 20.0, half_y: 5.0 },
            None,
        ));
    }
    let mut builder = DetectorBuilder::new("test");
    builder.add(volume);
    builder.allow_gaps = true;
    let svg = Scene::new(&builder.build().unwrap()).draw().unwrap().svg();
    let paths = svg.split(" d=\"").skip(1).filter_map(|rest| rest.split('"').next());
    // The lid's outline begins within a side.
    let corners = |line: &str| line.matches(['l', 'h', 'v', 'z']).count();
    assert!(paths.flat_map(|path| path.split('M')).any(|line| corners(line) == 7));
}
