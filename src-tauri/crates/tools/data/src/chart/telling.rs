//! A plot in words and figures.

use deskhand_tool::counted;
use serde_json::json;

use super::plot::{Marks, Plot, Scale};
use crate::{
    analysis::maths,
    show::{Grid, figure, figures},
};

impl Plot {
    fn kind(&self) -> (&'static str, &'static str) {
        match self.marks {
            Marks::Lines => ("line", "line chart"),
            Marks::Dots => ("scatter", "scatter plot"),
            Marks::Bars => ("bar", "bar chart"),
            Marks::Bins(_) => ("histogram", "histogram"),
        }
    }

    pub fn words(&self) -> String {
        format!("the {} “{}”", self.kind().1, self.title)
    }

    /// For a model that cannot see it.
    pub fn figures(&self) -> String {
        let labels: Vec<String> = match (&self.marks, &self.x) {
            (Marks::Bins(edges), _) => edges
                .windows(2)
                .map(|it| format!("{} to {}", figure(it[0]), figure(it[1])))
                .collect(),
            (Marks::Bars, Scale::Labels(labels)) => labels.clone(),
            _ => {
                let line = |(name, points): &(String, Vec<(f64, f64)>)| {
                    let values = || {
                        points
                            .iter()
                            .map(|point| point.1)
                            .filter(|value| !value.is_nan())
                    };
                    let (low, high) = maths::extent(values());
                    format!(
                        "{name}: {}, between {} and {}.",
                        counted(values().count(), "point"),
                        figure(low),
                        figure(high)
                    )
                };
                return self.series.iter().map(line).collect::<Vec<_>>().join("\n");
            }
        };
        let mut grid = Grid::new(
            [&self.x_name]
                .into_iter()
                .chain(self.series.iter().map(|(name, _)| name)),
        );
        for (at, label) in labels.iter().enumerate() {
            grid.row(
                label,
                figures(self.series.iter().map(|(_, points)| points[at].1)),
            );
        }
        grid.text()
    }

    pub fn data(&self) -> serde_json::Value {
        let is_counted = matches!(self.marks, Marks::Bars | Marks::Bins(_));
        let series = self.series.iter().map(|(name, points)| {
            let values = || points.iter().map(|point| point.1);
            let count = values().filter(|value| !value.is_nan()).count();
            json!({ "name": name, "points": count, "values": is_counted.then(|| values().collect::<Vec<_>>()) })
        });
        let mut data = json!({ "kind": self.kind().0, "title": self.title, "series": series.collect::<Vec<_>>() });
        match (&self.marks, &self.x) {
            (Marks::Bins(edges), _) => data["edges"] = json!(edges),
            (Marks::Bars, Scale::Labels(labels)) => data["labels"] = json!(labels),
            _ => {}
        }
        data
    }
}
