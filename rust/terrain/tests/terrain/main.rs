mod chunks;
mod files;
mod formats;
mod heightmaps;
mod history;
mod land;
mod queries;
mod recipes;
