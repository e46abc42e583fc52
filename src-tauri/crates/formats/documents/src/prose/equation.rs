//! Office's equations, in Word files and on slides.

use roxmltree::Node;

use super::math;
use crate::{
    nodes::{child, children, elements, name, setting, switch},
    notation::{Runs, struck},
};

pub(crate) fn text(parent: Node) -> String {
    let mut line = Runs::default();
    write(parent, &mut line);
    line.text()
}

fn write(parent: Node, line: &mut Runs) {
    let shown = || elements(parent).filter(|it| !name(*it).ends_with("Pr"));
    for node in shown() {
        let part = |tag| child(node, tag).map(text).unwrap_or_default();
        let parts = |node| children(node, "e").map(text).collect::<Vec<_>>();
        let sign = |path: [&'static str; 2], usual| setting(node, &path).unwrap_or(usual);
        match name(node) {
            "t" => line.plain(node.text().unwrap_or_default()),
            "r" if children(node, "rPr").any(|it| switch(it, &["strike"]) == Some(true)) => {
                line.plain(&struck(&text(node)));
            }
            "del" => {}
            "oMath"
                if node
                    .prev_sibling_element()
                    .is_some_and(|it| name(it) == "oMath") =>
            {
                line.plain("\n");
                write(node, line);
            }
            "f" if sign(["fPr", "type"], "") == "noBar" => {
                line.plain(&math::stack(&part("num"), &part("den")));
            }
            "f" => line.plain(&math::fraction(&part("num"), &part("den"))),
            "d" => {
                line.plain(sign(["dPr", "begChr"], "("));
                line.plain(&parts(node).join(sign(["dPr", "sepChr"], "|")));
                line.plain(sign(["dPr", "endChr"], ")"));
            }
            "sSup" | "sSub" | "sSubSup" => {
                line.plain(&math::base(&part("e")));
                math::scripts(line, &part("sub"), &part("sup"));
            }
            "sPre" => {
                math::scripts(line, &part("sub"), &part("sup"));
                line.plain(&part("e"));
            }
            "nary" => {
                line.plain(sign(["naryPr", "chr"], "∫"));
                math::scripts(line, &part("sub"), &part("sup"));
                line.plain(&format!(" {}", math::grouped(&part("e"))));
            }
            "limLow" | "limUpp" => {
                line.plain(&part("e"));
                match name(node) {
                    "limLow" => math::scripts(line, &part("lim"), ""),
                    _ => math::scripts(line, "", &part("lim")),
                }
            }
            "rad" => line.plain(&math::root(&part("deg"), &part("e"))),
            "func" => {
                let argument = math::grouped(&part("e"));
                match argument.starts_with('(') {
                    true => line.plain(&(part("fName") + &argument)),
                    false => line.plain(&format!("{}({argument})", part("fName"))),
                }
            }
            "m" => line.plain(&math::matrix(children(node, "mr").map(parts).collect())),
            "eqArr" => line.plain(&parts(node).join("; ").replace('&', "")),
            "acc" => line.plain(&(math::grouped(&part("e")) + sign(["accPr", "chr"], "\u{302}"))),
            "bar" => line.plain(&(math::grouped(&part("e")) + "\u{305}")),
            "borderBox" if is_crossed_out(node) => line.plain(&struck(&part("e"))),
            "phant" if switch(node, &["phantPr", "show"]) == Some(false) => {}
            _ => write(node, line),
        }
    }
}

fn is_crossed_out(node: Node) -> bool {
    let lines = ["strikeH", "strikeBLTR", "strikeTLBR"];
    lines
        .into_iter()
        .any(|line| switch(node, &["borderBoxPr", line]) == Some(true))
}
