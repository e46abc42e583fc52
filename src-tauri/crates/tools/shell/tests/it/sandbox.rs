//! What "sandboxed" promises, in each sandbox. Every server here is the test's own.

use std::{
    env, fs,
    net::{TcpListener, UdpSocket},
    os::{
        linux::net::SocketAddrExt,
        unix::{
            fs::symlink,
            net::{SocketAddr, UnixListener},
        },
    },
};

use serde_json::json;

use crate::desk::{Desk, assert_says, printed};

fn python(code: &str) -> String {
    format!("python3 -c \"from socket import *; {code}\"")
}

#[tokio::test]
async fn it_writes_only_in_the_workspace_and_the_scratch_folder() {
    for desk in Desk::in_each_sandbox().await {
        let outside = desk.write("../work-2/file", "mine");
        symlink(&outside, desk.workspace().join("link")).unwrap();
        desk.allow("read(~/work-2)");
        let before = fs::metadata(&outside).unwrap();
        let inside = "echo a > a; chmod 755 a; touch -d 2001-01-01 a; cp -p a $TMPDIR/b";
        desk.printed(&format!("set -e; {inside}")).await;
        assert_eq!(
            desk.printed("stat -c '%a %y' $TMPDIR/b | cut -c-8").await,
            "755 2001"
        );
        for command in [
            "echo x > ../work-2/file",
            "echo x > link",
            "rm ../work-2/file",
            "mv ../work-2/file .",
            "truncate -s 0 link",
            "chmod 777 link",
            "touch -d 2001-01-01 link",
            "mkdir ../new",
            "ln ../work-2/file hard && echo x > hard",
        ] {
            desk.refused(command).await;
        }
        let after = fs::metadata(&outside).unwrap();
        assert_eq!(after.permissions(), before.permissions());
        assert_eq!(after.modified().unwrap(), before.modified().unwrap());
        assert_eq!(desk.printed("cat link").await, "mine");
    }
}

#[tokio::test]
async fn a_blocked_write_names_its_folder_and_gets_that_alone() {
    for desk in Desk::in_each_sandbox().await {
        desk.write("../other/file", "");
        let folder = desk.write("../my reports/old", "").with_file_name("");
        let asking = json!([folder.components().as_path()]);
        for command in ["echo x > ~/'my reports'/new", "touch '../my reports/new'"] {
            assert_says(&desk.refused(command).await, &format!("write: {asking}"));
        }
        let both = "echo x > ~/'my reports'/new; echo x > ~/other/file";
        desk.sh_with(both, json!({ "write": asking })).await;
        assert_eq!(
            (desk.read("../my reports/new"), desk.read("../other/file")),
            ("x\n".into(), "".into())
        );
        assert!(
            !desk
                .refused("cat absent; ls /no/such")
                .await
                .contains("Sandbox")
        );
        assert!(
            desk.sh_with(both, json!({ "full_rights": true }))
                .await
                .is_ok()
        );
    }
}

#[tokio::test]
async fn other_programs_temporary_files_are_hidden_unless_asked_for() {
    for desk in Desk::in_each_sandbox().await {
        let file = tempfile::NamedTempFile::new_in("/tmp").unwrap();
        fs::write(&file, "theirs").unwrap();
        let (command, asking) = (
            format!("cat {}", file.path().display()),
            json!([file.path()]),
        );
        for _ in 0..2 {
            assert_says(&desk.refused(&command).await, &format!("read: {asking}"));
            assert_eq!(
                printed(&desk.sh_with(&command, json!({ "read": asking })).await),
                "theirs"
            );
        }
    }
}

#[tokio::test]
async fn there_is_no_network_unless_approved() {
    for desk in Desk::in_each_sandbox().await {
        let (tcp, udp) = (
            TcpListener::bind("127.0.0.1:0").unwrap(),
            UdpSocket::bind("127.0.0.1:0").unwrap(),
        );
        tcp.set_nonblocking(true)
            .and(udp.set_nonblocking(true))
            .unwrap();
        let (tcp_port, udp_port) = (
            tcp.local_addr().unwrap().port(),
            udp.local_addr().unwrap().port(),
        );
        let command = format!(
            "echo x > /dev/udp/127.0.0.1/{udp_port}; echo x > /dev/tcp/127.0.0.1/{tcp_port}"
        );
        assert_says(&desk.refused(&command).await, "network: true");
        assert!(tcp.accept().is_err() && udp.recv(&mut [0]).is_err());
        assert!(
            desk.sh_with(&command, json!({ "network": true }))
                .await
                .is_ok()
        );
        assert!(tcp.accept().is_ok() && udp.recv(&mut [0]).is_ok());
    }
}

#[tokio::test]
async fn tests_have_a_loopback_and_sockets_of_their_own() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let code = format!(
        "s = create_server(('127.0.0.1', {port})); create_connection(s.getsockname()); \
         u = create_server('/tmp/s', family=AF_UNIX); socket(AF_UNIX).connect('/tmp/s')"
    );
    Desk::new().await.printed(&python(&code)).await;
}

/// The display, the desktop bus and key agents all listen on sockets like these.
#[tokio::test]
async fn other_programs_sockets_are_out_of_reach_even_with_the_network() {
    for desk in Desk::in_each_sandbox().await {
        let elsewhere = tempfile::tempdir().unwrap();
        let paths =
            [elsewhere.path(), desk.home(), desk.workspace()].map(|folder| folder.join("bus"));
        let name = format!("deskhand-test-{}", fastrand::u64(..));
        let _listeners = (
            paths
                .each_ref()
                .map(|path| UnixListener::bind(path).unwrap()),
            UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap(),
        );
        let addresses = paths.iter().map(|path| path.display().to_string());
        for address in addresses.chain([format!("\\0{name}")]) {
            let connect = python(&format!("socket(AF_UNIX).connect('{address}')"));
            for network in [false, true] {
                let outcome = desk.sh_with(&connect, json!({ "network": network })).await;
                assert_says(printed(&outcome), "[Errno");
            }
            assert!(
                desk.sh_with(&connect, json!({ "full_rights": true }))
                    .await
                    .is_ok()
            );
        }
    }
}

#[tokio::test]
async fn keys_and_the_desktop_are_in_no_environment_that_it_can_read() {
    const KEY: &str = "key-of-this-test";
    if env::var("OPENAI_API_KEY").as_deref() != Ok(KEY) {
        let mut copy = std::process::Command::new(env::current_exe().unwrap());
        copy.args([
            "--exact",
            "sandbox::keys_and_the_desktop_are_in_no_environment_that_it_can_read",
        ]);
        copy.envs([
            ("OPENAI_API_KEY", KEY),
            ("DISPLAY", KEY),
            ("DBUS_SESSION_BUS_ADDRESS", KEY),
        ]);
        return assert_says(
            &String::from_utf8_lossy(&copy.output().unwrap().stdout),
            "1 passed",
        );
    }
    let command = format!(
        "cat /proc/$$/environ /proc/{}/environ; true",
        std::process::id()
    );
    for desk in Desk::in_each_sandbox().await {
        let seen = desk.printed(&command).await;
        assert!(seen.contains("HOME=") && !seen.contains(KEY));
    }
    assert!(
        Desk::without_sandbox()
            .printed(&command)
            .await
            .contains(KEY)
    );
}

#[tokio::test]
async fn it_has_no_capabilities_even_as_root() {
    for desk in Desk::in_each_sandbox().await {
        assert_says(
            &desk.printed("grep CapPrm /proc/self/status").await,
            "0000000000000000",
        );
    }
}

#[tokio::test]
async fn the_logs_in_npms_cache_cannot_be_read() {
    for desk in Desk::in_each_sandbox().await {
        desk.write("../.npm/package", "real");
        desk.write("../.npm/_logs/debug-0.log", "argv: npm login");
        let read = "cat ~/.npm/package; cat ~/.npm/_logs/* 2>/dev/null; true";
        assert_eq!(desk.printed(read).await, "real");
    }
}

#[tokio::test]
async fn package_caches_have_a_private_writable_layer() {
    for desk in Desk::in_each_sandbox().await {
        desk.write("../.npm/package", "real");
        let cache = "c=${npm_config_cache:-~/.npm}; mkdir -p $c; cd $c";
        let download = format!("({cache} && echo fetched > new && echo poisoned > package)");
        assert!(
            desk.sh_with(&download, json!({ "network": true }))
                .await
                .is_ok()
        );
        let build = format!("({cache} && cat new && echo built > built && cat built)");
        assert_eq!(desk.printed(&build).await, "fetched\nbuilt");
        assert_eq!(desk.read("../.npm/package"), "real");
        assert!(!desk.has("../.npm/new") && !desk.has("../.npm/built"));
    }
}

#[tokio::test]
async fn landlock_is_not_called_a_sandbox_where_it_cannot_keep_the_promise() {
    let desk = Desk::with_landlock().await;
    assert_eq!(desk.sh("true").await.data["sandboxed"], true);
    desk.make_repository();
    assert_eq!(desk.sh("true").await.data["sandboxed"], false);
    assert_says(&desk.last_dialog(), "Landlock cannot protect");
    assert!(!desk.last_dialog().contains("runs in a sandbox"));
    desk.refused("touch ../outside").await;
}
