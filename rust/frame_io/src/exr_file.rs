//! Lossless floats. Layers are channels named `layer.channel` in a single part, which is the form that most readers
//! know.

use std::fs::File;
use std::io::{BufReader, Cursor};

use exr::block::writer::ChunksWriter;
use exr::block::{self, BlockIndex, UncompressedBlock};
use exr::compression::Compression;
use exr::meta::BlockDescription;
use exr::meta::attribute::{AttributeValue, ChannelDescription, LineOrder, SampleType, Text};
use exr::meta::header::Header;
use glam::UVec2;
use rayon::prelude::*;

use crate::{EncodeError, check_size};

/// One component of a picture's pixels.
#[derive(Clone, Copy)]
pub struct Channel<'a> {
    pub name: &'a str,
    pub pixels: &'a [[f32; 4]],
    pub component: usize,
}

/// Compresses on the threads of rayon's current pool. Any `instance_paths` become the attribute `instancePaths`.
pub fn encode_exr(size: UVec2, channels: &[Channel], instance_paths: &[String]) -> Result<Vec<u8>, EncodeError> {
    channels.iter().try_for_each(|channel| check_size(size, channel.pixels.len()))?;
    let mut channels = channels.to_vec();
    channels.sort_by_key(|channel| channel.name);
    let text = |text: &str| Text::from_slice_unchecked(text.as_bytes());
    let described = channels.iter().map(|channel| ChannelDescription::new(text(channel.name), SampleType::F32, true));
    let width = size.x as usize;
    let mut header = Header::new(Text::default(), (width, size.y as usize), described.collect()).with_encoding(
        Compression::ZIP16,
        BlockDescription::ScanLines,
        LineOrder::Increasing,
    );
    header.own_attributes.layer_name = None;
    // There can be only one such attribute: the library writes them in a hash map's order, which differs between runs.
    if !instance_paths.is_empty() {
        let paths = AttributeValue::TextVector(instance_paths.iter().map(|path| text(path)).collect());
        header.own_attributes.other.insert(text("instancePaths"), paths);
    }

    let gather = |index: BlockIndex| {
        let mut data = Vec::with_capacity(index.pixel_size.area() * channels.len() * size_of::<f32>());
        for y in index.pixel_position.y()..index.pixel_position.y() + index.pixel_size.y() {
            for Channel { pixels, component, .. } in &channels {
                data.extend(pixels[y * width..][..width].iter().flat_map(|pixel| pixel[*component].to_ne_bytes()));
            }
        }
        UncompressedBlock { index, data }
    };
    let mut bytes = Cursor::new(Vec::new());
    block::write(&mut bytes, [header].into_iter().collect(), true, |meta, writer| {
        let blocks: Vec<_> = block::enumerate_ordered_header_block_indices(&meta.headers).collect();
        let chunks: Vec<_> =
            blocks.par_iter().map(|&(_, index)| gather(index).compress_to_chunk(&meta.headers)).collect();
        blocks.iter().zip(chunks).try_for_each(|(&(place, _), chunk)| writer.write_chunk(place, chunk?))
    })?;
    Ok(bytes.into_inner())
}

/// Reads the header and the last rows.
pub fn is_complete(file: File) -> bool {
    let last = block::read(BufReader::new(file), false).and_then(|reader| {
        reader.filter_chunks(true, |meta, _, block| {
            block.pixel_position.y() + block.pixel_size.y() == meta.headers[block.layer].layer_size.y()
        })
    });
    last.is_ok_and(|mut chunks| chunks.len() > 0 && chunks.all(|chunk| chunk.is_ok()))
}
