extends "res://still_script.gd"
## Renders a scene's film to a PNG, with no window needed.
##
##     godot --headless --path godot-project --script res://render_still.gd -- ABSOLUTE_PNG [SCENE]

const SIZE := Vector2i(1280, 720)
const SAMPLES := 8
const TEXTURE_TIMEOUT_MS := 30_000


## Returns what went wrong, or an empty string.
## The addon's classes are not named as types, so that a missing addon is reported here.
func _render(path: String) -> String:
	if not ClassDB.class_exists(&"FilmCamera3D"):
		return "the Geodesic addon is not loaded; `cargo xtask demo` builds and installs it"
	var camera := _open_scene()
	if camera == null:
		return "%s did not load, or has no FilmCamera3D" % scene_path
	if not await _wait_for_noise_textures():
		return "the noise textures were not ready after %d ms" % TEXTURE_TIMEOUT_MS

	camera.set(&"film_size", SIZE)
	camera.set(&"samples", SAMPLES)
	var linear: Image = camera.call(&"render_now")
	if linear == null or linear.is_empty():
		return "the film gave no picture; see the errors above"
	var picture: Image = camera.call(&"develop", linear)
	if picture == null:
		return "the picture could not be developed; see the errors above"
	return _save(picture, path)


## Returns the scene's film camera, or null.
func _open_scene() -> Camera3D:
	var packed := load(scene_path) as PackedScene
	if packed == null:
		return null
	var scene := packed.instantiate()
	var cameras := scene.find_children("*", "FilmCamera3D")
	for camera in cameras:
		camera.set(&"live", false)
	root.add_child(scene)
	return null if cameras.is_empty() else cameras[0]


## NoiseTexture2D fills itself in some frames after it is loaded.
func _wait_for_noise_textures() -> bool:
	var deadline := Time.get_ticks_msec() + TEXTURE_TIMEOUT_MS
	await process_frame
	for node: MeshInstance3D in root.find_children("*", "MeshInstance3D", true, false):
		for surface in node.get_surface_override_material_count():
			var material := node.get_active_material(surface) as BaseMaterial3D
			if material == null or material.albedo_texture is not NoiseTexture2D:
				continue
			while material.albedo_texture.get_image() == null:
				if Time.get_ticks_msec() > deadline:
					return false
				await process_frame
	return true
