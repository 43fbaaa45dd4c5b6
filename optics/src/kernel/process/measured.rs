//! Geant4's measured surfaces, whose tables give the direction in which light leaves.

use navray_core::Real;
use navray_core::algebra::{Vector3, add_scaled, cross, dot};
use navray_navigation::Status;
use navray_solids::SurfaceId;

use super::actor::OpticalProcesses;
use super::surface::{depart, survive_and_detect};
use super::wave::scaled_to_one;
use crate::kernel::photon::boundary::Boundary;
use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::state::Photon;
use crate::kernel::tables::records::{DAVIS_ANGLES, LUT_THETAS, SurfaceRecord, kind};

const DEGREE: f64 = core::f64::consts::PI / 180.0;

/// The axes that a table's directions are given in.
struct Plane<R: Real> {
    /// Along the surface, the way that the light goes.
    forward: Vector3<R>,
    /// Across the plane of incidence.
    sideways: Vector3<R>,
    /// The normal that points back into the near side.
    up: Vector3<R>,
    /// The angle of incidence, in degrees.
    incidence: R,
}

impl<R: Real> Plane<R> {
    #[inline(always)]
    fn of(photon: &Photon<R>, normal: Vector3<R>) -> Self {
        // The difference keeps the product's digits when the two are nearly parallel.
        let across = cross(photon.direction - normal, normal);
        let is_oblique = dot(across, across) > R::of(1e-12);
        let sideways =
            scaled_to_one(if is_oblique { across } else { cross(photon.polarisation, normal) });
        let cos = dot(photon.direction, normal).clamp(R::ZERO, R::ONE);
        Self {
            forward: cross(normal, sideways),
            sideways,
            up: -normal,
            incidence: cos.acos() * R::of(1.0 / DEGREE),
        }
    }

    #[inline(always)]
    fn direction(&self, forward: R, sideways: R, up: R) -> Vector3<R> {
        add_scaled(add_scaled(self.forward * forward, sideways, self.sideways), up, self.up)
    }
}

impl<R: Real, const RARE: bool, const ROUGH: bool> OpticalProcesses<'_, R, RARE, ROUGH> {
    #[inline(always)]
    pub(crate) fn at_measured(
        &self,
        photon: &mut Photon<R>,
        boundary: &Boundary<R>,
        (index, surface): (SurfaceId, SurfaceRecord),
        u: [R; 3],
    ) {
        let (tables, link) = (&self.tables, self.tables.detail(index).link);
        let (plane, wave) = (Plane::of(photon, boundary.normal), photon.wave());
        let (shares, degrees) = self.measured_shares(photon, surface, link, plane.incidence);
        let Some(drawn) = self.settle(photon, boundary, survive_and_detect(shares), u[0]) else {
            return;
        };
        let reflects = drawn < shares[0];
        photon.reflections += u32::from(reflects);
        if !reflects && (surface.kind == kind::LUT || degrees == 0) {
            return depart(photon, wave, boundary.normal, Flag::Transmitted);
        }
        let direction = if surface.kind == kind::LUT {
            // Theta is within the plane of incidence and rises towards the source; phi is out of it.
            let cell = tables.polylines.at(link + degrees, u[1]).to_i32();
            let (theta, phi) = (cell % LUT_THETAS as i32, cell / LUT_THETAS as i32);
            let (sin_theta, cos_theta) = (R::of_i32(4 * theta - 90) * R::of(DEGREE)).sin_cos();
            let (sin_phi, cos_phi) = (R::of_i32(5 * phi - 90) * R::of(DEGREE)).sin_cos();
            plane.direction(-sin_theta * cos_phi, sin_phi, cos_theta * cos_phi)
        } else if degrees == 0 {
            -wave.direction
        } else {
            let row = tables.davis_rows.at(link + degrees);
            let [first, count] = if reflects { row.reflected } else { row.transmitted };
            if count == 0 {
                // A detector's table has no light beyond it.
                return photon.end(Flag::SurfaceAbsorbed, Status::Stopped);
            }
            let sample = ((u[1] * R::of_i32(count as i32)).to_i32() as u32).min(count - 1);
            let [azimuth, polar] = tables.davis_samples.at(first + sample);
            let (sin_azimuth, cos_azimuth) = R::of(azimuth.into()).sin_cos();
            let (sin, cos) = R::of(polar.into()).sin_cos();
            plane.direction(sin * cos_azimuth, sin * sin_azimuth, cos)
        };
        // The sample decides the side: some of a table's transmitted light comes back.
        let crosses = dot(direction, boundary.normal) > R::ZERO;
        let flag = if crosses { Flag::Transmitted } else { Flag::DiffuseReflection };
        depart(photon, wave.deflected(direction, u[2]), boundary.normal, flag);
    }

    /// The reflectivity, the transmittance and the efficiency; and the table's degree of incidence.
    #[inline(always)]
    pub(crate) fn measured_shares(
        &self,
        photon: &Photon<R>,
        surface: SurfaceRecord,
        link: u32,
        incidence: R,
    ) -> ([R; 3], u32) {
        let shares = self.tables.curves.at(surface.curves, photon.wavelength);
        if surface.kind == kind::LUT {
            return (shares, (incidence + R::HALF).to_i32() as u32);
        }
        let degrees = (incidence.to_i32() as u32).min(DAVIS_ANGLES - 1);
        let reflect = R::of(self.tables.davis_rows.at(link + degrees).reflectivity.into());
        let transmit = if shares[2] > R::ZERO { R::ZERO } else { R::ONE - reflect };
        ([reflect, transmit, shares[2]], degrees)
    }
}
