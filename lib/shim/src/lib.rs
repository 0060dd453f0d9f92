//! A C interface to the crates that halftree needs, a module for each. It adds no logic.

mod decoder;
mod ml_kem;
mod phone;

// blst is C already. Naming it puts its objects in the archive.
extern crate blst;

/// The bytes of a C++ span, whose pointer may be null if it is empty.
unsafe fn span<'a>(data: *const u8, size: usize) -> &'a [u8] {
    if size == 0 {
        return &[];
    }
    std::slice::from_raw_parts(data, size)
}
