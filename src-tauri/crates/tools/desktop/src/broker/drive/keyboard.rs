//! Keys and text, which go to whichever window has the focus.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use deskhand_tool::ToolError;

use super::{Drive, TICK, focus_moved};
use crate::{
    Result,
    backend::{Action, Control, Kind, Window},
    keys::Key,
    poll,
};

/// How many characters may be on their way to an app.
const BACKLOG: usize = 16;

impl Drive<'_> {
    /// Holds the keys together for `duration`, as long as the focus stays where it is.
    pub fn chord(&mut self, keys: &[Key], duration: Duration, window: &Window) -> Result<()> {
        self.check()?;
        let token = self.confirm_focus(window)?;
        self.press(keys)?;
        let end = Instant::now() + duration;
        while Instant::now() < end {
            self.wait(TICK)?;
            if self.backend.screen.focus_token()? != token {
                return Err(focus_moved());
            }
        }
        self.release(keys.len())?;
        self.hands()?.input.catch_up();
        Ok(())
    }

    /// They come up when the drive ends, if not at [`Self::let_go_of`].
    pub fn hold(&mut self, keys: &[Key], window: &Window) -> Result<()> {
        if !keys.is_empty() {
            self.confirm_focus(window)?;
        }
        self.press(keys)
    }

    pub fn let_go_of(&mut self, keys: &[Key]) -> Result<()> {
        if !keys.is_empty() {
            // A window manager holds a click back, and the keys would come up before it.
            self.catch_up();
        }
        self.release(keys.len())
    }

    /// No key comes twice within `repeat_gap`. An error says how far it got.
    pub fn type_text(&mut self, text: &str, repeat_gap: Duration, window: &Window) -> Result<()> {
        self.type_part(text, 0..text.len(), repeat_gap, window)
    }

    /// What comes before `part` has been typed.
    pub fn type_part(
        &mut self,
        whole: &str,
        part: Range<usize>,
        repeat_gap: Duration,
        window: &Window,
    ) -> Result<()> {
        let (done, text) = (whole[..part.start].chars().count(), &whole[part]);
        let input = &self.hands()?.input;
        if let Some(lacking) = text
            .chars()
            .find(|character| !input.has_key_for(*character))
        {
            return self.insert(text, lacking, window);
        }
        let (mut token, mut latest) = (None, std::collections::HashMap::new());
        for (typed, character) in text.chars().enumerate() {
            let rest = (typed + 1) % BACKLOG == 0 || !repeat_gap.is_zero();
            let since = latest.get(&character).map_or(repeat_gap, Instant::elapsed);
            let waited = self.wait(repeat_gap.saturating_sub(since));
            let sent = waited.and_then(|()| self.character(character, rest, &mut token, window));
            latest.insert(character, Instant::now());
            sent.map_err(|mut error| {
                error.message += &format!(
                    " {} of {} characters had been typed.",
                    done + typed,
                    whole.chars().count()
                );
                error
            })?;
        }
        self.hands()?.input.catch_up();
        Ok(())
    }

    /// All of it at once, as keys and insertions could overtake each other.
    fn insert(&mut self, text: &str, lacking: char, window: &Window) -> Result<()> {
        self.verify_focus(window)?;
        let controls = self.backend.controls.read(window)?;
        let field = controls.iter().find_map(Control::focused_field);
        let field = field.filter(|field| field.has("multiline") || !text.contains(['\n', '\t']));
        match field.map(|field| self.act(field, Action::Insert(text), window)) {
            Some(Ok(true)) => Ok(()),
            Some(Err(error)) => Err(error),
            _ => Err(ToolError::unavailable(format!(
                "This desktop has no key for “{lacking}”, so nothing was typed. Such text can only be put into a text field that has the focus: send Return and Tab with `key`, or paste it from the clipboard."
            ))),
        }
    }

    fn character(
        &mut self,
        character: char,
        rest: bool,
        token: &mut Option<u64>,
        window: &Window,
    ) -> Result<()> {
        self.check()?;
        if *token != Some(self.backend.screen.focus_token()?) {
            *token = Some(self.confirm_focus(window)?);
        }
        let input = &mut self.hands()?.input;
        match character {
            '\n' | '\t' => {
                let key = if character == '\n' {
                    Key::Return
                } else {
                    Key::Tab
                };
                input.key(key, true)?;
                input.key(key, false)?;
            }
            _ => input.character(character)?,
        }
        if rest || character.is_control() {
            input.catch_up();
            // A launcher can take the keyboard without taking the focus.
            *token = None;
        }
        Ok(())
    }

    /// One hung app can make the question take seconds, after which its answer may be stale.
    fn confirm_focus(&mut self, window: &Window) -> Result<u64> {
        let token = self.verify_focus(window)?;
        self.check()?;
        match self.backend.screen.focus_token()? == token {
            true => Ok(token),
            false => Err(focus_moved()),
        }
    }

    /// Through the window switcher, whose keys the desktop keeps from every app. It lists the
    /// latest first, so going one further each time visits each window once.
    pub(super) fn switch_to(&mut self, window: &Window) -> Result<()> {
        let screen = &self.backend.screen;
        let focused = || screen.windows().ok()?.into_iter().find(|now| now.focused);
        let (mut now, mut further) = (focused(), [0, 0]);
        // Some windows are in the switcher and on no list of ours.
        for _ in 0..screen.windows()?.len() + 4 {
            let in_app = now.as_ref().filter(|now| now.app.is_same(&window.app));
            if in_app.is_some_and(|now| now.id == window.id || now.kind == Kind::Dialog) {
                break;
            }
            // Alt+Tab goes from app to app, and the key above it among an app's windows.
            let way = usize::from(in_app.is_some());
            further[way] += 1;
            self.check()?;
            self.press(&[Key::Alt_L])?;
            for _ in 0..further[way] {
                self.press(&[[Key::Tab, Key::grave][way]])?;
                self.release(1)?;
                self.wait(8 * TICK)?;
            }
            self.release(1)?;
            let was = now.map(|window| window.id);
            let moved = || focused().filter(|now| Some(now.id) != was && !now.app.own);
            now = poll(Duration::from_secs(1), moved).or_else(focused);
            // It has gone all the way round, or this desktop has no such switcher.
            if was.is_some() && was == now.as_ref().map(|window| window.id) {
                break;
            }
        }
        Ok(())
    }
}
