extends KinematicCharacterController3D
## Walks from one world to the other and back. With a first-person camera, the keys control it.

## Metres from the mouth at which it turns back.
const PATROL_DISTANCE := 6.0
## Radians a second.
const STEERING := 2.0
## Radians of the legs' cycle a metre, and how far they swing.
const STRIDE_RATE := 4.5
const SWING := 0.5

## The mouth in the world that it is in.
@export var mouth: Wormhole3D
## Metres a second.
@export var patrol_speed := 1.4
@export var controlled_speed := 3.5

var first_person_camera: Camera3D:
	set(value):
		first_person_camera = value
		_figure.visible = first_person_camera == null

var _is_leaving := false
var _stride := 0.0

@onready var eyes: Node3D = $Eyes
@onready var _figure: Node3D = $Figure
@onready var _left_hip: Node3D = $Figure/LeftHip
@onready var _right_hip: Node3D = $Figure/RightHip


func _ready() -> void:
	traversed.connect(_on_traversed)


func _physics_process(delta: float) -> void:
	# From its facing, which a wormhole turns.
	var wanted := (
		_velocity_on_patrol(delta) if first_person_camera == null else _velocity_from_input()
	)
	move_velocity = global_basis * wanted
	step(delta)
	_stride += STRIDE_RATE * wanted.length() * delta
	_left_hip.rotation.x = SWING * sin(_stride)
	_right_hip.rotation.x = -_left_hip.rotation.x


func _velocity_on_patrol(delta: float) -> Vector3:
	var to_mouth := (mouth.global_position - global_position).slide(Vector3.UP)
	_is_leaving = _is_leaving and to_mouth.length() < PATROL_DISTANCE
	if not _is_leaving:
		rotation.y = rotate_toward(rotation.y, atan2(-to_mouth.x, -to_mouth.z), STEERING * delta)
	return Vector3.FORWARD * patrol_speed


func _velocity_from_input() -> Vector3:
	rotate_y(first_person_camera.rotation.y)
	first_person_camera.rotation.y = 0.0
	if Input.is_action_just_pressed(&"jump"):
		jump()
	var stick := Input.get_vector(&"move_left", &"move_right", &"move_forward", &"move_back")
	return Vector3(stick.x, 0.0, stick.y) * controlled_speed


func _on_traversed(entrance: Wormhole3D) -> void:
	mouth = entrance.get_partner()
	_is_leaving = true
