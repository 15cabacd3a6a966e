extends SceneTree
## The base script of every benchmark. runner.gd starts it with a seed and an empty scratch folder.

const MET := "[met]"
const MISSED := "[MISSED]"
const STATUS := "/proc/self/status"
const MIB := 1024.0 * 1024.0

var random := RandomNumberGenerator.new()
var scratch: String


func _initialize() -> void:
	var args := OS.get_cmdline_user_args()
	random.seed = args[0].to_int()
	scratch = args[1]
	use_disk(false)
	# The root enters the tree only after this method returns.
	await process_frame
	@warning_ignore("redundant_await")
	await _measure()
	quit()


func _measure() -> void:
	pass


func use_disk(on: bool) -> void:
	BlobCache.directory = scratch.path_join("blobs") if on else ""


func ms_since(start_usec: int) -> float:
	return (Time.get_ticks_usec() - start_usec) / 1000.0


func median(values: Array[float]) -> float:
	values.sort()
	return values[values.size() >> 1]


func print_figure(label: String, value: String) -> void:
	print("  ", label.rpad(52), value)


func print_target(label: String, value: String, goal: String, is_met: bool) -> void:
	print_figure(label, "%s%s %s" % [value.rpad(14), MET if is_met else MISSED, goal])


## Fails the run if a figure would not mean what it says.
func require(condition: bool, expectation: String) -> void:
	if not condition:
		push_error("expected " + expectation)


## One of this process's memory figures, such as VmRSS. Zero where the system does not say.
func status_bytes(key: String) -> int:
	var file := FileAccess.open(STATUS, FileAccess.READ)
	# The file claims to be empty, so it cannot be read whole.
	while file != null and not file.eof_reached():
		var line := file.get_line()
		if line.begins_with(key + ":"):
			return line.to_int() * 1024
	return 0
