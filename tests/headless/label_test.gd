extends "res://support/single_pixel_case.gd"
## A Label3D's glyphs are where Godot puts them.

const TEXT = "Light bends round a mass,\nand so\ndoes this line of text."


func test_the_glyphs_fill_the_same_box_as_godots_mesh():
	var settings = [
		{},
		{horizontal_alignment = HORIZONTAL_ALIGNMENT_LEFT, offset = Vector2(30, -70)},
		{horizontal_alignment = HORIZONTAL_ALIGNMENT_RIGHT, line_spacing = 20.0},
		{vertical_alignment = VERTICAL_ALIGNMENT_TOP, uppercase = true},
		{vertical_alignment = VERTICAL_ALIGNMENT_BOTTOM, font_size = 13, outline_size = 0},
		{autowrap_mode = TextServer.AUTOWRAP_WORD, width = 150.0},
		{autowrap_mode = TextServer.AUTOWRAP_ARBITRARY, width = 90.0, pixel_size = 0.01},
		{horizontal_alignment = HORIZONTAL_ALIGNMENT_FILL, width = 900.0},
		{text_direction = TextServer.DIRECTION_RTL},
		{alpha_cut = Label3D.ALPHA_CUT_DISCARD, outline_render_priority = -9},
		{font = _distance_field_font()},
	]
	for setting in settings:
		var label = add(Label3D.new(), setting.merged({text = TEXT}))
		var bounds = capture().get_geometry_bounds()[0]
		await frames(1)
		check_bounds(bounds, _box_of_mesh(label), label.pixel_size, str(setting))
		label.free()


func test_letters_are_drawn_over_their_outline():
	var label = _add_bar({modulate = Color.RED, outline_modulate = Color.BLUE})
	check_equal(_colours_across(), ".BRB.", "the colours across the bar")
	label.outline_render_priority = 1
	check(not "R" in _colours_across().replace("BRB", ""), "no letter outside its outline")
	label.outline_size = 0
	check_equal(_colours_across(), ".R.", "the colours with no outline")


func test_a_distance_field_font_is_drawn_with_its_outline():
	var properties = {font = _distance_field_font(), outline_size = 6}
	_add_bar(properties.merged({modulate = Color.RED, outline_modulate = Color.BLUE}))
	check_equal(_colours_across(), ".BRB.", "the colours across the bar")


func test_rays_pass_between_the_letters():
	_add_bar({text = "I   I"})
	check_empty(0.01, 0.02, "the gap")


func test_an_edit_shows_in_the_next_capture():
	var label = _add_bar({font = FontVariation.new()})
	var hashes = {capture().get_hash(): true}
	for edit in [{text = "II"}, {font_size = 40}, {modulate = Color.RED}, {outline_size = 3}]:
		configure(label, edit)
		hashes[capture().get_hash()] = true
	label.font.variation_embolden = 1.0
	hashes[capture().get_hash()] = true
	check_equal(hashes.size(), 6, "the number of different hashes")
	label.text = ""
	check_equal(capture().get_instance_paths().size(), 0, "the instances of an empty label")


func test_the_hash_does_not_depend_on_what_the_font_wrote_before():
	var hashes = []
	for earlier in ["abc", "zyx, wvu"]:
		var font = _new_font()
		add(Label3D.new(), {font = font, text = earlier}).queue_free()
		await frames(2)
		var label = add(Label3D.new(), {name = "Label", font = font, text = "a lazy cub"})
		hashes.append(capture().get_hash())
		label.free()
	check_equal(hashes[1], hashes[0], "the hash")


func test_a_probes_readings_stay_out_of_snapshots():
	add_field()
	var probe = add(FieldProbe3D.new(), {position = Vector3.ONE})
	add(Label3D.new(), {name = "Own", text = "mine"}, probe)
	await frames(3)
	check(probe.find_children("*", "Label3D", true, false).size() == 2, "the probe's own label")
	check_equal(
		SceneSnapshot.capture(probe).get_geometry_paths(), PackedStringArray(["Own"]), "all"
	)
	seen()


func test_text_that_is_too_long_is_left_out_with_an_error():
	var label = add(Label3D.new(), {name = "Epic", text = " ".repeat(70_000)})
	check_equal(capture().get_instance_paths().size(), 0, "the instance count")
	check_logged_once(["Epic", "65536 characters"])
	label.free()


func test_absurd_sizes_do_no_harm():
	messages.tolerate_engine()
	for setting in [{line_spacing = 1e30}, {line_spacing = NAN}, {font_size = 0}, {width = -INF}]:
		var label = add(Label3D.new(), setting.merged({text = TEXT}))
		check(seen().is_finite(), "a finite pixel with %s" % setting)
		label.free()


## One upright stroke at the origin.
func _add_bar(properties):
	return add(Label3D.new(), properties.merged({text = "I", font_size = 64, outline_size = 24}))


## The initial of each run of one colour along the X axis.
func _colours_across():
	configure(film, {film_size = Vector2i(64, 1), size = 0.4, position = Vector3(0, 0.01, 10)})
	film.keep_aspect = Camera3D.KEEP_WIDTH
	var image = film.render_now()
	var text = ""
	for x in image.get_width():
		var color = image.get_pixel(x, 0)
		var initial = "." if color.r + color.b < 0.5 else "R" if color.r > color.b else "B"
		text += "" if text.ends_with(initial) else initial
	return text


func _new_font():
	return configure(FontFile.new(), {data = ThemeDB.fallback_font.data})


func _distance_field_font():
	return configure(
		_new_font(), {multichannel_signed_distance_field = true, msdf_pixel_range = 16}
	)


func _box_of_mesh(label):
	var points = PackedVector3Array()
	for surface in RenderingServer.mesh_get_surface_count(label.get_base()):
		points += RenderingServer.mesh_surface_get_arrays(label.get_base(), surface)[0]
	var box = AABB(points[0], Vector3.ZERO)
	for point in points:
		box = box.expand(point)
	return box
