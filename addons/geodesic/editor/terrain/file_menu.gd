@tool
extends MenuButton
## Starts new ground, imports and exports heights, and removes tile files that nothing uses.

enum Action { NEW_GROUND, IMPORT_TERRAIN3D, EXPORT_HEIGHTS, REMOVE_UNUSED }

const Stroke := preload("stroke.gd")

const TITLES: Array[String] = [
	"New Flat Ground", "Import Terrain3D Folder...", "Export Heights...", "Remove Unused Tiles..."
]
const FORMATS: PackedStringArray = [
	"*.exr;OpenEXR", "*.tif;GeoTIFF", "*.png;16-bit PNG", "*.r16;16-bit raw", "*.r32;32-bit raw"
]
const NEW_RESOLUTION := 513

var node: Node3D


func _init() -> void:
	text = "Files"
	flat = false
	for title in TITLES:
		get_popup().add_item(title)
	about_to_popup.connect(_enable_actions)
	get_popup().id_pressed.connect(_start)


func _enable_actions() -> void:
	var terrain := node as TerrainProvider3D
	var has_ground := terrain != null and (terrain.heightmap != null or terrain.descriptor != null)
	get_popup().set_item_disabled(Action.NEW_GROUND, terrain == null or has_ground)
	get_popup().set_item_disabled(Action.IMPORT_TERRAIN3D, terrain == null)
	get_popup().set_item_disabled(Action.EXPORT_HEIGHTS, not has_ground)
	get_popup().set_item_disabled(Action.REMOVE_UNUSED, _scene_path().is_empty())


func _start(action: Action) -> void:
	match action:
		Action.NEW_GROUND:
			var recipe := HeightmapDescriptor.new()
			recipe.resolution = NEW_RESOLUTION
			recipe.world_size = NEW_RESOLUTION - 1
			recipe.max_height = 0.0
			node.descriptor = recipe
			Stroke.commit(TITLES[action], node, {descriptor = null})
		Action.IMPORT_TERRAIN3D:
			_ask_path(action, EditorFileDialog.FILE_MODE_OPEN_DIR).dir_selected.connect(_import)
		Action.EXPORT_HEIGHTS:
			var dialog := _ask_path(action, EditorFileDialog.FILE_MODE_SAVE_FILE)
			dialog.filters = FORMATS
			dialog.file_selected.connect(_export)
		Action.REMOVE_UNUSED:
			_offer_removal(TerrainProvider3D.find_unused_tiles(_scene_path()))


func _ask_path(action: Action, mode: int) -> EditorFileDialog:
	var dialog := EditorFileDialog.new()
	dialog.access = EditorFileDialog.ACCESS_FILESYSTEM
	dialog.set("file_mode", mode)
	dialog.title = TITLES[action].trim_suffix("...")
	dialog.current_dir = ProjectSettings.globalize_path("res://")
	_show(dialog)
	dialog.popup_file_dialog()
	return dialog


func _show(dialog: ConfirmationDialog) -> void:
	add_child(dialog)
	dialog.visibility_changed.connect(
		func() -> void:
			if not dialog.visible:
				dialog.queue_free()
	)


func _import(folder: String) -> void:
	var before := Stroke.edits_of(node).merged({position = node.position})
	if node.import_terrain3d(folder) == OK:
		Stroke.commit("Import Terrain3D", node, before)


func _export(path: String) -> void:
	var data: HeightmapData = node.get_heightmap_data()
	if data != null and data.save_file(path) == OK:
		var heights := data.get_height_range()
		print('Wrote "%s". Its samples run from %s to %s.' % [path, heights.x, heights.y])
		EditorInterface.get_resource_filesystem().scan()


func _offer_removal(files: PackedStringArray) -> void:
	var dialog := ConfirmationDialog.new()
	dialog.dialog_text = (
		"No saved scene or resource of this project uses %d of the tile files beside this scene."
		% files.size()
	)
	dialog.ok_button_text = "Move to Trash"
	dialog.get_ok_button().disabled = files.is_empty()
	dialog.confirmed.connect(
		func() -> void:
			for file in files:
				OS.move_to_trash(ProjectSettings.globalize_path(file))
	)
	_show(dialog)
	dialog.popup_centered()


func _scene_path() -> String:
	return EditorInterface.get_edited_scene_root().scene_file_path
