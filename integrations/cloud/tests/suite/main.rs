//! Needs SeaweedFS's `weed` on `PATH`. `.ci/cloud` installs it and runs these.

mod contract;
mod faults;
mod proxy;
mod renames;
mod server;
mod services;
mod support;
mod sync;
mod tables;
