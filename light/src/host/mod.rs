//! Settings, drivers and files.

pub(crate) mod calibration;
pub(crate) mod error;
pub(crate) mod map;
pub(crate) mod outside;

/// Evaluates `$body` with `$view` as the geometry of a setup, of either kind.
macro_rules! with_view {
    ($setup:expr, |$view:ident| $body:expr) => {
        match ($setup.geometry().world(), $setup.geometry().meshes()) {
            (Some(world), _) => {
                let $view = world.view();
                $body
            }
            (None, meshes) => {
                let $view = meshes.expect("what is no world is a scene").view();
                $body
            }
        }
    };
}
use with_view;
