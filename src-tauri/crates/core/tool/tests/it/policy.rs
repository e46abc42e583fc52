use std::path::Path;

use deskhand_protocol::Preset;
use deskhand_tool::{
    Access::{self, Act, Look},
    CommandLine, Decision, Effect, Host, Places, Rights, Rule, Standing, hosts_in, judge,
};
use proptest::prelude::*;

/// Rules that start with `!` deny.
fn standing(rules: &[&str]) -> Standing {
    let rule = |text: &&str| Rule {
        allow: !text.starts_with('!'),
        pattern: text.trim_start_matches('!').parse().unwrap(),
    };
    Standing {
        rules: rules.iter().map(rule).collect(),
        ..Standing::default()
    }
}

/// "allow", "deny", or "ask" with the rules on offer.
fn verdict(effects: &[Effect], undoable: bool, standing: &Standing) -> String {
    let places = Places::new(
        Path::new("/users/me/work"),
        Path::new("/users/me"),
        &["/users/me/.data/deskhand".into()],
    )
    .unwrap();
    match judge(effects, undoable, standing, &places) {
        Decision::Allow(_) => "allow".into(),
        Decision::Deny(_) => "deny".into(),
        Decision::Ask(asking) => asking
            .offers
            .iter()
            .fold("ask".into(), |all, offer| format!("{all} {offer}")),
    }
}

#[track_caller]
fn check(standing: &Standing, cases: &[(Effect, &str)]) {
    for (effect, expected) in cases {
        assert_eq!(
            verdict(std::slice::from_ref(effect), true, standing),
            *expected,
            "{effect:?}"
        );
    }
}

fn read(path: &str) -> Effect {
    Effect::Read(path.into())
}

fn write(path: &str) -> Effect {
    Effect::Write(path.into())
}

fn run(command: &str, rights: Rights) -> Effect {
    let mut words = command.split(' ').map(str::to_owned);
    let program = words.next().unwrap();
    let name = (!program.contains('/')).then(|| program.clone());
    Effect::Run {
        line: CommandLine::Program {
            path: Path::new("/bin").join(program),
            name,
            args: words.collect(),
        },
        rights,
    }
}

fn script(text: &str) -> Effect {
    Effect::Run {
        line: CommandLine::Script(text.into()),
        rights: Rights::Sandboxed,
    }
}

fn host(name: &str, access: Access, private: bool) -> Effect {
    Effect::Host {
        host: Host::parse(name).unwrap(),
        access,
        private,
    }
}

#[test]
fn the_offer_is_the_enclosing_folder_but_never_the_home() {
    check(
        &standing(&[]),
        &[
            (read("/users/me/work/a/b"), "allow"),
            (read("/users/me/work2/a"), "ask read(/users/me/work2)"),
            (write("/users/me/work/a/b"), "ask write(/users/me/work)"),
            (
                write("/users/me/Downloads/a"),
                "ask write(/users/me/Downloads)",
            ),
            (write("/users/me/a"), "ask write(/users/me/a)"),
            (write("/etc/hosts"), "ask write(/etc/hosts)"),
            (
                Effect::ReadTree("/users/me/Documents/tax".into()),
                "ask read(/users/me/Documents/tax)",
            ),
        ],
    );
}

#[test]
fn a_folder_rule_covers_that_folder_only() {
    check(
        &standing(&["write(/srv/a/data)", "read(/srv/b)"]),
        &[
            (write("/srv/a/data/x/y"), "allow"),
            (read("/srv/a/data/x"), "allow"),
            (write("/srv/a/data2/x"), "ask write(/srv/a/data2)"),
            (write("/srv/a/x"), "ask write(/srv/a)"),
            (write("/srv/b/x"), "ask write(/srv/b)"),
        ],
    );
}

#[test]
fn deny_wins_and_reaches_through_parents() {
    check(
        &standing(&[
            "write(/srv)",
            "!write(/srv/a/keep)",
            "!read(/users/me/work/secret)",
        ]),
        &[
            (write("/srv/a/other"), "allow"),
            (read("/srv/a/keep/x"), "allow"),
            (write("/srv/a/keep/x"), "deny"),
            (write("/srv/a"), "deny"),
            (read("/users/me/work/secret/x"), "deny"),
            (write("/users/me/work/secret"), "deny"),
            (Effect::ReadTree("/users/me/work".into()), "deny"),
        ],
    );
}

#[test]
fn no_rule_or_preset_reaches_protected_paths() {
    let standing = Standing {
        preset: Preset::TrustWorkspace,
        ..standing(&["write(/)"])
    };
    check(
        &standing,
        &[
            (read("/users/me/.data/deskhand/journal.db"), "deny"),
            (write("/users/me/.data"), "deny"),
            (read("/proc/12/environ"), "deny"),
            (read("/proc/cpuinfo"), "allow"),
            (read("/users/me/.ssh/id_ed25519"), "ask"),
            (write("/users/me/.config"), "ask"),
            (write("/users/me/.BASHRC"), "ask"),
            (read("/users/me/work/.env"), "ask"),
            (read("/users/me/work/.env.example"), "allow"),
            (write("/users/me/work/.git/hooks/pre-commit"), "ask"),
            (write("/users/me/work/.git/modules/a/config"), "ask"),
            (write("/users/me/work/.git"), "ask"),
            (write("/users/me/work/.gitignore"), "allow"),
        ],
    );
}

#[test]
fn a_command_rule_covers_that_command_only() {
    use Rights::*;
    check(
        &standing(&[
            "run(git status)",
            "run(cargo test *)",
            "run(npm ci) +network",
        ]),
        &[
            (run("git status", Sandboxed), "allow"),
            (run("git status", NoSandbox), "allow"),
            (run("git status", Network), "ask run(git status) +network"),
            (run("git status", Full), "ask run(git status) +full"),
            (run("git status -s", Sandboxed), "ask run(git status *)"),
            (run("git reset --hard", Sandboxed), "ask run(git reset *)"),
            (
                run("/users/me/work/git status", Sandboxed),
                "ask run(/users/me/work/git status)",
            ),
            (script("git status && rm x"), "ask sandboxed"),
            (run("cargo test -q", Sandboxed), "allow"),
            (run("cargo testx", Sandboxed), "ask run(cargo testx *)"),
            (run("npm ci", Network), "allow"),
            (run("npm ci", Full), "ask run(npm ci) +full"),
        ],
    );
    check(
        &standing(&["sandboxed", "!run(rm)"]),
        &[
            (script("ls | wc"), "allow"),
            (script("echo form"), "allow"),
            (run("ls", NoSandbox), "ask run(ls)"),
            (run("/usr/bin/rm a", Full), "deny"),
            (run("sudo rm a", Sandboxed), "deny"),
            (script("ls && \"r\"m a"), "deny"),
        ],
    );
}

#[test]
fn presets() {
    let with = |preset| Standing {
        preset,
        ..standing(&["write(/srv/a)"])
    };
    check(
        &with(Preset::ReadOnly),
        &[
            (read("/users/me/work/a"), "allow"),
            (Effect::Screen, "ask screen"),
            (write("/srv/a/b"), "deny"),
            (script("ls"), "deny"),
            (Effect::Clipboard(Act), "deny"),
            (host("example.com:443", Act, false), "deny"),
        ],
    );
    check(
        &with(Preset::TrustWorkspace),
        &[
            (write("/users/me/work/a"), "allow"),
            (script("make && make check"), "allow"),
            (write("/users/me/other/a"), "ask write(/users/me/other)"),
            (run("ls", Rights::Network), "ask run(ls) +network"),
            (run("ls", Rights::NoSandbox), "ask run(ls)"),
        ],
    );
    assert_eq!(
        verdict(&[script("make")], false, &with(Preset::TrustWorkspace)),
        "ask sandboxed"
    );
}

#[test]
fn reading_my_data_does_not_allow_sending_it() {
    let mut standing = standing(&["host(allowed.example)", "!host(bad.example)"]);
    standing.typed_hosts = hosts_in("Look at typed.example");
    check(
        &standing,
        &[
            (host("new.example:443", Look, false), "allow"),
            (host("new.example:443", Act, false), "ask host(new.example)"),
            (host("www.bad.example:443", Look, false), "deny"),
            (host("notbad.example:443", Look, false), "allow"),
        ],
    );
    standing.holds_user_data = true;
    check(
        &standing,
        &[
            (
                host("new.example:443", Look, false),
                "ask host(new.example)",
            ),
            (host("typed.example:443", Look, false), "allow"),
            (host("allowed.example:443", Act, false), "allow"),
            (
                host("sub.allowed.example:443", Look, false),
                "ask host(sub.allowed.example)",
            ),
        ],
    );
}

#[test]
fn local_services_are_off_limits_unless_named() {
    let mut standing = standing(&["host(127.0.0.1:8000)"]);
    standing.typed_hosts = hosts_in("Open http://localhost:3000 and 127.0.0.2");
    check(
        &standing,
        &[
            (host("127.0.0.1:8000", Look, true), "allow"),
            (host("127.0.0.1:8001", Look, true), "deny"),
            (
                host("localhost:3000", Look, true),
                "ask host(localhost:3000)",
            ),
            (host("localhost:5432", Look, true), "deny"),
            (host("127.0.0.2:5432", Look, true), "deny"),
        ],
    );
}

fn strictness(verdict: &str) -> usize {
    ["allow", "ask", "deny"]
        .iter()
        .position(|start| verdict.starts_with(start))
        .unwrap()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_strictest_verdict_wins_and_a_denial_never_loosens(
        paths in prop::collection::vec((any::<bool>(), "(/users/me(/work)?|/srv)(/(a|b|ab|\\.ssh)){0,2}"), 1..4),
        rules in prop::collection::vec("!?(read|write)\\((/users/me(/work)?|/srv)(/(a|b|ab)){0,2}\\)", 1..4),
    ) {
        let effects: Vec<Effect> = paths.iter().map(|(writes, path)| if *writes { write(path) } else { read(path) }).collect();
        let mut rules: Vec<&str> = rules.iter().map(String::as_str).collect();
        let of = |effects: &[Effect], rules: &[&str]| strictness(&verdict(effects, true, &standing(rules)));
        let together = of(&effects, &rules);
        prop_assert_eq!(Some(together), effects.chunks(1).map(|effect| of(effect, &rules)).max());
        rules.retain(|rule| !rule.starts_with('!'));
        prop_assert!(of(&effects, &rules) <= together);
    }
}
