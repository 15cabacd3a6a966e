//! The default colours of terrain, as one picture that Godot's renderer and the film both read.
//!
//! Across it runs the height, from the terrain's lowest to its highest. Down it runs `1 − normal.y`, from level to
//! sheer.

use glam::Vec3;

/// Texels per side.
pub const SIDE: u32 = 64;

/// In sRGB, each with the fraction of the height at which it is pure.
const BY_HEIGHT: [(f32, Vec3); 6] = [
    (0.0, Vec3::new(0.62, 0.57, 0.42)),
    (0.1, Vec3::new(0.33, 0.46, 0.21)),
    (0.45, Vec3::new(0.22, 0.37, 0.17)),
    (0.7, Vec3::new(0.42, 0.40, 0.27)),
    (0.84, Vec3::new(0.50, 0.47, 0.43)),
    (0.93, Vec3::new(0.90, 0.92, 0.95)),
];
const ROCK: Vec3 = Vec3::new(0.40, 0.36, 0.33);
/// Rock starts to show at a slope of 28°, and is bare at 45°.
const ROCKY: (f32, f32) = (0.117, 0.293);

/// sRGB with alpha, by rows.
pub fn texels() -> Vec<[u8; 4]> {
    let blend = |(from, to): (f32, f32), at: f32| ((at - from) / (to - from)).clamp(0.0, 1.0);
    let texel = |index: u32| {
        let [height, slope] = [index % SIDE, index / SIDE].map(|place| (place as f32 + 0.5) / SIDE as f32);
        let stops = BY_HEIGHT.windows(2);
        let cover =
            stops.fold(BY_HEIGHT[0].1, |color, pair| color.lerp(pair[1].1, blend((pair[0].0, pair[1].0), height)));
        (cover.lerp(ROCK, blend(ROCKY, slope)).extend(1.0) * 255.0).round().as_u8vec4().to_array()
    };
    (0..SIDE * SIDE).map(texel).collect()
}

/// The scale and offset that take a local height to its place across the picture. Level ground is meadow.
pub fn across((lowest, highest): (f32, f32)) -> (f32, f32) {
    let scale = (highest - lowest).recip();
    if scale.abs() < 1e6 { (scale, -lowest * scale) } else { (0.0, 0.2) }
}
