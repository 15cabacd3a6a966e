extends SceneTree
## Plays the gallery's scenes, and checks that each shows what it is there to show.
##
##     godot --headless --fixed-fps 60 --path godot-project --script res://gallery/check.gd

const Devices := preload("res://characters/check/devices.gd")

const FILM_SIZE := Vector2i(160, 90)
## Frames allowed for one trip through the wormhole.
const MAX_FRAMES := 1200

var _devices := Devices.new()
var _film: FilmCamera3D


func _initialize() -> void:
	BlobCache.directory = ""
	var checks: Array[Array] = [
		["hole", _has_a_shadow_and_a_disc_that_is_bluer_on_one_side],
		["fall", _passes_the_horizon_with_both_clocks_shown_and_sees_the_sky_from_inside],
		["orbit", _precesses_and_plunges_when_it_is_slower],
		["torus", _shows_each_of_its_gases],
		["wormhole", _shows_both_worlds],
		["wormhole", _is_flown_through_and_back],
		["wormhole", _is_paced_through_and_back],
		["wormhole", _is_walked_through_and_back],
		["portals", _let_the_crate_be_pushed_through],
		["portals", _let_the_ball_and_the_visitor_fall_for_ever],
		["bench", _brings_every_ray_to_its_detector],
		["bench", _lets_a_lens_be_dragged_away],
		["mirage", _shows_sky_on_the_road_only_while_hot],
		["island", _mirrors_its_mountain_on_dry_sand_among_its_palms],
		["forge", _shows_its_sparks_decal_and_glass_and_the_hole_in_its_mirror],
		["pond", _waves_its_grass_and_its_water],
		["formula", _follows_what_is_typed_and_names_a_mistake],
	]
	var failures := 0
	for check in checks:
		await _open(check[0])
		var is_true: bool = await check[1].call()
		var title := "the %s%s" % [check[0], check[1].get_method().replace("_", " ")]
		print("ok " if is_true else "FAIL ", title)
		failures += int(not is_true)
	print("runner finished")
	quit(0 if failures == 0 else 1)


func _open(sample: String) -> void:
	change_scene_to_file("res://gallery/%s/%s.tscn" % [sample, sample])
	await _settle()
	_film = root.get_camera_3d() as FilmCamera3D


func _settle() -> void:
	for _frame in 3:
		await process_frame


## The least and the greatest of each channel, over a small picture.
func _extremes(view: int) -> Array[Vector4]:
	_film.film_size = FILM_SIZE
	_film.set(&"view", view)
	var extremes: Array[Vector4] = [Vector4.INF, -Vector4.INF]
	for pixel in _film.render_now().get_data().to_vector4_array():
		extremes = [extremes[0].min(pixel), extremes[1].max(pixel)]
	return extremes


func _set_slider(title: String, value: float) -> void:
	current_scene.get_node("Interface/Panel/Rows/%s/Slider" % title).value = value


## Whether `traveller` reaches the other world, and then this one again. It goes forward and then
## backward by the keys if `is_steered`.
func _makes_round_trip(traveller: Node3D, is_steered: bool) -> bool:
	for control: String in ["move_forward", "move_back"]:
		var start := traveller.get_world_3d()
		var frames := 0
		_devices.hold(control, is_steered)
		while traveller.get_world_3d() == start and frames < MAX_FRAMES:
			await process_frame
			frames += 1
		await _settle()
		_devices.hold(control, false)
		if traveller.get_world_3d() == start or not _film.current:
			return false
	return traveller.get_world_3d() == root.world_3d


func _has_a_shadow_and_a_disc_that_is_bluer_on_one_side() -> bool:
	var statuses := _extremes(FilmCamera3D.VIEW_POSITION)
	return (
		statuses[0].w == SceneSnapshot.STATUS_HIT
		and statuses[1].w == SceneSnapshot.STATUS_ABSORBED
		and _extremes(FilmCamera3D.VIEW_REDSHIFT)[1].x > 1.2
	)


func _passes_the_horizon_with_both_clocks_shown_and_sees_the_sky_from_inside() -> bool:
	_film.live = false
	var body: FreeFall3D = current_scene.get_node("Hole/Body")
	var clocks: Label = current_scene.get_node("Interface/Panel/Rows/Clocks")
	var starts_right := absf(body.get_radius() - 30.0) < 0.05 and "Distant clock: 0" in clocks.text
	for _frame in 2 * MAX_FRAMES:
		if body.get_radius() > 1.5:
			await process_frame
	var sees_sky := _extremes(FilmCamera3D.VIEW_POSITION)[0].w < SceneSnapshot.STATUS_ABSORBED
	return starts_right and sees_sky and "Own clock: 181" in clocks.text and "∞" in clocks.text


func _precesses_and_plunges_when_it_is_slower() -> bool:
	_film.live = false
	var body: FreeFall3D = current_scene.get_node("Hole/Body")
	var points := body.get_path_points(1.0)
	var is_open := points[-1].length() > 1.05 * points[0].length()
	_set_slider("Speed", 0.26)
	body.proper_time = 2000.0
	return is_open and body.has_ended()


func _shows_each_of_its_gases() -> bool:
	var gases := current_scene.find_children("*", "GasVolume3D")
	var peaks: Array[float] = []
	for shown: Node in gases + [null]:
		for gas: GasVolume3D in gases:
			gas.visible = gas == shown
		peaks.append(_extremes(FilmCamera3D.VIEW_INTENSITY)[1].x)
	return peaks.pop_back() == 0.0 and peaks.size() == 3 and peaks.min() > 0.1


func _shows_both_worlds() -> bool:
	var instances := _extremes(FilmCamera3D.VIEW_INSTANCE)
	return instances[0].y == 0.0 and instances[1].y == 1.0


func _is_flown_through_and_back() -> bool:
	return await _makes_round_trip(_film, true)


func _is_paced_through_and_back() -> bool:
	return await _makes_round_trip(current_scene.get_node("Walker"), false)


func _is_walked_through_and_back() -> bool:
	var key := InputEventKey.new()
	key.physical_keycode = KEY_F
	key.pressed = true
	root.push_input(key)
	var walker := current_scene.get_node("Walker")
	return walker.is_ancestor_of(_film) and await _makes_round_trip(_film, true)


func _let_the_crate_be_pushed_through() -> bool:
	_film.live = false
	var crate: Node3D = current_scene.get_node("Crate")
	var visitor: Node3D = current_scene.get_node("Visitor")
	visitor.transform = Transform3D(Basis.IDENTITY, crate.position + Vector3(0, -0.35, 1))
	_devices.hold("move_forward", true)
	for _tick in 60:
		await physics_frame
	_devices.hold("move_forward", false)
	return visitor.position.z > 1.0 and absf(visitor.position.z - crate.position.z - 0.75) < 0.2


func _let_the_ball_and_the_visitor_fall_for_ever() -> bool:
	_film.live = false
	var ball: RigidBody3D = current_scene.get_node("Ball")
	var visitor: KinematicCharacterController3D = current_scene.get_node("Visitor")
	for _tick in 240:
		await physics_frame
	var is_ball_falling := ball.linear_velocity.y < -8.0
	ball.free()
	visitor.position = current_scene.get_node("Well").position + Vector3.UP
	for _tick in 240:
		await physics_frame
	return is_ball_falling and visitor.velocity.y == -visitor.max_fall_speed


func _brings_every_ray_to_its_detector() -> bool:
	_set_slider("Rays", 5)
	await _settle()
	var detectors := current_scene.find_children("Detector")
	var is_full := func(detector: Node) -> bool: return detector.caught == 5
	return detectors.size() == 4 and detectors.all(is_full)


func _lets_a_lens_be_dragged_away() -> bool:
	# A headless window is so small that the panel would cover the lens.
	root.size = Vector2i(1280, 720)
	var lens: Node3D = current_scene.get_node("Eaton/Lens")
	var camera := root.get_camera_3d()
	var press := InputEventMouseButton.new()
	press.button_index = MOUSE_BUTTON_LEFT
	press.pressed = true
	press.position = camera.unproject_position(lens.global_position)
	root.push_input(press)
	var drag := InputEventMouseMotion.new()
	drag.button_mask = MOUSE_BUTTON_MASK_LEFT
	drag.position = camera.unproject_position(lens.global_position + 3.0 * Vector3.FORWARD)
	root.push_input(drag)
	await _settle()
	return current_scene.get_node("Eaton/Detector").caught == 0


func _shows_sky_on_the_road_only_while_hot() -> bool:
	var aim := (Vector3(1.2, 0, -82) - _film.position).normalized()
	var hot: Dictionary = SceneSnapshot.capture(current_scene).trace_ray(_film.position, aim)
	_set_slider("Heat", 0.0)
	var cool: Dictionary = SceneSnapshot.capture(current_scene).trace_ray(_film.position, aim)
	return hot.direction.y > 0.0 and cool.node == current_scene.get_node("Road")


func _mirrors_its_mountain_on_dry_sand_among_its_palms() -> bool:
	_film.live = false
	var ground: TerrainProvider3D = current_scene.get_node("Ground")
	var aim := (Vector3(30, 0.7, 205) - _film.position).normalized()
	var hot: Dictionary = SceneSnapshot.capture(current_scene).trace_ray(_film.position, aim)
	_set_slider("Heat", 0.0)
	var cool: Dictionary = SceneSnapshot.capture(current_scene).trace_ray(_film.position, aim)
	var is_sand := ground.get_layer_weight(1, cool.position.x, cool.position.z) > 0.99
	var palms: TerrainScatter3D = ground.get_node("Palms")
	var is_whole := ground.get_warnings().is_empty() and palms.update_plants() > 300
	return hot.position.y > 2.0 and cool.node == ground and is_sand and is_whole


func _shows_its_sparks_decal_and_glass_and_the_hole_in_its_mirror() -> bool:
	_film.film_size = FILM_SIZE
	var whole := _film.render_now()
	var shows := func(path: String) -> bool:
		var node: Node3D = current_scene.get_node(path)
		node.hide()
		var is_missed := _film.render_now().get_data() != whole.get_data()
		node.show()
		return is_missed
	var in_mirror := Vector2i(Vector2(0.158, 0.395) * Vector2(FILM_SIZE))
	var is_mirrored := (
		whole.get_pixelv(in_mirror).r < 0.5 * whole.get_pixelv(in_mirror + Vector2i(0, 8)).r
	)
	return is_mirrored and ["Brazier/Sparks", "Runes", "Stand/Glass"].all(shows)


func _waves_its_grass_and_its_water() -> bool:
	_film.film_size = FILM_SIZE
	var moving: Array[bool] = []
	for strengths: Vector2 in [Vector2.ZERO, Vector2.RIGHT, Vector2.DOWN]:
		_set_slider("Wind", strengths.x)
		_set_slider("Ripples", strengths.y)
		var before := _film.render_now().get_data()
		await _settle()
		moving.append(_film.render_now().get_data() != before)
	return moving == [false, true, true]


func _follows_what_is_typed_and_names_a_mistake() -> bool:
	var editor := current_scene.get_node("Interface/Panel/Rows/Editor")
	for text: String in ["exp(POSITION.x)", "exp(x)"]:
		editor.get_node("Text").text_changed.emit(text)
	var bend: Vector3 = SceneSnapshot.capture(current_scene).accel_at(Vector3.ZERO)
	return bend.is_equal_approx(Vector3.RIGHT) and "column 5" in editor.get_node("Warnings").text
