//! Thumbnails as textures.

use egui::{Color32, ColorImage, Context, Rect, TextureHandle, TextureOptions, Ui};
use std::io::Cursor;

/// A larger picture is no thumbnail, and a file could claim any size.
const MAX_SIDE: u32 = 8192;
const MAX_TEXTURE_SIDE: u32 = 1024;

/// A PNG or a JPEG as a texture, unless the bytes are anything else.
pub fn load_picture(ctx: &Context, bytes: &[u8]) -> Option<TextureHandle> {
    let mut reader = image::ImageReader::new(Cursor::new(bytes))
        .with_guessed_format()
        .ok()?;
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
    reader.limits(limits);
    let mut picture = reader.decode().ok()?.into_rgba8();
    let shrink = picture
        .width()
        .max(picture.height())
        .div_ceil(MAX_TEXTURE_SIDE);
    if shrink > 1 {
        let [width, height] = [picture.width(), picture.height()].map(|it| it.div_ceil(shrink));
        picture = image::imageops::thumbnail(&picture, width, height);
    }
    let size = [picture.width() as usize, picture.height() as usize];
    let image = ColorImage::from_rgba_unmultiplied(size, &picture);
    Some(ctx.load_texture("a save's thumbnail", image, TextureOptions::LINEAR))
}

/// Fills `rect` with the middle of a picture, or with a blank where there is none.
pub fn paint_picture(ui: &Ui, rect: Rect, picture: Option<&TextureHandle>) {
    let radius = ui.visuals().widgets.noninteractive.corner_radius;
    let Some(picture) = picture else {
        ui.painter()
            .rect_filled(rect, radius, ui.visuals().text_color().gamma_multiply(0.07));
        return;
    };
    let scale = rect.size() / picture.resolution_vec2();
    let shown = Rect::from_center_size([0.5, 0.5].into(), scale / scale.max_elem());
    egui::Image::new(picture)
        .uv(shown)
        .tint(Color32::WHITE)
        .corner_radius(radius)
        .paint_at(ui, rect);
}
