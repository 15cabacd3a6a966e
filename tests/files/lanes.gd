extends Node3D
## Eight lanes, ten pixels wide. In each, something else moves a face toward the camera from Z = 0.
## Below them are things that are only compared between runs.

var _noise = FastNoiseLite.new()
var _scripted = _face("Scripted")
var _clocked = _face("Clocked")
var _random = _face("Random")
var _skeleton = Skeleton3D.new()


func _ready():
	if get_viewport().size.x != 80:
		push_error("the window is not as wide as the project says")
	_lane(0, _scripted)
	_lane(1, _clocked)
	_animate(_lane(2, _face("Animated")))
	create_tween().tween_property(_lane(3, _face("Tweened")), "position:z", 30.0, 10.0)
	_lane(4, _body())
	var solid = _lane(5, _configure(CSGBox3D.new(), {size = Vector3(0.9, 0.9, 1.0)}))
	create_tween().tween_property(solid, "size:z", 21.0, 10.0)
	_lane(6, _random)
	_lane(7, _noisy_face())
	_add_scenery()
	_add_cameras()
	# As many games do.
	randomize()


func _process(delta):
	_scripted.position.z += delta
	_clocked.position.z = Clock.time
	_random.position.z = randf() + Clock.random_offset
	_noise.offset.x = 100.0 * Clock.time
	_skeleton.set_bone_pose_rotation(1, Quaternion(Vector3.BACK, 3.0 * Clock.time))


func _configure(object, properties):
	for key in properties:
		object[key] = properties[key]
	return object


func _face(face_name):
	var mesh = _configure(QuadMesh.new(), {size = Vector2(0.9, 0.9)})
	return _configure(MeshInstance3D.new(), {name = face_name, mesh = mesh})


func _lane(index, node):
	node.position = Vector3(index - 3.5, 2.5, 0.0)
	add_child(node)
	return node


func _animate(node):
	var animation = _configure(Animation.new(), {length = 10.0})
	animation.add_track(Animation.TYPE_VALUE)
	animation.track_set_path(0, node.name + ":position:z")
	animation.track_insert_key(0, 0.0, 0.0)
	animation.track_insert_key(0, 10.0, 20.0)
	var library = AnimationLibrary.new()
	library.add_animation("move", animation)
	var player = _configure(AnimationPlayer.new(), {autoplay = "move"})
	player.add_animation_library("", library)
	add_child(player)


func _body():
	var body = _configure(RigidBody3D.new(), {gravity_scale = 0.0, linear_velocity = Vector3.BACK})
	body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	body.add_child(_configure(CollisionShape3D.new(), {shape = SphereShape3D.new()}))
	body.add_child(_face("Face"))
	return body


## Its texture takes far longer to make than a frame takes to play.
func _noisy_face():
	var face = _face("Noisy")
	var texture = _configure(NoiseTexture2D.new(), {noise = _noise, width = 256, height = 256})
	face.material_override = _configure(StandardMaterial3D.new(), {albedo_texture = texture})
	return face


## A column whose upper half follows a bone.
func _add_limb():
	var arrays = _configure(CylinderMesh.new(), {radial_segments = 12, rings = 8}).get_mesh_arrays()
	arrays[Mesh.ARRAY_BONES] = PackedInt32Array()
	arrays[Mesh.ARRAY_WEIGHTS] = PackedFloat32Array()
	for vertex in arrays[Mesh.ARRAY_VERTEX]:
		arrays[Mesh.ARRAY_BONES].append_array([int(vertex.y > 0.0), 0, 0, 0])
		arrays[Mesh.ARRAY_WEIGHTS].append_array([1.0, 0.0, 0.0, 0.0])
	var mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	_skeleton.add_bone("Lower")
	_skeleton.add_bone("Upper")
	_skeleton.position.x = 2.0
	_skeleton.add_child(_configure(MeshInstance3D.new(), {mesh = mesh, skeleton = ^".."}))
	add_child(_skeleton)


func _add_particles():
	var motion = {spread = 180.0, initial_velocity_max = 1.5, gravity = Vector3.ZERO}
	var mesh = _configure(QuadMesh.new(), {size = Vector2(0.3, 0.3)})
	var process = _configure(ParticleProcessMaterial.new(), motion)
	for emitter in [
		_configure(CPUParticles3D.new(), motion.merged({mesh = mesh})),
		_configure(GPUParticles3D.new(), {process_material = process, draw_pass_1 = mesh}),
	]:
		add_child(_configure(emitter, {position = Vector3(-2, -0.5, 5), lifetime = 0.3}))


func _add_scenery():
	var recipe = _configure(HeightmapDescriptor.new(), {resolution = 257, world_size = 8.0})
	recipe.max_height = 2.0
	add_child(
		_configure(TerrainProvider3D.new(), {descriptor = recipe, position = Vector3(0, -3, 0)})
	)
	add_child(
		_configure(FieldSource3D.new(), {r_outer = 1.5, amp = 0.5, position = Vector3(1, -1, 5)})
	)
	add_child(_configure(DirectionalLight3D.new(), {rotation = Vector3(-0.7, 0.4, 0)}))
	_add_limb()
	_add_particles()
	var environment = _configure(Environment.new(), {background_mode = Environment.BG_COLOR})
	environment.background_color = Color(1.0, 0.0, 0.0)
	environment.tonemap_exposure = 0.5
	add_child(_configure(WorldEnvironment.new(), {environment = environment}))


## The cut comes between frames 7 and 8 at 24 a second.
func _add_cameras():
	var lens = {projection = Camera3D.PROJECTION_ORTHOGONAL, size = 6.0}
	add_child(
		_configure(Camera3D.new(), lens.merged({name = "Near", position = Vector3(0, 0, 10)}))
	)
	add_child(_configure(Camera3D.new(), lens.merged({name = "Far", position = Vector3(0, 0, 20)})))
	get_tree().create_timer(7.5 / 24.0).timeout.connect($Far.make_current)
