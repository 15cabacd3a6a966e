// A capsule with a visor on its -Z side, tinted by its MultiMesh instance's colour if it has one.
shader_type spatial;

uniform vec3 color : source_color = vec3(1.0);
uniform vec3 visor : source_color = vec3(0.08, 0.12, 0.18);

varying vec3 outward;

void vertex() {
	outward = NORMAL;
}

void fragment() {
	// Placed by the normal, so that it stays on the head when the capsule crouches.
	vec3 normal = normalize(outward);
	float edge = length(vec2(max(0.7 + normal.z, 0.0) * 0.7, normal.y - 0.3));
	float is_visor = 1.0 - smoothstep(0.22, 0.24, edge);
	ALBEDO = mix(color * COLOR.rgb, visor, is_visor);
	ROUGHNESS = mix(0.55, 0.2, is_visor);
}
