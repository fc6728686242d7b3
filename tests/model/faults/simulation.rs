//! Runs random commands with crashes, lost replies and power cuts, and then drains the queue.
//!
//! Each run is a script, played line by line. The model checks every reply. The lab's monitor and
//! the queue's invariants check every step.

use std::collections::BTreeMap;

use oorandom::Rand32;
use serde_json::{Value, json};
use spillgate::lab::host::{Design, Simulator};
use spillgate::lab::play::{Event, Player};
use spillgate::lab::script::Script;

use super::size;
use crate::commands::Commands;
use crate::difference;
use crate::model::Model;
use crate::task::DAY;

const COMMANDS: usize = 200;
const CAST: &str = "clients shop\nworkers A\noperators ops";

struct Simulation {
    player: Player<Simulator>,
    model: Model,
    random: Rand32,
    tick: u64,
    script: String,
    /// How often each kind of step happened.
    tally: BTreeMap<&'static str, usize>,
}

/// A command's fields as a script's words.
fn words(prefix: &str, fields: &Value) -> String {
    let word = |(name, value): (&String, &Value)| match value {
        _ if name == "op" || name == "tick" => String::new(),
        Value::Object(_) => words(if name == "cost" { "cost." } else { "" }, value),
        _ => format!(" {prefix}{name}={value}"),
    };
    fields.as_object().unwrap().iter().map(word).collect()
}

fn play(player: &mut Player<Simulator>, line: &str) -> Result<Event, String> {
    let script: Script = line.parse().unwrap();
    player.play(&script.steps[0]).map_err(|error| error.to_string())
}

impl Simulation {
    /// Runs one seed. An `Err` holds a script that ends at the step which went wrong.
    fn run(seed: u64, design: &Design) -> Result<BTreeMap<&'static str, usize>, String> {
        let commands = Commands::sequence(seed, COMMANDS);
        let script = format!("queue{}\n{CAST}\n", words("", &commands[0]));
        let player = Player::new(&script.parse().unwrap(), Simulator::new(design.clone())).unwrap();
        let (model, random) = (Model::new(&commands[0]), Rand32::new(!seed));
        let mut this = Self { player, model, random, tick: 0, script, tally: BTreeMap::new() };
        let outcome = commands[1..].iter().try_for_each(|command| this.among_faults(command));
        match outcome.and_then(|()| this.drain()) {
            Ok(()) => Ok(this.tally),
            Err(problem) => Err(format!("{}# Seed {seed}: {problem:.1000}\n", this.script)),
        }
    }

    fn among_faults(&mut self, command: &Value) -> Result<(), String> {
        self.tick = self.tick.max(command["tick"].as_u64().unwrap_or(0));
        match self.random.rand_range(0..40) {
            0 => self.step("power_cut", "").map(|_| self.count("power cuts"))?,
            1 | 2 => self.send(command, " lose_reply").map(|_| self.count("lost replies"))?,
            3..=5 => self.crash(command)?,
            _ => {}
        }
        self.send(command, "").map(drop)
    }

    fn line(&self, command: &Value) -> String {
        let op = command["op"].as_str().unwrap();
        let actor = match op {
            "admit" | "cancel" | "cancel_unstarted" => "shop",
            _ if op == "claim" || command["generation"].is_number() => "A",
            _ => "ops",
        };
        format!("{actor}: {op}{}", words("", command))
    }

    fn step(&mut self, action: &str, expected: &str) -> Result<Value, String> {
        let line = format!("@{} {action}{expected}\n", self.tick);
        self.script += &line;
        self.count("steps");
        let event = play(&mut self.player, &line)?;
        match self.player.violations().map_err(|error| error.to_string())?.first() {
            Some(violation) => Err(format!("{violation:?}")),
            None => Ok(event.outcome.facts()),
        }
    }

    fn tell_model(&mut self, command: &Value) -> Value {
        let mut command = command.clone();
        command["tick"] = self.tick.into();
        self.model.apply(&command)
    }

    fn send(&mut self, command: &Value, fault: &str) -> Result<Value, String> {
        let expected = self.tell_model(command);
        let arrow = format!(" -> {}", expected["status"].as_str().unwrap());
        let reply = self.step(&(self.line(command) + fault), &arrow)?;
        difference(&expected, &reply).map_or(Ok(expected), |at| Err(format!("reply{at}")))
    }

    /// Crashes a command. It took effect only if it ran its last statement, which is the commit.
    fn crash(&mut self, command: &Value) -> Result<(), String> {
        let (line, statements) = (self.line(command), self.random.rand_range(1..10));
        let one_later = format!("@{} {line} crash={}", self.tick, statements + 1);
        let trial_run = play(&mut self.player.clone(), &one_later)?.outcome.facts();
        let outcome = self.step(&format!("{line} crash={statements}"), "")?;
        match [outcome, trial_run].map(|facts| facts["status"] == "crashed") {
            [true, true] => {
                self.count("crashes before the commit");
                return Ok(());
            }
            [true, false] => self.count("crashes after the commit"),
            [false, _] => {}
        }
        self.tell_model(command);
        Ok(())
    }

    fn count(&mut self, kind: &'static str) {
        *self.tally.entry(kind).or_default() += 1;
    }

    /// Whatever has happened, honest workers and an operator can finish every task and call,
    /// and a purge then leaves none.
    fn drain(&mut self) -> Result<(), String> {
        self.tick += 2 * DAY;
        loop {
            let task = self.send(&json!({ "op": "claim" }), "")?;
            if task["status"] != "claimed" {
                break;
            }
            let (id, generation) = (&task["id"], &task["generation"]);
            self.send(&json!({ "op": "resolve", "id": id, "generation": generation }), "")?;
        }
        for task in self.send(&json!({ "op": "list" }), "")?["tasks"].as_array().unwrap() {
            if task["state"] == "quarantined" {
                let (id, generation) = (&task["id"], &task["generation"]);
                let finding = json!({ "op": "reconcile", "id": id, "generation": generation, "outcome": "done" });
                self.send(&finding, "")?;
            }
        }
        for call in self.send(&json!({ "op": "calls" }), "")?["calls"].as_array().unwrap() {
            if call["state"] == "dispatched" {
                let bill = json!({
                    "op": "settle", "id": call["id"], "generation": call["generation"],
                    "call": call["call"], "cost": {}, "outcome": "failed",
                });
                self.send(&bill, "")?;
            }
        }
        self.send(&json!({ "op": "configure", "replay_window": 0 }), "")?;
        self.send(&json!({ "op": "purge" }), "")?;
        let stats = self.send(&json!({ "op": "stats" }), "")?;
        let freed = stats["accounts"].as_array().unwrap().iter().all(|it| it["reserved"] == 0);
        if stats["usage"] == json!([0, 0])
            && stats["states"].as_object().unwrap().values().all(Value::is_null)
            && freed
        {
            Ok(())
        } else {
            Err(format!("left: {stats}"))
        }
    }
}

#[test]
fn every_run_keeps_the_contract_and_drains_to_empty() {
    let (mut total, mut seeds) = (BTreeMap::<_, usize>::new(), size("FIRST_SEED", 0) as u64..);
    while total.get("steps").unwrap_or(&0) < &size("STEPS", 2_000) {
        let tally = Simulation::run(seeds.next().unwrap(), &Design::default())
            .unwrap_or_else(|script| panic!("paste this into the sandbox:\n\n{script}"));
        tally.into_iter().for_each(|(kind, count)| *total.entry(kind).or_default() += count);
    }
    println!("up to seed {}: {total:?}", seeds.start - 1);
    assert_eq!(total.len(), 5, "a kind of fault never happened: {total:?}");
}

#[test]
fn a_flawed_design_is_caught_with_a_script_that_shows_it() {
    for name in ["no_generation", "reply_before_sync", "refund_on_cancel"] {
        let design = Design::named(name).unwrap();
        let script = (0..50).find_map(|seed| Simulation::run(seed, &design).err()).expect(name);
        let goes_wrong = |design: Design| {
            let run =
                Player::run_audited(&script.parse().unwrap(), Simulator::new(design)).unwrap();
            run.violation.is_some() || run.events.iter().any(|event| event.surprise.is_some())
        };
        assert!(goes_wrong(design) && !goes_wrong(Design::default()), "{name}:\n{script}");
    }
}
