extends "res://support/comparison_case.gd"
## With no fields, the sample's five levels look through the film as they do in Forward+.

const RENDERERS = ["forward_plus"]
const SIZE = Vector2i(320, 180)
const MOST_DIFFERENCE = 4.0
const LEAST_SHADOW_MATCHED = 0.9


func test_an_interior_under_omni_and_spot_lights():
	await _check_level("hall")


func test_a_terrain_under_a_sky_in_fog():
	await _check_level("highlands")


func test_animated_gltf_characters():
	var level = await _check_level("plaza")
	var bodies = level.find_children("Body", "MeshInstance3D", true, false)
	var is_rigged = func(body): return body.skin != null and body.get_blend_shape_count() == 2
	check_share(bodies.map(is_rigged), 1.0, "of bodies with a skin and blend shapes")
	# Close up, so that a stale pose is no small part of the picture.
	level.set_shadows(false)
	film.fov = 30.0
	var before = await godot_image()
	level.freeze_at(1.4)
	var after = await godot_image()
	var difference = check_alike(after, film_image(), MOST_DIFFERENCE, "a later pose")
	check(ImageDiff.difference(before, after) > LEAST_EFFECT * difference, "the pose to matter")


func test_a_gridmap_with_csg():
	await _check_level("keep")


func test_alpha_foliage_with_sprites_and_labels():
	await _check_level("glade")


func _check_level(title):
	var level = load_sample("levels/%s.gd" % title).new()
	open_viewport(SIZE, {fov = level.FOV_DEG, transform = level.viewpoint})
	level.set_shadows(false)
	add(level, {}, screen).freeze_at(0.4)
	var by_godot = await godot_image()
	check_alike(by_godot, film_image(), MOST_DIFFERENCE, "the developed still")
	check_alike(by_godot, await live_image(), MOST_DIFFERENCE, "the live picture")
	await check_shadows(level.set_shadows, LEAST_SHADOW_MATCHED)
	return level
