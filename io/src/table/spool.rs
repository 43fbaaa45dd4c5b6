//! Hands a table's bytes to the system while the next rows are made.

use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use crate::files::{FileError, Output};
use crate::spare::Spare;

/// A smaller table is not worth a thread.
const THREAD_BYTES: usize = 4 << 20;
/// How many calls' blocks may wait, which bounds the memory if the disk or the pipe is slow.
const QUEUE_LEN: usize = 2;

type Blocks = Vec<Vec<u8>>;
/// The output, unless writing to it has failed.
type Written = Result<Output, FileError>;

/// An [`Output`] that gets a thread of its own once it is large, unless the job has just one. A
/// write blocks, so it would hold up whichever of the job's loops its thread was also part of. More
/// threads would gain nothing, since ext4 and XFS lock the whole file for a write.
#[derive(Debug)]
pub struct Spool {
    /// Only until the thread takes it. A failure stays.
    output: Option<Written>,
    thread: Option<(SyncSender<Blocks>, JoinHandle<Written>)>,
    bytes: usize,
    /// Empty blocks.
    pub spare: Arc<Spare<Vec<u8>>>,
}

fn write(mut output: Output, blocks: Blocks, spare: &Spare<Vec<u8>>) -> Written {
    output.append_all(&blocks)?;
    for mut block in blocks {
        block.clear();
        spare.give_back(block);
    }
    Ok(output)
}

impl Spool {
    pub fn new(output: Output) -> Self {
        Self { output: Some(Ok(output)), thread: None, bytes: 0, spare: Arc::default() }
    }

    /// Appends blocks that came from `spare`. A later call may report the failure to write them.
    pub fn append(&mut self, blocks: Blocks) -> Result<(), FileError> {
        self.bytes += blocks.iter().map(Vec::len).sum::<usize>();
        // Compression takes the job's own threads.
        let deserves_thread = |output: &Output| {
            self.bytes > THREAD_BYTES && !output.is_compressed() && rayon::current_num_threads() > 1
        };
        if let Some(Ok(output)) = self.output.take_if(|it| it.as_ref().is_ok_and(deserves_thread)) {
            self.start_thread(output);
        }
        let outcome = match &self.thread {
            Some((queue, _)) => match queue.send(blocks) {
                Ok(()) => return Ok(()),
                Err(_) => self.take_output(),
            },
            None => self.take_output().and_then(|output| write(output, blocks, &self.spare)),
        };
        self.output.insert(outcome).as_ref().map(drop).map_err(FileError::clone)
    }

    fn start_thread(&mut self, output: Output) {
        let ((queue, queued), spare) = (mpsc::sync_channel(QUEUE_LEN), self.spare.clone());
        let path = output.path().to_owned();
        let work = move || queued.iter().try_fold(output, |to, blocks| write(to, blocks, &spare));
        match thread::Builder::new().name("navray-output".into()).spawn(work) {
            Ok(thread) => self.thread = Some((queue, thread)),
            Err(cause) => self.output = Some(Err(FileError::caused_by(&path, cause))),
        }
    }

    /// The output, once all blocks are in it.
    pub fn take_output(&mut self) -> Written {
        let Some((queue, thread)) = self.thread.take() else {
            return self.output.take().expect("the output is here unless the thread has it");
        };
        drop(queue);
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Drop for Spool {
    /// An unfinished file must be gone when its writer is.
    fn drop(&mut self) {
        if self.thread.is_some() {
            let _ = self.take_output();
        }
    }
}
