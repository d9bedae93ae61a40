//! Many short lists in two allocations.

/// A list of `T` for each index up to a bound, and an empty one beyond.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lists<T> {
    /// List `i` is `items[starts[i]..starts[i + 1]]`.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Sorts items into the lists that they name, and keeps their order within each.
    pub(crate) fn group(bound: usize, entries: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        // The counts are shifted by two, so that filling the lists leaves their starts behind.
        let mut starts = vec![0u32; bound + 2];
        let mut filler = None;
        entries.clone().for_each(|(index, item)| {
            starts[index + 2] += 1;
            filler = Some(item);
        });
        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut items = filler.map_or(Vec::new(), |item| vec![item; starts[bound + 1] as usize]);
        entries.for_each(|(index, item)| {
            items[starts[index + 1] as usize] = item;
            starts[index + 1] += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> &[T] {
        match self.starts.get(index..index + 2) {
            Some(&[start, end]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }
}
