use std::{
    env, fs,
    path::Path,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use deskhand_kit::server::free_port;
use deskhand_providers::discover;
use tempfile::TempDir;

pub const CONTEXT: usize = 1024;

/// Stops when it is dropped.
pub struct Server {
    pub address: String,
    child: Child,
    home: TempDir,
}

fn needed(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run scripts/suites/model-servers"))
}

fn command(program: &str, home: &TempDir, port: u16) -> Command {
    let mut command = Command::new(Path::new(&needed("MODEL_SERVERS")).join(program));
    command
        .env("HOME", home.path())
        .env("OLLAMA_MODELS", home.path().join("models"))
        .env("OLLAMA_HOST", format!("127.0.0.1:{port}"))
        .env("OLLAMA_NO_CLOUD", "1")
        .current_dir(home)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command
}

impl Server {
    /// The model's own template has no place for tools.
    pub async fn llama_cpp(with_tools: bool) -> Self {
        let (home, port) = (tempfile::tempdir().unwrap(), free_port());
        let options = format!("--host 127.0.0.1 --port {port} -c {CONTEXT} -n 60 -t 1 --temp 0");
        let mut server = command("llama.cpp/bin/llama-server", &home, port);
        server
            .args(["-m", &needed("TEST_MODEL")])
            .args(options.split(' '));
        if with_tools {
            server.args(["--jinja", "--chat-template", include_str!("tools.jinja")]);
        }
        Self::found(server, home, port, "llama.cpp").await
    }

    /// It holds the model twice: as `plain`, and as `tools` with a template that has a place for them.
    pub async fn ollama() -> Self {
        let (home, port) = (tempfile::tempdir().unwrap(), free_port());
        let mut serve = command("ollama/bin/ollama", &home, port);
        serve.arg("serve");
        let server = Self::found(serve, home, port, "Ollama").await;
        let plain = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n";
        for (name, template) in [("plain", plain), ("tools", include_str!("tools.gotmpl"))] {
            let modelfile = format!(
                "FROM {}\nPARAMETER temperature 0\nPARAMETER repeat_penalty 1\nPARAMETER num_predict 60\nPARAMETER num_thread 1\nTEMPLATE \"\"\"{template}\"\"\"",
                needed("TEST_MODEL")
            );
            fs::write(server.home.path().join("Modelfile"), modelfile).unwrap();
            let created = command("ollama/bin/ollama", &server.home, port)
                .args(["create", name])
                .status();
            assert!(created.unwrap().success());
        }
        server
    }

    /// Waits until Deskhand finds it under this name.
    async fn found(mut command: Command, home: TempDir, port: u16, name: &str) -> Self {
        let server = Self {
            address: format!("http://127.0.0.1:{port}"),
            child: command.spawn().unwrap(),
            home,
        };
        let (started, addresses) = (Instant::now(), [server.address.clone()]);
        while !discover(&addresses)
            .await
            .unwrap()
            .iter()
            .any(|found| found.name == name)
        {
            assert!(
                started.elapsed() < Duration::from_secs(120),
                "{name} was not found"
            );
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Asked, not killed, so that Ollama ends its runners.
        let _ = Command::new("kill")
            .arg(self.child.id().to_string())
            .status();
        let _ = self.child.wait();
    }
}
