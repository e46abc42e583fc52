//! What GTK 4 leaves to be worked out.

use futures::future::join_all;

use super::{
    calls::{ACCESSIBLE, COMPONENT, Object},
    walk::Walk,
};

impl Walk<'_> {
    /// Every page of a stack that was ever shown keeps its place, as does the menu behind a
    /// submenu. Only the one in front says that its own middle is in it.
    pub async fn drop_hidden_pages(&self, pages: &mut Vec<Object>) {
        let holder = match &pages[..] {
            [first, _, ..] => self.calls.property(first, ACCESSIBLE, "Parent").await,
            _ => None,
        };
        match holder {
            Some(holder) if self.calls.name(&holder).await == "GtkStackPage" => {}
            _ => return,
        }
        let is_in_front = async |page: &Object| {
            let middle = self.extents(page).await?.centre();
            let asked = (middle.x, middle.y, 1_u32);
            self.calls.call(page, COMPONENT, "Contains", &asked).await
        };
        let answers: Vec<Option<bool>> = join_all(pages.iter().map(is_in_front)).await;
        if answers.contains(&Some(true)) {
            let mut answers = answers.into_iter();
            pages.retain(|_| answers.next() == Some(Some(true)));
        }
    }

    /// Nothing else tells that an item leads to a submenu.
    pub async fn has_an_arrow(&self, item: &Object) -> bool {
        match self.calls.children(item).await.last() {
            Some(last) => self.calls.name(last).await == "GtkBuiltinIcon",
            None => false,
        }
    }
}
