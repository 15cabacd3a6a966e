extends "res://support/optics_case.gd"
## Tests that save scenes to a folder of their own.

var _folder = DirAccess.create_temp("geodesic-saving")


func save_scene(level, file_name):
	var scene = PackedScene.new()
	check_equal(scene.pack(level), OK, "packing")
	var path = _folder.get_current_dir().path_join(file_name)
	check_equal(ResourceSaver.save(scene, path), OK, "saving")
	return path
