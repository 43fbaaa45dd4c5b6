//! Runs a job on its own threads, while its observer stays on the caller's.

use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::Result;
use navray_device::Threads;
use navray_io::files::Trace;

use crate::observer::Observer;

enum Call {
    Begin(&'static str, Option<u64>),
    Advance(u64),
    Warn(String),
}

/// A channel fails only if the observer has panicked, which the next `advance` finds.
struct Relay {
    calls: Sender<Call>,
    answers: Receiver<Result<()>>,
}

impl Observer for Relay {
    fn begin(&mut self, items: &'static str, total: Option<u64>) {
        let _ = self.calls.send(Call::Begin(items, total));
    }

    fn advance(&mut self, items: u64) -> Result<()> {
        let _ = self.calls.send(Call::Advance(items));
        self.answers.recv()?
    }

    fn warn(&mut self, warning: &str) {
        let _ = self.calls.send(Call::Warn(warning.into()));
    }
}

/// Python sees a Ctrl-C only on its main thread, and an observer need not be `Send`.
pub fn run<T: Send>(
    threads: &Threads,
    observer: &mut dyn Observer,
    work: impl FnOnce(&mut dyn Observer) -> Result<T> + Send,
) -> Result<T> {
    let ((calls, received), (answer, answers)) = (mpsc::channel(), mpsc::channel());
    let serve = move || {
        for call in received {
            match call {
                Call::Begin(items, total) => observer.begin(items, total),
                Call::Advance(items) => drop(answer.send(observer.advance(items))),
                Call::Warn(warning) => observer.warn(&warning),
            }
        }
    };
    let trace = Trace::current();
    threads.run_while(move || trace.follow(|| work(&mut Relay { calls, answers })), serve)?
}
