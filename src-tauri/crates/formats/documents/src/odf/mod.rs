//! OpenDocument text and presentations, packed or as one file of XML.

mod body;
mod objects;
mod styles;

use std::collections::HashMap;

use roxmltree::Node;

use crate::{
    Content, Pages, Slide, Slides,
    child::Failure,
    nodes::{all, at, attribute, child, children, elements, name, shallow},
    package::Package,
    prose::Prose,
};
use body::Reader;

pub(crate) fn read(bytes: &[u8], pages: &Pages, prose: &mut Prose) -> Result<Content, Failure> {
    let mut package = Package::open(bytes)?;
    let manifest = package.text("META-INF/manifest.xml")?.unwrap_or_default();
    if manifest.contains("encryption-data") {
        return Err(Failure::password());
    }
    let mut objects = HashMap::new();
    for part in package.parts() {
        if let Some(folder) = part.strip_suffix("/content.xml") {
            objects.insert(
                folder.to_owned(),
                objects::described(&package.required(&part)?),
            );
        }
    }
    let (content, styles) = (
        package.required("content.xml")?,
        package.text("styles.xml")?,
    );
    let content = shallow(&content)?;
    let styles = styles.as_deref().map(shallow).transpose()?;
    let styles = styles.as_ref().unwrap_or(&content).root_element();
    whole(content.root_element(), styles, objects, pages, prose)
}

pub(crate) fn read_xml(text: &str, pages: &Pages, prose: &mut Prose) -> Result<Content, Failure> {
    let document = shallow(text)?;
    let root = document.root_element();
    whole(root, root, HashMap::new(), pages, prose)
}

fn whole<'a>(
    content: Node<'a, 'a>,
    styles: Node<'a, 'a>,
    objects: HashMap<String, String>,
    pages: &Pages,
    prose: &'a mut Prose,
) -> Result<Content, Failure> {
    let body = child(content, "body").map(|body| {
        elements(body)
            .next()
            .filter(|it| matches!(name(*it), "text" | "presentation" | "drawing"))
            .unwrap_or(body)
    });
    let body = body.ok_or_else(|| Failure::damaged("it has no body"))?;
    let mut reader = Reader::new(prose, objects, body);
    reader.styles.add(styles);
    let slides: Vec<Node> = children(body, "page").collect();
    for master in child(styles, "master-styles")
        .into_iter()
        .flat_map(elements)
    {
        let is_used =
            |slide: &Node| attribute(*slide, "master-page-name") == attribute(master, "name");
        for part in elements(master) {
            let kind = match name(part).split('-').next() {
                _ if attribute(part, "display") == Some("false") => continue,
                Some("header") => "Page header",
                Some("footer") => "Page footer",
                _ if attribute(part, "class").is_some() || name(part) == "notes" => continue,
                _ if slides.iter().any(is_used) => "On the slides' background",
                _ => continue,
            };
            let text = match slides.is_empty() {
                true => reader.blocks(part),
                false => reader.shape(part),
            };
            reader.prose.close_with(kind, &text);
        }
    }
    reader.styles.add(content);
    if slides.is_empty() {
        let text = reader.blocks(body);
        return Ok(Content::Text(reader.prose.whole(text)));
    }
    for footer in all(body, "footer-decl").chain(all(body, "header-decl")) {
        reader.prose.close_with(
            "On the slides' background",
            footer.text().unwrap_or_default(),
        );
    }
    let slide = |number: usize| {
        let page = slides[number - 1];
        let visibility = reader.styles.property(
            "drawing-page",
            page,
            "drawing-page-properties",
            "visibility",
        );
        let hidden = (visibility == Some("hidden")).then(|| "[It is hidden in the show.]".into());
        let text = reader.slide(page);
        let notes = at(page, &["notes"])
            .map(|notes| reader.blocks(notes))
            .filter(|it| !it.is_empty());
        let notes = notes.map(|notes| format!("[Speaker's notes]\n{notes}"));
        let parts: Vec<String> = [hidden, Some(text), notes].into_iter().flatten().collect();
        let text = parts.join("\n\n").trim().into();
        Slide { number, text }
    };
    Ok(Content::Slides(Slides {
        count: slides.len(),
        slides: pages
            .numbers(slides.len(), "slide")?
            .into_iter()
            .map(slide)
            .collect(),
        rest: reader.prose.whole(String::new()),
    }))
}
