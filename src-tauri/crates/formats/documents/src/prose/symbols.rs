//! The signs of symbol fonts, whose codes are those of letters: a Wingdings tick is stored as "ü".

/// From code 0x20, and from 0xA0.
const SYMBOL: [&str; 2] = [
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑",
];

/// Each code, as its Latin-1 letter, is followed by its sign.
const FONTS: &[(&str, &str)] = &[
    (
        "wingdings",
        "ü✓û✗ý☒x☒þ☑¨☐o☐p☐q☐r☐¡○¢○m○l●¤◉n■§▪v❖Ø➢à→è→ß←ç←á↑é↑â↓ê↓J☺K😐L☹C👍D👎(☎*✉«★",
    ),
    ("wingdings 2", "O✗P✓Q☒R☑S☒T☒£☐*☐\u{99}○\u{98}●"),
    ("webdings", "a✓r✗c☐g■n●"),
];

pub(crate) fn is_symbol_font(font: &str) -> bool {
    let font = font.to_ascii_lowercase();
    font == "symbol" || font.starts_with("wingdings") || font == "webdings"
}

/// What `text` shows in `font`. A sign that is not known leaves a marker, and never its letter.
pub(crate) fn shown(font: &str, text: &str) -> String {
    let font = font.to_ascii_lowercase();
    let signs = FONTS.iter().find(|(name, _)| *name == font);
    let sign = |letter: char| {
        // Word moves these codes to the private area.
        let code = match u32::from(letter) {
            0xA0 => return Some(letter),
            code @ (0x21..=0xFF | 0xF021..=0xF0FF) => (code & 0xFF) as u8,
            0xF020 => return Some(' '),
            _ => return Some(letter),
        };
        if font == "symbol" {
            let half = SYMBOL[usize::from(code >= 0xA0)];
            return half
                .chars()
                .nth(usize::from(code & 0x7F).checked_sub(0x20)?);
        }
        let pairs: Vec<char> = signs?.1.chars().collect();
        let mut pairs = pairs.as_chunks::<2>().0.iter();
        Some(pairs.find(|pair| pair[0] == char::from(code))?[1])
    };
    let shown = |letter| sign(letter).map_or("[Symbol]".into(), String::from);
    text.chars().map(shown).collect()
}

/// A list's bullet, which matters only if it is a tick or a box.
pub(crate) fn bullet(font: &str, text: &str) -> String {
    let sign = match is_symbol_font(font) {
        true => shown(font, text),
        false => text.into(),
    };
    match sign.trim() {
        sign @ ("☐" | "☑" | "☒" | "✓" | "✔" | "✗" | "✘") => format!("- {sign}"),
        _ => "-".into(),
    }
}
