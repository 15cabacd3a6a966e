//! Reads states of version 1. One is, little-endian: four bytes of magic, a `u32` version, the [`Settings`], each
//! member, and the first eight bytes of the BLAKE3 hash of all that.

use bytemuck::{Pod, Zeroable, pod_read_unaligned};
use geodesic_blob::Digest;
use glam::{DVec3, Vec2, Vec3};

use crate::character::Flag;
use crate::{Character, Settings};

const _: () = assert!(cfg!(target_endian = "little"));

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Member {
    position: DVec3,
    floor: u64,
    vectors: [Vec3; 6],
    horizontal_vectors: [Vec2; 4],
    numbers: [f32; 4],
    flags: u64,
}

/// `None` if it is damaged.
pub fn read(bytes: &[u8]) -> Option<(Settings, impl ExactSizeIterator<Item = Character>)> {
    let (content, checksum) = bytes.split_last_chunk()?;
    let (head, members) = content.split_at_checked(8 + size_of::<Settings>())?;
    let members = members.chunks_exact(size_of::<Member>());
    let is_whole = members.remainder().is_empty() && *checksum == Digest::of(content).short().to_le_bytes();
    is_whole.then(|| (pod_read_unaligned(&head[8..]), members.map(|bytes| character(pod_read_unaligned(bytes)))))
}

/// It checks the ground in its next step, as if it had been placed where it is.
fn character(Member { position, floor, vectors, horizontal_vectors, numbers, flags }: Member) -> Character {
    let mut it = Character { position, floor, ..Character::default() };
    [it.velocity, it.move_velocity, it.floor_normal, it.wall_normal, it.platform_velocity, it.anchor] = vectors;
    [it.floor_heading, it.knockback, it.slide_velocity, it.facing] = horizontal_vectors;
    [it.height, it.floor_offset, it.coyote_timer, it.jump_buffer_timer] = numbers;
    // Flags that version 1 did not have stay out of range.
    it.flags = if flags < 2 * Flag::UnderTerrain as u64 { flags as u16 } else { u16::MAX };
    it.set(Flag::DefaultGround, position.y > -0.01 || !it.has(Flag::PositionFromStep));
    it.anchor_velocity = it.platform_velocity();
    it
}
