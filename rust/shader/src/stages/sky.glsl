// The stage of a sky shader. Its passes of half and quarter resolution are run for each ray.

#include "frame.glsl"
#include "samplers.glsl"

struct Sun { float is_there; vec3 direction; float energy; vec3 color; float size; };
Sun in_suns[4];
vec3 in_coordinates;
bool in_is_cubemap;
vec3 out_sky;

bool AT_CUBEMAP_PASS, AT_HALF_RES_PASS, AT_QUARTER_RES_PASS;
vec3 POSITION, EYEDIR, COLOR;
vec2 SKY_COORDS;
float ALPHA;
vec4 HALF_RES_COLOR = vec4(1.0), QUARTER_RES_COLOR = vec4(1.0), FOG;
#ifdef READS_RADIANCE
m_samplerCube RADIANCE;
#endif

#define DECLARE_SUN(NAME) bool NAME##_ENABLED; vec3 NAME##_DIRECTION, NAME##_COLOR; float NAME##_ENERGY, NAME##_SIZE;
DECLARE_SUN(LIGHT0) DECLARE_SUN(LIGHT1) DECLARE_SUN(LIGHT2) DECLARE_SUN(LIGHT3)

shader_code

#define SET_SUN(NAME, sun) NAME##_ENABLED = sun.is_there != 0.0; NAME##_DIRECTION = sun.direction; \
	NAME##_COLOR = from_linear(sun.color); NAME##_ENERGY = sun.energy; NAME##_SIZE = sun.size;

vec4 run_pass(bool is_half, bool is_quarter) {
	AT_HALF_RES_PASS = is_half;
	AT_QUARTER_RES_PASS = is_quarter;
	COLOR = vec3(0.0);
	ALPHA = 1.0;
	FOG = vec4(0.0);
#ifdef HAS_sky
	m_sky();
#endif
	return vec4(COLOR, ALPHA);
}

void run_sky() {
	TIME = in_time;
	POSITION = in_camera_position;
	AT_CUBEMAP_PASS = in_is_cubemap;
	EYEDIR = in_coordinates;
	SKY_COORDS = vec2(fract(atan(EYEDIR.x, -EYEDIR.z) / TAU), atan(length(EYEDIR.xz), EYEDIR.y) / PI);
	if (in_is_cubemap) {
		SCREEN_UV = SKY_COORDS;
	} else {
		vec3 local = in_heading * in_camera_axes;
		place_on_screen(in_projection * vec4(local.xy, -max(abs(local.z), 1e-3), 1.0));
	}
	SET_SUN(LIGHT0, in_suns[0]) SET_SUN(LIGHT1, in_suns[1]) SET_SUN(LIGHT2, in_suns[2]) SET_SUN(LIGHT3, in_suns[3])
#ifdef READS_RADIANCE
	RADIANCE.slot_m_samplerCube = Slot(0, 1, ivec3(256, 256, 6), 1, 1.0, false, true);
#endif
#ifdef MODE_use_quarter_res_pass
	QUARTER_RES_COLOR = run_pass(false, true);
#endif
#ifdef MODE_use_half_res_pass
	HALF_RES_COLOR = run_pass(true, false);
#endif
	out_sky = to_linear(run_pass(false, false).rgb);
#ifndef MODE_disable_fog
	out_sky = in_is_cubemap ? out_sky : mix(out_sky, FOG.rgb, max(FOG.a, 0.0));
#endif
}
