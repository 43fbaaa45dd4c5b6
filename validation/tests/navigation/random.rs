//! The navigator on random detectors. `PROPTEST_CASES=10000` makes a deeper search of it.

use navray_core::algebra::perp;
use navray_navigation::{MaterialEffects, Propagator, Start};
use navray_validation::{Validator, strategies};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{assert_sound, cpu, in_field, validate};

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, failure_persistence: None, max_shrink_iters: 300, ..Default::default() }
}

fn tracks(count: usize) -> impl Strategy<Value = Vec<Start<f64>>> {
    vec(strategies::track(strategies::HALF_SIZE), 1..2 * count)
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn the_navigator_finds_every_surface_and_no_other(
        detector in strategies::detector(), field in strategies::field(), starts in tracks(100),
    ) {
        assert_sound(&detector, &in_field(field), &starts);
    }

    /// There the track is tangent to every wall, and only its curvature tells where it goes.
    #[test]
    fn a_track_along_the_edge_where_wedges_meet_finishes(wedges in strategies::wedges(), field in strategies::field()) {
        let starts = [-5.0, 2.0].map(|pz| crate::start([0.0; 3], [0.0, 0.0, pz]));
        let (wedges, settings) = (wedges.build()?, in_field(field));
        for report in [validate::<f32>(&wedges, &settings, &starts), validate::<f64>(&wedges, &settings, &starts)] {
            prop_assert_eq!(report.counts.unfinished, 0);
            // On the edge itself, the search for a nudge that explains a wall can be too coarse.
            let mut faults = report.faulty.iter().flat_map(|track| &track.faults);
            prop_assert!(faults.all(|fault| perp(fault.position) < 1e-3));
        }
    }

    #[test]
    fn the_navigator_adds_up_all_material(
        detector in strategies::detector(), field in strategies::field(), starts in tracks(10),
    ) {
        let report = Validator::new(&cpu(), &detector, in_field(field))?.material(&starts)?;
        prop_assert_eq!(report.faulty, []);
    }

    /// The stock kernel that records no portals takes fewer steps than the one that is validated.
    #[test]
    fn an_ordinary_propagation_has_the_true_sensitive_hits(
        detector in strategies::detector(), field in strategies::field(), starts in tracks(10),
    ) {
        let mut settings = navray_navigation::Settings::default();
        settings.field = navray_navigation::field::MagneticField::Constant(field);
        settings.material = MaterialEffects::Off;
        let results = Propagator::new(&cpu(), &detector, settings)?.run(&starts.clone().into())?;
        let validator = Validator::<f64>::new(&cpu(), &detector, in_field(field))?;
        for (start, hits) in starts.into_iter().zip(results.hits.iter()) {
            let events = validator.replay(start)?.events;
            let validated = events.iter().filter_map(|event| event.step.and(event.surface));
            let sensitive = validated.filter(|(point, _)| point.kind == navray_geometry::SurfaceKind::Sensitive);
            prop_assert!(sensitive.map(|(point, _)| point.surface).eq(hits.iter().map(|hit| hit.surface)));
        }
    }
}
