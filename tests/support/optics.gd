extends RefCounted
## Closed forms for light in a spherically symmetric index.


## Schwarzschild's index in isotropic coordinates.
static func black_hole_index(r, mass):
	return pow(1.0 + mass / (2.0 * r), 3.0) / (1.0 - mass / (2.0 * r))


## The gradient of the logarithm of that index.
static func black_hole_accel(point, mass):
	var r = point.length()
	var q = mass / (2.0 * r)
	return -point / r * (q / r) * (3.0 / (1.0 + q) + 1.0 / (1.0 - q))


## The impact parameter n·r·sin ψ below which light falls in.
static func critical_impact(mass):
	return 3.0 * sqrt(3.0) * mass


static func photon_sphere_radius(mass):
	return mass * (1.0 + sqrt(3.0) / 2.0)


## The angle by which a ray turns toward the centre of a ball of `radius`, when a straight line
## would miss that centre by `miss`. Between `lowest` and `radius`, n·r must rise with r.
##
## Bouguer's invariant b = n·r·sin ψ gives the swept angle as 2 ∫ b dr / (r √(n²r² − b²)).
## Writing r = turning point + t² takes the singularity out of the integrand.
static func deflection(index, radius, miss, lowest):
	var impact = index.call(radius) * miss
	var below = lowest
	var turning = radius
	for _halving in 60:
		var middle = (below + turning) / 2.0
		if index.call(middle) * middle < impact:
			below = middle
		else:
			turning = middle
	var slices = 2000
	var width = sqrt(radius - turning) / slices
	var swept = 0.0
	for slice in slices:
		var t = (slice + 0.5) * width
		var r = turning + t * t
		swept += (
			4.0 * t * width * impact / (r * sqrt(pow(index.call(r) * r, 2.0) - impact * impact))
		)
	return swept + 2.0 * asin(miss / radius) - PI


## Where a ray heads that set out along -Z, on the +X side of the centre, and turned by `angle`.
static func turned(angle):
	return Vector3(-sin(angle), 0, -cos(angle))


## The rate of a clock at rest near a hole without spin.
static func lapse(r, mass):
	return (1.0 - mass / (2.0 * r)) / (1.0 + mass / (2.0 * r))


## The luminance of a black body up to a constant, with a two-lobed fit to the eye's response.
static func glow(kelvin):
	var sum = 0.0
	for nanometres in range(400, 760, 10):
		var response = 0.821 * _lobe(nanometres - 568.8, 46.9, 40.5)
		response += 0.286 * _lobe(nanometres - 530.9, 16.3, 31.1)
		sum += response / pow(nanometres, 5.0) / (exp(1.4388e7 / (nanometres * kelvin)) - 1.0)
	return sum


## The angle that a ray sweeps between an Ellis throat and `reach`. `share` is its impact parameter
## over `b`, and less than 1. It is integrated in u, where r = b/2 · eᵘ and n·r = b · cosh u.
static func ellis_sweep(share, b, reach):
	var slices = 400
	var width = log(2.0 * reach / b) / slices
	var swept = 0.0
	for slice in slices:
		swept += width * share / sqrt(pow(cosh((slice + 0.5) * width), 2.0) - share * share)
	return swept


static func _lobe(offset, width_below, width_above):
	return exp(-0.5 * pow(offset / (width_below if offset < 0.0 else width_above), 2.0))
