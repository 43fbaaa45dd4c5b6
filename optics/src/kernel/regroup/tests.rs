//! A CPU runs the kernel's logic as blocks of one lane.

use navray_core::{Kernel, ViewMut, Zeroable};
use navray_device::Device;
use navray_solids::NONE;

use super::kernels::Regroup;
use super::pool::PoolSize;
use super::stages::{SAVED_ENTRIES, Ticket};
use crate::kernel::photon::history::History;
use crate::kernel::transport::kernels::{Initialise, Transport};
use crate::{Beam, PhotonGeometry, Records, Rules, Setup, TransportSettings};

/// Rings of boxes with two holes each, among tilted rods, so that traces pause deep in plain and in
/// turned trees.
fn crowded_gdml() -> String {
    let mut placements = String::new();
    for index in 0..360 {
        let (x, y, z) = (index % 6 * 30 - 75, index / 6 % 6 * 30 - 75, index / 36 * 17 - 80);
        placements += &format!(
            r#"<physvol><volumeref ref="brick"/><position name="p{index}" x="{x}" y="{y}" z="{z}"/></physvol>"#
        );
    }
    for index in 0..12 {
        let x = 12 * index - 66;
        placements += &format!(
            r#"<physvol><volumeref ref="rod"/><position name="q{index}" x="{x}" z="95"/>
            <rotation name="r{index}" z="30" unit="deg"/></physvol>"#
        );
    }
    let material = |name: &str| {
        format!(
            r#"<material name="{name}" Z="1"><property name="RINDEX" ref="{name}_n"/>
            <property name="ABSLENGTH" ref="far"/><property name="RAYLEIGH" ref="far"/>
            <D value="1"/><atom value="1"/></material>"#
        )
    };
    let volume = |name: &str, material: &str, solid: &str, inside: &str| {
        format!(
            r#"<volume name="{name}"><materialref ref="{material}"/><solidref ref="{solid}"/>{inside}</volume>"#
        )
    };
    let drilled = |name: &str, body: &str, x: i32| {
        format!(
            r#"<subtraction name="{name}"><first ref="{body}"/><second ref="hole"/>
            <position name="{name}_at" x="{x}"/></subtraction>"#
        )
    };
    [
        r#"<gdml><define><matrix name="oil_n" coldim="2" values="1e-6 1.3 9e-6 1.3"/>
        <matrix name="glass_n" coldim="2" values="1e-6 1.6 9e-6 1.6"/>
        <matrix name="far" coldim="2" values="1e-6 300 9e-6 300"/></define><materials>"#,
        &material("oil"),
        &material("glass"),
        r#"</materials><solids><box name="all" x="300" y="300" z="300"/><box name="b" x="20" y="14" z="9"/>
        <box name="long" x="5" y="200" z="5"/><tube name="hole" rmax="1" z="20" deltaphi="360" aunit="deg"/>"#,
        &[drilled("b1", "b", 5), drilled("b2", "b1", -5), drilled("b3", "b2", 0)].concat(),
        &[drilled("l1", "long", 2), drilled("l2", "l1", -2), drilled("l3", "l2", 0)].concat(),
        "</solids><structure>",
        &volume("brick", "glass", "b3", ""),
        &volume("rod", "glass", "l3", ""),
        &volume("world", "oil", "all", &placements),
        r#"</structure><setup name="Default" version="1"><world ref="world"/></setup></gdml>"#,
    ]
    .concat()
}

#[test]
fn regrouped_photons_have_the_bits_of_those_moved_one_by_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("crowded.gdml");
    std::fs::write(&path, crowded_gdml()).unwrap();
    let (device, geometry) = (Device::cpu(1).unwrap(), PhotonGeometry::open(&path).unwrap());
    let setup = Setup::<f32>::new(&device, &geometry, Rules::Geant4).unwrap();
    let world = setup.geometry().world().unwrap();
    assert!(world.has_costly_solids());
    let geometry = world.common_view().unwrap();
    let born: Vec<_> = (0..2000)
        .map(|index| {
            let mut random = navray_core::Random::new(1, 0, index);
            let ([a, b, c, d], [e, f, ..]) = (random.uniform_four(), random.uniform_four());
            Beam::default().photon_from::<f32>([a, b, c, d, e, f], random).store()
        })
        .collect();

    // A depth of 0 stands for no pool.
    let moved = |max_interactions, depth| {
        let (mut photons, mut histories) = (born.clone(), vec![History::default(); born.len()]);
        let (rows, mut taken) = (0..born.len() as u32, [0]);
        let transport = Transport::<f32, _, false, true> {
            geometry,
            tables: setup.tables(),
            settings: TransportSettings { seed: 1, max_interactions, ..Default::default() },
            photons: ViewMut::new(&mut photons),
            records: Records { histories: ViewMut::new(&mut histories), ..Records::NOTHING },
            taken: ViewMut::new(&mut taken),
        };
        let Transport { photons: view, records, .. } = transport;
        Initialise { geometry, photons: view, records, max_interactions }.run_range(rows.clone());
        let mut tickets = vec![Ticket::zeroed(); depth as usize];
        let mut stacks = vec![u64::MAX; (depth * SAVED_ENTRIES) as usize];
        if depth == 0 {
            transport.run_range(rows);
        } else {
            let (tickets, stacks) = (ViewMut::new(&mut tickets), ViewMut::new(&mut stacks));
            Regroup { transport, tickets, stacks, size: PoolSize { width: 1, depth } }.work(0, 0);
        }
        (photons, histories, stacks.iter().filter(|&&entry| entry != u64::MAX).count())
    };
    for (max_interactions, depth) in [(NONE, 255), (NONE, 1), (5, 40)] {
        let (expected, regrouped) = (moved(max_interactions, 0), moved(max_interactions, depth));
        assert!(expected.0 == regrouped.0 && expected.1 == regrouped.1, "{depth} slots");
        assert!(
            regrouped.2 > depth as usize,
            "traces must pause with several boxes left for later"
        );
    }
}
