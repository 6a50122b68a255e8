//! Thumbnails: from a screenshot into the saves, and from a slot onto the screen.

use crate::Saves;
use bevy_asset::RenderAssetUsages;
use bevy_ecs::prelude::*;
use bevy_image::Image;
use image::{DynamicImage, ImageFormat, ImageReader, Limits};
use savegame::{Error, ErrorKind, Result};
use std::io::Cursor;
use std::ops::Deref;

/// The longest side that is saved, and the longest that is read.
const SAVED_SIDE: u32 = 320;
const MAX_SIDE: u32 = 4096;

/// An observer that makes a screenshot the thumbnail of all saves from now on.
///
/// Use it as `commands.spawn(Screenshot::primary_window()).observe(keep_thumbnail::<ScreenshotCaptured>)`.
pub fn keep_thumbnail<E: Event + Deref<Target = Image>>(shot: On<E>, mut saves: ResMut<Saves>) {
    match encode_thumbnail(shot.event()) {
        Ok(png) => saves.session_mut().thumbnail = Some(png),
        Err(error) => log::error!(target: "savegame", "{error}"),
    }
}

/// An opaque PNG of an image, scaled down to at most 320 pixels a side, for the session's `thumbnail`.
///
/// # Errors
///
/// If the image has no pixels in main memory, or is in a compressed or unusual format.
pub fn encode_thumbnail(image: &Image) -> Result<Vec<u8>> {
    let unusable = || Error::new(ErrorKind::Unsupported, "the image cannot be a thumbnail");
    let mut pixels = (image.clone().try_into_dynamic()).map_err(|it| unusable().with_source(it))?;
    if pixels.width().max(pixels.height()) > SAVED_SIDE {
        pixels = pixels.thumbnail(SAVED_SIDE, SAVED_SIDE);
    }
    let mut png = Cursor::new(Vec::new());
    // With HDR, a screenshot's alpha is not its opacity.
    (DynamicImage::from(pixels.into_rgb8()).write_to(&mut png, ImageFormat::Png))
        .map_err(|it| unusable().with_source(it))?;
    Ok(png.into_inner())
}

/// The image of a thumbnail, as the manager's `Output::Thumbnail` has it.
///
/// # Errors
///
/// If it is no PNG, or has over 4,096 pixels a side.
pub fn decode_thumbnail(png: &[u8]) -> Result<Image> {
    let mut limits = Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
    let mut reader = ImageReader::with_format(Cursor::new(png), ImageFormat::Png);
    reader.limits(limits);
    let unreadable = Error::new(ErrorKind::Invalid, "the thumbnail is not a small PNG");
    let pixels = reader.decode().map_err(|it| unreadable.with_source(it))?;
    let usage = RenderAssetUsages::default();
    Ok(Image::from_dynamic(pixels.into_rgba8().into(), true, usage))
}
