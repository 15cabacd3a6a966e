extends Logger
## Collects errors and warnings, so that a test can claim those it expects and fail on the rest.

## On a busy machine Jolt may warn about its threads, which changes no result.
const BUSY_JOLT = "Jolt Physics job system exceeded"

# Messages arrive on any thread.
var _mutex = Mutex.new()
var _unclaimed = []
var _tolerates_engine = false


func _log_error(_function, file, line, code, rationale, _editor_notify, error_type, _backtraces):
	var message = {
		text = ("%s %s" % [code, rationale]).strip_edges(),
		place = "%s:%d" % [file, line],
		is_script_error = error_type == ERROR_TYPE_SCRIPT,
		is_engines = _is_engine_source(file),
	}
	_mutex.lock()
	_unclaimed.append(message)
	_mutex.unlock()


## Removes the messages that contain every fragment, and returns how many there were.
## A script error can never be claimed.
func claim(fragments):
	_mutex.lock()
	var before = _unclaimed.size()
	_unclaimed = _unclaimed.filter(func(message): return not _matches(message, fragments))
	var count = before - _unclaimed.size()
	_mutex.unlock()
	return count


## Ignores Godot's own errors and warnings until the end of the test. The addon's still count.
func tolerate_engine():
	_tolerates_engine = true


## Describes every message that was neither claimed nor tolerated, and starts afresh.
func take_unexpected():
	claim([BUSY_JOLT])
	_mutex.lock()
	var messages = _unclaimed
	_unclaimed = []
	_mutex.unlock()
	var descriptions = []
	for message in messages:
		if message.is_script_error or not (message.is_engines and _tolerates_engine):
			descriptions.append('logged "%s" at %s' % [message.text, message.place])
	_tolerates_engine = false
	return descriptions


func _matches(message, fragments):
	return not message.is_script_error and fragments.all(func(part): return part in message.text)


func _is_engine_source(file):
	# `push_error` reports the engine's file as its source, whoever calls it.
	return file.get_extension() in ["cpp", "h"] and file.get_file() != "variant_utility.cpp"
