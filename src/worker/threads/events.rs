//! Events for an observer, which runs on a thread of its own so that it never delays a heartbeat.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use crate::read::Outlook;
use crate::worker::Report;
use crate::worker::{Ended, Tally};
use crate::{Error, Token};

/// With this many events waiting for the observer, the worker starts no more tasks. So memory
/// stays bounded, and no event about an attempt is dropped.
const MOST_WAITING: usize = 256;

/// Something that a worker tells its observer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// An attempt has ended, and that is committed.
    Ended(&'a Ended),
    /// Nothing is claimed for this long, after a `retry_after` or between probes.
    Paused(Duration),
    /// Too many tasks in a row have failed, so they go out one at a time until one succeeds.
    Probing,
    /// A task has got through, and the worker runs at full concurrency again.
    Recovered,
    /// This many finished tasks were purged.
    Purged(u64),
    /// The worker was told to stop, and claims nothing more.
    Stopping {
        /// Whether it was told twice, and so stops the running work too.
        stops_work: bool,
    },
    /// The database is busy or failing. The worker tries again.
    Trouble(&'a Error),
    /// The worker is giving up on the database, and could not store this attempt's report.
    Unrecorded(&'a Token, &'a Report),
    /// The worker's progress, sent many times a second even if nothing has changed.
    Progress {
        /// The counts so far.
        tally: &'a Tally,
        /// The number of attempts that are running.
        running: usize,
        /// The queue's time, next due task and usage.
        outlook: &'a Outlook,
    },
}

/// An event that owns its data, on its way to the observer.
pub(super) enum Message {
    /// The attempts of one round travel together, so that the observer wakes only once for them.
    Ended(Vec<Ended>),
    Trouble(Error),
    Unrecorded(Token, Box<Report>),
    Progress(Box<Tally>, usize, Outlook),
    Plain(Event<'static>),
}

/// The sending end of the event channel. Without an observer it drops every event.
#[derive(Default)]
pub(super) struct Outbox<'a>(Option<(Sender<Message>, &'a AtomicUsize)>);

/// The receiving end of the event channel.
pub(super) struct Inbox<'a>(Receiver<Message>, &'a AtomicUsize);

/// Makes the event channel. `waiting` counts the events that were sent and not yet observed.
pub(super) fn channel(waiting: &AtomicUsize) -> (Outbox<'_>, Inbox<'_>) {
    let (sender, receiver) = mpsc::channel();
    (Outbox(Some((sender, waiting))), Inbox(receiver, waiting))
}

impl Outbox<'_> {
    pub fn send(&self, message: Message) {
        if let Some((sender, waiting)) = &self.0 {
            waiting.fetch_add(message.events().count(), Ordering::Relaxed);
            // An observer that has panicked listens no more.
            let _ = sender.send(message);
        }
    }

    pub fn tell(&self, event: Event<'static>) {
        self.send(Message::Plain(event));
    }

    /// Whether there is an observer, and it has seen everything so far.
    pub fn is_idle(&self) -> bool {
        self.waiting() == Some(0)
    }

    pub fn is_full(&self) -> bool {
        self.waiting() >= Some(MOST_WAITING)
    }

    fn waiting(&self) -> Option<usize> {
        self.0.as_ref().map(|(_, waiting)| waiting.load(Ordering::Relaxed))
    }
}

impl Inbox<'_> {
    /// Passes each event to `observe`, until the worker has stopped.
    pub fn deliver(self, mut observe: impl FnMut(Event<'_>)) {
        for message in self.0 {
            for event in message.events() {
                observe(event);
                self.1.fetch_sub(1, Ordering::Relaxed);
            }
        }
    }
}

impl Message {
    fn events(&self) -> impl Iterator<Item = Event<'_>> {
        let (ended, other): (&[Ended], _) = match self {
            Self::Ended(ended) => (ended, None),
            Self::Trouble(error) => (&[], Some(Event::Trouble(error))),
            Self::Unrecorded(token, report) => (&[], Some(Event::Unrecorded(token, report))),
            Self::Progress(tally, running, outlook) => {
                (&[], Some(Event::Progress { tally, running: *running, outlook }))
            }
            Self::Plain(event) => (&[], Some(*event)),
        };
        ended.iter().map(Event::Ended).chain(other)
    }
}
