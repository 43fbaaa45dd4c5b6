//! The check of worlds that are built or changed in code.

use navray_solids::{Border, Placement, PlacementId, World};

fn fault(change: impl Fn(&mut World)) -> String {
    let mut world =
        crate::world(["", "", "", "", "<physvol name='p'><volumeref ref='Cube'/></physvol>"]);
    assert_eq!(world.check(), Ok(()));
    change(&mut world);
    world.check().unwrap_err().to_string()
}

#[test]
fn bad_links_frames_and_cycles_are_named() {
    assert_eq!(fault(|world| world.top = 2), "the top: it names volume 2, but there are only 2");
    assert_eq!(
        fault(|world| world.volumes[0].skin = Some(0)),
        "volume 'Cube': it names surface 0, but there are only 0"
    );
    assert_eq!(
        fault(|world| world.volumes[1].daughters[0].frame.x_axis *= 2.0),
        "volume 'Hall': placement 'p': its frame must be finite, with orthonormal axes"
    );
    assert_eq!(
        fault(|world| world.volumes[0].daughters.push(Placement::new("q", 1, Default::default()))),
        "volume 'Cube': it lies within itself"
    );
    let border = |world: &mut World| {
        world.surfaces.push(navray_solids::OpticalSurface::new("s"));
        let to = PlacementId::Daughter { mother: 1, index: 1 };
        world.borders.push(Border { from: PlacementId::Top, to, surface: 0 });
    };
    assert_eq!(fault(border), "border 0: it names daughter 1, but there are only 1");
}
