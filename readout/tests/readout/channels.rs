use navray_readout::{Distribution, HitChannels, ReadoutError, Signal, SignalWriter, Signals};

use super::*;

fn read(
    electronics: &Electronics,
    sensors: usize,
    photons: &[StoredPhoton<f64>],
    readouts: u32,
) -> Result<Signals, ReadoutError> {
    let (device, readout) = (cpu(), Readout::new(&cpu(), electronics, sensors)?);
    let mut channels = readout.channels(5..7, readouts)?;
    add(&device, &readout, photons, 1, &mut channels);
    channels.read()
}

fn smeared() -> Electronics {
    let mut electronics = Electronics::default();
    electronics.time = Distribution::gaussian(-3.0, 2.0).unwrap();
    // Half are exactly 1, and half uniform from 2 to 4.
    electronics.charge =
        Distribution::from_cdf(&[1.0, 1.0, 2.0, 4.0], &[0.0, 5.0, 5.0, 10.0]).unwrap();
    electronics
}

#[test]
fn a_channel_keeps_the_earliest_time_even_if_negative_and_sums_the_rest() {
    let mut electronics = Electronics::default();
    electronics.channels = Some(vec![Some(2), Some(2), None, Some(0)]);
    let mut scattered = photon(5, 0, 4.0, 1.0);
    scattered.mark(Flag::Scattered);
    let photons = [
        detect(scattered, 0),
        detect(photon(5, 1, -2.5, 1.0), 1),
        detect(photon(5, 2, -1.0, 1.0), 1),
        detect(photon(5, 3, -9.0, 1.0), 2),
        detect(photon(5, 4, -9.0, 1.0), navray_optics::NONE),
        detect(photon(5, 5, -9.0, 0.0), 0),
        photon(5, 6, -9.0, 1.0).store(),
        detect(photon(6, 0, 0.0, 1.0), 3),
    ];
    let signals = read(&electronics, 4, &photons, 1).unwrap();
    assert_eq!(signals.unconnected_photons(), 2);
    assert_eq!(signals.trial(5, 0).next(), Some(Signal::NONE));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("channels.csv");
    let mut writer = SignalWriter::create(&path).unwrap();
    assert_eq!(writer.append(&signals).unwrap(), 2);
    writer.finish().unwrap();
    assert_eq!(
        std::fs::read_to_string(path).unwrap(),
        "event,readout,channel,time,charge,count,flags\n5,0,2,-2.5,3.0,3,100\n6,0,0,0.0,1.0,1,68\n"
    );
}

#[test]
fn hit_channels_have_the_bits_of_dense_ones_however_their_photons_come() {
    let mut electronics = smeared();
    electronics.channels = Some(vec![Some(4), None, Some(0), Some(4)]);
    let photons = Flash { sensors: 4, mean: 30.0, decay: 5.0, weight: 1.5 }.photons(3, 5..7);
    let dense = read(&electronics, 4, &photons, 3).unwrap();
    let mut wanted = Vec::new();
    for (event, readout) in (5..7).flat_map(|event| (0..3).map(move |readout| (event, readout))) {
        let hits = (0..).zip(dense.trial(event, readout)).filter(|(_, signal)| signal.is_hit());
        wanted.extend(hits.map(|(channel, signal)| (event, readout, channel, signal)));
    }
    assert_eq!(wanted.len(), 12);

    let device = Device::open("auto".parse().unwrap(), 1).unwrap();
    // A batch of many photons in few events is read out on the device, and the others on the host.
    for (batch, events) in [(999, 5..=6), (45, 5..=6), (7, 5..=6), (999, 0..=u32::MAX)] {
        let readout = Readout::new(&device, &electronics, 4).unwrap();
        let (mut sparse, mut found) = (HitChannels::new(readout, 3).unwrap(), Vec::new());
        for photons in photons.chunks(batch).rev() {
            sparse.add(&device.upload(photons).unwrap().into(), events.clone(), 1).unwrap();
        }
        for end in [Some(6), None] {
            let drained = sparse.drain(end, |hits| {
                found.extend(hits.iter().map(|it| (it.event, it.readout, it.channel, it.signal)));
                Ok::<(), ()>(())
            });
            assert_eq!((drained, found.len()), (Ok(()), if end.is_some() { 6 } else { 12 }));
        }
        assert_eq!(found, wanted);
        assert_eq!(sparse.unconnected_photons(), dense.unconnected_photons());
        assert_eq!(sparse.heavy_photons(), dense.heavy_photons());
    }
}

#[test]
fn times_and_charges_follow_their_cdfs_and_are_independent() {
    let signals = read(&smeared(), 1, &[detect(photon(5, 0, 1.0, 1.0), 0)], 20_000).unwrap();
    let hits: Vec<_> = signals.channel(0).take(20_000).collect();
    assert_mean(hits.iter().map(|hit| hit.time), -2.0);
    assert_mean(hits.iter().map(|hit| (hit.time + 2.0).powi(2)), 4.0);
    assert_mean(hits.iter().map(|hit| (hit.time + 2.0).powi(4)), 48.0);
    assert_mean(hits.iter().map(|hit| f64::from(hit.charge == 1.0)), 0.5);
    assert_mean(hits.iter().map(|hit| f64::from(hit.charge > 3.5)), 0.125);
    assert_mean(hits.iter().map(|hit| (hit.time + 2.0) * (hit.charge - 2.0)), 0.0);
    assert!(hits.iter().all(|hit| hit.charge == 1.0 || (2.0..=4.0).contains(&hit.charge)));
}

#[test]
fn any_weight_keeps_the_mean_count_and_charge() {
    for weight in [0.01, 0.3, 1.7, 12.25] {
        let signals = read(&smeared(), 1, &[detect(photon(5, 0, 0.0, weight), 0)], 20_000).unwrap();
        let trials = || signals.channel(0).take(20_000);
        assert_mean(trials().map(|signal| signal.count as f64), weight.into());
        assert_mean(trials().map(|signal| signal.charge), 2.0 * f64::from(weight));
        assert_eq!(signals.heavy_photons(), u64::from(weight > 1.0));
    }
}

#[test]
fn the_earliest_of_poisson_many_weighted_photons_has_its_closed_form() {
    let flash = Flash { sensors: 1, mean: 1.5, decay: 10.0, weight: 0.25 };
    let signals = flash.channels(&cpu(), &Electronics::default(), 3, 20_000, 1).read().unwrap();
    for time in [1.0, 5.0, 20.0, 1e9] {
        assert_mean(
            signals.channel(0).map(|signal| f64::from(signal.time > time)),
            flash.quiet_until(time),
        );
    }
}

#[test]
fn batches_order_threads_and_devices_leave_the_same_bytes() {
    fn check<R: Real>() {
        let photons =
            Flash { sensors: 7, mean: 3.0, decay: 10.0, weight: 0.6 }.photons::<R>(2, 0..20);
        let run = |device: &Device, batch: usize, seed: u64| {
            let readout = Readout::new(device, &smeared(), 7).unwrap();
            let mut channels = readout.channels(0..20, 37).unwrap();
            add(device, &readout, &photons, 99, &mut channels);
            channels.enqueue_clear().unwrap();
            photons
                .rchunks(batch)
                .for_each(|batch| add(device, &readout, batch, seed, &mut channels));
            channels.read().unwrap()
        };
        let whole = run(&cpu(), usize::MAX, 4);
        assert!(whole != run(&cpu(), usize::MAX, 5));
        assert!(Device::all_for_test().iter().all(|device| run(device, 61, 4) == whole));
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn photons_that_cannot_be_read_are_an_error() {
    let fault = |photon| read(&Electronics::default(), 1, &[detect(photon, 0)], 1).unwrap_err();
    for (time, weight) in [(f64::NAN, 1.0), (0.0, -1.0), (0.0, f32::NAN), (0.0, 1e9)] {
        assert_eq!(fault(photon(5, 0, time, weight)), ReadoutError::Unreadable(1));
    }
    for event in [4, 7] {
        assert_eq!(
            fault(photon(event, 0, 0.0, 1.0)),
            ReadoutError::OtherEvents { photons: 1, events: 5..7 }
        );
    }
    let mut electronics = Electronics::default();
    electronics.channels = Some(vec![Some(u32::MAX)]);
    assert!(matches!(read(&electronics, 1, &[], 1), Err(ReadoutError::TooLarge { .. })));
    assert_eq!(
        read(&electronics, 2, &[], 1),
        Err(ReadoutError::SensorCount { listed: 1, sensors: 2 })
    );
}

#[test]
fn a_file_gives_electronics_or_says_where_it_is_wrong() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("electronics.json");
    let parse = |text: &str| {
        std::fs::write(&path, text).unwrap();
        Electronics::read(&path).map_err(|error| error.to_string())
    };
    assert_eq!(parse(r#"{"version": 1, "charge": 1}"#), Ok(Electronics::default()));
    let mut expected = smeared();
    expected.channels = Some(vec![Some(3), None]);
    let whole = r#"{"version": 1, "channels": [3, null], "time_ns": {"mean": -3, "sigma": 2},
        "charge": {"values": [1, 1, 2, 4], "cdf": [0, 0.5, 0.5, 1]}}"#;
    assert_eq!(parse(whole), Ok(expected));
    for (text, message) in [
        (r#"{"charge": 1}"#, "missing field `version`"),
        (r#"{"version": 2}"#, "version: found 2, but only 1 is known"),
        (r#"{"version": 1, "time": 0}"#, "unknown field `time`"),
        (r#"{"version": 1, "channels": [0, -1]}"#, "channels[1]: invalid value"),
        (r#"{"version": 1, "charge": {"mean": 1}}"#, "charge: expected a number"),
        (r#"{"version": 1, "charge": {"mean": 1, "sigma": -1}}"#, "charge: sigma must be"),
        (r#"{"version": 1, "charge": {"values": [], "cdf": []}}"#, "charge: cdf must be"),
        (r#"{"version": 1, "time_ns": {"values": [0, 1], "cdf": [0.5, 1]}}"#, "time_ns: cdf must"),
        (r#"{"version": 1, "time_ns": {"values": [1, 0], "cdf": [0, 1]}}"#, "time_ns: values must"),
    ] {
        let error = parse(text).unwrap_err();
        assert!(error.contains("electronics.json") && error.contains(message), "{error}");
    }
}
