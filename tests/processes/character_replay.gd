extends SceneTree
## Reads states and their ticks from the file named after `--`, and writes there what follows each.

const Playground = preload("res://support/playground_case.gd")


func _initialize():
	await process_frame
	var path = OS.get_cmdline_user_args()[0]
	var saves = FileAccess.open(path, FileAccess.READ).get_var()
	var playground = Playground.new()
	playground.name = "Test"
	root.add_child(playground)
	var replays = {}
	for start in saves:
		playground.reset_level()
		playground.build_playground(true)
		playground.add_players()
		# A terrain's state holds no heights, so its edits have to be made here too.
		for tick in start:
			playground.edit_terrain(tick)
		playground.load_all(saves[start], start)
		replays[start] = range(start, Playground.TOUR_TICKS).map(playground.play)
	FileAccess.open(path, FileAccess.WRITE).store_var(replays)
	quit()
