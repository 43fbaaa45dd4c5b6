//! Where tracks end.

use std::str::FromStr;

use navray_core::algebra::Vector3;
use navray_geometry::Transform;
use navray_navigation::Target;

use crate::written::numbers;

/// A target as the user names it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    /// An index or a geometry id.
    Surface(u64),
    /// One that is not part of the detector.
    Free(Target),
}

impl FromStr for End {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.strip_prefix("surface:").map(str::parse) {
            Some(Ok(number)) => Ok(Self::Surface(number)),
            Some(Err(_)) => Err("give the surface's index or geometry id".into()),
            None => free_target(text).map(Self::Free),
        }
    }
}

fn free_target(text: &str) -> Result<Target, String> {
    let (kind, values) = text.split_once(':').unwrap_or((text, ""));
    match kind {
        "cylinder" => {
            values.parse().map(Target::Cylinder).or(Err("give the cylinder's radius".into()))
        }
        "perigee" if values.is_empty() => Ok(Target::Perigee(Vector3::zeros())),
        "perigee" => numbers::<3>(values).map(|point| Target::Perigee(point.into())),
        "plane" => {
            let [x, y, z, nx, ny, nz] = numbers(values)?;
            let plane = Transform::facing(Vector3::new(x, y, z), Vector3::new(nx, ny, nz));
            plane
                .is_rigid()
                .then_some(Target::Plane(plane))
                .ok_or("the normal must not be zero".into())
        }
        _ => Err("use surface:INDEX, plane, cylinder or perigee".into()),
    }
}
