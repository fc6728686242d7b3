//! Money, and the calls that spend it.
//!
//! A call is one request to an outside service. It is `reserved`, then either `released` or
//! `dispatched`. A dispatched call holds its money through any cancel, timeout or crash, until it
//! is settled as `succeeded`, `failed` or `unknown`. A cost that nobody reported is booked at its
//! estimate, and can be corrected later.

mod account;
mod breaker;
mod call;
mod dispatch;
mod estimate;
mod reserve;
mod settle;

pub use account::{Account, Balance, Cost, Fund, MAX_ACCOUNTS_IN_A_CALL};
pub use call::{CallFilter, CallList, CallRecord, CallState};
pub use dispatch::{Dispatch, Release};
pub use estimate::CorrectEstimates;
pub use reserve::{LAUNCH_CALL, NewCall, Reserve};
pub use settle::{CallOutcome, Settle};

#[cfg(feature = "lab")]
pub(super) const STATEMENTS: &[&[crate::queue::store::executor::Statement<'static>]] = &[
    account::STATEMENTS,
    breaker::STATEMENTS,
    call::STATEMENTS,
    dispatch::STATEMENTS,
    estimate::STATEMENTS,
    reserve::STATEMENTS,
    settle::STATEMENTS,
];
