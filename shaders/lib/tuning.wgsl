// What a `Tuning` changes in a shader.

// A uniform's value, for a branch or a loop to test. Mesa 22's Vulkan rasteriser compiles a shader
// again at every draw if it branches on a uniform alone; adding a zero that might vary prevents that.
fn per_lane(value: u32, never_negative: f32) -> u32 {
    return value + u32(HIDES_UNIFORM_BRANCHES && never_negative < 0.0);
}

// A switch that a specialised pipeline has `fixed`, and that the general one, where that is NONE, reads from a uniform.
fn fixed_or(fixed: u32, value: u32, never_negative: f32) -> u32 {
    return select(fixed, per_lane(value, never_negative), fixed == NONE);
}
