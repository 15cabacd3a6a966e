@tool
extends "res://editor_case.gd"
## Handles are dragged with the mouse, from where the manual says that they are.


func test_a_field_s_handles_set_its_radii_with_undo():
	var field = await select("Lens")
	await _check_drag(field, "r_outer", Vector3(1.5, 0, 0), Vector3(2, 0, 0), 2.0)
	await _check_drag(field, "r_inner", Vector3(-0.8, 0, 0), Vector3(-1.2, 0, 0), 1.2)
	field.shape_type = FieldSource3D.SHAPE_BOX
	field.scale = Vector3(0.5, 1, 1)
	await _check_drag(field, "r_outer", Vector3(2, 0, 0), Vector3(3, 0, 0), 3.0)


func test_a_hole_s_shadow_is_a_handle_for_its_mass():
	var hole = await select("Hole")
	var shadow = Vector3.LEFT * 3.0 * sqrt(3.0)
	await _check_drag(hole, "mass", shadow * 0.1, shadow * 0.15, 0.15)


func test_a_mouth_s_handles_set_its_throat_and_reach():
	var mouth = await select("Mouth")
	await _check_drag(mouth, "throat_radius", Vector3(-0.4, 0, 0), Vector3(-0.6, 0, 0), 1.2)
	await _check_drag(mouth, "r_outer", Vector3(0.9, 0, 0), Vector3(1.1, 0, 0), 1.1)


func test_a_capsule_s_handles_set_its_size():
	for path in ["Player", "Crowd"]:
		var node = await select(path)
		await _check_drag(node, "radius", Vector3(0.4, 0.9, 0), Vector3(0.6, 0.9, 0), 0.6)
		await _check_drag(node, "height", Vector3(0, 1.8, 0), Vector3(0, 1.4, 0), 1.4)


func test_a_gas_s_handle_sets_its_radius():
	await _check_drag(await select("Gas"), "radius", Vector3(0.5, 0, 0), Vector3(0.8, 0, 0), 0.8)


func test_a_falling_body_draws_its_path_and_is_scrubbed_but_does_not_play():
	var body = await select("Hole/Faller")
	await screenshot("Faller-path")
	var lines = body.get_gizmos()[0].get_plugin().lines(body).main
	check_near(body.global_transform * lines[0], body.start_position, 0.0001, "the path's start")
	check(lines.size() > 200, "a long path")
	check_equal(body.proper_time, 0.0, "the time after some frames")
	body.proper_time = 3.0
	check(body.global_position.x > body.start_position.x + 0.3, "a move along the path")


func test_a_half_typed_formula_stays_with_a_warning():
	var gas = await select("Gas")
	gas.emission_formula = "exp(RH"
	check_equal(gas.emission_formula, "exp(RH", "the text")
	check("column" in gas.get_warnings()[0], "a warning with the place")


func test_a_drag_stops_at_the_least_value_and_can_be_cancelled():
	var field = await select("Lens")
	var place = await drag(
		field.to_global(Vector3(1.5, 0, 0)), field.to_global(Vector3.LEFT), false
	)
	check_near(field.r_outer, 0.001, 1e-6, "r_outer past the centre")
	await click(place, MOUSE_BUTTON_RIGHT, true)
	await click(place, MOUSE_BUTTON_RIGHT, false)
	await click(place, MOUSE_BUTTON_LEFT, false)
	check_equal(field.r_outer, 1.5, "r_outer after a right click")


## `from` and `to` are in the node's space.
func _check_drag(node, property, from, to, expected):
	await frames(3)
	var before = node.get(property)
	var pose = node.transform
	await drag(node.to_global(from), node.to_global(to))
	check_near(node.get(property), expected, 0.02, property + " after the drag")
	check_equal(node.transform, pose, "the transform")
	await screenshot("%s-%s" % [node.name, property])
	var manager = EditorInterface.get_editor_undo_redo()
	var history = manager.get_history_undo_redo(manager.get_object_history_id(node))
	var dragged = node.get(property)
	history.undo()
	check_equal(node.get(property), before, property + " after undo")
	history.redo()
	check_equal(node.get(property), dragged, property + " after redo")
