//! Keys as people and models write them, for pages and apps alike.

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Key {
    Character(char),
    Named(&'static Named),
    /// In lower case, without `_` and `-`. A page or a desktop may know it all the same: `f5`.
    Other(String),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Named {
    /// `KeyboardEvent.key`.
    pub name: &'static str,
    aliases: &'static str,
    pub keysym: u32,
    /// `KeyboardEvent.keyCode`.
    pub key_code: u8,
    pub webdriver: Option<char>,
}

const fn key(name: &'static str, aliases: &'static str, codes: (u32, u8, u32)) -> Named {
    let (keysym, key_code, webdriver) = codes;
    Named {
        name,
        aliases,
        keysym,
        key_code,
        webdriver: char::from_u32(webdriver),
    }
}

/// No character, for a key that WebDriver cannot press.
const NONE: u32 = u32::MAX;

#[rustfmt::skip]
const NAMED: &[Named] = &[
    key("Backspace", "", (0xFF08, 8, 0xE003)),
    key("Tab", "", (0xFF09, 9, 0xE004)),
    key("Enter", "return", (0xFF0D, 13, 0xE006)),
    key("Shift", "", (0xFFE1, 16, 0xE008)),
    key("Control", "ctrl ctl", (0xFFE3, 17, 0xE009)),
    key("Alt", "option opt", (0xFFE9, 18, 0xE00A)),
    key("Escape", "esc", (0xFF1B, 27, 0xE00C)),
    key("PageUp", "pgup", (0xFF55, 33, 0xE00E)),
    key("PageDown", "pgdn pgdown", (0xFF56, 34, 0xE00F)),
    key("End", "", (0xFF57, 35, 0xE010)),
    key("Home", "", (0xFF50, 36, 0xE011)),
    key("ArrowLeft", "left", (0xFF51, 37, 0xE012)),
    key("ArrowUp", "up", (0xFF52, 38, 0xE013)),
    key("ArrowRight", "right", (0xFF53, 39, 0xE014)),
    key("ArrowDown", "down", (0xFF54, 40, 0xE015)),
    key("PrintScreen", "prtsc", (0xFF61, 44, NONE)),
    key("Insert", "ins", (0xFF63, 45, 0xE016)),
    key("Delete", "del", (0xFFFF, 46, 0xE017)),
    key("Meta", "super cmd command win windows", (0xFFEB, 91, 0xE03D)),
    key("ContextMenu", "", (0xFF67, 93, NONE)),
];

/// A key that is held while the pointer acts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(description = "")]
pub enum Modifier {
    #[serde(alias = "control", alias = "Control", alias = "Ctrl")]
    Ctrl,
    #[serde(alias = "Shift")]
    Shift,
    #[serde(alias = "option", alias = "Alt")]
    Alt,
    #[serde(alias = "cmd", alias = "super", alias = "Meta")]
    Meta,
}

impl Modifier {
    pub fn name(self) -> &'static str {
        ["Ctrl", "Shift", "Alt", "Meta"][self as usize]
    }
}

/// Keys that are down together, in the order in which they go down.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chord {
    /// Each with its name as it was written.
    pub keys: Vec<(Key, String)>,
    pub written: String,
}

impl Key {
    pub fn named(name: &str) -> Self {
        let mut letters = name.chars();
        if let (Some(only), None) = (letters.next(), letters.next()) {
            return Self::Character(only);
        }
        let plain = name.to_lowercase().replace(['_', '-'], "");
        let is_it = |key: &&Named| {
            let mut aliases = key.aliases.split_whitespace();
            key.name.eq_ignore_ascii_case(&plain) || aliases.any(|alias| alias == plain)
        };
        match (NAMED.iter().find(is_it), plain.as_str()) {
            (Some(named), _) => Self::Named(named),
            (None, "space" | "spacebar") => Self::Character(' '),
            (None, "plus") => Self::Character('+'),
            (None, _) => Self::Other(plain),
        }
    }
}

impl Chord {
    /// `ctrl+a Delete` is two chords.
    pub fn parse_all(text: &str) -> Vec<Self> {
        let is_modifier = |written: &str| {
            let last = Key::named(written.rsplit('+').next().unwrap_or_default());
            matches!(
                last,
                Key::Named(Named {
                    key_code: 16..=18 | 91,
                    ..
                })
            )
        };
        // `Control + s` is one chord, and `1 + 2` is three keys.
        let mut parts = text.split(" + ");
        let first = parts.next().unwrap_or_default().to_owned();
        let text = parts.fold(first, |before, part| {
            let joins = before.split_whitespace().last().is_some_and(is_modifier);
            before + if joins { "+" } else { " + " } + part
        });
        text.split_whitespace().map(Self::parse).collect()
    }

    fn parse(written: &str) -> Self {
        let spelled = match written.strip_suffix('+') {
            Some(start) if start.is_empty() || start.ends_with('+') => format!("{start}plus"),
            _ => written.to_owned(),
        };
        let key = |name: &str| match spelled.contains('+') {
            _ if name.is_empty() => (Key::named(name), written.to_owned()),
            // In `Ctrl+S` the capital is only a way of writing.
            true => (Key::named(&name.to_lowercase()), name.to_owned()),
            false => (Key::named(name), name.to_owned()),
        };
        Self {
            keys: spelled.split('+').map(key).collect(),
            written: written.to_owned(),
        }
    }

    /// Whether it moves the focus or the view, and no more.
    pub fn only_moves(&self) -> bool {
        self.keys.iter().all(|(key, _)| {
            matches!(key, Key::Named(Named { name, .. })
                if matches!(*name, "Shift" | "Tab" | "PageUp" | "PageDown") || name.starts_with("Arrow"))
        })
    }
}
