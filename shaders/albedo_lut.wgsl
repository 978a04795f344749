// Integrates the lookup texture of the split-sum approximation: how much of a uniform light each lobe reflects.
//
// One invocation is one texel, with n·v across and roughness down. Red and green are the factors of f0 and f90 for GGX
// (Karis 2013, "Real Shading in Unreal Engine 4"), and blue is the albedo of sheen.

#import brdf
#import math
#import sampling
#import screen

const SAMPLES = 512u;

@fragment
fn main(point: ScreenPoint) -> @location(0) vec4f {
    // The outermost texels lie on the ends of both ranges.
    let cell = share_of(floor(point.pixel.xy), f32(ALBEDO_LUT_SIDE - 1u));
    let n_dot_v = max(cell.x, 0.01);
    let alpha = square(max(cell.y, SMOOTHEST));
    let toward_eye = vec3(sqrt(1.0 - n_dot_v * n_dot_v), 0.0, n_dot_v);
    var sum = vec3(0.0);
    for (var i = 0u; i < SAMPLES; i++) {
        let random = hammersley(i, SAMPLES);
        let half_vector = sample_ggx(random, alpha);
        let v_dot_h = saturate(dot(toward_eye, half_vector));
        let n_dot_l = max(reflect(-toward_eye, half_vector).z, 0.0);
        let reflected = smith_visibility(n_dot_v, n_dot_l, alpha) * 4.0 * n_dot_l * v_dot_h / half_vector.z;
        let grazing = pow5(1.0 - v_dot_h);

        let toward_light = on_hemisphere(random.x, random.y);
        let sheen = sheen_lobe(normalize(toward_light + toward_eye).z, n_dot_v, toward_light.z, cell.y);
        sum += vec3(reflected * (1.0 - grazing), reflected * grazing, sheen * toward_light.z * TAU);
    }
    return vec4(saturate(sum / f32(SAMPLES)), 1.0);
}
