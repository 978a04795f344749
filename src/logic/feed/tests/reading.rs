//! Tests of how lines come from pipes and files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::channel;

use crate::logic::feed::file::KEPT_BYTES;
use crate::logic::feed::line::{Line, numbered};
use crate::logic::feed::{Feed, FeedFiles, LineRules, live};
use crate::logic::lines::{TextLine, TextLines};
use crate::logic::tests::harness::assert_says;
use crate::{Result, limits};

const RULES: LineRules = LineRules { saved_head: None, first_tick: 1, answers_input: false, end: None };

fn piped(reader: impl Read + Send + 'static) -> Feed {
    let name = Path::new("pipe");
    Feed::piped(name, TextLines::new(name, reader), RULES)
}

fn next_line(feed: &mut Feed) -> Option<Arc<Line>> {
    feed.has_next().unwrap();
    feed.ahead.take()
}

fn next_text(feed: &mut Feed) -> Option<String> {
    next_line(feed).map(|line| line.source.text.clone())
}

#[test]
fn what_is_no_feed_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let files = FeedFiles::default();
    assert_says(Feed::open(folder.path(), RULES, &files), &["a folder is not a feed"]);
    assert_says(Feed::open(&folder.path().join("absent.jsonl"), RULES, &files), &["absent.jsonl: "]);
    assert_says(piped(io::repeat(b'x')).has_next(), &["pipe:1: a line may have 256 MiB at most"]);
}

#[test]
fn a_line_gives_its_tick_however_the_key_is_spelt_and_whatever_else_it_holds() {
    let lines = r#"{"set": {"a": {"tick": 9, "scale": NaN}}, "\u0074ick": 3.0}
        {"tick": null}"#;
    let mut feed = piped(lines.as_bytes());
    assert_eq!([(); 2].map(|()| next_line(&mut feed).unwrap().tick), [3, 4]);
}

#[test]
fn the_readers_of_a_file_share_one_reading_until_it_changes() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("feed.jsonl");
    fs::write(&path, "{}\n{\"tick\": 7}\n").unwrap();
    let files = FeedFiles::default();
    let mut first = Feed::open(&path, RULES, &files)?;
    assert_eq!(first.ticks()?, Some(7));
    let mut second = Feed::open(&path, RULES, &files)?;
    for _ in 0..2 {
        assert!(Arc::ptr_eq(&next_line(&mut first).unwrap(), &next_line(&mut second).unwrap()));
    }
    fs::write(&path, "{}\n").unwrap();
    assert_eq!(Feed::open(&path, RULES, &files)?.ticks()?, Some(1));
    Ok(())
}

#[test]
fn each_reader_gets_every_line_of_a_file_that_is_too_long_to_keep() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("feed.jsonl");
    // Each of the first two lines alone fills half of what is kept.
    let long_line = format!("{}\n", "x".repeat(KEPT_BYTES / 2));
    fs::write(&path, long_line.repeat(2) + "{}\n{}\n").unwrap();
    let files = FeedFiles::default();
    let mut feeds = [Feed::open(&path, RULES, &files)?, Feed::open(&path, RULES, &files)?];
    for number in 1..=4 {
        let [one, other] = feeds.each_mut().map(|feed| next_line(feed).unwrap());
        assert_eq!([one.source.number, one.tick, other.source.number, other.tick], [number; 4]);
        assert!(number <= 2 || !Arc::ptr_eq(&one, &other), "line {number} was kept");
    }
    assert!(feeds.iter_mut().all(|feed| next_line(feed).is_none()));
    Ok(())
}

#[test]
fn a_file_that_grows_after_it_was_counted_plays_to_its_new_end() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("feed.jsonl");
    let mut writer = File::create(&path).unwrap();
    writer.write_all(b"one\ntw").unwrap();
    let mut feed = Feed::open(&path, RULES, &FeedFiles::default())?;
    assert_eq!(feed.ticks()?, Some(2));
    writer.write_all(b"o\nthree\n").unwrap();
    assert_eq!(Vec::from_iter(std::iter::from_fn(|| next_text(&mut feed))), ["one", "two", "three"]);
    Ok(())
}

#[test]
fn a_pipe_is_read_no_further_than_its_next_line() {
    let (reader, mut writer) = io::pipe().unwrap();
    let mut feed = piped(reader);
    writer.write_all(b"one\ntw").unwrap();
    assert_eq!(next_text(&mut feed).as_deref(), Some("one"));
    writer.write_all(b"o").unwrap();
    drop(writer);
    assert_eq!(next_text(&mut feed).as_deref(), Some("two"));
    assert_eq!((next_text(&mut feed), feed.ticks().unwrap()), (None, None));
}

#[test]
fn a_live_feed_counts_lines_before_any_tick_takes_them_and_drops_none() {
    let mut feed = piped(&b"1\n\n2\n3\n4\n5"[..]).live().unwrap();
    let arrivals = feed.arrivals.clone().unwrap();
    while !arrivals.ended() {
        std::thread::yield_now();
    }
    assert_eq!(arrivals.lines(), 5);
    assert_eq!(std::iter::from_fn(|| next_text(&mut feed)).collect::<String>(), "12345");
}

#[test]
fn a_live_feed_holds_a_runaway_writer_back() {
    let (note, noted) = channel();
    let endless = (1..).map(move |number| {
        note.send(number).unwrap();
        Ok(TextLine { number, text: String::with_capacity(limits::LIVE_FEED_BYTES / 4) })
    });
    let (mut lines, _) = live::read_ahead(numbered(endless, Path::new("pipe"), RULES)).unwrap();
    assert_eq!(lines.nth(1).unwrap().unwrap().source.number, 2);
    drop(lines);
    // The reader has read the two lines that were taken, and at most four that fill its buffer.
    assert!(noted.iter().count() <= 6);
}
