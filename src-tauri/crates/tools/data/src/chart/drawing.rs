//! A plot, laid out.

use std::collections::HashSet;

use deskhand_tool::{ToolError, shortened};

use super::{
    axis::{Axis, grouped},
    plot::{Marks, Plot, Scale, given},
    svg::{INK, QUIET_INK, Svg, WIDTH, width},
};
use crate::{Result, analysis::maths::extent, show::figure};

/// Told apart also by those who confuse red and green.
const INKS: [&str; 8] = [
    "#2a6fbb", "#e08a1e", "#1b9e77", "#c8508c", "#6b4fb3", "#56b4e9", "#8c6d31", "#444444",
];
const GRID_INK: &str = "#e6e9ed";
const EDGE: f64 = 24.0;

struct Frame {
    svg: Svg,
    /// Along which the points are placed, and along which their values are measured.
    places: Axis,
    values: Axis,
    /// Bars with long names lie on their side.
    is_sideways: bool,
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

pub(super) fn svg(plot: &Plot) -> Result<String> {
    let points = || {
        plot.series
            .iter()
            .flat_map(|(_, points)| points)
            .filter(|point| !point.1.is_nan())
    };
    if points().any(|point| point.0.abs().max(point.1.abs()) > 1e300) {
        return Err(ToolError::invalid("The values are too large to draw."));
    }
    let is_whole = |part: fn(&(f64, f64)) -> f64| points().all(|point| part(point).fract() == 0.0);
    let has_bars = matches!(plot.marks, Marks::Bars | Marks::Bins(_));
    // A bar's length is its value, so its axis has a zero.
    let (low, high) = extent(points().map(|point| point.1).chain(has_bars.then_some(0.0)));
    let headroom = if plot.marks == Marks::Bars { 1.12 } else { 1.0 };
    let values = Axis::numbers(
        (low * headroom, high * headroom),
        is_whole(|point| point.1),
        true,
    );
    let span = extent(points().map(|point| point.0));
    let places = match (&plot.x, &plot.marks) {
        (Scale::Labels(labels), _) => Axis::labels(labels, WIDTH - 130.0),
        (Scale::Time, _) => Axis::time(span),
        (_, Marks::Bins(edges)) => Axis::numbers(
            extent(edges.iter().copied()),
            is_whole(|point| point.0),
            false,
        ),
        (_, marks) => Axis::numbers(span, is_whole(|point| point.0), *marks == Marks::Dots),
    };
    let mut frame = Frame {
        svg: Svg::default(),
        places,
        values,
        is_sideways: false,
        left: 0.0,
        top: 0.0,
        right: 0.0,
        bottom: 0.0,
    };
    frame.svg.text(
        (EDGE, 34.0),
        "start",
        &format!(r#"font-size="17" font-weight="bold" fill="{INK}""#),
        &shortened(&plot.title, 80),
    );
    frame.top = frame.legend(plot);
    let mut height = 340.0;
    if let (Scale::Labels(labels), Marks::Bars) = (&plot.x, &plot.marks)
        && frame.places.ticks.len() < labels.len()
    {
        frame.is_sideways = true;
        frame.places.ticks = (0..)
            .zip(labels)
            .map(|(at, label)| (f64::from(at), shortened(label, 36)))
            .collect();
        height = (labels.len() as f64 * (8.0 + 14.0 * plot.series.len() as f64))
            .max(200.0)
            .ceil();
    }
    frame.bottom = frame.top + height;
    frame.axes(plot);
    for (at, (_, points)) in plot.series.iter().enumerate() {
        match &plot.marks {
            Marks::Lines => frame.line(points, INKS[at]),
            Marks::Dots => frame.dots(points, INKS[at]),
            Marks::Bars => frame.bars(points, at, plot.series.len()),
            Marks::Bins(edges) => frame.bins(points, edges),
        }
    }
    Ok(frame.svg.finish(&plot.title, frame.bottom + 58.0))
}

impl Frame {
    fn at(&self, (place, value): (f64, f64)) -> (f64, f64) {
        let (place, value) = (self.places.share(place), self.values.share(value));
        let (across, down) = if self.is_sideways {
            (value, place)
        } else {
            (place, 1.0 - value)
        };
        (
            self.left + across * (self.right - self.left),
            self.top + down * (self.bottom - self.top),
        )
    }

    /// Gives where the plot itself may start.
    fn legend(&mut self, plot: &Plot) -> f64 {
        if plot.series.len() < 2 {
            return 58.0;
        }
        let (mut x, mut y) = (EDGE, 58.0);
        for ((name, _), ink) in plot.series.iter().zip(INKS) {
            let name = shortened(name, 40);
            if x + width(&name) + 16.0 > WIDTH - EDGE {
                (x, y) = (EDGE, y + 18.0);
            }
            self.svg.rectangle((x, y - 10.0), (x + 11.0, y + 1.0), ink);
            self.svg.text((x + 16.0, y), "start", "", &name);
            x += width(&name) + 34.0;
        }
        y + 22.0
    }

    fn axes(&mut self, plot: &Plot) {
        let (upright, level) = if self.is_sideways {
            (&self.places, &self.values)
        } else {
            (&self.values, &self.places)
        };
        let [x_name, y_name] = [&plot.x_name, &plot.y_name].map(|it| given(it).unwrap_or_default());
        let (side_name, foot_name) = if self.is_sideways {
            ("", y_name)
        } else {
            (y_name, x_name)
        };
        self.left = EDGE + upright.widest() + if side_name.is_empty() { 8.0 } else { 28.0 };
        self.right = WIDTH - EDGE.max(level.widest() / 2.0 + 6.0);
        // Long figures side by side would run into each other.
        let every = (level.widest() * 1.1 * level.ticks.len() as f64 / (self.right - self.left))
            .ceil()
            .max(1.0) as usize;
        let (left, top, right, bottom) = (self.left, self.top, self.right, self.bottom);
        let mut svg = std::mem::take(&mut self.svg);
        for (at, (value, label)) in self.values.ticks.iter().enumerate() {
            let (from, to) = (
                self.at((self.places.low, *value)),
                self.at((self.places.high, *value)),
            );
            svg.line(from, to, if *value == 0.0 { QUIET_INK } else { GRID_INK });
            match self.is_sideways {
                true if at % every == 0 => svg.text((from.0, bottom + 18.0), "middle", "", label),
                true => {}
                false => svg.text((left - 8.0, from.1 + 4.0), "end", "", label),
            }
        }
        let is_thinned = !self.is_sideways && !matches!(plot.x, Scale::Labels(_));
        for (place, label) in self
            .places
            .ticks
            .iter()
            .step_by(if is_thinned { every } else { 1 })
        {
            let (x, y) = self.at((*place, self.values.low));
            if self.is_sideways {
                svg.text((left - 8.0, y + 4.0), "end", "", label);
            } else {
                svg.line((x, bottom), (x, bottom + 4.0), QUIET_INK);
                svg.text((x, bottom + 18.0), "middle", "", label);
            }
        }
        let dark = format!(r#"fill="{INK}""#);
        svg.text(
            ((left + right) / 2.0, bottom + 42.0),
            "middle",
            &dark,
            &shortened(foot_name, 90),
        );
        svg.text(
            (-(top + bottom) / 2.0, EDGE + 8.0),
            "middle",
            &format!(r#"{dark} transform="rotate(-90)""#),
            &shortened(side_name, 50),
        );
        self.svg = svg;
    }

    fn line(&mut self, points: &[(f64, f64)], ink: &str) {
        let (mut path, mut dots) = (String::new(), Vec::new());
        // Among thousands of points, a missing one is no gap to see.
        let is_dense = points.len() > 2000;
        let kept: Vec<(f64, f64)> = points
            .iter()
            .copied()
            .filter(|point| !(is_dense && point.1.is_nan()))
            .collect();
        for run in kept
            .split(|point| point.1.is_nan())
            .filter(|run| !run.is_empty())
        {
            let mut command = 'M';
            // Within half a pixel, only the ends and the extremes can be seen.
            for slice in
                run.chunk_by(|a, b| (self.at(*a).0 * 2.0) as i64 == (self.at(*b).0 * 2.0) as i64)
            {
                let (low, high) = extent(slice.iter().map(|point| point.1));
                let mut seen = vec![
                    slice[0],
                    (slice[0].0, low),
                    (slice[0].0, high),
                    slice[slice.len() - 1],
                ];
                seen.dedup();
                for (x, y) in seen.into_iter().map(|point| self.at(point)) {
                    path += &format!("{}{x:.1} {y:.1}", std::mem::replace(&mut command, 'L'));
                }
            }
            dots.extend(run.iter().filter(|_| points.len() <= 40 || run.len() == 1));
        }
        let thickness = if points.len() > 300 { 1 } else { 2 };
        self.svg.add(format!(r#"<path d="{path}" fill="none" stroke="{ink}" stroke-width="{thickness}" stroke-linejoin="round"/>"#));
        self.circles(&dots, 3.0, 1.0, ink);
    }

    fn dots(&mut self, points: &[(f64, f64)], ink: &str) {
        let (radius, opacity) = match points.len() {
            ..200 => (4.0, 0.75),
            200..3000 => (2.8, 0.5),
            _ => (1.8, 0.5),
        };
        self.circles(points, radius, opacity, ink);
    }

    fn circles(&mut self, points: &[(f64, f64)], radius: f64, opacity: f64, ink: &str) {
        let (mut drawn, grain) = (
            HashSet::new(),
            if points.len() > 20_000 { 2.5 } else { 0.5 },
        );
        self.svg
            .add(format!(r#"<g fill="{ink}" fill-opacity="{opacity}">"#));
        for point in points.iter().filter(|point| !point.1.is_nan()) {
            let (x, y) = self.at(*point);
            if drawn.insert(((x / grain) as i32, (y / grain) as i32)) {
                self.svg
                    .add(format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}"/>"#));
            }
        }
        self.svg.add("</g>".into());
    }

    fn bars(&mut self, points: &[(f64, f64)], series: usize, of: usize) {
        let thickness = if points.len() < 4 { 0.5 } else { 0.76 } / of as f64;
        let label = |value: f64| grouped(&figure(value), value.abs() >= 10_000.0);
        let room =
            (self.right - self.left) / points.len() as f64 * if of == 1 { 1.0 } else { thickness };
        let is_labelled =
            self.is_sideways || points.iter().all(|point| width(&label(point.1)) < room);
        for (place, value) in points.iter().filter(|point| !point.1.is_nan()) {
            let from = place + thickness * (series as f64 - of as f64 / 2.0);
            self.svg.rectangle(
                self.at((from, 0.0)),
                self.at((from + thickness * 0.94, *value)),
                INKS[series],
            );
            let ((x, y), text) = (self.at((from + thickness * 0.47, *value)), label(*value));
            let (spot, anchor) = match (self.is_sideways, *value < 0.0) {
                (true, false) => ((x + 5.0, y + 4.0), "start"),
                // On the free side of the zero, clear of the names.
                (true, true) => ((self.at((from, 0.0)).0 + 5.0, y + 4.0), "start"),
                (false, false) => ((x, y - 5.0), "middle"),
                (false, true) => ((x, y + 14.0), "middle"),
            };
            if is_labelled && (anchor == "middle" || spot.0 + width(&text) < WIDTH) {
                self.svg.text(spot, anchor, r#"font-size="11""#, &text);
            }
        }
    }

    fn bins(&mut self, points: &[(f64, f64)], edges: &[f64]) {
        for ((from, count), to) in points
            .iter()
            .zip(&edges[1..])
            .filter(|(point, _)| point.1 > 0.0)
        {
            let ((left, foot), (right, head)) = (self.at((*from, 0.0)), self.at((*to, *count)));
            // One row among a million still shows.
            self.svg.rectangle(
                (left + 0.5, foot),
                (right - 0.5, head.min(foot - 1.5)),
                INKS[0],
            );
        }
    }
}
