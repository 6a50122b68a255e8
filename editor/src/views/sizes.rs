//! The tab that shows where the bytes go, as rectangles in proportion.

use crate::theme;
use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    Align2, Color32, Rect, Role, Sense, TextStyle, Ui, WidgetInfo, ecolor::Hsva, vec2,
};
use savegame_desk::sizes::Size;
use savegame_desk::{Save, words};

/// How many levels of fields are measured.
const DEPTH: usize = 6;
/// The rest would be too small to see.
const MOST_TILES: usize = 200;

#[derive(Default)]
pub struct Sizes {
    /// The values' sizes and the file's, for a revision of the save.
    measured: Option<(u64, Size, Size)>,
    shows_file: bool,
    /// The names that lead to the part which fills the picture.
    zoom: Vec<String>,
}

impl Sizes {
    pub fn show(&mut self, ui: &mut Ui, save: &Save) {
        self.measured.take_if(|it| it.0 != save.revision());
        let (_, values, file) = self.measured.get_or_insert_with(|| {
            (
                save.revision(),
                Size::of_save(save, DEPTH),
                save.header().map(Size::of_file).unwrap_or_default(),
            )
        });
        let mut whole = &*if self.shows_file { file } else { values };
        let depth = self
            .zoom
            .iter()
            .take_while(|name| whole.part(name).inspect(|it| whole = it).is_some())
            .count();
        self.zoom.truncate(depth);

        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.shows_file, false, "By value");
            ui.selectable_value(&mut self.shows_file, true, "In the file");
            if !self.zoom.is_empty() && ui.button("Up").clicked() {
                self.zoom.pop();
            }
            let state = if self.shows_file {
                "as last written"
            } else {
                "before compression"
            };
            let path = String::from_iter(self.zoom.iter().map(|it| format!("{it} › ")));
            ui.weak(format!("{path}{} {state}", words::bytes(whole.bytes)));
        });
        let (rect, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        for (index, (name, part, rect)) in tiles(whole, rect).into_iter().enumerate() {
            let share = 100.0 * part.bytes as f64 / whole.bytes.max(1) as f64;
            let items = part
                .items
                .map(|it| format!(", {}", words::counted(it, "item", "items")));
            let facts = format!(
                "{}, {share:.1}%{}",
                words::bytes(part.bytes),
                items.unwrap_or_default()
            );
            let response = ui.interact(rect, ui.scope_id().with(name), Sense::click());
            response.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("{name}: {facts}"))
            });
            tile(
                ui,
                rect.shrink(1.5),
                [name, &facts],
                part,
                index,
                response.hovered() || response.has_focus(),
            );
            if response.on_hover_text(format!("{name}\n{facts}")).clicked()
                && !part.largest_first().is_empty()
            {
                self.zoom.push(name.to_owned());
            }
        }
    }
}

fn tile(ui: &Ui, rect: Rect, [name, facts]: [&str; 2], size: &Size, index: usize, is_lit: bool) {
    let visuals = ui.visuals();
    let hue = Color32::from(Hsva::new((0.6 + index as f32 * 0.137) % 1.0, 0.8, 0.6, 1.0));
    let shade = |share: f32| {
        theme::page(visuals).lerp_to_gamma(hue, share + if is_lit { 0.08 } else { 0.0 })
    };
    let label = |rect: Rect, row: f32, text: &str, style: TextStyle| {
        let mut job = LayoutJob::simple_singleline(
            text.to_owned(),
            style.resolve(ui.style()),
            visuals.strong_text_color(),
        );
        job.wrap = TextWrapping::truncate_at_width(rect.width() - 10.0);
        let galley = ui.painter().layout_job(job);
        let place = Align2::LEFT_TOP.anchor_size(rect.min + vec2(7.0, 5.0 + row), galley.size());
        if rect.width() > 44.0 && place.bottom() < rect.bottom() {
            ui.painter().galley(place.min, galley, Color32::PLACEHOLDER);
        }
    };
    ui.painter().rect_filled(rect, 5, shade(0.3));
    label(
        rect,
        0.0,
        name.trim_start_matches("section ")
            .trim_start_matches("world/")
            .trim_start_matches("actors/"),
        TextStyle::Body,
    );
    label(rect, 18.0, facts, TextStyle::Small);
    let inside = rect.shrink(4.0).with_min_y(rect.top() + 43.0);
    if inside.size().min_elem() > 22.0 {
        for (name, _, rect) in tiles(size, inside) {
            ui.painter().rect_filled(rect.shrink(1.0), 3, shade(0.5));
            label(rect, 0.0, name, TextStyle::Small);
        }
    }
}

/// Gives each part a rectangle with its share of the area.
fn tiles(whole: &Size, rect: Rect) -> Vec<(&str, &Size, Rect)> {
    let mut parts = whole.largest_first();
    parts.retain(|it| it.1.bytes > 0);
    parts.truncate(MOST_TILES);
    let mut weights = Vec::from_iter(parts.iter().map(|it| it.1.bytes));
    // Lengths, tags and the parts that are too small leave a blank.
    weights.extend(Some(whole.bytes.saturating_sub(weights.iter().sum())).filter(|it| *it > 0));
    let mut rects = Vec::new();
    halve(&weights, rect, &mut rects);
    let tiles = parts
        .into_iter()
        .zip(rects)
        .map(|((name, part), rect)| (name.as_str(), part, rect));
    tiles.filter(|it| it.2.size().min_elem() > 3.0).collect()
}

/// Splits the longer side where the weights are nearest to half, which keeps the tiles near square.
fn halve(weights: &[u64], rect: Rect, rects: &mut Vec<Rect>) {
    if weights.len() < 2 {
        return rects.extend(weights.iter().map(|_| rect));
    }
    let (total, mut first, mut count) = (weights.iter().sum::<u64>(), weights[0], 1);
    while count + 1 < weights.len() && 2 * first + weights[count] < total {
        (first, count) = (first + weights[count], count + 1);
    }
    let (before, after) = match (rect.width() > rect.height(), first as f32 / total as f32) {
        (true, share) => rect.split_left_right_at_fraction(share),
        (false, share) => rect.split_top_bottom_at_fraction(share),
    };
    halve(&weights[..count], before, rects);
    halve(&weights[count..], after, rects);
}
