//! Globals and stack slots. A pointer has the number of its object above an offset of 32 bits.

use std::ops::Range;

use super::value::{Value, mask};

#[derive(Clone, Copy)]
pub struct Byte {
    pub bits: u8,
    pub is_poison: bool,
    promises: u32,
}

#[derive(Default)]
pub struct Memory {
    bytes: Vec<Byte>,
    /// Where in `bytes` each object lies. Numbers are not used again: a dead object is empty.
    objects: Vec<Range<usize>>,
}

/// The address of an object. Null belongs to none.
pub fn address_of(object: usize) -> u64 {
    (object as u64 + 1) << 32
}

pub fn object_at(address: u64) -> usize {
    ((address >> 32) as usize).wrapping_sub(1)
}

impl Memory {
    /// Globals of these sizes, each filled with the start of `contents`.
    pub fn with_globals(sizes: &[usize], contents: &[u8]) -> Self {
        let mut memory = Self::default();
        for &size in sizes {
            let start = memory.bytes.len();
            memory
                .bytes
                .extend(contents[..size].iter().map(|&bits| Byte {
                    bits,
                    is_poison: false,
                    promises: 0,
                }));
            memory.objects.push(start..start + size);
        }
        memory
    }

    pub fn object_count(&self) -> usize {
        self.objects.len()
    }

    pub fn allocate(&mut self, size: usize) -> Value {
        let start = self.bytes.len();
        self.bytes.resize(
            start + size,
            Byte {
                bits: 0,
                is_poison: true,
                promises: 0,
            },
        );
        self.objects.push(start..start + size);
        Value::new(address_of(self.objects.len() - 1))
    }

    /// Ends the life of all objects from this one on.
    pub fn free_from(&mut self, first: usize) {
        self.objects[first..].fill(0..0);
    }

    /// Makes all of an object's bytes poison.
    pub fn forget(&mut self, pointer: Value) {
        let object = self
            .objects
            .get(object_at(pointer.bits))
            .cloned()
            .unwrap_or_default();
        self.bytes[object]
            .iter_mut()
            .for_each(|byte| byte.is_poison = true);
    }

    /// Where the bytes are, if all of them are inside a live object.
    pub fn locate(&self, pointer: Value, size: usize) -> Option<Range<usize>> {
        let object = self.objects.get(object_at(pointer.bits))?;
        let start = object.start + pointer.bits as u32 as usize;
        (!pointer.is_poison && start + size <= object.end).then_some(start..start + size)
    }

    pub fn read(&self, place: Range<usize>, width: u32) -> Value {
        let value = self.bytes[place]
            .iter()
            .rfold(Value::default(), |value, byte| Value {
                bits: value.bits << 8 | u64::from(byte.bits),
                is_poison: value.is_poison || byte.is_poison,
                promises: value.promises | byte.promises,
            });
        Value {
            bits: value.bits & mask(width),
            ..value
        }
    }

    pub fn write(
        &mut self,
        place: Range<usize>,
        Value {
            bits,
            is_poison,
            promises,
        }: Value,
    ) {
        for (byte, bits) in self.bytes[place].iter_mut().zip(bits.to_le_bytes()) {
            *byte = Byte {
                bits,
                is_poison,
                promises,
            };
        }
    }

    pub fn copy(&mut self, from: Range<usize>, to: Range<usize>) {
        self.bytes.copy_within(from, to.start);
    }

    pub fn contents(&self, object: usize) -> &[Byte] {
        &self.bytes[self.objects[object].clone()]
    }
}
