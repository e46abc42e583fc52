//! Reading the controls that show, and asking each only what its role makes worth knowing.

use std::{cell::RefCell, collections::HashSet};

use futures::{
    future::{LocalBoxFuture, join_all},
    join,
};

use super::{
    calls::{ACCESSIBLE, COMPONENT, Calls, Object, SELECTION, State, States, TEXT, VALUE},
    naming::{LABELLED_BY, first_name, is_a_type_name, tidy, without_tags},
    placing::Placing,
    roles::{self, Shape},
    text,
};
use crate::{backend::Control, geometry::Rect, limits};

/// Of a longer text, the part around the caret is shown.
const TEXT_SHOWN: i32 = 2000;
const DEEPEST: usize = 64;
const ROOT_PANE: u32 = 46;
const PARAGRAPH: u32 = 73;
const LABEL: u32 = 29;
/// Something smaller that shows nothing of itself is a ruler or a swatch.
const LEAST_CANVAS: (i32, i32) = (120, 80);

pub struct Walk<'a> {
    pub calls: &'a Calls<'a>,
    pub placing: Placing,
    /// GTK 4 gives coordinates only within the window, and marks only windows as showing.
    pub gtk4: bool,
    pub libreoffice: bool,
    pub qt: bool,
    /// Chromium gives a block's words both as its own text and in its children.
    pub chromium: bool,
    pub seen: RefCell<HashSet<Object>>,
    pub window: u64,
    /// The keys that have been made of names.
    pub keys: RefCell<HashSet<String>>,
}

/// Where a control stands.
#[derive(Clone, Copy)]
pub struct Within {
    pub parent: &'static str,
    /// What can be seen of the parent, in the toolkit's coordinates.
    pub view: Option<Rect>,
    pub depth: usize,
    pub in_document: bool,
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
            if !states.has(if self.gtk4 {
                State::Visible
            } else {
                State::Showing
            }) {
                return None;
            }
            // LibreOffice keeps listing a shape that it has freed, and crashes when asked for its
            // name or its attributes. GTK 4 lists what it has hidden. Neither has a size.
            let may_be_gone = self.gtk4 || (self.libreoffice && within.in_document);
            if states.has(State::Defunct) || (may_be_gone && self.extents(&object).await.is_none())
            {
                return None;
            }
            let number = self.calls.role(&object).await;
            let (role, shape) = match roles::role(number) {
                _ if number == PARAGRAPH && self.libreoffice && states.has(State::Editable) => {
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
                ..Control::default()
            };
            let inside = Within {
                parent: role,
                depth: within.depth + 1,
                in_document: within.in_document || role == "document",
                ..within
            };
            let (name, ()) = join!(
                self.calls.name(&object),
                self.fill(&mut control, &object, shape, states, within, inside)
            );
            if control.name.is_empty() && !(self.gtk4 && is_a_type_name(&name, role)) {
                control.name = name;
            }
            if control.actionable && control.name.is_empty() && role != "paragraph" {
                control.name = self.name_from_elsewhere(&object, &mut control).await;
            }
            if self.libreoffice {
                self.name_drop_downs(&mut control).await;
                self.key_by_name(&mut control);
            }
            tidy(control, shape)
        })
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
                control.bounds = self.seen_part(extents, within);
                if control.role == "textbox" && states.has(State::Focused) {
                    control.cursor = text::cursor(self.calls, object, true).await;
                }
                (control.value, control.children) = (value, children);
                // Only GTK 3 gives an item that opens a menu a role of its own.
                if control.role == "menuitem" && within.parent != "menubar" {
                    let count = self.calls.property::<i32>(object, ACCESSIBLE, "ChildCount");
                    let opens = states.has(State::HasPopup)
                        || states.has(State::Expandable)
                        || (!self.gtk4 && count.await > Some(0));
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
        let children = self.calls.children(object).await;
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

    pub async fn short_text(&self, object: &Object) -> Option<String> {
        let text: String = self.calls.call(object, TEXT, "GetText", &(0, -1)).await?;
        (!text.is_empty()).then(|| text.chars().take(TEXT_SHOWN as usize).collect())
    }

    async fn text(&self, object: &Object) -> Option<String> {
        let length: i32 = self.calls.property(object, TEXT, "CharacterCount").await?;
        let start = match length {
            ..=0 => return None,
            1..=TEXT_SHOWN => 0,
            _ => {
                let caret: i32 = self
                    .calls
                    .property(object, TEXT, "CaretOffset")
                    .await
                    .unwrap_or(0);
                caret
                    .saturating_sub(TEXT_SHOWN / 2)
                    .clamp(0, length - TEXT_SHOWN)
            }
        };
        let end = length.min(start + TEXT_SHOWN);
        let text: String = self
            .calls
            .call(object, TEXT, "GetText", &(start, end))
            .await?;
        let left_out = |count: i32| {
            if count > 0 {
                format!("[… {count} characters …]")
            } else {
                String::new()
            }
        };
        Some(format!(
            "{}{text}{}",
            left_out(start),
            left_out(length - end)
        ))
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
