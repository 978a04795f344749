//! Changes files that use every key at random. Each result must play or be refused, and none may panic.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer search.

use std::fs;
use std::path::Path;
use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::Result;
use crate::files::Files;
use crate::logic::{Input, Simulation, Sources};
use crate::playback::Playback;

/// The texts that are put in place of a value.
const PIECES: &[&str] = &[
    "",
    "0",
    "1",
    "-1",
    "0.5",
    "3",
    "1e-40",
    "1e11",
    "-1e11",
    "1e39",
    "4294967296",
    "nan",
    "null",
    "false",
    "true",
    "[]",
    "{}",
    "[0, 0, 0]",
    "[[]]",
    "\"\"",
    "\"crate\"",
    "\"dust/0\"",
    "\"figure/hand\"",
    "\"none\"",
    "é",
    "\"",
    "\n",
    "<",
    ",",
];
/// A sample of each text format of tables.
const TABLES: [&str; 3] = [
    "# ferries\ntime;name;lat;lon;alt [ft]\n2026-06-01T08:00:00+02:00;Auk;58,9;10,7;3\n2026-06-01T08:00:09+02:00;Auk;58,8;10,7;4\n",
    r#"[{"id": "a", "t": 0, "position": {"x": 1, "y": 2}}, {"id": "a", "t": 0.3, "position": {"x": 2, "y": 2}}]"#,
    r#"<gpx><trk><name>a</name><trkseg><trkpt lat="1" lon="2"><ele>3</ele><time>2026-06-01T08:00:00Z</time></trkpt>
    <trkpt lat="1.1" lon="2"><time>2026-06-01T08:00:01Z</time></trkpt></trkseg></trk></gpx>"#,
];

type Edits = Vec<(Index, &'static str)>;

fn edits() -> impl Strategy<Value = Edits> {
    prop::collection::vec((any::<Index>(), select(PIECES)), 1..3)
}

/// Returns the text with some values replaced. It replaces whole values, because most other changes are only bad syntax.
fn changed(text: &str, edits: &Edits) -> String {
    let mut parts = Vec::from_iter(
        text.split_inclusive([':', '=', ',', ';', '[', ']', '{', '}', '<', '>', '\n']).map(String::from),
    );
    let values =
        Vec::from_iter((0..parts.len()).filter(|&at| parts[at].trim().len() > 1 && !parts[at].ends_with([':', '='])));
    for (index, piece) in edits {
        let part = &mut parts[*index.get(&values)];
        part.replace_range(..part.floor_char_boundary(part.len() - 1), piece);
    }
    parts.concat()
}

fn play(sources: &Sources, files: &Files) -> Result<()> {
    let mut simulation = Simulation::load(sources, files)?;
    let mut playback = Playback::new();
    for _ in 0..=5 {
        playback.push(simulation.tick(&Input::new())?)?;
        playback.advance_to(Duration::from_secs_f64(0.95 * simulation.world().time()));
        playback.pick([8.0, 8.0], [16, 16]);
    }
    Ok(())
}

/// Plays the stored scene, feed and input, with `edits` made to the file called `name`.
fn play_stored(name: &str, edits: &Edits) -> Result<()> {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compat/additions");
    let folder = tempfile::tempdir().unwrap();
    let [scene, feed, input] = ["scene.toml", "feed.jsonl", "input.jsonl"].map(|file| {
        let text = fs::read_to_string(stored.join(file)).unwrap().replace("script = ", "# ");
        fs::write(folder.path().join(file), if file == name { changed(&text, edits) } else { text }).unwrap();
        Some(folder.path().join(file))
    });
    let mut files = Files::disk();
    files.add(&folder.path().join("font.ttf"), dejavu::sans::regular().into());
    for file in ["../white.png", "figure.gltf", "jelly.wgsl", "table.csv"] {
        files.add(&folder.path().join(file), fs::read(stored.join(file)).unwrap());
    }
    play(&Sources { file: scene, feed, input, ..Sources::default() }, &files)
}

fn play_table(text: String) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("table"), text).unwrap();
    play(&Sources { file: Some(folder.path().join("table")), ..Sources::default() }, &Files::disk())
}

/// Checks that the outcome is a success, or an error that names `file`.
fn names(file: &str, outcome: Result<()>) -> Result<(), TestCaseError> {
    let message = outcome.err().map(|error| error.to_string());
    prop_assert!(message.as_ref().is_none_or(|message| message.contains(file)), "{message:?}");
    Ok(())
}

#[test]
fn the_originals_play() -> Result<()> {
    play_stored("", &Vec::new())?;
    TABLES.into_iter().try_for_each(|text| play_table(text.into()))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 50, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// A change to one file may show as a fault in a later one.
    #[test]
    fn a_changed_scene_plays_or_is_refused(edits in edits()) {
        let outcome = play_stored("scene.toml", &edits);
        names("scene.toml", outcome.clone()).or(names(".jsonl:", outcome))?;
    }

    #[test]
    fn a_changed_feed_plays_or_is_refused(edits in edits()) {
        names(".jsonl:", play_stored("feed.jsonl", &edits))?;
    }

    #[test]
    fn changed_input_plays_or_is_refused(edits in edits()) {
        names("input.jsonl:", play_stored("input.jsonl", &edits))?;
    }

    #[test]
    fn a_changed_table_plays_or_is_refused(text in select(&TABLES[..]), edits in edits()) {
        names("table", play_table(changed(text, &edits)))?;
    }
}
