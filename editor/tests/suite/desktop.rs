use crate::*;
use std::process::Command;

fn run(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program)
        .args(arguments)
        .output()
        .expect(program);
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

#[test]
#[ignore = "needs an X server, xdotool and ImageMagick"]
fn the_program_edits_a_save_in_a_real_window() {
    let folder = sample();
    let mut command = Command::new(env!("CARGO_BIN_EXE_savegame-editor"));
    let editor = Running(
        command
            .arg(folder.path())
            .env_remove("WAYLAND_DISPLAY")
            .spawn()
            .unwrap(),
    );
    let pid = editor.0.id().to_string();
    let titled = |title: &str| {
        let arguments = [
            "search",
            "--all",
            "--onlyvisible",
            "--pid",
            &pid,
            "--name",
            title,
        ];
        wait_for(title, || {
            Some(run("xdotool", &arguments)).filter(|it| !it.is_empty())
        })
    };
    let window = titled("^Slot 1.sav");
    run("xdotool", &["windowfocus", "--sync", &window]);
    // egui moves the focus between frames, and a busy machine draws few of them.
    for keys in ["ctrl+f", "g o l d", "Return", "Return", "7 7"] {
        run(
            "xdotool",
            &[
                &["key"],
                &Vec::from_iter(keys.split(' '))[..],
                &["sleep", "1.5"],
            ]
            .concat(),
        );
    }
    titled("^.+ Slot 1.sav");
    let picture = screenshot_path("desktop");
    run("import", &["-window", &window, picture.to_str().unwrap()]);
    let colours = run("identify", &["-format", "%k", picture.to_str().unwrap()]);
    assert!(colours.parse::<u32>().unwrap() > 500, "the window is blank");
    run("xdotool", &["key", "ctrl+s"]);
    titled("^Slot 1.sav");
    assert_eq!(player(&folder.path().join("Slot 1.sav"), "gold"), "77");
}
