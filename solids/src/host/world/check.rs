//! Checks a world that was built in code.

use super::{PlacementId, World};

/// A fault in a world's links or frames.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
#[non_exhaustive]
pub struct WorldError {
    /// Such as `volume 'Tank'`.
    pub place: String,
    /// What is wrong there.
    pub cause: String,
}

impl World {
    /// Checks that every link leads somewhere, that no volume lies within itself, and that every
    /// frame is rigid. Solids have a check of their own.
    pub fn check(&self) -> Result<(), WorldError> {
        let fault = |place: String| move |cause| WorldError { place, cause };
        link("volume", self.top, &self.volumes).map_err(fault("the top".into()))?;
        for (index, volume) in self.volumes.iter().enumerate() {
            self.check_volume(index).map_err(fault(format!("volume '{}'", volume.name)))?;
        }
        for (index, border) in self.borders.iter().enumerate() {
            (link("surface", border.surface, &self.surfaces))
                .and_then(|()| self.check_placement(border.from))
                .and_then(|()| self.check_placement(border.to))
                .map_err(|cause| fault(format!("border {index}"))(cause))?;
        }
        self.daughters_first().map(drop)
    }

    /// The indices of all volumes, each after those that it holds. Fails if one lies within itself.
    ///
    /// # Panics
    /// If a placement names no volume, which [`World::check`] reports.
    #[doc(hidden)]
    pub fn daughters_first(&self) -> Result<Vec<usize>, WorldError> {
        let count = self.volumes.len();
        let (mut order, mut entered, mut done) =
            (Vec::new(), vec![false; count], vec![false; count]);
        for root in 0..count {
            let mut path = vec![(root, 0)];
            while let Some((volume, next)) = path.pop().filter(|step| !done[step.0]) {
                entered[volume] = true;
                let Some(daughter) = self.volumes[volume].daughters.get(next) else {
                    done[volume] = true;
                    order.push(volume);
                    continue;
                };
                path.push((volume, next + 1));
                if !entered[daughter.volume] {
                    path.push((daughter.volume, 0));
                } else if !done[daughter.volume] {
                    let place = format!("volume '{}'", self.volumes[daughter.volume].name);
                    return Err(WorldError { place, cause: "it lies within itself".into() });
                }
            }
        }
        Ok(order)
    }

    fn check_volume(&self, index: usize) -> Result<(), String> {
        let volume = &self.volumes[index];
        link("substance", volume.substance, &self.substances)?;
        volume.skin.map_or(Ok(()), |skin| link("surface", skin, &self.surfaces))?;
        for daughter in &volume.daughters {
            let fault = |cause: &str| format!("placement '{}': {cause}", daughter.name);
            link("volume", daughter.volume, &self.volumes).map_err(|cause| fault(&cause))?;
            if !daughter.frame.is_rigid() {
                return Err(fault("its frame must be finite, with orthonormal axes"));
            }
        }
        Ok(())
    }

    fn check_placement(&self, placement: PlacementId) -> Result<(), String> {
        let PlacementId::Daughter { mother, index } = placement else { return Ok(()) };
        link("volume", mother, &self.volumes)?;
        link("daughter", index, &self.volumes[mother].daughters)
    }
}

fn link<T>(kind: &str, index: usize, list: &[T]) -> Result<(), String> {
    match list.get(index) {
        Some(_) => Ok(()),
        None => Err(format!("it names {kind} {index}, but there are only {}", list.len())),
    }
}
