//! The folder of downloaded models, laid out as `OWNER/REPOSITORY/FILE`. It is its own index.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    sync::Mutex,
    time::Instant,
};

use derive_new::new;
use deskhand_protocol::{LocalModel, ModelFile};
use deskhand_tool::{CancellationToken, lock};

use crate::{
    Error, Hub, Memory, Name,
    catalogue::CATALOGUE,
    download::{Download, already_running, check_room, open_alone, part_of},
    name::{first_part, is_gguf, listed_as, pick},
};

/// Metal is always built in there.
const HAS_GPU: bool = cfg!(all(target_os = "macos", target_arch = "aarch64"));

#[derive(new)]
pub struct Library {
    folder: PathBuf,
    /// This process's downloads, by the names that they are listed as.
    #[new(default)]
    running: Mutex<BTreeMap<String, Running>>,
}

struct Running {
    bytes: u64,
    state: ModelFile,
    pause: CancellationToken,
}

/// A file below the folder.
struct Held {
    path: PathBuf,
    repository: String,
    /// The model's first file, within the repository.
    model: String,
    bytes: u64,
    /// It is that first file, which arrives last.
    completes: bool,
}

impl Library {
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The catalogue, then whatever else was downloaded.
    pub fn list(&self, memory: Memory) -> Vec<LocalModel> {
        let mut models = Vec::from(CATALOGUE.each_ref().map(|entry| LocalModel {
            name: entry.name.into(),
            title: entry.title.into(),
            about: entry.about.into(),
            bytes: Some(entry.bytes),
            memory: Some(memory.needed_by(entry)),
            fits: memory.holds(entry),
            recommended: entry == memory.best(HAS_GPU),
            file: ModelFile::Missing,
        }));
        let mut on_disk = BTreeMap::<String, (u64, bool)>::new();
        for held in self.held() {
            let (bytes, whole) = on_disk
                .entry(listed_as(&held.repository, &held.model))
                .or_default();
            *bytes += held.bytes;
            *whole |= held.completes;
        }
        for (name, (done, whole)) in on_disk {
            match whole {
                true => note(&mut models, &name, ModelFile::Ready, Some(done)),
                false => note(&mut models, &name, ModelFile::Paused { done }, None),
            }
        }
        for (name, running) in lock(&self.running).iter() {
            note(&mut models, name, running.state, Some(running.bytes));
        }
        models
    }

    /// The model's file, if it is here.
    pub fn locate(&self, name: &Name) -> Result<PathBuf, Error> {
        let path = match name {
            Name::File(path) => path.clone(),
            Name::Hub { repository, wanted } => {
                let file = self.pick_held(repository, wanted.as_deref(), |held| held.completes);
                let file = file.ok_or_else(|| {
                    let name = match wanted {
                        Some(wanted) if is_gguf(wanted) => listed_as(repository, wanted),
                        Some(quant) => format!("{repository}:{quant}"),
                        None => repository.clone(),
                    };
                    Error(format!(
                        "{name} is not downloaded. Download it in Settings, or run `deskhand models download {name}`."
                    ))
                })?;
                self.folder.join(repository).join(file)
            }
        };
        let mut magic = [0; 4];
        if !path.is_file() {
            Err(Error(format!(
                "There is no file {}. Check the path.",
                path.display()
            )))
        } else if File::open(&path)
            .map_err(|error| Error::disk(&path, &error))?
            .read_exact(&mut magic)
            .is_err()
            || &magic != b"GGUF"
        {
            Err(Error(format!(
                "{} is not a GGUF file. Choose a model in that format.",
                path.display()
            )))
        } else {
            Ok(path)
        }
    }

    /// Gives the name that the model is listed as, or `None` if the download was paused.
    pub async fn download(&self, hub: &Hub, name: &Name) -> Result<Option<String>, Error> {
        let (repository, wanted) = on_the_hub(name)?;
        if let Some(file) = self.pick_held(repository, wanted, |held| held.completes) {
            return Ok(Some(listed_as(repository, &file)));
        }
        let files = hub.find(repository, wanted).await?;
        let name = listed_as(repository, &files[0].path);
        // The first part comes last, so that a model which has it is whole.
        let downloads = files.iter().rev().map(|file| Download {
            hub,
            repository,
            file,
            target: self.folder.join(repository).join(&file.path),
        });
        let downloads: Vec<Download<'_>> = downloads.collect();
        let (mut bytes, mut missing) = (0u64, 0u64);
        for download in &downloads {
            bytes = bytes.saturating_add(download.file.size);
            missing = missing.saturating_add(download.bytes_missing()?);
        }
        check_room(&self.folder, missing)?;

        let entry = self.enter(&name, bytes, bytes - missing)?;
        let all = async {
            let mut before = 0;
            for download in &downloads {
                download.run(&|held| entry.reached(before + held)).await?;
                before += download.file.size;
            }
            Ok(())
        };
        let finished = entry.pause.run_until_cancelled(all).await.transpose()?;
        Ok(finished.map(|()| name.clone()))
    }

    /// `name` is as listed.
    pub fn pause(&self, name: &str) {
        if let Some(running) = lock(&self.running).get(name) {
            running.pause.cancel();
        }
    }

    /// Deletes a download, whole or not, and gives the number of bytes freed.
    pub fn remove(&self, name: &Name) -> Result<u64, Error> {
        let (repository, wanted) = on_the_hub(name)?;
        let model = self
            .pick_held(repository, wanted, |_| true)
            .ok_or_else(|| {
                Error(
                    "That model is not downloaded. `deskhand models` lists those that are.".into(),
                )
            })?;
        let mut files = self.held();
        files.retain(|held| held.repository == repository && held.model == model);
        // If this stops half-way, what is left must not pass for a whole model.
        files.sort_by_key(|held| !held.completes);
        for held in files.iter().filter(|held| !held.completes) {
            open_alone(&held.path)?;
        }
        for held in &files {
            fs::remove_file(&held.path).map_err(|error| Error::disk(&held.path, &error))?;
        }
        Ok(files.iter().map(|held| held.bytes).sum())
    }

    fn enter(&self, name: &str, bytes: u64, resumed_at: u64) -> Result<Entered<'_>, Error> {
        let mut running = lock(&self.running);
        if running.contains_key(name) {
            return Err(already_running());
        }
        let pause = CancellationToken::new();
        let state = ModelFile::Downloading {
            done: resumed_at,
            seconds_left: None,
        };
        running.insert(
            name.into(),
            Running {
                bytes,
                state,
                pause: pause.clone(),
            },
        );
        Ok(Entered {
            library: self,
            name: name.into(),
            pause,
            started: Instant::now(),
            resumed_at,
        })
    }

    fn pick_held(
        &self,
        repository: &str,
        wanted: Option<&str>,
        counts: impl Fn(&Held) -> bool,
    ) -> Option<String> {
        let held = self.held();
        let here = held
            .iter()
            .filter(|held| held.repository == repository && counts(held));
        let mut files: Vec<&str> = here.map(|held| held.model.as_str()).collect();
        files.sort_unstable();
        files.dedup();
        pick(&files, wanted).map(str::to_owned)
    }

    fn held(&self) -> Vec<Held> {
        let (mut found, mut folders) = (Vec::new(), vec![(self.folder.clone(), String::new())]);
        while let Some((folder, prefix)) = folders.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push((entry.path(), format!("{name}/")));
                } else if let [owner, repository, file] =
                    name.splitn(3, '/').collect::<Vec<_>>()[..]
                    && let model = first_part(part_of(file).unwrap_or(file))
                    && is_gguf(&model)
                {
                    found.push(Held {
                        repository: format!("{owner}/{repository}"),
                        bytes: fs::metadata(entry.path()).map_or(0, |held| held.len()),
                        path: entry.path(),
                        completes: model == file,
                        model,
                    });
                }
            }
        }
        found
    }
}

fn on_the_hub(name: &Name) -> Result<(&str, Option<&str>), Error> {
    match name {
        Name::Hub { repository, wanted } => Ok((repository, wanted.as_deref())),
        Name::File(path) => Err(Error(format!(
            "{} names a file of your own, and no download. Use it with -m local/PATH.",
            path.display()
        ))),
    }
}

fn note(models: &mut Vec<LocalModel>, name: &str, file: ModelFile, bytes: Option<u64>) {
    if let Some(model) = models.iter_mut().find(|model| model.name == name) {
        model.file = file;
        model.bytes = bytes.or(model.bytes);
        return;
    }
    let (source, title) = name.rsplit_once('/').unwrap_or_default();
    models.push(LocalModel {
        name: name.into(),
        title: title.into(),
        about: format!("From {source}."),
        bytes,
        memory: None,
        fits: true,
        recommended: false,
        file,
    });
}

/// Keeps a download in the list for as long as it runs.
struct Entered<'a> {
    library: &'a Library,
    name: String,
    pause: CancellationToken,
    started: Instant,
    resumed_at: u64,
}

impl Entered<'_> {
    fn reached(&self, done: u64) {
        let seconds = self.started.elapsed().as_secs_f64();
        let gained = done.saturating_sub(self.resumed_at);
        if let Some(running) = lock(&self.library.running).get_mut(&self.name) {
            running.state = match running.bytes.saturating_sub(done) {
                0 => ModelFile::Checking,
                left => ModelFile::Downloading {
                    done,
                    seconds_left: (seconds > 2.0 && gained > 0)
                        .then(|| (left as f64 * seconds / gained as f64) as u64),
                },
            };
        }
    }
}

impl Drop for Entered<'_> {
    fn drop(&mut self) {
        lock(&self.library.running).remove(&self.name);
    }
}
