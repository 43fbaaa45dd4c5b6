//! The material that surrounds a mesh scene.

use navray_core::algebra::{Vector3, norm};
use navray_core::{Real, Zeroable};
use navray_device::DeviceError;
use navray_optics::{NONE, OpticksPhoton, PhotonGeometry, Setup};

/// The triangles that are aimed at. A ray may slip past one that it meets edge-on.
const TARGETS: usize = 16;

/// The material outside all the meshes of a scene, which `setup` was made of; `None` for GDML.
///
/// A point is located by the triangle ahead of it. One with no triangle ahead is in this material.
pub(crate) fn outer_material<R: Real>(
    geometry: &PhotonGeometry,
    setup: &Setup<R>,
) -> Result<Option<u32>, DeviceError> {
    let PhotonGeometry::Scene(scene) = geometry else { return Ok(None) };
    let (bounds, direction) = (scene.assembly().bounds(), [0.6_f32, 0.64, 0.48]);
    let back = Vector3::from(direction.map(f64::from)) * (2.0 * norm(bounds.high - bounds.low));
    let targets = scene.assembly().instances().flat_map(|(part, copy)| {
        (0..part.mesh.triangles().len()).map(move |triangle| {
            let [a, b, c] = part.mesh.corners(triangle);
            part.placements[copy].apply((a + b + c) / 3.0)
        })
    });
    let ray_to = |target: Vector3<f64>| {
        let mut ray = OpticksPhoton::zeroed();
        (ray.position, ray.direction) =
            ([0, 1, 2].map(|k| (target[k] - back[k]) as f32), direction);
        ray
    };
    let rays: Vec<_> = targets.take(TARGETS).map(ray_to).collect();
    let segments = setup.geometry().scan_rays(&rays, 1)?.segments;
    Ok(segments.items().iter().map(|segment| segment.material).find(|&material| material != NONE))
}
