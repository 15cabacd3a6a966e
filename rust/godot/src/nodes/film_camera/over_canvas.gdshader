// Blends a whole film over a Canvas background, from inside Godot's 3D pass.
shader_type spatial;
render_mode unshaded, fog_disabled, cull_disabled, depth_test_disabled, depth_draw_never, shadows_disabled;
#if CURRENT_RENDERER != RENDERER_COMPATIBILITY
render_mode blend_premul_alpha;
#endif

#include "albedo.gdshaderinc"

uniform sampler2D film : filter_linear, repeat_disable;
uniform float aspect = 1.0;

void vertex() {
	// The camera is orthogonal, and sees a height of 1.
	float zoom = max(VIEWPORT_SIZE.x / VIEWPORT_SIZE.y / aspect, 1.0);
	POSITION = PROJECTION_MATRIX * vec4(VERTEX.xy * vec2(aspect, 1.0) * zoom, -1.0, 1.0);
}

void fragment() {
	vec4 color = max(texture(film, UV), 0.0);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	// This renderer blends after it has encoded a colour, which must therefore be straight.
	color.a = clamp(max(max(color.r, color.g), max(color.b, color.a)), 1e-6, 1.0);
	color.rgb /= color.a;
#endif
	ALBEDO = to_albedo(color.rgb);
	ALPHA = color.a;
}
