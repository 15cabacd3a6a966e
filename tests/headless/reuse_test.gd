extends "res://support/scene_case.gd"
## Live frames that are made from the last one show each change to the scene at once.

const SIZE = Vector2i(400, 225)
const PULSE = """
shader_type spatial;
render_mode unshaded;
void fragment() { ALBEDO = vec3(fract(TIME * 17.0), 0.0, 0.0); }
"""

var _film
var _box
var _hole


func test_a_scene_at_rest_takes_no_rays():
	await _open()
	await live_frames(_film, 2)
	var stats = _film.get_stats()
	check_equal([stats.rays, stats.reused_rays], [SIZE.x * SIZE.y, SIZE.x * SIZE.y], "the rays")
	_film.render_now()
	check_equal(_film.get_stats().reused_rays, 0, "a still's reused rays")


func test_a_node_that_moves_or_hides():
	await _open()
	await _check_changes(func(): _box.position.x += 0.7)
	await _check_changes(func(): _box.visible = not _box.visible)


func test_a_material_or_mesh_that_is_edited():
	await _open()
	var look = _box.material_override
	await _check_changes(func(): look.albedo_color = look.albedo_color.inverted())
	await _check_changes(func(): _box.mesh.size *= 0.8)


func test_a_shader_that_reads_the_time():
	await _open()
	var shader = configure(Shader.new(), {code = PULSE})
	_box.material_override = configure(ShaderMaterial.new(), {shader = shader})
	await _check_changes(func(): pass)


func test_an_accretion_disk_that_is_edited():
	await _open()
	var disk = add(AccretionDisk3D.new(), {}, _hole)
	_hole.rotate_x(0.5)
	await _check_changes(func(): disk.temperature *= 0.7)


func test_particles():
	await _open()
	var spray = {mesh = _box.mesh, amount = 4, initial_velocity_min = 9, initial_velocity_max = 9}
	add(CPUParticles3D.new(), spray.merged({position = Vector3(-4, 2, -8), lifetime = 100}))
	await _check_changes(func(): pass)


func _open():
	_hole = add_black_hole({position = Vector3(0, 0, -5), mass = 0.05, r_outer = 1.5})
	_box = add_box({position = Vector3(-2, 0, -8), material_override = unshaded(Color.RED)})
	_film = add_film({live = true, finish_in_frame = true, film_size = SIZE})
	await live_frames(_film, 2)


## The camera is at rest, so each frame must be the still, though it reuses most of its rays.
func _check_changes(change):
	var frames_seen = []
	var look = func(_id):
		var reused = _film.get_stats().reused_rays
		var live = _film.get_texture().get_image().get_data()
		frames_seen.append({reused = reused, live = live, still = _film.render_now().get_data()})
		change.call()
	_film.frame_rendered.connect(look)
	await live_frames(_film, 3)
	_film.frame_rendered.disconnect(look)
	check(frames_seen[-1].still != frames_seen[-2].still, "the picture to change")
	for frame in frames_seen:
		check(frame.live == frame.still, "the live frame to be the still")
	check(frames_seen[-1].reused > SIZE.x * SIZE.y / 2, "most rays to be reused")
