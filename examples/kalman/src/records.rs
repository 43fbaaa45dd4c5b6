//! What goes into a fit, and what comes out.

use navray::prelude::*;

/// Where a sensor saw a track.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Measurement<R: Real> {
    /// The sensor's local x and y, in mm.
    pub position: Vector2<R>,
    /// In mm².
    pub covariance: Matrix2<R>,
    /// The sensor's index among the detector's surfaces.
    pub surface: u32,
    /// A record may have no padding, in either precision.
    spare: u32,
}

impl<R: Real> Measurement<R> {
    /// A measurement with independent errors of `sigmas` mm.
    pub fn new(surface: u32, position: [R; 2], sigmas: [R; 2]) -> Self {
        let covariance = Matrix2::from_diagonal(&sigmas.map(|sigma| sigma * sigma).into());
        Self { position: position.into(), covariance, surface, spare: 0 }
    }
}

/// An estimate of a track on one surface. The GPU moves a record so aligned 16 bytes at a time.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct State<R> {
    /// The best values.
    pub parameters: BoundParameters<R>,
    /// Their uncertainty.
    pub covariance: Covariance<R>,
    /// The χ² of the measurements that went into them. Each has two degrees of freedom.
    pub chi2: R,
}

/// The result of one track's fit.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Summary<R> {
    /// The smoothed state at the closest approach to the beam line.
    pub perigee: State<R>,
    /// How many of the track's measurements went into it, counting from the first.
    pub used: u32,
    status: u32,
    spare: [u32; 2],
}

impl<R: Real> Summary<R> {
    #[inline(always)]
    pub(crate) fn new(perigee: State<R>, used: u32, status: Status) -> Self {
        Self { perigee, used, status: status as u32, spare: [0; 2] }
    }

    /// [`Status::ReachedTarget`] if all measurements were used, [`Status::Aborted`] if one was
    /// invalid or not on the route, and otherwise how the track ended on its way to the next.
    pub fn status(&self) -> Status {
        Status::from_code(self.status).unwrap_or(Status::Aborted)
    }
}
