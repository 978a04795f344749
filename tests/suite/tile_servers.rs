//! Tests the binary as a client of a tile server, which each test runs on loopback.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use image::{ImageFormat, Rgb, RgbImage, RgbaImage};

use crate::measure::*;
use crate::support::{Project, stderr, succeed};

const KEY: &str = "hunter2";

#[derive(Clone)]
struct Request {
    /// The level, the column and the row.
    tile: [u32; 3],
    /// The headers, in lower case.
    head: String,
    time: Instant,
}

enum Reply {
    /// A status, further headers and a body.
    Whole(u16, &'static str, Vec<u8>),
    /// The connection ends halfway through the body.
    Cut,
    /// Nothing is sent, and the connection stays open.
    Stall,
}

#[derive(Default)]
struct Traffic {
    requests: Mutex<Vec<Request>>,
    open: AtomicUsize,
    most_open: AtomicUsize,
}

struct Server {
    port: u16,
    traffic: Arc<Traffic>,
}

impl Server {
    /// Starts a server. `answer` also gets the number of earlier requests for the same tile.
    fn start(answer: impl Fn(&Request, usize) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), traffic: Arc::default() };
        let shared = Arc::new((answer, Arc::clone(&server.traffic)));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = Arc::clone(&shared);
                std::thread::spawn(move || serve(&stream, &shared.0, &shared.1));
            }
        });
        server
    }

    fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{{z}}/{{x}}/{{y}}.png?key={KEY}", self.port)
    }

    fn requests(&self) -> Vec<Request> {
        self.traffic.requests.lock().unwrap().clone()
    }

    /// Returns a project that sees 16 by 12 km of this server's map. A pixel is about a texel of level 10.
    fn project(&self) -> Project {
        let camera =
            "{ name = 'camera', camera.ortho_height = 12000, position = [0, 9000, 0], rotation = [-90, 0, 0] }";
        let table = format!("{{ name = 'log', tracks = {{ file = 't.csv', map = '{}' }} }}", self.url());
        darkroom("", &[camera, &table]).with("t.csv", "time,lat,lon\n0,46.9,8.2\n1,46.9,8.21\n")
    }
}

fn serve(mut stream: &TcpStream, answer: &impl Fn(&Request, usize) -> Reply, traffic: &Traffic) {
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    while let Some(first) = lines.next() {
        let head = String::from_iter(lines.by_ref().take_while(|line| !line.is_empty()).map(|line| line + "\n"));
        let numbers = Vec::from_iter(first.split(['/', '.']).filter_map(|part| part.parse().ok()));
        let tile = [numbers[0], numbers[1], numbers[2]];
        let request = Request { tile, head: head.to_lowercase(), time: Instant::now() };
        let mut requests = traffic.requests.lock().unwrap();
        let earlier = requests.iter().filter(|earlier| earlier.tile == tile).count();
        requests.push(request.clone());
        drop(requests);
        traffic.most_open.fetch_max(traffic.open.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        let reply = answer(&request, earlier);
        traffic.open.fetch_sub(1, Ordering::SeqCst);
        match reply {
            Reply::Whole(status, headers, body) => {
                let head = format!("HTTP/1.1 {status} X\r\nContent-Length: {}\r\n{headers}\r\n", body.len());
                _ = stream.write_all(&[head.as_bytes(), &body].concat());
            }
            Reply::Cut => {
                _ = stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n\x89PNG");
                return;
            }
            Reply::Stall => {}
        }
    }
}

fn png(picture: &RgbImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn plain_tile(color: [u8; 3], headers: &'static str) -> Reply {
    Reply::Whole(200, headers, png(&RgbImage::from_pixel(256, 256, Rgb(color))))
}

/// Returns a command with a tile cache of the project's own, and with no proxy.
fn client(project: &Project, flags: &str) -> Command {
    let mut command = project.command(&format!("scene.toml {flags}"));
    // The driver's cache of shaders stays where it was.
    let usual = std::env::var_os("XDG_CACHE_HOME").or(std::env::home_dir().map(|home| home.join(".cache").into()));
    command.env("XDG_CACHE_HOME", project.path("cache")).envs(usual.map(|folder| ("MESA_SHADER_CACHE_DIR", folder)));
    for name in ["all_proxy", "http_proxy", "https_proxy"] {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    command
}

#[track_caller]
fn screenshot(project: &Project) -> RgbaImage {
    let output = succeed(client(project, "--screenshot out.png").env("RUST_LOG", "inbetween=trace"));
    assert!(!stderr(&output).contains(KEY));
    project.picture("out.png")
}

/// Asserts that a capture fails with this cause, writes nothing, and keeps the key to itself.
#[track_caller]
fn assert_fails(project: &Project, flags: &str, cause: &str) {
    let output = client(project, &format!("{flags} --screenshot failed.png")).output().unwrap();
    let said = stderr(&output);
    assert!(output.status.code() == Some(1) && said.contains(cause) && !said.contains(KEY), "{said}");
    assert!(!project.path("failed.png").exists());
}

#[test]
fn only_tiles_in_view_are_asked_for_once_by_name_over_two_connections() {
    let server = Server::start(|_, _| {
        std::thread::sleep(Duration::from_millis(20));
        plain_tile(GREEN, "")
    });
    assert_light(&screenshot(&server.project()), [-5.0, 3.0], [0.0, 1.0, 0.0], 0.01);
    let requests = server.requests();
    assert!(requests.iter().all(|request| request.head.contains("user-agent: inbetween/")));
    assert!(server.traffic.most_open.load(Ordering::SeqCst) <= 2);
    let tiles = BTreeSet::from_iter(requests.iter().map(|request| request.tile));
    assert_eq!(tiles.len(), requests.len());
    // The view is from 8.10° to 8.31° E and from 46.846° to 46.954° N, which is all in one tile of level 10.
    assert_eq!(Vec::from_iter(tiles.into_iter().filter(|tile| tile[0] >= 10)), [[10, 535, 360]]);
}

#[test]
fn a_second_run_asks_for_nothing_and_draws_the_same_as_does_one_in_parts() {
    let server = Server::start(|request, _| {
        let [level, x, y] = request.tile;
        let texel = |u: u32, v: u32| Rgb([u * level + x, v * 3 + y, level * 20].map(|value| value as u8));
        if level > 12 {
            Reply::Whole(404, "", Vec::new())
        } else {
            Reply::Whole(200, "", png(&RgbImage::from_fn(256, 256, texel)))
        }
    });
    let zoom = [6000, 2000, 500]
        .map(|height| format!(r#"{{"set": {{"camera": {{"camera": {{"ortho_height": {height}}}}}}}}}"#));
    let project = server.project().with_feed(&zoom);
    let record = |folder: &str, flags: &str| {
        succeed(&mut client(&project, &format!("--feed feed.jsonl --fps 20 --duration 0.3 --record {folder} {flags}")));
        Vec::from_iter(project.list(folder).iter().map(|name| std::fs::read(project.path(folder).join(name)).unwrap()))
    };
    let first = record("first", "");
    let asked = server.requests().len();
    assert!(first.len() == 6 && first[0] != first[5]);
    assert!(record("second", "") == first);
    record("parts", "--frames 4..");
    assert!(record("parts", "--frames ..4") == first);
    assert_eq!(server.requests().len(), asked);
    for name in project.list("cache/inbetween/tiles") {
        let kept = std::fs::read(project.path("cache/inbetween/tiles").join(&name)).unwrap();
        assert!(!name.contains(KEY) && !String::from_utf8_lossy(&kept).contains(KEY));
    }
}

#[test]
fn the_cache_honours_a_replys_headers() {
    let server = Server::start(|request, _| match request.tile[0] {
        _ if request.head.contains("if-none-match: \"a\"") => Reply::Whole(304, "", Vec::new()),
        8 => plain_tile(RED, "Cache-Control: no-store\r\nETag: \"a\"\r\n"),
        9 => plain_tile(RED, "Expires: Thu, 01 Jan 2015 00:00:00 GMT\r\n"),
        10 => plain_tile(GREEN, "Cache-Control: max-age=60\r\nAge: 90\r\nETag: \"a\"\r\n"),
        _ => plain_tile(RED, "Cache-Control: public, max-age=3600\r\n"),
    });
    let project = server.project();
    let first = screenshot(&project);
    let asked = server.requests().len();
    assert!(screenshot(&project) == first);
    let again = server.requests().split_off(asked);
    let again = Vec::from_iter(again.iter().map(|request| (request.tile[0], request.head.contains("if-none-match"))));
    assert_eq!(again, [(8, false), (9, false), (10, true)]);
}

#[test]
fn a_missing_tile_shows_its_parent() {
    let server = Server::start(|request, _| match request.tile[0] {
        ..8 => plain_tile(RED, ""),
        8 => plain_tile(BLUE, ""),
        _ => Reply::Whole(404, "", b"not found".into()),
    });
    assert_light(&screenshot(&server.project()), [-5.0, 3.0], [0.0, 0.0, 1.0], 0.01);
}

#[test]
fn a_tile_is_asked_for_again_after_a_wait_a_cut_and_a_stall() {
    let server = Server::start(|request, earlier| match (request.tile[0], earlier) {
        (8, 0) => Reply::Whole(429, "Retry-After: 1\r\n", Vec::new()),
        (9, 0) => Reply::Cut,
        (10, 0) => Reply::Stall,
        _ => plain_tile(GREEN, ""),
    });
    assert_light(&screenshot(&server.project()), [-5.0, 3.0], [0.0, 1.0, 0.0], 0.01);
    let times =
        Vec::from_iter(server.requests().iter().filter(|request| request.tile[0] == 8).map(|request| request.time));
    assert!(times.len() == 2 && times[1] - times[0] >= Duration::from_secs(1));
}

#[test]
fn a_server_that_keeps_failing_or_sends_a_bad_tile_fails_a_capture() {
    type Failure = fn() -> Reply;
    let failures: [(Failure, &str); 7] = [
        (|| Reply::Whole(503, "", Vec::new()), "503"),
        (|| Reply::Whole(403, "", Vec::new()), "403"),
        (|| Reply::Whole(429, "Retry-After: 3600\r\n", Vec::new()), "3600 s"),
        (|| Reply::Cut, "after 3 attempts"),
        (|| Reply::Whole(200, "", b"<html>".into()), "tile 3/4/2"),
        (|| Reply::Whole(200, "", vec![0; 9 << 20]), "8 MiB"),
        (|| Reply::Whole(200, "", png(&RgbImage::new(4096, 1))), "2048"),
    ];
    for (failure, cause) in failures {
        let server = Server::start(move |request, _| if request.tile[0] < 3 { plain_tile(RED, "") } else { failure() });
        assert_fails(&server.project(), "", cause);
    }
}

#[test]
fn a_script_or_a_feed_cannot_name_a_url_and_no_key_is_printed() {
    let server = Server::start(|_, _| plain_tile(RED, ""));
    let url = server.url();
    let project = server
        .project()
        .with(
            "script.luau",
            format!("function init(world) world:find('log'):set{{ tracks = {{ relief = '{url}' }} }} end"),
        )
        .with_feed(&[format!(r#"{{"set": {{"log": {{"tracks": {{"map": ["{url}"]}}}}}}}}"#)]);
    assert_fails(&project, "--script script.luau", "cannot name a URL");
    assert_fails(&project, "--feed feed.jsonl --at 0.1", "cannot name a URL");
    let printed = project.run(&format!("t.csv --map {url} --print-scene"));
    assert!(!String::from_utf8_lossy(&printed.stdout).contains(KEY) && !stderr(&printed).contains(KEY));
    project.write("scene.toml", format!("node = [{{ tracks = {{ map = '{url}', nonsense = 1 }} }}]"));
    assert_fails(&project, "", "nonsense");
    assert!(server.requests().is_empty());
}
