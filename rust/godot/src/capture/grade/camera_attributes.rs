//! The depth of field and auto exposure of a `CameraAttributes`.

use geodesic_geometry::finite;
use geodesic_postprocess::{AutoExposure, DepthOfField, Focus};
use godot::classes::{Camera3D, CameraAttributes, CameraAttributesPhysical, CameraAttributesPractical};
use godot::prelude::*;

/// Godot's blur, in pixels, for an amount of 1, and the most that a physical camera has.
const RADIUS: f32 = 64.0;
const MOST_PHYSICAL_RADIUS: f32 = 32.0;
/// The millimetres of blur that count as sharp on a sensor of 36×24.
const SHARP: f32 = 0.028_844;
/// The calibration constant of reflected-light meters.
const METER_CONSTANT: f32 = 12.5;

/// The camera's own, or else its world's.
fn attributes_of(camera: &Gd<Camera3D>) -> Option<Gd<CameraAttributes>> {
    camera.get_attributes().or_else(|| camera.is_inside_tree().then(|| camera.get_world_3d())??.get_camera_attributes())
}

pub fn auto_exposure(camera: &Gd<Camera3D>) -> Option<AutoExposure> {
    let attributes = attributes_of(camera).filter(|it| it.is_auto_exposure_enabled())?;
    let limits = match attributes.clone().try_cast::<CameraAttributesPhysical>() {
        Ok(it) => [it.get_auto_exposure_min_exposure_value(), it.get_auto_exposure_max_exposure_value()].map(f32::exp2),
        Err(other) => {
            let it = other.try_cast::<CameraAttributesPractical>().ok()?;
            [it.get_auto_exposure_min_sensitivity(), it.get_auto_exposure_max_sensitivity()].map(|iso| iso / 100.0)
        }
    };
    let [least, most] = limits.map(|limit| finite(limit * METER_CONSTANT / attributes.get_exposure_sensitivity()));
    let (speed, scale) = (finite(attributes.get_auto_exposure_speed()), finite(attributes.get_auto_exposure_scale()));
    Some(AutoExposure { least, most, speed, scale })
}

/// For a picture that is shown with this many rows of pixels.
pub fn depth_of_field(camera: &Gd<Camera3D>, rows: f32) -> Option<DepthOfField> {
    let in_pixels = match attributes_of(camera)?.try_cast::<CameraAttributesPhysical>() {
        Ok(attributes) => physical(&attributes),
        Err(other) => practical(&other.try_cast().ok()?),
    };
    let [radius, most_radius] =
        [in_pixels.radius, in_pixels.most_radius].map(|pixels| finite(pixels / rows).clamp(0.0, 1.0));
    (in_pixels.near.or(in_pixels.far).is_some() && radius > 0.0).then_some(DepthOfField {
        radius,
        most_radius,
        ..in_pixels
    })
}

fn practical(attributes: &Gd<CameraAttributesPractical>) -> DepthOfField {
    let focus = |distance, transition: f32| Focus {
        distance: finite(distance),
        transition: (transition >= 0.0).then_some(finite(transition)),
    };
    let near = focus(attributes.get_dof_blur_near_distance(), attributes.get_dof_blur_near_transition());
    let far = focus(attributes.get_dof_blur_far_distance(), attributes.get_dof_blur_far_transition());
    let radius = attributes.get_dof_blur_amount() * RADIUS;
    DepthOfField {
        near: attributes.is_dof_blur_near_enabled().then_some(near),
        far: attributes.is_dof_blur_far_enabled().then_some(far),
        radius,
        most_radius: radius,
    }
}

/// Each side of the focus is blurred only if the depth of field ends before the camera's range does.
fn physical(attributes: &Gd<CameraAttributesPhysical>) -> DepthOfField {
    // In millimetres.
    let (focal, aperture) = (attributes.get_focal_length(), attributes.get_aperture());
    let distance = (1e3 * attributes.get_focus_distance()).max(focal + 1.0);
    let hyperfocal = focal + focal * focal / (aperture * SHARP);
    let [nearest, furthest] =
        [1.0, -1.0].map(|side| 1e-3 * hyperfocal * distance / (hyperfocal + side * (distance - focal)));
    let focus = Focus { distance: finite(1e-3 * distance), transition: None };
    DepthOfField {
        near: (nearest > attributes.get_near()).then_some(focus),
        far: (furthest > 0.0 && furthest < attributes.get_far()).then_some(focus),
        radius: focal * focal / (aperture * (distance - focal)) * RADIUS / 5.0,
        most_radius: MOST_PHYSICAL_RADIUS,
    }
}
