//! syncdeck's library. Each module imports only from those listed after it; `docs/architecture.md` has the map.

// The two faces.
pub mod cli;

pub mod tui;

// Live state.
pub mod fleet;

pub mod demo;

// Pure functions of objects.
pub mod systems;

pub mod generate;

pub mod world;

// Reaching an API server, real or in-process.
pub mod cluster;

pub mod offline;

// Types and text.
pub mod api;

pub mod settings;

pub mod layout;

pub mod model;

pub mod template;

pub mod text;
