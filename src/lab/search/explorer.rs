//! Breadth-first search of one arena.

use std::collections::{HashMap, HashSet};

use super::divergence::Divergence;
use super::savepoint_host::SavepointHost;
use crate::Result;
use crate::lab::host::{CommandState, Crash, Design, Fault, Simulator};
use crate::lab::play::{Outcome, Player, World};
use crate::lab::script::{Action, ActorAction, Script, Step};
use crate::read::Violation;

/// One of the arena's moves, perhaps with a fault inside it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Move {
    step: usize,
    fault: Option<Fault>,
}

/// A search state. Only the move that first reached it is stored; a replay rebuilds the rest.
struct Node {
    parent: usize,
    by: Move,
    depth: usize,
}

/// A state on the path from the root to the database's current state. Each has a savepoint.
struct Stop {
    node: usize,
    world: World,
    rows: u64,
    faults: u8,
}

pub struct Explorer {
    design: Design,
    /// The most faults that one run may have.
    faults: u8,
    start: Script,
    moves: Vec<Step>,
    player: Player<SavepointHost>,
    path: Vec<Stop>,
    /// The states in the order found, so also by depth. Those from `next` on are not yet expanded.
    nodes: Vec<Node>,
    next: usize,
    seen: HashMap<u64, u8>,
    audited: HashSet<u64>,
    pub transitions: usize,
    pub not_yet_reached: Vec<&'static str>,
    /// The first divergence of each kind, or `None` if moves are not compared with the real design.
    divergences: Option<Vec<Divergence>>,
}

impl Explorer {
    /// `opening` and `moves` are script lines, as in an [`Arena`](super::Arena).
    pub fn new(opening: &str, moves: &str, faults: u8, design: &Design) -> Result<Self> {
        let given = opening.parse::<Script>()?.steps.len();
        let listed: Script = format!("{opening}\n{moves}").parse()?;
        // Any actor that can move can also be resumed. Only a worker has anything to lose by dying.
        let can_move =
            |actor: &&str| listed.steps[given..].iter().any(|step| step.actor() == Some(actor));
        let movers = listed.cast().into_iter().map(|(actor, _)| actor).filter(can_move);
        let implied: String =
            movers.map(|actor| format!("{actor}: resume\n{actor}: die\n")).collect();
        let mut start: Script = format!("{opening}\n{moves}\n{implied}").parse()?;
        start.declare_cast();
        let moves = start.steps.split_off(given);
        let mut player = Player::new(&start, SavepointHost::new(design.clone())?)?;
        player.host.begin()?;
        start.steps.iter().try_for_each(|step| player.play(step).map(drop))?;
        player.host.save(0)?;
        let root = Stop {
            node: 0,
            world: player.world.clone(),
            rows: player.host.fingerprint()?,
            faults: 0,
        };
        Ok(Self {
            faults,
            design: design.clone(),
            start,
            moves,
            player,
            seen: HashMap::from([(root.world.key(root.rows), 0)]),
            path: vec![root],
            nodes: vec![Node { parent: 0, by: Move { step: 0, fault: None }, depth: 0 }],
            next: 0,
            audited: HashSet::new(),
            transitions: 0,
            not_yet_reached: Vec::new(),
            divergences: None,
        })
    }

    /// Makes the explorer also try each move on the real design, and record any divergence.
    pub fn beside_the_real_design(self) -> Self {
        Self { divergences: Some(Vec::new()), ..self }
    }

    pub fn divergences(&self) -> &[Divergence] {
        self.divergences.as_deref().unwrap_or_default()
    }

    pub fn states(&self) -> usize {
        self.nodes.len()
    }

    /// Returns the depth of the next state to expand, or `None` once the arena is exhausted.
    pub fn depth(&self) -> Option<usize> {
        self.nodes.get(self.next).map(|node| node.depth)
    }

    /// Tries every move from the next state. Returns the run that breaks an invariant, if one does.
    pub fn expand(&mut self) -> Result<Option<(Script, Violation)>> {
        let node = self.next;
        self.next += 1;
        self.go_to(node)?;
        let may_fail = self.here().faults < self.faults;
        for step in 0..self.moves.len() {
            let plain = Move { step, fault: None };
            if !self.is_enabled(&self.moves[step].action, may_fail) {
                continue;
            }
            if let Some(violation) = self.try_move(plain)? {
                return Ok(Some((self.script(node, plain), violation)));
            }
            // The move without a fault has just recorded where it can crash or be held.
            let CommandState { points, split, .. } = std::mem::take(&mut self.player.host.command);
            let crashes =
                points.into_iter().filter(|_| may_fail).map(|point| Fault::Crash(Crash::At(point)));
            let faults = crashes
                .chain(split.then_some(Fault::Hold))
                .filter(|_| self.moves[step].call().is_some());
            for faulty in faults.map(|fault| Move { step, fault: Some(fault) }).collect::<Vec<_>>()
            {
                if let Some(violation) = self.try_move(faulty)? {
                    return Ok(Some((self.script(node, faulty), violation)));
                }
            }
        }
        Ok(None)
    }

    fn here(&self) -> &Stop {
        &self.path[self.path.len() - 1]
    }

    /// Whether a move is worth trying. Only moves that could change nothing are left out.
    fn is_enabled(&self, action: &Action, may_fail: bool) -> bool {
        let Action::Act { actor, does } = action else {
            return may_fail || !matches!(action, Action::PowerCut);
        };
        self.here().world.actors.iter().filter(|known| known.name == *actor).all(|actor| match does
        {
            ActorAction::Resume => actor.held.is_some(),
            ActorAction::Die => may_fail && (actor.held.is_some() || actor.claim.is_some()),
            ActorAction::Command { call, .. } if !call.uses_token() => actor.held.is_none(),
            _ => actor.held.is_none() && actor.claim.is_some(),
        })
    }

    fn step_of(&self, Move { step, fault }: Move, clock: u64) -> Step {
        let mut step = self.moves[step].clone();
        step.tick = if let Action::Wait = step.action { step.tick.max(clock) } else { clock };
        step.set_fault(fault, false);
        step
    }

    /// Makes a move from the current state. Returns its outcome and the run's number of faults.
    fn make(&mut self, chosen: Move) -> Result<(Outcome, u8)> {
        self.player.world = self.here().world.clone();
        self.player.host.command = CommandState::default();
        let clock = self.player.world.tick;
        let faulty = chosen.fault.map(|_| self.step_of(chosen, clock));
        let step = faulty.as_ref().unwrap_or(&self.moves[chosen.step]);
        let outcome = match step.action {
            // `try_move` has shown on the simulated disk that the rows survive.
            Action::PowerCut => {
                self.player.world.actors.iter_mut().for_each(|actor| actor.die());
                Outcome::Happened
            }
            Action::Wait => self.player.perform(&step.action, step.tick.max(clock))?,
            _ => self.player.perform(&step.action, clock)?,
        };
        let fault = matches!(outcome, Outcome::Crashed { .. })
            || matches!(step.action, Action::PowerCut | Action::Act { does: ActorAction::Die, .. });
        Ok((outcome, self.here().faults + u8::from(fault)))
    }

    /// Makes a move on the real design, and rolls it back. Returns its outcome and its rows' hash.
    fn make_for_real(&mut self, chosen: Move) -> Result<(Outcome, u64)> {
        self.player.host.follow(Design::default());
        let made = (self.make(chosen)?.0, self.rows()?);
        self.player.host.follow(self.design.clone());
        if self.player.host.command.wrote {
            self.player.host.return_to(self.path.len() - 1)?;
        }
        Ok(made)
    }

    fn rows(&mut self) -> Result<u64> {
        if self.player.host.command.wrote {
            self.player.host.fingerprint()
        } else {
            Ok(self.here().rows)
        }
    }

    fn try_move(&mut self, chosen: Move) -> Result<Option<Violation>> {
        let (parent, depth) = (self.here().node, self.path.len() - 1);
        if let Action::PowerCut = self.moves[chosen.step].action {
            let run = Player::run_audited(
                &self.script(parent, chosen),
                Simulator::new(self.design.clone()),
            )?;
            if let Some((_, violation)) = run.violation {
                return Ok(Some(violation));
            }
        }
        let real = self.divergences.is_some().then(|| self.make_for_real(chosen)).transpose()?;
        let (outcome, faults) = self.make(chosen)?;
        self.transitions += 1;
        self.note(chosen, &outcome);
        let rows = self.rows()?;
        if let Some((real, real_rows)) = real
            && (real.status(), real_rows) != (outcome.status(), rows)
        {
            let divergence = Divergence::new(self.script(parent, chosen), &outcome, &real)?;
            divergence.add_to(self.divergences.get_or_insert_default());
        }
        let mut violation = self.player.world.broken.first().cloned();
        if violation.is_none() && self.audited.insert(rows) {
            violation = self.player.violations()?.into_iter().next();
        }
        // Skip a state already reached with as few faults: nothing new can follow from it.
        let fewest_faults = self.seen.entry(self.player.world.key(rows)).or_insert(u8::MAX);
        if faults < *fewest_faults {
            *fewest_faults = faults;
            self.nodes.push(Node { parent, by: chosen, depth: depth + 1 });
        }
        if self.player.host.command.wrote {
            self.player.host.return_to(depth)?;
        }
        Ok(violation)
    }

    fn note(&mut self, chosen: Move, outcome: &Outcome) {
        let verb = self.moves[chosen.step].verb();
        if self.not_yet_reached.iter().any(|wanted| wanted.starts_with(verb)) {
            let status = outcome.status().unwrap_or("happened".into());
            let reached = format!("{verb} {status}");
            self.not_yet_reached.retain(|wanted| *wanted != reached);
        }
    }

    /// Lists the nodes from the root to `node`, without the root.
    fn lineage(&self, mut node: usize) -> Vec<usize> {
        let mut lineage = Vec::new();
        while node != 0 {
            lineage.push(node);
            node = self.nodes[node].parent;
        }
        lineage.reverse();
        lineage
    }

    /// Brings the database to `node`'s state. Only moves that are not on the path are replayed.
    fn go_to(&mut self, node: usize) -> Result<()> {
        let lineage = self.lineage(node);
        let shared = lineage
            .iter()
            .zip(&self.path[1..])
            .take_while(|(node, stop)| **node == stop.node)
            .count();
        self.path.truncate(shared + 1);
        self.player.host.return_to(shared)?;
        for &node in &lineage[shared..] {
            let (_, faults) = self.make(self.nodes[node].by)?;
            let rows = self.rows()?;
            self.player.host.save(self.path.len())?;
            self.path.push(Stop { node, world: self.player.world.clone(), rows, faults });
        }
        Ok(())
    }

    fn script(&self, node: usize, last: Move) -> Script {
        let mut script = self.start.clone();
        for chosen in self.lineage(node).into_iter().map(|node| self.nodes[node].by).chain([last]) {
            script
                .steps
                .push(self.step_of(chosen, script.steps.last().map_or(0, |step| step.tick)));
        }
        script
    }
}
