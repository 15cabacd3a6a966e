//! How near a black hole there is nothing else that a ray could meet.

use geodesic_geometry::Aabb3;
use geodesic_optics::RadialIndex;
use geodesic_scene::SceneSnapshot;
use glam::Vec3;

fn holds_geometry(scene: &SceneSnapshot, region: &Aabb3, counts: impl Fn(usize) -> bool) -> bool {
    let mut is_touched = false;
    scene.instance_tlas().overlapping(region, |instance| {
        let local = || region.transformed(&scene.instances.object_from_world[instance]);
        is_touched = is_touched || (counts(instance) && scene.mesh_of(instance).may_touch(&local()));
    });
    is_touched
}

/// A local radius within which there is no geometry.
pub fn empty_radius(scene: &SceneSnapshot, index: usize) -> Option<f32> {
    let field = &scene.fields.rows[index];
    let is_empty = |radius: &f32| {
        !holds_geometry(scene, &Aabb3::around(field.center(), Vec3::splat(radius * field.stretch.1)), |_| true)
    };
    let radii = [32.0, 16.0, 11.0, 8.0, 5.5, 4.0].map(|share| share * field.settings().mass);
    radii.into_iter().find(is_empty)
}

/// A falling ray keeps falling where the hole bends it more sharply than the surface of constant radius curves.
/// For a lone round hole without spin that is inside the photon sphere, at 1.87 M. With spin, the ray's constants of
/// motion decide, so they must be nearly constant.
pub fn capture_radius(scene: &SceneSnapshot, index: usize) -> Option<f32> {
    let field = &scene.fields.rows[index];
    let (hole, (least, greatest)) = (field.black_hole()?, field.stretch);
    let mass = hole.mass;
    let is_safe = |&radius: &f32| {
        let region = Aabb3::around(field.center(), Vec3::splat(radius * greatest));
        let mut other_bends = 0.0;
        scene.field_tlas().overlapping(&region, |other| {
            let field = &scene.fields.rows[other];
            let bound = || if field.domain().refracts { f32::INFINITY } else { field.bound_over(&region) };
            other_bends += if other == index { 0.0 } else { bound() };
        });
        let falls = if hole.spin == 0.0 {
            let pull = hole.pull(radius.into()) as f32;
            radius > 0.5 * mass && (pull - other_bends * greatest) * radius > (greatest / least).powi(2)
        } else {
            other_bends * greatest * radius < 1e-3
        };
        let surrounds = |instance: usize| {
            scene.disc_of(instance).is_some_and(|disc| scene.orbits(instance, field) && disc.radii.0 >= radius)
        };
        falls
            && field.fade_start().is_none_or(|start| radius <= start)
            && !holds_geometry(scene, &region, |instance| !surrounds(instance))
    };
    [3.0, 1.8, 1.4, 1.0, 0.7, 0.45, 0.3, 0.2, 0.14].map(|share| share * mass).into_iter().find(is_safe)
}
