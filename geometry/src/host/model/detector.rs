//! A whole detector, unchecked and checked.

use super::{Enclosure, GeometryError, Surface, Volume, check};

/// A detector that may still change and is not yet checked.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DetectorBuilder {
    /// For people.
    pub name: String,
    /// Portals name their neighbours by their places here.
    pub volumes: Vec<Volume>,
    /// Whether [`build`](Self::build) lets through a gap between walls that it would refuse, so
    /// that a check of the geometry can measure it. Tracks may be lost in such a gap.
    pub allow_gaps: bool,
}

impl DetectorBuilder {
    /// A detector with no volumes yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Adds a volume, and returns its index.
    pub fn add(&mut self, volume: Volume) -> u32 {
        self.volumes.push(volume);
        self.volumes.len() as u32 - 1
    }

    /// Checks every shape, transform, link and material, and that each volume's portals enclose it.
    pub fn build(self) -> Result<Detector, GeometryError> {
        check::volumes(&self.volumes)?;
        let enclosures = Enclosure::of_all(&self.volumes, self.allow_gaps)?;
        let mut first_surfaces = vec![0];
        for volume in &self.volumes {
            first_surfaces
                .push(first_surfaces[first_surfaces.len() - 1] + volume.surfaces.len() as u32);
        }
        Ok(Detector { parts: self, enclosures, first_surfaces })
    }
}

/// A checked detector. Its surfaces are numbered through the volumes in order, as in detray.
#[derive(Clone, Debug, PartialEq)]
pub struct Detector {
    parts: DetectorBuilder,
    enclosures: Vec<Enclosure>,
    /// The index of each volume's first surface, then the number of surfaces.
    first_surfaces: Vec<u32>,
}

impl Detector {
    /// The name.
    pub fn name(&self) -> &str {
        &self.parts.name
    }

    /// The volumes.
    pub fn volumes(&self) -> &[Volume] {
        &self.parts.volumes
    }

    /// The form that each volume's portals give it.
    pub fn enclosures(&self) -> &[Enclosure] {
        &self.enclosures
    }

    /// The number of surfaces in all volumes.
    pub fn surface_count(&self) -> u32 {
        self.first_surfaces[self.volumes().len()]
    }

    /// Every surface in the order of their indices, each with its volume's index.
    pub fn surfaces(&self) -> impl Iterator<Item = (u32, &Surface)> + Clone {
        (0..)
            .zip(self.volumes())
            .flat_map(|(index, volume)| volume.surfaces.iter().map(move |surface| (index, surface)))
    }

    /// The surface with this index.
    pub fn surface(&self, index: u32) -> Option<&Surface> {
        self.place_of(index).map(|(volume, place)| &self.volumes()[volume].surfaces[place])
    }

    /// The volume that holds the surface with this index, and the surface's place in it.
    pub fn place_of(&self, index: u32) -> Option<(usize, usize)> {
        let volume = self.first_surfaces.partition_point(|&first| first <= index) - 1;
        (volume < self.volumes().len())
            .then(|| (volume, (index - self.first_surfaces[volume]) as usize))
    }

    /// The index of the surface at `place` in `volume`. Panics if there is no such volume.
    pub fn surface_index(&self, volume: usize, place: usize) -> u32 {
        self.first_surfaces[volume] + place as u32
    }

    /// Opens the detector for changes.
    pub fn into_builder(self) -> DetectorBuilder {
        self.parts
    }
}
