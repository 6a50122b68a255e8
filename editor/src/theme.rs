//! The editor's colours and spacing, in light and dark.

use eframe::egui::{
    Color32, Context, CornerRadius, FontId, Stroke, Style, TextStyle, Theme, Visuals, vec2,
};

pub fn install(ctx: &Context) {
    for theme in [Theme::Dark, Theme::Light] {
        ctx.style_mut_of(theme, |style| {
            space(style);
            paint(&mut style.visuals);
        });
    }
}

/// The first colour in the dark theme, and the second in the light one.
pub fn color(visuals: &Visuals, dark: u32, light: u32) -> Color32 {
    let [_, red, green, blue] = if visuals.dark_mode { dark } else { light }.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

/// The background of the values, which the panels surround.
pub fn page(visuals: &Visuals) -> Color32 {
    color(visuals, 0x16181d, 0xffffff)
}

pub fn accent(visuals: &Visuals) -> Color32 {
    color(visuals, 0x3b72d9, 0x2460cf)
}

fn space(style: &mut Style) {
    style.text_styles.extend([
        (TextStyle::Small, FontId::proportional(12.5)),
        (TextStyle::Body, FontId::proportional(14.5)),
        (TextStyle::Button, FontId::proportional(14.5)),
        (TextStyle::Heading, FontId::proportional(21.0)),
        (TextStyle::Monospace, FontId::monospace(12.5)),
    ]);
    style.spacing.item_spacing = vec2(8.0, 6.0);
    style.spacing.button_padding = vec2(10.0, 5.0);
    style.spacing.interact_size.y = 20.0;
    style.spacing.icon_width = 16.0;
}

fn paint(visuals: &mut Visuals) {
    let theme = visuals.clone();
    let of = |dark, light| color(&theme, dark, light);
    let (line, text, strong) = (
        of(0x30343e, 0xd8dce3),
        of(0xd3d7df, 0x22262e),
        of(0xffffff, 0x000000),
    );
    visuals.panel_fill = of(0x1e2128, 0xf3f4f7);
    visuals.window_fill = of(0x252932, 0xffffff);
    visuals.window_stroke = Stroke::new(1.0, line);
    visuals.extreme_bg_color = page(&theme);
    visuals.faint_bg_color = of(0x1c1f26, 0xf6f7f9);
    visuals.weak_text_color = Some(of(0x969dab, 0x59616f));
    visuals.hyperlink_color = of(0x82b1ff, 0x1a56c4);
    visuals.warn_fg_color = of(0xf0c060, 0x8a5a00);
    visuals.error_fg_color = of(0xff8a85, 0xbd2720);
    visuals.selection.bg_fill = of(0x2a4373, 0xd3e2fd);
    visuals.selection.stroke = Stroke::new(1.0, of(0xa9c7ff, 0x1a4fb0));
    (visuals.window_corner_radius, visuals.menu_corner_radius) =
        (CornerRadius::same(8), CornerRadius::same(8));
    let widgets = &mut visuals.widgets;
    let states = [
        (&mut widgets.noninteractive, visuals.panel_fill, line, text),
        (
            &mut widgets.inactive,
            of(0x2d323c, 0xffffff),
            of(0x3b414d, 0xcdd2db),
            text,
        ),
        (
            &mut widgets.hovered,
            of(0x383e4b, 0xe9edf3),
            of(0x565e6e, 0xaab2c0),
            strong,
        ),
        (
            &mut widgets.active,
            of(0x383e4b, 0xe0e8f7),
            of(0x82b1ff, 0x2460cf),
            strong,
        ),
        (&mut widgets.open, of(0x383e4b, 0xe9edf3), line, strong),
    ];
    for (state, fill, border, text) in states {
        (state.bg_fill, state.weak_bg_fill, state.bg_stroke) =
            (fill, fill, Stroke::new(1.0, border));
        (state.fg_stroke.color, state.corner_radius, state.expansion) =
            (text, CornerRadius::same(5), 0.0);
    }
}
