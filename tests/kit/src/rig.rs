//! The real registry and gate over a temporary home, with a scripted user and a ledger in memory.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicU32, Ordering},
    },
};

use async_trait::async_trait;
use deskhand_protocol::{Event, Lasting, Live, Outcome};
use deskhand_tool::{
    Answer, Approver, Blobs, Call, Ledger, LedgerError, Pattern, Places, Question, Registry, Rule,
    Session, Standing,
};
use serde_json::Value;
use tempfile::TempDir;

type User = Box<dyn FnMut(&Question) -> Answer + Send>;

pub struct Rig {
    pub registry: Registry,
    pub session: Session,
    /// Holds `home`, with `home/work` as the workspace and `home/.deskhand` as Deskhand's own.
    pub root: PathBuf,
    memory: Arc<Memory>,
    _folder: TempDir,
}

struct Memory {
    blobs: PathBuf,
    counter: AtomicU32,
    standing: Mutex<Standing>,
    events: Mutex<Vec<Event>>,
    shown: Mutex<Vec<Live>>,
    questions: Mutex<Vec<Question>>,
    user: Mutex<User>,
}

impl Default for Rig {
    /// Its user denies everything.
    fn default() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let home = root.join("home");
        let (workspace, own) = (home.join("work"), home.join(".deskhand"));
        fs::create_dir_all(&workspace).unwrap();
        fs::create_dir_all(own.join("blobs")).unwrap();
        let memory = Arc::new(Memory {
            blobs: own.join("blobs"),
            counter: AtomicU32::new(0),
            standing: Mutex::default(),
            events: Mutex::default(),
            shown: Mutex::default(),
            questions: Mutex::default(),
            user: Mutex::new(Box::new(|_| Answer::Deny(String::new()))),
        });
        let cache = Some(own.join("cache"));
        let mut places = Places::new(&workspace, &home, &[own]).unwrap();
        places.cache = cache;
        let session = Session::new(
            "chat".into(),
            places,
            memory.clone(),
            memory.clone(),
            memory.clone(),
        );
        Self {
            registry: Registry::default(),
            session,
            root,
            memory,
            _folder: folder,
        }
    }
}

impl Rig {
    pub fn workspace(&self) -> &Path {
        &self.session.places.workspace
    }

    pub fn home(&self) -> &Path {
        &self.session.places.home
    }

    pub fn own(&self) -> &Path {
        &self.session.places.own[0]
    }

    pub fn answer_with(&self, user: impl FnMut(&Question) -> Answer + Send + 'static) {
        *self.memory.user.lock().unwrap() = Box::new(user);
    }

    /// The user gives every question the shortest yes that it offers.
    pub fn approve_all(&self) {
        self.answer_with(|question| Answer::Allow(question.choices()[0]));
    }

    pub fn allow(&self, rule: &str) {
        self.add_rule(true, rule);
    }

    pub fn deny(&self, rule: &str) {
        self.add_rule(false, rule);
    }

    fn add_rule(&self, allow: bool, rule: &str) {
        let pattern = Pattern::parse_in(rule, &self.session.places).unwrap();
        self.standing().rules.push(Rule { allow, pattern });
    }

    pub fn standing(&self) -> MutexGuard<'_, Standing> {
        self.memory.standing.lock().unwrap()
    }

    pub fn new_call(&self, tool: &str, arguments: Value) -> Call {
        Call::new(format!("call_{}", self.memory.next()), tool, arguments)
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Outcome {
        self.registry
            .call(&self.session, &self.new_call(tool, arguments))
            .await
            .unwrap()
    }

    /// A call that must succeed.
    pub async fn ok(&self, tool: &str, arguments: Value) -> Outcome {
        let outcome = self.call(tool, arguments.clone()).await;
        assert!(
            outcome.is_ok(),
            "{tool} {arguments}: {:?}: {}",
            outcome.status,
            outcome.text
        );
        outcome
    }

    pub fn events(&self) -> Vec<Event> {
        self.memory.events.lock().unwrap().clone()
    }

    pub fn shown(&self) -> Vec<Live> {
        self.memory.shown.lock().unwrap().clone()
    }

    pub fn questions(&self) -> Vec<Question> {
        self.memory.questions.lock().unwrap().clone()
    }

    /// The latest dialog, as its reader sees it.
    pub fn last_dialog(&self) -> String {
        let question = self.questions().pop().expect("nothing was asked");
        let lines = question
            .lines(None)
            .into_iter()
            .chain(question.details(None));
        let lines = lines.map(|line| line.text);
        let all: Vec<String> = [question.headline()]
            .into_iter()
            .chain(lines)
            .chain(question.offer_lines(None))
            .collect();
        all.join("\n")
    }

    pub fn blob(&self, blob: &str) -> Vec<u8> {
        fs::read(self.memory.blobs.join(blob)).unwrap()
    }
}

impl Memory {
    fn next(&self) -> u32 {
        self.counter.fetch_add(1, Ordering::Relaxed)
    }
}

impl Ledger for Memory {
    fn record(&self, _: Option<&str>, event: Event) -> Result<(), LedgerError> {
        if let Event::CallFinished { outcome, .. } = &event {
            let mut standing = self.standing.lock().unwrap();
            standing.holds_user_data |= outcome.private;
            standing.read_outside |= outcome.outside;
        }
        self.events.lock().unwrap().push(event);
        Ok(())
    }

    fn show(&self, live: Live) {
        self.shown.lock().unwrap().push(live);
    }

    fn standing(&self) -> Result<Standing, LedgerError> {
        Ok(self.standing.lock().unwrap().clone())
    }

    fn remember(&self, patterns: &[Pattern], _: Lasting) -> Result<(), LedgerError> {
        let rules = patterns.iter().cloned().map(Rule::allowing);
        self.standing.lock().unwrap().rules.extend(rules);
        Ok(())
    }
}

impl Blobs for Memory {
    fn put(&self, content: &mut dyn io::Read) -> io::Result<String> {
        let blob = format!("blob{}", self.next());
        io::copy(content, &mut File::create(self.blobs.join(&blob))?)?;
        Ok(blob)
    }

    fn open(&self, blob: &str) -> io::Result<File> {
        File::open(self.blobs.join(blob))
    }
}

#[async_trait]
impl Approver for Memory {
    async fn ask(&self, question: &Question) -> Answer {
        self.questions.lock().unwrap().push(question.clone());
        (self.user.lock().unwrap())(question)
    }
}
