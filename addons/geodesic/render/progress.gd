extends RefCounted
## The progress bar: redrawn in place on a terminal, and a line for each frame in a log.

const BAR_WIDTH := 20
## How often a run of frames that are only played is mentioned.
const TERMINAL_PERIOD_MS := 200
const LOG_PERIOD_MS := 10_000

var _is_terminal := GeodesicRenderProcess.has_terminal()
var _total: int
## The frames that are neither written nor checked, and how many of them have no file.
var _left: int
var _missing: int
var _written := 0
var _started := Time.get_ticks_msec()
## When the first file was written. The time before that is left out of the estimate.
var _first_written := 0
var _last_shown := _started
var _line_length := 0


func _init(total: int, missing: int, folder: String) -> void:
	_total = total
	_left = total
	_missing = missing
	print("Rendering %d of %d frames into %s" % [missing, total, folder])


func played(frame: int, next_wanted: int) -> void:
	if next_wanted > frame + 1 and _is_due():
		_show("playing frame %d, up to %d" % [frame, next_wanted])


func skipped(name: String) -> void:
	_left -= 1
	_missing = mini(_missing, _left)
	if _is_due():
		_show(name + " is up to date")


func wrote(file: String, was_outdated: bool) -> void:
	var name := file + " (it was out of date)" if was_outdated else file
	_left -= 1
	# If one was out of date, the rest are likely to be.
	_missing = _left if was_outdated else maxi(_missing - 1, 0)
	_written += 1
	if _written == 1:
		_first_written = Time.get_ticks_msec()
		_show(name)
	else:
		var ms_per_frame := (Time.get_ticks_msec() - _first_written) / (_written - 1.0)
		_show(
			(
				"%s, %.2f s a frame, %s left"
				% [name, ms_per_frame / 1000.0, _format_time(ms_per_frame * _missing)]
			)
		)


func close(is_complete: bool) -> void:
	if _line_length > 0:
		printraw("\n")
	if is_complete:
		var time := _format_time(Time.get_ticks_msec() - _started)
		print("Done in %s: %d written, %d already there" % [time, _written, _total - _written])


func _is_due() -> bool:
	var period := TERMINAL_PERIOD_MS if _is_terminal else LOG_PERIOD_MS
	return Time.get_ticks_msec() - _last_shown >= period


func _show(message: String) -> void:
	var done := _total - _left
	var bar := "#".repeat(floori(float(BAR_WIDTH * done) / _total)).rpad(BAR_WIDTH, "-")
	var line := "[%s] %d/%d %s" % [bar, done, _total, message]
	_last_shown = Time.get_ticks_msec()
	if _is_terminal:
		printraw("\r", line.rpad(_line_length))
		_line_length = line.length()
	else:
		print(line)


static func _format_time(milliseconds: float) -> String:
	var seconds := milliseconds / 1000.0
	return "%d:%02d:%02d" % [seconds / 3600.0, fmod(seconds / 60.0, 60.0), fmod(seconds, 60.0)]
