// Shows a film: colour as it is, and the other views in false colour. The numbers are FilmCamera3D's.
shader_type canvas_item;
render_mode unshaded, blend_disabled;

uniform int view;
uniform bool is_developed;
uniform bool linear_target;
// The film's width over its height. It covers the viewport, and is cropped if their shapes differ.
uniform float aspect = 1.0;

// See `ToneTerms`.
uniform mat3 into_curve;
uniform mat3 from_curve;
uniform vec3 numerator;
uniform vec3 denominator;
uniform vec3 toe;
uniform float ceiling;

vec3 map_tones(vec3 light) {
	vec3 x = min(into_curve * clamp(light, 0.0, 65504.0), 1e9);
	vec3 above = (x * numerator.x + numerator.y) * x + numerator.z;
	vec3 below = (x * denominator.x + denominator.y) * x + denominator.z;
	vec3 power = pow(clamp(x, 1e-20, 1.0), vec3(toe.y));
	return from_curve * min(mix(above / below, power / (power + toe.z), lessThan(x, vec3(toe.x))), ceiling);
}

vec3 ramp(float t) {
	return pow(0.5 + 0.5 * cos(TAU * (0.8 * t + vec3(0.5, 0.65, 0.85))), vec3(2.2));
}

void fragment() {
	vec2 shape = vec2(SCREEN_PIXEL_SIZE.y / SCREEN_PIXEL_SIZE.x, aspect);
	vec4 film = texture(TEXTURE, 0.5 + (SCREEN_UV - 0.5) * shape / max(shape.x, shape.y));
	vec3 color = film.rgb;
	if (view == 0 && !is_developed) {
		color = map_tones(color);
	} else if (view == 1) {
		color = film.a < 0.5 ? fract(film.xyz + 0.001) : film.a < 1.5 ? 0.5 + 0.5 * film.xyz : vec3(0.0);
	} else if (view == 2) {
		color = pow(max(0.5 + 0.5 * film.xyz, 0.0), vec3(2.2));
	} else if (view == 4) {
		color = film.x < 0.0 ? vec3(0.0) : ramp(fract(film.x * 0.618034));
	} else if (view == 7) {
		// White for no shift, red at half the frequency and blue at twice.
		float octaves = clamp(log2(max(film.x, 1e-6)), -1.0, 1.0);
		vec3 hue = octaves < 0.0 ? vec3(1.0, 0.02, 0.0) : vec3(0.0, 0.08, 1.0);
		color = mix(vec3(1.0), hue, sqrt(abs(octaves))) * min(2.0 * film.x, 1.0);
	} else if (view == 8) {
		// From black through red and yellow, to white at an intensity of about 3.
		color = 1.0 - exp(-film.x * vec3(4.0, 1.2, 0.3) * vec3(1.0, min(film.x, 1.0), min(film.x, 3.0)));
	} else if (view >= 5) {
		color = ramp(log2(1.0 + film.x) / 8.0);
	}
	color = max(color, 0.0);
	if (is_developed && linear_target) {
		color = mix(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, lessThan(color, vec3(0.04045)));
	} else if (!is_developed && !linear_target) {
		color = mix(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, 12.92 * color, lessThan(color, vec3(0.0031308)));
	}
	COLOR = vec4(color, view == 0 ? film.a : 1.0);
}
