//! From a page's HTML to Markdown. A child process does it, as for a document: some thousand nested
//! tags are enough to keep a parser busy for hours.

use deskhand_documents::child::{self, Failure};
use deskhand_net::Url;
use deskhand_tool::{ToolError, shortened};
use dom_query::Document;
use dom_smoothie::{Config, Readability};
use htmd::{
    HtmlToMarkdown,
    element_handler::{Element, HandlerResult, Handlers},
    options::{BulletListMarker, Options},
};
use serde::{Deserialize, Serialize};

use crate::limits;

const JOB: &str = "--read-web-page";
const UNSEEN: &str =
    "script, style, noscript, template, svg, iframe, head > *, [hidden], source, link, meta";
const AROUND: &str = "nav, [role=navigation], body > footer, [role=contentinfo]";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Readable {
    pub title: String,
    pub whole: String,
    /// Without menus and the like, if that is noticeably less.
    pub main: Option<String>,
    /// What a reader should know, such as that the text is missing.
    pub note: Option<String>,
}

/// Every program with the web tools calls this first.
pub fn intercept() {
    child::serve(JOB, convert);
}

pub(crate) async fn readable(html: &str, url: &Url) -> Result<Readable, ToolError> {
    child::ask(JOB, "The page", &url.as_str(), html.as_bytes()).await
}

/// The text of a small piece, such as a search result's excerpt.
pub(crate) fn text_of(fragment: &str) -> String {
    let fragment = &fragment[..fragment.floor_char_boundary(5000)];
    shortened(&Document::fragment(fragment).root().text(), 500)
}

fn convert(url: String, html: Vec<u8>) -> Result<Readable, Failure> {
    let document = Document::from(&*String::from_utf8_lossy(&html));
    flatten(&document);
    let first = |selector: &str| document.select_single(selector);
    let title = [first("head > title").text(), first("h1").text()]
        .into_iter()
        .find(|it| !it.trim().is_empty());
    let base = Url::parse(&url).ok();
    let base = base.map(|url| {
        url.join(&first("base[href]").attr_or("href", ""))
            .unwrap_or(url)
    });
    let absolute = |link: &str| {
        base.as_ref()?
            .join(link.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
    };
    let refresh = first("meta[http-equiv=refresh i]")
        .attr_or("content", "")
        .to_string();
    let onward = refresh
        .split_once('=')
        .and_then(|(_, link)| absolute(link.trim_matches(['"', '\'', ' '])));
    let has_script = first("script").exists();

    document.select(UNSEEN).remove();
    for (selector, attribute) in [("a[href]", "href"), ("img", "src")] {
        for element in document.select(selector).iter() {
            let link = element.attr_or(attribute, "");
            match absolute(&link).filter(|_| !link.is_empty() && !link.starts_with('#')) {
                Some(url) => element.set_attr(attribute, url.as_str()),
                None => element.remove_attr(attribute),
            }
            element.remove_attr("title");
        }
    }
    document.select("pre a").remove_attr("href");
    document.select("img:not([alt]), img[alt='']").remove();
    let whole = markdown(&first("body").html());
    document.select(AROUND).remove();
    let main = article(&document).unwrap_or_else(|| markdown(&first("body").html()));
    let note = match onward {
        Some(onward) => Some(format!("The page sends its reader on to {onward}")),
        None if has_script && whole.len() < 200 => {
            Some("It may need JavaScript for its text. Try browser_visit.".into())
        }
        None => None,
    };
    Ok(Readable {
        title: shortened(&title.unwrap_or_default(), 200),
        main: (!main.is_empty() && main.len() * 10 < whole.len() * 9).then_some(main),
        whole,
        note,
    })
}

/// What lies too deep becomes plain text, since the libraries that follow recurse.
fn flatten(document: &Document) {
    let mut waiting = vec![(document.root(), 0)];
    while let Some((node, depth)) = waiting.pop() {
        match depth < limits::HTML_NESTING {
            true => waiting.extend(
                node.element_children()
                    .into_iter()
                    .map(|child| (child, depth + 1)),
            ),
            false => node.set_text(node.text()),
        }
    }
}

/// Only if it holds most of the text: on a shop's or an index's page the guess drops what matters.
fn article(document: &Document) -> Option<String> {
    let config = Config {
        max_elements_to_parse: 30_000,
        keep_classes: true,
        ..Config::default()
    };
    let mut reader = Readability::with_document(document.clone(), None, Some(config)).ok()?;
    let article = reader
        .is_probably_readable()
        .then(|| reader.parse().ok())??;
    let letters = |text: &str| text.chars().filter(|it| !it.is_whitespace()).count();
    let is_most =
        letters(&article.text_content) * 2 > letters(&document.select_single("body").text());
    is_most.then(|| markdown(&article.content))
}

fn markdown(html: &str) -> String {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    let converter = HtmlToMarkdown::builder()
        .options(options)
        .add_handler(vec!["a", "img"], link);
    let converted = converter.build().convert(html);
    converted.unwrap_or_default().trim().into()
}

/// With its address as it is: a model would copy the backslashes that Markdown puts before & and (.
fn link(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let mut result = handlers.fallback(element)?;
    if let Some((text, address)) = result.content.rsplit_once("](") {
        result.content = match text.trim() {
            // An icon.
            "[" => String::new(),
            _ => format!("{text}]({}", address.replace('\\', "")),
        };
    }
    Some(result)
}
