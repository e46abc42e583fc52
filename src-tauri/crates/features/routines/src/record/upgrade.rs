//! What an outcome of version 0.1.0 has only in its data and its words, which no longer change.

use std::path::Path;

use deskhand_protocol::{Done, Download, DownloadState, Outcome};

pub fn upgrade(outcome: &mut Outcome) {
    if outcome.done.is_some() {
        return;
    }
    outcome.done = Some(Done::inferred(&outcome.data));
    if outcome.data.get("dialog").is_none() {
        return;
    }
    let path = outcome.data["path"].as_str().unwrap_or_default();
    let download = |line: &str| {
        let (told, state) = match (
            line.strip_prefix("Downloaded "),
            line.strip_prefix("Saved "),
        ) {
            (Some(rest), _) => (rest.split_once("), but")?.0, DownloadState::Waiting),
            (_, rest) => (
                rest?.strip_suffix(path)?.strip_suffix(") to ")?,
                DownloadState::Saved(path.into()),
            ),
        };
        let name = told.rsplit_once(" (")?.0.into();
        Some(Download { name, state })
    };
    let saved = outcome.data["downloads"].as_array().into_iter().flatten();
    let saved = saved.filter_map(|path| {
        let path = path.as_str()?;
        Some(Download {
            name: Path::new(path).file_name()?.to_string_lossy().into(),
            state: DownloadState::Saved(path.into()),
        })
    });
    outcome.downloads = (outcome.text.lines().filter_map(download).chain(saved)).collect();
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    fn upgraded(text: &str, data: Value) -> Value {
        let stored = json!({ "status": "ok", "summary": "", "text": text, "images": [], "data": data, "view": null, "private": false });
        let mut outcome = serde_json::from_value(stored).unwrap();
        super::upgrade(&mut outcome);
        json!([outcome.done, outcome.downloads])
    }

    #[test]
    fn an_old_outcome_tells_how_far_it_got_and_what_it_downloaded() {
        assert_eq!(
            upgraded("", json!({ "next_offset": 5 })),
            json!(["part", []])
        );
        let text = "Clicked.\nDownloaded a (1).pdf (3 bytes), but it is not saved yet.";
        assert_eq!(
            upgraded(text, json!({ "dialog": null, "downloads": ["/in/b.pdf"] }))[1],
            json!([{ "name": "a (1).pdf", "state": "waiting" }, { "name": "b.pdf", "state": { "saved": "/in/b.pdf" } }])
        );
        let text = "Saved a (1).pdf (3 bytes) to /in/c (2).pdf";
        assert_eq!(
            upgraded(text, json!({ "dialog": null, "path": "/in/c (2).pdf" }))[1],
            json!([{ "name": "a (1).pdf", "state": { "saved": "/in/c (2).pdf" } }])
        );
        assert_eq!(upgraded(text, json!({})), json!(["whole", []]));
    }
}
