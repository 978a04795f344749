use std::time::Duration;

use super::*;

const FRAME: Duration = Duration::from_nanos(16_666_667);
const SECOND: Duration = Duration::from_secs(1);

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// Returns repeatable noise from −1 to 1.
fn noise(index: u64) -> f64 {
    let mixed = (index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (mixed >> 11) as f64 / (1_u64 << 52) as f64 - 1.0
}

/// A window's loop and its tick thread, on an imaginary wall clock.
struct Loop {
    clock: Clock,
    lead: Lead,
    cadence: Cadence,
    cost: Duration,
    now: Duration,
    wanted: Duration,
    /// When the tick in progress ends.
    busy_until: Option<Duration>,
    made: u64,
    /// The wall time at which each tick from the first began.
    starts: Vec<Duration>,
}

impl Loop {
    fn new(rate: f64, speed: f64, cost: Duration) -> Self {
        Self {
            clock: Clock::new(speed, false, SECOND),
            lead: Lead::default(),
            cadence: Cadence::new(rate),
            cost,
            now: Duration::ZERO,
            wanted: Duration::ZERO,
            busy_until: None,
            made: 0,
            starts: Vec::new(),
        }
    }

    fn start_tick_if_due(&mut self, now: Duration) {
        if self.busy_until.is_none() && self.cadence.time_of(self.made) < self.wanted {
            self.busy_until = Some(now + self.cost);
            self.starts.push(now);
        }
    }

    /// Runs one frame, and returns the world seconds that it shows.
    fn frame(&mut self, elapsed: Duration) -> f64 {
        self.now += elapsed;
        while let Some(end) = self.busy_until.take_if(|end| *end <= self.now) {
            self.made += 1;
            self.clock.admit(self.cadence.time_of(self.made));
            self.lead.note_tick(self.cost);
            self.start_tick_if_due(end);
        }
        self.lead.note_frame(elapsed);
        self.clock.advance(elapsed);
        self.wanted = self.clock.wanted(self.lead.get());
        self.start_tick_if_due(self.now);
        assert!(self.clock.time() <= self.cadence.time_of(self.made), "past the newest tick");
        self.clock.time().as_secs_f64()
    }

    /// Returns the world seconds that pass in each frame, once the loop has settled.
    fn strides(&mut self, frame: Duration, count: usize) -> Vec<f64> {
        let shown: Vec<f64> = (0..=60 + count).map(|_| self.frame(frame)).collect();
        shown[60..].windows(2).map(|pair| pair[1] - pair[0]).collect()
    }
}

fn assert_all_near(values: &[f64], expected: f64, tolerance: f64) {
    let worst = values.iter().map(|value| (value - expected).abs()).fold(0.0, f64::max);
    assert!(worst <= tolerance, "off {expected} by up to {worst}");
}

#[test]
fn a_new_rate_starts_from_the_last_tick() {
    let mut cadence = Cadence::new(10.0);
    cadence.set_rate(4.0, 3);
    assert_eq!([3, 4, 7].map(|tick| cadence.time_of(tick)), [300, 550, 1300].map(ms));
    assert_eq!(cadence.dt(), 0.25);
}

#[test]
fn motion_is_even_at_any_frame_rate_tick_rate_and_speed() {
    for fps in [24, 60, 75, 144] {
        for (rate, speed) in [(10.0, 1.0), (10.0, 0.25), (10.0, 4.0), (1000.0, 4.0), (0.5, 1.0)] {
            let strides = Loop::new(rate, speed, Duration::from_micros(50)).strides(SECOND / fps, 600);
            assert_all_near(&strides, speed / f64::from(fps), 1e-8);
        }
    }
}

#[test]
fn a_pause_holds_the_blend_and_resumes_from_it() {
    let mut clock = Clock::new(1.0, false, SECOND);
    clock.admit(ms(100));
    clock.advance(ms(40));
    clock.paused = true;
    clock.advance(10 * SECOND);
    assert_eq!((clock.time(), clock.is_running()), (ms(40), false));
    clock.paused = false;
    clock.advance(FRAME);
    assert!((clock.time().div_duration_f64(ms(100)) - 0.567).abs() < 1e-3);
}

#[test]
fn each_step_lands_on_the_next_tick_and_makes_no_other() {
    let mut window = Loop::new(10.0, 1.0, ms(30));
    window.clock.step();
    assert_all_near(&window.strides(FRAME, 10), 0.0, 0.0);
    assert_eq!((window.clock.time(), window.made), (ms(100), 1));
    (0..3).for_each(|_| window.clock.step());
    window.strides(FRAME, 1);
    assert_eq!((window.clock.time(), window.made), (ms(400), 4));
}

#[test]
fn a_stall_counts_as_the_limit() {
    let mut clock = Clock::new(2.0, false, ms(250));
    clock.admit(100 * SECOND);
    clock.advance(30 * SECOND);
    assert_eq!(clock.time(), ms(500));
}

#[test]
fn ticks_that_fit_their_budget_give_even_motion() {
    assert_all_near(&Loop::new(10.0, 1.0, ms(80)).strides(FRAME, 600), 1.0 / 60.0, 1e-8);
}

#[test]
fn ticks_over_budget_slow_the_world() {
    let strides = Loop::new(10.0, 1.0, ms(150)).strides(FRAME, 900);
    assert!(strides.iter().all(|stride| (0.0..=1.0 / 60.0 + 1e-8).contains(stride)));
    // Fifteen seconds have room for a hundred such ticks.
    assert_all_near(&[strides.iter().sum()], 10.0, 0.1);
}

#[test]
fn cheap_ticks_start_within_two_frames_of_being_needed() {
    let mut window = Loop::new(10.0, 1.0, Duration::from_micros(100));
    window.strides(FRAME, 600);
    let behind = window.now - window.clock.time();
    for (earlier_tick, start) in (0..).zip(&window.starts).skip(2) {
        let early = behind + window.cadence.time_of(earlier_tick) - *start;
        assert!(early < 2 * FRAME, "{early:?}");
    }
}

#[test]
fn vsync_noise_is_smoothed_without_drift() {
    // The screen is a little slower than it claims, as screens are.
    let woke = |frame: u64| nearest(1.0 + frame as f64 / 59.94 + 0.004 * noise(frame));
    let mut smoother = Smoother::new(60.0);
    let steps: Vec<Duration> = (0..36_000).map(|frame| smoother.smooth(woke(frame + 1) - woke(frame))).collect();
    let metres: Vec<f64> = steps[120..].iter().map(|step| 6.0 * step.as_secs_f64()).collect();
    assert_all_near(&metres, 0.1, 0.0005);
    assert!(steps.iter().sum::<Duration>().abs_diff(woke(36_000) - woke(0)) < ms(10));
}

#[test]
fn a_missed_refresh_counts_double_and_a_wrong_rate_passes_through() {
    assert_all_near(&[Smoother::new(60.0).smooth(ms(35)).as_secs_f64()], 2.0 / 60.0, 1e-4);
    for measured in [ms(2), ms(11), ms(23), ms(140)] {
        let mut smoother = Smoother::new(60.0);
        let steps: Vec<f64> = (0..900).map(|_| smoother.smooth(measured).as_secs_f64()).collect();
        assert_all_near(&steps[800..], measured.as_secs_f64(), 1e-5);
    }
}

/// Returns the world seconds shown in each 60 Hz frame, where line n of a 10 Hz feed comes at `arrival(n)`.
fn follow(arrival: impl Fn(u64) -> f64, frames: u32) -> Vec<f64> {
    let mut clock = Clock::new(1.0, false, SECOND);
    let mut buffer = LiveBuffer::default();
    let mut lines = 0;
    let show = |frame| {
        while arrival(lines + 1) <= f64::from(frame) / 60.0 {
            lines += 1;
            clock.admit(ms(100 * lines));
        }
        clock.advance(buffer.pace(FRAME, lines, ms(100 * lines) - clock.time(), ms(100)));
        clock.time().as_secs_f64()
    };
    (0..frames).map(show).collect()
}

#[test]
fn a_live_feed_recovers_its_delay_after_a_silence() {
    let shown = follow(|line| if (51..=55).contains(&line) { 5.5 } else { line as f64 / 10.0 }, 600);
    let delay = |frame: usize| frame as f64 / 60.0 - shown[frame];
    assert!(shown.windows(2).all(|pair| (0.0..=2.0 / 60.0 + 1e-8).contains(&(pair[1] - pair[0]))));
    assert_all_near(&[delay(300)], 0.2, 0.02);
    assert!(delay(329) > 0.45);
    assert_all_near(&[delay(510)], delay(300), 0.01);
}

#[test]
fn a_live_feed_absorbs_jitter_and_a_writer_whose_clock_is_off() {
    for period in [0.097, 0.1, 0.103] {
        let shown = follow(|line| line as f64 * period + 0.03 * noise(line), 3600);
        let speeds: Vec<f64> = shown[180..].windows(2).map(|pair| (pair[1] - pair[0]) * 60.0).collect();
        assert_all_near(&speeds, 0.1 / period, 0.1);
    }
}
