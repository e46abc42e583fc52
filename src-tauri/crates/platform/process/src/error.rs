use std::{io, path::PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The program “{name}” was not found. Looked in {}. Install it, or give its full path.", list(.looked_in))]
    NotFound {
        name: String,
        looked_in: Vec<PathBuf>,
    },
    #[error("{} is not a program that can be run. Check the path, and that the file is executable.", .0.display())]
    NotAProgram(PathBuf),
    #[error("Could not start {}: {source}.", .program.display())]
    Start { program: PathBuf, source: io::Error },
}

fn list(folders: &[PathBuf]) -> String {
    let names: Vec<_> = folders.iter().map(|path| path.to_string_lossy()).collect();
    names.join(", ")
}
