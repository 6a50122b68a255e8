//! The plugin in a headless `App`.

mod entities;
mod flow;
mod frozen;
mod hierarchy;
mod links;
mod maps;
mod observers;
mod relationships;
mod splitting;
mod states;
mod support;
mod twins;
mod versions;
