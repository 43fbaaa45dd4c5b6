//! Trees of boxes, triangles and meshes, against brute force and closed forms.

mod trees;
