//! Rewords serde's error messages for someone who writes a scene and not Rust.

/// Rewords a message of the form "…, expected …". Only the fixed phrases at its two ends change, so a value that it
/// quotes stays as it is. Any other message is returned unchanged.
pub fn in_plain_words(message: &str) -> String {
    let Some((found, expected)) = message.rsplit_once(", expected ") else { return message.to_owned() };
    let expected = match expected.split(' ').collect::<Vec<_>>()[..] {
        ["f32" | "f64"] => "a number".to_owned(),
        ["u32"] => format!("a whole number from 0 to {}", u32::MAX),
        ["u8" | "u16" | "u64" | "usize"] => "a whole number from 0 up".to_owned(),
        ["a", "sequence", "of", count, _, "values"] => format!("a list of {count} numbers"),
        ["a", "sequence"] => "a list".to_owned(),
        ["a", "map"] => "a table".to_owned(),
        ["a", "boolean"] => "true or false".to_owned(),
        ["path", "string"] => "a path, in quotes".to_owned(),
        ["enum", ..] | ["variant", "identifier"] => "a word, in quotes".to_owned(),
        ["struct", ..] => "an object".to_owned(),
        ["index", "into", ..] => "an index from 0 up".to_owned(),
        _ => expected.to_owned(),
    };
    let found = match found.split_once(": ") {
        Some(("invalid type" | "invalid value", value)) => match value {
            "sequence" => "found a list".to_owned(),
            "map" => "found a table".to_owned(),
            "unit value" => "found nothing".to_owned(),
            _ => {
                let mut bare =
                    ["integer ", "floating point ", "boolean ", "string "].iter().map(|kind| value.strip_prefix(kind));
                format!("found {}", bare.find_map(|bare| bare).unwrap_or(value))
            }
        },
        _ => match (found.strip_prefix("invalid length "), found.strip_prefix("unknown variant ")) {
            (Some(length), _) => format!("found a list of {length}"),
            (_, Some(word)) => format!("found {word}"),
            _ => found.to_owned(),
        },
    };
    format!("{found}, expected {expected}")
}
