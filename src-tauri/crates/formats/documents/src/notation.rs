//! The one way in which every reader writes what plain text would lose. `docs/documents.md` lists it.
//!
//! The browser's outline is made in the page, so `tools/browser` repeats these rules in JavaScript.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Look {
    pub is_struck: bool,
    pub place: Place,
    /// It is in the file, and its reader does not see it.
    pub is_hidden: bool,
    pub mark: Option<Mark>,
}

/// A way in which people single out words, to mean "optional", "chosen" or "minus".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// In that [`colour`].
    Highlighted(&'static str),
    Underlined,
    Red,
}

impl Mark {
    pub fn around(self, words: &str) -> String {
        match self {
            _ if !words.contains(char::is_alphanumeric) => words.into(),
            Self::Highlighted(colour) => format!("[Highlighted {colour}: {words}]"),
            Self::Underlined => format!("[Underlined: {words}]"),
            Self::Red => format!("[In red: {words}]"),
        }
    }

    /// The one that says most, of text on this ground and in this ink.
    pub fn of(ground: Option<[u8; 3]>, ink: Option<[u8; 3]>, is_underlined: bool) -> Option<Self> {
        let highlight = ground.and_then(colour).map(Self::Highlighted);
        (highlight.or(ink.and_then(Self::of_ink))).or(is_underlined.then_some(Self::Underlined))
    }

    /// Of text in this colour.
    pub fn of_ink([red, green, blue]: [u8; 3]) -> Option<Self> {
        (red >= 0xB0 && green.max(blue) <= 0x50).then_some(Self::Red)
    }
}

/// What a person calls it. A white, a grey or a black has no name here, since it only arranges a page.
pub fn colour(rgb: [u8; 3]) -> Option<&'static str> {
    let [red, green, blue] = rgb.map(f32::from);
    let (most, least) = (red.max(green).max(blue), red.min(green).min(blue));
    let hue = (3f32.sqrt() * (green - blue)).atan2(2.0 * red - green - blue);
    (most - least >= 20.0 && most >= 70.0).then(|| {
        match hue.to_degrees().rem_euclid(360.0) as u32 {
            18..42 => "orange",
            42..72 => "yellow",
            72..170 => "green",
            170..260 => "blue",
            260..335 => "purple",
            _ => "red",
        }
    })
}

/// "FFCC00", also after a `#` or an alpha, or one of the names that Word and pages share.
pub fn rgb(given: &str) -> Option<[u8; 3]> {
    let digits = match &*given.trim_start_matches("dark").to_ascii_lowercase() {
        "red" | "#f00" => "FF0000",
        "yellow" | "#ff0" => "FFFF00",
        "green" => "00FF00",
        "blue" | "cyan" => "00A0FF",
        "magenta" => "FF00FF",
        _ => given.trim_start_matches('#'),
    };
    let [_, rgb @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    matches!(digits.len(), 6 | 8).then_some(rgb)
}

/// For a cell whose colour sets it apart from its neighbours.
pub fn filled(colour: &str) -> String {
    format!("[Filled {colour}]")
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    OnLine,
    Raised,
    Lowered,
}

impl Place {
    pub(crate) fn lifted_by(lift: f64) -> Self {
        match lift {
            _ if lift > 0.0 => Self::Raised,
            _ if lift < 0.0 => Self::Lowered,
            _ => Self::OnLine,
        }
    }
}

/// Text that is put together from runs. Neighbours that look the same share their marks.
#[derive(Debug, Default)]
pub struct Runs(Vec<(String, Look)>);

impl Runs {
    pub fn push(&mut self, text: &str, look: Look) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some((last, same)) if *same == look => *last += text,
            _ => self.0.push((text.into(), look)),
        }
    }

    pub fn plain(&mut self, text: &str) {
        self.push(text, Look::default());
    }

    pub fn append(&mut self, other: Self) {
        for (text, look) in other.0 {
            self.push(&text, look);
        }
    }

    /// Without the marks that `is_kept` refuses.
    pub fn keeping_marks(self, is_kept: impl Fn(Mark) -> bool) -> Self {
        let mut all = Self::default();
        for (text, mut look) in self.0 {
            look.mark = look.mark.filter(|it| is_kept(*it));
            all.push(&text, look);
        }
        all
    }

    /// What is underlined from end to end is a heading.
    pub fn is_all_underlined(&self) -> bool {
        let mut words = self
            .0
            .iter()
            .filter(|it| it.0.contains(char::is_alphanumeric));
        words.all(|it| it.1.mark == Some(Mark::Underlined))
    }

    pub fn last_char(&self) -> Option<char> {
        self.0.last()?.0.chars().next_back()
    }

    /// `~~900~~950`, `$19^99`, `H_(2)O`.
    pub fn text(&self) -> String {
        let mut all = String::new();
        for (at, (text, look)) in self.0.iter().enumerate() {
            if *look == Look::default() {
                all += text;
                continue;
            }
            if look.is_hidden {
                if !text.trim().is_empty() {
                    all += &marker("Hidden text", text);
                }
                continue;
            }
            let next = self.0.get(at + 1).map_or("", |(next, _)| next);
            // No mark spans a line's end, or holds the spaces around its words.
            let mut lines = text.split_inclusive('\n').peekable();
            while let Some(line) = lines.next() {
                let (start, words) = (line.len() - line.trim_start().len(), line.trim());
                let rest = &line[start + words.len()..];
                let following = [rest, lines.peek().unwrap_or(&next)];
                let following = following.into_iter().find(|it| !it.is_empty());
                all += &line[..start];
                let placed = placed(words, look.place, &all, following.unwrap_or_default());
                match look.mark {
                    _ if look.is_struck && !words.is_empty() => all += &struck(&placed),
                    Some(mark) if look.place == Place::OnLine => all += &mark.around(&placed),
                    _ => all += &placed,
                }
                all += rest;
            }
        }
        all
    }
}

pub fn struck(words: &str) -> String {
    format!("~~{words}~~")
}

/// Brackets are left out where nothing could be taken for a part of it.
pub fn placed(words: &str, place: Place, before: &str, after: &str) -> String {
    let is_ordinal = before.ends_with(|it: char| it.is_ascii_digit())
        && ["st", "nd", "rd", "th", "er", "re", "ème", "º", "ª"].contains(&words);
    let is_reference = words.starts_with('[') && words.ends_with(']');
    let is_sign = words.chars().all(|it| "®™℠©*†‡§¶°′″'.,•●".contains(it));
    let is_plain = is_ordinal || is_reference || is_sign;
    let sign = match place {
        Place::Raised if !is_plain => '^',
        Place::Lowered if !is_plain => '_',
        _ => return words.into(),
    };
    let mut after = after.chars();
    let runs_on = match (after.next(), after.next()) {
        (Some('.' | ','), Some(digit)) => digit.is_ascii_digit(),
        (next, _) => next.is_some_and(char::is_alphanumeric),
    };
    let is_one = words.chars().all(char::is_numeric) || words.chars().all(char::is_alphabetic);
    match (is_one || words == "∞") && !runs_on {
        true => format!("{sign}{words}"),
        false => format!("{sign}({words})"),
    }
}

pub fn tick(is_ticked: bool) -> &'static str {
    if is_ticked { "[x]" } else { "[ ]" }
}

/// A form's field. A tick box has [`tick`] as its value.
pub fn field(name: &str, value: &str) -> String {
    let value = match value.trim() {
        "" => "(empty)",
        value => value,
    };
    match name.trim() {
        "" => marker("Field", value),
        name => marker(&format!("Field \"{name}\""), value),
    }
}

pub fn comment(author: &str, text: &str) -> String {
    match author.trim() {
        "" => marker("Comment", text),
        author => marker(&format!("Comment by {author}"), text),
    }
}

/// An address that its words already give is not repeated.
pub fn link(words: &str, address: &str) -> String {
    let bare = |text: &str| {
        let text = text.trim().trim_end_matches('/');
        let schemes = ["https://", "http://", "mailto:"].into_iter();
        let rest = schemes.filter_map(|it| text.strip_prefix(it)).next();
        rest.unwrap_or(text).to_owned()
    };
    match address.is_empty() || bare(words) == bare(address) {
        true => words.into(),
        false => format!("[{words}]({address})"),
    }
}

/// Follows a figure that a style sheet which was not read may strike.
pub(crate) const MAYBE_STRUCK: &str = "[Maybe struck]";

/// In the place of what has no text: `[Picture: a cat]`, `[Chart]`, `[Embedded object: Excel]`.
pub fn marker(kind: &str, about: &str) -> String {
    match about.split_whitespace().collect::<Vec<_>>().join(" ") {
        about if about.is_empty() => format!("[{kind}]"),
        about => format!("[{kind}: {about}]"),
    }
}
