// Microfacet terms. `alpha` is roughness squared.

// Below this a highlight is narrower than single precision can place it.
const SMOOTHEST = 0.045;

// Walter et al. 2007, "Microfacet Models for Refraction through Rough Surfaces".
fn ggx_distribution(n_dot_h: f32, alpha: f32) -> f32 {
    return square(alpha / (saturate(1.0 - n_dot_h * n_dot_h) + square(n_dot_h * alpha))) / PI;
}

// Height-correlated masking over 4 (n·v) (n·l). Heitz 2014, "Understanding the Masking-Shadowing Function".
fn smith_visibility(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
    let seen = n_dot_l * sqrt(mix(n_dot_v * n_dot_v, 1.0, alpha * alpha));
    let lit = n_dot_v * sqrt(mix(n_dot_l * n_dot_l, 1.0, alpha * alpha));
    return 0.5 / max(seen + lit, 1e-7);
}

fn schlick(f0: vec3f, f90: f32, cosine: f32) -> vec3f {
    return mix(f0, vec3(f90), pow5(1.0 - cosine));
}

// Estevez and Kulla 2017, "Production Friendly Microfacet Sheen BRDF", with the visibility of
// Neubelt and Pettineo 2013.
fn sheen_lobe(n_dot_h: f32, n_dot_v: f32, n_dot_l: f32, roughness: f32) -> f32 {
    let power = 1.0 / square(max(roughness, 0.1));
    let distribution = (2.0 + power) * pow(max(1.0 - n_dot_h * n_dot_h, 1e-7), 0.5 * power) / TAU;
    return distribution / max(4.0 * (n_dot_l + n_dot_v - n_dot_l * n_dot_v), 1e-4);
}
