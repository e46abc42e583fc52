use std::{fs, path::Path, time::Duration};

use deskhand_kit::hub::{FakeHub, Fault, weights};
use deskhand_local_model::{Error, Hub, Library, Memory, Name};
use deskhand_protocol::ModelFile;
use tempfile::TempDir;

const NAME: &str = "maker/tiny/tiny-Q4_K_M.gguf";
const BYTES: usize = 300_000;

struct Desk {
    hub: FakeHub,
    library: Library,
    _folder: TempDir,
}

fn name(text: &str) -> Name {
    Name::parse(text, Path::new("/nowhere")).unwrap()
}

impl Desk {
    fn with(faults: &[Fault]) -> Self {
        let (hub, folder) = (
            FakeHub::with(NAME, &weights(BYTES)),
            TempDir::new().unwrap(),
        );
        hub.shelf().faults.extend(faults);
        Self {
            hub,
            library: Library::new(folder.path().join("models")),
            _folder: folder,
        }
    }

    async fn download(&self, text: &str) -> Result<Option<String>, Error> {
        self.library
            .download(&Hub::new(&self.hub.url(), None)?, &name(text))
            .await
    }

    async fn failure(&self, text: &str) -> String {
        self.download(text).await.unwrap_err().to_string()
    }

    fn state(&self, name: &str) -> Option<ModelFile> {
        let mut models = self.library.list(Memory::now()).into_iter();
        Some(models.find(|model| model.name == name)?.file)
    }

    fn holds(&self, text: &str, content: &[u8]) -> bool {
        self.library
            .locate(&name(text))
            .is_ok_and(|file| fs::read(file).unwrap() == content)
    }
}

#[tokio::test]
async fn a_download_goes_on_from_where_it_broke_and_then_needs_no_hub() {
    let faults = [
        Fault::BreakAfter(1000),
        Fault::Status(503),
        Fault::BreakAfter(500),
        Fault::IgnoreRange,
    ];
    let desk = Desk::with(&faults);
    assert_eq!(desk.download("maker/tiny").await.unwrap().unwrap(), NAME);
    assert_eq!(desk.hub.shelf().offsets, [0, 1000, 1000, 1500]);
    assert_eq!(desk.state(NAME), Some(ModelFile::Ready));

    desk.hub.shelf().files.clear();
    for text in [NAME, "maker/tiny", "hf.co/maker/tiny:q4_k_m"] {
        assert!(desk.holds(text, &weights(BYTES)), "{text}");
        assert_eq!(desk.download(text).await.unwrap().unwrap(), NAME);
    }
    assert_eq!(desk.library.remove(&name(NAME)), Ok(BYTES as u64));
    assert_eq!(desk.state(NAME), None);
}

#[tokio::test]
async fn a_download_shows_its_progress_runs_once_and_can_be_paused() {
    let desk = Desk::with(&[Fault::StallAfter(70_000)]);
    let meanwhile = async {
        while !matches!(
            desk.state(NAME),
            Some(ModelFile::Downloading { done: 70_000, .. })
        ) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        assert!(
            desk.failure(NAME)
                .await
                .contains("being downloaded already")
        );
        let other_process = Library::new(desk.library.folder().into());
        let hub = Hub::new(&desk.hub.url(), None).unwrap();
        let refusal = other_process.download(&hub, &name(NAME)).await.unwrap_err();
        assert!(refusal.to_string().contains("being downloaded already"));
        assert_eq!(other_process.remove(&name(NAME)), Err(refusal));
        desk.library.pause(NAME);
    };
    assert_eq!(tokio::join!(desk.download(NAME), meanwhile).0, Ok(None));
    assert_eq!(desk.state(NAME), Some(ModelFile::Paused { done: 70_000 }));
    assert!(desk.library.locate(&name(NAME)).is_err());

    desk.download(NAME).await.unwrap();
    assert_eq!(desk.hub.shelf().offsets, [0, 70_000]);
    assert!(desk.holds(NAME, &weights(BYTES)));
}

#[tokio::test]
async fn a_damaged_download_is_deleted() {
    let desk = Desk::with(&[Fault::FlipABit]);
    assert!(desk.failure(NAME).await.contains("checksum"));
    assert_eq!(desk.state(NAME), None);
    desk.download(NAME).await.unwrap();
    assert!(desk.holds(NAME, &weights(BYTES)));
}

#[tokio::test]
async fn a_hub_that_keeps_failing_is_given_up_and_a_newer_upload_starts_afresh() {
    let mut faults = [Fault::Status(500); 5];
    faults[0] = Fault::BreakAfter(1000);
    let desk = Desk::with(&faults);
    assert!(desk.failure(NAME).await.contains("What arrived is kept"));
    assert_eq!(desk.state(NAME), Some(ModelFile::Paused { done: 1000 }));
    desk.hub.put(NAME, b"GGUF, and newer");
    desk.download(NAME).await.unwrap();
    assert!(desk.holds(NAME, b"GGUF, and newer"));
    assert_eq!(
        fs::read_dir(desk.library.folder().join("maker/tiny"))
            .unwrap()
            .count(),
        1
    );
}

#[tokio::test]
async fn a_model_in_parts_is_ready_only_with_all_of_them() {
    let desk = Desk::with(&[Fault::IgnoreRange, Fault::Status(404)]);
    let first = "maker/large/q8/large-Q8_0-00001-of-00002.gguf";
    desk.hub.put(first, &weights(100));
    desk.hub.put(
        "maker/large/q8/large-Q8_0-00002-of-00002.gguf",
        &weights(50),
    );
    assert!(desk.failure("maker/large").await.contains("404"));
    assert_eq!(desk.state(first), Some(ModelFile::Paused { done: 50 }));
    assert_eq!(desk.download("maker/large").await.unwrap().unwrap(), first);
    assert_eq!(desk.library.remove(&name("maker/large")), Ok(150));
}

#[tokio::test]
async fn what_cannot_be_downloaded_is_refused_before_its_first_byte() {
    let desk = Desk::with(&[]);
    desk.hub.put("maker/plain/model.safetensors", b"");
    desk.hub.put("maker/sly/../../../out.gguf", b"GGUF");
    for file in ["maker/huge/m.gguf", "maker/unsigned/m.gguf"] {
        desk.hub.put(file, b"GGUF");
    }
    let edit =
        |file: &str, key: &str, value| desk.hub.shelf().files.get_mut(file).unwrap().1[key] = value;
    edit("maker/huge/m.gguf", "size", u64::MAX.into());
    edit("maker/unsigned/m.gguf", "lfs", ().into());
    for (text, why) in [
        ("maker/unknown", "Check the name"),
        ("maker/plain", "has no GGUF file"),
        ("maker/sly", "has no GGUF file"),
        ("maker/tiny:Q2_K", "It has: tiny-Q4_K_M.gguf"),
        ("maker/huge", "Make room"),
        ("maker/unsigned", "no checksum"),
        ("./mine.gguf", "a file of your own"),
    ] {
        let failure = desk.failure(text).await;
        assert!(failure.contains(why), "{text}: {failure}");
    }
    assert!(desk.hub.shelf().offsets.is_empty());
}
