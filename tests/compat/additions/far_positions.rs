//! A program that gives positions in 64 bits. It must build and pass unedited.

use inbetween::{Input, Node, Result, Shape, Simulation, Vec3, World};

#[test]
fn a_program_that_gives_far_positions_runs() -> Result<()> {
    let mut simulation = Simulation::new(10.0)?;
    let mast = Node::new().name("mast").mesh(Shape::Cube).position_f64([5_400_000.0, 2.0, 0.0]);
    let mast = mast.look_at_f64([5_400_000.001, 2.0, 0.0]);
    let mut spawn = |world: &mut World, _: &Input| world.spawn(&mast).map(drop);
    simulation.tick(&Input::new())?;
    simulation.tick_with(&Input::new(), &mut spawn)?;
    let pose = simulation.world().pose("mast")?;
    assert_eq!(pose.position, Vec3::new(5_400_000.0, 2.0, 0.0));
    assert!((pose.rotation * Vec3::Z).abs_diff_eq(Vec3::X, 1e-5));
    Ok(())
}
