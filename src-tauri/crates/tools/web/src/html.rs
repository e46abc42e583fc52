//! From a page's HTML to Markdown. A child process does it, as for a document: some thousand nested
//! tags are enough to keep a parser busy for hours.

use deskhand_documents::{
    child::{self, Failure},
    html::{self, Linked},
};
use deskhand_net::Url;
use deskhand_tool::{ToolError, shortened};
use dom_query::Document;
use dom_smoothie::{Config, Readability};
use serde::{Deserialize, Serialize};

const JOB: &str = "--read-web-page";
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

pub(crate) async fn readable(
    html: &str,
    url: &Url,
    styles: &Linked,
) -> Result<Readable, ToolError> {
    child::ask(JOB, "The page", &(url.as_str(), styles), html.as_bytes()).await
}

/// The text of a small piece, such as a search result's excerpt.
pub(crate) fn text_of(fragment: &str) -> String {
    let fragment = &fragment[..fragment.floor_char_boundary(5000)];
    shortened(&Document::fragment(fragment).root().text(), 500)
}

fn convert((url, styles): (String, Linked), html: Vec<u8>) -> Result<Readable, Failure> {
    let source = String::from_utf8_lossy(&html);
    let (document, has_script) = (html::parse(&source, &styles), source.contains("<script"));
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

    for (selector, attribute) in [("a[href]", "href"), ("img, iframe", "src")] {
        for element in document.select(selector).iter() {
            let link = element.attr_or(attribute, "");
            match absolute(&link).filter(|_| !link.is_empty() && !link.starts_with('#')) {
                Some(url) => element.set_attr(attribute, url.as_str()),
                None => element.remove_attr(attribute),
            }
            element.remove_attr("title");
        }
    }
    let body = || {
        first("body")
            .nodes()
            .first()
            .map(html::markdown)
            .unwrap_or_default()
    };
    let whole = body();
    document.select(AROUND).remove();
    let main = article(&document).unwrap_or_else(body);
    let note = match onward {
        Some(onward) => Some(format!("The page sends its reader on to {onward}")),
        None if has_script && whole.len() < 200 => {
            Some("It may need JavaScript for its text. Try browser_visit.".into())
        }
        None => styles.note().map(String::from),
    };
    Ok(Readable {
        title: shortened(&title.unwrap_or_default(), 200),
        main: (!main.is_empty() && main.len() * 10 < whole.len() * 9).then_some(main),
        whole,
        note,
    })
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
    is_most.then(|| html::markdown(&Document::from(article.content).root()))
}
