//! Faulty files are refused with the line and the cause, however large they claim to be.

use navray_solids::gdml;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::geant4::FILES;
use crate::{CUBE, assert_has, refusal};

const DEFINES: usize = 0;
const MATERIALS: usize = 1;
const SOLIDS: usize = 2;
const VOLUMES: usize = 3;
const CONTENT: usize = 4;

#[track_caller]
fn assert_refused(part: usize, text: &str, cause: &str) {
    let mut parts = [""; 5];
    parts[part] = text;
    let message = refusal(parts);
    assert_has(&message, &format!("test.gdml: line {}: ", part + 2));
    assert_has(&message, cause);
}

#[test]
fn faults_have_their_line_and_cause() {
    #[rustfmt::skip]
    let cases = [
        (DEFINES, "<constant name='a' value='1,5'/>", "an operator is expected at ',5'"),
        (DEFINES, "<constant name='a' value='2mm'/>", "'2mm' is no number"),
        (DEFINES, "<constant name='a' value='1/0'/>", "1 / 0 is not finite"),
        (DEFINES, "<constant name='a' value='floor(1)'/>", "no function 'floor'"),
        (DEFINES, "<constant name='i' value='1'/>", "defined already"),
        (DEFINES, "<constant name='cm' value='1'/>", "the name of a unit"),
        (DEFINES, "<matrix name='a' coldim='2' values='1 2 3'/>", "3 values fill no rows of 2"),
        (DEFINES, "<position name='a' x='1' unit='deg'/>", "'deg' is no unit of the kind of mm cm"),
        (DEFINES, "<position name='a' x='1' units='cm'/>", "'units' is not known; spell it 'unit'"),
        (DEFINES, "<position name='a' x='1' x='2'/>", "bad XML"),
        (DEFINES, "&nothing;", "the entity 'nothing' is not declared"),
        (MATERIALS, "<material name='a'><fraction ref='b' n='1'/></material>", "no material named 'b'"),
        (MATERIALS, "<element name='a' Z='0'><atom value='1'/></element>", "Z is 0"),
        (SOLIDS, "<ball name='a'/>", "<ball> 'a': this element is not supported"),
        (SOLIDS, "<orb name='a' radius='1'/>", "the outer radius is 0"),
        (SOLIDS, "<orb name='a' r='1' lunit='deg'/>", "'deg' is no unit"),
        (SOLIDS, "<tube name='a' rMin='1' rmax='2' z='1' deltaphi='1'/>", "spell it 'rmin'"),
        (DEFINES, "<position name='a' Z='1'/>", "spell it 'z'"),
        (SOLIDS, "<twistedbox name='a' x='1' y='1' z='1' PhiTwist='2'/>", "its twist is 2"),
        (SOLIDS, "<twistedtrap name='a' x1='1' x2='2' x3='2' x4='1' y1='1' y2='1' z='1'/>", "parallel"),
        (SOLIDS, "<twistedtubs name='a' endouterrad='1' phi='1'/>", "must be positive"),
        (CONTENT, "<physvol><volumeref ref='Cube'/><place x='1'/></physvol>", "<place>: this element is not"),
        (CONTENT, "<group><physvol/></group>", "its <physvol> would be lost"),
        (CONTENT, "<physVol><volumeref ref='Cube'/></physVol>", "spell it <physvol>"),
        (SOLIDS, "<tube name='a' rmin='2' rmax='1' z='1' deltaphi='1'/>", "<tube> 'a': "),
        (SOLIDS, "<union name='a'><first ref='cube'/><second ref='a'/></union>", "no solid named 'a'"),
        (SOLIDS, "<opticalsurface name='a' finish='shiny'/>", "its finish is 'shiny'"),
        (VOLUMES, "<volume name='a'><solidref ref='cube'/></volume>", "<materialref> is missing"),
        (CONTENT, "<physvol><volumeref ref='Hall'/></physvol>", "no volume named 'Hall'"),
        (CONTENT, "<physvol><volumeref ref='Cube'/><scale x='2'/></physvol>", "must be 1 or -1"),
        (CONTENT, "<physvol copynumber='1.5'><volumeref ref='Cube'/></physvol>", "1.5 is no 32-bit"),
        (CONTENT, "<loop for='i' to='3' step='0'/>", "steps of 0 never lead from 0 to 3"),
        (CONTENT, "<loop for='j' to='3' step='1'/>", "no <variable> named 'j'"),
        (CONTENT, "<divisionvol axis='kPhi' number='2'><volumeref ref='Cube'/></divisionvol>", "cannot be divided"),
        (CONTENT, "<divisionvol axis='kXAxis' number='2' width='50'><volumeref ref='Cube'/></divisionvol>", "do not fit"),
    ];
    for (part, text, cause) in cases {
        assert_refused(part, text, cause);
    }
}

#[test]
fn limits_hold() {
    let chain = |turns: usize, body: &str| {
        format!("<loop for='i' from='1' to='{turns}' step='1'>{body}</loop>")
    };
    let union = |second: &str| {
        format!("<union name='s[i+1]'><first ref='s[i]'/><second ref='{second}'/></union>")
    };
    let solids =
        |turns, second| "<orb name='s_0' r='1'/>".to_owned() + &chain(turns, &union(second));
    let scaled = "<scaledSolid name='s[i+1]'><solidref ref='s[i]'/></scaledSolid>";
    let inner = "<physvol><volumeref ref='v[i]'/></physvol>";
    let volumes =
        |turns, body: String| format!("<volume name='v_0'>{CUBE}</volume>{}", chain(turns, &body));
    let slices = "<divisionvol axis='kXAxis' width='1e-9'><volumeref ref='Cube'/></divisionvol>";
    for (part, text, limit) in [
        (
            DEFINES,
            format!("<constant name='a' value='{}'/>", "-(".repeat(100_000)),
            "levels in an expression",
        ),
        (CONTENT, "<auxiliary>".repeat(100_000), "levels of elements"),
        (CONTENT, chain(2_000_000_000, ""), "turns of a loop"),
        (CONTENT, chain(10_000, &chain(10_000, "")), "turns of a loop"),
        (CONTENT, chain(1_000_000, &"<auxiliary/>".repeat(100)), "elements that loops"),
        (CONTENT, chain(1_000_000, &format!("<auxiliary auxtype='{:9999}'/>", "")), "bytes"),
        (CONTENT, slices.into(), "placements"),
        (SOLIDS, "<orb name='s_0' r='1'/>".to_owned() + &chain(3000, scaled), "scaled solids"),
        (SOLIDS, solids(40, "s[i]"), "parts in one solid"),
        (
            VOLUMES,
            volumes(999, format!("<volume name='v[i+1]'>{CUBE}{inner}</volume>")),
            "levels of volumes",
        ),
        (
            VOLUMES,
            volumes(40, format!("<assembly name='v[i+1]'>{inner}{inner}</assembly>")),
            "placements",
        ),
    ] {
        assert_refused(part, &text, "over the limit of");
        assert_refused(part, &text, limit);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_file_is_refused_or_gives_a_sound_world(
        file in 0..FILES.len(),
        edits in prop::collection::vec((0..8, any::<[Index; 2]>()), 1..4),
    ) {
        const VALUES: [&str; 10] = ["0", "-1", "1e-300", "1e308", "-2147483648", "", "é[", "7", "&", "1e30"];
        // Every other piece is an attribute's value.
        let mut pieces: Vec<&str> = FILES[file][0].split('"').collect();
        for (kind, [at, with]) in edits {
            let value = at.index(pieces.len() / 2) * 2 + 1;
            match kind {
                0 => pieces[value - 1] = pieces[with.index(pieces.len() / 2) * 2],
                1 | 2 => pieces[value] = pieces[with.index(pieces.len() / 2) * 2 + 1],
                _ => pieces[value] = *with.get(&VALUES),
            }
        }
        match gdml::parse(&pieces.join("\""), "test.gdml") {
            Ok(world) => {
                prop_assert_eq!(world.check(), Ok(()));
                prop_assert!(world.volumes.iter().all(|volume| volume.solid.check().is_ok()));
            }
            Err(error) => prop_assert!(error.place.is_some(), "{error}"),
        }
    }
}
