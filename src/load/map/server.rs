//! Asks servers for tiles, as OpenStreetMap's tile policy wants: under our own name, over two connections, through a
//! cache, and more slowly when a server says so.

use std::io;
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use ureq::Agent;
use ureq::http::{HeaderMap, Uri};
use ureq::tls::TlsConfig;

use super::tile_cache::{Entry, TileCache};
use super::tiles::read_within_limit;
use crate::lock::lock;
use crate::{Error, ErrorKind, Result};

const USER_AGENT: &str = concat!("inbetween/", env!("CARGO_PKG_VERSION"), " (a desktop renderer of logs)");
const CONNECTIONS: usize = 2;
const ATTEMPTS: u32 = 3;
/// A request has stalled if nothing comes for this long.
const STALL: Duration = Duration::from_secs(8);
/// A reply that trickles in is given up after this many times `STALL`.
const STALLS_IN_A_REQUEST: u32 = 4;
/// The wait after a first failure. It doubles with each further one.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A server that asks for a longer wait than this is not waited for.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub struct Client {
    agent: Agent,
    cache: Option<TileCache>,
    traffic: Mutex<Traffic>,
    has_room: Condvar,
}

struct Traffic {
    open: usize,
    /// No request starts before this time.
    resumes: Instant,
}

/// Why a request brought no tile.
enum Failure {
    /// Another attempt may do better. It holds the wait that the server has asked for.
    Passing(String, Option<Duration>),
    Lasting(String),
}

impl Client {
    /// Returns the one client of the process, so that its limits hold however many maps there are.
    pub fn shared() -> &'static Self {
        static CLIENT: LazyLock<Client> = LazyLock::new(|| Client::new(TileCache::of_user(), STALL));
        &CLIENT
    }

    pub fn new(cache: Option<TileCache>, stall: Duration) -> Self {
        #[expect(
            deprecated,
            reason = "the other provider is a large C library, which is slow to build and to cross-compile"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = Agent::config_builder()
            .user_agent(USER_AGENT)
            .http_status_as_error(false)
            .max_idle_connections_per_host(CONNECTIONS)
            .timeout_connect(Some(stall))
            .timeout_per_read(Some(stall))
            .timeout_global(Some(stall * STALLS_IN_A_REQUEST))
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build());
        let traffic = Mutex::new(Traffic { open: 0, resumes: Instant::now() });
        Self { agent: config.build().new_agent(), cache, traffic, has_room: Condvar::new() }
    }

    pub fn check_url(url: &str) -> Result<()> {
        match url.parse::<Uri>() {
            Ok(uri) if uri.host().is_some() && !url.contains(['{', '}']) => Ok(()),
            _ => Err(Error::bad_value("it is no URL, or has more to fill in than `{z}`, `{x}` and `{y}`")),
        }
    }

    /// Returns a tile as `decode` reads it, or `None` if the server has none. Only a tile that decodes is cached.
    pub fn get<T>(&self, url: &str, decode: impl Fn(&[u8]) -> Result<T>) -> Result<Option<T>> {
        let decoded = |entry: &Entry| entry.body.as_deref().map(&decode).transpose();
        let cached = self.cache.as_ref().and_then(|cache| cache.read(url));
        let cached = cached.and_then(|entry| Some((decoded(&entry).ok()?, entry)));
        let stale = match cached {
            Some((tile, entry)) if entry.is_fresh() => return Ok(tile),
            stale => stale,
        };
        match (self.fetch(url, stale.as_ref().map(|(_, entry)| entry)), stale) {
            (Ok(entry), _) => {
                let tile = decoded(&entry)?;
                self.cache.iter().for_each(|cache| cache.write(url, &entry));
                Ok(tile)
            }
            (Err(_), Some((tile, entry))) if entry.may_serve_stale() => Ok(tile),
            (Err(error), _) => Err(error),
        }
    }

    fn fetch(&self, url: &str, stale: Option<&Entry>) -> Result<Entry> {
        let mut attempt = 1;
        loop {
            self.wait_for_room();
            let outcome = self.request(url, stale);
            let mut traffic = lock(&self.traffic);
            traffic.open -= 1;
            self.has_room.notify_one();
            let cause = match outcome {
                Ok(entry) => return Ok(entry),
                Err(Failure::Lasting(cause)) => cause,
                Err(Failure::Passing(cause, Some(asked))) if asked > LONGEST_PAUSE => {
                    format!("{cause}, and asks for a wait of {} s", asked.as_secs())
                }
                Err(Failure::Passing(cause, _)) if attempt == ATTEMPTS => format!("{cause}, after {ATTEMPTS} attempts"),
                Err(Failure::Passing(_, asked)) => {
                    let pause = asked.unwrap_or(FIRST_PAUSE * (1 << (attempt - 1)));
                    traffic.resumes = traffic.resumes.max(Instant::now() + pause);
                    attempt += 1;
                    continue;
                }
            };
            return Err(Error::new(ErrorKind::File, cause));
        }
    }

    /// Waits until a connection is free and no pause is on, and takes that connection.
    fn wait_for_room(&self) {
        let mut traffic = lock(&self.traffic);
        loop {
            let pause = traffic.resumes.saturating_duration_since(Instant::now());
            if traffic.open < CONNECTIONS && pause.is_zero() {
                traffic.open += 1;
                return;
            }
            let longest = if pause.is_zero() { LONGEST_PAUSE } else { pause };
            traffic = self.has_room.wait_timeout(traffic, longest).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    fn request(&self, url: &str, stale: Option<&Entry>) -> Result<Entry, Failure> {
        let conditions = stale.into_iter().flat_map(Entry::conditions);
        let request = conditions.fold(self.agent.get(url), |request, (name, value)| request.header(name, value));
        let (head, body) = request.call().map_err(failure_of)?.into_parts();
        let answer = format!("the server answers {}", head.status);
        let read = read_within_limit(body.into_reader());
        let body = match (head.status.as_u16(), stale) {
            (200, _) => Some(read.map_err(|error| failure_of(error.into()))?).filter(|bytes| !bytes.is_empty()),
            (304, Some(stale)) => return Ok(stale.renewed(&head.headers)),
            // Some servers answer 400 for a level that is finer than their own.
            (204 | 400 | 404 | 410, _) => None,
            (408 | 429 | 500.., _) => return Err(Failure::Passing(answer, asked_pause(&head.headers))),
            _ => return Err(Failure::Lasting(answer)),
        };
        Ok(Entry::new(&head.headers, body))
    }
}

/// Words an error without its own text, where that could hold the URL and so a key.
fn failure_of(error: ureq::Error) -> Failure {
    let passing = |cause: &str| Failure::Passing(cause.to_owned(), None);
    match error {
        ureq::Error::Io(error) if error.kind() == io::ErrorKind::FileTooLarge => Failure::Lasting(error.to_string()),
        ureq::Error::Io(error) => passing(&format!("the connection failed: {error}")),
        ureq::Error::Timeout(_) | ureq::Error::BodyStalled => passing("the server does not answer in time"),
        ureq::Error::HostNotFound => passing("the server's name is not found"),
        ureq::Error::Rustls(error) => Failure::Lasting(format!("the secure connection failed: {error}")),
        _ => passing("the server gives no answer that can be read"),
    }
}

fn asked_pause(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get("retry-after")?.to_str().ok()?.trim();
    let until_date = || u64::try_from(super::tile_cache::date(text)? - jiff::Timestamp::now().as_second()).ok();
    text.parse().ok().or_else(until_date).map(Duration::from_secs)
}
