//! Tests that `--input-out` never loses a play.

use std::fs;

use crate::Result;
use crate::logic::InputOut;
use crate::output::Guard;

#[test]
fn a_restart_keeps_the_play_so_far_under_a_numbered_name() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let out = InputOut::new(folder.path().join("play.jsonl"), Guard::default());
    out.note_start()?;
    for (line, has_ticked) in [("first", true), ("failed", false), ("second", true), ("third", true)] {
        let mut sink = out.for_next_run().sink();
        sink.send(line.as_bytes())?;
        if has_ticked {
            sink.note_tick()?;
        }
    }
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(["play-1.jsonl", "play-2.jsonl", "play.jsonl"].map(read), ["first", "second", "third"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    Ok(())
}

#[test]
fn the_end_leaves_no_draft_behind_a_run_that_is_still_alive() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("play.jsonl"), "old").unwrap();
    let out = InputOut::new(folder.path().join("play.jsonl"), Guard::default());
    let mut sink = out.for_next_run().sink();
    sink.begin()?;
    out.note_end();
    sink.send(b"late")?;
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(folder.path().join("play.jsonl")).unwrap(), "old");
    Ok(())
}
