//! Ends the program on Ctrl-C, SIGTERM or SIGHUP: cleanly if that is quick, and otherwise at once.

use std::time::Duration;

use super::{capture, interrupt};
use crate::output::remove_all_hidden;
use crate::terminal::print_failure;

/// The work in hand gets this long to unwind.
const GRACE: Duration = Duration::from_secs(5);

/// Installs the handlers. A signal that was ignored at the start, as under `nohup`, stays ignored.
pub fn install() {
    // Setting the handler fails where Ctrl-C is ignored, or the game has a handler of its own.
    _ = ctrlc::try_set_handler(stop);
    #[cfg(unix)]
    if let Err(error) = install_unix() {
        log::warn!("cannot listen for signals: {error}");
    }
}

#[cfg(unix)]
fn install_unix() -> std::io::Result<()> {
    use std::sync::Arc;
    use std::sync::atomic::AtomicBool;

    use signal_hook::consts::{SIGHUP, SIGTERM, SIGXFSZ};

    // With a handler, a write past the file size limit fails like any other.
    signal_hook::flag::register(SIGXFSZ, Arc::new(AtomicBool::new(false)))?;
    let ending = [(SIGHUP, "HUP"), (SIGTERM, "TERM")].into_iter().filter(|(_, name)| !is_ignored(name));
    let mut signals = signal_hook::iterator::Signals::new(ending.map(|(signal, _)| signal))?;
    let listen = move || {
        for _ in &mut signals {
            stop();
        }
    };
    std::thread::Builder::new().name("signals".into()).spawn(listen).map(drop)
}

/// Returns whether this process ignores a signal. Asking the system needs `unsafe`. A child inherits the ignored
/// signals, so this starts a shell and sees whether it survives the signal.
#[cfg(unix)]
fn is_ignored(signal: &str) -> bool {
    let shell = std::process::Command::new("/bin/sh").args(["-c", "kill -s $0 $$", signal]).output();
    shell.is_ok_and(|shell| shell.status.success())
}

/// Asks the program to stop, and exits by force after a second signal or the grace period.
fn stop() {
    let is_second = interrupt::ask();
    // ffmpeg is killed at once, since a write to one that is stuck would never return.
    capture::kill_ffmpeg();
    if is_second {
        exit();
    }
    _ = std::thread::Builder::new().spawn(|| {
        std::thread::sleep(GRACE);
        exit();
    });
}

fn exit() {
    remove_all_hidden(|| {
        print_failure("interrupted");
        // Exit handlers are skipped, since a driver's may hang or crash while its threads are at work.
        signal_hook::low_level::exit(1);
    });
}
