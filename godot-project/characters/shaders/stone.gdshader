// Rows of stone laid out in world space, for shapes that have no usable UVs.
shader_type spatial;

#include "masonry.gdshaderinc"

uniform vec3 walls : source_color = vec3(0.8, 0.6, 0.44);
uniform vec3 floors : source_color = vec3(0.8, 0.71, 0.57);

varying vec3 place;
varying vec3 facing;

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	facing = abs(MODEL_NORMAL_MATRIX * NORMAL);
}

void fragment() {
	bool is_floor = facing.y > 0.7;
	vec2 on_wall = vec2(facing.x > facing.z ? place.z : place.x, 2.0 * place.y);
	ALBEDO = (is_floor ? floors : walls) * masonry(is_floor ? place.xz : on_wall);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
