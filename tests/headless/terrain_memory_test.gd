extends "res://support/process_case.gd"
## Running out of memory is an error, and the game goes on.

const LIMIT = 2 << 30
const WORKS = [
	"recipe", "file", "samples", "edit", "copy", "faces", "walkability", "collider", "chunks"
]


func test_each_kind_of_build_gives_one_error_and_changes_nothing():
	if OS.get_name() != "Linux":
		skip("the address space is limited with a Linux shell")
		return
	var options = godot_options("res://processes/terrain_without_memory.gd", [temp_path(""), LIMIT])
	# Each thread would otherwise reserve address space of its own, and a build might fit in that.
	var lines = ["export MALLOC_ARENA_MAX=1", "ulimit -v %d" % (LIMIT >> 10), 'exec "$@"']
	var limiter = write_file("limit.sh", "\n".join(lines))
	var chunks = []
	var status = OS.execute("sh", [limiter, OS.get_executable_path()] + options, chunks, true)
	var output = "".join(chunks)
	check_equal(status, 0, "the exit status after: " + output)
	for work in WORKS:
		var errors = output.get_slice("done %s true" % work, 0).rsplit("done ", true, 1)[-1]
		check("done %s true" % work in output, work + " to change nothing")
		check_equal(errors.count("not enough memory"), 1, "the errors of " + work)
	check("done afterwards true" in output, "the heights to be whole afterwards")
