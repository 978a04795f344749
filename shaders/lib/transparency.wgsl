// How transparent fragments meet water, glass and opaque surfaces.

#import ambient
#import geometry
#import lights
#import obstacles
#import shading
#import tuning
#import view

// A particle fades out over this share of its size, as it nears a surface along the line of sight.
const SOFT_SHARE = 0.5;
const FAR_AWAY = 1e20;

// Returns where the line of sight through a fragment crosses a water's still surface, as a share of the way from the
// fragment back to the eye. It is negative beyond the fragment, and `FAR_AWAY` if the line misses the water.
fn water_crossing(fragment: Interpolants, water: WaterBounds) -> f32 {
    let back = (fragment.position.y - water.level) / fragment.ray.y;
    let crossing = fragment.position.xz - fragment.ray.xz * back;
    let in_rectangle = (crossing - water.center) * mat2x2f(water.to_unit_x, water.to_unit_z);
    return select(FAR_AWAY, back, all(abs(in_rectangle) <= vec2(1.0)));
}

fn is_behind_water(fragment: Interpolants) -> bool {
    for (var i = 0u; i < per_lane(lighting.water_count, fragment.pixel.x); i++) {
        let back = water_crossing(fragment, lighting.waters[i]);
        if back > 0.0 && back < 1.0 {
            return true;
        }
    }
    return false;
}

// Returns the `SCREEN_` constant that says what the `screen` texture holds.
fn screen_kind(fragment: Interpolants) -> u32 {
    return fixed_or(fixed_screen, lighting.switches.screen, fragment.pixel.x);
}

fn obstacles_at(fragment: Interpolants) -> vec4f {
    return textureLoad(screen, vec2i(fragment.pixel.xy), 0);
}

// Returns whether this draw must skip a transparent fragment. Water and glass refract a copy of what is behind them, so
// transparent objects have a draw for each side of them, and each fragment belongs to one.
fn is_on_other_side(fragment: Interpolants) -> bool {
    if !is_sorted {
        return false;
    }
    var is_across_glass = false;
    if screen_kind(fragment) == SCREEN_OBSTACLES_AND_GLASS {
        is_across_glass = (fragment.depth < unpack_obstacle(obstacles_at(fragment).zw)) != (view.is_before_glass != 0u);
    }
    return is_across_glass || view.water_side == select(BEHIND_WATER, BEFORE_WATER, is_behind_water(fragment));
}

// Returns the factor on a particle's alpha, which falls to zero where the particle meets an opaque surface or water.
fn soft_fade(fragment: Interpolants) -> f32 {
    var gap = FAR_AWAY;
    let kind = screen_kind(fragment);
    if kind == SCREEN_OBSTACLES || kind == SCREEN_OBSTACLES_AND_GLASS {
        let surface = unpack_obstacle(obstacles_at(fragment).xy);
        // The gap has no sign. At a silhouette the pixel's centre may be on something in front, while the samples that
        // pass the depth test are not.
        gap = select(FAR_AWAY, abs(surface - fragment.depth), surface > 0.0);
    }
    for (var i = 0u; i < per_lane(lighting.water_count, fragment.pixel.x); i++) {
        gap = min(gap, abs(water_crossing(fragment, lighting.waters[i])) * fragment.depth);
    }
    let size = fragment.local_and_scale.w;
    return smoothstep(0.0, 1.0, gap / max(SOFT_SHARE * size, 1e-9));
}
