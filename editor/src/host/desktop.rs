//! The editor as a program with a window.

use super::Pick;
use crate::Editor;
use crate::editor::Tab;
use crate::file::File;
use eframe::egui::{Context, ViewportBuilder, ViewportCommand};
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, io};
use tempfile::TempDir;

pub const SAVE: &str = "Save";
pub const OPEN_MANY: &str = "Open a folder…";
pub const WELCOME: &str = "Drop a save or a folder of saves here.";

const USAGE: &str = "Opens, edits and compares any save of the savegame crate

Usage: savegame-editor [FILE | FOLDER | --sample]

The keys of protected saves can be given in SAVEGAME_KEY.";

#[derive(Default)]
pub struct Host {
    /// Deleted when the editor ends.
    sample: Option<TempDir>,
}

impl Host {
    pub fn announce(&self, ctx: &Context, title: &str, _has_unsaved_edits: bool) {
        ctx.send_viewport_cmd(ViewportCommand::Title(title.to_owned()));
    }
}

/// Runs the editor on the command line's file until its window is closed.
pub fn run() -> ExitCode {
    let arguments = Vec::from_iter(env::args_os().skip(1));
    let start = match &arguments[..] {
        [] => None,
        [one] if one == "--sample" || !one.as_encoded_bytes().starts_with(b"-") => {
            Some(one.clone())
        }
        [one] if one == "--help" || one == "-h" => {
            println!("{USAGE}");
            return ExitCode::SUCCESS;
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    let options = eframe::NativeOptions {
        viewport: ViewportBuilder::default()
            .with_inner_size([1180.0, 740.0])
            .with_min_inner_size([380.0, 420.0]),
        ..Default::default()
    };
    let create = |creation: &eframe::CreationContext<'_>| {
        let mut editor = Editor::new(&creation.egui_ctx);
        editor.key = env::var("SAVEGAME_KEY").unwrap_or_default();
        if !editor.key.is_empty() {
            editor.unlock();
        }
        match start {
            Some(flag) if flag == "--sample" => open_sample(&mut editor),
            Some(path) => editor.open_path(path.as_ref()),
            None => {}
        }
        Ok(Box::new(editor) as _)
    };
    match eframe::run_native("savegame-editor", options, Box::new(create)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: cannot open a window: {error}; `cargo savegame` needs none");
            ExitCode::from(2)
        }
    }
}

pub fn receive(editor: &mut Editor, ctx: &Context) {
    if let Some(file) = ctx.input(|it| it.raw.dropped_files.first().cloned()) {
        let is_other = editor.tab == Tab::Compare && file.path().is_file();
        take(
            editor,
            if is_other {
                Pick::OtherSave
            } else {
                Pick::File
            },
            file.path(),
        );
    }
}

pub fn pick(editor: &mut Editor, _: &Context, pick: Pick) {
    let dialog = rfd::FileDialog::new();
    let path = if pick == Pick::Folder {
        dialog.pick_folder()
    } else {
        dialog.pick_file()
    };
    path.inspect(|path| take(editor, pick, path));
}

fn take(editor: &mut Editor, pick: Pick, path: &Path) {
    match pick {
        Pick::OtherSave => editor.compare_with(File::on_disk(path, path.parent().unwrap_or(path))),
        _ => editor.open_path(path),
    }
}

pub fn open_sample(editor: &mut Editor) {
    let write = || -> io::Result<TempDir> {
        let folder = TempDir::with_prefix("savegame-sample-")?;
        for (name, bytes) in crate::sample_files().map_err(io::Error::other)? {
            fs::write(folder.path().join(name), bytes)?;
        }
        Ok(folder)
    };
    match write() {
        Ok(folder) => {
            editor.open_path(folder.path());
            editor.host.sample = Some(folder);
        }
        Err(error) => editor.fail(format!("The sample cannot be written: {error}.")),
    }
}

/// Every file is on disk here, so nothing calls for a download.
pub fn download(_name: &str, _bytes: &[u8]) -> savegame::Result<()> {
    Err(savegame::Error::new(
        savegame::ErrorKind::Unsupported,
        "only a browser downloads",
    ))
}
