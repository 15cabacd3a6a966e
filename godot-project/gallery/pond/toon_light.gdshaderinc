// Three flat bands of light, and a bright rim on the lit side.
void light() {
	float level = dot(NORMAL, LIGHT) * ATTENUATION;
	float bands = 0.6 * smoothstep(0.04, 0.07, level) + 0.4 * smoothstep(0.45, 0.48, level);
	float rim = smoothstep(0.7, 0.74, 1.0 - dot(NORMAL, VIEW)) * (1.0 - ROUGHNESS);
	DIFFUSE_LIGHT += LIGHT_COLOR / PI * bands * (1.0 + rim);
}
