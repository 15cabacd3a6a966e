extends RefCounted
## Rays with known results. Masses and throat radii are 1. Results come back as 32-bit
## vectors, so no error below about 1e-7 can be seen.

const FieldFactory := preload("res://optics/field_factory.gd")

const RAYS := 16
const RADIUS := 4.0
## So far that the bend beyond it is lost in rounding.
const FAR := 1e7
const QUADRATURE_STEPS := 2000

var _parent: Node
var _snapshot: SceneSnapshot


func _init(parent: Node) -> void:
	_parent = parent


## By description. Angles are in radians, and lengths are shares of the field's radius or the mass.
func errors() -> Dictionary[String, float]:
	var repel := FieldFactory.field(FieldSource3D.METRIC_REPEL, RADIUS)
	var attract := FieldFactory.field(FieldSource3D.METRIC_ATTRACT, RADIUS)
	var luneburg := FieldFactory.field(FieldSource3D.METRIC_LUNEBURG, RADIUS)
	var fisheye := FieldFactory.field(FieldSource3D.METRIC_FISHEYE, RADIUS)
	var eaton := FieldFactory.field(FieldSource3D.METRIC_EATON, RADIUS)
	var rod := FieldFactory.field(FieldSource3D.METRIC_ROD, RADIUS, PI / (4.0 * RADIUS))
	var mirage := FieldFactory.field(FieldSource3D.METRIC_MIRAGE, 20.0)
	var sampled := FieldFactory.sampled(RADIUS, 64, _bump)
	var haze := FieldFactory.turbulence(RADIUS, 1.0, 0.002)
	var disc := FieldFactory.hole(0.9, FAR)
	disc.add_child(AccretionDisk3D.new())
	return {
		"Repel: n·r·sin ψ is kept": _worst(repel, _bouguer.bind(_linear_index.bind(repel.amp))),
		"Attract: n·r·sin ψ is kept":
		_worst(attract, _bouguer.bind(_linear_index.bind(-attract.amp))),
		"Luneburg: the focus on the far rim": _worst(luneburg, _parallel_focus),
		"Fish-eye: the opposite point of the rim": _worst(fisheye, _rim_focus),
		"Eaton: a half turn": _worst(eaton, _half_turn),
		"Rod: the focus after π / (2·amp)": _worst(FieldFactory.boxed(rod), _parallel_focus),
		"Mirage: Snell's law": _worst(FieldFactory.boxed(mirage), _snell.bind(mirage.amp)),
		"Sampled, a bump in 64³: n·r·sin ψ is kept": _worst(sampled, _bouguer.bind(_bump)),
		"Turbulence: a reversed ray retraces": _worst(haze, _retrace),
		"Ellis: the bend 2K(b/B) − π": _worst(_mouths(Wormhole3D.CHART_ELLIS), _ellis),
		"Portal: the direction is kept": _worst(_mouths(Wormhole3D.CHART_PORTAL), _portal),
		"Black hole: Darwin's bend": _worst(FieldFactory.hole(0.0, FAR), _darwin),
		"Kerr 0.9: the shadow's two edges": _shadow_error(0.9),
		"Kerr 0.998: the shadow's two edges": _shadow_error(0.998),
		"Disc: the redshift of circular orbits": _worst(disc, _orbit_shift.bind(disc.spin)),
	}


## `error_at` takes a number between 0 and 1 that picks a ray.
func _worst(fields: Node3D, error_at: Callable) -> float:
	_capture(fields)
	var worst := 0.0
	for i in RAYS:
		var error: float = error_at.call((i + 0.5) / RAYS)
		worst = maxf(worst, INF if is_nan(error) else error)
	fields.free()
	return worst


func _capture(fields: Node3D) -> void:
	_parent.add_child(fields)
	_snapshot = SceneSnapshot.capture(fields)


## Its position and direction are NaN unless it escapes.
func _escape(origin: Vector3, direction: Vector3) -> Dictionary:
	var ray: Dictionary = _snapshot.trace_ray(origin, direction)
	if ray.status != SceneSnapshot.STATUS_ESCAPED:
		ray.position = Vector3.ONE * NAN
		ray.direction = Vector3.ONE * NAN
	return ray


func _along_axis(share: float) -> Dictionary:
	return _escape(Vector3(0.9 * RADIUS * share, 0, 2.0 * RADIUS), Vector3.FORWARD)


## The error of a ray that starts at its closest approach, and so has half of `bend` left.
func _bend_error(closest: float, bend: float) -> float:
	var ray := _escape(Vector3(closest, 0, 0), Vector3.FORWARD)
	return 2.0 * Vector3.FORWARD.rotated(Vector3.UP, bend / 2.0).distance_to(ray.direction)


## The index whose gradient is the default curve's bend.
func _linear_index(point: Vector3, amp: float) -> float:
	return exp(amp * (point.length() - point.length_squared() / (2.0 * RADIUS)))


func _bump(point: Vector3) -> float:
	return 1.0 + 0.3 * exp(-8.0 * point.length_squared() / (RADIUS * RADIUS))


func _bouguer(share: float, index_at: Callable) -> float:
	var start := Vector3(0.9 * RADIUS * share, 0, 0)
	var ray := _escape(start, Vector3.FORWARD)
	var end: Vector3 = ray.position
	var moment: float = index_at.call(end) * end.cross(ray.direction).length()
	return absf(moment - index_at.call(start) * start.x) / RADIUS


func _parallel_focus(share: float) -> float:
	return (Vector3.FORWARD * RADIUS).distance_to(_along_axis(share).position) / RADIUS


func _rim_focus(share: float) -> float:
	var ray := _escape(Vector3.BACK * RADIUS, Vector3.FORWARD.rotated(Vector3.UP, 1.3 * share))
	return (Vector3.FORWARD * RADIUS).distance_to(ray.position) / RADIUS


func _half_turn(share: float) -> float:
	return Vector3.BACK.distance_to(_along_axis(share).direction)


## Each ray dips into the hot air, which is 1 m deep, and is turned back.
func _snell(share: float, amp: float) -> float:
	var dip := 0.1 + 0.2 * share
	var ray := _escape(Vector3(0, 1, 19), Vector3(0, -sin(dip), -cos(dip)))
	var ratio := (1.0 - amp * exp(-1.0)) / (1.0 - amp * exp(-ray.position.y))
	return absf(asin(ray.direction.y) - acos(ratio * cos(dip)))


func _retrace(share: float) -> float:
	var out := _along_axis(share)
	return Vector3.BACK.distance_to(_escape(out.position + out.direction, -out.direction).direction)


## The second mouth is out of reach, and turned a quarter to the left.
func _mouths(chart: int) -> Node3D:
	var pair := Node3D.new()
	for i in 2:
		var mouth := Wormhole3D.new()
		mouth.name = str(i)
		mouth.other_mouth = "../%d" % (1 - i)
		mouth.set(&"chart", chart)
		mouth.r_outer = 1000.0
		mouth.position.y = 3000.0 * i
		mouth.rotation.y = PI / 2.0 * i
		pair.add_child(mouth)
	return pair


func _ellis(share: float) -> float:
	var closest := 0.7 + 4.0 * share
	var impact := closest + 0.25 / closest
	return _bend_error(closest, 2.0 * _elliptic_f(PI / 2.0, 1.0 / (impact * impact)) - PI)


func _portal(share: float) -> float:
	var ray := _escape(Vector3(0.45 * share, 0, 2), Vector3.FORWARD)
	return Vector3.LEFT.distance_to(ray.direction)


func _darwin(share: float) -> float:
	var closest := 2.2 + 20.0 * share
	var p := _boyer_lindquist_radius(closest, 0.0)
	var q := sqrt((p - 2.0) * (p + 6.0))
	var parameter := (q - p + 6.0) / (2.0 * q)
	var start := asin(sqrt((q - p + 2.0) / (q - p + 6.0)))
	var sweep := _elliptic_f(PI / 2.0, parameter) - _elliptic_f(start, parameter)
	return _bend_error(closest, 4.0 * sqrt(p / q) * sweep - PI)


## Finds each edge in the equator by bisection. The +X side goes with the spin.
func _shadow_error(spin: float) -> float:
	var hole := FieldFactory.hole(spin, 2.0 * FAR)
	_capture(hole)
	hole.free()
	var worst := 0.0
	for side: float in [1.0, -1.0]:
		var inside := 0.0
		var outside := 10.0
		for _halving in 26:
			var middle := (inside + outside) / 2.0
			var ray := _escape(Vector3(side * middle, 0, FAR), Vector3.FORWARD)
			if ray.status == SceneSnapshot.STATUS_ESCAPED:
				outside = middle
			else:
				inside = middle
		var edge := 6.0 * cos(acos(-side * spin) / 3.0) - side * spin
		# Out there the index is 1 + 2M/r, and it scales the impact parameter.
		worst = maxf(worst, absf(outside * (1.0 + 2.0 / FAR) - edge))
	return worst


## Light that reaches an eye on the axis has no angular momentum, so g = 1 / (α·uᵗ).
func _orbit_shift(share: float, spin: float) -> float:
	var eye := Vector3(0, 100, 0)
	var aim := Vector3(5.0 + 8.0 * share, 0, 0) - eye
	var ray: Dictionary = _snapshot.trace_ray(eye, aim.normalized(), INF, 1, [], true)
	if ray.status != SceneSnapshot.STATUS_HIT:
		return NAN
	var at_eye := _boyer_lindquist_radius(eye.y, spin)
	var lapse := sqrt(1.0 - 2.0 * at_eye / (at_eye * at_eye + spin * spin))
	var root := sqrt(_boyer_lindquist_radius(ray.position.length(), spin))
	var cube := root * root * root
	var time_rate := (cube + spin) / sqrt(cube * (cube - 3.0 * root + 2.0 * spin))
	return absf(ray.redshift - 1.0 / (lapse * time_rate))


func _boyer_lindquist_radius(r: float, spin: float) -> float:
	return r + 1.0 + (1.0 - spin * spin) / (4.0 * r)


## The elliptic integral of the first kind, by Simpson's rule. `parameter` is the modulus squared.
func _elliptic_f(amplitude: float, parameter: float) -> float:
	var step := amplitude / QUADRATURE_STEPS
	var total := 0.0
	for i in QUADRATURE_STEPS + 1:
		var weight := 1.0 if i == 0 or i == QUADRATURE_STEPS else 2.0 + 2.0 * (i % 2)
		total += weight / sqrt(1.0 - parameter * pow(sin(i * step), 2.0))
	return total * step / 3.0
