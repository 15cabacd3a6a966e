extends "res://support/character_case.gd"
## A crowd places a MultiMesh. Without a window only its `buffer` can be read back.

const STARTS = [Vector3(1, 0, 2), Vector3(-4, 0, 3), Vector3(0, 0, -6)]
const WISHES = [Vector3(2, 0, 0), Vector3(0, 0, -1), Vector3(-3, 0, 4)]


func test_each_instance_stands_at_its_members_feet_and_faces_its_way():
	var crowd = _add_walkers({multimesh = MultiMesh.new()})
	crowd.step(1.0)
	check_equal(crowd.multimesh.transform_format, MultiMesh.TRANSFORM_3D, "the format")
	_check_placed(crowd, 12)


func test_instances_are_in_the_crowd_nodes_space():
	var pose = Transform3D(random_rotation() * 1.5, random_vector(20.0))
	var crowd = _add_walkers({multimesh = MultiMesh.new(), transform = pose})
	crowd.step(1.0)
	_check_placed(crowd, 12)


func test_colours_and_custom_data_are_kept():
	var layout = {
		transform_format = MultiMesh.TRANSFORM_3D, use_colors = true, use_custom_data = true
	}
	var multimesh = configure(MultiMesh.new(), layout.merged({instance_count = 3}))
	var crowd = _add_walkers({multimesh = multimesh})
	for first in [0, 100]:
		var painted = PackedFloat32Array(range(first, first + 60))
		multimesh.buffer = painted
		crowd.step(0.5)
		for start in [12, 32, 52]:
			var extras = multimesh.buffer.slice(start, start + 8)
			check_equal(extras, painted.slice(start, start + 8), "the colour and custom data")
	_check_placed(crowd, 20)


func test_the_instances_follow_the_crowds_size_and_a_loaded_state():
	var crowd = _add_walkers({multimesh = MultiMesh.new()})
	crowd.step(1.0)
	var state = crowd.save_state()
	for count in [40, 0, 1]:
		crowd.positions = range(count).map(func(index): return Vector3.RIGHT * index)
		crowd.step(TICK)
		check_equal(crowd.multimesh.instance_count, count, "the instance count")
	crowd.load_state(state)
	_check_placed(crowd, 12)


func test_a_multimesh_that_is_taken_away_is_left_alone():
	var multimesh = MultiMesh.new()
	var crowd = _add_walkers({multimesh = multimesh})
	crowd.step(1.0)
	var placed = multimesh.buffer
	crowd.multimesh = null
	crowd.step(1.0)
	check(placed.size() == 36 and multimesh.buffer == placed, "the buffer to stay as it was")


func test_a_multimesh_that_a_script_resizes_is_put_right():
	var crowd = _add_walkers({multimesh = MultiMesh.new()})
	crowd.step(0.5)
	crowd.multimesh.instance_count = 9
	crowd.step(0.5)
	_check_placed(crowd, 12)


func _add_walkers(properties):
	var crowd = add_crowd(STARTS, properties.merged({default_ground = true, turn_speed = 20.0}))
	crowd.move_velocities = WISHES
	return crowd


## For a second's walk. An instance has `stride` floats, and begins with three rows of four.
func _check_placed(crowd, stride):
	var buffer = crowd.multimesh.buffer
	if not check_equal(buffer.size(), stride * STARTS.size(), "the buffer's size"):
		return
	for index in STARTS.size():
		var rows = buffer.slice(index * stride)
		var columns = range(4).map(func(at): return Vector3(rows[at], rows[at + 4], rows[at + 8]))
		var pose = crowd.transform * Transform3D(columns[0], columns[1], columns[2], columns[3])
		check_near(pose.origin, STARTS[index] + WISHES[index], contact_margin, "the origin")
		check_near(-pose.basis.z.normalized(), WISHES[index].normalized(), 0.001, "the facing")
		check_near(pose.basis.y.normalized(), Vector3.UP, 0.001, "the way up")
