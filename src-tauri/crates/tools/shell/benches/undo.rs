//! What undo and the sandbox's search add to a command, in a large folder and in a real build.
//!
//! `cargo bench -p deskhand-tools-shell` fails if undo misses one of its goals.

#![allow(clippy::unwrap_used)]

#[cfg(not(target_os = "linux"))]
fn main() {
    eprintln!("Writes can be seen only on Linux.");
    std::process::exit(1);
}

#[cfg(target_os = "linux")]
#[tokio::main]
async fn main() {
    let (large, build) = (linux::large_folder().await, linux::real_build().await);
    assert!(
        large <= 0.1,
        "a command costs over 0.1 of `git status` more in a large folder"
    );
    assert!(
        build <= 1.05,
        "a build takes over 1.05 times as long with undo"
    );
}

#[cfg(target_os = "linux")]
mod linux {
    use std::{
        fs,
        path::Path,
        sync::{Arc, Mutex},
        time::{Duration, Instant},
    };

    use deskhand_commands::{Commands, Mode, Needs, Plan, Request, What};
    use deskhand_kit::rig::Rig;
    use deskhand_process::{Command, Confinement, Reach};
    use deskhand_tool::{prelude::*, size};
    use deskhand_undo::Undo;
    use serde_json::json;

    const FILES: usize = 200_000;
    const FILES_IN_A_FOLDER: usize = 20;
    const ROUNDS: usize = 11;
    const BUILDS: usize = 5;

    /// `shell`, with a clock on its plan, where the search is, and on its run, where undo is.
    struct Timed(Commands, Arc<Mutex<[Duration; 2]>>);

    #[derive(serde::Deserialize, schemars::JsonSchema, Arguments)]
    #[kinds(command = Shell)]
    struct Args {
        command: String,
    }

    impl Tool for Timed {
        const NAME: &'static str = "timed";
        const ROLE: Role = Role::Runs;
        const ICON: Icon = Icon::Terminal;
        const GROUP: Group = Group::Shell;
        type Args = Args;
        type Plan = Plan;

        async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Plan, ToolError> {
            let (start, what) = (Instant::now(), What::Shell(args.command));
            let (mode, needs) = (Mode::waiting(Some(600.0))?, Needs::default());
            let plan = Plan::new(&self.0, Request { what, mode, needs }, cx).await;
            self.1.lock().unwrap()[0] += start.elapsed();
            plan
        }

        async fn run(&self, plan: Approved<Plan>, cx: &RunCx) -> Result<Output, ToolError> {
            let start = Instant::now();
            let output = plan.into_plan().run(cx).await;
            self.1.lock().unwrap()[1] += start.elapsed();
            output
        }
    }

    struct Bench {
        rig: Rig,
        commands: Commands,
        clocks: Arc<Mutex<[Duration; 2]>>,
    }

    impl Bench {
        async fn new() -> Self {
            let (mut rig, clocks) = (Rig::default(), Arc::default());
            rig.allow("sandboxed");
            let commands = Commands::new(
                Undo::open(rig.own().join("undo")),
                rig.own().join("packages"),
            );
            assert!(commands.sandbox().await.as_ref().unwrap().sees_writes());
            rig.registry
                .register(Timed(commands.clone(), Arc::clone(&clocks)));
            Self {
                rig,
                commands,
                clocks,
            }
        }

        async fn time(&self, command: &str) -> [Duration; 2] {
            self.rig.ok("timed", json!({ "command": command })).await;
            std::mem::take(&mut self.clocks.lock().unwrap())
        }

        fn as_user(&self, script: &str) -> Duration {
            let (start, mut shell) = (Instant::now(), std::process::Command::new("sh"));
            shell
                .args(["-ec", script])
                .current_dir(self.rig.workspace());
            assert!(shell.status().unwrap().success(), "{script}");
            start.elapsed()
        }
    }

    fn median(mut times: Vec<Duration>) -> Duration {
        times.sort();
        times[times.len() / 2]
    }

    fn bytes_in(folder: &Path) -> u64 {
        let entries = fs::read_dir(folder).unwrap().flatten();
        let each = entries.map(|entry| match entry.metadata().unwrap() {
            about if about.is_dir() => bytes_in(&entry.path()),
            about => about.len(),
        });
        each.sum()
    }

    /// The worse of what the first and a later command cost more than in an empty folder, as a
    /// share of `git status`.
    pub async fn large_folder() -> f64 {
        let (empty, large) = (Bench::new().await, Bench::new().await);
        for file in 0..FILES {
            let leaf = file / FILES_IN_A_FOLDER;
            let folder = format!("part{}/module{}", leaf / 100, leaf % 100);
            let folder = large.rig.workspace().join(folder);
            fs::create_dir_all(&folder).unwrap();
            let content = format!("line of file {file}\n").repeat(40);
            fs::write(folder.join(format!("file{file}.txt")), content).unwrap();
        }
        large.as_user(
            "for n in 1 2 3; do fallocate -l 2G $n.mkv; done; echo '*.mkv' > .gitignore; sleep 2
             git init -q; git add -A
             git -c user.name=B -c user.email=b@example.com -c gc.auto=0 commit -qm files",
        );
        empty.as_user("mkdir -p part0/module0; echo line > part0/module0/file0.txt; sync; sleep 3");

        let change = "echo more >> part0/module0/file0.txt";
        let mut times: [Vec<[Duration; 2]>; 2] = Default::default();
        let mut statuses = Vec::new();
        for _ in 0..=ROUNDS {
            times[0].push(empty.time(change).await);
            times[1].push(large.time(change).await);
            statuses.push(large.as_user("git status > /dev/null"));
        }
        let status = median(statuses);
        let total = size(bytes_in(large.rig.workspace()));
        println!(
            "{FILES} files and {total}; git status takes {} ms",
            status.as_millis()
        );
        let mut worst = f64::MIN;
        for (part, name) in [
            "the search, with the rest of the plan",
            "the run, with undo",
        ]
        .iter()
        .enumerate()
        {
            println!("  {name}");
            for (which, rounds) in [("first", 0..1), ("later", 1..ROUNDS + 1)] {
                let of = |all: &Vec<[Duration; 2]>| {
                    median(all[rounds.clone()].iter().map(|it| it[part]).collect())
                };
                let [empty, large] = times.each_ref().map(|all| of(all).as_secs_f64() * 1000.0);
                let share = (large - empty) / 1000.0 / status.as_secs_f64();
                println!(
                    "    {which}: {large:6.1} ms, against {empty:5.1} in an empty folder: {share:+.3} of git status"
                );
                if part == 1 {
                    worst = worst.max(share);
                }
            }
        }
        let [empty, large] = [empty, large].map(|it| bytes_in(&it.rig.own().join("undo")));
        println!(
            "  the history takes {}, against {}",
            size(large),
            size(empty)
        );
        assert!(large < 2 * empty, "more is stored than the one file");
        worst
    }

    /// How many times as long a clean build takes with undo as in the same sandbox without.
    pub async fn real_build() -> f64 {
        let bench = Bench::new().await;
        // Dependencies of this very benchmark, so they are in the machine's cache.
        bench.as_user(
            r#"mkdir src; echo 'fn main() {}' > src/main.rs
               printf '[package]\nname = "app"\nedition = "2021"\n[workspace]\n[dependencies]\n' > Cargo.toml
               printf 'regex = "1"\nserde_json = "1"\nserde = { version = "1", features = ["derive"] }\n' >> Cargo.toml"#,
        );
        let (workspace, home) = (bench.rig.workspace(), bench.rig.home());
        let scratch = tempfile::tempdir().unwrap();
        let mut confinement = Confinement::new(scratch.path());
        confinement.hide_own_files(home, workspace);
        confinement.grant(workspace, Reach::Write);
        confinement.caches = Some((home.into(), bench.rig.own().join("bare")));
        let sandbox = bench.commands.sandbox().await.as_ref().unwrap();

        let (mut with, mut without) = (Vec::new(), Vec::new());
        for _ in 0..BUILDS {
            bench.as_user("rm -rf target; sync");
            with.push(bench.time("cargo build --offline").await.iter().sum());
            bench.as_user("rm -rf target; sync");
            let bare = Command::new("cargo")
                .args(["build", "--offline"])
                .env("HOME", home);
            let (start, bare) = (Instant::now(), bare.current_dir(workspace));
            let output = bare
                .confined(sandbox, confinement.clone())
                .output()
                .await
                .unwrap();
            assert!(output.status.success(), "{output:?}");
            without.push(start.elapsed());
        }
        let [with, without] = [with, without].map(|times| median(times).as_secs_f64());
        println!(
            "A clean cargo build: {with:.2} s with undo, {without:.2} s without: {:.3}×",
            with / without
        );
        with / without
    }
}
