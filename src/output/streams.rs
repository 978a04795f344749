//! Tells pipes and devices from regular files.

use std::fs;
use std::path::Path;

/// Returns whether the path is `-`, a pipe or a device, none of which can be read twice.
pub fn is_piped(path: &Path) -> bool {
    // A Windows pipe is recognised by its name first. Asking for its metadata would open it, and so use up its writer's
    // one connection.
    let is_special = || fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir());
    path == "-" || (cfg!(windows) && names_a_windows_pipe(&path.to_string_lossy())) || is_special()
}

/// Returns whether writing to the path appends to a stream, and so replaces nothing. That includes `/dev/stdout`, which
/// may stand for a shell's log file.
pub fn is_stream(path: &Path) -> bool {
    is_piped(path) || ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|name| path.starts_with(name))
}

/// Returns whether the path is `\\.\pipe\NAME`, or the same with a computer's name in place of the dot.
fn names_a_windows_pipe(path: &str) -> bool {
    let parts: Vec<_> = path.splitn(5, ['\\', '/']).collect();
    matches!(parts[..], ["", "", _, pipe, _] if pipe.eq_ignore_ascii_case("pipe"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_windows_pipe_is_known_by_its_name_alone() {
        for pipe in [r"\\.\pipe\run", r"\\?\PIPE\a\b", "//./pipe/run", r"\\server\pipe\run"] {
            assert!(super::names_a_windows_pipe(pipe), "{pipe}");
        }
        for file in [r"C:\pipe\run", r"\\server\share\pipe\run", r"\\?\C:\pipe\run", "pipe/run", "/a/b/pipe/run"] {
            assert!(!super::names_a_windows_pipe(file), "{file}");
        }
    }
}
