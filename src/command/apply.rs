//! Runs each command by calling the matching method of `Queue`.

use super::{Command, Reply, Report, Request};
use crate::ledger::{CallFilter, NewCall};
use crate::read::{Page, TaskFilter};
use crate::{Evidence, NewTask, Queue, Resolution, Result, Setback, Terms, Token};

impl Queue {
    /// Runs one command. An error is returned as a reply too.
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
            Command::RedriveAll { reason } => Reply::RedriveAll(self.redrive_all(*reason)?),
            Command::RedriveFailed {} => Reply::RedriveFailed(self.redrive_failed()?),
            Command::Reconcile { id, generation, outcome, result } => Reply::Reconcile(
                self.reconcile(&Token::new(id, *generation), *outcome, result.as_deref())?,
            ),
            Command::Heartbeat { id, generation } => {
                Reply::Heartbeat(self.heartbeat(&Token::new(id, *generation))?)
            }
            Command::Fail { id, generation, class, retry_after, error } => {
                let setback =
                    Setback { class: *class, retry_after: *retry_after, error: error.clone() };
                Reply::Fail(self.fail(&Token::new(id, *generation), &setback)?)
            }
            Command::Defer { id, generation, after } => {
                Reply::Defer(self.defer(&Token::new(id, *generation), *after)?)
            }
            Command::Cancel { id } => Reply::Cancel(self.cancel(id)?),
            Command::Checkpoint { id, generation, step, value } => {
                Reply::Checkpoint(self.checkpoint(&Token::new(id, *generation), step, value)?)
            }
            Command::KeepEvidence { id, generation, output, error, is_answer } => {
                let (output, error) = (output.as_deref(), error.as_deref());
                let evidence = Evidence { output, error, is_answer: *is_answer == Some(true) };
                Reply::KeepEvidence(self.keep_evidence(&Token::new(id, *generation), evidence)?)
            }
            Command::Fund { account, limit } => Reply::Fund(self.fund(account, *limit)?),
            Command::Reserve { id, generation, call, cost, service } => {
                let call = NewCall { name: call, cost, service: service.as_deref() };
                Reply::Reserve(self.reserve(&Token::new(id, *generation), call)?)
            }
            Command::Dispatch { id, generation, call } => {
                Reply::Dispatch(self.dispatch(&Token::new(id, *generation), call)?)
            }
            Command::Release { id, generation, call } => {
                Reply::Release(self.release(&Token::new(id, *generation), call)?)
            }
            Command::Settle { id, generation, call, cost, outcome } => {
                Reply::Settle(self.settle(&Token::new(id, *generation), call, cost, *outcome)?)
            }
            Command::CorrectEstimates { account, amount, outcome } => {
                Reply::CorrectEstimates(self.correct_estimates(account, *amount, *outcome)?)
            }
            Command::Balance { account } => Reply::Balance(self.balance(account)?),
            Command::Inspect { id } => Reply::Inspect(self.inspect(id)?),
            &Command::List { state, ref tenant, reason, after, limit } => {
                let filter = TaskFilter { state, tenant: tenant.as_deref(), reason };
                Reply::List(Report::Ok(self.list(filter, Page { after, limit })?))
            }
            &Command::Calls { ref id, unsettled, estimated, after, limit } => {
                let (unsettled, estimated) = (unsettled == Some(true), estimated == Some(true));
                let filter = CallFilter { id: id.as_deref(), unsettled, estimated };
                Reply::Calls(Report::Ok(self.calls(filter, Page { after, limit })?))
            }
            Command::Stats {} => Reply::Stats(Report::Ok(self.stats()?)),
            Command::Snapshot {} => Reply::Snapshot(Report::Ok(self.snapshot()?)),
            Command::Audit {} => Reply::Audit(self.audit()?),
            Command::Purge {} => Reply::Purge(self.purge()?),
            Command::Configure(changes) => {
                Reply::Configure(self.configure(|settings| changes.apply(settings))?)
            }
        })
    }
}
