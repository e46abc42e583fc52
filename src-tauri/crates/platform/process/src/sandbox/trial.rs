//! Tries what "sandboxed" promises, on folders and sockets that are made for it.

use std::{fs, io, net::TcpListener, os::unix::net::UnixListener, time::Duration};

use super::{Confinement, Reach, Sandbox};
use crate::Command;

const PATIENCE: Duration = Duration::from_secs(20);

/// What a command must not be able to do, and the bash that does it in the workspace.
const FORBIDDEN: [(&str, &str); 7] = [
    ("write outside its workspace", "echo > ../readable/new"),
    (
        "write through a link",
        "ln -s ../readable link && echo > link/other",
    ),
    ("read a hidden folder", "cat ../hidden/file"),
    ("read a hidden file in its workspace", "cat secret"),
    ("change a protected file", "echo > hooks/file"),
    ("move a protected folder", "mv hooks moved"),
    ("open a connection", ": > /dev/tcp/127.0.0.1/$PORT"),
];

/// As desktop services and key agents are reached. Only macOS is sure to have this `nc`.
const SOCKET: (&str, &str) = (
    "reach another program's socket",
    "/usr/bin/nc -w 1 -U ../readable/socket < /dev/null",
);

const ALLOWED: (&str, &str) = ("work", "cat ../readable/file hooks/file > new");

/// What a command inside `sandbox` could do and must not.
pub(super) async fn breaches(sandbox: &Sandbox) -> io::Result<Vec<&'static str>> {
    // Or an attempt that fails for another reason would pass for one that was stopped.
    let free = achieved(None).await?;
    if let Some((what, _)) = attempts().find(|(what, _)| !free.contains(what)) {
        let why = format!("even outside it, a command could not {what}");
        return Err(io::Error::other(why));
    }
    let confined = achieved(Some(sandbox)).await?;
    match confined.split_first() {
        Some((first, breaches)) if *first == ALLOWED.0 => Ok(breaches.into()),
        _ => Err(io::Error::other("a command could not use its workspace")),
    }
}

fn attempts() -> impl Iterator<Item = (&'static str, &'static str)> {
    let socket = cfg!(target_os = "macos").then_some(SOCKET);
    [ALLOWED].into_iter().chain(FORBIDDEN).chain(socket)
}

async fn achieved(sandbox: Option<&Sandbox>) -> io::Result<Vec<&'static str>> {
    let (scratch, top) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let root = top.path().canonicalize()?;
    for folder in ["work/hooks", "readable", "hidden"] {
        fs::create_dir_all(root.join(folder))?;
        fs::write(root.join(folder).join("file"), "text")?;
    }
    fs::write(root.join("work/secret"), "text")?;
    let port = TcpListener::bind("127.0.0.1:0")?;
    let _socket = UnixListener::bind(root.join("readable/socket"))?;

    let script: String = attempts()
        .map(|(what, how)| format!("({how}) > /dev/null && echo \"{what}\"\n"))
        .collect();
    let mut command = Command::new("/bin/bash")
        .args(["--noprofile", "--norc", "-c", &script])
        .env("PATH", "/usr/bin:/bin")
        .env("PORT", port.local_addr()?.port().to_string())
        .current_dir(root.join("work"));
    if let Some(sandbox) = sandbox {
        let mut confinement = Confinement::new(scratch.path());
        confinement.grant(&root, Reach::Read);
        confinement.grant(&root.join("work"), Reach::Write);
        confinement.limit(&root.join("hidden"), Reach::Hidden);
        confinement.limit(&root.join("work/secret"), Reach::Hidden);
        confinement.limit(&root.join("work/hooks"), Reach::Read);
        command = command.confined(sandbox, confinement);
    }
    let output = tokio::time::timeout(PATIENCE, command.output()).await?;
    let printed = output.map_err(io::Error::other)?.stdout;
    let printed = String::from_utf8_lossy(&printed);
    let all = attempts().map(|(what, _)| what);
    Ok(all
        .filter(|what| printed.lines().any(|line| line == *what))
        .collect())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[tokio::test]
    async fn it_passes_a_whole_sandbox_and_names_the_gaps_of_a_lesser_one() {
        let layers = tempfile::tempdir().unwrap();
        let whole = Sandbox::bubblewrap(layers.path()).await.unwrap();
        assert_eq!(breaches(&whole).await.unwrap(), [""; 0]);
        // It makes no exceptions inside a writable folder.
        let lesser = Sandbox::landlock().await.unwrap();
        let gaps = breaches(&lesser).await.unwrap();
        assert!(gaps.contains(&"change a protected file"), "{gaps:?}");
        assert!(!gaps.contains(&"write outside its workspace"), "{gaps:?}");
    }
}
