@tool
extends "res://editor_case.gd"

const EXTENSION = "res://addons/geodesic/geodesic.gdextension"
const BIN = "res://addons/geodesic/bin/"


func test_the_scene_and_the_tools_come_back_when_the_library_is_reloaded():
	scene.get_node("Hole").spin = 0.5
	scene.get_node("Player").radius = 0.3
	await select("Lens")
	await _check_alive()
	var children = _descendants()
	for _turn in 2:
		_replace_library()
		var status = GDExtensionManager.reload_extension(EXTENSION)
		check_equal(status, GDExtensionManager.LOAD_STATUS_OK, "the outcome")
		await _check_alive()
		check_equal(_descendants(), children, "the number of nodes, hidden ones too")
	check_equal(scene.get_node("Hole").spin, 0.5, "the hole's spin")
	check_equal(scene.get_node("Player").radius, 0.3, "the player's radius")
	var lens = await select("Lens")
	await drag(lens.to_global(Vector3(1.5, 0, 0)), lens.to_global(Vector3(2, 0, 0)))
	check_near(lens.r_outer, 2.0, 0.02, "r_outer after a drag")
	await screenshot("reloaded")


## With a new file, as a build or an update does.
func _replace_library():
	for file in DirAccess.get_files_at(BIN) if OS.has_feature("linux") else []:
		DirAccess.copy_absolute(BIN + file, BIN + "new")
		DirAccess.rename_absolute(BIN + "new", BIN + file)


func _check_alive():
	await frames(5)
	await until(func(): return preview().film.get_texture() != null, "a preview")
	await until(func(): return not scene.get_node("Ground").get_chunks().is_empty(), "the terrain")
	await until(func(): return scene.get_node("Beam").is_hitting(), "the beam")
	await until(func(): return scene.get_node("Probe").get_accel() != Vector3.ZERO, "a reading")
	await frames(3)


func _descendants():
	return scene.find_children("*", "", true, false).size()
