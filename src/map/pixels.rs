//! The image of a map.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, Limits};

use super::yaml::Shades;
use super::{Cell, MAX_CELLS};
use crate::source::{Diagnostic, Source};

/// The file, its width and height, and its cells from the bottom row up.
type Image = (Arc<Source>, [usize; 2], Vec<Cell>);

pub(super) fn read(path: &Path, shades: &Shades) -> Result<Image, Diagnostic> {
    let (source, bytes) = Source::read_binary(path)?;
    let name = source.name();
    let unreadable = |cause: ImageError| {
        Diagnostic::error(format!("cannot read {name} as an image: {cause}"))
            .help("a map's image is a PGM, PNG or BMP file".to_owned())
    };
    let mut reader =
        ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|cause| unreadable(cause.into()))?;
    let mut limits = Limits::default();
    limits.max_alloc = Some(8 * MAX_CELLS);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(unreadable)?;
    let (width, height) = decoder.dimensions();
    if !(1..=MAX_CELLS).contains(&(u64::from(width) * u64::from(height))) {
        let message = format!("{name} has {width} by {height} cells, and a map has from 1 to {MAX_CELLS}");
        return Err(Diagnostic::error(message));
    }
    let size = [width as usize, height as usize];
    let cells = match DynamicImage::from_decoder(decoder).map_err(unreadable)? {
        DynamicImage::ImageLuma8(grey) => {
            grey.rchunks(size[0]).flatten().map(|&grey| shades.by_grey[usize::from(grey)]).collect()
        }
        other => {
            other.into_rgba8().as_chunks().0.rchunks(size[0]).flatten().map(|&pixel| cell(pixel, shades)).collect()
        }
    };
    Ok((source, size, cells))
}

fn cell(pixel: [u8; 4], shades: &Shades) -> Cell {
    let [red, green, blue, alpha] = pixel.map(usize::from);
    if shades.heeds_alpha && alpha < 255 {
        return Cell::Unknown;
    }
    // The weights of Rec. 601, by which Nav2's image library turns colours to grey.
    shades.by_grey[(299 * red + 587 * green + 114 * blue + 500) / 1000]
}
