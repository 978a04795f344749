//! Tests of how events gather into the input of each tick.

mod out;
#[cfg(feature = "script")]
mod replay;

use super::*;

/// Returns whether W was pressed, and whether it is down.
fn state(input: &Input) -> (bool, bool) {
    (input.pressed("KeyW"), input.down("KeyW"))
}

#[test]
fn a_tap_from_120_to_140_ms_is_seen_once() {
    let mut queue = Input::default();
    let mut seen = Vec::new();
    for millisecond in 1..=400 {
        match millisecond {
            120 => queue.press("KeyW"),
            140 => queue.release("KeyW"),
            100 | 200 | 300 | 400 => seen.push(state(&queue.take())),
            _ => {}
        }
    }
    assert_eq!(seen, [(false, false), (true, true), (false, false), (false, false)]);
}

#[test]
fn a_held_key_is_pressed_once_and_let_go_with_the_focus() {
    let mut queue = Input::default();
    queue.press("KeyW");
    assert_eq!(state(&queue.take()), (true, true));
    queue.press("KeyW");
    assert_eq!(state(&queue.take()), (false, true));
    queue.release_all();
    assert_eq!(state(&queue.take()), (false, false));
}

#[test]
fn clicks_reach_only_the_first_tick_of_a_catch_up() {
    let mut queue = Input::default();
    let clicks = [Button::Left, Button::Right].map(|button| Click::new(button, None, None));
    clicks.into_iter().for_each(|click| queue.click(click));
    assert_eq!(queue.take().clicks(), clicks);
    assert_eq!(queue.take().clicks(), []);
}
