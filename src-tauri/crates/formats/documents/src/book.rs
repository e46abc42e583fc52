//! An EPUB book: its chapters, in the order in which they are read.

use percent_encoding::percent_decode_str;

use crate::{
    child::Failure,
    html,
    nodes::{all, attribute, words},
    notation::marker,
    package::{Package, resolved, xml},
    prose::{Blocks, Prose},
};

pub(crate) fn read(bytes: &[u8], prose: &mut Prose) -> Result<String, Failure> {
    let mut package = Package::open(bytes)?;
    let container = package.required("META-INF/container.xml")?;
    let container = xml(&container)?;
    let main = all(container.root(), "rootfile").find_map(|it| attribute(it, "full-path"));
    let main = main.ok_or_else(|| Failure::damaged("it names no contents"))?;
    let contents = package.required(main)?;
    let contents = xml(&contents)?;
    let locked = package.text("META-INF/encryption.xml")?.unwrap_or_default();
    let (root, mut blocks) = (contents.root(), Blocks::default());
    for (tag, kind) in [("title", "Title"), ("creator", "Author")] {
        all(root, tag).for_each(|it| blocks.push(&marker(kind, &words(it))));
    }
    let items =
        all(root, "item").filter_map(|it| Some((attribute(it, "id")?, attribute(it, "href")?)));
    let items: std::collections::HashMap<&str, &str> = items.collect();
    for address in all(root, "itemref").filter_map(|it| items.get(attribute(it, "idref")?)) {
        if locked.contains(address) {
            return Err(Failure::Invalid(
                "is locked by its seller (DRM), and only that seller's app can read it.".into(),
            ));
        }
        let part = resolved(main, &percent_decode_str(address).decode_utf8_lossy());
        blocks.push(&match package.text(&part)? {
            Some(chapter) => {
                let styles = styles(&chapter, &part, &mut package).unwrap_or_default();
                html::read_styled(&html::from_xhtml(&chapter), &styles, prose)
            }
            None => marker("Missing from the file", &part),
        });
    }
    Ok(blocks.text)
}

fn styles(chapter: &str, part: &str, package: &mut Package) -> Option<html::Linked> {
    let address = url::Url::parse("book:/").ok()?.join(part).ok()?;
    let mut linked = html::Linked::of(chapter, &address);
    while let Some(url) = linked.next_pending() {
        let part = percent_decode_str(url.path().trim_start_matches('/')).decode_utf8_lossy();
        if let Ok(Some(bytes)) = package.bytes(&part) {
            linked.add(&url, &bytes);
        }
    }
    Some(linked)
}
