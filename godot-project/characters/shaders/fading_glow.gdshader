// A sheet of light that fades with height above its mesh's bottom, with optional warning stripes.
shader_type spatial;
render_mode unshaded, cull_disabled;

uniform vec4 color : source_color;
// Of the mesh, which is centred on its origin.
uniform float height = 1.0;
uniform float stripes : hint_range(0.0, 1.0) = 0.0;

varying vec3 place;

void vertex() {
	place = VERTEX;
}

void fragment() {
	float fade = clamp(0.5 - place.y / height, 0.0, 1.0);
	float wave = abs(fract(place.x + place.y + place.z) - 0.5);
	float gap = smoothstep(0.23, 0.27, wave);
	ALBEDO = color.rgb;
	ALPHA = color.a * fade * fade * (1.0 - stripes * gap);
}
