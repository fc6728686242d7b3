//! Checks what the narration claims against the trace and the rows, for every lesson and incident
//! on every design, and for a crash after every statement.

use spillgate::State;
use spillgate::lab::content::{Catalogue, Form, design_named};
use spillgate::lab::frames::{Frame, InjectedFault, Playback, StepSummary};
use spillgate::lab::host::Design;

use crate::play;

/// Returns the numbers in `sentence` where `pattern` has a `#`, if the sentence holds the pattern.
fn numbers(sentence: &str, pattern: &str) -> Option<Vec<u64>> {
    let (first, pieces) = pattern
        .split_once('#')
        .map_or((pattern, Vec::new()), |(first, rest)| (first, rest.split('#').collect()));
    sentence.match_indices(first).find_map(|(at, _)| {
        let mut rest = &sentence[at + first.len()..];
        let mut number = |piece: &&str| {
            let digits = rest.find(|letter: char| !letter.is_ascii_digit())?;
            let number = rest[..digits].parse().ok()?;
            rest = rest[digits..].strip_prefix(piece)?;
            Some(number)
        };
        pieces.iter().map(&mut number).collect()
    })
}

/// Fails on any untrue claim, and returns the patterns of the claims that the sentence makes.
fn check(script: &str, frame: &Frame, step: &StepSummary, place: &str) -> Vec<&'static str> {
    let sentence = frame.narration.as_deref().unwrap();
    let (before, after, limits) =
        (&frame.before.stored, &frame.after.stored, frame.after.settings.limits);
    let task = after.tasks.iter().find(|task| Some(&task.id) == step.subject.as_ref());
    let state = task.and_then(|task| task.state);
    let commits = frame.statements.iter().filter(|traced| traced.name == "commit").count() as u64;
    let slots = (before.usage.slots, after.usage.slots);
    let open = frame.statements.iter().rev().take_while(|traced| traced.name != "commit");
    let uncommitted = open.flat_map(|traced| &traced.changes).filter(|row| row.table != "clock");
    let uncommitted: std::collections::BTreeSet<_> =
        uncommitted.map(|row| format!("{} {:?}", row.table, row.key)).collect();
    let mut words = script.lines().nth(step.line - 1).unwrap().split_whitespace();
    let tenant = words.find_map(|word| word.strip_prefix("tenant=")).or(step.actor.as_deref());
    let tenant_holds = |held: (Option<u64>, Option<u64>)| {
        after.tenants.iter().any(|(name, usage)| {
            tenant == Some(name)
                && held.0.is_none_or(|slots| slots == usage.slots)
                && held.1.is_none_or(|bytes| bytes == usage.bytes)
        })
    };
    type Claim<'a> = (&'static str, &'a dyn Fn(&[u64]) -> bool);
    let claims: [Claim; 25] = [
        ("stores the result, marks the task as done", &|_| {
            commits == 1 && task.is_some_and(|task| task.effect) && state == Some(State::Done)
        }),
        ("frees its place", &|_| slots.1 + 1 == slots.0),
        ("Its slot is free again", &|_| slots.1 + 1 == slots.0),
        ("keeps its slot", &|_| slots.0 == slots.1 && state == Some(State::Quarantined)),
        ("and stores it (# byte", &|n| {
            slots.1 > 0 && task.is_some_and(|task| task.bytes as u64 == n[0])
        }),
        ("stores nothing new", &|_| before == after),
        ("nothing changes in the database", &|_| before == after),
        ("because # of its # slot", &|n| n == [slots.1, limits.global_slots] && n[0] >= n[1]),
        ("already holds # of # slot", &|n| tenant_holds((Some(n[0]), None)) && n[0] >= n[1]),
        ("because # bytes are in use, and # more would exceed the limit of #", &|n| {
            n[0] == after.usage.bytes && n[0] + n[1] > n[2]
        }),
        ("tenant holds # bytes, and # more would exceed its limit of #", &|n| {
            tenant_holds((None, Some(n[0]))) && n[0] + n[1] > n[2]
        }),
        ("a lease until tick #", &|n| task.is_some_and(|task| task.lease == n[0])),
        ("Its fencing token is generation #", &|n| {
            task.is_some_and(|task| task.generation == n[0])
        }),
        ("` until tick #", &|n| task.is_some_and(|task| task.lease == n[0])),
        (", at tick #", &|n| {
            state == Some(State::Queued)
                && task.is_some_and(|task| task.due.unwrap().max(step.tick) == n[0])
        }),
        ("the fencing token is generation #,", &|n| {
            task.is_some_and(|task| task.generation != n[0])
        }),
        ("ran out at tick #, and it is now tick #", &|n| n[0] <= n[1] && n[1] == step.tick),
        ("has run out", &|_| {
            after.tasks.iter().any(|task| (frame.before.tick + 1..=step.tick).contains(&task.lease))
        }),
        ("is not retried", &|_| state == Some(State::Failed)),
        ("the budget has # available", &|n| {
            after.accounts.iter().any(|account| account.available == n[0] as i64) || n[0] == 0
        }),
        ("after # commits", &|n| commits == n[0]),
        ("slots in use goes from # to #", &|n| n == [slots.0, slots.1]),
        ("undoes its changes to # row", &|n| uncommitted.len() as u64 == n[0]),
        ("It had not committed", &|_| before == after),
        ("It had changed nothing yet", &|_| before == after && uncommitted.is_empty()),
    ];
    let made = claims.iter().filter_map(|(pattern, is_true)| {
        let numbers = numbers(sentence, pattern)?;
        assert!(
            is_true(&numbers),
            "{place}, line {}: untrue `{pattern}` in: {sentence}",
            step.line
        );
        Some(*pattern)
    });
    made.collect()
}

fn scripts(course: &Catalogue) -> Vec<(&str, String)> {
    let lessons = course.lessons.iter().map(|lesson| (&*lesson.name, lesson.script.clone()));
    let incidents =
        course.incidents.iter().map(|incident| (&*incident.name, incident.script.clone()));
    let solutions = course
        .challenges
        .iter()
        .map(|design| (&*design.name, format!("{}\n{}", design.start, design.solution)));
    lessons.chain(incidents).chain(solutions).collect()
}

fn designs(course: &Catalogue) -> Vec<String> {
    let mut names = vec!["real".to_owned()];
    names.extend(course.challenges.iter().map(|design| design.name.clone()));
    names.extend(course.incidents.iter().map(|incident| format!("incident:{}", incident.name)));
    for exercise in course.exercises.iter().filter(|each| matches!(each.form, Form::Guard(_))) {
        names
            .extend([&*exercise.draft, "0", "1"].map(|guard| format!("{}:{guard}", exercise.name)));
    }
    names
}

/// Every tenth pair of a script and a design is played, or every `EVERY`th.
fn sampled() -> usize {
    std::env::var("EVERY").map_or(10, |every| every.parse().unwrap())
}

#[test]
fn no_script_gets_an_untrue_sentence_on_any_design() {
    let course = Catalogue::new().unwrap();
    let (scripts, mut made, mut sentences) =
        (scripts(&course), std::collections::BTreeSet::new(), 0);
    for (turn, name) in designs(&course).iter().enumerate() {
        let design = design_named(name).unwrap();
        for (place, (script_name, script)) in scripts.iter().enumerate() {
            if !(design.is_real() || name.ends_with(script_name) || (turn + place) % sampled() == 0)
            {
                continue;
            }
            let playback = Playback::new(script.parse().unwrap(), design.clone()).unwrap();
            for (number, step) in (1..).zip(&playback.overview().steps) {
                made.extend(check(
                    script,
                    &playback.frame(number).unwrap(),
                    step,
                    &format!("{script_name} on {name}"),
                ));
                sentences += 1;
            }
        }
    }
    println!("{sentences} sentences");
    assert!(made.len() >= 23, "only {made:#?} were ever claimed");
}

#[test]
fn a_crash_after_any_statement_is_told_truly() {
    let course = Catalogue::new().unwrap();
    let mut crashes = 0;
    for (name, script) in scripts(&course) {
        let design = design_named(name)
            .or_else(|_| design_named(&format!("incident:{name}")))
            .unwrap_or_default();
        let playback = Playback::new(script.parse().unwrap(), design.clone()).unwrap();
        for (number, step) in
            (1..).zip(&playback.overview().steps).filter(|(_, step)| step.verb != "resume")
        {
            for statements in 1..=playback.frame(number).unwrap().statements.len() {
                crashes += 1;
                if crashes % sampled() == 0 {
                    let forked = playback
                        .fork(&script, number, Some(InjectedFault::CrashAfter { statements }))
                        .unwrap();
                    let crashed = Playback::new(forked.parse().unwrap(), design.clone()).unwrap();
                    let place = format!("{name}, {} crashed after {statements}", step.verb);
                    let made = check(
                        &forked,
                        &crashed.frame(number).unwrap(),
                        &crashed.overview().steps[number - 1],
                        &place,
                    );
                    assert!(
                        !made.is_empty()
                            || crashed
                                .frame(number)
                                .unwrap()
                                .narration
                                .unwrap()
                                .contains("keeps what"),
                        "{place}"
                    );
                }
            }
        }
    }
    println!("{crashes} crash points");
}

#[test]
fn a_wrong_guard_is_told_by_what_it_did_and_not_by_the_real_guards_reason() {
    let design =
        design_named("capacity:slots + 1 >= :max_slots OR bytes + :bytes > :max_bytes").unwrap();
    let playback = Playback::new(
        "queue global_slots=2\nshop: admit a Hi\nshop: admit b Hi".parse().unwrap(),
        design,
    )
    .unwrap();
    let expected = "The `admit` of `b` from the client `shop` gets `global_full`, and should get `accepted`. The guard is true, and should be false, \
        for `slots = 1`, `bytes = 2`, `:bytes = 2`, `:max_slots = 2`, `:max_bytes = 256`.";
    assert_eq!(playback.frame(2).unwrap().narration.unwrap(), expected);
}

#[test]
fn a_crash_that_is_never_reached_and_a_lease_that_was_renewed_unheard_are_told() {
    for crash in ["99", "before_resolve_commit"] {
        let run = play(&format!("shop: admit a x crash={crash} -> accepted"));
        assert!(run.events[0].narration.contains(&format!("never reaches `crash={crash}`")));
    }
    let run = play("shop: admit a x\nA: claim\n@3 A: heartbeat lose_reply\n@5\n@8");
    let ran_out = |step: usize| run.events[step].narration.contains("has run out");
    assert_eq!((ran_out(3), ran_out(4)), (false, true));
}

#[test]
fn every_button_has_a_line_that_parses_whatever_an_account_is_called() {
    let script = "ops: fund \"US \\\"dollars\\\" = 1\" 10\nshop: admit a x\nA: claim\n";
    let playback = Playback::new(script.parse().unwrap(), Design::default()).unwrap();
    let reserve = playback
        .frame(3)
        .unwrap()
        .buttons
        .into_iter()
        .find(|button| button.label == "Reserve 8")
        .unwrap();
    let longer = format!("{script}{} -> reserved\nA: dispatch call-1\n", reserve.line);
    play(&longer.parse::<spillgate::lab::script::Script>().unwrap().to_string());
    for button in
        Playback::new(longer.parse().unwrap(), Design::default()).unwrap().frame(5).unwrap().buttons
    {
        play(&format!("{longer}{}", button.line));
    }
}
