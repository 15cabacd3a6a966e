extends CanvasLayer
## The list of samples. It is an autoload, so it can be opened over any of them.

## The title, scene and subject of each.
const SAMPLES: Array[Array] = [
	["Courtyard", "res://main.tscn", "A black hole among ordinary meshes"],
	["Spinning hole", "res://gallery/hole/hole.tscn", "An accretion disc against the stars"],
	["Fall", "res://gallery/fall/fall.tscn", "Through the horizon, with two clocks"],
	["Orbit", "res://gallery/orbit/orbit.tscn", "An orbit that precesses, or plunges"],
	["Torus", "res://gallery/torus/torus.tscn", "Glowing gas, a jet and a hot spot"],
	["Wormhole", "res://gallery/wormhole/wormhole.tscn", "Fly or walk between two worlds"],
	["Portals", "res://gallery/portals/portals.tscn", "Doors, a crate and an endless fall"],
	["Optical bench", "res://gallery/bench/bench.tscn", "Lenses, beams and a probe"],
	["Mirage", "res://gallery/mirage/mirage.tscn", "Hot air over a desert road"],
	["Forge", "res://gallery/forge/forge.tscn", "Sparks, decals, fog, glass and a mirror"],
	["Pond", "res://gallery/pond/pond.tscn", "Water, grass and toon shaders round a black hole"],
	["Formula", "res://gallery/formula/formula.tscn", "Type a lens, and look through it"],
	["Levels", "res://levels/levels.tscn", "A lens in five game levels, whole or hybrid"],
	["Island", "res://gallery/island/island.tscn", "Sculpted, painted and planted, with a mirage"],
	["Terrain", "res://terrain/terrain.tscn", "Heightmaps and the blob cache"],
	["Crater", "res://terrain/crater.tscn", "Terrain from a height file"],
	["Characters", "res://characters/characters.tscn", "A level, a crowd, and rewinding time"],
]

@onready var _opener: Button = %Opener
@onready var _list: Control = %List
@onready var _entries: GridContainer = %Entries


func _ready() -> void:
	_opener.toggled.connect(_show_list)
	for sample in SAMPLES:
		var button := Button.new()
		button.text = sample[0]
		button.alignment = HORIZONTAL_ALIGNMENT_LEFT
		button.pressed.connect(_open.bind(sample[1]))
		_entries.add_child(button)
		var subject := Label.new()
		subject.text = sample[2]
		subject.modulate.a = 0.7
		_entries.add_child(subject)
	if "--tour" in OS.get_cmdline_user_args():
		add_child(load("res://menu/tour.gd").new())


func _input(event: InputEvent) -> void:
	if (
		event.is_action_pressed(&"menu")
		or (_list.visible and event.is_action_pressed(&"ui_cancel"))
	):
		_opener.button_pressed = not _opener.button_pressed
		get_viewport().set_input_as_handled()


func _show_list(is_open: bool) -> void:
	_list.visible = is_open
	if is_open:
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
		(_entries.get_child(0) as Button).grab_focus()


func _open(scene: String) -> void:
	_opener.button_pressed = false
	get_tree().change_scene_to_file(scene)
