//! Accounts: each has a spending limit, and running totals of what is reserved and spent.

use std::collections::BTreeMap;

use rusqlite::{Row, named_params};
use serde::{Deserialize, Serialize};

use crate::queue::input;
use crate::queue::store::crash_point::Operation;
use crate::queue::store::executor::{Executor, Query, columns, counter, sql};
use crate::queue::store::transaction::Transaction;
use crate::{Error, MAX_INTEGER, Queue, Result};

sql! {
    FUND = "fund", "Set the limit. Doing it twice changes nothing.",
"INSERT INTO accounts (account, budget)
VALUES (:account, :limit)
ON CONFLICT DO UPDATE SET budget = :limit";
    FIND = "find_account", "Where does the account stand?",
"SELECT * FROM accounts WHERE account = :account";
    ALL = "all_accounts", "Where does each account stand?", "SELECT * FROM accounts ORDER BY account";
    IN_USE = "money_in_use", "How much is held by attempts that are still running?",
"SELECT coalesce(sum(reserved), 0) AS in_use
FROM tasks CROSS JOIN calls USING (seq, generation)
  CROSS JOIN charges USING (number)
WHERE due > :now AND account = :account
  AND tasks.state IN ('inflight', 'cancel_requested')
  AND calls.state IN ('reserved', 'dispatched')";
}

/// Whole amounts by account. The unit is yours: micro-dollars, tokens, requests.
#[cfg_attr(feature = "web", tsify::declare)]
pub type Cost = BTreeMap<String, u64>;

/// The most accounts that one [`Cost`] can name.
pub const MAX_ACCOUNTS_IN_A_CALL: usize = 64;

pub(super) fn check_cost(cost: &Cost) -> Result<()> {
    if cost.len() > MAX_ACCOUNTS_IN_A_CALL {
        let accounts = cost.len();
        return Err(Error::invalid(format!(
            "cost can name {MAX_ACCOUNTS_IN_A_CALL} accounts, not {accounts}"
        )));
    }
    cost.iter().try_for_each(|(account, &amount)| {
        input::name("an account in cost", account)?;
        input::integer("cost", amount, 0)
    })
}

/// The balance of an account, in the unit that it was funded in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Account {
    /// The account's name.
    pub account: String,
    /// The limit on `reserved + spent` that reservations are checked against.
    pub limit: u64,
    /// The amount held for calls that are not yet settled.
    pub reserved: u64,
    /// The amount booked for settled calls.
    pub spent: u64,
    /// The part of `spent` that is only an estimate, and can still be corrected.
    pub estimated: u64,
    /// `limit - reserved - spent`. It is negative after an overrun, or if the limit was lowered.
    pub available: i64,
}

impl Account {
    pub(super) fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        let (budget, reserved, spent): (i64, i64, i64) = columns!(row => budget, reserved, spent);
        Ok(columns!(row => Self {
            account, spent, estimated;
            limit: row.get("budget")?, reserved: counter(row, "reserved")?,
            available: budget - reserved - spent
        }))
    }

    /// Refuses a change that would take the account's total past [`MAX_INTEGER`].
    pub(super) fn check_change(&self, removed: u64, added: u64) -> Result<()> {
        let Self { account, reserved, spent, .. } = self;
        if (reserved + spent).saturating_add(added) > MAX_INTEGER + removed {
            return Err(Error::invalid(format!(
                "the total of account `{account}` would pass {MAX_INTEGER}"
            )));
        }
        Ok(())
    }

    pub(crate) fn all(executor: &mut dyn Executor) -> Result<Vec<Self>> {
        executor.all(ALL, &[], Self::read)
    }

    pub(super) fn find(tx: &mut Transaction<'_>, account: &str) -> Result<Option<Self>> {
        input::name("account", account)?;
        tx.first(FIND, named_params! { ":account": account }, Self::read)
    }
}

/// The outcome of `fund`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Fund {
    /// The account has its new limit.
    Funded(Account),
}

/// The outcome of `balance`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Balance {
    /// The account exists.
    Found(Account),
    /// The account was never funded.
    NotFound,
}

impl Queue {
    /// Sets the most that `account` may ever have reserved and spent together. It does not add to
    /// the limit, so it is safe to repeat.
    pub fn fund(&mut self, account: &str, limit: u64) -> Result<Fund> {
        self.write(Operation::Fund, |tx| {
            input::name("account", account)?;
            input::integer("limit", limit, 0)?;
            let args = named_params! { ":account": account, ":limit": limit };
            tx.execute(FUND, args)?;
            tx.one(FIND, args, Account::read).map(Fund::Funded)
        })
    }

    /// Reads the balance of one account.
    pub fn balance(&mut self, account: &str) -> Result<Balance> {
        self.read(|tx| Ok(Account::find(tx, account)?.map_or(Balance::NotFound, Balance::Found)))
    }

    /// Returns the most that `account` can have available once the running attempts have ended, or
    /// `None` if it was never funded. Money that an ended attempt left unsettled stays reserved.
    pub fn available_at_best(&mut self, account: &str) -> Result<Option<i64>> {
        self.read(|tx| {
            let Some(found) = Account::find(tx, account)? else { return Ok(None) };
            let now = tx.now;
            let args = named_params! { ":account": account, ":now": now };
            Ok(Some(found.available + tx.one(IN_USE, args, |row| row.get::<_, i64>(0))?))
        })
    }
}
