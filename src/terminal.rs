//! Escapes and prints text for the terminal. Names come from users' files, so they must neither control the terminal
//! nor run when pasted into a shell.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};
use std::sync::Mutex;

use crate::lock::lock;

/// The environment variable that a parent program sets to a random text, so that it can tell the error from all other
/// output.
const ERROR_TAG: &str = "INBETWEEN_ERROR_TAG";

/// Returns a name or a path with every control character escaped, including line breaks.
pub fn printable(name: impl Display) -> String {
    escaped(&name.to_string(), &[])
}

/// Returns a message with every control character escaped, except line breaks and tabs.
pub fn printable_lines(message: &str) -> String {
    escaped(message, &['\n', '\t'])
}

fn escaped(text: &str, kept: &[char]) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control() && !kept.contains(&letter) {
            escaped.extend(letter.escape_default());
        } else {
            escaped.push(letter);
        }
    }
    escaped
}

/// Returns a text in which every part of a URL that may be a key is replaced by a star for each byte. Those parts are a name
/// and a password, the values of the query, and any long part of the path that has a digit.
pub fn without_secrets(text: &str) -> String {
    let mut pieces = text.split("://");
    let mut shown = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_end = |letter: char| letter.is_whitespace() || "\"'`".contains(letter);
        let (url, after) = piece.split_at(piece.find(is_end).unwrap_or(piece.len()));
        shown.extend(["://", &url_without_secrets(url), after]);
    }
    shown
}

/// Hides the secrets of a URL whose scheme has been taken off.
fn url_without_secrets(url: &str) -> String {
    /// No word of an ordinary path is this long and has a digit too.
    const SHORTEST_KEY: usize = 16;
    let stars = |secret: &str| "*".repeat(secret.len());
    let (address, query) = url.split_once('?').map_or((url, None), |(address, query)| (address, Some(query)));
    let (login, address) = address.rsplit_once('@').filter(|(login, _)| !login.contains('{')).unwrap_or(("", address));
    let mut shown = if login.is_empty() { String::new() } else { stars(login) + "@" };
    for (index, part) in address.split_inclusive('/').enumerate() {
        let word = part.trim_end_matches('/');
        let is_key = index > 0 && word.len() >= SHORTEST_KEY && word.contains(char::is_numeric) && !word.contains('{');
        shown += &if is_key { stars(word) + &part[word.len()..] } else { part.to_owned() };
    }
    for (index, pair) in query.into_iter().flat_map(|query| query.split('&')).enumerate() {
        let (name, value) = pair.split_at(pair.find('=').map_or(0, |sign| sign + 1));
        let is_placeholder = value.starts_with('{') && value.ends_with('}');
        shown.extend([
            if index == 0 { "?" } else { "&" },
            name,
            &if is_placeholder { value.into() } else { stars(value) },
        ]);
    }
    shown
}

/// Quotes a word of a command that the user may paste, so that the shell passes it on unchanged.
pub fn quoted(word: impl AsRef<OsStr>) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-./=:+,".contains(letter);
    match word.as_ref().to_str() {
        Some(text) if !text.is_empty() && text.chars().all(is_plain) => text.to_owned(),
        _ if cfg!(windows) => quoted_for_windows(&word.as_ref().to_string_lossy()),
        Some(text) if !text.contains(char::is_control) => format!("'{}'", text.replace('\'', r"'\''")),
        _ => quoted_with_escapes(word.as_ref().as_encoded_bytes()),
    }
}

/// Quotes a word in POSIX's `$'…'` form, whose octal escapes can express any byte.
fn quoted_with_escapes(bytes: &[u8]) -> String {
    let mut quoted = "$'".to_owned();
    for &byte in bytes {
        if byte.is_ascii_alphanumeric() || b"_-./= ".contains(&byte) {
            quoted.push(byte.into());
        } else {
            _ = write!(quoted, "\\{byte:03o}");
        }
    }
    quoted + "'"
}

/// Quotes a word in double quotes, which both `cmd` and PowerShell accept. PowerShell also expands `$` and ends a
/// string at a curly quote, so those are escaped.
fn quoted_for_windows(text: &str) -> String {
    let mut quoted = String::new();
    for letter in printable(text).chars() {
        match letter {
            '"' => quoted.push('"'),
            '$' | '`' | '“' | '”' | '„' => quoted.push('`'),
            _ => {}
        }
        quoted.push(letter);
    }
    format!("\"{quoted}\"")
}

/// Logs a warning unless this process has logged the same text before, so that a restart of the scene repeats none.
pub fn warn_once(warning: impl Display) {
    static LOGGED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let warning = printable(warning);
    if lock(&LOGGED).insert(warning.clone()) {
        log::warn!("{warning}");
    }
}

/// Prints the error that ends the program. If `ERROR_TAG` is set, it prints one line: the tag, and then the message as
/// a JSON string.
pub fn print_failure(message: impl Display) {
    let line = match std::env::var(ERROR_TAG) {
        Ok(tag) => format!("{tag}{}\n", serde_json::Value::from(message.to_string())),
        Err(_) => format!("error: {message}\n"),
    };
    // A failed write is ignored, where `eprintln!` would panic on a closed pipe.
    _ = io::stderr().write_all(line.as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn a_shell_gives_back_each_quoted_word_and_runs_none() {
        for word in ["plain.csv", "", "a b", "$(exit 9)", "`exit 9`", "it's", "a\"b\\", "~*{a,b}!", "é\n\u{1b}[2J'1"] {
            let command = format!("printf %s {}", quoted(word));
            assert!(!command.contains(char::is_control), "{command:?}");
            let output = std::process::Command::new("bash").args(["-c", &command]).output().unwrap();
            assert_eq!(String::from_utf8(output.stdout).unwrap(), word);
        }
    }

    #[test]
    fn a_key_is_hidden_wherever_a_url_holds_it() {
        for (text, shown) in [
            ("https://a.org/{z}/{x}/{y}@2x.png", "https://a.org/{z}/{x}/{y}@2x.png"),
            ("`http://a.org/t?z={z}&key=abc` is bad", "`http://a.org/t?z={z}&key=***` is bad"),
            ("http://me:pw@a.org/0123456789abcdef/{z}?k", "http://*****@a.org/****************/{z}?*"),
        ] {
            assert_eq!(without_secrets(text), shown);
        }
    }

    #[test]
    fn powershell_expands_nothing_in_a_quoted_word() {
        assert_eq!(quoted_for_windows(r#"a $(b) `c" d"#), r#""a `$(b) ``c"" d""#);
    }
}
