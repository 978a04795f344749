//! Damages a valid feed at random. Each result must play or be refused with its place.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::fed;
use crate::scene::Posed;
use crate::{Input, Result};

const EVERY_KEY: &str = concat!(
    r##"{"materials": {"red": {"color": "#ff0000", "flipbook": {"columns": 2}}}, "environment": {"fog": {"density": 0.1}},"##,
    r#""spawn": [{"name": "é", "parent": "near", "mesh": "quad", "material": "red", "scale": [1, -1, 0], "motion": "curved"}],"#,
    r#""set": {"ball": {"rotation": [0, 0, 0, 1], "spin": {"degrees_per_second": 9}}, "lamp": {"light": {"cone": 20}}},"#,
    r#""turn": {"near": {"axis": [0, 1, 0], "degrees": 720}}, "reparent": {"near": "far", "lamp": "ball"},"#,
    r#""teleport": {"far": {"position": [1, 2, 3], "scale": 2}}, "despawn": ["first"], "camera": "second"}"#,
    "\n",
    r#"{"set": {"é": {"look_at": [1, 1, 1], "water": {"size": [3, 4]}}}, "reparent": {"near": null}, "despawn": ["ball"]}"#,
);

#[test]
fn the_feed_that_is_mutated_is_valid() -> Result<()> {
    assert!(fed(EVERY_KEY).show(2.0)?.node("é").unwrap().water().is_some());
    Ok(())
}

/// Checks that a feed gives finite poses, or an error that names its line.
fn survives(feed: &[u8]) -> Result<(), TestCaseError> {
    let mut run = fed(feed);
    for tick in 1..=3 {
        if let Err(error) = run.tick(&Input::default()) {
            prop_assert!(error.to_string().contains("feed.jsonl:"), "{error}");
            break;
        }
        run.show(f64::from(tick) - 0.5).unwrap();
        let mut poses =
            run.playback.nodes.iter().flatten().map(|node| run.playback.at(run.moment, None).local_pose(node));
        prop_assert!(poses.all(|pose| pose.matrix().is_finite()));
    }
    Ok(())
}

const ODD_VALUES: &[&str] = &[
    "null", "true", "0", "-1", "1e12", "1e-40", "1e300", "[]", "{}", "\"\"", "\"near\"", "\"far\"", "\"ball\"",
    "\"a/b\"",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn damaged_bytes_give_a_placed_error_or_a_finite_world(
        edits in prop::collection::vec((0..EVERY_KEY.len(), 0..3_usize, any::<Option<u8>>()), 1..4),
    ) {
        let mut feed = EVERY_KEY.as_bytes().to_vec();
        for (at, cut, byte) in edits {
            feed.splice(at.min(feed.len())..(at + cut).min(feed.len()), byte);
        }
        survives(&feed)?;
    }

    #[test]
    fn odd_values_give_a_placed_error_or_a_finite_world(
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(ODD_VALUES)), 1..4),
    ) {
        let mut tokens: Vec<_> = EVERY_KEY.split_inclusive([':', ',', '[', ']', '{', '}']).map(String::from).collect();
        let values: Vec<_> = (0..tokens.len()).filter(|&at| tokens[at].len() > 1 && tokens[at].ends_with([',', ']', '}'])).collect();
        for (index, value) in edits {
            let token = &mut tokens[*index.get(&values)];
            token.replace_range(..token.len() - 1, value);
        }
        survives(tokens.concat().as_bytes())?;
    }
}
