shader_type spatial;

uniform sampler2D screen : hint_screen_texture, filter_linear;
uniform sampler2D depths : hint_depth_texture;
uniform vec3 deep_color : source_color = vec3(0.05, 0.42, 0.58);
uniform float ripples : hint_range(0.0, 1.0) = 0.5;

varying vec2 place;

vec2 slope_at(vec2 point) {
	vec2 slope = vec2(0.0);
	for (int wave = 1; wave <= 4; wave++) {
		float number = float(wave);
		vec2 along = vec2(cos(number * 2.4), sin(number * 2.4));
		slope += along * cos(dot(point, along) * (2.0 + 1.7 * number) + TIME * (1.0 + 0.4 * number));
	}
	return slope * 0.07 * ripples;
}

void vertex() {
	place = VERTEX.xz;
}

void fragment() {
	vec2 slope = slope_at(place);
	vec3 bed = vec3(SCREEN_UV * 2.0 - 1.0, texture(depths, SCREEN_UV).r);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	bed.z = bed.z * 2.0 - 1.0;
#endif
	vec4 seen = INV_PROJECTION_MATRIX * vec4(bed, 1.0);
	float thickness = max(VERTEX.z - seen.z / seen.w, 0.0);
	float clearness = exp(-0.8 * thickness);
	float foam = 1.0 - smoothstep(0.2, 0.24, thickness + slope.x);
	ALBEDO = mix(deep_color * (1.0 - clearness), vec3(1.0), foam);
	EMISSION = texture(screen, SCREEN_UV + 0.1 * slope * min(thickness, 1.0)).rgb * clearness * (1.0 - foam);
	NORMAL = normalize(mat3(VIEW_MATRIX) * vec3(-slope.x, 1.0, -slope.y));
	ROUGHNESS = 0.08;
}
