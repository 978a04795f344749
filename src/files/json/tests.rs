//! Holds the reader against `serde_json`, and tests what it adds.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use super::*;

const STRICT: Dialect = Dialect { accepts_not_finite: false, cut_off_message: "cut off" };
const LENIENT: Dialect = Dialect { accepts_not_finite: true, ..STRICT };

fn message<'a, T: Deserialize<'a>>(text: &'a str, dialect: Dialect) -> String {
    parse::<T>(text, dialect).map(drop).unwrap_err().to_string()
}

#[test]
fn words_for_numbers_that_are_not_finite_are_numbers_only_outside_strings() -> Result<()> {
    let [nan, infinity, negative, short] = parse::<[f64; 4]>("[NaN, Infinity, -Infinity, -inf]", LENIENT)?;
    assert!(nan.is_nan());
    assert_eq!([infinity, negative, short], [f64::INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY]);
    let value: Value = parse(r#"{"NaN": "\" NaN", "b": nan}"#, LENIENT)?;
    assert_eq!(value, serde_json::json!({ "NaN": "\" NaN", "b": null }));
    assert_eq!(message::<Value>(r#"{"a": [1, NaN]}"#, STRICT), "a.1: NaN is not a finite number");
    assert_eq!(message::<Value>("[Nanny]", LENIENT), "0: not JSON: expected a value, at `Nanny]`");
    Ok(())
}

#[test]
fn deep_nesting_is_an_error_and_does_not_overflow_the_stack() {
    let deep = "[".repeat(100_000);
    assert!(message::<Value>(&deep, STRICT).contains("go too deep"));
    assert!(Reader::new(&deep, 0, STRICT).skip_value().is_err());
}

/// Checks that the two readers agree on a text, and that skipping a valid value ends where the value does.
fn agrees_with_serde_json(text: &str) -> Result<(), TestCaseError> {
    let expected = serde_json::from_str::<Value>(text).ok();
    // Comparing texts tells 0 from -0.0 and from 0.0.
    let as_text = |value: Option<&Value>| value.map(Value::to_string);
    prop_assert_eq!(as_text(parse(text, STRICT).ok().as_ref()), as_text(expected.as_ref()), "{}", text);
    let mut reader = Reader::new(text, 0, STRICT);
    let skipped = reader.skip_value().and_then(|()| reader.end());
    prop_assert!(skipped.is_ok() || expected.is_none(), "{text}");
    Ok(())
}

#[test]
fn numbers_at_the_edges_of_each_type_are_read_exactly() {
    let numbers = "0 -0 -0.0 0.1 999999999999999999 -9223372036854775808 -9223372036854775809 18446744073709551615
        18446744073709551616 9007199254740993.0 0.9007199254740993 5e-324 1e-999 1.7976931348623157e308 1e309
        00 -01 1. .5 1e 1e+ +1 - 1.e3";
    for number in numbers.split_whitespace() {
        agrees_with_serde_json(number).unwrap();
    }
}

const SAMPLE: &str = r#"{"a": [1, -2.5e3, true, null, {"é": "]}\"\\"}, []], "\u00e9\n": {"b": false, "c": {}}}"#;
const PIECES: &[&str] = &["", " ", "\"", "\\", ",", ":", "[", "]", "{", "}", "0", "-", ".", "e", "é", "\t", "null"];

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_number_is_read_as_serde_json_reads_it(text in "-?(0|[1-9][0-9]{0,19})(\\.[0-9]{1,18})?([eE][+-]?[0-9]{1,2})?") {
        agrees_with_serde_json(&text)?;
    }

    #[test]
    fn a_damaged_text_is_read_or_refused_as_serde_json_does(
        edits in prop::collection::vec((0..SAMPLE.len(), 0..3_usize, select(PIECES)), 0..3),
    ) {
        let mut text = SAMPLE.to_owned();
        for (start, length, piece) in edits {
            text.replace_range(text.floor_char_boundary(start)..text.floor_char_boundary(start + length), piece);
        }
        agrees_with_serde_json(&text)?;
    }
}
