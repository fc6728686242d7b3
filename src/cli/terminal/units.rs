//! Parses and formats durations, sizes and costs.

use std::str::FromStr;

pub use crate::lab::wording::count;
use crate::ledger::Cost;
use crate::queue::store::clock::with_units;
use crate::{Clock, Error, Result};

/// A duration as typed. What it means depends on the queue's clock, which is known only later.
#[derive(Clone, Copy, Debug)]
pub enum Span {
    Bare(u64),
    Millis(u64),
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Ok(number) = text.parse() {
            return Ok(Self::Bare(number));
        }
        // Use lower case, or `2M` would mean two months.
        let duration = humantime::parse_duration(&text.to_lowercase()).map_err(
            |_| "expected a duration such as 500ms, 30s, 2m or 1h, or a number of ticks",
        )?;
        if duration.subsec_nanos() % 1_000_000 != 0 {
            return Err("the wall clock counts whole milliseconds".into());
        }
        Ok(Self::Millis(duration.as_millis().try_into().unwrap_or(u64::MAX)))
    }
}

/// Converts the value of `flag` to ticks of `clock`.
pub fn ticks(flag: &str, span: Option<Span>, clock: Clock) -> Result<Option<u64>> {
    let convert = |span| match (span, clock) {
        (Span::Bare(0), _) => Ok(0),
        (Span::Bare(ticks), Clock::Logical) | (Span::Millis(ticks), Clock::Wall) => Ok(ticks),
        (Span::Bare(number), Clock::Wall) => Err(Error::invalid(format!(
            "{flag} needs a unit on the wall clock, such as {number}s or {number}ms"
        ))),
        (Span::Millis(_), Clock::Logical) => Err(Error::invalid(format!(
            "{flag} takes a plain number of ticks, because this queue runs on the logical clock"
        ))),
    };
    span.map(convert).transpose()
}

/// One `--cost ACCOUNT=N`. A flag of type `Vec<Charge>` repeats, and [`cost`] puts it together.
#[derive(Clone, Debug)]
pub struct Charge(String, u64);

impl FromStr for Charge {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (account, amount) =
            text.rsplit_once('=').ok_or("expected ACCOUNT=N, such as cents=40")?;
        Ok(Self(account.into(), parse_amount(amount)?))
    }
}

pub fn parse_amount(text: &str) -> Result<u64, &'static str> {
    text.parse()
        .map_err(|_| "an amount is a whole number from 0: count in a small unit, such as cents")
}

pub fn cost(charges: &[Charge]) -> Result<Cost> {
    let mut cost = Cost::new();
    for Charge(account, amount) in charges {
        if cost.insert(account.clone(), *amount).is_some() {
            return Err(Error::invalid(format!("--cost names the account `{account}` twice")));
        }
    }
    Ok(cost)
}

pub fn parse_size(text: &str) -> Result<u64, &'static str> {
    let has_unit = text.ends_with(char::is_alphabetic);
    let bytes = if has_unit { parse_size::parse_size(text).ok() } else { text.parse().ok() };
    bytes.ok_or("expected a whole number of bytes, or a size such as 256KiB or 64MiB")
}

/// Formats a size exactly. A larger unit is used only if it needs no rounding.
pub fn size(bytes: u64) -> String {
    [(30, "GiB"), (20, "MiB"), (10, "KiB")]
        .into_iter()
        .find(|&(bits, _)| bytes > 0 && bytes.trailing_zeros() >= bits)
        .map_or_else(|| count(bytes, "byte"), |(bits, unit)| format!("{} {unit}", bytes >> bits))
}

pub fn duration(ticks: u64, clock: Clock) -> String {
    match clock {
        Clock::Logical => count(ticks, "tick"),
        Clock::Wall => with_units(ticks),
    }
}

/// Formats a time: "at tick 5" on the logical clock, "in 30s" or "2m 5s ago" on the wall clock.
pub fn moment(tick: u64, now: u64, clock: Clock) -> String {
    let distance = match tick.abs_diff(now) {
        long @ 10_000.. => (long + 500) / 1000 * 1000,
        short => short,
    };
    match clock {
        Clock::Logical => format!("at tick {tick}"),
        Clock::Wall if tick == now => "now".into(),
        Clock::Wall if tick > now => format!("in {}", duration(distance, clock)),
        Clock::Wall => format!("{} ago", duration(distance, clock)),
    }
}

/// Formats a time: "tick 5" on the logical clock, or the local date and time on the wall clock.
pub fn date_time(time: u64, clock: Clock) -> String {
    let instant = jiff::Timestamp::from_millisecond(time.cast_signed());
    match (clock, instant) {
        (Clock::Wall, Ok(instant)) => {
            instant.to_zoned(jiff::tz::TimeZone::system()).strftime("%F %T %Z").to_string()
        }
        _ => format!("tick {time}"),
    }
}
