// Grass that turns to rock on steep slopes, round a paved court at the world's origin.
shader_type spatial;

#include "masonry.gdshaderinc"

uniform sampler2D patches : repeat_enable, filter_linear_mipmap;
uniform vec3 lush : source_color = vec3(0.27, 0.45, 0.2);
uniform vec3 dry : source_color = vec3(0.52, 0.6, 0.27);
uniform vec3 rock : source_color = vec3(0.5, 0.47, 0.4);
uniform vec3 paving : source_color = vec3(0.68, 0.66, 0.61);
uniform float court_radius = 15.0;

varying vec3 place;
varying float upness;

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	upness = normalize(MODEL_NORMAL_MATRIX * NORMAL).y;
}

void fragment() {
	float growth = 0.7 * texture(patches, place.xz / 110.0).r + 0.3 * texture(patches, place.xz / 9.0).r;
	vec3 land = mix(rock, mix(lush, dry, smoothstep(0.25, 0.8, growth)), smoothstep(0.72, 0.84, upness));
	float inside = court_radius - length(place.xz);
	float pixel = fwidth(inside);
	float tone = mix(0.72, masonry(place.xz / 1.5), smoothstep(-pixel, pixel, inside - 0.5));
	ALBEDO = mix(land, paving * tone, smoothstep(-pixel, pixel, inside));
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
