extends Node3D
## Checks that the addon works in a template that lacks some of the classes that it calls.
## Prints what tests/runner.gd prints.


func _ready():
	var absent = [
		"CSGShape3D",
		"GridMap",
		"Noise",
		"NavigationServer3D",
		"PhysicsServer3D",
		"CharacterBody3D",
		"Label3D"
	]
	_report("the_classes_are_missing", not absent.any(ClassDB.class_exists))

	var terrain = TerrainProvider3D.new()
	terrain.heightmap = HeightmapData.from_samples(Vector2i(2, 2), PackedFloat32Array([1, 1, 1, 1]))
	terrain.cell_size = Vector2(20, 20)
	terrain.collision_enabled = true
	add_child(terrain)
	var crowd = CharacterCrowd3D.new()
	add_child(crowd)
	crowd.positions = PackedVector3Array([Vector3(0, 3, 0)])
	var field = FieldSource3D.new()
	field.position = Vector3(0, 9, 0)
	add_child(field)
	var probe = FieldProbe3D.new()
	probe.position = Vector3(1, 9, 0)
	add_child(probe)
	var film = FilmCamera3D.new()
	film.live = false
	film.film_size = Vector2i(3, 3)
	film.view = FilmCamera3D.VIEW_POSITION
	add_child(film)
	film.look_at_from_position(Vector3(5, 3, 5), Vector3(5, 0, 4))
	for _frame in 4:
		await get_tree().physics_frame
	for _tick in 90:
		crowd.step(1.0 / 60.0)

	_report("a_crowd_lands", absf(crowd.positions[0].y - 1.0) < 0.05)
	_report("the_film_sees_the_terrain", absf(film.render_now().get_pixel(1, 1).g - 1.0) < 0.01)
	_report("a_probe_reads_its_field", probe.get_accel().x > 0.0)
	print("runner finished")
	get_tree().quit()


func _report(test, holds):
	print("ok " + test if holds else "FAIL %s: it does not hold" % test)
