//! The envelope and the store as a game uses them, in one binary because linking is slow.

mod ancestry;
mod backends;
mod conflicts;
mod crossing;
mod damage;
mod dice;
mod documents;
mod earlier;
mod format;
mod growth;
mod handles;
mod kept;
mod large;
#[cfg(unix)]
mod links;
mod manager;
mod names;
mod parts;
mod processes;
mod protection;
mod refused;
mod resources;
mod samples;
mod settings;
mod slots;
mod steam;
mod support;
mod tables;
mod threads;
mod unread;
mod unreadable;
mod values;
mod versions;
mod world;
mod years;
