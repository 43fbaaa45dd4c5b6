//! Judging tracks as they are scanned, against scanning them all first.

use navray_geometry::builtin::ToyDetector;

use super::*;

#[test]
fn one_pass_gives_the_report_of_two_on_every_device() {
    let detector = ToyDetector::default().build().unwrap();
    // Loopers overflow the rows that the stiff tracks have taught, and few steps make faults.
    let tracks = [sample(700, &[10.0], 4.0), sample(60, &[0.03], 0.1)].concat();
    let starts: Vec<Start<f32>> = tracks.iter().map(Start::cast).collect();
    let mut settings = in_field(SOLENOID);
    settings.step_limit = 150;
    let validator = |device: &Device| Validator::new(device, &detector, settings.clone()).unwrap();
    let (mut expected, apart) = (NavigationReport::default(), validator(&cpu()));
    apart.add_navigation(&apart.scanner().scan(&starts).unwrap(), &mut expected).unwrap();
    assert!(expected.counts.tracks == 760 && !expected.faulty.is_empty());
    for device in Device::all_for_test() {
        assert_eq!(validator(&device).navigation(&starts).unwrap(), expected);
    }
}
