//! The host that needs no processes: the real queue on the simulated disk.

use rusqlite::Connection;

use super::disk::Disk;
use super::probe::{Beat, Probe};
use super::stored::Stored;
use super::{Answer, CRASH_EXIT_CODE, Crash, Host};
use crate::command::Request;
use crate::{Queue, Result, Violation};

/// All actors share one connection, since only one transaction can write at a time anyway.
#[derive(Default)]
pub struct Simulator {
    /// Connected on first use, as a restarted process would.
    queue: Option<Queue<Probe>>,
    disk: Disk,
    /// While recording, the statements so far.
    beats: Option<Vec<Beat>>,
}

impl Clone for Simulator {
    fn clone(&self) -> Self {
        Self { disk: self.disk.clone(), ..Self::default() }
    }
}

impl Simulator {
    fn queue(&mut self) -> Result<&mut Queue<Probe>> {
        match &mut self.queue {
            Some(queue) => Ok(queue),
            closed => {
                let queue = closed.insert(Queue::over(Probe::new(self.disk.connect()?)));
                // Connecting is no part of the first command. On a new disk it finds no queue yet.
                let _ = queue.settings();
                Ok(queue)
            }
        }
    }

    /// The dead connection gets to tidy up only the old disk, which nobody reads again.
    fn restart_on(&mut self, disk: Disk) {
        self.queue = None;
        self.disk = disk;
    }

    pub(super) fn start_recording(&mut self) {
        self.beats = Some(Vec::new());
    }

    pub(super) fn stop_recording(&mut self) -> Vec<Beat> {
        self.beats.take().unwrap_or_default()
    }

    pub(super) fn stored(&mut self) -> Result<Stored> {
        Stored::read(self.connection()?)
    }

    /// For looking at the rows from the side, unseen by the queue and its trace.
    pub(super) fn connection(&mut self) -> Result<&mut Connection> {
        Ok(&mut self.queue()?.executor().connection)
    }

    pub(super) fn violations(&mut self) -> Result<Vec<Violation>> {
        let queue = self.queue()?;
        let limits = queue.settings()?.limits;
        crate::queue::audit::violations(&mut queue.executor().connection, limits)
    }
}

impl Host for Simulator {
    fn reset(&mut self) -> Result<()> {
        *self = Self::default();
        Ok(())
    }

    fn send(&mut self, request: &Request, crash: Option<Crash>) -> Result<Answer> {
        let recording = self.beats.is_some();
        let queue = self.queue()?;
        queue.executor().arm(crash);
        if recording {
            queue.executor().start_recording()?;
        }
        let reply = queue.apply(request);
        let died = queue.executor().is_dead();
        if recording {
            self.beats = Some(queue.executor().stop_recording()?);
        }
        if died {
            self.restart_on(self.disk.clone());
            return Ok(Answer::Died { exit_code: CRASH_EXIT_CODE });
        }
        Ok(Answer::Replied(reply))
    }

    fn cut_power(&mut self) -> Result<()> {
        self.restart_on(self.disk.after_power_cut());
        Ok(())
    }
}
