extends "res://support/relativity_case.gd"
## Stars as points: their flux, their sharpness and their colour.

const SIDE = 128
## That of magnitude 0.
const FLUX = 0.0001

var _stars
var _film


func _ready():
	_stars = add(StarField3D.new())
	_film = add_film(
		{film_size = Vector2i(SIDE, SIDE), environment = plain_environment(Color.BLACK)}
	)


func test_a_star_keeps_its_flux_and_its_size_at_any_zoom_and_place():
	_set_catalog("ra_deg,dec,mag\n0,0,2.5")
	for fov in [40.0, 5.0, 1.0]:
		for _place in 4:
			_film.fov = fov
			_stars.rotation = random_vector(deg_to_rad(fov) / 40.0)
			check_near(_flux() / FLUX, 0.1, 0.0015, "the flux at %s°" % fov)
			var greens = Array(_film.render_now().get_data().to_vector4_array()).map(
				func(it): return it.y
			)
			var half = greens.max() / 2.0
			check(greens.filter(func(it): return it > half).size() <= 4, "a point at %s°" % fov)


func test_a_lens_magnifies_a_star_as_a_point_mass_does():
	_set_catalog("ra_deg,dec,mag\n0,0,0")
	add_black_hole({mass = 0.001, position = Vector3(0, 0, -40)})
	_film.fov = 4.0
	for offset in [0.25, 1.0]:
		# In Einstein radii, which are 0.01 radians.
		_stars.rotation = Vector3(0.6, 0.8, 0) * offset * 0.01
		var expected = (offset ** 2 + 2.0) / (offset * sqrt(offset ** 2 + 4.0))
		check_near(_flux() / FLUX, expected, 0.04 * expected, "the magnification at %s" % offset)
	_stars.rotation = Vector3.ZERO
	check_finite(_film)


func test_a_moving_eye_sees_a_star_bluer_and_with_the_flux_of_a_hotter_smaller_one():
	_set_catalog("ra_deg,dec,mag,temperature\n0,0,0,4000")
	_film.fov = 10.0
	var before = total(_film.render_now())
	_film.observer_velocity = Vector3.FORWARD * 0.6
	var expected = Optics.glow(8000.0) / Optics.glow(4000.0) / 4.0
	check_near(_flux() / FLUX, expected, 0.04 * expected, "the flux")
	var after = total(_film.render_now())
	check(before.x > before.z and after.z > after.x, "red and then blue")


func test_meshes_layers_and_hiding_hide_stars():
	check(_flux() > 0.0, "stars with nothing set")
	var wall = add_wall(
		9.0, {position = Vector3.FORWARD, material_override = unshaded(Color.BLACK)}
	)
	check_equal(_flux(), 0.0, "the flux behind a wall")
	wall.free()
	_film.cull_mask = 2
	check_equal(_flux(), 0.0, "the flux on another layer")


func test_a_seed_gives_the_same_sky_and_a_coarse_picture_about_the_same_light():
	var first = _film.render_now().get_data()
	_stars.seed = 7
	check(_film.render_now().get_data() != first, "another sky")
	_stars.seed = 0
	check(_film.render_now().get_data() == first, "the first sky again")
	_film.fov = 30.0
	var fine = _flux()
	_film.samples = 4
	check_near(_flux(), fine, 0.03 * fine, "the flux with more samples")


func test_bright_stars_stay_points_where_faint_ones_become_a_glow():
	_film.fov = 90.0
	var pictures = []
	for count in [1000, 600_000]:
		_stars.count = count
		pictures.append(
			Array(_film.render_now().get_data().to_vector4_array()).map(func(it): return it.y)
		)
	var glow = pictures[1].min()
	check(pictures[0].min() == 0.0 and glow > 0.0, "a glow only from the many")
	var peak = pictures[0].find(pictures[0].max())
	check_near(
		pictures[1][peak] - glow, pictures[0][peak], 0.05 * pictures[0][peak], "the brightest"
	)


func test_a_spreadsheet_s_file_is_read_and_a_bad_one_is_named():
	_set_catalog("Bright stars\r\n\r\nName;RA;Dec;Vmag\r\nA;90,0;0;1,5\r\nB;10;5;\r\n")
	check_near(_stars.get_stars().direction[0], Vector3.LEFT, 0.000001, "the direction")
	check_equal(_stars.get_stars().magnitude, PackedFloat32Array([1.5]), "the magnitudes")
	check_logged_once(["line 5"])
	_set_catalog("ra,dec,mag\n100,200,1")
	check_warned(_stars, "a bad declination", "line 2")
	check_equal(_flux(), 0.0, "the flux")
	check_logged_once(["line 2", "declination"])
	check_refused(_stars, "count", [-1, 2_000_001])


func _set_catalog(text):
	FileAccess.open(temp_path("stars.csv"), FileAccess.WRITE).store_string(text)
	_stars.catalog_file = temp_path("stars.csv")


## The luminance, summed over the solid angle near the middle of the picture.
func _flux():
	var pixel = 2.0 * tan(deg_to_rad(_film.fov) / 2.0) / SIDE
	var sum = total(render(_film, FilmCamera3D.VIEW_BEAUTY))
	return Color(sum.x, sum.y, sum.z).get_luminance() * pixel * pixel
