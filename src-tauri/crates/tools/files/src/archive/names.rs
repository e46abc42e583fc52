//! The names in an archive: what they say, and where they may lead.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use deskhand_fs::{disk, text};
use deskhand_tool::{ToolError, alike, visible};
use encoding_rs::{EUC_JP, Encoding, GBK, WINDOWS_1252};

use super::{Result, reading::Entry};

/// Code page 850 from 128 on, which has every Latin letter of 437 in the same place.
const DOS: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒáíóúñÑªº¿®¬½¼¡«»░▒▓│┤ÁÂÀ©╣║╗╝¢¥┐└┴┬├─┼ãÃ╚╔╩╦╠═╬¤ðÐÊËÈıÍÎÏ┘┌█▄¦Ì▀ÓßÔÒõÕµþÞÚÛÙýÝ¯´\u{AD}±‗¾¶§÷¸°¨·¹³²■\u{A0}";

/// How to read the names that are not UTF-8, since no archive says what they are.
pub(super) enum Legacy {
    Dos,
    Guessed(&'static Encoding),
}

impl Legacy {
    /// Windows writes a ZIP's names in the DOS code page of its language.
    pub fn of<'a>(names: impl Iterator<Item = &'a [u8]>, is_zip: bool) -> Option<Self> {
        let odd = BTreeSet::from_iter(
            (names.filter(|it| str::from_utf8(it).is_err()))
                .flat_map(|it| it.split(|byte| *byte == b'/')),
        );
        odd.first()?;
        let all = Vec::from_iter(odd).join(&b' ');
        let guess = Self::Guessed(match text::encoding_of(&all, true) {
            // It is easily taken for GBK, and is no code page of Windows.
            Some(it) if is_zip && it == EUC_JP => GBK,
            other => other.unwrap_or(WINDOWS_1252),
        });
        let has_run = |text: &str, length: usize, is_such: fn(&char) -> bool| {
            let letters = Vec::from_iter(text.chars());
            letters.windows(length).any(|it| it.iter().all(is_such))
        };
        let dos = Self::Dos.decode(&all);
        let is_western = !has_run(&dos, 3, |it| !it.is_ascii())
            && !has_run(&dos, 1, |it| *it > 'ÿ')
            && !has_run(&guess.decode(&all), 2, |it| ('ぁ'..='ヿ').contains(it));
        Some(if is_zip && is_western {
            Self::Dos
        } else {
            guess
        })
    }

    pub fn decode(&self, name: &[u8]) -> String {
        let letter = |byte: &u8| {
            let upper = byte
                .checked_sub(128)
                .and_then(|at| DOS.chars().nth(at.into()));
            upper.unwrap_or(char::from(*byte))
        };
        match self {
            Self::Dos => name.iter().map(letter).collect(),
            Self::Guessed(encoding) => encoding.decode_without_bom_handling(name).0.into(),
        }
    }

    pub fn note(&self) -> String {
        let name = match self {
            Self::Dos => "code page 850",
            Self::Guessed(encoding) => encoding.name(),
        };
        format!("The archive does not say how its names are encoded. They were read as {name}.")
    }
}

/// With `/` between its parts, and without the root or the drive that it may start from.
pub(super) fn tidy(name: &str) -> String {
    let parts = name.split(['/', '\\']).enumerate();
    let is_drive = |part: &str| matches!(part.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':']);
    let kept = parts.filter(|(at, it)| !(["", "."].contains(it) || *at == 0 && is_drive(it)));
    Vec::from_iter(kept.map(|it| it.1)).join("/")
}

/// A tidy name as a path that stays inside the folder it is joined to.
pub(super) fn inside(name: &str) -> std::result::Result<PathBuf, &'static str> {
    for part in name.split('/') {
        match part {
            ".." => return Err("leads out of its folder"),
            _ if part.contains('\0') || part.len() > 255 || cfg!(windows) && is_reserved(part) => {
                return Err("is no name that a file can have here");
            }
            _ => {}
        }
    }
    let path = PathBuf::from_iter(name.split('/'));
    match path.iter().count() > disk::DEEPEST / 2 {
        true => Err("is nested too deeply"),
        false => Ok(path),
    }
}

/// What Windows takes for a device, a stream or another name.
fn is_reserved(part: &str) -> bool {
    let stem = part
        .split('.')
        .next()
        .unwrap_or_default()
        .trim()
        .to_uppercase();
    let port = stem.strip_suffix(|it: char| it.is_numeric());
    matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL")
        || matches!(port, Some("COM" | "LPT"))
        || part.ends_with(['.', ' '])
        || part.contains(|it: char| it.is_control() || "<>:\"|?*".contains(it))
}

/// Those that are, or are inside, one of `only`. All of them if it is empty.
pub(super) fn chosen<'a>(
    entries: &'a [Entry],
    only: &[String],
    archive: &str,
) -> Result<Vec<&'a Entry>> {
    let plain = |name: &str| PathBuf::from(&*alike::plain(name));
    let wanted = BTreeSet::from_iter(only.iter().map(|it| plain(&tidy(it))));
    let (mut chosen, mut unmet) = (Vec::new(), wanted.clone());
    for entry in entries.iter().filter(|it| !it.name.is_empty()) {
        let name = plain(&entry.name);
        let met: Vec<&Path> = name.ancestors().filter(|it| wanted.contains(*it)).collect();
        chosen.extend((wanted.is_empty() || !met.is_empty()).then_some(entry));
        for name in met {
            unmet.remove(name);
        }
    }
    match unmet.first() {
        None => Ok(chosen),
        Some(name) => Err(ToolError::not_found(format!(
            "{archive} holds no \"{}\". List it, and give names as the list has them.",
            visible(&name.to_string_lossy())
        ))),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Component;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn no_name_leads_out(name in r"(\.\.|\.|/|\\|C:|a| ){0,9}") {
            if let Ok(path) = inside(&tidy(&name)) {
                prop_assert!(path.components().all(|it| matches!(it, Component::Normal(_))));
            }
        }
    }

    #[test]
    fn names_from_windows_are_read_in_their_language() {
        let read = |name: &[u8]| Legacy::of([name].into_iter(), true).unwrap().decode(name);
        assert_eq!(read(b"Gr\x94\xe1e \x9abersicht.txt"), "Größe Übersicht.txt");
        assert_eq!(read(b"Informa\x87\xc6o.pdf"), "Informação.pdf");
        let others = [
            (encoding_rs::IBM866, "Отчет за январь.txt"),
            (encoding_rs::SHIFT_JIS, "テスト.txt"),
            (encoding_rs::SHIFT_JIS, "請求書の一覧表.xlsx"),
            (encoding_rs::GBK, "年度财务报告.docx"),
        ];
        for (encoding, name) in others {
            assert_eq!(read(&encoding.encode(name).0), name);
        }
    }

    #[test]
    fn windows_has_names_of_its_own() {
        assert!(
            ["nul.txt", "COM1", "a:b", "a.", ".. "]
                .into_iter()
                .all(is_reserved)
        );
        assert!(!["null.txt", "COM10", ".a"].into_iter().any(is_reserved));
    }
}
