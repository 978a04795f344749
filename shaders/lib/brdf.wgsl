// The terms of the microfacet BRDFs. `alpha` is roughness squared.

#import math

// The least roughness for direct light. Below it, a highlight is too narrow for single precision.
const SMOOTHEST = 0.045;

// Returns the GGX normal distribution D. Walter et al. 2007, "Microfacet Models for Refraction through Rough Surfaces".
fn ggx_distribution(n_dot_h: f32, alpha: f32) -> f32 {
    return square(alpha / (saturate(1.0 - n_dot_h * n_dot_h) + square(n_dot_h * alpha))) / PI;
}

// Returns Smith's height-correlated masking G, divided by 4 (n·v) (n·l). Heitz 2014, "Understanding the
// Masking-Shadowing Function".
fn smith_visibility(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
    let seen = n_dot_l * sqrt(mix(n_dot_v * n_dot_v, 1.0, alpha * alpha));
    let lit = n_dot_v * sqrt(mix(n_dot_l * n_dot_l, 1.0, alpha * alpha));
    return 0.5 / max(seen + lit, 1e-7);
}

// Returns the distribution times the visibility for anisotropic GGX. Directions are in the surface's tangent space, and
// `alphas` are along its first two axes. Burley 2012, "Physically-Based Shading at Disney".
fn anisotropic_lobe(half_vector: vec3f, toward_eye: vec3f, toward_light: vec3f, alphas: vec2f) -> f32 {
    let scale = vec3(alphas, 1.0);
    let slope = half_vector / scale;
    let distribution = 1.0 / (PI * alphas.x * alphas.y * square(max(dot(slope, slope), 1e-6)));
    let masking = saturate(toward_light.z) * length(toward_eye * scale) + saturate(toward_eye.z) * length(toward_light * scale);
    return distribution * 0.5 / max(masking, 1e-4);
}

// Returns Schlick's approximation of the Fresnel reflectance.
fn schlick(f0: vec3f, f90: f32, cosine: f32) -> vec3f {
    return mix(f0, vec3(f90), pow5(1.0 - cosine));
}

// Returns the sheen BRDF of Estevez and Kulla 2017, "Production Friendly Microfacet Sheen BRDF", with the visibility of
// Neubelt and Pettineo 2013.
fn sheen_lobe(n_dot_h: f32, n_dot_v: f32, n_dot_l: f32, roughness: f32) -> f32 {
    let power = 1.0 / square(max(roughness, 0.1));
    let distribution = (2.0 + power) * pow(max(1.0 - n_dot_h * n_dot_h, 1e-7), 0.5 * power) / TAU;
    return distribution / max(4.0 * (n_dot_l + n_dot_v - n_dot_l * n_dot_v), 1e-4);
}

// Returns the reflectance of a thin film over a base, as the first terms of Airy's sum. Each colour channel is a
// Gaussian band about one wavelength, and a term fades as its fringes become finer than the band. Belcour and Barla
// 2017, "A Practical Extension to Microfacet Theory for the Modeling of Varying Iridescence".
fn thin_film(base_f0: vec3f, film_ior: f32, nanometres: f32, cosine: f32) -> vec3f {
    let wavelengths = vec3(608.0, 542.0, 450.0);
    let bandwidths = vec3(24.0, 28.0, 22.0);
    let inside = sqrt(saturate(1.0 - (1.0 - cosine * cosine) / square(film_ior)));
    let root = sqrt(clamp(base_f0, vec3(0.0), vec3(0.9999)));
    let base_ior = (1.0 + root) / (1.0 - root);
    let contrast = (base_ior - film_ior) / (base_ior + film_ior);
    let top = schlick(vec3(square((film_ior - 1.0) / (film_ior + 1.0))), 1.0, cosine);
    let bottom = schlick(contrast * contrast, 1.0, inside);

    let round_trip = min(top * bottom, vec3(0.9999));
    let returned = (1.0 - top) * (1.0 - top) * bottom / (1.0 - round_trip);
    let cycles = 2.0 * film_ior * nanometres * inside / wavelengths;
    let blur = TAU * cycles * bandwidths / wavelengths;
    // Light shifts by half a cycle where it is reflected off a denser medium.
    let ratio = sqrt(round_trip) * -sign(contrast) * exp(-0.5 * blur * blur);
    let first = cos(TAU * fract(cycles));
    let fringes = ratio * first + ratio * ratio * exp(-blur * blur) * (2.0 * first * first - 1.0);
    return saturate(top + returned + 2.0 * (returned - (1.0 - top)) * fringes);
}
