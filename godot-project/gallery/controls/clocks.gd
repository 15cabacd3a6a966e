extends Label
## Where a falling body is, and the time on its own clock and on a distant one. The mass is 1 m.

@export var body: FreeFall3D


func _process(_delta: float) -> void:
	var far_time := body.get_coordinate_time()
	var lines: PackedStringArray = [
		"Radius: %.2f M" % body.get_radius(),
		"Own clock: %.1f M" % body.proper_time,
		(
			"Distant clock: "
			+ ("%.1f M" % far_time if is_finite(far_time) else "∞ (inside the horizon)")
		),
	]
	text = "\n".join(lines)
