//! From each command to its method.

use super::{Command, Reply, Report, Request};
use crate::queue::executor::Executor;
use crate::{NewTask, Queue, Resolution, Result, Terms, Token};

impl<E: Executor> Queue<E> {
    /// Runs one command. Errors come back as replies too.
    pub fn apply(&mut self, request: &Request) -> Reply {
        if let Some(tick) = request.tick {
            self.at(tick);
        }
        self.call(&request.command).unwrap_or_else(Reply::from)
    }

    fn call(&mut self, command: &Command) -> Result<Reply> {
        Ok(match command {
            Command::Init(setup) => Reply::Init(self.init(&setup.settings())?),
            Command::Admit { id, tenant, payload, policy } => {
                let task =
                    NewTask::new(id, tenant, payload).with_policy(policy.unwrap_or_default());
                Reply::Admit(self.admit(&task)?)
            }
            &Command::Claim { lease, timeout, idempotent } => {
                Reply::Claim(self.claim(Terms { lease, timeout, idempotent })?)
            }
            Command::Resolve { id, generation, quarantine, result } => {
                let resolution = match quarantine {
                    Some(true) => Resolution::Quarantine(result.as_deref()),
                    _ => Resolution::Done(result.as_deref()),
                };
                Reply::Resolve(self.resolve(&Token::new(id, *generation), resolution)?)
            }
            Command::CancelUnstarted { id } => Reply::CancelUnstarted(self.cancel_unstarted(id)?),
            Command::Redrive { id, generation } => {
                Reply::Redrive(self.redrive(&Token::new(id, *generation))?)
            }
            Command::Snapshot {} => Reply::Snapshot(Report::Ok(self.snapshot()?)),
            Command::Audit {} => Reply::Audit(self.audit()?),
        })
    }
}
