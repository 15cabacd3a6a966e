use geodesic_scene::SceneSnapshot;
use glam::Vec3;

/// A probe's label: the size of the bend, its bound, and the names of the fields that act there.
pub fn probe_label(scene: &SceneSnapshot, here: Vec3) -> String {
    const MOST_NAMES: usize = 3;
    let fields = scene.fields_at(here);
    let names: Vec<_> =
        fields.iter().take(MOST_NAMES).filter_map(|&field| scene.fields.paths[field].rsplit('/').next()).collect();
    let names = match fields.len() {
        0 => "no field".to_owned(),
        1..=MOST_NAMES => names.join(", "),
        count => format!("{} and {} more", names.join(", "), count - MOST_NAMES),
    };
    let number =
        |value: f32| if value == 0.0 || value >= 0.01 { format!("{value:.3}") } else { format!("{value:.2e}") };
    format!("|a| {} rad/m\nKmax {}\n{names}", number(scene.accel_at(here).length()), number(scene.kmax_at(here)))
}
