//! Where a judge ran out of steps, so that the error can name the value and the pattern.

use std::{cell::OnceCell, sync::Arc};

use jsonschema::json::{Array as _, Node as _, Object as _};

use crate::{
    Violation,
    json::{Node, document::bytes_of, pattern::Pattern, wording::brief},
    pointer::pointer_to,
};

/// The value that was being checked when the steps ran out. Each enclosing value is noted too as
/// the error passes upwards, so only the first note counts.
#[derive(Default)]
pub struct ExhaustionSite {
    /// The address of the value's text. Keeping a path would slow down every check.
    address: OnceCell<usize>,
    pattern: OnceCell<Arc<Pattern>>,
}

impl ExhaustionSite {
    #[cold]
    pub fn note(&self, value: Node<'_>, pattern: Option<&Arc<Pattern>>) {
        if self.address.set(bytes_of(value).as_ptr().addr()).is_ok()
            && let Some(pattern) = pattern
        {
            self.pattern.get_or_init(|| pattern.clone());
        }
    }

    pub fn pattern(&self) -> Option<&Arc<Pattern>> {
        self.pattern.get()
    }

    /// Moves a violation of the whole payload to the place that was noted.
    pub fn locate(&self, mut violation: Violation, payload: Node<'_>) -> Violation {
        let mut value = payload;
        while let Some((token, child)) = self.child_around(value) {
            violation.path += &pointer_to(&token);
            value = child;
        }
        if let Some(pattern) = self.pattern() {
            let text = brief(pattern.text());
            violation.message += &format!("; they ran out while matching the pattern `{text}`");
        }
        violation
    }

    /// The member or element whose text holds the noted value.
    fn child_around<'a>(&self, parent: Node<'a>) -> Option<(String, Node<'a>)> {
        let address = self.address.get()?;
        let is_around = |child: Node<'_>| {
            let text = bytes_of(child).as_ptr_range();
            (text.start.addr()..text.end.addr()).contains(address)
        };
        if let Some(object) = parent.as_object() {
            let (key, member) = object.members().find(|(_, member)| is_around(*member))?;
            return Some((key.into_owned(), member));
        }
        let array = parent.as_array()?;
        let (index, item) = array.elements().enumerate().find(|(_, item)| is_around(*item))?;
        Some((index.to_string(), item))
    }
}
