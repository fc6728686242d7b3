//! Correcting many estimates at once, when the real bill is known.

use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use super::{Account, CallOutcome, CallState};
use crate::queue::input;
use crate::queue::store::crash_point::Operation;
use crate::queue::store::executor::{Query, sql};
use crate::{Queue, Result};

sql! {
    ESTIMATES = "estimates", "Which costs of this account are only estimates?",
"SELECT count(*) AS count, ifnull(sum(spent), 0) AS total
FROM charges JOIN calls USING (number)
WHERE estimated AND account = :account
  AND (:state IS NULL OR state = :state)";
    CORRECT_CHARGES = "correct_charges", "Each of them now has its real cost.",
"UPDATE charges SET spent = :amount, estimated = 0
WHERE estimated AND account = :account
  AND (:state IS NULL OR :state =
    (SELECT state FROM calls WHERE number = charges.number))";
    CORRECT_ACCOUNT = "correct_account", "The account's totals follow.",
"UPDATE accounts
SET spent = spent - :before + :after,
  estimated = estimated - :before
WHERE account = :account";
}

/// The outcome of `correct_estimates`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[must_use = "the account may not exist"]
pub enum CorrectEstimates {
    /// The estimates were replaced.
    Corrected {
        /// The number of calls corrected.
        count: u64,
        /// Their total cost before the correction.
        before: u64,
        /// Their total cost now.
        after: u64,
    },
    /// The account was never funded.
    NotFound,
}

impl Queue {
    /// Books `amount` for each call that `account` has booked at an estimate, or only for those
    /// with this `outcome`. They are estimates no longer. [`Queue::settle`] corrects one call.
    pub fn correct_estimates(
        &mut self,
        account: &str,
        amount: u64,
        outcome: Option<CallOutcome>,
    ) -> Result<CorrectEstimates> {
        self.write(Operation::CorrectEstimates, |tx| {
            input::integer("amount", amount, 0)?;
            let Some(found) = Account::find(tx, account)? else {
                return Ok(CorrectEstimates::NotFound);
            };
            let state = outcome.map(CallState::from);
            let args = named_params! { ":account": account, ":state": state, ":amount": amount };
            let (count, before): (u64, u64) =
                tx.one(ESTIMATES, args, |row| Ok((row.get("count")?, row.get("total")?)))?;
            let after = amount.saturating_mul(count);
            found.check_change(before, after)?;
            tx.execute(CORRECT_CHARGES, args)?;
            let args = named_params! { ":account": account, ":before": before, ":after": after };
            tx.execute(CORRECT_ACCOUNT, args)?;
            Ok(CorrectEstimates::Corrected { count, before, after })
        })
    }
}
