// Differences of world time, which is held in two parts so that they stay exact for a century.

fn seconds_between(earlier: Instant, later: Instant) -> f32 {
    return f32(i32(later.seconds - earlier.seconds)) + (later.fraction - earlier.fraction);
}
