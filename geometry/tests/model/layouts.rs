//! Layouts other than the stock one.

use navray_core::algebra::Vector3;
use navray_core::{Real, Record};
use navray_device::Device;
use navray_geometry::builtin::{Telescope, ToyDetector};
use navray_geometry::flat::{Accelerators, FacetId, Layout, Stock, VolumeId};
use navray_geometry::shape::{ConcentricCylinder, Frame, Hull, Rectangle, Ring, Shape, Trapezoid};
use navray_geometry::{Detector, Surface, Transform, Volume};

use crate::{Point, builder_of};

/// A square that stands on a corner.
#[repr(C)]
#[derive(Clone, Copy, Record)]
struct Diamond<R> {
    reach: R,
}

impl<R: Real> Shape<R> for Diamond<R> {
    const NAME: &'static str = "diamond";
    const FRAME: Frame = Frame::Cartesian;

    fn excess(&self, point: Vector3<R>) -> R {
        (point.x.abs() + point.y.abs() - self.reach) * R::HALF.sqrt()
    }

    fn hull(&self) -> Hull<R> {
        Hull::rectangle(self.reach, self.reach)
    }
}

#[derive(Clone, Copy)]
struct Lean;

impl Layout for Lean {
    type Shapes<R: Real> = (Rectangle<R>, Diamond<R>, Ring<R>, ConcentricCylinder<R>);
    const ACCELERATORS: Accelerators = Accelerators::NONE;
    const ONLY_TUBES: bool = true;
}

fn diamonds() -> Detector {
    let mut tube = Volume::tube("tube", [0.0, 50.0], [-100.0, 100.0]);
    let diamond =
        |i| Surface::sensitive(Transform::at(Point::z() * f64::from(i)), Diamond { reach: 10.0 });
    tube.surfaces.extend((0..9).map(diamond));
    builder_of([tube]).build().unwrap()
}

fn refusal<L: Layout>(detector: &Detector) -> String {
    detector.upload::<f32, L>(&Device::cpu(1).unwrap()).err().expect("an error").to_string()
}

#[test]
fn a_layout_that_lacks_a_shape_or_a_form_names_it_and_its_place() {
    let lacks = "the kernel's layout lacks the shape";
    assert_eq!(
        refusal::<Stock>(&diamonds()),
        format!("volumes[0].surfaces[3]: {lacks} `diamond`, or has another shape of that name")
    );
    assert!(
        refusal::<Lean>(&ToyDetector::default().build().unwrap())
            .contains(&format!("{lacks} `trapezoid`"))
    );
    assert_eq!(
        refusal::<Lean>(&Telescope::default().build().unwrap()),
        "volumes[0]: this volume is no tube around the z axis, and the kernel's layout allows only those"
    );
}

#[test]
fn a_user_s_shape_works_in_a_layout_with_no_grids() {
    let detector = diamonds().upload::<f32, Lean>(&Device::cpu(1).unwrap()).unwrap();
    let view = detector.view();
    let diamond = view.facet(3);
    assert!(view.contains(&diamond, Vector3::new(4.0, -5.9, 0.0)));
    assert!(!view.contains(&diamond, Vector3::new(4.0, -6.1, 0.0)));
    assert!(view.has_frame(Frame::Polar) && !view.has_frame(Frame::Line));
    let first = VolumeId::new(0);
    let found = view.candidates(&view.volume(first), [Vector3::zeros(); 2], 0.0);
    assert!(found.map(FacetId::index).eq(3..12));
}

#[test]
fn a_view_narrows_only_to_a_layout_that_understands_it() {
    macro_rules! layout {
        ($name:ident, $second:ident, $grids:ident, $only_tubes:literal) => {
            #[derive(Clone, Copy)]
            struct $name;
            impl Layout for $name {
                type Shapes<R: Real> = (Rectangle<R>, $second<R>, Ring<R>, ConcentricCylinder<R>);
                const ACCELERATORS: Accelerators = Accelerators::$grids;
                const ONLY_TUBES: bool = $only_tubes;
            }
        };
    }
    layout!(Tubes, Trapezoid, ALL, true);
    layout!(NoTrapezoids, Diamond, ALL, false);
    layout!(NoDiscs, Trapezoid, BARREL, false);
    let fits = |detector: Detector| {
        let uploaded = detector.upload::<f32, Stock>(&Device::cpu(1).unwrap()).unwrap();
        let view = uploaded.view();
        [
            view.narrowed::<Tubes>().is_some(),
            view.narrowed::<NoTrapezoids>().is_some(),
            view.narrowed::<NoDiscs>().is_some(),
        ]
    };
    assert_eq!(fits(ToyDetector::default().build().unwrap()), [true, false, false]);
    assert_eq!(fits(Telescope::default().build().unwrap()), [false, true, false]);
}
