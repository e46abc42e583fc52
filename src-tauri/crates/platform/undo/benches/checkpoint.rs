//! The snapshots around a command beside `git status`, and its memory against the size of a file.
//!
//! `cargo bench -p deskhand-undo` fails if either misses its goal.

use std::{
    env,
    error::Error,
    fs::{self, File},
    io::Write,
    path::Path,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use deskhand_protocol::UndoScope;
use deskhand_tool::{CancellationToken, Origin, Places, size};
use deskhand_undo::{Changed, Undo};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const FILES: usize = 50_000;
const FILES_IN_A_FOLDER: usize = 20;
const ROUNDS: usize = 11;
/// A call that shares a dialog with others is planned three times.
const PLANS: usize = 3;
const MEASURED_HOME: &str = "DESKHAND_BENCH_HOME";

fn main() -> Result<()> {
    if let Some(home) = env::var_os(MEASURED_HOME) {
        return delete_and_undo(home.as_ref());
    }
    let folder = tempfile::tempdir()?;
    let home = folder.path().canonicalize()?;
    let (ratio, growth) = (speed(&home.join("speed"))?, memory(&home)?);
    match (ratio <= 2.0, growth < 1 << 20) {
        (true, true) => Ok(()),
        (false, _) => Err("a checkpoint costs more than twice `git status`".into()),
        (_, false) => Err("memory grows with the size of a file".into()),
    }
}

/// All that the shell tools do around a command.
fn around(undo: &Undo, home: &Path, command: impl FnOnce() -> Result<()>) -> Result<Changed> {
    let workspace = home.join("work");
    let (places, folders) = (Places::new(&workspace, home, &[])?, [workspace.clone()]);
    let mut coverage = undo.coverage(&folders, &places, &[]);
    for _ in 1..PLANS {
        coverage = undo.coverage(&folders, &places, &[]);
    }
    let origin = Origin {
        chat: "chat".into(),
        turn: 1,
        call: "call".into(),
        workspace,
    };
    let checkpoint = undo.checkpoint(&origin, &coverage, &CancellationToken::new())?;
    command()?;
    Ok(checkpoint.finish()?)
}

fn git(workspace: &Path, arguments: &str) -> Result<()> {
    let settings = [
        "user.name=B",
        "user.email=b@example.com",
        "gc.auto=0",
        "maintenance.auto=false",
    ];
    let output = Command::new("git")
        .args(settings.iter().flat_map(|setting| ["-c", setting]))
        .args(arguments.split(' '))
        .current_dir(workspace)
        .output()
        .map_err(|error| format!("git could not be started ({error}); install it"))?;
    match output.status.success() {
        true => Ok(()),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}

/// The time that it takes, and the processor time, which other work on the machine disturbs less.
fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<[Duration; 2]> {
    let (used, start) = (processor_time()?, Instant::now());
    work()?;
    Ok([start.elapsed(), processor_time()? - used])
}

/// Of this process and its children, in user and in kernel mode.
fn processor_time() -> Result<Duration> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let ticks = stat.split(' ').skip(13).take(4).map(str::parse::<u64>);
    Ok(Duration::from_millis(
        10 * ticks.sum::<std::result::Result<u64, _>>()?,
    ))
}

/// The worse of the two ratios to `git status`.
fn speed(home: &Path) -> Result<f64> {
    let (workspace, store) = (home.join("work"), home.join("undo"));
    for file in 0..FILES {
        let leaf = file / FILES_IN_A_FOLDER;
        let folder = workspace.join(format!("part{}/module{}", leaf / 50, leaf % 50));
        fs::create_dir_all(&folder)?;
        let content = format!("line of file {file}\n").repeat(40);
        fs::write(folder.join(format!("file{file}.txt")), content)?;
    }
    // Git, too, reads a file again while its time is too near that of the index.
    thread::sleep(Duration::from_secs(2));
    for arguments in ["init -q", "add -A", "commit -qm files"] {
        git(&workspace, arguments)?;
    }
    let undo = Undo::open(&store);
    let first = timed(|| around(&undo, home, || Ok(())))?;

    let mut times = [Vec::new(), Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        times[0].push(timed(|| git(&workspace, "status"))?);
        times[1].push(timed(|| around(&undo, home, || Ok(())))?);
        times[2].push(timed(|| around(&Undo::open(&store), home, || Ok(())))?);
    }
    let [status, open, reopened] = times.map(|mut times| {
        [0, 1].map(|kind| {
            times.sort_by_key(|time| time[kind]);
            times[ROUNDS / 2][kind]
        })
    });
    let file = workspace.join("part7/module7/file7140.txt");
    if around(&undo, home, || Ok(fs::write(&file, "changed")?))?
        .files
        .len()
        != 1
    {
        return Err("the checkpoint missed a change".into());
    }

    println!("{FILES} unchanged files, median of {ROUNDS} interleaved rounds");
    for (name, time) in [
        ("git status", status),
        ("checkpoint, history already open", open),
        ("checkpoint, history opened anew", reopened),
        ("the first checkpoint, once", first),
    ] {
        let [elapsed, processor] = [0, 1].map(|kind| {
            let ratio = time[kind].div_duration_f64(status[kind]);
            format!("{:6} ms {ratio:6.2}×", time[kind].as_millis())
        });
        println!("  {name:34} elapsed {elapsed}   processor {processor}");
    }
    Ok(open[0].max(reopened[0]).div_duration_f64(status[0]))
}

/// How much more memory the largest file took than the smallest, each in a process of its own.
fn memory(homes: &Path) -> Result<u64> {
    println!("Peak memory to save one file, record its deletion and undo it");
    let mut peaks = Vec::new();
    for mebibytes in [1u64, 64, 1024] {
        let home = homes.join(format!("memory{mebibytes}"));
        fs::create_dir_all(home.join("work"))?;
        let mut file = File::create(home.join("work/large"))?;
        (0..mebibytes).try_for_each(|piece| file.write_all(&vec![piece as u8; 1 << 20]))?;
        let output = Command::new(env::current_exe()?)
            .env(MEASURED_HOME, &home)
            .output()?;
        if !output.status.success() || home.join("work/large").metadata()?.len() != mebibytes << 20
        {
            return Err(format!("undo failed: {}", String::from_utf8_lossy(&output.stderr)).into());
        }
        let peak: u64 = String::from_utf8(output.stdout)?.trim().parse()?;
        println!("  a file of {:8} {}", size(mebibytes << 20), size(peak));
        peaks.push(peak);
        fs::remove_dir_all(home)?;
    }
    Ok(peaks[2].saturating_sub(peaks[0]))
}

/// Prints this process's peak memory, as Linux counts it.
fn delete_and_undo(home: &Path) -> Result<()> {
    let undo = Undo::open(home.join("undo"));
    around(&undo, home, || {
        Ok(fs::remove_file(home.join("work/large"))?)
    })?;
    undo.undo("chat", &UndoScope::Turn { turn: 1 })?;
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kibibytes = peak.ok_or("no peak memory")?.trim_end_matches("kB").trim();
    println!("{}", kibibytes.parse::<u64>()? << 10);
    Ok(())
}
