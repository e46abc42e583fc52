//! Input as the debugging protocol takes it: every event states all that is held down.

use serde_json::{Value, json};

use super::{Button, Input, Key, Point};

const ALT: u8 = 1;
const CONTROL: u8 = 2;
const META: u8 = 4;
const SHIFT: u8 = 8;

#[derive(Default)]
pub struct Devices {
    at: Point,
    held: Option<Button>,
    modifiers: u8,
}

impl Devices {
    pub fn command(&mut self, input: &Input) -> (&'static str, Value) {
        let mouse = |event| ("Input.dispatchMouseEvent", event);
        match input {
            Input::Move(to) => {
                self.at = *to;
                mouse(self.mouse("mouseMoved", self.held, 0))
            }
            Input::Down(button, count) => {
                self.held = Some(*button);
                mouse(self.mouse("mousePressed", self.held, *count))
            }
            Input::Up(button, count) => {
                self.held = None;
                mouse(self.mouse("mouseReleased", Some(*button), *count))
            }
            Input::Wheel { at, by } => {
                self.at = *at;
                let mut event = self.mouse("mouseWheel", None, 0);
                (event["deltaX"], event["deltaY"]) = (by.x.into(), by.y.into());
                mouse(event)
            }
            Input::KeyDown(key) => {
                self.modifiers |= modifier(key);
                let mut event = self.key("keyDown", key);
                if let Some(text) = key.text().filter(|_| self.modifiers & !SHIFT == 0) {
                    event["text"] = text.into();
                }
                if let Some(command) = self.editing_command(key) {
                    event["commands"] = json!([command]);
                }
                ("Input.dispatchKeyEvent", event)
            }
            Input::KeyUp(key) => {
                self.modifiers &= !modifier(key);
                ("Input.dispatchKeyEvent", self.key("keyUp", key))
            }
            Input::Text(text) => ("Input.insertText", json!({ "text": text })),
        }
    }

    fn mouse(&self, kind: &str, button: Option<Button>, count: u8) -> Value {
        let named = |button| match button {
            None => ("none", 0),
            Some(Button::Left) => ("left", 1),
            Some(Button::Right) => ("right", 2),
            Some(Button::Middle) => ("middle", 4),
        };
        json!({
            "type": kind,
            "x": self.at.x,
            "y": self.at.y,
            "button": named(button).0,
            "buttons": named(self.held).1,
            "clickCount": count,
            "modifiers": self.modifiers,
        })
    }

    fn key(&self, kind: &str, key: &Key) -> Value {
        json!({
            "type": kind,
            "key": key.name,
            "code": key.code,
            "windowsVirtualKeyCode": key.number,
            "modifiers": self.modifiers,
        })
    }

    /// On macOS the menu bar, not the page, carries out these shortcuts.
    fn editing_command(&self, key: &Key) -> Option<&'static str> {
        let command = match (self.modifiers, key.code.as_str()) {
            (META, "KeyA") => "selectAll",
            (META, "KeyC") => "copy",
            (META, "KeyX") => "cut",
            (META, "KeyV") => "paste",
            (META, "KeyZ") => "undo",
            (held, "KeyZ") if held == META | SHIFT => "redo",
            _ => return None,
        };
        cfg!(target_os = "macos").then_some(command)
    }
}

fn modifier(key: &Key) -> u8 {
    match key.name.as_str() {
        "Alt" => ALT,
        "Control" => CONTROL,
        "Meta" => META,
        "Shift" => SHIFT,
        _ => 0,
    }
}
