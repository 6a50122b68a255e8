//! Tells the shared source which Bevy it is built with, and where that source is.

use std::path::Path;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(bevy_0_19, has_src)");
    println!("cargo::rustc-cfg=bevy_0_19");
    // `src` is a link, of which a package has a copy. Git on Windows may make it a plain file.
    if Path::new("src").is_dir() {
        println!("cargo::rustc-cfg=has_src");
    }
}
