//! Tests the binary with a server, which is a program that reads `--input-out` and answers on `--feed`.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::support::{Project, repository, stderr, succeed};

const CAPTURE: &str = "--headless --quality low --fps 1 --stats stats.json";

fn start(project: &Project, flags: &str) -> Child {
    let mut command = project.command(&format!("{CAPTURE} {flags}"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Answers each of this many input lines as it arrives, and then closes both pipes.
pub fn serve(input: impl Read, mut feed: impl Write, ticks: u64) {
    for (tick, line) in (1..=ticks).zip(BufReader::new(input).lines()) {
        assert_eq!(serde_json::from_str::<Value>(&line.unwrap()).unwrap()["tick"], tick);
        if writeln!(feed, r#"{{"spawn": [{{"name": "n{tick}", "mesh": "cube"}}]}}"#).is_err() {
            return;
        }
    }
}

fn ticks_made(project: &Project, child: Child) -> Value {
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", stderr(&output));
    serde_json::from_slice::<Value>(&std::fs::read(project.path("stats.json")).unwrap()).unwrap()["ticks"].clone()
}

#[test]
fn either_side_may_close_first() {
    for (length, answers, expected) in [("", 20, 20), ("--duration 3", u64::MAX, 20), ("--duration 4", 5, 30)] {
        let project = Project::new();
        let mut child = start(&project, &format!("--feed - --input-out - {length}"));
        serve(child.stdout.take().unwrap(), child.stdin.take().unwrap(), answers);
        assert_eq!(ticks_made(&project, child), expected, "{length}");
    }
}

#[test]
fn named_pipes_may_be_opened_in_either_order() {
    for feed_first in [true, false] {
        let project = Project::new();
        succeed(Command::new("mkfifo").args(["feed", "input"].map(|name| project.path(name))));
        let child = start(&project, "--feed feed --input-out input");
        let open_feed = || File::options().write(true).open(project.path("feed")).unwrap();
        let early = feed_first.then(open_feed);
        serve(File::open(project.path("input")).unwrap(), early.unwrap_or_else(open_feed), 10);
        assert_eq!(ticks_made(&project, child), 10);
    }
}

#[test]
fn the_example_server_moves_its_pawn_to_a_click() {
    let project =
        Project::new().with("input.jsonl", r#"{"tick": 3, "clicks": [{"node": "board", "position": [3, 0, 0]}]}"#);
    let picture = |input: &str| {
        let mut server = Command::new("python3");
        server.arg(repository("examples/server.py")).arg(env!("CARGO_BIN_EXE_inbetween")).current_dir(project.path(""));
        succeed(
            server.args(format!("--size 160x120 --quality low --at 4 --screenshot out.png {input}").split_whitespace()),
        );
        crate::support::weighted_centroid(&project.picture("out.png"), |[r, g, _, _]| f64::from(r / 2 > g)).unwrap()[0]
    };
    let before = picture("");
    let after = picture("--input input.jsonl");
    assert!((before - 80.0).abs() < 2.0 && after > 100.0, "from {before} to {after}");
}
