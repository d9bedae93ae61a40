//! A table that gives equal values one index. Reading takes no lock; adding locks one shard.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

const SHARDS: usize = 32;

pub(crate) struct Interner<T> {
    values: boxcar::Vec<T>,
    shards: [Shard; SHARDS],
}

/// Pairs of hash and index. Aligned so that two shards never share a cache line.
#[derive(Default)]
#[repr(align(64))]
struct Shard(Mutex<HashTable<(u32, u32)>>);

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self {
            values: boxcar::Vec::new(),
            shards: Default::default(),
        }
    }
}

impl<T> Interner<T> {
    #[inline]
    pub(crate) fn get(&self, index: u32) -> &T {
        &self.values[index as usize]
    }

    pub(crate) fn contains(&self, index: u32) -> bool {
        self.values.get(index as usize).is_some()
    }

    pub(crate) fn intern(&self, value: T) -> u32
    where
        T: Hash + Eq,
    {
        let (hash, mut shard) = self.shard(&value);
        self.search(&shard, hash, &value)
            .unwrap_or_else(|| self.add(&mut shard, hash, value))
    }

    /// Like `intern`, but allocates only for a value that is new.
    pub(crate) fn intern_borrowed<'k, K>(&self, key: &'k K) -> u32
    where
        K: Hash + Eq + ?Sized,
        T: Borrow<K> + From<&'k K>,
    {
        let (hash, mut shard) = self.shard(key);
        self.search(&shard, hash, key)
            .unwrap_or_else(|| self.add(&mut shard, hash, key.into()))
    }

    pub(crate) fn find<K: Hash + Eq + ?Sized>(&self, key: &K) -> Option<u32>
    where
        T: Borrow<K>,
    {
        let (hash, shard) = self.shard(key);
        self.search(&shard, hash, key)
    }

    fn shard<K: Hash + ?Sized>(&self, key: &K) -> (u32, MutexGuard<'_, HashTable<(u32, u32)>>) {
        let hash = FxBuildHasher.hash_one(key);
        let shard = &self.shards[(hash >> 32) as usize % SHARDS];
        (
            hash as u32,
            shard.0.lock().unwrap_or_else(PoisonError::into_inner),
        )
    }

    fn search<K: Eq + ?Sized>(
        &self,
        shard: &HashTable<(u32, u32)>,
        hash: u32,
        key: &K,
    ) -> Option<u32>
    where
        T: Borrow<K>,
    {
        shard
            .find(widen(hash), |&(other, index)| {
                other == hash && self.get(index).borrow() == key
            })
            .map(|&(_, index)| index)
    }

    fn add(&self, shard: &mut HashTable<(u32, u32)>, hash: u32, value: T) -> u32 {
        let index = self.values.push(value) as u32;
        shard.insert_unique(widen(hash), (hash, index), |&(hash, _)| widen(hash));
        index
    }
}

/// The hash table takes its buckets from the low bits and its tags from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
