shader_type spatial;
render_mode specular_disabled;

instance uniform vec3 paint : source_color = vec3(0.62, 0.6, 0.66);

void fragment() {
	ALBEDO = paint;
	ROUGHNESS = 0.4;
}

#include "toon_light.gdshaderinc"
