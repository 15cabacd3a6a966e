extends KinematicCharacterController3D
## Walks where the controls point, as seen from the camera.

## Metres a second.
@export var walk_speed := 4.5
@export var crouch_speed := 2.2
@export var standing_height := 1.8
@export var crouching_height := 1.0

@onready var _body: MeshInstance3D = $Body
@onready var _capsule: CapsuleMesh = _body.mesh


func _process(delta: float) -> void:
	# Not `height`: under a low ceiling, the capsule stays crouched until there is room.
	_capsule.height = move_toward(_capsule.height, get_current_height(), 8.0 * delta)
	_body.position.y = _capsule.height / 2.0


func simulate(delta: float) -> void:
	var stick := Input.get_vector(&"move_left", &"move_right", &"move_forward", &"move_back")
	var camera_yaw := get_viewport().get_camera_3d().global_rotation.y
	var heading := Vector3(stick.x, 0.0, stick.y).rotated(Vector3.UP, camera_yaw)
	height = crouching_height if Input.is_action_pressed(&"crouch") else standing_height
	var is_crouched := minf(height, get_current_height()) < standing_height - 0.1
	move_velocity = heading * (crouch_speed if is_crouched else walk_speed)
	sprinting = Input.is_action_pressed(&"sprint") and not is_crouched
	if Input.is_action_just_pressed(&"jump"):
		jump()
	step(delta)
