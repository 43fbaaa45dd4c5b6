//! Histories as text, and runs compared by them.

use navray_optics::{Flag, History, HistoryCounts};

fn counts(histories: &[(&str, usize)]) -> HistoryCounts {
    let mut counts = HistoryCounts::default();
    for &(text, count) in histories {
        counts.extend(vec![text.parse::<History>().unwrap(); count]);
    }
    counts
}

#[test]
fn a_history_holds_32_flags_with_their_boundaries() {
    let text = format!("SI{} SD", " BR".repeat(30));
    let mut history: History = text.parse().unwrap();
    assert_eq!(history.0, [0xbbbb_bbbb_bbbb_bbb2, 0x7bbb_bbbb_bbbb_bbbb, 0, 0]);
    history.note(17, Flag::FresnelReflection, 0x25);
    history.note(32, Flag::Aborted, 1);
    assert_eq!((history.to_string(), &history.0[2..]), (text.clone(), &[0, 0x50][..]));

    for (bad, word) in [(&*format!("{text} AB"), 33), ("TO XX", 2), ("TO MI", 2)] {
        assert_eq!(bad.parse::<History>().unwrap_err().word, word);
    }
}

#[test]
fn chi_squared_is_that_of_the_contingency_table() {
    let first = counts(&[("TO SD", 100), ("TO AB", 200), ("TO SC SA", 10), ("TO BT SA", 10)]);
    let second = counts(&[("TO SD", 260), ("TO AB", 340), ("TO BR SA", 20), ("TO BT SA", 20)]);
    let found = first.compare(&second).unwrap();
    // The first run expects a third of each group: 120, 180 and 20.
    let wanted = 400.0 / 120.0 + 400.0 / 240.0 + 400.0 / 180.0 + 400.0 / 360.0;
    assert!((found.chi_squared - wanted).abs() < 1e-12);
    assert_eq!(found.degrees_of_freedom, 2);
    assert!((found.p_value - f64::exp(-wanted / 2.0)).abs() < 1e-12);
    let groups: Vec<_> = found.groups.iter().map(|group| (&*group.name, group.counts)).collect();
    assert_eq!(
        groups,
        [("TO SD", [100, 260]), ("TO AB", [200, 340]), ("rare, ending in SA", [20, 40])]
    );
}

#[test]
fn runs_of_one_history_are_compared_too_but_not_tiny_ones() {
    let p_value = |a, b| counts(&[a]).compare(&counts(&[b])).map(|found| found.p_value);
    assert_eq!(p_value(("TO SD", 50), ("TO SD", 70)), Some(1.0));
    assert!(p_value(("TO SD", 50), ("TO AB", 70)).unwrap() < 1e-20);
    assert_eq!(p_value(("TO SD", 5), ("TO AB", 5)), None);
    assert_eq!(p_value(("TO SD", 0), ("TO AB", 0)), None);
}
