//! Starts the save editor.

fn main() -> std::process::ExitCode {
    savegame_editor::run()
}
