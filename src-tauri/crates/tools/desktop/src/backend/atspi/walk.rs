//! Reading the controls that show, and asking each only what its role makes worth knowing.

use std::{cell::RefCell, collections::HashSet};

use futures::{
    future::{LocalBoxFuture, join_all},
    join,
};

use super::{
    calls::{ACCESSIBLE, COMPONENT, Calls, Object, SELECTION, State, States, VALUE},
    naming::{LABELLED_BY, first_name, is_a_type_name, tidy, without_tags},
    office,
    placing::Placing,
    roles::{self, Shape},
    text,
};
use crate::{backend::Control, geometry::Rect, limits};

const DEEPEST: usize = 64;
const ROOT_PANE: u32 = 46;
const PARAGRAPH: u32 = 73;
const HEADING: u32 = 83;
const LABEL: u32 = 29;
const TABLE: u32 = 55;
const SPREADSHEET: u32 = 92;
const TEXT_DOCUMENT: u32 = 94;
const LEVELS: [&str; 6] = [
    "heading=1",
    "heading=2",
    "heading=3",
    "heading=4",
    "heading=5",
    "heading=6",
];
/// Something smaller that shows nothing of itself is a ruler or a swatch.
const LEAST_CANVAS: (i32, i32) = (120, 80);

pub struct Walk<'a> {
    pub calls: &'a Calls<'a>,
    pub placing: Placing,
    /// GTK 4 gives coordinates only within the window, and marks only windows as showing.
    pub gtk4: bool,
    /// Apart from LibreOffice.
    pub gtk3: bool,
    pub libreoffice: bool,
    pub qt: bool,
    /// Chromium gives a block's words both as its own text and in its children.
    pub chromium: bool,
    pub seen: RefCell<HashSet<Object>>,
    pub window: u64,
    /// The keys that have been made of names.
    pub keys: RefCell<HashSet<String>>,
    /// What LibreOffice says is defunct, outside of its document.
    pub defunct: RefCell<Vec<Object>>,
}

/// Where a control stands.
#[derive(Clone, Copy)]
pub struct Within {
    pub parent: &'static str,
    /// What can be seen of the parent, in the toolkit's coordinates.
    pub view: Option<Rect>,
    pub depth: usize,
    pub in_document: bool,
    pub in_sheet: bool,
    /// What must be added to the coordinates that it gives.
    pub drift: (i32, i32),
}

impl Walk<'_> {
    pub fn control(&self, object: Object, within: Within) -> LocalBoxFuture<'_, Option<Control>> {
        Box::pin(async move {
            let is_new = {
                let mut seen = self.seen.borrow_mut();
                seen.len() < 4 * limits::CONTROLS_IN_A_WINDOW && seen.insert(object.clone())
            };
            if !is_new || within.depth > DEEPEST {
                return None;
            }
            let states = self.calls.states(&object).await;
            let number = self.role_if_shown(&object, states, within).await?;
            let (role, shape) = match roles::role(number) {
                _ if matches!(number, PARAGRAPH | HEADING)
                    && self.libreoffice
                    && states.has(State::Editable) =>
                {
                    ("paragraph", Shape::Prose)
                }
                ("group" | "image", _)
                    if self.libreoffice
                        && within.parent == "document"
                        && states.has(State::Focusable) =>
                {
                    ("shape", Shape::Item)
                }
                // A page's label may hold its field.
                _ if number == LABEL && self.chromium && within.in_document => ("", Shape::Prose),
                // Its menus hang from their buttons.
                ("button", _) if self.gtk4 => ("button", Shape::Item),
                ("menu", _) if self.gtk4 => ("menu", Shape::Holder),
                // An expander holds what it opens.
                ("togglebutton", _) if states.has(State::Expanded) => ("togglebutton", Shape::Item),
                usual => usual,
            };
            // Qt calls any box with a border a frame.
            let role = if role == "window" && within.depth > 0 {
                "group"
            } else {
                role
            };
            let within = self.leaving_drift(&object, within).await;
            // LibreOffice has a second menu bar, of no height.
            let phantom =
                role == "menubar" && self.libreoffice && self.extents(&object).await.is_none();
            if shape == Shape::Decoration || phantom {
                return None;
            }
            let mut control = Control {
                key: handle(&object),
                handle: handle(&object),
                role,
                needs_keys: self.gtk4,
                tells_a_tick: self.qt,
                in_sheet: within.in_sheet && number == TABLE,
                ..Control::default()
            };
            let inside = Within {
                parent: role,
                depth: within.depth + 1,
                in_document: within.in_document || role == "document",
                in_sheet: within.in_sheet || (self.libreoffice && number == SPREADSHEET),
                ..within
            };
            let (name, ()) = join!(
                self.calls.name(&object),
                self.fill(&mut control, &object, shape, states, within, inside)
            );
            // A root pane repeats the window's title.
            let is_no_name = number == ROOT_PANE || (self.gtk4 && is_a_type_name(&name, role));
            if control.name.is_empty() && !is_no_name {
                control.name = name;
            }
            if control.actionable && control.name.is_empty() && role != "paragraph" {
                control.name = self.name_from_elsewhere(&object, &mut control).await;
            }
            self.drop_key_marks(&object, &mut control).await;
            if self.libreoffice {
                self.name_drop_downs(&mut control).await;
                self.key_by_name(&mut control);
                self.join_panes(&mut control).await;
                if role == "status" {
                    office::as_one_line(&mut control);
                } else if number == TEXT_DOCUMENT && self.is_scrolled(&object).await == Some(true) {
                    control.states.push("scrolled");
                } else if number == HEADING {
                    let level = self.calls.attributes(&object).await.remove("level");
                    let level =
                        level.and_then(|it| LEVELS.get(it.parse::<usize>().ok()?.checked_sub(1)?));
                    control.states.extend(level);
                }
            }
            tidy(control, shape)
        })
    }

    async fn role_if_shown(&self, object: &Object, states: States, within: Within) -> Option<u32> {
        if states.has(State::Defunct) {
            if self.libreoffice && !within.in_document {
                self.defunct.borrow_mut().push(object.clone());
            }
            return None;
        }
        let shows = states.has(State::Showing) || (self.gtk4 && states.has(State::Visible));
        // Calc does not mark its frozen rows as showing.
        let may_be_frozen = self.libreoffice
            && states.has(State::Visible)
            && (!within.in_document || (within.in_sheet && within.parent == "document"));
        (shows || may_be_frozen).then_some(())?;
        // LibreOffice keeps listing a shape that it has freed, and crashes when asked for its
        // name or its attributes. GTK 4 lists what it has hidden, and Qt the options of a closed
        // list. None of them has a size.
        let may_be_gone = self.gtk4
            || (self.libreoffice && within.in_document)
            || (self.qt && within.parent == "combobox");
        if may_be_gone {
            self.extents(object).await?;
        }
        let number = self.calls.role(object).await;
        (shows || number == if within.in_sheet { TABLE } else { SPREADSHEET }).then_some(number)
    }

    async fn fill(
        &self,
        control: &mut Control,
        object: &Object,
        shape: Shape,
        states: States,
        within: Within,
        inside: Within,
    ) {
        match shape {
            Shape::Label if self.libreoffice && within.parent == "status" => {
                control.name = self.short_text(object).await.unwrap_or_default();
            }
            // GTK 3 gives a grid's labels and fields in any order.
            Shape::Label if (self.gtk3 || self.libreoffice) && within.parent == "group" => {
                control.bounds = self.seen_part(self.extents(object).await, within);
            }
            Shape::Decoration | Shape::Label => {}
            Shape::Holder if !states.has(State::ManagesDescendants) => {
                let view = inside.view.filter(|_| control.role != "menu");
                control.children = self.children(object, Within { view, ..inside }).await;
                if states.has(State::Modal) {
                    control.states.push("modal");
                }
                let is_drawn = control.role == "canvas" || states.has(State::Focusable);
                if is_drawn && control.children.is_empty() && within.depth > 0 {
                    self.mark_canvas(control, object, within).await;
                } else if self.gtk4 && control.role == "menu" {
                    control.floats = true;
                    control.bounds =
                        (self.extents(object).await).map(|own| self.place(own, within));
                }
            }
            Shape::Prose => {
                let (text, children) = join!(self.text(object), self.children(object, inside));
                if !self.chromium || children.is_empty() || control.role == "heading" {
                    let text = text.unwrap_or_default().replace('\u{fffc}', " ");
                    control.name = text.trim().to_owned();
                }
                if control.role == "paragraph" {
                    let focused = states.has(State::Focused);
                    let (extents, cursor) = join!(
                        self.extents(object),
                        text::cursor(self.calls, object, focused)
                    );
                    control.states.extend(focused.then_some("focused"));
                    (control.actionable, control.cursor) = (true, cursor);
                    control.bounds = self.seen_part(extents, within);
                }
                control.children = children;
            }
            Shape::Viewport => {
                let view = self
                    .extents(object)
                    .await
                    .and_then(|own| in_view(own, within))
                    .or(within.view);
                control.children = self.children(object, Within { view, ..inside }).await;
            }
            Shape::Holder | Shape::Collection => {
                control.children = self.items(object, inside).await
            }
            Shape::Button | Shape::Item | Shape::Cell | Shape::Field | Shape::Number => {
                control.actionable = control.role != "progressbar";
                control.states = roles::words(control.role, states);
                // Qt calls the current tab focused, wherever the keys go.
                if self.qt && control.role == "tab" && control.has("focused") {
                    control
                        .states
                        .retain(|it| !matches!(*it, "focused" | "selected"));
                    control.states.push("selected");
                }
                // A closed menu holds hundreds of items, and none of them shows.
                let closed = control.role == "menu"
                    && within.parent.starts_with("menu")
                    && !states.has(State::Selected);
                let holds = matches!(shape, Shape::Item | Shape::Cell) && !closed;
                let floats = control.role.starts_with("menu") || control.role == "combobox";
                let inside = Within {
                    view: inside.view.filter(|_| !floats),
                    ..inside
                };
                let children = async {
                    if holds {
                        self.children(object, inside).await
                    } else {
                        Vec::new()
                    }
                };
                let (extents, value, children) = join!(
                    self.extents(object),
                    self.value(object, control.role, shape),
                    children
                );
                // Only its title opens an expander, and its middle may be one of its parts.
                let is_an_expander =
                    control.role == "togglebutton" && states.has(State::Expandable);
                control.bounds = self.seen_part(extents, within).filter(|_| !is_an_expander);
                if control.role == "textbox" && states.has(State::Focused) {
                    control.cursor = text::cursor(self.calls, object, true).await;
                }
                (control.value, control.children) = (value, children);
                if self.gtk3 && shape == Shape::Cell {
                    let words = control.children.iter().rfind(|it| !it.name.is_empty());
                    control.drawn_at = words.map_or(control.bounds, |it| it.bounds);
                }
                // Only GTK 3 gives an item that opens a menu a role of its own.
                if control.role == "menuitem" && within.parent != "menubar" {
                    let count = self.calls.property::<i32>(object, ACCESSIBLE, "ChildCount");
                    let opens = states.has(State::HasPopup)
                        || states.has(State::Expandable)
                        || match self.gtk4 {
                            true => self.has_an_arrow(object).await,
                            false => count.await > Some(0),
                        };
                    control.states.extend(opens.then_some("submenu"));
                }
            }
        }
    }

    fn seen_part(&self, extents: Option<Rect>, within: Within) -> Option<Rect> {
        let part = extents.and_then(|own| in_view(own, within));
        part.map(|part| self.place(part, within))
    }

    /// A part that the app draws by itself, and says nothing of.
    async fn mark_canvas(&self, control: &mut Control, object: &Object, within: Within) {
        let bounds = self.seen_part(self.extents(object).await, within);
        if bounds.is_some_and(|it| it.width >= LEAST_CANVAS.0 && it.height >= LEAST_CANVAS.1) {
            (control.role, control.actionable, control.bounds) = ("canvas", true, bounds);
            control.states.push("pixels-only");
        } else if control.role == "canvas" {
            control.role = "group";
        }
    }

    pub async fn children(&self, object: &Object, within: Within) -> Vec<Control> {
        let mut children = self.calls.children(object).await;
        if self.gtk4 {
            self.drop_hidden_pages(&mut children).await;
        }
        let drift = self
            .drift(object, &children, within)
            .await
            .unwrap_or(within.drift);
        self.all(children, Within { drift, ..within }).await
    }

    pub fn place(&self, rect: Rect, within: Within) -> Rect {
        self.placing
            .place(rect.moved(within.drift.0, within.drift.1))
    }

    /// LibreOffice places its own controls as if it had no menu bar. The GTK box that holds them
    /// all shows by how much.
    async fn drift(
        &self,
        holder: &Object,
        children: &[Object],
        within: Within,
    ) -> Option<(i32, i32)> {
        for child in children
            .iter()
            .filter(|_| self.libreoffice && within.depth <= 4)
        {
            if self.calls.role(child).await == ROOT_PANE {
                let (real, said) = (self.extents(holder).await?, self.extents(child).await?);
                let alike = (real.width, real.height) == (said.width, said.height);
                return alike.then_some((real.x - said.x, real.y - said.y));
            }
        }
        None
    }

    /// The GTK widgets among those controls are placed rightly.
    async fn leaving_drift(&self, object: &Object, within: Within) -> Within {
        let (x, y) = within.drift;
        if (x, y) == (0, 0) {
            return within;
        }
        let attributes = self.calls.attributes(object).await;
        match attributes.get("toolkit").is_some_and(|name| name == "gtk") {
            true => Within {
                drift: (0, 0),
                view: within.view.map(|view| view.moved(x, y)),
                ..within
            },
            false => within,
        }
    }

    pub async fn all(&self, objects: Vec<Object>, within: Within) -> Vec<Control> {
        let controls = join_all(
            objects
                .into_iter()
                .map(|object| self.control(object, within)),
        );
        controls.await.into_iter().flatten().collect()
    }

    pub async fn extents(&self, object: &Object) -> Option<Rect> {
        extents(self.calls, object, self.gtk4).await
    }

    async fn value(&self, object: &Object, role: &str, shape: Shape) -> Option<String> {
        match shape {
            Shape::Field if role != "password" => self.text(object).await,
            Shape::Cell => self.short_text(object).await,
            Shape::Item if role == "combobox" && self.chromium => {
                let list = self.calls.children(object).await.into_iter().next()?;
                let chosen = self.calls.call(&list, SELECTION, "GetSelectedChild", &0);
                Some(self.calls.name(&chosen.await?).await).filter(|it| !it.is_empty())
            }
            Shape::Number => self
                .calls
                .property::<f64>(object, VALUE, "CurrentValue")
                .await
                .map(|number| number.to_string()),
            _ => None,
        }
    }

    /// From the text in it, from its label, or else from its tooltip.
    async fn name_from_elsewhere(&self, object: &Object, control: &mut Control) -> String {
        if let Some(text) = control.value.take_if(|_| control.role == "cell") {
            return text;
        }
        if matches!(control.role, "cell" | "listitem" | "treeitem") {
            return first_name(&control.children).unwrap_or_default();
        }
        let (relations, tip) = join!(
            self.calls.relations(object),
            self.calls
                .property::<String>(object, ACCESSIBLE, "Description")
        );
        let mut labels = relations
            .into_iter()
            .filter(|(kind, _)| *kind == LABELLED_BY)
            .flat_map(|(_, labels)| labels);
        let label = match labels.next() {
            Some(label) => Some(self.calls.name(&label).await),
            None => None,
        };
        let label = label.filter(|name| !(self.gtk4 && is_a_type_name(name, "")));
        label.unwrap_or_else(|| without_tags(&tip.unwrap_or_default()))
    }
}

pub async fn extents(calls: &Calls<'_>, object: &Object, within_window: bool) -> Option<Rect> {
    let (x, y, width, height): (i32, i32, i32, i32) = calls
        .call(object, COMPONENT, "GetExtents", &u32::from(within_window))
        .await?;
    // GTK says that what is out of view is at the least integer.
    (width > 0 && height > 0 && x > -1 << 20 && y > -1 << 20).then_some(Rect {
        x,
        y,
        width,
        height,
    })
}

pub fn handle((name, path): &Object) -> String {
    format!("{name} {path}")
}

pub fn in_view(rect: Rect, within: Within) -> Option<Rect> {
    within
        .view
        .map_or(Some(rect), |view| rect.intersection(view))
}
