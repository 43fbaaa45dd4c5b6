//! The navigator on random detectors. `PROPTEST_CASES=10000` makes a deeper search of it.

use navray_navigation::{MaterialEffects, Propagator, Start};
use navray_validation::{Validator, strategies};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_sound, cpu, in_field};

pub fn seeded(cases: u32) -> ProptestConfig {
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(5), None);
    ProptestConfig {
        cases,
        rng_seed,
        failure_persistence,
        max_shrink_iters: 300,
        ..ProptestConfig::default()
    }
}

fn tracks(count: usize) -> impl Strategy<Value = Vec<Start<f64>>> {
    vec(strategies::track(strategies::HALF_SIZE), 1..2 * count)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_navigator_finds_every_surface_and_no_other(
        detector in strategies::detector(), field in strategies::field(), starts in tracks(100),
    ) {
        assert_sound(&detector, &in_field(field), &starts);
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
