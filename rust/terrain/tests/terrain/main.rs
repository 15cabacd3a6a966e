mod chunks;
mod formats;
mod heightmaps;
mod land;
mod queries;
mod recipes;
