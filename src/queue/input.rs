//! The bounds on what callers may pass in.

use super::{Error, Result};

/// The largest integer that JavaScript holds exactly, and so the largest that the queue takes.
pub const MAX_INTEGER: u64 = (1 << 53) - 1;
/// The most UTF-8 bytes in the name of a task, tenant, account, call, step or service.
pub const MAX_NAME_BYTES: usize = 255;
/// The highest allowed `max_payload`, in bytes.
pub const MAX_PAYLOAD_LIMIT: u64 = 16 << 20;

pub(crate) fn name(field: &str, name: &str) -> Result<()> {
    if name.is_empty() || name.len() > MAX_NAME_BYTES {
        let bytes = name.len();
        return Err(Error::invalid(format!(
            "{field} must be 1 to {MAX_NAME_BYTES} bytes long, not {bytes}"
        )));
    }
    match name.chars().find(|character| character.is_control()) {
        Some(control) => Err(Error::invalid(format!(
            "{field} must not contain control characters, but has {control:?}"
        ))),
        None => Ok(()),
    }
}

/// Checks that a number, if given, is from `least` to [`MAX_INTEGER`].
pub(super) fn integer(field: &str, value: impl Into<Option<u64>>, least: u64) -> Result<()> {
    match value.into() {
        Some(value) if value < least || value > MAX_INTEGER => Err(Error::invalid(format!(
            "{field} must be a whole number from {least} to {MAX_INTEGER}, not {value}"
        ))),
        _ => Ok(()),
    }
}

/// Checks that a result or an error, if given, fits in `max_payload`.
pub(super) fn text(field: &str, text: Option<&str>, max_payload: u64) -> Result<()> {
    match text.map(str::len) {
        Some(bytes) if bytes as u64 > max_payload => Err(Error::invalid(format!(
            "{field} is {bytes} bytes long, over this queue's max_payload of {max_payload}"
        ))),
        _ => Ok(()),
    }
}
