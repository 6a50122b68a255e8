//! The editor as a page. Files come in by drop or dialog, and go out as downloads.

use super::Pick;
use crate::Editor;
use crate::editor::{Departure, Tab};
use crate::file::{File, Shelf};
use eframe::egui::{Context, FontData, FontFamily};
use eframe::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use std::cell::{Cell, RefCell};
use std::process::ExitCode;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, Document, HtmlAnchorElement, Url};

pub const SAVE: &str = "Download";
pub const OPEN_MANY: &str = "Open several…";
pub const WELCOME: &str = "Drop one or more saves here. They never leave this page.";

/// What the browser has read for one drop or dialog.
type Arrival = (Pick, Result<Vec<File>, String>);

#[derive(Default)]
pub struct Host {
    inbox: Rc<RefCell<Vec<Arrival>>>,
    has_unsaved_edits: Rc<Cell<bool>>,
}

impl Host {
    pub fn announce(&self, _: &Context, title: &str, has_unsaved_edits: bool) {
        self.has_unsaved_edits.set(has_unsaved_edits);
        document().iter().for_each(|it| it.set_title(title));
    }

    fn deliver(
        &self,
        ctx: &Context,
        pick: Pick,
        files: impl Future<Output = Result<Vec<File>, String>> + 'static,
    ) {
        let (inbox, ctx) = (Rc::clone(&self.inbox), ctx.clone());
        spawn_local(async move {
            let files = files.await;
            inbox.borrow_mut().push((pick, files));
            ctx.request_repaint();
        });
    }
}

/// Starts the editor on the page's canvas.
pub fn run() -> ExitCode {
    spawn_local(async {
        let outcome = start().await;
        if let Some(note) = document().ok().and_then(|it| it.get_element_by_id("note")) {
            match outcome {
                Ok(()) => note.remove(),
                Err(error) => {
                    note.set_text_content(Some(&format!("The editor needs WebGL: {error:?}")))
                }
            }
        }
    });
    ExitCode::SUCCESS
}

async fn start() -> Result<(), JsValue> {
    let canvas = document()?
        .get_element_by_id("editor")
        .ok_or("no canvas")?
        .dyn_into()?;
    let create = |creation: &eframe::CreationContext<'_>| {
        add_fonts(&creation.egui_ctx);
        let editor = Editor::new(&creation.egui_ctx);
        let has_unsaved_edits = Rc::clone(&editor.host.has_unsaved_edits);
        let ask = Closure::<dyn Fn(web_sys::Event)>::new(move |event: web_sys::Event| {
            if has_unsaved_edits.get() {
                event.prevent_default();
            }
        });
        let window = web_sys::window().ok_or("no window")?;
        window.set_onbeforeunload(Some(ask.into_js_value().unchecked_ref()));
        Ok(Box::new(editor) as _)
    };
    eframe::WebRunner::new()
        .start(canvas, eframe::WebOptions::default(), Box::new(create))
        .await
}

/// The browser draws the letters that egui's fonts lack, but one by one and from the left.
fn add_fonts(ctx: &Context) {
    let fonts: [(_, &[u8]); 3] = [
        (
            "Devanagari",
            include_bytes!("../../fonts/NotoSansDevanagari-Regular.ttf"),
        ),
        (
            "Arabic",
            include_bytes!("../../fonts/NotoSansArabic-Regular.ttf"),
        ),
        (
            "Hebrew",
            include_bytes!("../../fonts/NotoSansHebrew-Regular.ttf"),
        ),
    ];
    for (name, bytes) in fonts {
        let last_in = |family| InsertFontFamily {
            family,
            priority: FontPriority::Lowest,
        };
        let families = [FontFamily::Proportional, FontFamily::Monospace].map(last_in);
        ctx.add_font(FontInsert::new(
            name,
            FontData::from_static(bytes),
            families.into(),
        ));
    }
}

fn document() -> Result<Document, JsValue> {
    Ok(web_sys::window()
        .and_then(|it| it.document())
        .ok_or("no document")?)
}

pub fn receive(editor: &mut Editor, ctx: &Context) {
    let dropped = ctx.input(|it| it.raw.dropped_files.clone());
    if !dropped.is_empty() {
        let is_other = editor.tab == Tab::Compare && dropped.len() == 1;
        editor.host.deliver(
            ctx,
            if is_other {
                Pick::OtherSave
            } else {
                Pick::File
            },
            async move {
                let mut files = Vec::new();
                for file in dropped {
                    let name = file.path().to_string_lossy();
                    let bytes = file.bytes_async().await;
                    let bytes = bytes.map_err(|_| {
                        format!("{name} cannot be read. If it is a folder, drop the files in it.")
                    })?;
                    files.push(File::in_memory(&name, bytes));
                }
                Ok(files)
            },
        );
    }
    for (pick, files) in editor.host.inbox.take() {
        match files {
            Ok(files) => take(editor, pick, files),
            Err(message) => editor.fail(message),
        }
    }
}

pub fn pick(editor: &mut Editor, ctx: &Context, pick: Pick) {
    editor.host.deliver(ctx, pick, async {
        let mut files = Vec::new();
        for file in rfd::AsyncFileDialog::new()
            .pick_files()
            .await
            .unwrap_or_default()
        {
            files.push(File::in_memory(&file.file_name(), file.read().await));
        }
        Ok(files)
    });
}

fn take(editor: &mut Editor, pick: Pick, files: Vec<File>) {
    let mut new = Shelf::default();
    new.add(files.clone());
    match (new.newest(), pick) {
        (None, _) => {}
        (Some(file), Pick::OtherSave) => editor.compare_with(file),
        (Some(file), _) => {
            editor.shelf.add(files);
            editor.leave(Departure::Open(Box::new(file), None));
        }
    }
}

pub fn open_sample(editor: &mut Editor) {
    match crate::sample_files() {
        Ok(files) => take(
            editor,
            Pick::File,
            files
                .into_iter()
                .map(|it| File::in_memory(it.0, it.1))
                .collect(),
        ),
        Err(error) => editor.fail(format!("The sample cannot be made: {error}.")),
    }
}

pub fn download(name: &str, bytes: &[u8]) -> savegame::Result<()> {
    let start = || -> Result<(), JsValue> {
        let blob = Blob::new_with_u8_array_sequence(&js_sys::Array::of1(
            &js_sys::Uint8Array::from(bytes),
        ))?;
        let link: HtmlAnchorElement = document()?.create_element("a")?.dyn_into()?;
        link.set_href(&Url::create_object_url_with_blob(&blob)?);
        link.set_download(name);
        link.click();
        Ok(())
    };
    start().map_err(|error| {
        savegame::Error::new(
            savegame::ErrorKind::Io,
            format!("the browser refused: {error:?}"),
        )
    })
}
