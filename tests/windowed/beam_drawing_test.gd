extends "res://support/window_case.gd"
## Beams and probes as Godot's own renderer draws them.

const CLOSE = 0.1

var _screen
var _camera


func test_a_beam_is_drawn_along_its_curve_and_follows_changes():
	_look_down()
	var pull = {metric_model = FieldSource3D.METRIC_ATTRACT, amp = 0.5}
	var field = add_field(pull.merged({curve_type = FieldSource3D.CURVE_POLYNOMIAL}), _screen)
	var beam = _add_beam({max_length = TAU, color = Color.GREEN})
	var curved = [Vector3(sqrt(2.0), 0, -sqrt(2.0)), Vector3(0, 0, -2), Vector3(-1.9, 0, -0.6)]
	var straight = [Vector3(2, 0, -2), Vector3(2, 0, -3.5)]
	await _check_colors(curved, Color.GREEN, "the arc")
	await _check_colors(straight + [Vector3(0, 0, 2)], Color.BLACK, "off the arc")
	field.hide()
	beam.color = Color.BLUE
	await _check_colors(straight, Color.BLUE, "the line")
	await _check_colors(curved, Color.BLACK, "where the arc was")


func test_a_beam_ends_at_what_it_hits():
	_look_down()
	_add_beam({color = Color.GREEN})
	add_wall(1.0, {position = Vector3(2, 0, -2)}, _screen)
	await _check_colors([Vector3(2, 0, -1.7)], Color.GREEN, "before the wall")
	await _check_colors([Vector3(2, 0, -2.3)], Color.BLACK, "behind it")


func test_a_beam_honours_its_material_layers_and_visibility():
	_look_down()
	var beam = _add_beam({material_override = unshaded(Color.YELLOW), layers = 2})
	var spot = [Vector3(2, 0, -2)]
	await _check_colors(spot, Color.YELLOW, "the override")
	_camera.cull_mask = 1
	await _check_colors(spot, Color.BLACK, "another layer")
	beam.layers = 1
	beam.hide()
	await _check_colors(spot, Color.BLACK, "a hidden beam")
	beam.show()
	_screen.remove_child(beam)
	_screen.add_child(beam)
	await _check_colors(spot, Color.YELLOW, "a beam that came back")
	beam.free()
	await _check_colors(spot, Color.BLACK, "a freed beam")


func test_a_probes_arrow_lies_along_the_bend_whatever_its_own_pose():
	_look_down()
	var push = {position = Vector3(-3, 0, 0), r_outer = 9.0, amp = 0.2}
	var field = add_field(push.merged({curve_type = FieldSource3D.CURVE_POLYNOMIAL}), _screen)
	var probe = add(FieldProbe3D.new(), {show_readings = false, rotation = Vector3.ONE}, _screen)
	await _check_arrow(Vector2(2, 0))
	probe.color = Color.CYAN
	await _check_colors([Vector3(1.7, 0, 0)], Color.CYAN, "the arrow")
	probe.arrow_scale = 100.0
	await _check_arrow(Vector2(3, 0))
	field.position = Vector3(0, 0, 3)
	await _check_arrow(Vector2(0, -3))
	field.hide()
	await _check_arrow(Vector2.ZERO)


func test_a_probes_arrow_and_label_can_each_be_switched_off():
	_look_down()
	add_field({position = Vector3(-1, 0, 0), amp = 0.3}, _screen)
	var probe = add(FieldProbe3D.new(), {}, _screen)
	for row in [[true, false], [false, true], [false, false]]:
		configure(probe, {show_arrow = row[0], show_readings = row[1]})
		check_equal((await _drawn()).is_empty(), not true in row, "a blank view for %s" % [row])
	configure(probe, {show_arrow = true, show_readings = true, visible = false})
	check_equal(await _drawn(), [], "what a hidden probe draws")


## Shows 8 m square of the XZ plane, with +X to the right and +Z down.
func _look_down():
	_screen = add_viewport(Vector2i(160, 160))
	var settings = {projection = Camera3D.PROJECTION_ORTHOGONAL, size = 8.0}
	settings.merge({position = Vector3(0, 6, 0), rotation = Vector3(-PI / 2.0, 0, 0)})
	_camera = add(
		Camera3D.new(), settings.merged({environment = plain_environment(Color.BLACK)}), _screen
	)


func _add_beam(properties):
	var usual = {position = Vector3(2, 0, 0), thickness = 0.25}
	return add(RayBeam3D.new(), properties.merged(usual), _screen)


func _check_colors(points, expected, subject):
	var image = await screenshot(_screen)
	for point in points:
		var seen = image.get_pixelv(_camera.unproject_position(point))
		check_near(seen, expected, CLOSE, "%s at %s" % [subject, point])


## The X and Z of each pixel that is not black.
func _drawn():
	var image = await screenshot(_screen)
	var lit = Picture.pixels(image).filter(func(pixel): return image.get_pixelv(pixel).v > CLOSE)
	return lit.map(func(pixel): return (Vector2(pixel) - Vector2(79.5, 79.5)) / 20.0)


func _check_arrow(tip):
	var farthest = Vector2.ZERO
	for point in await _drawn():
		farthest = point if point.length() > farthest.length() else farthest
	check_near(farthest, tip, 0.25, "the arrow's tip")
