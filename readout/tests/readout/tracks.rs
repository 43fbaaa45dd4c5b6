//! The whole chain, from tracks to channels.

use navray_navigation::Start;
use navray_optics::charged::{TrackSettings, Tracker};
use navray_optics::{PhotonGeometry, Rules, Setup, TransportSettings, builtin};

use super::*;

#[test]
fn tracks_give_the_same_channels_in_any_batches_on_any_device() {
    fn check<R: Real>() {
        let (geometry, mut settings) =
            (PhotonGeometry::from(builtin::tank()), TrackSettings::default());
        (settings.particle, settings.field) = (11, "0,0.5,0".parse().unwrap());
        let electron =
            |id| Start::<f64>::free(id, Vector3::zeros(), 0.0, 1e-3 * Vector3::z(), -1.0);
        let starts: Vec<Start<R>> = (0..6).map(|id| electron(id).cast()).collect();
        let run = |device: &Device, batch: usize| {
            let setup = Setup::<R>::new(device, &geometry, Rules::Geant4).unwrap();
            let tracker = Tracker::new(&geometry, &setup, &settings).unwrap();
            let readout =
                Readout::new(device, &Electronics::default(), setup.sensors().len()).unwrap();
            let (mut channels, mut gensteps) = (readout.channels(0..3, 2).unwrap(), Vec::new());
            for (starts, events) in starts.chunks(batch).zip([0, 0, 1, 1, 2, 2].chunks(batch)) {
                let light = tracker.run(starts, events, 0).unwrap();
                let mut photons = light.photons(&setup, 0).unwrap();
                photons.propagate(&setup, &TransportSettings::default()).unwrap();
                readout.enqueue(device, photons.view(), 0, &mut channels).unwrap();
                gensteps.extend(light.gensteps.to_vec().unwrap());
            }
            (gensteps, channels.read().unwrap())
        };
        let whole = run(&cpu(), 6);
        assert!(whole.0.is_sorted_by_key(|genstep| (genstep.track, genstep.time)));
        assert!(whole.1.trial(2, 1).filter(|signal| signal.is_hit()).count() > 100);
        assert!(Device::all_for_test().iter().all(|device| run(device, 2) == whole));
    }
    check::<f32>();
    check::<f64>();
}
