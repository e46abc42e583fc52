//! Of the user's own files, a sandboxed command reads what the file tools could read unasked.

use std::{env, fs, os::unix::fs::symlink, process::Command};

use serde_json::json;

use crate::desk::{Desk, assert_says, printed};

const SECRET: &str = "the-secret";

#[tokio::test]
async fn the_rest_of_the_home_is_hidden_until_a_folder_is_granted_or_asked_for() {
    for desk in Desk::in_each_sandbox().await {
        let all = [
            "Documents/letter",
            "other/.env",
            "other/notes",
            ".bashrc",
            ".config/app/state",
        ];
        for path in all {
            desk.write(format!("../{path}"), format!("{SECRET} of {path}\n"));
        }
        let read = format!("cd ~; cat {}", all.join(" "));
        let seen = async |more| {
            let outcome = desk.sh_with(&format!("({read})"), more).await;
            let lines = printed(&outcome).lines();
            let names = lines.filter_map(|line| line.strip_prefix(SECRET)?.strip_prefix(" of "));
            names.collect::<Vec<_>>().join(" ")
        };
        assert_eq!(seen(json!({})).await, "");
        assert_eq!(
            seen(json!({ "read": ["~/Documents"] })).await,
            "Documents/letter"
        );
        assert_says(&desk.last_dialog(), "May also read");
        for rule in ["read(~/other)", "read(~/other/.env)", "read(~/.bashrc)"] {
            desk.allow(rule);
        }
        assert_eq!(seen(json!({})).await, "other/notes");
        desk.allow("read(~)");
        assert_eq!(
            seen(json!({})).await,
            "Documents/letter other/notes .config/app/state"
        );
    }
}

#[tokio::test]
async fn a_hidden_folder_never_passes_for_an_empty_one() {
    for desk in Desk::in_each_sandbox().await {
        let folder = desk.write("../Downloads/a.pdf", "").with_file_name("");
        symlink(&folder, desk.workspace().join("link")).unwrap();
        let asking = format!("read: {}", json!([folder.components().as_path()]));
        for command in [
            "ls ~/Downloads",
            "ls link/",
            "(cd; ls Downloads)",
            "for f in \"$HOME\"/Downloads/*.pdf; do [ -e $f ] && echo $f; done; true",
            "test -d ../Downloads || echo none",
            "python3 -c \"import glob, os; print(glob.glob(os.path.expanduser('~/Downloads/*')))\"",
        ] {
            assert_says(&desk.sh(command).await.text, &asking);
        }
        assert!(
            !desk
                .refused("python3 -c 'import absent'")
                .await
                .contains("Sandbox")
        );
        assert_says(&desk.refused("ls ~").await, "Name the folder in it");
        assert!(
            !desk
                .sh("echo $HOME ~/absent")
                .await
                .text
                .contains("Sandbox")
        );
    }
}

#[tokio::test]
#[ignore = "needs root"]
async fn as_root_other_disks_are_hidden_too() {
    // Beside the system's folders, as `/mnt` and `/data` are.
    let disk = tempfile::tempdir_in("/").expect("this test needs root");
    fs::write(disk.path().join("letter"), SECRET).unwrap();
    for desk in Desk::in_each_sandbox().await {
        symlink(disk.path(), desk.home().join("Documents")).unwrap();
        let text = desk.refused("cat ~/Documents/letter").await;
        assert!(!text.contains(SECRET) && text.contains("read: ["), "{text}");
        desk.allow("read(~/Documents)");
        assert_eq!(desk.printed("cat ~/Documents/letter").await, SECRET);
    }
}

#[tokio::test]
async fn a_program_of_the_users_own_is_asked_for_with_the_command() {
    let desk = Desk::new().await;
    desk.as_user("mkdir ../tools; printf '#!/bin/sh\\necho ran' > ../tools/x; chmod +x ../tools/x");
    desk.allow("sandboxed");
    let call = json!({ "command": "~/tools/x" });
    assert_eq!(printed(&desk.ok("exec", call.clone()).await), "ran");
    assert_says(&desk.last_dialog(), "May also read");
    desk.allow(&format!("run({}/tools/x)", desk.home().display()));
    desk.ok("exec", call).await;
    assert_eq!(desk.questions().len(), 1);
}

#[tokio::test]
async fn a_repository_around_the_workspace_is_named() {
    let mut desk = Desk::new().await;
    desk.make_repository();
    let (top, inner) = (
        desk.workspace().to_owned(),
        desk.write("part/a", "").with_file_name(""),
    );
    let places = deskhand_tool::Places::new(&inner, desk.home(), &[desk.own().into()]);
    desk.rig.session.places = places.unwrap().into();
    assert_says(
        &desk.refused("git log").await,
        &format!("read: {}", json!([top])),
    );
    let outcome = desk
        .sh_with("git log --format=%s", json!({ "read": [top] }))
        .await;
    assert_eq!(printed(&outcome), "one");
}

/// As version managers, `pip --user`, `gem --user-install` and installers lay them out.
const TOOLCHAINS: &str = r#"
    script() { mkdir -p $(dirname $1); printf '#!/bin/sh\n%s\n' "$2" > $1; chmod +x $1; }
    script .somenv/versions/1/bin/lang 'echo managed'
    script .somenv/shims/lang 'exec $HOME/.somenv/versions/1/bin/lang'
    script apps/tool-2/bin/tool 'cat $(dirname $(readlink -f $0))/../lib/data'
    mkdir -p apps/tool-2/lib .local/bin dotfiles; echo linked > apps/tool-2/lib/data
    ln -s tool-2 apps/tool; ln -s ../../apps/tool/bin/tool .local/bin/tool
    script .cloud/bin/cloud 'echo beside; cat $HOME/.cloud/config.yml'
    echo the-secret > .cloud/config.yml
    printf '[user]\nname = Dotted\n' > dotfiles/more
    printf '[include]\npath = ~/dotfiles/more\n' > dotfiles/git; ln -s dotfiles/git .gitconfig
    site=$(python3 -m site --user-site); mkdir -p $site; echo 'print("pip")' > $site/mine.py
    gem=$(ruby -e 'print Gem.user_dir'); mkdir -p $gem/specifications $gem/gems/mine-1/lib
    echo 'puts "gem"' > $gem/gems/mine-1/lib/mine.rb
    echo 'Gem::Specification.new { |s| s.name = "mine"; s.version = "1" }' > $gem/specifications/mine-1.gemspec
    mkdir -p apps/tool-2/src .rye; echo the-secret | tee apps/tool-2/src/a apps/tool-2/lib/.env .rye/credentials
    script Documents/private '# the-secret'; mkdir work/bin; ln -s ../../Documents/private work/bin/own
    ln -s ../../work/bin/own .local/bin/own
    mkdir -p .cache/pip .cache/thumbnails; echo cached > .cache/pip/wheel
    echo the-secret > .cache/thumbnails/photo
"#;

#[tokio::test]
async fn toolchains_in_the_home_work_and_show_nothing_beside_them() {
    const HOME: &str = "DESKHAND_TEST_TOOLCHAINS_IN";
    if let Some(home) = env::var_os(HOME) {
        let desk = Desk::in_home(home.as_ref());
        let script =
            "lang; tool; cloud 2>&-; git config user.name; python3 -m mine; ruby -rmine -e ''
            cat ~/.cache/pip/wheel ~/.cache/thumbnails/photo ~/apps/tool-2/{src/a,lib/.env} \
                ~/.rye/credentials ~/Documents/private 2>&-; touch ~/.cache/pip/new ~/.cache/new";
        let expected = "managed\nlinked\nbeside\nDotted\npip\ngem\ncached";
        return assert_eq!(desk.printed(script).await, expected);
    }
    let desk = Desk::without_sandbox();
    let folders = [".somenv/shims", ".local/bin", ".cloud/bin"].map(|it| desk.home().join(it));
    let path = env::join_paths(
        folders
            .into_iter()
            .chain(["/usr/bin", "/bin"].map(Into::into)),
    )
    .unwrap();
    desk.as_user(&format!("cd; PATH=/usr/bin:/bin; {TOOLCHAINS}"));
    let mut copy = Command::new(env::current_exe().unwrap());
    copy.arg("toolchains_in_the_home")
        .env_clear()
        .env("PATH", path);
    let output = copy
        .env(HOME, desk.home())
        .env("HOME", desk.home())
        .output()
        .unwrap();
    assert_says(&String::from_utf8_lossy(&output.stdout), "1 passed");
}

#[tokio::test]
async fn a_rule_for_a_folder_around_the_workspace_does_not_end_its_protection() {
    let desk = Desk::new().await;
    desk.make_repository();
    desk.write(".env", SECRET);
    desk.allow("read(/tmp)");
    let text = desk.refused("cat .env; echo x > .git/hooks/pre-push").await;
    assert!(
        !text.contains(SECRET) && !desk.has(".git/hooks/pre-push"),
        "{text}"
    );
}

#[tokio::test]
async fn logins_in_the_settings_of_git_and_cargo_do_not_reach_the_model() {
    let desk = Desk::new().await;
    desk.make_repository();
    let keys = ["Zq7tulip4Mx9w", "Hh5spread42xKp", "cio4Tr0ub4dor3xyz"];
    let [remote, mail, registry] = keys;
    desk.as_user(&format!(
        "git remote add origin https://me:{remote}@example.com/a; git config --global sendemail.smtppass {mail}"
    ));
    desk.write(
        "../.cargo/config.toml",
        format!("[registry]\ntoken = \"{registry}\"\n"),
    );
    let text = desk
        .sh("git config -l; cat ~/.cargo/config.toml")
        .await
        .text;
    assert_eq!(text.matches("[key hidden]").count(), 3, "{text}");
    assert!(!keys.iter().any(|key| text.contains(key)));
}
