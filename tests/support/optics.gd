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
