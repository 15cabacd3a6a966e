extends Label
## Fits a live film's resolution to the machine's speed, and shows both.

const TARGET_MS := 50.0
## Shares of the window's sides.
const SHARES := Vector2(0.3, 1.0)
## A frame time within this factor of the target changes nothing, so the picture does not flicker.
const TOLERANCE := 1.4

@export var camera: FilmCamera3D

var _share := 0.5


func _ready() -> void:
	camera.frame_rendered.connect(_adjust_resolution.unbind(1))
	_fit_film()


func _adjust_resolution() -> void:
	var render_ms: float = camera.get_stats().render_ms
	text = "%d×%d in %.0f ms" % [camera.film_size.x, camera.film_size.y, render_ms]
	var load_factor := render_ms / TARGET_MS
	if load_factor > TOLERANCE or load_factor < 1.0 / TOLERANCE:
		# Time goes as the share squared. The fourth root goes half way, which smooths out one slow frame.
		_share = clampf(_share / pow(load_factor, 0.25), SHARES.x, SHARES.y)
	_fit_film()


func _fit_film() -> void:
	# A size of zero would mean "follow the viewport".
	camera.film_size = Vector2i((get_window().size * _share).round()).maxi(1)
