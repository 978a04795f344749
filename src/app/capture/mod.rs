//! Drawing without a window: every frame waits for its ticks, and the wall clock only measures.

mod exposure;
mod ffmpeg;
mod folder;
mod gif;
mod mp4;
mod palette;
mod png;
mod repeat;
mod sink;

use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use self::exposure::Exposure;
pub use self::ffmpeg::kill_ffmpeg;
pub use self::png::save_png;
use self::repeat::Runs;
use self::sink::Sink;
use super::{Capture, Ending, Format, Length, Options, Run, SharedLogic, Stats, Target, interrupt};
use crate::files::Files;
use crate::keys::check_range;
use crate::render::Renderer;
use crate::scene::Quality;
use crate::terminal::printable;
use crate::time::Timeline;
use crate::view::CameraControl;
use crate::{Error, ErrorKind, Result, limits};

pub fn run(options: &Options, capture: &Capture, logic: Option<SharedLogic>, stats: &mut Stats) -> Result<()> {
    let (sources, pace) = (&options.sources, &options.pace);
    let gaps = if let Length::Listed(path) = &capture.length { read_frame_times(path)? } else { Vec::new() };
    let is_reversed = pace.speed.is_some_and(|speed| speed < 0.0);
    let goes_back = (is_reversed && !matches!(capture.length, Length::Frames(1))) || gaps.iter().any(|&gap| gap < 0.0);
    let ends_with_lines = matches!(capture.length, Length::Whole)
        && !is_reversed
        && sources.feed.as_ref().or(sources.input.as_ref()).is_some();
    let ending = if ends_with_lines { Ending::WithFeed } else { Ending::Never };
    let mut runs = Runs::new(sources, logic, ending, goes_back.then_some(pace.history));
    let mut run = runs.first()?;
    run.seek(Duration::ZERO, stats)?;
    let (timeline, frames) = plan(&run, options, capture, gaps, ending)?;
    let exposure = Exposure { options, timeline: &timeline, settings: run.settings(&options.picture, Quality::High) };
    let part = capture.part.clone().unwrap_or(0..u64::MAX);
    let indices = part.start..part.end.min(frames.unwrap_or(u64::MAX));
    let seek = |run: &mut Run, index: u64, stats: &mut Stats| {
        run.seek_with_ticks(exposure.opening(index), timeline.world_time(index), stats)
    };
    if !indices.is_empty() {
        seek(&mut run, indices.start, stats)?;
    }

    if let Some(length) = run.feed_length.filter(|&length| frames.is_some() && length < timeline.world_time(0)) {
        log::warn!("the feed ends at {} s, before --at {}", length.as_secs_f64(), timeline.world_time(0).as_secs_f64());
    }

    let known = frames.or(run.feed_length.map(|length| timeline.frames_until(length)));
    let open = |target| open(target, capture.part.as_ref(), known, options, timeline.fps());
    let mut sink = capture.target.as_ref().map(open).transpose()?;
    let mut renderer = Renderer::new()?;
    renderer.frames()?.set_timing(options.stats.is_some());
    let gpu = renderer.frames()?.gpu().clone();
    stats.adapter = Some(gpu.name());
    let mut camera = CameraControl::new(options.sources.camera_override);
    let due = known.map(|frames| frames.min(indices.end).saturating_sub(indices.start));
    let progress = progress_bar(due.map(|frames| frames.saturating_mul(exposure.sample_count().into())));

    let is_past_end = |run: &Run, index: u64| match run.playback.horizon() {
        last if run.has_quit => index > 0 && !goes_back && timeline.world_time(index - 1) >= last,
        last => ends_with_lines && run.ended && index >= timeline.frames_until(last),
    };
    let mut has_followed = false;
    for index in indices.clone() {
        interrupt::check()?;
        let start = Instant::now();
        if goes_back && exposure.opening(index) < run.earliest() {
            let latest = || (index..indices.end).map(|later| timeline.world_time(later)).max().unwrap_or_default();
            run = runs.repeat(run, latest, stats)?;
        }
        let waited = seek(&mut run, index, stats)?;
        if is_past_end(&run, index) {
            break;
        }
        progress.set_message(format!("frame {index}"));
        let sought = start.elapsed() - waited;
        let (drawn, drawing) = exposure.draw(index, (&mut run, &mut camera), &mut renderer, &progress)?;
        let (mut host, nodes) = (sought + drawing, run.playback.node_count());
        // Only the ticks up to the next frame tell whether a feed has ended too soon for this one.
        // Drawing it first lets them be applied as they come, and not be held.
        if ending == Ending::WithFeed {
            let start = Instant::now();
            let waited = seek(&mut run, index + 1, stats)?;
            host += start.elapsed() - waited;
            if is_past_end(&run, index) {
                break;
            }
        }
        stats.add_frame(host, start.elapsed(), &drawn);
        stats.add_stages(&renderer.frames()?.stage_times());
        stats.nodes = nodes;
        has_followed |= run.playback.summary.followed.is_some();
        if let Some(sink) = &mut sink {
            sink.add(renderer.read_image()?, timeline.real_time(index + 1))?;
        }
        if index == indices.start {
            sources.note_start()?;
        }
        log::debug!(target: "inbetween::frames", "frame {index}");
    }

    interrupt::check()?;
    if stats.frames == 0 && capture.part.is_some() {
        log::warn!("the recording ends before frame {}, so --frames writes none", part.start);
    } else if stats.frames == 0 {
        let file = if options.sources.input.is_some() { "input" } else { "feed" };
        return Err(Error::new(ErrorKind::File, format!("the {file} ends before the first frame; give a --duration")));
    }
    if let Some(name) = sources.follow.as_ref().filter(|_| !has_followed) {
        log::warn!("--follow: no node was called `{}` in any frame, so the camera followed nothing", printable(name));
    }
    stats.triangles = renderer.frames()?.count_triangles()?;
    stats.add_stages(&renderer.frames()?.stage_times());
    sink.map_or(Ok(()), Sink::finish)
}

/// When the frames fall, and how many there are unless a feed decides.
fn plan(
    run: &Run,
    options: &Options,
    capture: &Capture,
    gaps: Vec<f64>,
    ending: Ending,
) -> Result<(Timeline, Option<u64>)> {
    let (at, speed) = run.start_and_speed(&options.pace, &options.sources)?;
    let even = Timeline::even(at, speed, capture.fps);
    let frames = match &capture.length {
        Length::Frames(frames) => *frames,
        Length::Listed(_) => {
            return Ok((even.with_gaps(gaps.iter().copied(), options.pace.max_stall), Some(gaps.len() as u64 + 1)));
        }
        Length::Whole if ending == Ending::WithFeed => return Ok((even, None)),
        Length::Whole if speed < 0.0 && at > 0.0 => even.frames_until(Duration::ZERO).max(1),
        Length::Whole => {
            let cause = "a recording needs a length: give --duration, --frame-times, an --input or a --feed";
            let of_file = run.length(&options.sources).map(|length| even.frames_until(length));
            let of_turn = options.pace.turntable.map(|seconds| (seconds * capture.fps).round() as u64);
            of_file.or(of_turn).ok_or_else(|| Error::new(ErrorKind::Usage, cause))?.max(1)
        }
    };
    Ok((even, Some(frames)))
}

fn read_frame_times(path: &Path) -> Result<Vec<f64>> {
    let text = Files::disk().text(path, limits::FRAME_TIMES_BYTES)?;
    let longest = limits::SECONDS * 1e3;
    let lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
    let gaps = lines.map(|(line, number)| {
        let gap = line.parse().map_err(|_| Error::bad_value(format!("`{line:.40}` is not a number of milliseconds")));
        let gap = gap.and_then(|gap: f64| check_range(gap, -longest..=longest).map(|()| gap));
        gap.map_err(|error| error.at(format_args!("{}:{number}", path.display())))
    });
    gaps.collect()
}

/// `frames` is the length of the whole recording, if that is known.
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

/// It shows only on a terminal.
fn progress_bar(samples: Option<u64>) -> ProgressBar {
    let (bar, template) = match samples {
        Some(1) => return ProgressBar::hidden(),
        Some(samples) => (ProgressBar::new(samples), "{wide_bar} {msg}, {percent}%, {eta} left"),
        None => (ProgressBar::no_length(), "{spinner} {msg}"),
    };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}
