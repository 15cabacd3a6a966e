extends "res://support/single_pixel_case.gd"
## Mirrors and glass send rays on by the laws of optics.

const MIRROR = {metallic = 1.0, roughness = 0.0}
const GLASS = {refraction_enabled = true, roughness = 0.0, metallic_specular = 0.0}


func test_a_mirror_shows_the_scene_only_where_ssr_is_on():
	_add_mirror(Vector3.ZERO, PI / 4.0)
	_add_target(Vector3(5, 0.2, -0.1), Color.GREEN)
	check_near(seen(), Vector3.ZERO, CLOSE, "the mirror with no SSR")
	_use_ssr()
	check_near(seen(), GREEN, 0.05, "the mirror")


func test_a_reflected_ray_bends_as_a_traced_ray_does():
	_use_ssr()
	var mirror = _add_mirror(Vector3.ZERO, PI / 4.0)
	add_black_hole({mass = 0.1, r_outer = 2.5, position = Vector3(4, 1.2, -0.1)})
	var wall = add_wall(20.0, {position = Vector3(9, 0, 0), rotation = Vector3(0, -PI / 2.0, 0)})
	mirror.hide()
	var end = capture().trace_ray(Vector3(0.1, 0.2, -0.1), Vector3.RIGHT).position
	check(end.y > 1.5, "the hole to bend the ray, which ends at %s" % end)
	wall.free()
	mirror.show()
	_add_target(end, Color.GREEN)
	_add_target(Vector3(9, 0.2, -0.1), Color.RED)
	check_near(seen(), GREEN, 0.05, "what the mirror shows")


func test_mirrors_that_face_each_other_end():
	_use_ssr()
	film.environment.ambient_light_color = Color.WHITE
	_add_mirror(Vector3.ZERO, 0.0)
	_add_mirror(Vector3(0, 0, 11), PI)
	check(seen().is_finite(), "a finite colour")
	check(film.get_stats().rays < 40, "few rays, not %d" % film.get_stats().rays)


func test_a_slab_shifts_a_ray_by_snell_s_law():
	var thickness = 3.0
	var angle = 0.8
	var slab = add_box({scale = Vector3(12, 4, thickness), rotation = Vector3(0, angle, 0)})
	var target = _add_target(Vector3.ZERO, Color.GREEN, 0.06)
	for index in [1.2, 1.5, 2.4]:
		slab.material_override = _glass({refraction_scale = (index - 1.0) / 10.0})
		var inside = asin(sin(angle) / index)
		var shift = thickness * sin(angle - inside) / cos(inside)
		target.position = Vector3(0.1 - shift, 0.2, -9)
		var color = seen()
		check(
			color.y > 0.5 and color.x < CLOSE, "the target at an index of %s: %s" % [index, color]
		)


func test_a_ray_is_totally_reflected_inside_a_prism():
	var prism = configure(PrismMesh.new(), {size = Vector3(4, 2, 2)})
	add_mesh(prism, {rotation = Vector3(-PI / 2.0, 0, 0), material_override = _glass()})
	_add_target(Vector3(-1, 0.2, 5), Color.GREEN)
	check(seen(1.0).y > 0.8, "the ray to come back, not %s" % seen(1.0))


func test_a_pane_does_not_bend_a_ray_and_tints_it_by_its_alpha():
	var tinted = configure(_glass(), {albedo_color = Color(1, 0, 0, 0.25)})
	tinted.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	add_wall(4.0, {rotation = Vector3(0, 0.7, 0), material_override = tinted})
	_add_target(Vector3(0.1, 0.2, -9), Color.GREEN, 0.06)
	check_near(seen(), 0.25 * RED + 0.75 * GREEN, 0.08, "the colour")


func test_any_index_leaves_the_picture_finite():
	var ball = add_mesh(SphereMesh.new())
	film.environment.background_color = Color.WHITE
	for scale in [NAN, INF, -INF, -1.0, 0.0, 1e30]:
		ball.material_override = _glass({refraction_scale = scale})
		check(seen().is_finite(), "a finite colour at a scale of %s" % scale)


## Godot warns unless the renderer is Forward+.
func _use_ssr():
	messages.tolerate_engine()
	film.environment.ssr_enabled = true


func _glass(more = {}):
	var clear = GLASS.merged({transparency = BaseMaterial3D.TRANSPARENCY_ALPHA})
	return material_of(Color(1, 1, 1, 0), clear.merged(more))


func _add_mirror(place, angle):
	var look = material_of(Color.WHITE, MIRROR)
	return add_wall(
		2.0, {position = place, rotation = Vector3(0, angle, 0), material_override = look}
	)


func _add_target(place, color, side = 0.3):
	return add_box(
		{position = place, scale = Vector3.ONE * side, material_override = unshaded(color)}
	)
