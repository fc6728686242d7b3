//! The agent example, against the stand-in provider.

#[path = "../../examples/agent_step.rs"]
#[expect(dead_code, reason = "its `main`")]
mod agent_step;

use std::process::Command;

use serde_json::Value;
use spillgate::State;
use spillgate::worker::Stopped;

use super::{Running, wait_until};
use crate::support::Sandbox;

pub fn python(example: &str) -> Command {
    let mut command = Command::new("python3");
    command.arg(format!("{}/examples/{example}", env!("CARGO_MANIFEST_DIR"))).env("no_proxy", "*");
    command
}

struct Provider {
    url: String,
    _process: Running,
}

impl Provider {
    fn start(sandbox: &Sandbox) -> Self {
        let faults = ["--faults", "throttled", "unavailable", "lost"];
        let process = sandbox.start(python("provider.py").args(faults));
        wait_until("the provider listens", || process.log("out").ends_with('\n'));
        Self { url: process.log("out").trim().into(), _process: process }
    }

    fn books(&self, entry: &str) -> u64 {
        let response = minreq::get(&self.url).send().unwrap();
        serde_json::from_slice::<Value>(response.as_bytes()).unwrap()[entry].as_u64().unwrap()
    }

    /// Checks that the ledger is at least the real bill, and over it only by the lost replies.
    fn check_bill(&self, sandbox: &Sandbox, estimate: u64) {
        for fault in ["throttled", "unavailable", "lost"] {
            assert!(self.books(fault) > 0, "nothing was {fault}");
        }
        let (account, billed) = (sandbox.account("microusd"), self.books("billed"));
        let (booked, doubt) = (account.spent + account.reserved, self.books("lost"));
        assert!((billed..=billed + doubt * estimate).contains(&booked), "{billed} {account:?}");
        assert!(booked <= account.limit);
    }
}

#[test]
fn the_agent_stops_at_its_budget_and_pays_for_no_saved_step_again() {
    let sandbox = Sandbox::empty();
    let provider = Provider::start(&sandbox);
    let run =
        |budget| agent_step::run(sandbox.db.to_str().unwrap(), &provider.url, budget).unwrap();
    assert!(matches!(run(10_000).stopped, Stopped::Insufficient(_)));
    assert!((1..=10_000).contains(&provider.books("billed")));
    assert_eq!(run(100_000).stopped, Stopped::Drained);
    assert_eq!((sandbox.count(State::Done), provider.books("answered")), (10, 20));
    assert_eq!(sandbox.task("note-3").result.unwrap(), "REVIEW: DRAFT: RELEASE 3");
    provider.check_bill(&sandbox, 1750);
}
