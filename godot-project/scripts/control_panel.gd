extends PanelContainer
## Sets the hole's mass and the film's resolution and view, and shows what a frame costs.

## In the order of FilmCamera3D's VIEW_ constants.
const VIEWS: Array[String] = [
	"Beauty", "Position", "Normal", "Albedo", "Instance", "Length", "Steps", "Redshift"
]

@export var camera: FilmCamera3D
@export var hole: FieldSource3D

@onready var _mass: HSlider = %Mass
@onready var _mass_value: Label = %MassValue
@onready var _resolution: HSlider = %Resolution
@onready var _resolution_value: Label = %ResolutionValue
@onready var _view: OptionButton = %View
@onready var _stats: Label = %Stats
@onready var _stats_timer: Timer = %StatsTimer


func _ready() -> void:
	_mass.set_value_no_signal(hole.mass)
	_mass.value_changed.connect(_set_mass)
	_set_mass(hole.mass)

	_resolution.value_changed.connect(_fit_film.unbind(1))
	get_window().size_changed.connect(_fit_film)
	_fit_film()

	for view_name in VIEWS:
		_view.add_item(view_name)
	_view.select(camera.view)
	_view.item_selected.connect(_set_view)

	_stats_timer.timeout.connect(_show_stats)


func _set_mass(mass: float) -> void:
	hole.mass = mass
	_mass_value.text = "%.3f m" % mass


func _set_view(index: int) -> void:
	camera.set(&"view", index)


func _fit_film() -> void:
	# A size of zero would mean "follow the viewport".
	var film_size := Vector2i((get_window().size * _resolution.value).round()).maxi(1)
	camera.film_size = film_size
	_resolution_value.text = "%d×%d" % [film_size.x, film_size.y]


func _show_stats() -> void:
	var stats: Dictionary = camera.get_stats()
	if not stats.has("render_ms"):
		return
	_stats.text = (
		"Render %.1f ms · snapshot %.1f ms · %s · %d threads"
		% [stats.render_ms, stats.snapshot_ms, stats.simd, stats.threads]
	)
