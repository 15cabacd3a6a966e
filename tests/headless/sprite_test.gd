extends "res://support/single_pixel_case.gd"
## Sprites show the right part of their texture, in the right place.

const QUARTERS = [[Color.RED, Color.GREEN], [Color.BLUE, Color.WHITE]]
const CLEAR = Color(1, 0, 0, 0)


func test_a_sprite_is_upright_and_can_be_flipped():
	var sprite = _add_sprite()
	check_equal(_quarters(), "RGBW", "the quarters")
	sprite.flip_h = true
	check_equal(_quarters(), "GRWB", "those flipped across")
	sprite.flip_v = true
	check_equal(_quarters(), "WBGR", "those flipped both ways")


func test_the_bounds_are_godots_for_every_axis_and_anchor():
	var sprite = _add_sprite({offset = Vector2(5, -9), hframes = 2})
	for axis in [Vector3.AXIS_X, Vector3.AXIS_Y, Vector3.AXIS_Z]:
		for centered in [true, false]:
			configure(sprite, {axis = axis, centered = centered})
			var bounds = capture().get_geometry_bounds()[0]
			await frames(1)
			check_bounds(bounds, sprite.get_aabb(), 0.001, "axis %d" % axis)


func test_a_one_sided_sprite_faces_along_its_axis():
	var sprite = _add_sprite({double_sided = false})
	for axis in [Vector3.AXIS_X, Vector3.AXIS_Y, Vector3.AXIS_Z]:
		sprite.axis = axis
		var front = Basis.IDENTITY[axis]
		var hits = func(side):
			return capture().trace_ray(side + Vector3.ONE / 9, -side).node != null
		check(hits.call(front) and not hits.call(-front), "only the front along axis %d" % axis)


func test_frames_are_cut_from_the_region():
	var sprite = _add_sprite({hframes = 2, vframes = 2})
	for frame in 4:
		sprite.frame = frame
		check_equal(_quarters(0.2), "RGBW"[frame].repeat(4), "frame %d" % frame)
	configure(sprite, {frame = 0, vframes = 1, region_enabled = true})
	configure(sprite, {region_rect = Rect2(0, 16, 32, 16), frame = 1})
	check_equal(_quarters(0.2), "WWWW", "the second frame of the lower half")


func test_an_atlas_texture_shows_its_region_inside_its_margin():
	var atlas = configure(AtlasTexture.new(), {atlas = texture_of(QUARTERS)})
	configure(atlas, {region = Rect2(16, 0, 16, 16), margin = Rect2(0, 16, 16, 16)})
	var sprite = _add_sprite({texture = atlas})
	check_equal(_quarters(), "..G.", "the quarters")
	await frames(1)
	check_bounds(capture().get_geometry_bounds()[0], sprite.get_aabb(), 0.001, "the bounds")


func test_an_animated_sprite_shows_its_current_frame():
	var sheet = SpriteFrames.new()
	for color in [Color.RED, Color.BLUE]:
		sheet.add_frame(&"default", texture_of([[color]]))
	var sprite = add(AnimatedSprite3D.new(), {sprite_frames = sheet, pixel_size = 0.125})
	check_near(seen(), RED, CLOSE, "the first frame")
	sprite.frame = 1
	check_near(seen(), BLUE, CLOSE, "the second frame")


func test_modulate_is_srgb_and_is_inherited_from_a_parent_sprite():
	var parent = add(Sprite3D.new(), {modulate = Color(1, 0.5, 1)})
	var sprite = _add_sprite({modulate = Color(0.5, 1, 1)})
	sprite.reparent(parent)
	check_near(seen(0.5, -0.5), linear(Color(0.5, 0.5, 1)), CLOSE, "the white quarter")


func test_alpha_blends_cuts_or_counts_for_nothing():
	add_wall(9.0, {position = Vector3(0, 0, -1), material_override = unshaded(Color.BLUE)})
	var sprite = _add_sprite({texture = texture_of([[Color(1, 0, 0, 0.4), CLEAR]])})
	check_near(seen(-0.5), Vector3(0.4, 0, 0.6), CLOSE, "the blend")
	check_near(depth(0.5), -1.0, 0.0001, "a ray through a clear texel")
	sprite.alpha_cut = SpriteBase3D.ALPHA_CUT_DISCARD
	check_near(seen(-0.5), BLUE, CLOSE, "a texel below the threshold")
	sprite.alpha_scissor_threshold = 0.3
	check_near(seen(-0.5), RED, CLOSE, "a texel above the threshold")
	sprite.transparent = false
	check_near(seen(0.5), RED, CLOSE, "a clear texel of an opaque sprite")


func test_a_shaded_sprite_needs_light_and_an_override_replaces_its_material():
	var sprite = _add_sprite({shaded = true})
	check_near(seen(0.5, -0.5), Vector3.ZERO, CLOSE, "the sprite in the dark")
	sprite.material_override = unshaded(Color.GREEN)
	check_near(seen(0.5, -0.5), GREEN, CLOSE, "the override")


func test_a_billboard_faces_the_film_and_keeps_its_scale():
	var sprite = _add_sprite({rotation = Vector3(0, PI / 2, 1), scale = Vector3.ONE * 3})
	check_equal(_quarters(2.5), "....", "the sprite seen from its edge")
	sprite.billboard = BaseMaterial3D.BILLBOARD_ENABLED
	check_equal(_quarters(2.5), "RGBW", "the billboard")


func test_sprites_with_nothing_to_show_are_passed_over():
	add(Sprite3D.new())
	add(AnimatedSprite3D.new())
	add(AnimatedSprite3D.new(), {sprite_frames = SpriteFrames.new()})
	_add_sprite({region_enabled = true})
	_add_sprite({pixel_size = 0.0})
	_add_sprite({offset = Vector2(NAN, 0)})
	messages.tolerate_engine()
	check_equal(capture().get_instance_paths().size(), 0, "the instance count")


## A square of side 2.
func _add_sprite(properties = {}):
	var sprite = configure(Sprite3D.new(), {texture = texture_of(QUARTERS), pixel_size = 1.0 / 16})
	return add(sprite, properties)


## The initial of the colour in each quarter, from the top left.
func _quarters(reach = 0.5):
	var initials = {RED: "R", GREEN: "G", BLUE: "B", Vector3.ONE: "W", Vector3.ZERO: "."}
	var text = ""
	for spot in [Vector2(-1, 0.9), Vector2(1, 0.9), Vector2(-1, -0.9), Vector2(1, -0.9)]:
		text += initials.get(seen(spot.x * reach, spot.y * reach).round().abs(), "?")
	return text
