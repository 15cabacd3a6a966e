//! The classes behind the render command, `render.gd`, which writes an animation's frames to files.

mod frame_folder;
mod process;
mod restart;
