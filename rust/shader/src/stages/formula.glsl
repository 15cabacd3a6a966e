// A formula: one expression of a position and the time.

#include "functions.glsl"

vec3 in_coordinates, POSITION;
float in_time, TIME, out_formula;
#ifdef IS_GAS
float in_rho, in_theta, in_phi, in_mass, RHO, THETA, PHI, MASS;
#endif
#ifdef IS_LIGHT
float in_frequency, FREQUENCY;
#endif

void run_formula() {
	POSITION = in_coordinates;
	TIME = in_time;
#ifdef IS_GAS
	RHO = in_rho;
	THETA = in_theta;
	PHI = in_phi;
	MASS = in_mass;
#endif
#ifdef IS_LIGHT
	FREQUENCY = in_frequency;
#endif
	out_formula = (shader_code);
}
