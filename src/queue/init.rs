//! Creating a queue, or checking that an existing one has the expected settings.

use rusqlite::named_params;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use web_time::Instant;

use super::store::clock::{Reading, with_units};
use super::store::crash_point::Operation;
use super::store::executor::{Executor, Query, Statement, sql};
use super::store::files::Files;
use super::store::format::{
    APPLICATION_ID, FORMAT_VERSION, configure_connection, read_document, read_settings,
};
use super::store::lock::wait_for_lock;
use super::store::transaction::{BEGIN, atomically};
use super::{Clock, Durability, Error, ErrorCode, MAX_INTEGER, Order, Queue, Result, Settings};

const SCHEMA: &str = include_str!("schema.sql");
/// The extra schema of a round-robin queue. Other queues leave it out, to save its writes.
const ROUND_ROBIN_SCHEMA: &str = include_str!("round_robin.sql");

sql! {
    SMALL_PAGES = "small_pages", "A commit writes whole pages, and rows are small.", "PRAGMA page_size = 1024";
    USE_WAL = "use_wal", "Readers and the writer do not block each other.", "PRAGMA journal_mode = WAL";
    DRAW_SEED = "draw_seed", "Tell this queue's operation keys from any other's.", "SELECT random() & :max";
    STORE_SETTINGS = "store_settings", "Store the settings.",
"INSERT INTO settings (document, original)
VALUES (:document, :document)";
    READ_ORIGINAL = "read_original", "What was the queue created with?", "SELECT original FROM settings";
}

/// The outcome of `init`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Init {
    /// The database was empty, and is now a queue.
    Created {
        /// Its settings, including the seed.
        settings: Settings,
    },
    /// The queue already exists, and has the requested settings or was created with them.
    Exists {
        /// The settings that it has now.
        settings: Settings,
    },
}

impl Queue {
    /// Turns an empty database into a queue. It is safe to repeat, even from several processes. It
    /// fails if the database holds a queue with other settings, or anything else.
    pub fn init(&mut self, wanted: &Settings) -> Result<Init> {
        let tick = self.next_tick;
        if let Some(existing) = self.create_if_empty(wanted)? {
            // A program that starts with `init` must still start after an operator's `configure`.
            if require_same(&read_document(&mut *self.executor, READ_ORIGINAL)?, wanted).is_err() {
                require_same(&existing, wanted)?;
            }
            if let Some(tick) = tick {
                self.at(tick).write(Operation::Init, |_| Ok(()))?;
            }
            return Ok(Init::Exists { settings: existing });
        }
        Ok(Init::Created { settings: self.settings_last_seen()?.clone() })
    }

    /// Returns the settings of the queue that was there first, if any.
    fn create_if_empty(&mut self, wanted: &Settings) -> Result<Option<Settings>> {
        let tick = self.next_tick.take();
        wanted.check()?;
        self.files.as_mut().map_or(Ok(()), Files::before_reading)?;
        let start = Reading::default().advance(wanted.clock, tick, &self.system_clock)?;
        // Look before the first pragma: switching to WAL would change somebody else's file.
        if let Some(existing) = read_settings(&mut *self.executor)? {
            return Ok(Some(existing));
        }
        self.executor.execute(SMALL_PAGES, &[])?;
        use_wal(&mut *self.executor)?;
        configure_connection(&mut *self.executor, Durability::Full)?;
        atomically(&mut *self.executor, BEGIN, Some(Operation::Init), |executor| {
            // Look again under the lock: another process may have won the race.
            let existing = read_settings(executor)?;
            if existing.is_none() {
                create_tables(executor, wanted)?;
                start.store(executor)?;
            }
            Ok(existing)
        })
    }
}

/// Switches to WAL mode. It retries by itself, because SQLite may skip the busy handler here.
pub(super) fn use_wal(executor: &mut dyn Executor) -> Result<()> {
    let since = Instant::now();
    loop {
        match executor.execute(USE_WAL, &[]) {
            Err(error) if error.code == ErrorCode::Busy && wait_for_lock(since) => {}
            outcome => return outcome.map(drop),
        }
    }
}

fn create_tables(executor: &mut dyn Executor, wanted: &Settings) -> Result<()> {
    let script = format!(
        "{SCHEMA}PRAGMA application_id = {APPLICATION_ID};\nPRAGMA user_version = {FORMAT_VERSION}"
    );
    // A trigger has semicolons inside it, so these statements end at a blank line.
    let turns = ROUND_ROBIN_SCHEMA.split("\n\n").filter(|_| wanted.order == Order::RoundRobin);
    for sql in script.split(';').chain(turns) {
        executor.execute(Statement { name: "create_schema", sql }, &[])?;
    }
    let drawn = executor.one(DRAW_SEED, named_params! { ":max": MAX_INTEGER }, |row| row.get(0))?;
    let settings = Settings { seed: wanted.seed.or(Some(drawn)), ..wanted.clone() };
    executor
        .execute(STORE_SETTINGS, named_params! { ":document": settings.to_json().to_string() })?;
    Ok(())
}

fn require_same(existing: &Settings, wanted: &Settings) -> Result<()> {
    let wanted = Settings { seed: wanted.seed.or(existing.seed), ..wanted.clone() };
    let (left, right) = (existing.to_json(), wanted.to_json());
    let Some((field, is, asked)) = first_difference("", &left, &right) else { return Ok(()) };
    let (is, asked) = (shown(field, is, existing.clock), shown(field, asked, wanted.clock));
    Err(Error::new(
        ErrorCode::SettingsDiffer,
        format!("the queue exists with other settings: its {field} is {is}, not {asked}"),
    ))
}

fn first_difference<'a>(
    field: &'a str,
    left: &'a Value,
    right: &'a Value,
) -> Option<(&'a str, &'a Value, &'a Value)> {
    match (left.as_object(), right.as_object()) {
        (Some(ours), Some(theirs)) => (ours.keys().chain(theirs.keys()))
            .find_map(|key| first_difference(key, &left[key], &right[key])),
        _ => (left != right).then_some((field, left, right)),
    }
}

fn shown(field: &str, value: &Value, clock: Clock) -> String {
    const DURATIONS: &str =
        "lease replay_window cooldown deadline timeout backoff_base backoff_cap delay";
    let has_units = clock == Clock::Wall && DURATIONS.split(' ').any(|name| name == field);
    match value.as_u64() {
        Some(millis) if has_units => with_units(millis),
        None if value.is_null() => "unset".into(),
        _ => value.to_string(),
    }
}
