//! Draws without a window. Every frame waits for its ticks, so the wall clock never affects a picture.

mod exposure;
mod ffmpeg;
mod folder;
mod gif;
mod listening;
mod mp4;
mod palette;
mod png;
mod repeat;
mod schedule;
mod sink;
mod soundtrack;
mod writer;

use std::ops::Range;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use self::exposure::{Exposed, Exposure};
pub use self::ffmpeg::kill_ffmpeg;
pub use self::png::{has_mark, save_png};
use self::repeat::Runs;
use self::schedule::{Course, Schedule};
use self::sink::Sink;
use self::soundtrack::Soundtrack;
use self::writer::Writer;
use super::{Capture, Format, Options, Run, RunEnd, SharedLogic, Stats, Target, interrupt};
use crate::keys::{Quality, Shot};
use crate::render::Renderer;
use crate::terminal::printable;
use crate::view::Director;
use crate::{Error, ErrorKind, Result};

/// Draws the frames of a screenshot, a recording or a headless run, and writes them if the capture has a target.
pub fn run(options: &Options, capture: &Capture, logic: Option<SharedLogic>, stats: &mut Stats) -> Result<()> {
    let sources = &options.sources;
    let end = RunEnd::new(sources);
    let shots = sources.read_shots()?;
    if let Some(first) = shots.shots.first() {
        warn_of_overruled_flags(options, first);
    }
    let course = Course::new(capture, &options.pace, &shots, &end)?;
    let can_rehearse = logic.is_none() && !sources.has_piped_feed();
    let mut runs = Runs::new(sources, logic, course.ending, course.goes_back.then_some(options.history));
    let mut run = runs.first()?;
    run.seek(Duration::ZERO, stats)?;

    let time_map = run.time_map(&options.pace, sources, &end)?;
    let mut director = Director { waits: true, ..Director::new(time_map, sources.camera_override) };
    run.direct(&mut director, shots, sources)?;
    if can_rehearse {
        run.rehearse(&mut director, sources)?;
    }
    let schedule = Schedule::new(capture, &course, &mut director.time_map, &run, &end)?;
    let settings = run.settings(&options.picture, Quality::High);
    let holds_sound = !options.is_muted && capture.target.as_ref().is_some_and(|target| target.format == Format::Mp4);
    let soundtrack = holds_sound.then(|| Soundtrack::new(&director.time_map));
    let is_written = capture.target.is_some();
    let mut exposure = Exposure { options, schedule: &schedule, director, settings, soundtrack, is_written };
    let part = capture.part.clone().unwrap_or(0..u64::MAX);
    let indices = part.start..part.end.min(schedule.count.unwrap_or(u64::MAX));
    if !indices.is_empty() {
        exposure.seek(&mut run, indices.start, stats)?;
    }
    if schedule.count.is_some() {
        warn_of_ended_feed(&run, exposure.world_time(0));
    }

    let open =
        |target| open(target, capture.part.as_ref(), schedule.expected_count, options, schedule.frame_times.fps());
    let sink = capture.target.as_ref().map(open).transpose()?;
    let mut renderer = Renderer::new()?;
    renderer.set_timing(options.stats.is_some());
    let mut writer = sink.map(Writer::start).transpose()?;
    let frames_due = schedule.expected_count.map(|count| count.min(indices.end).saturating_sub(indices.start));
    let progress = progress_bar(frames_due.map(|count| count.saturating_mul(exposure.sample_count().into())));
    // A frame stays in flight while the next is prepared, unless that may wait for another program or take many samples.
    // A lone picture and a run that writes none are waited for too, so that their times are those of whole frames.
    let overlaps = is_written && frames_due != Some(1) && exposure.sample_count() == 1 && !sources.has_piped_feed();

    let mut has_followed = false;
    for index in indices.clone() {
        interrupt::check()?;
        let start = Instant::now();
        let mut waited = exposure.listen_up_to(&mut run, index, stats)?;
        if course.goes_back && exposure.opening(index) < run.earliest() {
            let latest = || (index..indices.end).map(|later| exposure.ticks_needed(later, &run.scout)).max();
            let latest = if runs.has_repeated { None } else { latest() };
            run = runs.repeat(run, latest, stats)?;
            run.scout = run.scout_for(&exposure.director.film);
        }
        waited += exposure.seek(&mut run, index, stats)?;
        if exposure.is_past_end(&run, index) {
            break;
        }
        exposure.check_followed(&run, index)?;
        progress.set_message(format!("frame {index}"));
        let mut host_time = start.elapsed() - waited;
        let Exposed { drawn, host_time: drawing_time, picture } =
            exposure.draw(index, &mut run, &mut renderer, &progress, stats)?;
        if !overlaps {
            renderer.frames()?.gpu().wait()?;
        }
        host_time += drawing_time;
        let nodes = run.playback.node_count();
        // If the capture ends with its feed or input file, only the ticks up to the next frame tell whether this frame
        // is past the end. It is drawn before that is known, so that those ticks can be applied as they come, and need
        // not be held in memory.
        if schedule.count.is_none() {
            let start = Instant::now();
            let waited = exposure.seek(&mut run, index + 1, stats)?;
            host_time += start.elapsed() - waited;
            if exposure.is_past_end(&run, index) {
                break;
            }
        }
        stats.add_frame(host_time, start.elapsed(), &drawn);
        stats.add_stages(&renderer.frames()?.stage_times());
        stats.nodes = nodes;
        has_followed |= run.playback.summary.camera.followed.is_some();
        if let (Some(writer), Some(picture)) = (&mut writer, picture) {
            writer.add(picture, schedule.frame_times.film_time(index + 1))?;
            if !overlaps {
                writer.flush()?;
            }
        }
        if index == indices.start {
            stats.adapter = Some(renderer.frames()?.gpu().name());
            sources.note_start()?;
        }
        log::debug!(target: "inbetween::frames", "frame {index}");
    }

    interrupt::check()?;
    if stats.frames == 0 && capture.part.is_some() {
        log::warn!("the recording ends before frame {}, so --frames writes none", part.start);
    } else if stats.frames == 0 {
        let file = if sources.input.is_some() { "input" } else { "feed" };
        return Err(Error::new(ErrorKind::File, format!("the {file} ends before the first frame; give a --duration")));
    }
    if !has_followed && let Some(name) = &sources.follow {
        log::warn!("--follow: no node was called `{}` in any frame, so the camera followed nothing", printable(name));
    }
    stats.triangles = renderer.frames()?.count_triangles()?;
    stats.add_stages(&renderer.frames()?.stage_times());
    let Some(mut sink) = writer.map(Writer::finish).transpose()? else { return Ok(()) };
    if let Some(samples) = exposure.finish_sound(&mut run, stats.frames.saturating_sub(1), stats)? {
        sink.add_sound(samples);
    }
    sink.finish()
}

/// Warns of the flags that a film's first shot leaves with nothing to do.
fn warn_of_overruled_flags(options: &Options, first: &Shot) {
    if options.pace.at.is_some() && first.from.get().is_some() {
        log::warn!("--at does nothing, since the first shot has a `from`; for one frame of a film, give --frames");
    }
    let flags = options.sources.camera_override;
    if (flags.eye.is_some() || flags.target.is_some()) && first.camera_keys() != Shot::new() {
        log::warn!("--eye and --target do not place the camera, since the first shot does");
    }
}

/// Warns if the feed has run out before the world time of the first frame.
fn warn_of_ended_feed(run: &Run, first_frame: Duration) {
    if let Some(end) = run.feed_end
        && end < first_frame
    {
        log::warn!("the feed ends at {} s, before --at {}", end.as_secs_f64(), first_frame.as_secs_f64());
    }
}

/// Opens the file or folder to write to. `frames` is the length of the whole recording, if that is known.
fn open(
    Target { format, path }: &Target,
    part: Option<&Range<u64>>,
    frames: Option<u64>,
    options: &Options,
    fps: f64,
) -> Result<Box<dyn Sink>> {
    let guard = &options.sources.guard;
    Ok(match (format, part) {
        (Format::Png, _) => Box::new(png::Screenshot { path: path.clone(), guard: guard.clone() }),
        (Format::Folder, Some(part)) => {
            Box::new(folder::Part::create(path, part.start..part.end.min(frames.unwrap_or(u64::MAX)), guard)?)
        }
        (Format::Folder, None) => Box::new(folder::Whole::create(path, frames, guard)?),
        (Format::Gif, _) => Box::new(gif::Gif::create(path, options.size, guard)?),
        (Format::Mp4, _) => Box::new(mp4::Mp4::create(path, options.size, fps, guard)?),
    })
}

/// Makes a bar that counts samples. It is hidden if there is only one, or if standard error is not a terminal.
fn progress_bar(samples: Option<u64>) -> ProgressBar {
    let (bar, template) = match samples {
        Some(1) => return ProgressBar::hidden(),
        Some(samples) => (ProgressBar::new(samples), "{wide_bar} {msg}, {percent}%, {eta} left"),
        None => (ProgressBar::no_length(), "{spinner} {msg}"),
    };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}
