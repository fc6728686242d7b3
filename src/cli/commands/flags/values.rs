//! Values that the flags of several commands take: keywords, and text from a file.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;
use strum::VariantArray;

use crate::cli::terminal::units::size;
use crate::{Error, MAX_PAYLOAD_LIMIT, Result};

/// Parses one of `choices`, each of which is a keyword and its help text.
pub fn keyword<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, &'static str)>,
) -> impl TypedValueParser<Value = T> {
    let choices = choices.into_iter().map(|(word, help)| PossibleValue::new(word).help(help));
    PossibleValuesParser::new(choices)
        .try_map(|word| serde_json::from_value::<T>(word.to_lowercase().into()))
}

/// Parses any variant of an enum whose names need no help text.
pub fn any<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray
        + Into<&'static str>
        + std::str::FromStr<Err = strum::ParseError>
        + Copy
        + Send
        + Sync,
{
    PossibleValuesParser::new(T::VARIANTS.iter().map(|&variant| variant.into()))
        .try_map(|word| word.to_lowercase().parse::<T>())
}

/// Returns the contents of `file`, byte for byte, or `given` if there is no file.
pub fn text(field: &str, given: Option<String>, file: Option<PathBuf>) -> Result<Option<String>> {
    let Some(file) = file else { return Ok(given) };
    read_text(&file, MAX_PAYLOAD_LIMIT).map(Some).map_err(|error| {
        Error::invalid(format!("cannot read the {field} from `{}`: {error}", file.display()))
    })
}

/// Reads a UTF-8 file of at most `most_bytes`. The path `-` means standard input.
pub fn read_text(file: &Path, most_bytes: u64) -> io::Result<String> {
    String::from_utf8(read_bytes(file, most_bytes)?)
        .map_err(|error| io::Error::other(format!("it is not UTF-8 text: {error}")))
}

pub fn read_bytes(file: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if file == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
    let mut bytes = Vec::new();
    if source.take(most_bytes + 1).read_to_end(&mut bytes)? as u64 > most_bytes {
        return Err(io::Error::other(format!("it is over {}, the limit", size(most_bytes))));
    }
    Ok(bytes)
}
