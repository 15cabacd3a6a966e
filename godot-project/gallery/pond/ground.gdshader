shader_type spatial;
render_mode specular_disabled;

#include "ground.gdshaderinc"

uniform vec3 sand : source_color = vec3(0.86, 0.76, 0.54);
uniform vec3 turf : source_color = vec3(0.3, 0.52, 0.2);

varying float height;

void vertex() {
	const vec2 STEP = vec2(0.1, 0.0);
	height = ground_height(VERTEX.xz);
	VERTEX.y = height;
	NORMAL = normalize(vec3(height - ground_height(VERTEX.xz + STEP), STEP.x, height - ground_height(VERTEX.xz + STEP.yx)));
}

void fragment() {
	ALBEDO = mix(sand, turf, smoothstep(0.2, 0.24, height));
}

#include "toon_light.gdshaderinc"
