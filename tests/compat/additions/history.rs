//! A program that uses the public items for going back in time. It must build and pass unedited.

use std::time::Duration;

use inbetween::{Input, Node, Playback, Result, Simulation, World};

#[test]
fn a_program_that_goes_back_in_time_runs() -> Result<()> {
    let mut simulation = Simulation::new(10.0)?;
    let mut playback: Playback = Playback::with_history(1_usize << 20);
    let mut spawn = |world: &mut World, _: &Input| world.spawn(&Node::new()).map(drop);
    for _ in 0..4 {
        playback.push(simulation.tick_with(&Input::new(), &mut spawn)?)?;
    }
    playback.seek(playback.horizon());
    playback.seek(Duration::from_millis(50));
    assert_eq!(playback.time(), Duration::from_millis(50));
    assert_eq!(playback.earliest(), Duration::ZERO);
    Ok(())
}
