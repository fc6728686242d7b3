//! Text for a terminal: printing, tables, units, and the escaping of what users wrote.

pub mod escape;
pub mod output;
pub mod shell;
pub mod table;
pub mod units;
