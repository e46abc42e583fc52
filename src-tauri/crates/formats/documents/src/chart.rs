//! A chart of an Office file in words, from the copy of its values that the file keeps with it.

use roxmltree::Node;

use crate::{child::Failure, notation, package, sheets::NumberFormat};

/// Of one series. The rest are counted.
const POINTS: usize = 50;

/// `[Chart: bar, "Sales"; series "North" (Sheet1!B2:B3): Q1 = 10, Q2 = 12]`.
pub(crate) fn described(xml: &str) -> Result<String, Failure> {
    let document = package::xml(xml)?;
    let root = document.root_element();
    let is_1904 = named(root, "date1904").any(|it| !matches!(value(it), "0" | "false"));
    let mut kinds: Vec<&str> = Vec::new();
    let mut details = Vec::new();
    for title in named(root, "title").filter(|it| !is_under(*it, "chart")) {
        let text = words(title);
        details.extend((!text.is_empty()).then(|| format!("axis \"{text}\"")));
    }
    for series in named(root, "ser").chain(named(root, "series")) {
        let plot = series.parent().map_or("", name);
        let kind = (series.attribute("layoutId"))
            .unwrap_or(plot.trim_end_matches("Chart").trim_end_matches("3D"));
        if !kinds.contains(&kind) {
            kinds.push(kind);
        }
        details.push(of_series(series, root, is_1904));
    }
    let title = named(root, "title").find(|it| is_under(*it, "chart"));
    let title = title.map(words).filter(|it| !it.is_empty());
    Ok(marker(&kinds, title.as_deref(), details))
}

pub(crate) fn marker(kinds: &[&str], title: Option<&str>, details: Vec<String>) -> String {
    let head = [
        Some(kinds.join(" and ")),
        title.map(|it| format!("\"{it}\"")),
    ];
    let head: Vec<_> = (head.into_iter().flatten().filter(|it| !it.is_empty())).collect();
    let parts = [head.join(", ")].into_iter().chain(details);
    let parts: Vec<_> = parts.filter(|it| !it.is_empty()).collect();
    notation::marker("Chart", &parts.join("; "))
}

/// `points` are labels, which may be empty, and values.
pub(crate) fn series(name: &str, source: &str, points: &[(String, String)]) -> String {
    let mut text = String::from("series");
    if !name.is_empty() {
        text += &format!(" \"{name}\"");
    }
    if !source.is_empty() {
        text += &format!(" ({})", source.replace('$', ""));
    }
    for (at, (label, value)) in points.iter().take(POINTS).enumerate() {
        text += if at == 0 { ": " } else { ", " };
        text += &match label.as_str() {
            "" => value.clone(),
            label => format!("{label} = {value}"),
        };
    }
    if points.len() > POINTS {
        text += &format!(", and {} more", points.len() - POINTS);
    }
    text
}

fn of_series(node: Node, root: Node, is_1904: bool) -> String {
    // The kinds that Office 2016 added keep their values apart from their series.
    let id = child(node, &["dataId"]).map(value);
    let apart = named(root, "data").find(|it| id.is_some() && it.attribute("id") == id);
    let holder = apart.unwrap_or(node);
    let labels = child(holder, &["cat", "xVal", "strDim"]).map(|it| points(it, is_1904));
    let labels = labels.unwrap_or_default();
    let label = |index: usize| {
        let first = labels.partition_point(|(at, _)| *at < index);
        let levels = labels[first..].iter().take_while(|(at, _)| *at == index);
        let levels: Vec<&str> = levels.map(|(_, text)| text.as_str()).collect();
        levels.into_iter().rev().collect::<Vec<_>>().join(" ")
    };
    let values = child(holder, &["val", "yVal", "numDim"]);
    let source = values.and_then(|it| named(it, "f").next()?.text());
    let values = values.into_iter().flat_map(|it| points(it, is_1904));
    let points: Vec<_> = values.map(|(at, value)| (label(at), value)).collect();
    let name = child(node, &["tx"]).map(words).unwrap_or_default();
    series(&name, source.unwrap_or_default(), &points)
}

/// In the order of their indexes. Labels of several levels share one.
fn points(node: Node, is_1904: bool) -> Vec<(usize, String)> {
    let code = named(node, "formatCode").next().and_then(|it| it.text());
    let code = code.or(named(node, "lvl").find_map(|it| it.attribute("formatCode")));
    let point = |point: Node| {
        let text = child(point, &["v"]).unwrap_or(point).text()?;
        let code = point.attribute("formatCode").or(code);
        let shown = code
            .zip(text.parse().ok())
            .map(|(code, number)| NumberFormat::of(code).shown(number, is_1904));
        let index = point.attribute("idx")?.parse().ok()?;
        Some((index, shown.unwrap_or(text.into())))
    };
    let mut points: Vec<_> = named(node, "pt").filter_map(point).collect();
    points.sort_by_key(|(index, _)| *index);
    points
}

fn words(node: Node) -> String {
    let pieces = node.descendants().map(|it| match name(it) {
        "t" => it.text().unwrap_or_default().into(),
        "v" => format!(" {}", it.text().unwrap_or_default()),
        "p" | "br" => " ".into(),
        _ => String::new(),
    });
    pieces.collect::<String>().trim().into()
}

fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

fn value<'a>(node: Node<'a, '_>) -> &'a str {
    node.attribute("val").unwrap_or_default()
}

fn is_under(node: Node, parent: &str) -> bool {
    node.parent().is_some_and(|it| name(it) == parent)
}

fn child<'a, 'b>(node: Node<'a, 'b>, names: &[&str]) -> Option<Node<'a, 'b>> {
    node.children().find(|it| names.contains(&name(*it)))
}

fn named<'a, 'b>(node: Node<'a, 'b>, wanted: &'a str) -> impl Iterator<Item = Node<'a, 'b>> {
    node.descendants().filter(move |it| name(*it) == wanted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chart_gives_its_kind_its_title_and_its_values_as_they_are_shown() {
        let xml = r#"<chartSpace><chart><title><tx><rich><p><r><t>Mar</t></r><r><t>gin</t></r></p></rich></tx></title>
            <plotArea><bar3DChart><ser><tx><strRef><f>S!$B$1</f><strCache><pt idx="0"><v>North</v></pt></strCache></strRef></tx>
            <cat><numRef><numCache><formatCode>mmm\-yy</formatCode><pt idx="0"><v>46023</v></pt><pt idx="1"><v>46054</v></pt></numCache></numRef></cat>
            <val><numRef><f>S!$B$2:$B$3</f><numCache><formatCode>0%</formatCode><pt idx="1"><v>0.12</v></pt></numCache></numRef></val>
            </ser></bar3DChart><valAx><title><tx><rich><p><r><t>Share</t></r></p></rich></tx></title></valAx></plotArea></chart></chartSpace>"#;
        assert_eq!(
            described(xml).unwrap(),
            r#"[Chart: bar, "Margin"; axis "Share"; series "North" (S!B2:B3): 2026-02-01 = 12%]"#
        );
        assert_eq!(described("<chartSpace/>").unwrap(), "[Chart]");
    }
}
