extends Node3D
## Checks, from inside the exported game, that each height file came along and no other original.
## Prints what tests/runner.gd prints.
##
## Each file is named in one place only, so that no way of finding it can cover for another. Hence
## the other paths here are put together at run time.

const HeightValues = preload("res://height_values.gd")
const ROOT = "res://"


func _ready():
	$Literal.heightmap = HeightmapData.load_file("res://heights/LITERAL.ASC")
	_check_heights("a_png_in_a_scene", $ByPath, HeightValues.File.BY_PATH, HeightValues.GREATEST)
	_check_heights(
		"a_png_in_a_scene_by_uid", $ByUid, HeightValues.File.BY_UID, HeightValues.GREATEST
	)
	_check_heights("an_exr_in_a_resource", $Separate, HeightValues.File.SEPARATE, 1)
	_check_heights(
		"an_r16_in_a_binary_scene", $Binary, HeightValues.File.BINARY, HeightValues.GREATEST
	)
	_check_heights("an_asc_in_a_script", $Literal, HeightValues.File.LITERAL, 1)

	var edited = [$Edited.get_height(-99, -99), $Edited.get_height(99, 99)]
	_report("an_edit_and_its_file", "" if edited == [-7.0, 16899.0] else "not %s" % [edited])
	_report("paint", "" if $Edited.get_layer_weight(2, 0, 0) > 0.9 else "it is missing")
	var streamed = $Edited/World.get_height(-1024, 2048)
	_report("a_streamer_s_files", "" if is_finite(streamed) else "they are missing")

	var magnitudes = Array($Stars.get_stars().magnitude)
	_report("a_star_catalogue", "" if magnitudes == [1.0, 2.0] else "not %s" % [magnitudes])

	var texture = load(ROOT + "heights/by_path.png")
	_report("a_height_png_is_still_a_texture", "" if texture is Texture2D else "it does not load")
	_check_absent("a_texture_s_original_is_left_out", "grass.png")
	_check_absent("an_unused_height_file_is_left_out", "heights/unused.r16")
	var has_tools = ResourceLoader.exists(ROOT + "addons/geodesic/editor/tools.gd")
	_report("the_editor_s_scripts_are_left_out", "they are there" if has_tools else "")
	_check_absent("the_project_is_out_of_reach", "project.godot")
	var settings = ProjectSettings.get_property_list().map(func(it): return it.name)
	var autoloads = settings.filter(func(it): return it.begins_with("autoload/"))
	_report("the_export_adds_no_autoload", "" if autoloads.is_empty() else str(autoloads))
	print("runner finished")
	get_tree().quit()


## `unit` is the value that stands for a height of 1.
func _check_heights(test, terrain, file, unit):
	var values = HeightValues.of(file)
	var expected = PackedFloat32Array(values.map(func(value): return float(value) / unit))
	var corner = -Vector2(HeightValues.SIZE - Vector2i.ONE) / 2.0
	var heights = PackedFloat32Array()
	for row in HeightValues.SIZE.y:
		for column in HeightValues.SIZE.x:
			heights.append(terrain.get_height(corner.x + column, corner.y + row))
	_report(test, "" if heights == expected else "expected %s, not %s" % [expected, heights])


func _check_absent(test, path):
	_report(test, path + " is there" if FileAccess.file_exists(ROOT + path) else "")


func _report(test, problem):
	print("ok " + test if problem.is_empty() else "FAIL %s: %s" % [test, problem])
