//! The threads that do a device's work on the host.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::host::error::{Cause, DeviceError};
use crate::host::process::ProcessBound;

/// As much as a main thread has, whose work these take over.
const STACK_BYTES: usize = 8 << 20;

/// A fixed number of threads. Clones share them.
///
/// Parallel loops outside kernels, such as those that make tracks and format tables, take rayon's
/// current pool. Within [`run`](Self::run) that is this one. Elsewhere it is the global one, which
/// has a thread for each core and does not survive a fork.
#[derive(Clone)]
pub struct Threads(Arc<ProcessBound<Pools>>);

struct Pools {
    all: ThreadPool,
    /// Held by the one caller whose whole work is in `all`. A waiting thread takes up other work of
    /// its pool, so a second caller's could hold up the first's, or wait for a lock that it holds.
    turn: Mutex<()>,
    /// Of one thread each, to stand in for the other callers.
    spare: Mutex<Vec<ThreadPool>>,
}

fn start(threads: usize) -> Result<ThreadPool, DeviceError> {
    let asked = std::env::var("RUST_MIN_STACK").ok().and_then(|bytes| bytes.parse().ok());
    let builder = ThreadPoolBuilder::new().stack_size(STACK_BYTES.max(asked.unwrap_or(0)));
    (builder.num_threads(threads).build())
        .map_err(|cause| DeviceError::Threads { threads, cause: Cause::new(cause) })
}

impl Threads {
    /// A count of 0 asks for one thread a core.
    pub fn new(threads: usize) -> Result<Self, DeviceError> {
        let pools = Pools { all: start(threads)?, turn: Mutex::default(), spare: Mutex::default() };
        Ok(Self(Arc::new(pools.into())))
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.0.peek().all.current_num_threads()
    }

    /// For one parallel loop that takes no lock.
    pub(crate) fn pool(&self) -> Result<&ThreadPool, DeviceError> {
        Ok(&self.0.get()?.all)
    }

    /// Does `work` on these threads, and waits for it. A caller that finds them taken gets one
    /// thread in place of its own, and shares the others for its kernels.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, DeviceError> {
        self.run_while(work, || ())
    }

    /// As [`run`](Self::run), while the calling thread does `watch`, such as looking for a Ctrl-C.
    pub fn run_while<T: Send>(
        &self,
        work: impl FnOnce() -> T + Send,
        watch: impl FnOnce(),
    ) -> Result<T, DeviceError> {
        let mut result = None;
        self.spawn(Box::new(|| result = Some(work())), Box::new(watch))?;
        Ok(result.expect("a scope waits for its work"))
    }

    /// Not generic, so that rayon's scope is compiled once.
    fn spawn(
        &self,
        work: Box<dyn FnOnce() + Send + '_>,
        watch: Box<dyn FnOnce() + '_>,
    ) -> Result<(), DeviceError> {
        let Pools { all, turn, spare } = self.0.get()?;
        let within = |pool: &ThreadPool| {
            pool.in_place_scope(|scope| {
                scope.spawn(|_| work());
                watch();
            });
        };
        let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
        turn.clear_poison();
        if let Ok(_turn) = turn.try_lock() {
            within(all);
        } else {
            let idle = spare().pop();
            let own = idle.map_or_else(|| start(1), Ok)?;
            within(&own);
            spare().push(own);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_caller_has_all_threads_and_a_second_has_one() {
        let (threads, mut second) = (Threads::new(3).unwrap(), Ok(0));
        let beside = || second = threads.run(rayon::current_num_threads);
        assert_eq!((threads.run_while(rayon::current_num_threads, beside), second), (Ok(3), Ok(1)));
        assert_eq!(threads.run(rayon::current_num_threads), Ok(3));
    }
}
