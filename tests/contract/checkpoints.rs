//! A checkpoint is saved once, by the lease's holder, and every later attempt receives it.

use crate::table::{apply, holding, run};
use crate::test;

#[test]
fn the_first_value_of_a_step_stands() {
    holding("", "
        checkpoint id=a generation=1 step=s value=界*33    => oversize max=96 asked=99
        checkpoint id=a generation=1 step=full value=界*32 => saved
        checkpoint id=a generation=1 step=s value=v       => saved
        checkpoint id=a generation=1 step=s value=v       => replay
        checkpoint id=a generation=1 step=s value=w       => conflict
        checkpoint id=a generation=1 step=late value=v @5 => stale
        claim                                             => claimed checkpoints.s=v checkpoints.full=界*32
        checkpoint id=a generation=2 step=s value=v       => replay
        checkpoint id=a generation=2 step=late value=w    => saved
        inspect id=a                                      => found saved_by.s=1 saved_by.late=2
        ");
}

#[test]
fn checkpoints_outlive_a_redrive_and_belong_to_one_task() {
    holding(
        "",
        "
        checkpoint id=a generation=1 step=s value=v => saved
        fail id=a generation=1 class=unknown        => quarantined
        redrive id=a generation=1                   => redriven
        claim                                       => claimed checkpoints.s=v
        admit id=b tenant=t payload=x               => accepted
        claim                                       => claimed checkpoints={}
        checkpoint id=b generation=1 step=s value=w => saved
        ",
    );
}

#[test]
fn a_task_has_a_limited_number_of_checkpoints() {
    let mut queue = holding("", "");
    for step in 0..spillgate::MAX_CHECKPOINTS {
        let save = format!("checkpoint id=a generation=1 step=s{step} value=v");
        assert_eq!(apply(&mut queue, &save)["status"], "saved");
    }
    run(
        &mut queue,
        "
        checkpoint id=a generation=1 step=more value=v => oversize limit=checkpoints max=1000
        checkpoint id=a generation=1 step=s7 value=v   => replay
        ",
    );
}

#[test]
fn its_checkpoints_have_a_limited_size_together() {
    let mut queue = holding("limits.max_payload=16777216", "");
    let (token, value) = (spillgate::Token::new("a", 1), "x".repeat(16 << 20));
    for step in ["one", "two", "three", "four"] {
        assert_eq!(queue.checkpoint(&token, step, &value), Ok(spillgate::Checkpoint::Saved));
    }
    run(
        &mut queue,
        "checkpoint id=a generation=1 step=more value=v => oversize limit=checkpoint_bytes",
    );
}
