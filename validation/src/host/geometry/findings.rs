//! What a check of geometry finds.

use std::collections::BTreeMap;
use std::fmt;

use navray_core::algebra::{Vector3, perp};

/// What is wrong at one place. Volumes are given by their indices, and `None` is the outside of the
/// world. Each kind says what its finding's size is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Defect {
    /// A portal leads elsewhere than to what is behind it. The size is its mask's width.
    WrongLink {
        /// Where it leads.
        target: Option<u32>,
        /// What is behind it.
        behind: Option<u32>,
    },
    /// The portal that faces this one does not lead back. The size is this mask's width.
    OneWay {
        /// The volume behind this portal.
        target: u32,
        /// The index of the portal that faces it.
        facing: u32,
    },
    /// A portal and the one that leads back are not in one place. The size is their distance.
    Unpaired {
        /// Where it leads.
        target: u32,
        /// The index of the nearest portal that leads back.
        partner: u32,
    },
    /// A portal's edge meets no other portal of its volume. The size is the distance to the nearest.
    Gap,
    /// Two volumes share space. The size is how deep one reaches into the other.
    Overlap {
        /// The other volume.
        other: u32,
    },
    /// Part of a surface, or of a wire itself, is in no volume, so that its hits are lost. The size
    /// is that part's distance from the surface's own volume.
    OutsideWorld,
    /// No part of a surface is in its own volume. The size is the distance to that volume.
    Misplaced {
        /// The volume that it is in.
        host: u32,
    },
    /// A sensitive surface is in no bin of its volume's stored grids. navray does not search those,
    /// but detray would never find the surface. The size is 0.
    Unlisted,
    /// A warning: a surface reaches this far into another volume. navray finds its hits there too.
    Protrusion {
        /// The volume that holds the farthest point.
        host: u32,
    },
    /// A warning: the cell around a wire reaches this far out of the world, but the wire does not.
    CellOutsideWorld,
    /// A warning: a portal runs on this far beyond its volume, and bounds no other there. navray ignores that part.
    Overhang {
        /// The index of the portal at which the volume ends.
        past: u32,
    },
    /// A warning: a portal leads out of the world, but a volume lies this far ahead of it.
    EarlyExit {
        /// That volume.
        ahead: u32,
    },
}

impl Defect {
    /// Whether it can mislead tracks or lose hits, or cannot be meant. Otherwise it is a warning.
    pub fn is_fault(self) -> bool {
        use Defect::{CellOutsideWorld, EarlyExit, Overhang, Protrusion};
        !matches!(self, Protrusion { .. } | CellOutsideWorld | Overhang { .. } | EarlyExit { .. })
    }

    /// The name in summaries.
    pub fn name(self) -> &'static str {
        match self {
            Self::WrongLink { .. } => "wrong link",
            Self::OneWay { .. } => "one-way link",
            Self::Unpaired { .. } => "unpaired portal",
            Self::Gap => "gap",
            Self::Overlap { .. } => "overlap",
            Self::OutsideWorld => "outside the world",
            Self::Misplaced { .. } => "misplaced surface",
            Self::Unlisted => "unlisted surface",
            Self::Protrusion { .. } => "protrusion",
            Self::CellOutsideWorld => "cell outside the world",
            Self::Overhang { .. } => "overhanging portal",
            Self::EarlyExit { .. } => "early exit",
        }
    }
}

/// One defect at its worst point. It prints as a line for people.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong.
    pub defect: Defect,
    /// The volume's index.
    pub volume: u32,
    /// The volume's name.
    pub volume_name: String,
    /// The surface's index in the detector. For an overlap, it is a portal near the place.
    pub surface: u32,
    /// The surface's place in its volume, as in a file.
    pub place: usize,
    /// Global, in mm.
    pub position: Vector3<f64>,
    /// In mm; see [`Defect`].
    pub size: f64,
}

impl Finding {
    /// What is wrong, as a phrase that leaves out the place.
    pub fn explanation(&self) -> String {
        let size = Millimetres(self.size);
        match self.defect {
            Defect::WrongLink { target, behind } => format!(
                "a mask {size} wide leads {}, but {} is behind it",
                target.map_or("out of the world".into(), |target| format!("to volume {target}")),
                behind.map_or("no volume".into(), |behind| format!("volume {behind}")),
            ),
            Defect::OneWay { target, facing } => format!(
                "a mask {size} wide leads to volume {target}, whose portal {facing} does not lead back"
            ),
            Defect::Unpaired { target, partner } => {
                format!("it leads to volume {target}, whose portal back, {partner}, is {size} away")
            }
            Defect::Gap => format!("its edge is {size} from the volume's other portals"),
            Defect::Overlap { other } => format!("the volume overlaps volume {other} by {size}"),
            Defect::OutsideWorld => format!("it sticks out by {size}, into no volume"),
            Defect::Misplaced { host } => {
                format!("all of it is outside its volume, {size} away in volume {host}")
            }
            Defect::Unlisted => "no bin of its volume's stored grid lists it".into(),
            Defect::Protrusion { host } => format!("it sticks out by {size}, into volume {host}"),
            Defect::CellOutsideWorld => format!("its cell sticks out by {size}, into no volume"),
            Defect::Overhang { past } => format!("it runs on for {size} past portal {past}"),
            Defect::EarlyExit { ahead } => {
                format!("it leads out of the world, but volume {ahead} lies {size} ahead")
            }
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { volume, volume_name, surface, place, position, .. } = self;
        // Adding zero turns -0 into 0.
        let [x, y, z] = position.map(|value| (value * 1e3).round() / 1e3 + 0.0).into();
        write!(
            out,
            "{}: surface {surface} (volumes[{volume}].surfaces[{place}], in {volume_name:?}) at \
             ({x}, {y}, {z}), r = {:.3}: {}",
            self.defect.name(),
            perp(*position),
            self.explanation()
        )
    }
}

/// A length with three or four digits.
struct Millimetres(f64);

impl fmt::Display for Millimetres {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = (2.0 - (1.001 * self.0).log10().floor()).clamp(0.0, 9.0) as usize;
        write!(out, "{:.decimals$} mm", self.0)
    }
}

/// The findings of one kind in one volume.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FindingGroup<'a> {
    /// The largest.
    pub worst: &'a Finding,
    /// How many there are.
    pub count: usize,
}

/// The result of [`validate_geometry`](crate::validate_geometry).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GeometryReport {
    /// What fails the check, with the likely causes of other findings first.
    pub faults: Vec<Finding>,
    /// What navray copes with, but a person should see.
    pub warnings: Vec<Finding>,
    /// The tolerance of the check, in mm.
    pub tolerance: f64,
}

impl GeometryReport {
    /// Whether there is no fault.
    pub fn passed(&self) -> bool {
        self.faults.is_empty()
    }

    /// Sums up `findings` by kind and volume, since a layer's modules tend to share one mistake.
    pub fn groups(findings: &[Finding]) -> Vec<FindingGroup<'_>> {
        let (mut groups, mut places) = (Vec::new(), BTreeMap::new());
        for finding in findings {
            let place =
                *places.entry((finding.defect.name(), finding.volume)).or_insert_with(|| {
                    groups.push(FindingGroup { worst: finding, count: 0 });
                    groups.len() - 1
                });
            let group = &mut groups[place];
            group.count += 1;
            if finding.size > group.worst.size {
                group.worst = finding;
            }
        }
        groups
    }
}
