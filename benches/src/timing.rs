//! Times warm work, as the median of several runs.

use std::time::{Duration, Instant};

use navray_device::{Device, DeviceError};

/// How often to repeat a measurement. One more run comes first and is not counted: it loads the
/// kernel and fills the caches and the memory pool.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Timing {
    /// The runs that are always made; at least 1.
    pub min_runs: usize,
    /// The most runs.
    pub max_runs: usize,
    /// No run beyond `min_runs` starts after this time.
    pub budget: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        Self { min_runs: 3, max_runs: 101, budget: Duration::from_millis(500) }
    }
}

impl Timing {
    /// One run after the warm-up.
    pub const QUICK: Self = Self { min_runs: 1, max_runs: 1, budget: Duration::ZERO };

    /// The median time that the device takes over what `work` queues, by its own clock.
    pub fn on_device(
        &self,
        device: &Device,
        mut work: impl FnMut() -> Result<(), DeviceError>,
    ) -> Result<Duration, DeviceError> {
        self.median(|| device.time(&mut work))
    }

    /// The median time until `work` returns, by the host's clock.
    pub fn on_host<E>(&self, mut work: impl FnMut() -> Result<(), E>) -> Result<Duration, E> {
        self.median(|| {
            let start = Instant::now();
            work().map(|()| start.elapsed())
        })
    }

    /// The median of the times that `run` gives.
    pub fn median<E>(&self, mut run: impl FnMut() -> Result<Duration, E>) -> Result<Duration, E> {
        run()?;
        let start = Instant::now();
        let mut times = vec![run()?];
        while times.len() < self.min_runs
            || times.len() < self.max_runs && start.elapsed() < self.budget
        {
            times.push(run()?);
        }
        times.sort();
        Ok(times[times.len() / 2])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_leaves_out_the_first_run() {
        let mut times = [900, 7, 1, 3].into_iter().map(Duration::from_secs);
        let timing = Timing { min_runs: 3, max_runs: 3, budget: Duration::ZERO };
        assert_eq!(timing.median(|| times.next().ok_or(())), Ok(Duration::from_secs(3)));
    }
}
