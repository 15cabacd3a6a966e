// A formula: one expression of a position and the time.

#include "functions.glsl"

vec3 in_coordinates, POSITION;
float in_time, TIME, out_formula;

void run_formula() {
	POSITION = in_coordinates;
	TIME = in_time;
	out_formula = (shader_code);
}
