extends "res://support/single_pixel_case.gd"
## Bones and blend shapes move a mesh as they do in Godot.


## Moves the first bone forward, for as long as Godot lets a modifier's work last.
class Push:
	extends SkeletonModifier3D

	var distance = 2.0

	func _process_modification_with_delta(_delta):
		var skeleton = get_skeleton()
		skeleton.set_bone_pose_position(
			0, skeleton.get_bone_pose_position(0) + Vector3.BACK * distance
		)


func test_a_vertex_follows_the_weighted_mean_of_its_bones():
	for count in [4, 8]:
		var skeleton = _add_skeleton(count)
		var weights = range(count).map(func(bone): return (bone + 1) * 2.0 / (count * (count + 1)))
		_add_skinned(skeleton, range(count), weights)
		var expected = 0.0
		for bone in count:
			skeleton.set_bone_pose_position(bone, Vector3(0, 0, bone * 0.5))
			expected += weights[bone] * bone * 0.5
		check_near(depth(), expected, 0.001, "the square with %d weights" % count)
		skeleton.free()


func test_a_child_bone_turns_with_its_parent():
	var skeleton = _add_skeleton(2)
	skeleton.position = Vector3(0, 0, 1)
	skeleton.set_bone_parent(1, 0)
	_add_skinned(skeleton, [1, 0, 0, 0], [1, 0, 0, 0])
	skeleton.set_bone_pose_position(1, Vector3(5, 0, 0))
	skeleton.set_bone_pose_rotation(0, Quaternion(Vector3.BACK, PI / 2))
	check_near(depth(0.1, 5.2), 1.0, 0.001, "the square")
	check_near(seen(0.1, 5.2, FilmCamera3D.VIEW_POSITION).z, 1.0, 0.001, "the square on the film")
	check_empty(0.1, 0.2, "its place at rest")


func test_a_skin_finds_bones_by_name_and_applies_its_bind_pose():
	var skeleton = _add_skeleton(3)
	var node = _add_skinned(skeleton, [0, 0, 0, 0], [1, 0, 0, 0])
	var skin = Skin.new()
	skin.add_named_bind("Bone2", Transform3D(Basis.IDENTITY, Vector3(0, 0, -0.5)))
	node.skin = skin
	skeleton.set_bone_pose_position(2, Vector3(0, 0, 3))
	check_near(depth(), 2.5, 0.001, "the square")
	skin.set_bind_pose(0, Transform3D.IDENTITY)
	check_near(depth(), 3.0, 0.001, "the square with an edited skin")


func test_modifiers_and_attachments_are_in_step_with_the_mesh():
	var skeleton = _add_skeleton(1)
	_add_skinned(skeleton, [0, 0, 0, 0], [1, 0, 0, 0])
	var push = add(Push.new(), {}, skeleton)
	var hand = add(BoneAttachment3D.new(), {bone_name = "Bone0"}, skeleton)
	add_wall(1.0, {position = Vector3(5, 0, 0)}, hand)
	await frames(2)
	check_near(depth(), 2.0, 0.001, "the modified square")
	check_near(depth(), 2.0, 0.001, "the same in a second capture")
	skeleton.set_bone_pose_position(0, Vector3(0, 0, 1))
	check_near(depth(5, 0.2), 3.0, 0.001, "the attachment")
	check_near(depth(), 3.0, 0.001, "the posed and modified square")
	check_equal(skeleton.get_bone_pose_position(0), Vector3(0, 0, 1), "the skeleton's own pose")
	push.active = false
	check_near(depth(), 1.0, 0.001, "the square with the modifier off")


func test_blend_shapes_are_added_or_mixed_in_as_their_mode_says():
	var node = add_mesh(_morphing([Vector3(0, 0, 3), Vector3(0, 0, -1)], Vector3(0, 0, 1)))
	node.set_blend_shape_value(0, 0.5)
	node.set_blend_shape_value(1, 0.25)
	check_near(depth(), 0.25 * 1 + 0.5 * 3 - 0.25 * 1, 0.001, "the mixed square")
	check_empty(1.5, 0.2, "the side of the mixed square")
	node.mesh.blend_shape_mode = Mesh.BLEND_SHAPE_MODE_RELATIVE
	check_near(depth(1.5, 0.2), 1 + 0.5 * 3 - 0.25 * 1, 0.001, "the summed square")


func test_nodes_that_share_a_mesh_have_poses_of_their_own():
	var mesh = _morphing([Vector3(0, 0, 4)])
	for index in 3:
		add_mesh(mesh, {position = Vector3(3 * index, 0, 0)}).set_blend_shape_value(0, index / 4.0)
	for index in 3:
		check_near(depth(3 * index), index, 0.001, "square %d" % index)


func test_animating_builds_no_more_hierarchies():
	var node = add_mesh(_morphing([Vector3(0, 0, 4)]))
	seen()
	var builds = BlobCache.get_stats().builds
	for step in 5:
		node.set_blend_shape_value(0, step / 4.0)
		check_near(seen(0.1, 0.2, FilmCamera3D.VIEW_POSITION).z, step, 0.001, "step %d" % step)
	check_equal(BlobCache.get_stats().builds, builds, "the count of builds")


func test_a_gltf_scene_loaded_at_run_time_is_textured_and_animated():
	var source = add(Node3D.new(), {name = "Figure"})
	var skeleton = _add_skeleton(1, source)
	var node = _add_skinned(skeleton, [0, 0, 0, 0], [1, 0, 0, 0])
	node.skin = skeleton.create_skin_from_rest_transforms()
	node.mesh.surface_set_material(
		0, material_of(Color.WHITE, {albedo_texture = texture_of([[Color.RED]])})
	)
	var animation = Animation.new()
	var track = animation.add_track(Animation.TYPE_POSITION_3D)
	animation.track_set_path(track, "Skeleton:Bone0")
	for time in 2:
		animation.position_track_insert_key(track, time, Vector3(0, 0, 4 * time))
	var library = AnimationLibrary.new()
	library.add_animation("step", animation)
	add(AnimationPlayer.new(), {}, source).add_animation_library("", library)

	var document = GLTFDocument.new()
	var written = GLTFState.new()
	document.append_from_scene(source, written)
	var read = GLTFState.new()
	document.append_from_buffer(document.generate_buffer(written), "", read)
	source.free()
	var player = add(document.generate_scene(read)).get_node("AnimationPlayer")
	player.play("step")
	player.seek(0.5, true)
	check_near(depth(), 2.0, 0.01, "the square halfway")
	check_near(albedo(), RED, CLOSE, "its texture")


func test_bad_bones_and_weights_do_no_harm():
	messages.tolerate_engine()
	var skeleton = _add_skeleton(1)
	for influences in [[900, 1.0], [0, NAN], [0, 0.0]]:
		var node = _add_skinned(skeleton, [influences[0], 0, 0, 0], [influences[1], 0, 0, 0])
		check_near(depth(), 0.0, 0.001, "the square with %s" % [influences])
		node.free()
	var node = _add_skinned(skeleton, [0, 0, 0, 0], [1, 0, 0, 0])
	node.skin = Skin.new()
	node.skin.add_named_bind("Nobody", Transform3D.IDENTITY)
	skeleton.set_bone_pose_position(0, Vector3(NAN, 0, 0))
	check_near(depth(), 0.0, 0.001, "the square on a bone that is NaN")
	node.free()
	add_mesh(_morphing([Vector3(0, 0, 4)])).set_blend_shape_value(0, NAN)
	check_near(depth(), 0.0, 0.001, "the square with a weight that is NaN")


func test_a_mesh_whose_skeleton_is_gone_is_at_rest():
	var skeleton = _add_skeleton(1)
	var node = _add_skinned(skeleton, [0, 0, 0, 0], [1, 0, 0, 0])
	node.reparent(self)
	node.skeleton = node.get_path_to(skeleton)
	skeleton.set_bone_pose_position(0, Vector3(0, 0, 2))
	var alone = SceneSnapshot.capture(node).trace_ray(Vector3(0.1, 0.2, 9), Vector3.FORWARD)
	check_near(alone.position.z, 2.0, 0.001, "the square captured without its skeleton")
	skeleton.free()
	check_near(depth(), 0.0, 0.001, "the square")


func _add_skeleton(count, parent = self):
	var skeleton = configure(Skeleton3D.new(), {name = "Skeleton"})
	for bone in count:
		skeleton.add_bone("Bone%d" % bone)
	return add(skeleton, {}, parent)


## A square whose corners all have these bones and weights.
func _add_skinned(skeleton, bones, weights):
	var arrays = square_arrays()
	arrays[Mesh.ARRAY_BONES] = PackedInt32Array(bones + bones + bones + bones)
	arrays[Mesh.ARRAY_WEIGHTS] = PackedFloat32Array(weights + weights + weights + weights)
	var mesh = ArrayMesh.new()
	var flags = Mesh.ARRAY_FLAG_USE_8_BONE_WEIGHTS if bones.size() == 8 else 0
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {}, flags)
	return add_mesh(mesh, {skeleton = ^".."}, skeleton)


## A square at `middle`, with a blend shape that is the square at each of `targets`.
func _morphing(targets, middle = Vector3.ZERO):
	var mesh = configure(ArrayMesh.new(), {blend_shape_mode = Mesh.BLEND_SHAPE_MODE_NORMALIZED})
	var shapes = []
	for target in targets:
		mesh.add_blend_shape("Shape%d" % shapes.size())
		shapes.append(square_arrays({Mesh.ARRAY_INDEX: null}, target))
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, square_arrays({}, middle), shapes)
	return mesh
