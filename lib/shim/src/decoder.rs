//! The decoders of the WHATWG Encoding Standard, from encoding_rs.
//! `halftree/io/items/decoder.cpp` declares these functions, and uses no decoder past its end.

use encoding_rs::{Decoder, DecoderResult, Encoding};

use crate::span;

#[no_mangle]
unsafe extern "C" fn halftree_decoder_new(label: *const u8, size: usize) -> Option<Box<Decoder>> {
    Encoding::for_label_no_replacement(span(label, size)).map(|it| Box::new(it.new_decoder()))
}

#[no_mangle]
extern "C" fn halftree_decoder_free(_: Box<Decoder>) {}

#[no_mangle]
extern "C" fn halftree_decoder_name(decoder: &Decoder, size: &mut usize) -> *const u8 {
    let name = decoder.encoding().name();
    *size = name.len();
    name.as_ptr()
}

/// The most that `size` more bytes can decode to, and at least 1.
#[no_mangle]
extern "C" fn halftree_decoder_room(decoder: &Decoder, size: usize) -> usize {
    let room = decoder.max_utf8_buffer_length_without_replacement(size);
    room.unwrap_or(usize::MAX).max(1)
}

/// `room` is as above, and becomes the number of bytes written.
#[no_mangle]
unsafe extern "C" fn halftree_decoder_decode(
    decoder: &mut Decoder,
    input: *const u8,
    size: usize,
    is_last: bool,
    output: *mut u8,
    room: &mut usize,
) -> bool {
    let output = std::slice::from_raw_parts_mut(output, *room);
    let (result, _, written) =
        decoder.decode_to_utf8_without_replacement(span(input, size), output, is_last);
    *room = written;
    result == DecoderResult::InputEmpty
}
