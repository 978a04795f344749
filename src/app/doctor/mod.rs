//! Implements `--doctor`, which lists the adapters and tests each against stored pictures.

mod references;

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use self::references::{Comparison, REFERENCES};
use super::{build_name, interrupt};
use crate::render::{Adapters, DRIVER_ADVICE, Gpu, Renderer, name_of};
use crate::{Error, ErrorKind, Result};

/// The time that the adapters share. Each gets an equal part of what is left, so one that hangs holds up no other.
const TIME_ALLOWED: Duration = Duration::from_secs(55);

/// How an adapter did.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Right,
    /// It drew with no error, but a picture is wrong.
    Wrong,
    /// It gave an error, so a run would go on to the next adapter.
    Failed,
    Unfinished,
}

/// Prints the report a line at a time, so that what came before is kept if a driver crashes. It fails unless the adapter
/// that a run would use draws every scene right.
pub fn run(print: impl Fn(&str) -> Result<()>) -> Result<()> {
    let end = Instant::now() + TIME_ALLOWED;
    print(&heading())?;
    let adapters = Adapters::list_headless()?;
    let mut used = None;
    for (index, adapter) in adapters.iter().enumerate() {
        print(&description(adapter))?;
        let share = end.saturating_duration_since(Instant::now()) / (adapters.len() - index) as u32;
        let verdict = examine(adapter.get_info(), Instant::now() + share, &print)?;
        if verdict != Verdict::Failed {
            used.get_or_insert((name_of(&adapter.get_info()), verdict));
        }
    }
    let fault = match used {
        Some((name, Verdict::Right)) => {
            return print(&format!("\nThe first adapter that works is {name}, and its pictures are right.\n"));
        }
        Some((name, Verdict::Wrong)) => format!("the first adapter that works is {name}, and its pictures are wrong"),
        Some((name, _)) => format!("{name} did not finish in time"),
        None => "no adapter can draw".to_owned(),
    };
    print(&format!("\nFault: {fault}.\n"))?;
    Err(Error::new(ErrorKind::Gpu, format!("{fault}.\n{DRIVER_ADVICE}")))
}

/// Returns the report's first lines: the build, the number of cores, and each graphics variable that is set.
fn heading() -> String {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let variables = ["WGPU_BACKEND", "WGPU_POWER_PREF", "INBETWEEN_TUNING"].into_iter();
    let set = variables.filter_map(|name| Some(format!("{name}={}\n", std::env::var(name).ok()?.escape_debug())));
    format!("{}, with {cores} cores\n{}", build_name(), String::from_iter(set))
}

/// Describes an adapter: its driver, and the limits and features that the renderer depends on.
fn description(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    let limits = adapter.limits();
    let features = Vec::from_iter((adapter.features() & Gpu::FEATURES).iter_names().map(|(name, _)| name));
    let rows = [
        ("type", format!("{:?}, vendor {:#06x}, device {:#06x}", info.device_type, info.vendor, info.device)),
        ("driver", format!("{} {}", info.driver, info.driver_info).trim().to_owned()),
        ("features", features.join(", ").to_lowercase()),
        ("limits", format!("textures of {} pixels a side", limits.max_texture_dimension_2d)),
        ("", format!("buffers of {} MiB", limits.max_buffer_size >> 20)),
        ("", format!("storage bindings of {} MiB", limits.max_storage_buffer_binding_size >> 20)),
        ("", format!("{} storage buffers a stage", limits.max_storage_buffers_per_shader_stage)),
        ("", format!("{} textures a stage", limits.max_sampled_textures_per_shader_stage)),
        ("", format!("{} invocations a workgroup", limits.max_compute_invocations_per_workgroup)),
    ];
    format!("\n{}\n{}", name_of(&info), String::from_iter(rows.map(|(name, text)| row(name, &text))))
}

fn row(name: &str, text: &str) -> String {
    format!("  {name:<10} {}\n", text.trim_end().replace("\n\n", "\n").replace('\n', &format!("\n{:13}", "")))
}

/// Draws the references on one adapter, and prints a row for each.
fn examine(adapter: wgpu::AdapterInfo, end: Instant, print: impl Fn(&str) -> Result<()>) -> Result<Verdict> {
    let comparisons = draw_on_thread(adapter)?;
    let mut verdict = Verdict::Right;
    for reference in &REFERENCES {
        match next_before(end, &comparisons)? {
            Some(Ok(comparison)) => {
                print(&row(reference.name, &comparison.to_string()))?;
                verdict = if comparison.is_match() { verdict } else { Verdict::Wrong };
            }
            Some(Err(error)) => {
                print(&row(reference.name, &format!("FAILED: {:.1000}", error.to_string())))?;
                return Ok(Verdict::Failed);
            }
            None => {
                print(&row(reference.name, "NOT FINISHED in time"))?;
                return Ok(Verdict::Unfinished);
            }
        }
    }
    // The thread is waited for, since a driver may crash if the program ends while its device is being dropped.
    next_before(end, &comparisons)?;
    Ok(verdict)
}

/// Starts a thread that draws each reference in turn. It stops at an error, or once nobody receives.
fn draw_on_thread(adapter: wgpu::AdapterInfo) -> Result<Receiver<Result<Comparison>>> {
    let (sender, receiver) = channel();
    let draw = move || {
        let draw_all = || {
            let mut renderer = Renderer::open(None, Adapters::only(adapter))?;
            for reference in &REFERENCES {
                if sender.send(Ok(reference.compare(&mut renderer)?)).is_err() {
                    break;
                }
            }
            Ok(())
        };
        if let Err(error) = draw_all() {
            _ = sender.send(Err(error));
        }
    };
    // GL compiles shaders on this thread, and a compiler expects as much stack as a main thread has.
    let thread = std::thread::Builder::new().name("doctor".into()).stack_size(8 << 20).spawn(draw);
    thread.map(|_| receiver).map_err(|error| Error::caused_by(ErrorKind::Gpu, error))
}

/// Waits for the next comparison. Returns `None` if the time runs out.
fn next_before(end: Instant, comparisons: &Receiver<Result<Comparison>>) -> Result<Option<Result<Comparison>>> {
    while Instant::now() < end {
        interrupt::check()?;
        match comparisons.recv_timeout(interrupt::POLL) {
            Ok(comparison) => return Ok(Some(comparison)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return Ok(Some(Err(Error::new(ErrorKind::Gpu, "drawing panicked"))));
            }
        }
    }
    Ok(None)
}
