//! When faults have ended too much of a run for its result to stand.

use navray_navigation::Status;

/// Says so if faults ended more than 1% of the items that have these counts by status. `items` is
/// their name in the plural.
pub fn too_many_faults(
    items: &str,
    counts: impl IntoIterator<Item = (Status, u64)>,
) -> Option<String> {
    let counts = Vec::from_iter(counts);
    // Only a limit that was asked for leaves a photon alive.
    let faults =
        counts.iter().filter(|(status, _)| !status.is_finished() && *status != Status::Alive);
    let total = counts.iter().map(|(_, count)| count).sum();
    over_one_percent(items, total, faults.map(|&(status, count)| (status.name(), count)))
}

/// The same for `total` items, from the name and the count of each kind of fault.
pub(crate) fn over_one_percent(
    items: &str,
    total: u64,
    faults: impl Iterator<Item = (&'static str, u64)>,
) -> Option<String> {
    let (mut ended, mut causes) = (0, Vec::new());
    for (name, count) in faults.filter(|&(_, count)| count > 0) {
        ended += count;
        causes.push(format!("{name} {count}"));
    }
    (ended > total / 100).then(|| {
        format!("faults ended {ended} of {total} {items}, which is over 1%: {}", causes.join(", "))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_in_a_hundred_passes_and_one_in_ninety_nine_fails() {
        let run = |good| too_many_faults("tracks", [(Status::PathLimit, good), (Status::Lost, 1)]);
        assert_eq!(run(99), None);
        assert_eq!(run(98).unwrap(), "faults ended 1 of 99 tracks, which is over 1%: lost 1");
        assert_eq!(too_many_faults("photons", [(Status::Alive, 5)]), None);
    }
}
