shader_type spatial;
render_mode cull_disabled, specular_disabled;

#include "ground.gdshaderinc"

uniform float wind : hint_range(0.0, 1.0) = 0.4;
uniform vec3 root_color : source_color = vec3(0.24, 0.46, 0.17);
uniform vec3 tip_color : source_color = vec3(0.66, 0.8, 0.3);

void vertex() {
	vec2 root = VERTEX.xz;
	float gust = 0.5 + 0.5 * sin(TIME * 1.9 + root.x * 0.8 + sin(root.y * 0.6));
	VERTEX.xz += vec2(0.8, 0.3) * wind * gust * UV.y * UV.y;
	VERTEX.y += ground_height(root);
}

void fragment() {
	ALBEDO = mix(root_color, tip_color, UV.y);
	// It is lit as the ground is.
	NORMAL = VIEW_MATRIX[1].xyz;
}

#include "toon_light.gdshaderinc"
