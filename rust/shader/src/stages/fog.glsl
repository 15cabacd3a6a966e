// The stage of a fog shader.

#include "frame.glsl"
#include "samplers.glsl"

struct FogCell { vec3 world_position; vec3 object_position; vec3 uvw; vec3 size; float sdf; };
FogCell in_fog_cell;
struct Air { float density; vec3 albedo; vec3 emission; };
Air out_fog;

vec3 WORLD_POSITION, OBJECT_POSITION, UVW, SIZE, ALBEDO, EMISSION;
float SDF, DENSITY;

shader_code

void run_fog() {
	TIME = in_time;
	WORLD_POSITION = in_fog_cell.world_position;
	OBJECT_POSITION = in_fog_cell.object_position;
	UVW = in_fog_cell.uvw;
	SIZE = in_fog_cell.size;
	SDF = in_fog_cell.sdf;
#ifdef HAS_fog
	m_fog();
#endif
#ifndef USES_SDF
	DENSITY *= 1.0 - smoothstep(-0.1, 0.0, SDF);
#endif
	out_fog = Air(DENSITY, ALBEDO, EMISSION);
}
