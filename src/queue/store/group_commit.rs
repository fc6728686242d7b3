//! Group commit: one handle for many threads, whose waiting callers share a commit.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread::{self, JoinHandle};

use super::executor::{Query, sql};
use super::transaction::Commit;
use crate::{Error, ErrorCode, Queue, Result};

sql! {
    unlisted:
    BEGIN_CALL = "begin_call", "One caller's share of the commit starts here.", "SAVEPOINT call";
    UNDO_CALL = "undo_call", "Take back that caller's share alone.", "ROLLBACK TO call";
    END_CALL = "end_call", "The next caller may go.", "RELEASE call";
}

/// A queue that many threads use at once, with group commit. Clones share the same queue.
///
/// Callers that are waiting share a commit, and so one sync of the disk. A single thread is
/// better served by [`Queue`] itself.
///
/// ```
/// use spillgate::{Admission, NewTask, Queue, Settings, SharedQueue};
///
/// # fn main() -> spillgate::Result<()> {
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("jobs.sqlite");
/// let shared = SharedQueue::new(Queue::create(path, &Settings::default())?)?;
/// std::thread::scope(|threads| {
///     for name in ["ada", "grace", "edsger"] {
///         let shared = &shared;
///         threads.spawn(move || {
///             let reply = shared.call(move |queue| queue.admit(&NewTask::new(name, "shop", "Hi")));
///             assert!(matches!(reply, Ok(Admission::Accepted { .. })));
///         });
///     }
/// });
/// assert_eq!(shared.call(Queue::snapshot)?.intents, 3);
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct SharedQueue {
    // Dropped first, since the writer ends once the last sender is gone.
    calls: Sender<Submission>,
    writer: Arc<Writer>,
}

/// One caller's closure, which returns whether to keep its changes.
type Operations = Box<dyn FnOnce(&mut Queue) -> bool + Send>;

struct Submission {
    operations: Operations,
    committed: SyncSender<Result<()>>,
}

impl SharedQueue {
    /// Moves `queue` to a new thread, and fails if the system cannot start one. Dropping the last
    /// handle closes the file.
    pub fn new(queue: Queue) -> Result<Self> {
        let (calls, inbox) = mpsc::channel();
        let thread = thread::Builder::new()
            .name("spillgate".into())
            .spawn(move || serve(queue, &inbox))
            .map_err(|error| {
                Error::new(ErrorCode::Storage, format!("cannot start the queue's thread: {error}"))
            })?;
        Ok(Self { calls, writer: Arc::new(Writer(Some(thread))) })
    }

    /// Runs one or more operations as [`Queue::together`] does, and returns after their commit.
    ///
    /// They run under the write lock while other callers wait, so do no slow work inside. For a
    /// long read, such as `audit`, open another [`Queue`].
    ///
    /// If `operations` returns an error, none of them happened, and no other caller is affected. If
    /// the storage fails, every caller in that commit gets the error.
    ///
    /// # Panics
    /// A panic in `operations` undoes them, and carries on in the calling thread alone.
    pub fn call<T: Send + 'static>(
        &self,
        operations: impl FnOnce(&mut Queue) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if self.writer.is_this_thread() {
            return Err(Error::invalid("`call` cannot be nested: use the queue that it passes in"));
        }
        let (keep_outcome, outcome) = mpsc::sync_channel(1);
        let operations = Box::new(move |queue: &mut Queue| {
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| operations(queue)));
            let succeeded = matches!(outcome, Ok(Ok(_)));
            keep_outcome.send(outcome).is_ok() && succeeded
        });
        let (committed, commit) = mpsc::sync_channel(1);
        self.calls.send(Submission { operations, committed }).map_err(|_| writer_gone())?;
        let commit = commit.recv().map_err(|_| writer_gone())?;
        match outcome.try_recv() {
            Ok(Ok(reply)) => commit.and(reply),
            Ok(Err(panic)) => panic::resume_unwind(panic),
            Err(_) => commit.and(Err(writer_gone())),
        }
    }
}

fn writer_gone() -> Error {
    Error::new(ErrorCode::Storage, "the queue's thread has stopped")
}

fn serve(mut queue: Queue, inbox: &Receiver<Submission>) {
    while let Ok(first) = inbox.recv() {
        let mut callers = vec![first.committed];
        // Each caller blocks until the commit, so there are no more calls in it than threads.
        let commit = queue.together(|queue| {
            all_or_nothing(queue, first.operations)?;
            inbox.try_iter().try_for_each(|call| {
                callers.push(call.committed);
                all_or_nothing(queue, call.operations)
            })
        });
        // Fail the queued callers too. They waited for the same lock, and would each wait again.
        if commit.as_ref().is_err_and(|error| error.code == ErrorCode::Busy) {
            callers.extend(inbox.try_iter().map(|call| call.committed));
        }
        for caller in callers {
            let _ = caller.send(commit.clone());
        }
    }
}

/// Runs one caller's operations in a savepoint. It fails only if the whole commit is lost.
fn all_or_nothing(queue: &mut Queue, operations: Operations) -> Result<()> {
    queue.executor.execute(BEGIN_CALL, &[])?;
    let keep = operations(queue);
    queue.next_tick = None;
    if let Commit::Spoiled(error) = &queue.commit {
        return Err(error.clone());
    }
    if !keep {
        queue.executor.execute(UNDO_CALL, &[])?;
    }
    queue.executor.execute(END_CALL, &[]).map(drop)
}

struct Writer(Option<JoinHandle<()>>);

impl Writer {
    fn is_this_thread(&self) -> bool {
        self.0.as_ref().is_some_and(|writer| writer.thread().id() == thread::current().id())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if !self.is_this_thread() {
            let _ = self.0.take().map(JoinHandle::join);
        }
    }
}
