//! Positions, rotations and reflections as frames.

use navray_core::algebra::Vector3;
use navray_geometry::Transform;

use super::Result;
use super::defines::{Defines, Triple};
use super::element::Element;
use super::warnings::Warnings;

/// A placement's scale may differ from ±1 by this, as it does in a matrix that was rounded.
const SCALE_SLACK: f64 = 1e-3;

impl Defines {
    /// The frame that an element's position and rotation give.
    pub fn frame(&self, element: &Element) -> Result<Transform> {
        let [position, rotation] = [Triple::Position, Triple::Rotation]
            .map(|kind| self.triple(element, kind, kind.tags()));
        Ok(frame(position?, rotation?))
    }

    /// The frame of a `<physvol>`, whose scale may reflect it.
    pub fn reflected_frame(&self, element: &Element, warnings: &mut Warnings) -> Result<Transform> {
        let scale = self.triple(element, Triple::Scale, Triple::Scale.tags())?;
        let stretch = scale.abs().add_scalar(-1.0).amax();
        if stretch > SCALE_SLACK {
            return Err(element.fault(format_args!(
                "its scale is {:?}, but each factor must be 1 or -1; <scaledSolid> takes others",
                scale.as_slice()
            )));
        }
        if stretch > 1e-6 {
            warnings.add(element.fault("its scale is nearly 1 or -1, and only its signs count"));
        }
        let frame = self.frame(element)?;
        Ok(Transform {
            x_axis: frame.x_axis * scale.x.signum(),
            y_axis: frame.y_axis * scale.y.signum(),
            z_axis: frame.z_axis * scale.z.signum(),
            ..frame
        })
    }
}

/// GDML's angles turn the mother's frame, about x, y and then z. The body turns the other way.
pub fn frame(origin: Vector3<f64>, angles: Vector3<f64>) -> Transform {
    let [(sx, cx), (sy, cy), (sz, cz)] = [angles.x, angles.y, angles.z].map(sin_cos);
    Transform {
        origin,
        x_axis: Vector3::new(cz * cy, cz * sy * sx - sz * cx, cz * sy * cx + sz * sx),
        y_axis: Vector3::new(sz * cy, sz * sy * sx + cz * cx, sz * sy * cx - cz * sx),
        z_axis: Vector3::new(-sy, cy * sx, cy * cx),
    }
}

/// The frame of a part of a solid. Unlike a volume's, its angles turn the body itself.
pub fn of_part(Transform { origin, x_axis, y_axis, z_axis }: Transform) -> Transform {
    let [x_axis, y_axis, z_axis] =
        [0, 1, 2].map(|row| Vector3::new(x_axis[row], y_axis[row], z_axis[row]));
    Transform { origin, x_axis, y_axis, z_axis }
}

/// Exact at right angles, so that faces which are meant to touch do.
fn sin_cos(angle: f64) -> (f64, f64) {
    let snapped = |value: f64| if value.abs() < 1e-15 { 0.0 } else { value };
    (snapped(libm::sin(angle)), snapped(libm::cos(angle)))
}

/// The frame of a body that is turned by `angle` about z.
pub fn turned(angle: f64) -> Transform {
    frame(Vector3::zeros(), Vector3::new(0.0, 0.0, -angle))
}

pub fn is_reflected(frame: &Transform) -> bool {
    frame.x_axis.cross(&frame.y_axis).dot(&frame.z_axis) < 0.0
}
