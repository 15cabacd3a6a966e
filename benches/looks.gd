extends SceneTree
## Measures how far the film is from Forward+ on five levels with no fields, and can save the pairs.
##
##     godot --rendering-method forward_plus --path benches --script res://looks.gd -- [FOLDER]
##
## The folder gets Godot's picture, the film's and their difference for each level, without and with
## shadows, and `looks.jpg`, which has all the pairs.

const OtherProjects := preload("res://other_projects.gd")

const RENDERERS: Array[String] = ["forward_plus"]
const LEVELS: Array[String] = ["hall", "highlands", "plaza", "keep", "glade"]
const SIZE := Vector2i(640, 360)
const THUMBNAIL := Vector2i(448, 252)
const MOST_DIFFERENCE := 4.0

var _image_diff := OtherProjects.script_at("tests/support/image_diff.gd")
var _folder := ""
var _contact_sheet := Image.create_empty(
	2 * THUMBNAIL.x, LEVELS.size() * THUMBNAIL.y, false, Image.FORMAT_RGB8
)


func _initialize() -> void:
	var args := OS.get_cmdline_user_args()
	var problem := ""
	_folder = "".join(args)
	if args.size() > 1 or (args.size() == 1 and not _folder.is_absolute_path()):
		problem = "expected at most one argument, an absolute folder, but got %s" % args
	elif args.size() == 1 and DirAccess.make_dir_recursive_absolute(_folder) != OK:
		problem = "cannot create " + _folder
	elif (
		DisplayServer.get_name() == "headless"
		or RenderingServer.get_current_rendering_method() != RENDERERS[0]
	):
		problem = "this needs a window and Forward+; run `cargo xtask bench looks`"
	if not problem.is_empty():
		printerr("looks.gd: ", problem)
		quit(2)
		return
	BlobCache.directory = ""
	await process_frame
	print("Mean difference of the worst channel, of 255, at %d×%d" % [SIZE.x, SIZE.y])
	print("  level       shadows off  shadows on  in shadow  outlines matched")
	for title in LEVELS:
		await _compare(title)
	if not _folder.is_empty():
		_contact_sheet.save_jpg(_folder.path_join("looks.jpg"), 0.8)
	quit()


func _compare(title: String) -> void:
	var viewport := SubViewport.new()
	viewport.size = SIZE
	viewport.own_world_3d = true
	var level := OtherProjects.level(title)
	var film := FilmCamera3D.new()
	film.live = false
	film.fov = level.FOV_DEG
	film.transform = level.viewpoint
	viewport.add_child(film)
	viewport.add_child(level)
	root.add_child(viewport)
	level.freeze_at(0.4)
	var by_godot: Array[Image] = []
	var by_film: Array[Image] = []
	for are_on: bool in [false, true]:
		level.set_shadows(are_on)
		# A sky's light and CSG meshes come a frame late.
		for _frame in 3:
			viewport.render_target_update_mode = SubViewport.UPDATE_ONCE
			await RenderingServer.frame_post_draw
		by_godot.append(viewport.get_texture().get_image())
		by_film.append(film.develop(film.render_now()))
	viewport.free()
	_report(title, by_godot, by_film)
	if not _folder.is_empty():
		_save(title, by_godot, by_film)


func _report(title: String, by_godot: Array[Image], by_film: Array[Image]) -> void:
	var off: float = _image_diff.difference(by_godot[0], by_film[0])
	var on: float = _image_diff.difference(by_godot[1], by_film[1])
	var shadows: Dictionary = _image_diff.shadows(by_godot, by_film)
	var verdict := "[met]" if off <= MOST_DIFFERENCE else "[MISSED]"
	var figures := [title, off, on, 100.0 * shadows.covered, 100.0 * shadows.matched, verdict]
	print("  %-10s%13.2f%12.2f%10.1f%%%17.1f%%  %s" % figures, " at most %d" % MOST_DIFFERENCE)


func _save(title: String, by_godot: Array[Image], by_film: Array[Image]) -> void:
	for i in 2:
		var strip: Image = _image_diff.with_difference(by_godot[i], by_film[i])
		strip.save_png(_folder.path_join("%s-%s.png" % [title, ["off", "on"][i]]))
	var pair: Image = _image_diff.side_by_side([by_godot[1], by_film[1]])
	pair.resize(2 * THUMBNAIL.x, THUMBNAIL.y, Image.INTERPOLATE_LANCZOS)
	_contact_sheet.blit_rect(
		pair, pair.get_used_rect(), Vector2i(0, LEVELS.find(title) * THUMBNAIL.y)
	)
