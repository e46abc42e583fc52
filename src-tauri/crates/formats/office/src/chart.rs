//! A native chart's part, for workbooks and decks.

use deskhand_documents::Address;
use serde::{Deserialize, Serialize};

use crate::{package::DECLARATION, patch::escaped};

pub(crate) const CONTENT_TYPE: &str =
    "application/vnd.openxmlformats-officedocument.drawingml.chart+xml";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Column,
    Bar,
    Line,
    Area,
    Pie,
    Scatter,
}

pub(crate) struct Chart {
    pub kind: Kind,
    pub title: String,
    pub is_stacked: bool,
    /// For a scatter chart, the values along the bottom.
    pub labels: Source,
    /// Each with its name.
    pub series: Vec<(Source, Source)>,
    /// In points.
    pub text_size: u32,
}

/// Cells of a workbook, with the copy of their values that a chart keeps.
pub(crate) struct Source {
    /// "Sales!$B$2:$B$9". Empty for a name that is in no cell.
    pub formula: String,
    /// That of numbers and dates. Absent for texts.
    pub format: Option<String>,
    /// Empty where a cell has none.
    pub values: Vec<String>,
}

impl Source {
    /// `sheet` is as a formula spells it.
    pub fn formula(sheet: &str, from: Address, to: Address) -> String {
        let fixed = |at: Address| format!("${}${}", Address::letters(at.column), at.row + 1);
        match from == to {
            true => format!("{sheet}!{}", fixed(from)),
            false => format!("{sheet}!{}:{}", fixed(from), fixed(to)),
        }
    }

    fn xml(&self) -> String {
        let (formula, points) = (escaped(&self.formula), points("c:", &self.values));
        match &self.format {
            _ if formula.is_empty() => format!("<c:v>{}</c:v>", escaped(&self.values.concat())),
            Some(format) => format!(
                "<c:numRef><c:f>{formula}</c:f><c:numCache><c:formatCode>{}</c:formatCode>{points}</c:numCache></c:numRef>",
                escaped(format)
            ),
            None => format!(
                "<c:strRef><c:f>{formula}</c:f><c:strCache>{points}</c:strCache></c:strRef>"
            ),
        }
    }
}

/// The count and the values of a cache, with the prefix `c`.
pub(crate) fn points(c: &str, values: &[String]) -> String {
    let given = values.iter().enumerate().filter(|it| !it.1.is_empty());
    let points = given.map(|(at, value)| {
        format!(
            "<{c}pt idx=\"{at}\"><{c}v>{}</{c}v></{c}pt>",
            escaped(value)
        )
    });
    format!(
        "<{c}ptCount val=\"{}\"/>{}",
        values.len(),
        String::from_iter(points)
    )
}

/// One of the theme's six accents, darker after the first round.
fn fill(at: usize) -> String {
    let shade = if at / 6 % 2 == 1 {
        "<a:lumMod val=\"60000\"/>"
    } else {
        ""
    };
    format!(
        "<a:solidFill><a:schemeClr val=\"accent{}\">{shade}</a:schemeClr></a:solidFill>",
        at % 6 + 1
    )
}

/// Each point's value, or else its share.
fn labels(is_share: bool) -> String {
    format!(
        "<c:dLbls><c:dLblPos val=\"outEnd\"/><c:showLegendKey val=\"0\"/><c:showVal val=\"{}\"/><c:showCatName val=\"0\"/>\
         <c:showSerName val=\"0\"/><c:showPercent val=\"{}\"/><c:showBubbleSize val=\"0\"/></c:dLbls>",
        u8::from(!is_share),
        u8::from(is_share)
    )
}

fn grey(part: u32) -> String {
    format!(
        "<a:solidFill><a:schemeClr val=\"tx1\"><a:alpha val=\"{part}000\"/></a:schemeClr></a:solidFill>"
    )
}

impl Chart {
    /// `workbook` is the id of the relation to the workbook that a deck's chart carries with it.
    pub fn xml(&self, workbook: Option<&str>) -> String {
        let size = self.text_size * 100;
        let title = match escaped(&self.title) {
            title if title.is_empty() => "<c:autoTitleDeleted val=\"1\"/>".into(),
            title => format!(
                "<c:title><c:tx><c:rich><a:bodyPr/><a:p><a:r><a:rPr sz=\"{}\" b=\"1\"/><a:t>{title}</a:t></a:r></a:p></c:rich></c:tx>\
                 <c:overlay val=\"0\"/></c:title><c:autoTitleDeleted val=\"0\"/>",
                size * 13 / 10
            ),
        };
        let legend = match self.series.len() > 1 || self.kind == Kind::Pie {
            true => "<c:legend><c:legendPos val=\"b\"/><c:overlay val=\"0\"/></c:legend>",
            false => "",
        };
        let (ground, data) = match workbook {
            Some(id) => (
                "<a:noFill/><a:ln><a:noFill/></a:ln>".into(),
                format!("<c:externalData r:id=\"{id}\"><c:autoUpdate val=\"0\"/></c:externalData>"),
            ),
            None => (
                format!(
                    "<a:solidFill><a:schemeClr val=\"bg1\"/></a:solidFill><a:ln>{}</a:ln>",
                    grey(15)
                ),
                String::new(),
            ),
        };
        format!(
            "{DECLARATION}<c:chartSpace xmlns:c=\"http://schemas.openxmlformats.org/drawingml/2006/chart\" \
             xmlns:a=\"http://schemas.openxmlformats.org/drawingml/2006/main\" \
             xmlns:r=\"http://schemas.openxmlformats.org/officeDocument/2006/relationships\"><c:roundedCorners val=\"0\"/>\
             <c:chart>{title}<c:plotArea><c:layout/>{}{}</c:plotArea>{legend}<c:plotVisOnly val=\"1\"/><c:dispBlanksAs val=\"gap\"/></c:chart>\
             <c:spPr>{ground}</c:spPr><c:txPr><a:bodyPr/><a:lstStyle/><a:p><a:pPr><a:defRPr sz=\"{size}\">\
             <a:solidFill><a:schemeClr val=\"tx1\"/></a:solidFill></a:defRPr></a:pPr><a:endParaRPr/></a:p></c:txPr>{data}</c:chartSpace>",
            self.plot(workbook.is_some()),
            self.axes()
        )
    }

    fn plot(&self, is_on_slide: bool) -> String {
        let series: String = (0..self.series.len())
            .map(|at| self.one_series(at, is_on_slide))
            .collect();
        let (plain, axes) = (
            "<c:varyColors val=\"0\"/>",
            "<c:axId val=\"1\"/><c:axId val=\"2\"/>",
        );
        let grouping = |usual| {
            format!(
                "<c:grouping val=\"{}\"/>",
                if self.is_stacked { "stacked" } else { usual }
            )
        };
        match self.kind {
            Kind::Column | Kind::Bar => format!(
                "<c:barChart><c:barDir val=\"{}\"/>{}{plain}{series}<c:gapWidth val=\"70\"/><c:overlap val=\"{}\"/>{axes}</c:barChart>",
                if self.kind == Kind::Bar { "bar" } else { "col" },
                grouping("clustered"),
                if self.is_stacked { 100 } else { 0 }
            ),
            Kind::Line => format!(
                "<c:lineChart>{}{plain}{series}<c:marker val=\"1\"/>{axes}</c:lineChart>",
                grouping("standard")
            ),
            Kind::Area => format!(
                "<c:areaChart>{}{plain}{series}{axes}</c:areaChart>",
                grouping("standard")
            ),
            Kind::Pie => format!(
                "<c:pieChart><c:varyColors val=\"1\"/>{series}<c:firstSliceAng val=\"0\"/></c:pieChart>"
            ),
            Kind::Scatter => format!(
                "<c:scatterChart><c:scatterStyle val=\"lineMarker\"/>{plain}{series}{axes}</c:scatterChart>"
            ),
        }
    }

    fn one_series(&self, at: usize, is_on_slide: bool) -> String {
        let ((name, values), fill) = (&self.series[at], fill(at));
        // An audience cannot point at a bar to see its value.
        let is_labelled =
            is_on_slide && !self.is_stacked && self.series.len() * values.values.len() <= 8;
        let look = match self.kind {
            Kind::Column | Kind::Bar if is_labelled => format!(
                "<c:spPr>{fill}</c:spPr><c:invertIfNegative val=\"0\"/>{}",
                labels(false)
            ),
            Kind::Column | Kind::Bar => {
                format!("<c:spPr>{fill}</c:spPr><c:invertIfNegative val=\"0\"/>")
            }
            Kind::Area => format!("<c:spPr>{fill}</c:spPr>"),
            Kind::Line => format!(
                "<c:spPr><a:ln w=\"28575\">{fill}</a:ln></c:spPr><c:marker><c:symbol val=\"none\"/></c:marker>"
            ),
            Kind::Scatter => format!(
                "<c:spPr><a:ln><a:noFill/></a:ln></c:spPr><c:marker><c:symbol val=\"circle\"/><c:size val=\"7\"/><c:spPr>{fill}</c:spPr></c:marker>"
            ),
            Kind::Pie => {
                let slice = |at| {
                    format!(
                        "<c:dPt><c:idx val=\"{at}\"/><c:spPr>{}</c:spPr></c:dPt>",
                        self::fill(at)
                    )
                };
                (0..values.values.len()).map(slice).collect::<String>() + &labels(true)
            }
        };
        let (across, up) = if self.kind == Kind::Scatter {
            ("xVal", "yVal")
        } else {
            ("cat", "val")
        };
        let straight = if matches!(self.kind, Kind::Line | Kind::Scatter) {
            "<c:smooth val=\"0\"/>"
        } else {
            ""
        };
        format!(
            "<c:ser><c:idx val=\"{at}\"/><c:order val=\"{at}\"/><c:tx>{}</c:tx>{look}<c:{across}>{}</c:{across}><c:{up}>{}</c:{up}>{straight}</c:ser>",
            name.xml(),
            self.labels.xml(),
            values.xml()
        )
    }

    fn axes(&self) -> String {
        // Bars are listed from the top, in the order of their rows.
        let (order, sides, crossing) = match self.kind {
            Kind::Pie => return String::new(),
            Kind::Bar => ("maxMin", ["l", "b"], "max"),
            _ => ("minMax", ["b", "l"], "autoZero"),
        };
        let axis = |id: usize, order: &str, grid: &str, source: Option<&Source>, line: &str| {
            let format = source
                .and_then(|it| it.format.as_deref())
                .unwrap_or("General");
            format!(
                "<c:axId val=\"{id}\"/><c:scaling><c:orientation val=\"{order}\"/></c:scaling><c:delete val=\"0\"/><c:axPos val=\"{}\"/>{grid}\
                 <c:numFmt formatCode=\"{}\" sourceLinked=\"1\"/><c:majorTickMark val=\"none\"/><c:minorTickMark val=\"none\"/>\
                 <c:tickLblPos val=\"{}\"/><c:spPr><a:ln>{line}</a:ln></c:spPr><c:crossAx val=\"{}\"/>",
                sides[id - 1],
                escaped(format),
                if id == 1 { "low" } else { "nextTo" },
                3 - id
            )
        };
        let grid = format!(
            "<c:majorGridlines><c:spPr><a:ln w=\"6350\">{}</a:ln></c:spPr></c:majorGridlines>",
            grey(15)
        );
        let across =
            axis(1, order, "", Some(&self.labels), &grey(35)) + "<c:crosses val=\"autoZero\"/>";
        let up = axis(
            2,
            "minMax",
            &grid,
            self.series.first().map(|it| &it.1),
            "<a:noFill/>",
        );
        let between = if matches!(self.kind, Kind::Scatter | Kind::Area) {
            "midCat"
        } else {
            "between"
        };
        let between = format!("<c:crossBetween val=\"{between}\"/>");
        let across = match self.kind {
            Kind::Scatter => format!("<c:valAx>{across}{between}</c:valAx>"),
            _ => format!("<c:catAx>{across}<c:auto val=\"0\"/></c:catAx>"),
        };
        format!("{across}<c:valAx>{up}<c:crosses val=\"{crossing}\"/>{between}</c:valAx>")
    }
}
