use std::{
    cell::RefCell,
    env, fs,
    os::{fd::AsRawFd, unix::process::ExitStatusExt},
    path::Path,
};

use deskhand_process::{Child, Command, Error};

use crate::{PLAYING, copy_running, eventually, is_running};

/// A child, and an orphaned grandchild in a session of its own; both ignore a polite request.
const FAMILY: &str = "trap '' TERM; echo $$ >> ids
    (setsid sh -c 'echo $$ >> ids; exec sleep 100' &)
    sleep 100 & echo $! >> ids; wait";

async fn start_family(folder: &Path) -> Child {
    let command = Command::new("sh").args(["-c", FAMILY]).current_dir(folder);
    command.spawn().await.unwrap()
}

async fn family_in(folder: &Path) -> Vec<u32> {
    let ids = || -> Vec<u32> {
        let text = fs::read_to_string(folder.join("ids")).unwrap_or_default();
        text.lines().map(|id| id.parse().unwrap()).collect()
    };
    eventually("all three start", || ids().len() == 3).await;
    assert!(ids().into_iter().all(is_running));
    ids()
}

#[tokio::test]
async fn kill_returns_once_the_whole_tree_is_gone() {
    let folder = tempfile::tempdir().unwrap();
    let mut child = start_family(folder.path()).await;
    let ids = family_in(folder.path()).await;
    assert_eq!(child.id(), ids[0]);
    assert_eq!(child.try_wait().unwrap(), None);
    child.kill().await;
    assert!(!ids.into_iter().any(is_running));
    assert_eq!(child.wait().await.unwrap().signal(), Some(9));
}

#[tokio::test]
async fn dropping_ends_the_whole_tree() {
    let folder = tempfile::tempdir().unwrap();
    let child = start_family(folder.path()).await;
    let ids = family_in(folder.path()).await;
    drop(child);
    eventually("all end", || !ids.iter().copied().any(is_running)).await;
}

#[tokio::test]
async fn only_what_was_detached_survives_kill_9() {
    if let Some(folder) = env::var_os(PLAYING) {
        let app = Command::new("sleep").arg("100").detach().unwrap();
        fs::write(Path::new(&folder).join("app"), app.id().to_string()).unwrap();
        start_family(folder.as_ref()).await.wait().await.unwrap();
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let test = "supervision::only_what_was_detached_survives_kill_9";
    let mut deskhand = copy_running(test, folder.path()).spawn().unwrap();
    let ids = family_in(folder.path()).await;
    deskhand.kill().unwrap();
    deskhand.wait().unwrap();
    eventually("all end", || !ids.iter().copied().any(is_running)).await;
    let app = fs::read_to_string(folder.path().join("app")).unwrap();
    assert!(is_running(app.parse().unwrap()));
    let end_app = Command::new("sh").arg("-c").arg(format!("kill {app}"));
    assert!(end_app.output().await.unwrap().status.success());
}

#[tokio::test]
async fn a_child_outlives_the_thread_that_started_it() {
    let runtime = tokio::runtime::Handle::current();
    let sleeper = Command::new("sh").args(["-c", "sleep 0.3; exit 7"]);
    let thread = std::thread::spawn(move || runtime.block_on(sleeper.spawn()));
    let mut child = thread.join().unwrap().unwrap();
    assert_eq!(child.wait().await.unwrap().code(), Some(7));
}

#[tokio::test]
async fn output_does_not_wait_for_a_child_that_holds_the_pipe() {
    let script = "sleep 1000 & echo $!; echo err >&2; exit 3";
    let command = Command::new("sh").args(["-c", script]);
    let output = command.output().await.unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert_eq!(output.stderr, b"err\n");
    let left = String::from_utf8(output.stdout).unwrap();
    assert!(!is_running(left.trim().parse().unwrap()));
}

#[tokio::test]
async fn a_program_that_cannot_start_is_an_error() {
    let command = Command::new("sh").current_dir("/no/such/folder");
    assert!(matches!(command.spawn().await, Err(Error::Start { .. })));
    let too_long = Command::new("sh").arg("x".repeat(1 << 20));
    assert!(matches!(too_long.spawn().await, Err(Error::Start { .. })));
}

#[tokio::test]
async fn the_keeper_holds_no_copy_of_the_heap() {
    let heap = std::hint::black_box(vec![1_u8; 200 << 20]);
    let child = Command::new("sleep").arg("100").spawn().await.unwrap();
    let field = |id: u32, name: &str| -> u32 {
        let status = fs::read_to_string(format!("/proc/{id}/status")).unwrap();
        let mut words = status.split_whitespace().skip_while(|word| *word != name);
        words.nth(1).unwrap().parse().unwrap()
    };
    let keeper = field(child.id(), "PPid:");
    eventually("it shrinks", || field(keeper, "RssAnon:") < 50_000).await;
    drop(heap);
}

#[tokio::test]
async fn no_program_inherits_a_file_that_was_left_open() {
    let file = tempfile::NamedTempFile::new().unwrap();
    // Unlike what the standard library opens, this copy is not closed by `exec`.
    let left_open = rustix::io::dup(file.as_file()).unwrap();
    let path = format!("/proc/self/fd/{}", left_open.as_raw_fd());
    let args = ["-c", r#"[ "$0" -ef "$1" ]"#, &path];
    let mut plain = std::process::Command::new("bash");
    let inherits = plain.args(args).arg(file.path()).status().unwrap();
    assert!(inherits.success());

    let command = || Command::new("bash").args(args).arg(file.path());
    assert_eq!(command().output().await.unwrap().status.code(), Some(1));
    let detached = RefCell::new(command().detach().unwrap());
    let status = || detached.borrow_mut().try_wait().unwrap();
    eventually("it ends", || status().is_some()).await;
    assert_eq!(status().unwrap().code(), Some(1));
}
