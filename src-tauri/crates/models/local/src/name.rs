//! The ways to name a model.

use std::path::{Path, PathBuf};

use crate::{Error, catalogue::CATALOGUE};

const HUB_PREFIXES: [&str; 4] = [
    "https://huggingface.co/",
    "https://hf.co/",
    "huggingface.co/",
    "hf.co/",
];
/// When none is named: the usual trade of size against quality, then its neighbours.
const USUAL_QUANTS: [&str; 5] = ["Q4_K_M", "Q4_K_S", "Q4_0", "Q5_K_M", "Q8_0"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Name {
    File(PathBuf),
    /// `wanted` is a file in the repository, or a quantisation.
    Hub {
        repository: String,
        wanted: Option<String>,
    },
}

impl Name {
    pub fn parse(text: &str, home: &Path) -> Result<Self, Error> {
        let text = text.trim().trim_matches('"');
        if let Some(entry) = CATALOGUE
            .iter()
            .find(|entry| entry.name.eq_ignore_ascii_case(text))
        {
            return Ok(Self::Hub {
                repository: entry.repository.into(),
                wanted: Some(entry.file.into()),
            });
        }
        let path = text
            .strip_prefix("~/")
            .map_or_else(|| text.into(), |rest| home.join(rest));
        let looks_like_a_file = path.is_absolute()
            || text.starts_with('.')
            || (is_gguf(text) && text.matches('/').count() < 2);
        if looks_like_a_file || path.is_file() {
            return Ok(Self::File(std::path::absolute(&path).unwrap_or(path)));
        }
        Self::on_the_hub(text).ok_or_else(|| {
            Error(format!(
                "`{text}` does not name a model. Give one of {}, the path of a GGUF file, or a Hugging Face name such as OWNER/REPOSITORY:Q4_K_M.",
                CATALOGUE.map(|entry| entry.name).join(", ")
            ))
        })
    }

    fn on_the_hub(text: &str) -> Option<Self> {
        let mut bare = HUB_PREFIXES
            .iter()
            .filter_map(|prefix| text.strip_prefix(prefix));
        let text = bare.next().unwrap_or(text).split('?').next()?;
        let (owner, rest) = text.trim_end_matches('/').split_once('/')?;
        let (repository, wanted) = match rest.split_once([':', '/']) {
            Some((repository, "tree/main")) => (repository, None),
            Some((repository, wanted)) => {
                let file = wanted
                    .strip_prefix("blob/main/")
                    .or(wanted.strip_prefix("resolve/main/"));
                (repository, Some(file.unwrap_or(wanted)))
            }
            None => (rest, None),
        };
        let repository = format!("{owner}/{repository}");
        (is_plain(&repository) && wanted.is_none_or(is_plain)).then(|| Self::Hub {
            repository,
            wanted: wanted.map(str::to_owned),
        })
    }

    pub fn is_in_the_catalogue(&self) -> bool {
        matches!(self, Self::Hub { repository, wanted: Some(file) }
            if CATALOGUE.iter().any(|entry| entry.repository == repository && entry.file == file))
    }
}

/// The one name by which a downloaded file is listed.
pub(crate) fn listed_as(repository: &str, file: &str) -> String {
    let mut entries = CATALOGUE.iter();
    match entries.find(|entry| entry.repository == repository && entry.file == file) {
        Some(entry) => entry.name.to_owned(),
        None => format!("{repository}/{file}"),
    }
}

/// Safe both in a URL and below a folder, on every system.
pub(crate) fn is_plain(path: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "-_.+".contains(c);
    path.split('/')
        .all(|part| !part.is_empty() && !part.starts_with('.') && part.chars().all(allowed))
}

pub(crate) fn is_gguf(file: &str) -> bool {
    file.to_ascii_lowercase().ends_with(".gguf")
}

/// A large model comes as `NAME-00001-of-00003.gguf` and so on, and goes by its first part.
pub(crate) fn first_part(file: &str) -> String {
    let split = file.rsplit_once("-of-").and_then(|(start, count)| {
        let (stem, number) = start.rsplit_once('-')?;
        (number.len() == 5 && number.parse::<u32>().is_ok())
            .then(|| format!("{stem}-00001-of-{count}"))
    });
    split.unwrap_or_else(|| file.to_owned())
}

/// The file that is meant, among those of a repository.
pub(crate) fn pick<'a>(files: &[&'a str], wanted: Option<&str>) -> Option<&'a str> {
    // An `mmproj` is a model's eyes, and no model by itself.
    let models = || {
        let all = files.iter().copied();
        all.filter(|file| first_part(file) == *file && !file.to_lowercase().contains("mmproj"))
    };
    let of_quant = |quant: &str| {
        let ending = format!("{}.gguf", quant.to_lowercase());
        let has_it = |file: &&str| {
            let file = file.to_lowercase();
            let whole = file
                .split_once("-00001-of-")
                .map(|(stem, _)| format!("{stem}.gguf"));
            let start = whole.as_ref().unwrap_or(&file).strip_suffix(&ending);
            start.is_some_and(|start| !start.ends_with(char::is_alphanumeric))
        };
        models().filter(has_it).min_by_key(|file| file.len())
    };
    match wanted {
        Some(file) if is_gguf(file) => models().find(|model| *model == first_part(file)),
        Some(quant) => of_quant(quant),
        None if models().count() == 1 => models().next(),
        None => USUAL_QUANTS.into_iter().find_map(of_quant),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_as_people_paste_them() {
        let parse = |text| Name::parse(text, Path::new("/home/me"));
        for (text, wanted) in [
            ("a/b", None),
            (" hf.co/a/b:Q8_0 ", Some("Q8_0")),
            ("a/b/big/c.gguf", Some("big/c.gguf")),
            ("https://huggingface.co/a/b/tree/main", None),
            (
                "https://huggingface.co/a/b/resolve/main/c.gguf?download=true",
                Some("c.gguf"),
            ),
        ] {
            let (repository, wanted) = ("a/b".into(), wanted.map(str::to_owned));
            assert_eq!(parse(text), Ok(Name::Hub { repository, wanted }), "{text}");
        }
        assert!(matches!(parse("~/m.gguf"), Ok(Name::File(path)) if path.ends_with("me/m.gguf")));
        assert!(matches!(parse("models/m.gguf"), Ok(Name::File(_))));
        assert!(parse("Qwen3.5-4B").unwrap().is_in_the_catalogue());
        for text in [
            "",
            "llama",
            "a/b/../../c.gguf",
            "a//b",
            "a/b c",
            "https://other.test/a/b",
        ] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn the_file_that_is_meant_is_picked() {
        let files = [
            "mmproj-F16.gguf",
            "m-BF16.gguf",
            "m-UD-Q4_K_M.gguf",
            "m-Q4_K_M.gguf",
            "big/m-q8_0-00002-of-00002.gguf",
            "big/m-q8_0-00001-of-00002.gguf",
        ];
        assert_eq!(pick(&files, None), Some(files[3]));
        assert_eq!(pick(&files, Some("Q8_0")), Some(files[5]));
        assert_eq!(pick(&files, Some(files[4])), Some(files[5]));
        assert_eq!(pick(&files, Some("F16")), None);
        assert_eq!(pick(&files[..2], None), Some(files[1]));
    }
}
