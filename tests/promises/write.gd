extends SceneTree
## Adds to the record of what has been released. It changes nothing that is there.
##
##     godot --headless --path tests --script res://promises/write.gd [-- FOLDER]
##
## It adds the API's new lines to `api.txt`. With the name of a new folder, such as a version's, it
## also stores one of each thing that users keep, and what each must give when it is opened.

const Api = preload("api.gd")
const Keepsakes = preload("keepsakes.gd")
const LISTING = "res://promises/api.txt"


func _initialize():
	await process_frame
	var lines = Array(FileAccess.get_file_as_string(LISTING).split("\n", false))
	lines += Api.listing().filter(func(line): return line not in lines)
	lines.sort()
	FileAccess.open(LISTING, FileAccess.WRITE).store_string("\n".join(lines) + "\n")
	for name in OS.get_cmdline_user_args():
		var folder = "res://promises/" + name
		if DirAccess.make_dir_absolute(folder) != OK:
			printerr(folder + " is there already, and what was released must stay as it is.")
			quit(1)
			return
		Keepsakes.store(folder, root)
	quit()
