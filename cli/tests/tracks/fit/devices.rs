//! The same bits in every kernel, with any number of threads and any batch size.

use navray::fit::Seed;
use navray::geometry::builtin::WireChamber;
use navray::navigation::Covariance;

use super::*;

#[test]
fn the_kernels_have_gpu_code() {
    Fitter::<f32>::check_ptx().and(Fitter::<f64>::check_ptx()).unwrap();
}

fn check<R: Real>(sample: &Sample, gpu: Option<&Device>) {
    let mut candidates = sample.changed::<R>(|track, row| match (track % 7, &mut row[..]) {
        (0, [first, ..]) => first.values[0] += 0.5,
        (1, _) => row.truncate(2),
        _ => {}
    });
    let seed = |(track, &start): (usize, _)| {
        let covariance = track.is_multiple_of(2).then(|| Covariance::from_sigmas([0.5; 6]));
        track.is_multiple_of(3).then(|| Seed::new(start, covariance))
    };
    candidates.seeds = sample.starts.iter().enumerate().map(seed).collect();
    // NaN equals nothing, but prints alike.
    let fit = |device: &Device, vector_bits, batch_size| {
        let mut settings = sample.settings.clone();
        (settings.states, settings.outlier_cut) = (true, 15.0);
        (settings.vector_bits, settings.batch_size) = (vector_bits, batch_size);
        let fits =
            Fitter::new(device, &sample.detector, settings).unwrap().fit(&candidates).unwrap();
        Vec::from_iter(fits.tracks.iter().zip(fits.states.iter()).map(|track| format!("{track:?}")))
    };
    let wanted = fit(&cpu(), 0, None);
    assert!(wanted.iter().filter(|track| track.contains("Fitted")).count() > wanted.len() / 2);
    let mut others = vec![fit(&cpu(), 512, None), fit(&Device::cpu(3).unwrap(), 256, Some(37))];
    others.extend(gpu.map(|gpu| fit(gpu, 512, None)));
    for (found, wanted) in others.iter().flat_map(|other| other.iter().zip(&wanted)) {
        assert_eq!(found, wanted);
    }
}

#[test]
fn lanes_threads_batches_and_gpus_give_the_same_bits() {
    let (chamber, coil) =
        (WireChamber::default().build().unwrap(), "solenoid:2,500,900".parse().unwrap());
    let filled = barrel(&[100.0, 200.0, 300.0, 400.0], 0.3, Some(Material::WATER));
    let gpu = Device::gpu_for_test();
    for sample in [
        Sample::new(toy(), two_tesla(), [0.02; 2], gun(300, "0.05:2", "-3:3")),
        Sample::new(toy(), in_field(map()), [0.02; 2], gun(200, "0.2:5", "-3:3")),
        Sample::new(toy(), in_field(coil), [0.02; 2], gun(40, "0.2:5", "-3:3")),
        Sample::new(chamber, two_tesla(), [0.1, f64::NAN], gun(100, "0.3:5", "-0.5:0.5")),
        Sample::new(filled, two_tesla(), [0.05; 2], gun(40, "0.4:1", "-1:1")),
    ] {
        check::<f32>(&sample, gpu.as_ref());
        check::<f64>(&sample, gpu.as_ref());
    }
}
