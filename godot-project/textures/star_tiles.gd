@tool
extends "res://textures/painted_texture.gd"
## One repeat of a star-and-cross pavement.

const TEXELS := 256
const CROSS := Color("e6d3b3")
const STAR := Color("b4593c")
const INLAY := Color("24596b")
## Half the side of the two squares that make a star whose points touch the repeat's edges.
const STAR_SIZE := 0.5 / sqrt(2.0)


func _init() -> void:
	paint(Vector2i(TEXELS, TEXELS), _color_at)


func _color_at(uv: Vector2) -> Color:
	var p := (uv - Vector2(0.5, 0.5)).abs()
	var star := minf(maxf(p.x, p.y), (p.x + p.y) / sqrt(2.0))
	var color := CROSS.lerp(INLAY, _inside(star, STAR_SIZE))
	color = color.lerp(CROSS, _inside(star, STAR_SIZE - 0.04))
	color = color.lerp(STAR, _inside(star, STAR_SIZE - 0.065))
	color = color.lerp(CROSS, _inside(star, 0.11))
	return color.lerp(INLAY, _inside(1.0 - p.x - p.y, 0.11))


## Soft over one texel, so that diagonals do not show steps from close by.
func _inside(distance: float, edge: float) -> float:
	return clampf((edge - distance) * TEXELS + 0.5, 0.0, 1.0)
