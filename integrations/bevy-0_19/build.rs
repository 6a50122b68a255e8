//! Tells the shared source which Bevy it is built with.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(bevy_0_19)");
    println!("cargo::rustc-cfg=bevy_0_19");
}
