//! The buttons that a learner can press next. Each button adds one line to the script.

use serde::Serialize;

use crate::State;
use crate::lab::host::{Design, Stored};
use crate::lab::play::{Actor, Life, World};
use crate::lab::script::{Role, Step, field, quoted};
use crate::ledger::CallState;

/// A payload of 40 characters and 120 bytes. It is over the lesson's `max_payload` only in bytes.
const JAPANESE: &str =
    "ご注文ありがとうございます。商品は明日の午前中に発送します。またお越しください。";
/// The most tasks that get buttons. The stage has no room for more.
const MOST_TASKS: usize = 16;
const ESTIMATE: u64 = 8;
const BILL: u64 = 3;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Button {
    pub on: Owner,
    pub label: String,
    pub line: String,
}

/// The thing on the stage that carries the button.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "kind", content = "name", rename_all = "snake_case")]
pub enum Owner {
    Actor(String),
    Task(String),
    Clock,
    Machine,
}

/// Lists the buttons of every owner, with each owner's most likely next step first.
pub fn buttons(world: &World, stored: &Stored, played: &[Step], design: &Design) -> Vec<Button> {
    let mut buttons = Vec::new();
    for actor in &world.actors {
        let mut choices = match actor.role {
            _ if actor.held.is_some() => vec![("Do the second half".into(), "resume".into())],
            Role::Client => of_client(actor, world, stored, played),
            Role::Worker => of_worker(actor, stored),
            Role::Operator => of_operator(stored),
        };
        let splittable = choices
            .iter()
            .position(|(_, words)| design.splits(words.split(' ').next().unwrap_or_default()));
        if let Some(at) = splittable {
            let (label, words) = &choices[at];
            choices.insert(at + 1, (format!("{label}, first half"), format!("{words} hold")));
        }
        choices.extend(match actor.life {
            Life::Running => vec![("Freeze".into(), "pause".into()), ("Kill".into(), "die".into())],
            Life::Paused => vec![("Wake".into(), "wake".into()), ("Kill".into(), "die".into())],
            Life::Dead => vec![],
        });
        let button = |(label, words): Choice| Button {
            on: Owner::Actor(actor.name.clone()),
            label,
            line: format!("{}: {words}", actor.name),
        };
        buttons.extend(choices.into_iter().map(button));
    }
    buttons.extend(on_tasks(world, stored));
    let next_due =
        stored.tasks.iter().filter_map(|task| task.due).filter(|&due| due > world.tick + 1).min();
    let ticks = [("+1".into(), world.tick + 1)]
        .into_iter()
        .chain([next_due.map_or(("+5".into(), world.tick + 5), |due| (format!("to {due}"), due))]);
    buttons.extend(ticks.map(|(label, tick)| Button {
        on: Owner::Clock,
        label,
        line: format!("@{tick}"),
    }));
    buttons.push(Button {
        on: Owner::Machine,
        label: "Cut the power".into(),
        line: "power_cut".into(),
    });
    buttons
}

/// A button's label, and its script line without the actor's name.
type Choice = (String, String);

fn cost_of(account: &str, amount: u64) -> String {
    format!(" {}={amount}", field(&format!("cost.{account}")))
}

fn of_client(actor: &Actor, world: &World, stored: &Stored, played: &[Step]) -> Vec<Choice> {
    let sent = || {
        played.iter().filter(|step| {
            step.actor() == Some(&actor.name) && step.call().is_some_and(|call| call.op == "admit")
        })
    };
    let is_new =
        |id: &String| !world.monitor.knows(id) && stored.tasks.iter().all(|task| task.id != *id);
    let id = quoted(
        &(sent().count() + 1..)
            .map(|number| format!("{}-{number}", actor.name))
            .find(is_new)
            .unwrap_or_default(),
    );
    let mut choices = vec![("Admit".into(), format!("admit {id} \"Hello\""))];
    choices.extend(
        sent()
            .next_back()
            .and_then(|last| Some(("Send again".into(), last.text.split_once(' ')?.1.into()))),
    );
    choices.push(("Admit Japanese text".into(), format!("admit {id} \"{JAPANESE}\"")));
    choices.push(("Admit as idempotent".into(), format!("admit {id} \"Hello\" idempotent")));
    choices
}

fn of_worker(actor: &Actor, stored: &Stored) -> Vec<Choice> {
    let claim = ("Claim".into(), "claim".into());
    let Some(task) = &actor.claim else { return vec![claim] };
    let own = || {
        stored
            .calls
            .iter()
            .filter(|call| (&call.id, call.generation) == (&task.token.id, task.token.generation))
    };
    let cost = |amount| {
        stored.accounts.first().map(|account| cost_of(&account.account, amount)).unwrap_or_default()
    };
    // Claim keeps the first place, so a second click on it cannot land on another command.
    let mut choices: Vec<Choice> = vec![claim];
    match own().next_back().map(|call| (call.state, quoted(&call.call))) {
        Some((CallState::Reserved, call)) => {
            choices.extend([
                ("Dispatch".into(), format!("dispatch {call}")),
                ("Release".into(), format!("release {call}")),
            ]);
        }
        Some((CallState::Dispatched, call)) => {
            choices.push(("Settle".into(), format!("settle {call} succeeded{}", cost(BILL))))
        }
        _ if stored.accounts.is_empty() => {}
        _ => choices.push((
            format!("Reserve {ESTIMATE}"),
            format!("reserve call-{}{}", own().count() + 1, cost(ESTIMATE)),
        )),
    }
    let usual = [
        ("Send", "send keyed"),
        ("Resolve", "resolve"),
        ("Send without the key", "send"),
        ("Send, and lose the reply", "send keyed lose_reply"),
        ("Heartbeat", "heartbeat"),
        ("Fail: transient", "fail transient \"503\""),
        ("Fail: permanent", "fail permanent \"403\""),
        ("Fail: unknown outcome", "fail unknown \"timeout\""),
        ("Defer for 5 ticks", "defer 5"),
        ("Save a checkpoint", "checkpoint draft \"saved\""),
        ("Quarantine", "resolve quarantine"),
    ];
    choices.extend(usual.map(|(label, words)| (label.into(), words.into())));
    choices
}

fn of_operator(stored: &Stored) -> Vec<Choice> {
    let fund = match stored.accounts.first() {
        Some(account) => (
            "Add 10 to the budget".into(),
            format!("fund {} {}", quoted(&account.account), account.limit + 10),
        ),
        None => ("Fund 10 cents".into(), "fund cents 10".into()),
    };
    let unsettled = stored
        .calls
        .iter()
        .filter(|call| call.state == CallState::Dispatched)
        .take(MOST_TASKS)
        .map(|call| {
            let cost: String = call.reserved.keys().map(|account| cost_of(account, BILL)).collect();
            let words = format!(
                "settle {} succeeded id={} generation={}{cost}",
                quoted(&call.call),
                quoted(&call.id),
                call.generation
            );
            (format!("Settle {}/{}", call.id, call.call), words)
        });
    [fund, ("Audit".into(), "audit".into())].into_iter().chain(unsettled).collect()
}

fn on_tasks(world: &World, stored: &Stored) -> Vec<Button> {
    let first = |role, otherwise| {
        world.actors.iter().find(|actor| actor.role == role).map_or(otherwise, |actor| &*actor.name)
    };
    let (client, operator) = (first(Role::Client, "shop"), first(Role::Operator, "ops"));
    let mut buttons = Vec::new();
    for task in stored
        .tasks
        .iter()
        .filter(|task| task.state.is_some_and(|state| !state.is_final() || state == State::Failed))
        .take(MOST_TASKS)
    {
        let (id, generation) = (quoted(&task.id), task.generation);
        let mut button = |label: &str, line| {
            buttons.push(Button { on: Owner::Task(task.id.clone()), label: label.into(), line })
        };
        let redrive = format!("{operator}: redrive {id} {generation}");
        if task.state == Some(State::Failed) {
            button("Redrive", redrive);
            continue;
        }
        button("Cancel", format!("{client}: cancel {id}"));
        if task.state == Some(State::Quarantined) {
            button("Redrive", redrive);
            button("Reconcile as done", format!("{operator}: reconcile {id} {generation} done"));
            button(
                "Reconcile as failed",
                format!("{operator}: reconcile {id} {generation} failed"),
            );
        }
    }
    buttons
}
