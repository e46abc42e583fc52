//! Man pages, shell completions and the reference, all made from the programs' own arguments.

mod reference;

use std::{fs, io, path::Path};

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use deskhand_assistant::{Result, WindowArgs};
use deskhand_tool::ToolError;

use crate::{args::Args, output};

pub fn print_completions(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Args::grammar(), "deskhand", &mut script);
    output::put(&String::from_utf8_lossy(&script));
    output::all_written()
}

pub fn write(folder: &Path) -> Result<()> {
    write_all(folder).map_err(|error| ToolError::io("write into", folder, &error))?;
    Ok(())
}

fn write_all(folder: &Path) -> io::Result<()> {
    let (pages, completions) = (folder.join("man1"), folder.join("completions"));
    fs::create_dir_all(&pages)?;
    fs::create_dir_all(&completions)?;
    for program in [Args::grammar(), WindowArgs::command()] {
        clap_mangen::generate_to(program.clone(), &pages)?;
        for shell in [Shell::Bash, Shell::Zsh, Shell::Fish] {
            write_completions(shell, program.clone(), &completions)?;
        }
    }
    let reference = reference::page(&[Args::command(), WindowArgs::command()]);
    fs::write(folder.join("commands.md"), reference)
}

/// Through memory, since the library's own way to a file panics if a write fails.
fn write_completions(shell: Shell, mut program: Command, folder: &Path) -> io::Result<()> {
    let (name, mut script) = (program.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut program, &name, &mut script);
    fs::write(folder.join(format!("{name}.{shell}")), script)
}
