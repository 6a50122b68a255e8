//! Builds the editor as a static web page in `target/site`. `--debug` makes a slow one sooner.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const TARGET: &str = "wasm32-unknown-unknown";

fn main() -> Result<(), Box<dyn Error>> {
    let editor = Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .ok_or("no folder")?;
    let target = env::var_os("CARGO_TARGET_DIR").map_or(editor.join("target"), PathBuf::from);
    let (builds, site) = (target.join("page"), target.join("site"));
    let is_debug = match &Vec::from_iter(env::args().skip(1))[..] {
        [] => false,
        [flag] if flag == "--debug" => true,
        _ => return Err("usage: page [--debug]".into()),
    };

    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["build", "--bin", "savegame-editor", "--target", TARGET]);
    cargo
        .arg("--manifest-path")
        .arg(editor.join("Cargo.toml"))
        .arg("--target-dir")
        .arg(&builds);
    if !cargo
        .args((!is_debug).then_some("--release"))
        .status()?
        .success()
    {
        return Err(format!("the build failed; it needs `rustup target add {TARGET}`").into());
    }

    let profile = if is_debug { "debug" } else { "release" };
    let module = builds
        .join(TARGET)
        .join(profile)
        .join("savegame-editor.wasm");
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen
        .input_path(module)
        .web(true)?
        .typescript(false)
        .omit_default_module_path(false);
    bindgen
        .remove_name_section(true)
        .out_name("editor")
        .generate(&site)?;
    fs::write(site.join("index.html"), include_str!("../index.html"))?;
    fs::copy(editor.join("fonts/OFL.txt"), site.join("OFL.txt"))?;
    fs::write(
        site.join("start.js"),
        "import start from './editor.js';\nstart();\n",
    )?;
    println!(
        "the page is in {}; put that folder on any web server",
        site.display()
    );
    Ok(())
}
