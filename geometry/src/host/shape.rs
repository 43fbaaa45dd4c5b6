//! A shape whose type is known only at run time.

use std::fmt;

use navray_core::algebra::Vector3;
use navray_core::bytemuck;

use crate::kernel::shape::set::from_parameters;
use crate::kernel::shape::{Frame, Hull, MAX_PARAMETERS, Quadrilateral, Shape};

type Parameters = [f64; MAX_PARAMETERS];

/// Any [`Shape`] in `f64`, as the host holds it. Make one with `into()`.
#[derive(Clone, Copy)]
pub struct AnyShape {
    parameters: Parameters,
    kind: &'static Kind,
}

struct Kind {
    name: &'static str,
    frame: Frame,
    fields: usize,
    excess: fn(&Parameters, Vector3<f64>) -> f64,
    hull: fn(&Parameters) -> Hull<f64>,
    fault: fn(&Parameters) -> Option<&'static str>,
}

impl<S: Shape<f64>> From<S> for AnyShape {
    fn from(shape: S) -> Self {
        let kind = &const {
            Kind {
                name: S::NAME,
                frame: S::FRAME,
                fields: size_of::<S>() / size_of::<f64>(),
                excess: |parameters, point| from_parameters::<f64, S>(parameters).excess(point),
                hull: |parameters| from_parameters::<f64, S>(parameters).hull(),
                fault: |parameters| from_parameters::<f64, S>(parameters).fault(),
            }
        };
        let mut parameters = [0.0; MAX_PARAMETERS];
        bytemuck::bytes_of_mut(&mut parameters)[..size_of::<S>()]
            .copy_from_slice(bytemuck::bytes_of(&shape));
        Self { parameters, kind }
    }
}

impl AnyShape {
    /// The shape itself, if it is an `S`.
    pub fn get<S: Shape<f64>>(&self) -> Option<S> {
        (self.kind.name == S::NAME).then(|| from_parameters(&self.parameters))
    }

    /// See [`Shape::NAME`].
    pub fn name(&self) -> &'static str {
        self.kind.name
    }

    /// See [`Shape::FRAME`].
    pub fn frame(&self) -> Frame {
        self.kind.frame
    }

    /// The shape's fields, in order.
    pub fn parameters(&self) -> &[f64] {
        &self.parameters[..self.kind.fields]
    }

    /// The radius, if the frame is a cylinder.
    pub fn radius(&self) -> Option<f64> {
        self.frame().is_cylinder().then_some(self.parameters[0])
    }

    /// See [`Shape::excess`].
    pub fn excess(&self, point: Vector3<f64>) -> f64 {
        (self.kind.excess)(&self.parameters, point)
    }

    /// See [`Shape::hull`].
    pub fn hull(&self) -> Hull<f64> {
        (self.kind.hull)(&self.parameters)
    }

    pub(crate) fn fault(&self) -> Option<&'static str> {
        // Squares of sums of such lengths still fit in an f32.
        if !self.parameters.iter().all(|value| value.abs() <= 1e12) {
            return Some("every parameter must be finite and at most 1e12");
        }
        (self.kind.fault)(&self.parameters)
    }
}

impl PartialEq for AnyShape {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name() && self.parameters == other.parameters
    }
}

impl fmt::Debug for AnyShape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {:?}", self.name(), self.parameters())
    }
}

impl Quadrilateral {
    /// Quadrilaterals that together are the convex polygon with these corners, counter-clockwise. Each
    /// overlaps the next by a triangle, so that rounding leaves no seam between them.
    pub(crate) fn covering(polygon: &[[f64; 2]]) -> Vec<Self> {
        match *polygon {
            [a, b, c] => vec![Self { corners: [a, b, c, c] }],
            [first, ref rest @ ..] => rest
                .windows(3)
                .map(|next| Self { corners: [first, next[0], next[1], next[2]] })
                .collect(),
            [] => Vec::new(),
        }
    }
}
