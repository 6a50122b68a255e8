//! The slots beside the open save, each with its earlier copies.

use crate::Editor;
use crate::editor::Departure;
use crate::file::File;
use eframe::egui::{
    Label, Layout, Response, RichText, Role, ScrollArea, Sense, Ui, UiBuilder, WidgetInfo, vec2,
};
use savegame_egui::shared::in_drawing_order;

const ROW_HEIGHT: f32 = 44.0;

pub fn show(editor: &mut Editor, ui: &mut Ui) {
    let (files, mut chosen) = (&editor.shelf.files, None);
    let open = editor.open.as_ref().map(|it| &it.file);
    ui.spacing_mut().item_spacing.y = 2.0;
    ScrollArea::vertical().auto_shrink([false, true]).show_rows(
        ui,
        ROW_HEIGHT,
        files.len(),
        |ui, shown| {
            for index in shown {
                let file = &files[index];
                let follows_slot = index > 0 && files[index - 1].slot_file() == file.slot_file();
                if row(
                    ui,
                    file,
                    follows_slot,
                    open.is_some_and(|it| it.name == file.name),
                )
                .clicked()
                {
                    chosen = Some(file.clone());
                }
            }
        },
    );
    if let Some(file) = chosen {
        editor.leave(Departure::Open(Box::new(file), None));
    }
}

fn row(ui: &mut Ui, file: &File, follows_slot: bool, is_open: bool) -> Response {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
    response.widget_info(|| {
        WidgetInfo::selected(Role::Button, true, is_open, format!("Open {}", file.name))
    });
    let visuals = ui.visuals().clone();
    if is_open {
        ui.painter().rect_filled(rect, 6, visuals.selection.bg_fill);
    } else if response.hovered() || response.has_focus() {
        ui.painter()
            .rect_filled(rect, 6, visuals.text_color().gamma_multiply(0.07));
    }
    let mut inside = rect.shrink2(vec2(10.0, 5.0));
    if follows_slot {
        ui.painter().vline(
            inside.left() + 3.0,
            inside.y_range(),
            visuals.widgets.inactive.bg_stroke,
        );
        inside.min.x += 14.0;
    }
    // An earlier copy whose slot's file is gone has no row above it to say whose it is.
    let label = if follows_slot || !file.is_earlier_copy() {
        file.label()
    } else {
        file.name.clone()
    };
    let metadata = file.header.as_ref().ok().map(savegame::Header::metadata);
    let facts = match (file.problem(), metadata) {
        (Some(problem), _) => RichText::new(problem).color(visuals.error_fg_color),
        (None, metadata) => RichText::new(
            metadata
                .and_then(|it| it.time)
                .map(super::date)
                .unwrap_or_else(|| savegame_desk::words::bytes(file.size)),
        )
        .weak(),
    };
    let mut text = ui.new_child(UiBuilder::new().max_rect(inside).layout(Layout::default()));
    for line in [
        RichText::new(in_drawing_order(&label)).strong(),
        facts.small(),
    ] {
        text.add(
            Label::new(line)
                .truncate()
                .selectable(false)
                .show_tooltip_when_elided(false),
        );
    }
    response.on_hover_text(&file.name)
}
