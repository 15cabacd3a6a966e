extends "res://support/optics_case.gd"
## What a probe says about the fields and mouths round it.


func test_the_readings_give_the_bend_and_name_what_acts_there():
	add_field({name = "Pusher", amp = 0.5})
	add_field({name = "Distant", position = Vector3(40, 0, 0)})
	var probe = add(FieldProbe3D.new(), {position = Vector3(2.5, 0, 0)})
	check_equal(probe.get_frame_id(), -1, "the frame id before the first reading")
	await frames(2)
	var text = probe.get_readings_text()
	check("0.25" in text and "Pusher" in text, 'the bend and its field in "%s"' % text)
	check(not "Distant" in text, 'no other field in "%s"' % text)
	probe.position.x = 20.0
	await frames(2)
	check(not "Pusher" in probe.get_readings_text(), "no field out of reach")


func test_it_reads_lenses_and_mouths_together():
	add_field({name = "Lens", metric_model = FieldSource3D.METRIC_FISHEYE, r_outer = 4.0})
	var far = {position = Vector3(60, 0, 0), r_outer = 10.0}
	add_mouths({name = "Mouth", throat_radius = 2.0}, far)
	var probe = add(FieldProbe3D.new(), {position = Vector3(2, 0, 0)})
	await frames(2)
	# Each index falls by a fifth of itself a metre here.
	check_near(probe.get_accel(), Vector3(-0.4, 0, 0), 0.0001, "the bend")
	check(probe.get_kmax() >= 0.4, "kmax to bound it")
	check_equal(Array(probe.get_field_paths()), ["Test/Lens", "Test/Mouth"], "the paths")


func test_a_hidden_probe_still_measures():
	add_field({amp = 0.5})
	for settings in [{visible = false}, {show_arrow = false, show_readings = false}]:
		var probe = add(FieldProbe3D.new(), settings.merged({position = Vector3(1, 0, 0)}))
		await frames(2)
		check_near(probe.get_accel(), Vector3(0.4, 0, 0), 0.00001, "the bend with %s" % settings)
		probe.free()
		FrameSnapshotBus.clear()


func test_with_no_camera_the_grid_is_centred_on_the_probe():
	var place = Vector3(5000, 0, 0)
	add_field({position = place})
	var probe = add(FieldProbe3D.new(), {position = place + Vector3.UP})
	await frames(2)
	check(probe.get_kmax() >= 0.08, "a bound far from the origin")


func test_a_probe_at_a_singularity_reads_no_nan():
	var field = add_field()
	var probe = add(FieldProbe3D.new())
	for model in [FieldSource3D.METRIC_BLACK_HOLE, FieldSource3D.METRIC_EATON]:
		field.metric_model = model
		await frames(2)
		check_equal(probe.get_kmax(), INF, "kmax")
		check(not is_nan(probe.get_accel().length()), "a bend that is a number")
		check(not probe.get_readings_text().containsn("nan"), "readings that are numbers")


func test_a_probe_refuses_bad_values_and_keeps_the_old_ones():
	var probe = add(FieldProbe3D.new(), {name = "Probe"})
	for property in ["arrow_scale", "arrow_max_length"]:
		check_refused(probe, property, [-1.0, NAN, INF])
