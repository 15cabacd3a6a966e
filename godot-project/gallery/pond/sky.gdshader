shader_type sky;

uniform vec3 zenith : source_color = vec3(0.2, 0.45, 0.85);
uniform vec3 horizon : source_color = vec3(0.85, 0.88, 0.9);

void sky() {
	vec2 place = EYEDIR.xz / (abs(EYEDIR.y) + 0.25) * 2.2;
	float billows = sin(place.x + sin(place.y * 1.7)) * sin(place.y * 1.3 + sin(place.x * 2.1));
	billows += 0.12 * sin(place.x * 7.0) * sin(place.y * 6.0);
	COLOR = mix(horizon, zenith, sqrt(abs(EYEDIR.y)));
	COLOR = mix(COLOR, vec3(1.0), smoothstep(0.5, 0.54, billows) * 0.85);
}
