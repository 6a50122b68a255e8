//! The tab with the header, the sections and the picture.

use crate::editor::Open;
use eframe::egui::{Grid, Image, Label, RichText, ScrollArea, Ui};
use savegame::protection::ProtectionMode;
use savegame::{Header, Limits};
use savegame_desk::tools::Harm;
use savegame_desk::{Content, Entry, Save, words};
use savegame_egui::shared::in_drawing_order;

/// A world can have more sections than a table can lay out in a frame. The tree has them all.
const MOST_SECTIONS: usize = 300;

pub fn show(open: &Open, ui: &mut Ui) {
    ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        if !open.save.findings().is_empty() {
            heading(ui, "What was found");
            for finding in open.save.findings().iter().take(MOST_SECTIONS) {
                ui.add(Label::new(finding).wrap());
            }
            ui.add_space(10.0);
        }
        let Some(header) = open.save.header() else {
            return first_bytes(ui, &open.bytes);
        };
        heading(ui, "Header");
        ui.horizontal_top(|ui| {
            facts(ui, header);
            if let Some(picture) = open
                .picture
                .as_ref()
                .filter(|_| ui.available_width() > 240.0)
            {
                ui.add_space(24.0);
                ui.add(
                    Image::new(picture)
                        .max_size([ui.available_width(), 220.0].into())
                        .corner_radius(6)
                        .alt_text("Thumbnail"),
                );
            }
        });
        ui.add_space(10.0);
        heading(ui, "Sections");
        sections(ui, header, &open.save);
    });
}

fn heading(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).size(17.0).strong());
}

fn facts(ui: &mut Ui, header: &Header) {
    let metadata = header.metadata();
    let fields = metadata
        .fields
        .as_ref()
        .map(|it| match it.value(&Limits::default()) {
            Ok(value) => format!("{:.400}", value.root()),
            Err(error) => format!("cannot be shown: {}", error.without_hints()),
        });
    let protection = match header.protection() {
        None => "none",
        Some(ProtectionMode::Signed) => "signed",
        Some(_) => "encrypted",
    };
    let facts = [
        ("Title", metadata.title.clone()),
        ("Saved", metadata.time.map(super::date).unwrap_or_default()),
        ("Played", words::play_time(metadata.play_time)),
        ("Location", metadata.location.clone()),
        ("Build", metadata.build.clone()),
        ("The game's fields", fields.unwrap_or_default()),
        (
            "Playthrough",
            Some(header.playthrough().to_string())
                .filter(|it| it.contains(|it| it != '0'))
                .unwrap_or_default(),
        ),
        ("Protection", protection.to_owned()),
        (
            "Thumbnail",
            header
                .thumbnail_size()
                .map(words::bytes)
                .unwrap_or_default(),
        ),
        (
            "Packs",
            Some(header.packs_size())
                .filter(|it| *it > 0)
                .map(words::bytes)
                .unwrap_or_default(),
        ),
        ("File format", header.format_version().to_string()),
    ];
    Grid::new("header")
        .num_columns(2)
        .spacing([20.0, 2.0])
        .max_col_width(320.0)
        .show(ui, |ui| {
            for (name, value) in facts.into_iter().filter(|it| !it.1.is_empty()) {
                ui.weak(name);
                ui.label(in_drawing_order(&value));
                ui.end_row();
            }
        });
}

fn sections(ui: &mut Ui, header: &Header, save: &Save) {
    Grid::new("sections")
        .striped(true)
        .spacing([20.0, 4.0])
        .show(ui, |ui| {
            for name in ["Name", "Type", "Version", "Size", "In the file", "State"] {
                ui.weak(name);
            }
            ui.end_row();
            for info in header.sections().iter().take(MOST_SECTIONS) {
                let schema = info
                    .stamp()
                    .and_then(|it| it.schema())
                    .map(|it| format!(" of {it}"));
                ui.label(info.name());
                ui.label(info.stamp().map_or("", |it| it.root()));
                ui.label(format!("{}{}", info.version(), schema.unwrap_or_default()));
                ui.label(words::bytes(info.size()));
                ui.label(words::bytes(info.stored_size()));
                match save.entry(info.name()).map_or_else(|| absent(save), state) {
                    Ok(state) => ui.weak(state),
                    Err(state) => ui.colored_label(ui.visuals().warn_fg_color, state),
                };
                ui.end_row();
            }
        });
    if let more @ 1.. = header.sections().len().saturating_sub(MOST_SECTIONS) {
        ui.weak(format!("and {more} more"));
    }
}

/// A table that was read no longer has the sections which declare its types.
fn absent(save: &Save) -> Result<&'static str, &'static str> {
    if save.entries().len() > 0 {
        Ok("part of a table")
    } else {
        Err("not read")
    }
}

fn state(entry: &Entry) -> Result<&'static str, &'static str> {
    match (&entry.content, entry.harm) {
        (Content::Lost, _) => Err("lost"),
        (Content::NotUnderstood(_), _) => Err("cannot be shown"),
        (_, Some(Harm::CutShort)) => Err("cut short"),
        (_, Some(_)) => Err("may be wrong"),
        (Content::Opaque(_), None) => Ok("the game's own format"),
        (Content::Table, None) => Ok("a table"),
        (Content::Value(_), None) => Ok("sound"),
    }
}

fn first_bytes(ui: &mut Ui, bytes: &[u8]) {
    heading(
        ui,
        if bytes.is_empty() {
            "The file is empty"
        } else {
            "Its first bytes"
        },
    );
    let line = |(row, bytes): (usize, &[u8])| {
        let hex = String::from_iter(bytes.iter().map(|it| format!("{it:02x} ")));
        let text = String::from_iter(bytes.iter().map(|&it| {
            if it.is_ascii_graphic() {
                it.into()
            } else {
                '·'
            }
        }));
        format!("{:04x}  {hex:48} {text}\n", row * 16)
    };
    ui.add(
        Label::new(
            RichText::new(String::from_iter(
                bytes.chunks(16).take(24).enumerate().map(line),
            ))
            .monospace(),
        )
        .extend(),
    );
}
