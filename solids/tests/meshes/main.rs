//! Trees of boxes, triangles and meshes, against brute force and closed forms.

mod files;
mod rays;
mod shapes;
mod trees;
