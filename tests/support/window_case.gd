extends "res://support/scene_case.gd"
## A test that looks at what Godot draws, and so needs a display.
##
## `cargo xtask test` runs a file under Compatibility, or once under each renderer that it lists on
## one line, as in `const RENDERERS = ["forward_plus", "mobile", "gl_compatibility"]`.


func run(method):
	if DisplayServer.get_name() == "headless":
		skip("needs a display")
		finished = true
	else:
		await super(method)


## A world of its own that is drawn every frame.
func add_viewport(size):
	return add_world({size = size, render_target_update_mode = SubViewport.UPDATE_ALWAYS})


func screenshot(viewport):
	await frames(2)
	await RenderingServer.frame_post_draw
	return viewport.get_texture().get_image()


func middle_pixel(viewport):
	return Picture.center(await screenshot(viewport))
