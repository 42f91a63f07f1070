use bytemuck::Pod;
use serde::{Deserialize, Serialize};

use crate::binary::array;

/// Lists of any length, one for each vertex. Both arrays are empty when every list is.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Lists<T: Pod> {
    #[serde(with = "array")]
    pub starts: Vec<u32>,
    #[serde(with = "array")]
    pub items: Vec<T>,
}

impl<T: Pod> Lists<T> {
    pub fn collect<I: IntoIterator<Item = T>>(lists: impl Iterator<Item = I>) -> Self {
        let (mut starts, mut items) = (vec![0], Vec::new());
        for list in lists {
            items.extend(list);
            starts.push(items.len() as u32);
        }
        items.shrink_to_fit();
        Self { starts: if items.is_empty() { Vec::new() } else { starts }, items }
    }

    pub fn of(&self, vertex: usize) -> &[T] {
        self.starts.get(vertex..vertex + 2).map_or(&[], |ends| &self.items[ends[0] as usize..ends[1] as usize])
    }

    /// Whether ones that were read from a file are as [`collect`](Self::collect) makes them.
    pub fn is_whole(&self, vertices: usize) -> bool {
        let Self { starts, items } = self;
        let spans_items = starts.first() == Some(&0) && starts.last() == Some(&(items.len() as u32));
        if items.is_empty() {
            starts.is_empty()
        } else {
            starts.len() == vertices + 1 && starts.is_sorted() && spans_items
        }
    }
}
