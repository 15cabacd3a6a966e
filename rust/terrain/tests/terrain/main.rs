mod chunks;
mod files;
mod formats;
mod heightmaps;
mod history;
mod queries;
mod recipes;
mod strategies;
