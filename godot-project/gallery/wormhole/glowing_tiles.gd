@tool
extends "res://textures/painted_texture.gd"
## Dark hexagons with light in their joints. One repeat is √3 times as deep as it is wide.

const TILE := Color("1a1438")
const HALO := Color("1f4f86")
const JOINT := Color("62f0ff")
const REPEAT := Vector2(1.0, sqrt(3.0))


func _init() -> void:
	paint(Vector2i(128, 224), _color_at)


func _color_at(uv: Vector2) -> Color:
	var from_middle := (uv - Vector2(0.5, 0.5)).abs() * REPEAT
	var gap := 0.5 - minf(_hexagon(from_middle), _hexagon(REPEAT / 2.0 - from_middle))
	return TILE.lerp(HALO, 0.7 * exp(-18.0 * gap)).lerp(JOINT, smoothstep(0.016, 0.006, gap))


## Half the width of the hexagon through `point`, which has no negative coordinate.
func _hexagon(point: Vector2) -> float:
	return maxf(point.x, point.dot(REPEAT / 2.0))
