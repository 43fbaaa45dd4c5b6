//! Points that Geant4 located in the files beside this one.

use navray_core::algebra::{Vector3, norm};
use navray_solids::csg::SolidTable;
use navray_solids::{Placement, PlacementId, World, gdml};

pub const FILES: [[&str; 2]; 5] = [
    [include_str!("placements.gdml"), include_str!("placements.txt")],
    [include_str!("divisions.gdml"), include_str!("divisions.txt")],
    [include_str!("parameterised.gdml"), include_str!("parameterised.txt")],
    [include_str!("solids.gdml"), include_str!("solids.txt")],
    [include_str!("twisted.gdml"), include_str!("twisted.txt")],
];

/// The words and the numbers that Geant4's table has for a point, by brute force.
fn locate(
    world: &World,
    table: &mut SolidTable<f64>,
    mut point: Vector3<f64>,
) -> (String, [f64; 4]) {
    let solids: Vec<_> = world.volumes.iter().map(|it| table.add(&it.solid).unwrap()).collect();
    let (view, mut direction) = (table.view(), Vector3::new(2.0, 3.0, 6.0) / 7.0);
    let mut placement = &Placement::new("World_PV", world.top, Default::default());
    let holds = |daughter: &Placement, point| {
        view.signed_distance::<true>(solids[daughter.volume], daughter.frame.to_local(point)) < 0.0
    };
    while let Some(next) =
        world.volumes[placement.volume].daughters.iter().find(|it| holds(it, point))
    {
        (point, direction) = (next.frame.to_local(point), next.frame.vector_to_local(direction));
        placement = next;
    }
    let volume = &world.volumes[placement.volume];
    let exit = view.distance::<true>(solids[placement.volume], point, direction, true, 1e9);
    let entries = volume.daughters.iter().map(|Placement { volume, frame, .. }| {
        let (point, direction) = (frame.to_local(point), frame.vector_to_local(direction));
        view.distance::<true>(solids[*volume], point, direction, false, 1e9)
    });
    // Geant4 keeps frames right-handed, and reflects the solid in z.
    let z = if volume.name.ends_with("_refl") { -point.z } else { point.z };
    let skin = volume.skin.map_or("-", |skin| &world.surfaces[skin].name);
    let words = format!("{} {} {} {skin}", volume.name, placement.name, placement.copy);
    (words, [point.x, point.y, z, entries.fold(exit, f64::min)])
}

#[test]
fn points_have_geant4s_volumes_frames_and_distances() {
    let mut wrong = Vec::new();
    for [text, answers] in FILES {
        let (world, mut table) = (gdml::parse(text, "test.gdml").unwrap(), SolidTable::default());
        world.check().unwrap();
        for line in answers.lines().filter(|line| !line.starts_with('#')) {
            let row: Vec<_> = line.split(' ').collect();
            let number = |column: usize| row[column].parse::<f64>().unwrap();
            let (words, [x, y, z, way]) = locate(&world, &mut table, [0, 1, 2].map(number).into());
            let offset = norm(Vector3::new(x, y, z) - Vector3::from([6, 7, 8].map(number)));
            // The table has four decimals.
            if words != [row[3], row[4], row[5], row[9]].join(" ")
                || offset.max((way - number(10)).abs()) > 2e-4
            {
                wrong.push(format!("{line}, but found {words} {x:.4} {y:.4} {z:.4} {way:.4}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn borders_reach_assemblies_and_every_replica() {
    let world = gdml::parse(FILES[0][0], "test.gdml").unwrap();
    let name = |side| match side {
        PlacementId::Top => "top".into(),
        PlacementId::Daughter { mother, index } => {
            let placement = &world.volumes[mother].daughters[index];
            format!("{} {}", placement.name, placement.copy)
        }
    };
    let borders = world.borders.iter().map(|border| [border.from, border.to].map(name).join(" > "));
    assert_eq!(
        borders.collect::<Vec<_>>(),
        [
            "Shelf_PV 0 > av_2_impr_2_Tile_pv_1 3",
            "Rod_PV 0 > Chip 0",
            "Rod_PV 1 > Chip 0",
            "Rod_PV 2 > Chip 0"
        ]
    );
    let warnings = world.warnings.join("\n");
    for part in ["'case': the name is taken", "has a skin already", "the mirror image of 'Tile'"] {
        crate::assert_has(&warnings, part);
    }
}
