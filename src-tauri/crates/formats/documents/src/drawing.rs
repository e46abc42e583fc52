//! What Word files and slides hold besides text: pictures, charts, diagrams and other programs' objects.

use std::collections::HashMap;

use roxmltree::Node;

use crate::{
    chart,
    child::Failure,
    nodes::{all, attribute, name, words},
    notation::marker,
    package::{Package, xml},
};

const RELATIONS: &str = "relationships";

/// What one part of a package refers to.
#[derive(Default)]
pub(crate) struct Related {
    /// By id: an address or a part's name.
    targets: HashMap<String, String>,
    /// By id: the marker of a chart or a diagram.
    figures: HashMap<String, String>,
}

impl Related {
    pub fn of(package: &mut Package, part: &str) -> Result<Self, Failure> {
        let mut related = Self::default();
        for relation in package.relations(part)? {
            let describe = match relation.kind.as_str() {
                "chart" | "chartEx" => Some(chart::described as fn(&str) -> _),
                "diagramData" => Some(diagram as fn(&str) -> _),
                _ => None,
            };
            // One that cannot be read still leaves its marker.
            if let Some(describe) = describe
                && let Some(Ok(text)) = package.text(&relation.target)?.map(|it| describe(&it))
            {
                related.figures.insert(relation.id.clone(), text);
            }
            related.targets.insert(relation.id, relation.target);
        }
        Ok(related)
    }

    pub fn target(&self, node: Node) -> Option<&str> {
        self.targets.get(relation(node, "id")?).map(String::as_str)
    }

    /// The marker for `node`, if it is such a thing. `about` is its description for the blind.
    pub fn marker(&self, node: Node, about: &str) -> Option<String> {
        let figure = |key, kind| {
            let found = relation(node, key).and_then(|id| self.figures.get(id));
            found.cloned().unwrap_or_else(|| marker(kind, about))
        };
        let holds = |tag| all(node, tag).next().is_some();
        Some(match name(node) {
            "chart" => figure("id", "Chart"),
            "relIds" => figure("dm", "Diagram"),
            "pic" if holds("videoFile") => marker("Video", about),
            "pic" if holds("audioFile") => marker("Sound", about),
            "pic" | "imagedata" | "pict" => marker("Picture", about),
            "contentPart" => marker("Handwriting", about),
            "model3d" => marker("3D model", about),
            "oleObj" | "OLEObject" => {
                let program = attribute(node, "progId").or(attribute(node, "ProgID"));
                marker("Embedded object", program.unwrap_or_default())
            }
            "control" => marker(
                "Embedded control",
                attribute(node, "name").unwrap_or_default(),
            ),
            _ => return None,
        })
    }
}

/// An element may have an `id` of its own beside the one that refers to a part.
pub fn relation<'a>(node: Node<'a, '_>, wanted: &str) -> Option<&'a str> {
    let named = || node.attributes().filter(|it| it.name() == wanted);
    let proper = named().find(|it| it.namespace().is_some_and(|it| it.ends_with(RELATIONS)));
    proper.or_else(|| named().next()).map(|it| it.value())
}

/// SmartArt, by its words.
fn diagram(data: &str) -> Result<String, Failure> {
    let data = xml(data)?;
    let point = |point| all(point, "p").map(words).collect::<Vec<_>>().join(" ");
    let points = all(data.root(), "pt").map(point);
    let points: Vec<String> = points.filter(|it| !it.trim().is_empty()).collect();
    Ok(marker("Diagram", &points.join("; ")))
}
