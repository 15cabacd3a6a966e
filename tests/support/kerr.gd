extends RefCounted
## Light and circular orbits round a hole of unit mass that spins by `a` about +Y.
##
## Light follows Hamilton's equations for H = √(Δ/A · (r²|p|² − βL²)) + ωL, where
## β = a² (Σ + 2ρ) / A and ω = 2aρ / A. A state is x, y, z and the three parts of p.

## Each step's length, as a share of the distance from the centre.
const STRIDE = 0.06
const NUDGE = 0.000001


## The Boyer-Lindquist radius ρ at a quasi-isotropic one.
static func rho(r, a):
	return r + 1.0 + (1.0 - a * a) / (4.0 * r)


static func radius(at_rho, a):
	return (at_rho - 1.0 + sqrt(at_rho * at_rho - 2.0 * at_rho + a * a)) / 2.0


## The rate α of a clock at rest.
static func lapse(point, a):
	var here = rho(point.length(), a)
	return sqrt(1.0 - 2.0 * here / (here * here + pow(a * point.normalized().y, 2.0)))


## The L/E of the shadow's edge in the equator, for light that goes right-handed about +Y.
static func shadow_edge(a):
	return 6.0 * cos(acos(-a) / 3.0) - a


## Bardeen, Press and Teukolsky's innermost stable orbit. Like those below, it is right-handed
## about +Y, so a negative `a` makes it retrograde.
static func innermost_orbit(a):
	var third = 1.0 / 3.0
	var z1 = 1.0 + pow(1.0 - a * a, third) * (pow(1.0 + a, third) + pow(1.0 - a, third))
	var z2 = sqrt(3.0 * a * a + z1 * z1)
	return 3.0 + z2 - signf(a) * sqrt((3.0 - z1) * (3.0 + z1 + 2.0 * z2))


static func orbit_rate(at_rho, a):
	return 1.0 / (pow(at_rho, 1.5) + a)


## The orbit's uᵗ.
static func orbit_dilation(at_rho, a):
	var power = pow(at_rho, 1.5)
	return (power + a) / sqrt(power * (power - 3.0 * sqrt(at_rho) + 2.0 * a))


## Page and Thorne's flux up to a constant: −Ω′ (uᵗ)² / ρ · ∫ dL / uᵗ from the innermost orbit.
static func disc_flux(at_rho, a):
	var inner = innermost_orbit(a)
	var slices = 200
	var width = (at_rho - inner) / slices
	var torque = 0.0
	for slice in slices:
		var low = inner + slice * width
		var gained = _orbit_momentum(low + width, a) - _orbit_momentum(low, a)
		torque += gained / orbit_dilation(low + width / 2.0, a)
	return pow(orbit_rate(at_rho, a) * orbit_dilation(at_rho, a), 2.0) / sqrt(at_rho) * torque


## The L/E of light that passes `point` along `direction`.
static func impact(point, direction, a):
	var state = _launch(point, direction, a)
	return (state[2] * state[3] - state[0] * state[5]) / _energy(state, a)


## The `position` and `direction` with which a ray that is known to escape reaches `reach`.
static func follow(point, direction, a, reach):
	var state = _launch(point, direction, a)
	var stride = STRIDE
	while stride > 0.00001:
		var next = _advance(state, a, stride)
		if _first_three(next).length() < reach:
			state = next
		else:
			stride /= 2.0
	var heading = _first_three(_rates(state, a)).normalized()
	return {position = _first_three(state), direction = heading}


static func _orbit_momentum(at_rho, a):
	var lever = at_rho * at_rho - 2.0 * a * sqrt(at_rho) + a * a
	return lever * orbit_rate(at_rho, a) * orbit_dilation(at_rho, a)


## r², Δ/A, β and ω.
static func _metric(x, y, z, a):
	var r2 = x * x + y * y + z * z
	var here = rho(sqrt(r2), a)
	var cos2 = y * y / r2
	var delta = here * here - 2.0 * here + a * a
	var area = pow(here * here + a * a, 2.0) - delta * a * a * (1.0 - cos2)
	var sigma = here * here + a * a * cos2
	return [r2, delta / area, a * a * (sigma + 2.0 * here) / area, 2.0 * a * here / area]


static func _energy(state, a):
	var terms = _metric(state[0], state[1], state[2], a)
	var momentum = state[2] * state[3] - state[0] * state[5]
	var square = state[3] * state[3] + state[4] * state[4] + state[5] * state[5]
	var root = sqrt(terms[1] * (terms[0] * square - terms[2] * momentum * momentum))
	return root + terms[3] * momentum


## With H = √(p·Gp) + ωL, the velocity less the drag is a unit vector of G⁻¹, which maps it to p.
static func _launch(point, direction, a):
	var terms = _metric(point.x, point.y, point.z, a)
	var around = Vector3(point.z, 0, -point.x)
	var stretch = terms[2] / (terms[0] - terms[2] * around.length_squared())
	var lower = func(v): return (v + around * stretch * around.dot(v)) / (terms[0] * terms[1])
	var drag = around * terms[3]
	var square = direction.dot(lower.call(direction))
	var cross = direction.dot(lower.call(drag))
	var speed = (cross + sqrt(cross * cross + square * (1.0 - drag.dot(lower.call(drag))))) / square
	var momentum = lower.call(direction * speed - drag)
	return [point.x, point.y, point.z, momentum.x, momentum.y, momentum.z]


static func _rates(state, a):
	var rates = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
	var nudged = state.duplicate()
	for index in 6:
		nudged[index] = state[index] + NUDGE
		var ahead = _energy(nudged, a)
		nudged[index] = state[index] - NUDGE
		var slope = (ahead - _energy(nudged, a)) / (2.0 * NUDGE)
		nudged[index] = state[index]
		rates[(index + 3) % 6] = -slope if index < 3 else slope
	return rates


static func _advance(state, a, stride):
	var rates = _rates(state, a)
	var time = stride * _first_three(state).length() / _first_three(rates).length()
	var next = _moved(state, rates, time / 6.0)
	for stage in [[0.5, 3.0], [0.5, 3.0], [1.0, 6.0]]:
		rates = _rates(_moved(state, rates, time * stage[0]), a)
		next = _moved(next, rates, time / stage[1])
	return next


static func _moved(state, rates, time):
	return range(6).map(func(index): return state[index] + rates[index] * time)


static func _first_three(numbers):
	return Vector3(numbers[0], numbers[1], numbers[2])
