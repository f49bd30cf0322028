use serde::Deserialize;

use super::page::PageRequest;

const PAGE_LENGTH: usize = 100;

#[derive(Deserialize)]
struct PageQuery {
    page: usize,
}

/// One page of a list, and the ways to its neighbours.
pub(super) struct Paged<T> {
    pub items: Vec<T>,
    pub total: usize,
    pub number: usize,
    pub last: usize,
    /// The rest of the query string, which the neighbours keep.
    filters: String,
}

impl<T> Paged<T> {
    /// A number past the end gives the last page, since a bookmark may outlive a longer list.
    pub fn of(mut all: Vec<T>, request: &PageRequest) -> Self {
        let (total, last) = (all.len(), all.len().div_ceil(PAGE_LENGTH).max(1));
        let wanted =
            serde_urlencoded::from_str(&request.query).map_or(1, |PageQuery { page }| page);
        let number = wanted.clamp(1, last);
        all.truncate(number * PAGE_LENGTH);
        let pairs = form_urlencoded::parse(request.query.as_bytes());
        let kept = pairs.filter(|(name, value)| name != "page" && !value.is_empty());
        let filters = form_urlencoded::Serializer::new(String::new()).extend_pairs(kept).finish();
        Self { items: all.split_off((number - 1) * PAGE_LENGTH), total, number, last, filters }
    }

    pub fn is_filtered(&self) -> bool {
        !self.filters.is_empty()
    }

    pub fn previous(&self) -> Option<String> {
        (self.number > 1).then(|| self.link(self.number - 1))
    }

    pub fn next(&self) -> Option<String> {
        (self.number < self.last).then(|| self.link(self.number + 1))
    }

    fn link(&self, number: usize) -> String {
        format!("?{}{}page={number}", self.filters, if self.is_filtered() { "&" } else { "" })
    }
}
