//! Tests the mix from its samples.

use std::f32::consts::TAU;
use std::time::Duration;

use glam::{Quat, Vec2, Vec3};

use super::*;
use crate::Result;
use crate::keys::{Node, Sound};
use crate::load::wav;
use crate::playback::tests::Fixture;
use crate::scene::{Lens, Viewpoint};
use crate::world::World;

const RATE: u32 = 48_000;
/// The frames in one of the fixture's ticks.
const TICK: usize = 4800;

/// Returns a world with a node `source`, and with these files: a steady level of a half, a tone of 480 Hz and a rising ramp.
fn fixture() -> Fixture {
    let mut fixture = Fixture::with_table("", 1 << 24, &[Node::new().name("source")]);
    fixture.world.add_file("steady.wav", wav(RATE, 1, [0.5; 2 * TICK]));
    fixture.world.add_file("tone.wav", wav(24_000, 1, (0..500).map(|frame| 0.5 * (TAU * frame as f32 / 50.0).sin())));
    fixture.world.add_file("ramp.wav", wav(RATE, 1, (0..4 * TICK).map(|frame| frame as f32 / 32_768.0)));
    fixture
}

fn play(sound: Sound) -> impl FnOnce(&mut World) -> Result<()> {
    |world| world.set("source", &Node::new().sound(sound))
}

fn hear(fixture: &mut Fixture, seconds: f64) -> Hearing {
    fixture.show(seconds * 10.0);
    Hearing::of(&fixture.playback, || Viewpoint::new(Vec3::ZERO, Quat::IDENTITY, Lens::Perspective { fov: 45.0 }))
}

/// Mixes some ticks from the start, as a recording does.
fn mixed(fixture: &mut Fixture, ticks: usize) -> Vec<Vec2> {
    let mut frames = vec![Vec2::ZERO; ticks * TICK];
    let mut mixer = Mixer::default();
    for (index, block) in frames.chunks_mut(BLOCK_FRAMES).enumerate() {
        let [start, end] = [index, index + 1].map(|block| Duration::from_millis(5 * block as u64).as_secs_f64());
        mixer.mix(block, start..end, &hear(fixture, end));
    }
    frames
}

fn largest_step(frames: &[Vec2]) -> f32 {
    frames.windows(2).map(|pair| (pair[1] - pair[0]).abs().max_element()).fold(0.0, f32::max)
}

fn onset(frames: &[Vec2]) -> usize {
    frames.iter().position(|frame| frame.x.abs() > 0.001).unwrap()
}

#[test]
fn a_sound_starts_on_its_tick_and_neither_end_clicks() {
    let mut fixture = fixture();
    fixture.tick(play("steady.wav".into()));
    let frames = mixed(&mut fixture, 4);
    assert_eq!(onset(&frames), TICK + 1);
    assert!(frames[TICK + 96..3 * TICK].iter().all(|frame| frame.abs_diff_eq(Vec2::splat(0.5), 1e-6)));
    assert!(frames[3 * TICK + 100..].iter().all(|&frame| frame == Vec2::ZERO));
    assert!(largest_step(&frames) < 0.5 / 90.0);
}

#[test]
fn an_answer_starts_a_sound_at_its_own_time() {
    let mut fixture = fixture();
    fixture.tick(|_| Ok(()));
    fixture.answer(0.31, play("steady.wav".into()));
    assert_eq!(onset(&mixed(&mut fixture, 1)), TICK * 31 / 100 + 1);
}

#[test]
fn a_despawn_a_restart_and_a_loop_s_seam_make_no_click() {
    let mut fixture = fixture();
    fixture.tick(play(Sound::new().file("ramp.wav").looped(true)));
    fixture.show(6.0).tick(play("ramp.wav".into()));
    fixture.show(9.0).tick(|world| world.despawn("source"));
    let frames = mixed(&mut fixture, 11);
    assert!(largest_step(&frames) < 0.6 / 90.0, "{}", largest_step(&frames));
    for (tick, played) in [(4, 3), (6, 1), (8, 1), (9, 2)] {
        assert!((frames[tick * TICK].x - (played * TICK) as f32 / 32_768.0).abs() < 1e-4, "tick {tick}");
    }
    assert!(frames[10 * TICK..].iter().all(|&frame| frame == Vec2::ZERO));
}

#[test]
fn a_seamless_loop_at_another_rate_and_speed_is_one_pure_tone() {
    let mut fixture = fixture();
    fixture.tick(play(Sound::new().file("tone.wav").looped(true).speed(1.5)));
    let frames = mixed(&mut fixture, 4);
    let due = |index: usize| 0.5 * (TAU * 720.0 * index as f32 / RATE as f32).sin();
    let worst = frames[TICK..]
        .iter()
        .enumerate()
        .skip(3)
        .map(|(index, frame)| (frame.x - due(index)).abs())
        .fold(0.0, f32::max);
    assert!(worst < 0.002, "{worst}");
}

#[test]
fn volume_blends_and_a_change_of_speed_goes_on_from_the_same_place() {
    let mut steady = fixture();
    steady.tick(play("steady.wav".into()));
    steady.tick(play(Sound::new().volume(0.0)));
    assert!((mixed(&mut steady, 2)[TICK * 7 / 4].x - 0.125).abs() < 1e-4);

    let mut ramp = fixture();
    ramp.tick(play("ramp.wav".into()));
    ramp.tick(play(Sound::new().speed(2.0)));
    let frames = mixed(&mut ramp, 3);
    assert!((frames[2 * TICK + 1000].x - (TICK + 2000) as f32 / 32_768.0).abs() < 1e-4);
    assert!(largest_step(&frames) < 2.1 / 32_768.0);
}

#[test]
fn a_placed_sound_is_louder_on_its_own_side_and_falls_to_nothing_at_its_range() {
    let level_at = |position: [f32; 3]| {
        let mut fixture = fixture();
        fixture.tick(|world| {
            world.spawn(&Node::new().position(position).sound(Sound::new().file("steady.wav").range(10.0)))
        });
        mixed(&mut fixture, 2)[TICK + 1000]
    };
    for (metres, due) in [(0.0, 0.5), (2.0, 0.32), (5.0, 0.125), (10.0, 0.0), (99.0, 0.0)] {
        assert!(level_at([0.0, 0.0, -metres]).abs_diff_eq(Vec2::splat(due), 1e-5), "{metres} m");
    }
    let right = level_at([5.0, 0.0, 0.0]);
    assert!(right.y > 5.0 * right.x && right.x > 0.0);
    assert!((right.length() - Vec2::splat(0.125).length()).abs() < 1e-5, "panning keeps the power");
    assert!(level_at([-5.0, 0.0, 0.0]).abs_diff_eq(Vec2::new(right.y, right.x), 1e-6));
}

#[test]
fn a_sound_follows_its_node_between_ticks_and_the_world_s_volume_scales_it() {
    let mut fixture = fixture();
    fixture.tick(|world| world.set_volume(0.5).and(play(Sound::new().file("steady.wav").range(10.0))(world)));
    fixture.set("source", Node::new().position([0.0, 0.0, -10.0]));
    assert!((mixed(&mut fixture, 2)[TICK * 3 / 2].x - 0.5 * 0.125).abs() < 1e-4);
}

#[test]
fn the_sounds_of_one_pause_do_not_pile_up_in_world_time() {
    let mut fixture = fixture();
    fixture.tick(|world| world.spawn(&Node::new().sound("tone.wav")));
    for volume in [0.1, 0.2, 0.3] {
        fixture.answer(1.0, |world| {
            world.pause(true);
            world.spawn(&Node::new().sound(Sound::new().file("tone.wav").volume(volume)))
        });
    }
    let heard = hear(&mut fixture, 0.1).without_pile_ups().sounds;
    assert_eq!(Vec::from_iter(heard.iter().map(|heard| heard.gains.x)), [1.0, 0.3]);
}

#[test]
fn a_loud_mix_stays_within_one() {
    let mut block = [Vec2::new(0.9, -0.5), Vec2::new(0.95, -40.0)];
    Mixer::limit(&mut block);
    assert_eq!(block[0], Vec2::new(0.9, -0.5));
    assert!(block[1].x > 0.94 && block[1].x < 0.95 && block[1].y == -1.0);
}

/// Plays frames of a window into a device that takes this many sound frames for each. `shown` gives each one's world
/// time and speed.
fn played(fixture: &mut Fixture, frame_length: usize, shown: impl IntoIterator<Item = (f64, f64)>) -> Vec<Vec2> {
    let mut live = LiveMix::new(RATE);
    let mut frames = Vec::new();
    for (seconds, speed) in shown {
        live.cue(Cue { hearing: hear(fixture, seconds), speed, ..Cue::default() }, 0.0);
        frames.extend((0..frame_length).map(|_| live.next_frame()));
    }
    frames
}

#[test]
fn a_window_keeps_the_rhythm_of_the_ticks() {
    let mut fixture = fixture();
    for _ in 0..3 {
        fixture.tick(play("tone.wav".into()));
    }
    let frames = played(&mut fixture, 700, (0..28).map(|frame| (f64::from(frame) * 700.0 / 48e3, 1.0)));
    let first = onset(&frames);
    // The sound lags by 40 ms. Resampling spreads its start over one frame of the file, which is two of the mix.
    assert!(first.abs_diff(TICK + 1920) <= 2, "{first}");
    for tick in 1..3 {
        assert_eq!(onset(&frames[first + tick * TICK - 999..]), 999);
    }
}

#[test]
fn a_slow_frame_delays_a_short_sound_and_loses_none_of_it() {
    let mut fixture = fixture();
    fixture.tick(play("tone.wav".into()));
    let frames = played(&mut fixture, 3 * TICK, [(0.0, 1.0), (0.3, 1.0)]);
    let energy: f32 = frames.iter().map(|frame| frame.x * frame.x).sum();
    assert!((energy - 1000.0 * 0.125).abs() < 0.5, "{energy}");
}

#[test]
fn a_window_is_silent_in_a_pause_going_back_and_far_above_speed_and_never_clicks() {
    for speed in [0.0, -1.0, 8.0] {
        let mut fixture = fixture();
        fixture.tick(play(Sound::new().file("steady.wav").looped(true)));
        let playing = (0..10).map(|frame| (0.5 + f64::from(frame) / 50.0, 1.0));
        let silent = (0..10).map(|frame| (0.7 + speed * f64::from(frame) / 50.0, speed));
        let frames = played(&mut fixture, 960, playing.clone().chain(silent).chain(playing));
        assert_eq!([5000, 15_000, 25_000].map(|index| frames[index].x), [0.5, 0.0, 0.5], "at {speed}");
        assert!(largest_step(&frames) < 0.5 / 200.0);
    }
}

#[test]
fn a_sound_that_starts_in_a_pause_plays_once_in_real_time() {
    let mut fixture = fixture();
    fixture.tick(play("tone.wav".into()));
    let mut live = LiveMix::new(RATE);
    let mut energy = 0.0;
    for _ in 0..10 {
        live.cue(Cue { of_pause: hear(&mut fixture, 0.1).sounds, ..Cue::default() }, 0.0);
        energy += (0..800).map(|_| live.next_frame().x.powi(2)).sum::<f32>();
    }
    assert!((energy - 1000.0 * 0.125).abs() < 0.5, "{energy}");
}
