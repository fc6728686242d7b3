//! The arenas of the search: a few small sets of moves, the same for every design.
//!
//! One arena with every command would have millions of states. So each keeps only the commands that
//! can interfere with one another.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Arena {
    pub name: &'static str,
    pub bounds: &'static str,
    /// Script lines that every run begins with.
    pub start: &'static str,
    /// Script lines that can follow in any order, any number of times. Time only moves forward.
    pub moves: &'static str,
    /// How many faults a run may have: a death, a crash at any point of a move, or a power cut.
    pub faults: u8,
    /// Outcomes, as `op status`, that some run must reach for the search to mean anything.
    pub sometimes: &'static [&'static str],
}

pub const ARENAS: &[Arena] = &[
    Arena {
        name: "retries",
        bounds: "one claimed task with 2 attempts and a deadline, one worker, one crash, 15 ticks",
        start: "queue max_attempts=2 deadline=12 backoff_base=5 backoff_cap=5 idempotent\nshop: admit email Hello\nA: claim",
        moves: "A: claim
A: send keyed
A: resolve
A: fail transient
A: fail permanent
A: fail unknown
A: defer 5
shop: cancel email
ops: redrive email 2
@5
@10
@15",
        faults: 1,
        sometimes: &[
            "fail retry",
            "fail expired",
            "fail quarantined",
            "resolve cancelled",
            "redrive redriven",
            "send deduplicated",
        ],
    },
    Arena {
        name: "admission",
        bounds: "four ids from three tenants, 2 slots, one worker, one crash",
        start: "queue global_slots=2 tenant_slots=1",
        moves: "shop: admit tea Hello
shop: admit tea Changed
app: admit cake Hello tenant=shop
cafe: admit milk Hello
bar: admit sake Hello
bar: admit sake ご注文ありがとうございます。商品は明日の午前中に発送します。またお越しください。
shop: cancel_unstarted tea
A: claim",
        faults: 1,
        sometimes: &[
            "admit replay",
            "admit conflict",
            "admit oversize",
            "admit global_full",
            "admit tenant_full",
            "admit crashed",
        ],
    },
    Arena {
        name: "leases",
        bounds: "two workers, two tasks, one crash, 10 ticks",
        start: "queue\nshop: admit email Hello",
        moves: "shop: admit email Hello
shop: admit invoice Hello
A: claim
A: resolve
B: claim
B: resolve
@5
@10",
        faults: 1,
        sometimes: &["resolve done", "resolve stale", "resolve crashed", "claim empty"],
    },
    Arena {
        name: "heartbeats",
        bounds: "one claimed task, two workers, a cancel, one crash, 8 ticks",
        start: "queue\nshop: admit email Hello\nA: claim",
        moves: "A: heartbeat\nA: resolve\nB: claim\nB: resolve\nshop: cancel email\n@3\n@5\n@8",
        faults: 1,
        sometimes: &["heartbeat extended", "heartbeat cancel_requested", "heartbeat stale"],
    },
    Arena {
        name: "money",
        bounds: "two claimed tasks that each want 8 of 10 cents, one crash, 5 ticks",
        start: "queue\nops: fund cents 10\nshop: admit web Hello\nshop: admit papers Hello\nA: claim\nB: claim",
        moves: "A: reserve query cost.cents=8
A: dispatch query
A: release query
A: settle query succeeded cost.cents=2
A: fail transient
B: reserve query cost.cents=8
B: dispatch query
B: resolve
shop: cancel web
@5",
        faults: 1,
        sometimes: &[
            "reserve insufficient",
            "dispatch cancel_requested",
            "release not_released",
            "settle settled",
            "fail quarantined",
        ],
    },
    Arena {
        name: "power",
        bounds: "one task, one worker, one power cut or crash",
        start: "queue",
        moves: "shop: admit email Hello\nA: claim\nA: resolve\npower_cut",
        faults: 1,
        sometimes: &["resolve done", "power_cut happened"],
    },
];
