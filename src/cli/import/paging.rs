//! Reading a list that a registry gives a page at a time.

use std::collections::BTreeMap;

/// The most that a list of schemas gives at once.
pub const PAGE_SIZE: usize = 1000;

/// The whole list by key, or nothing if `get` finds none. `get` takes a page's query parameters.
/// A short page need not be the last, since a server may cap it at any length.
pub fn all_pages<K: Ord, T>(
    get: impl Fn(&str) -> anyhow::Result<Option<Vec<T>>>,
    key: impl Fn(&T) -> K,
) -> anyhow::Result<Option<BTreeMap<K, T>>> {
    let (mut all, mut offset) = (BTreeMap::new(), 0);
    loop {
        let Some(page) = get(&format!("offset={offset}&limit={PAGE_SIZE}"))? else {
            return Ok(None);
        };
        let known = all.len();
        offset += page.len();
        all.extend(page.into_iter().map(|item| (key(&item), item)));
        // Old servers ignore the offset, and answer with everything again.
        if all.len() == known {
            return Ok(Some(all));
        }
    }
}
