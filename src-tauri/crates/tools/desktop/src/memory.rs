//! What a chat has seen of a desktop.

use std::collections::{HashMap, HashSet};

use deskhand_process::ExitStatus;
use deskhand_tool::{ToolError, shortened};

use crate::{
    Result,
    app::App,
    backend::{Control, Window},
    frame::Frame,
    report::Told,
    stale::Rows,
};

#[derive(Default)]
pub struct Memory {
    /// The latest screenshot, with its number.
    pub frame: Option<(u64, Frame)>,
    /// The window that the chat last knew keys to go to.
    pub current: Option<u64>,
    /// The windows whose text it has had read from their pixels.
    pub recognised: HashSet<u64>,
    /// The processes whose trees it has asked for.
    pub woken: HashSet<u32>,
    pub told: Option<Told>,
    /// An earlier call of the step changed what only a picture can tell.
    pub owes_a_picture: bool,
    /// By window.
    pub rows: HashMap<u64, Rows>,
    pub worked_in: Option<App>,
    /// The programs that it started, and how they have ended.
    pub launched: HashMap<u32, Option<ExitStatus>>,
    refs: HashMap<String, u32>,
    known: HashMap<u32, Known>,
    last_ref: u32,
}

/// A control as it was when the model last saw it.
#[derive(Debug, Clone)]
pub struct Known {
    pub reference: u32,
    pub window: u64,
    /// Without its children.
    pub control: Control,
}

impl Known {
    /// `button “Save”`.
    pub fn label(&self) -> String {
        let role = if self.control.role.is_empty() {
            "text"
        } else {
            self.control.role
        };
        match self.control.name.as_str() {
            "" => format!("the {role}"),
            name => format!("{role} “{}”", shortened(name, 60)),
        }
    }
}

impl Memory {
    /// A control keeps its ref for as long as it lives, and no ref is given out twice.
    pub fn remember(&mut self, control: Control, window: u64) -> Known {
        let reference = *self.refs.entry(control.key.clone()).or_insert_with(|| {
            self.last_ref += 1;
            self.last_ref
        });
        let known = Known {
            reference,
            window,
            control,
        };
        self.known.insert(reference, known.clone());
        known
    }

    pub fn recall(&self, reference: u32) -> Result<Known> {
        self.known.get(&reference).cloned().ok_or_else(|| {
            ToolError::not_found(format!(
                "There is no ref `e{reference}` on the desktop, or its window has closed. Call desktop_snapshot for the current refs."
            ))
        })
    }

    /// Each as it was when it was last seen.
    pub fn controls_in(&self, window: u64) -> impl Iterator<Item = &Known> + Clone {
        self.known
            .values()
            .filter(move |known| known.window == window)
    }

    /// On another desk, where no old ref may come to mean something else.
    pub fn forget_all(&mut self) {
        *self = Self {
            last_ref: self.last_ref,
            ..Self::default()
        };
    }

    pub fn forget_closed(&mut self, open: &[Window]) {
        let is_open = |id: u64| open.iter().any(|window| window.id == id);
        self.known.retain(|_, known| is_open(known.window));
        self.refs
            .retain(|_, reference| self.known.contains_key(reference));
        self.recognised.retain(|id| is_open(*id));
        self.rows.retain(|id, _| is_open(*id));
    }
}
