//! Judges the material that a navigator added up along one track.

use navray_core::Real;
use navray_core::algebra::norm;
use navray_core::units::{M, UM};
use navray_navigation::actor::MaterialTotals;
use navray_navigation::{Outcome, Start};

use super::nudge::{nudged, sideways};
use super::trace::started;
use crate::host::results::MaterialRow;
use crate::host::truth::material::{Budget, budget};
use crate::host::truth::{Scanner, TrueTrack};

/// Sums that differ by less than this share agree. An `f32` sum of a thousand terms may be so far off.
const AGREEMENT: f64 = 1e-4;

/// `None` if it is right that the track did not start.
pub fn material<R: Real>(
    scanner: &Scanner,
    track: &TrueTrack,
    totals: MaterialTotals<R>,
    outcome: &Outcome<R>,
) -> Option<MaterialRow> {
    let (helix, (position, momentum, charge)) =
        (started(scanner, track, outcome)?, scanner.state(&track.start)?);
    let MaterialTotals { path_in_x0, thickness_in_x0, path_in_l0, thickness_in_l0, .. } = totals;
    let found = [path_in_x0, thickness_in_x0, path_in_l0, thickness_in_l0].map(R::to_f64);
    let scan = budget(scanner, &helix, &track.crossings);

    let explains = |least: &Budget, most: &Budget| {
        (0..4).all(|i| {
            let slack = AGREEMENT * most.sums[i] + scan.slack[i];
            (least.sums[i] - slack..=most.sums[i] + slack).contains(&found[i])
        })
    };
    let agrees = explains(&scan, &scan);
    // A shift of 1 µm and a tilt of 1 µm a metre both keep within the margin all the way.
    let tilted = sideways(momentum / norm(momentum)).filter_map(|unit| {
        let tilted = momentum + unit * (norm(momentum) * UM / M);
        scanner.helix(&Start::free(0, position, 0.0, tilted, charge))
    });
    let (mut least, mut most) = (scan, scan);
    let undecidable = !agrees
        && nudged(helix, 0.0).chain(tilted).any(|helix| {
            let other = budget(scanner, &helix, &scanner.scan_one(&helix)).sums;
            for i in 0..4 {
                (least.sums[i], most.sums[i]) =
                    (least.sums[i].min(other[i]), most.sums[i].max(other[i]));
            }
            explains(&least, &most)
        });
    let [eta, phi] = track.start.eta_and_phi();
    Some(MaterialRow {
        track_id: track.start.id(),
        eta,
        phi,
        scan: as_totals(scan.sums),
        navigator: as_totals(found),
        faulty: !(outcome.status().is_finished() && (agrees || undecidable)),
        undecidable: outcome.status().is_finished() && undecidable,
    })
}

fn as_totals(sums: [f64; 4]) -> MaterialTotals<f64> {
    let mut totals = MaterialTotals::default();
    [totals.path_in_x0, totals.thickness_in_x0, totals.path_in_l0, totals.thickness_in_l0] = sums;
    totals
}
