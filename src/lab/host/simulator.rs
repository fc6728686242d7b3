//! The host that runs the real queue on the simulated disk, in this process.

use std::sync::{Arc, Mutex};

use rusqlite::Connection;
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;

use super::design::Design;
use super::disk::{Disk, lock};
use super::executor::LabExecutor;
use super::held::HeldCommand;
use super::stored::Window;
use super::trace::{Recording, TracedStatement};
use super::{Answer, Fault, Host, create_queue};
use crate::command::{Command, Reply, Request, Setup};
use crate::{Queue, Result, Settings};

/// How often the WAL is checkpointed. A short WAL keeps a disk cheap to copy and to reopen.
const COMMANDS_BETWEEN_CHECKPOINTS: usize = 32;

/// A simulated machine. Its actors share one connection, since only one can write at a time.
#[derive(Default)]
pub struct Simulator {
    /// The queue, opened on first use as a restarted process would open it.
    queue: Option<Queue>,
    disk: Disk,
    design: Design,
    /// The disk as the last `init` left it, shared with all clones. Copying it is far quicker than
    /// creating the tables again.
    created: Arc<Mutex<Option<(Settings, Disk)>>>,
    commands: usize,
    /// While recording: the tasks to read, and the statements of the last command.
    recording: Option<(Window, Vec<TracedStatement>)>,
}

impl Clone for Simulator {
    fn clone(&self) -> Self {
        Self { disk: self.disk.clone(), commands: self.commands, ..self.emptied() }
    }
}

impl Simulator {
    pub fn new(design: Design) -> Self {
        Self { design, ..Self::default() }
    }

    fn emptied(&self) -> Self {
        Self { created: self.created.clone(), ..Self::new(self.design.clone()) }
    }

    fn queue(&mut self) -> Result<&mut Queue> {
        match &mut self.queue {
            Some(queue) => Ok(queue),
            closed => {
                let connection = self.disk.connect()?;
                // Skip the checkpoint on close: a connection closes only when its disk is dropped.
                connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
                let queue =
                    closed.insert(Queue::over(LabExecutor::new(connection, self.design.clone())?));
                // Read now, to keep the opening SQL out of the trace. It fails on a new disk.
                let _ = queue.settings();
                Ok(queue)
            }
        }
    }

    fn restart_on(&mut self, disk: Disk) {
        self.queue = None;
        self.disk = disk;
    }

    fn serve(
        &mut self,
        request: &Request,
        fault: Option<Fault>,
        from: Option<&HeldCommand>,
    ) -> Result<Answer> {
        self.commands += 1;
        if self.commands.is_multiple_of(COMMANDS_BETWEEN_CHECKPOINTS) {
            self.connection()?.pragma_update(None, "wal_checkpoint", "TRUNCATE")?;
        }
        let window = self.recording.take().map(|(window, _)| window);
        let queue = self.queue()?;
        if let Some(window) = window {
            queue.executor::<LabExecutor>().recording =
                Some(Recording::start(&mut queue.executor::<LabExecutor>().connection, window)?);
        }
        let answer = LabExecutor::serve(queue, request, fault, from)?;
        if let Some(recording) = queue.executor::<LabExecutor>().recording.take() {
            self.recording = Some(recording.stop(&mut queue.executor::<LabExecutor>().connection)?);
        }
        if let Answer::Died { .. } = answer {
            self.restart_on(self.disk.clone());
        }
        Ok(answer)
    }

    pub(crate) fn start_recording(&mut self, window: Window) {
        self.recording = Some((window, Vec::new()));
    }

    pub(crate) fn stop_recording(&mut self) -> Vec<TracedStatement> {
        self.recording.take().map(|(_, statements)| statements).unwrap_or_default()
    }

    /// Returns the raw connection, for reads that bypass the executor and its trace.
    pub(crate) fn connection(&mut self) -> Result<&mut Connection> {
        Ok(&mut self.queue()?.executor::<LabExecutor>().connection)
    }
}

impl Host for Simulator {
    fn reset(&mut self) -> Result<()> {
        *self = self.emptied();
        Ok(())
    }

    fn fresh_queue(&mut self, setup: &Setup) -> Result<Settings> {
        let created = self.created.clone();
        let mut created = lock(&created);
        // A setup without a seed never matches, so each such queue draws a new seed.
        if let Some((settings, disk)) = created.as_ref().filter(|(had, _)| *had == setup.settings())
        {
            *self = Self { disk: disk.clone(), ..self.emptied() };
            return Ok(settings.clone());
        }
        let settings = create_queue(self, setup)?;
        // Sync the new queue, so that no design can lose it in a power cut.
        self.disk.settle();
        *created = Some((settings.clone(), self.disk.clone()));
        Ok(settings)
    }

    fn send(&mut self, request: &Request, fault: Option<Fault>) -> Result<Answer> {
        self.serve(request, fault, None)
    }

    fn resume(&mut self, request: &Request, from: &HeldCommand) -> Result<Answer> {
        self.serve(request, None, Some(from))
    }

    fn look(&mut self, command: Command) -> Result<Reply> {
        LabExecutor::serve(self.queue()?, &command.into(), None, None)?.into_reply()
    }

    fn cut_power(&mut self) -> Result<()> {
        self.restart_on(self.disk.after_power_cut());
        Ok(())
    }
}
