//! Groups of faces that lie on one another, as a disjoint-set forest.
//!
//! A particle that crosses such a group is moved by the greatest blur in it. So a small film is
//! too thin for `f32` if it lies on a large body, and then that body needs `f64` too.

#[derive(Clone, Copy)]
pub(crate) struct Group {
    parent: usize,
    /// The greatest of its faces', in `f32`; 0 for a lone face.
    pub blur: f64,
    /// Whether `f32` cannot resolve a layer between two of them.
    pub is_thin: bool,
}

pub(crate) struct Faces(Vec<Group>);

impl Faces {
    pub fn new(count: usize) -> Self {
        Self((0..count).map(|parent| Group { parent, blur: 0.0, is_thin: false }).collect())
    }

    pub fn group(&mut self, mut face: usize) -> &mut Group {
        while self.0[face].parent != face {
            let above = self.0[self.0[face].parent].parent;
            (self.0[face].parent, face) = (above, above);
        }
        &mut self.0[face]
    }

    pub fn join(&mut self, [first, second]: [usize; 2], blur: f64, is_thin: bool) {
        let joined = *self.group(first);
        let root = self.group(second);
        root.blur = root.blur.max(joined.blur).max(blur);
        root.is_thin |= joined.is_thin || is_thin;
        self.0[joined.parent].parent = root.parent;
    }
}
