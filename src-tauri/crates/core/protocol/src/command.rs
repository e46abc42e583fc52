//! What the window's page may ask of the core. The command line has these and some more.
//!
//! The page is not trusted, so no command approves a call, returns a key or names a workspace, and
//! those that widen a right or redirect a key take effect only after a yes in the native dialog.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::*;

/// One table gives the requests, their form on the wire and the TypeScript, so none can disagree.
macro_rules! commands {
    ($($(#[doc = $doc:literal])* $name:ident { $($field:ident: $type:ty),* } -> $reply:ty;)*) => {
        #[derive(Clone, Serialize, Deserialize, TS)]
        #[serde(tag = "command")]
        pub enum Command {
            $($(#[doc = $doc])* $name { $($field: $type),* },)*
        }

        /// What each command answers with. A failed one rejects with a message for the user.
        #[derive(TS)]
        #[allow(non_snake_case)]
        pub struct Replies {
            $(pub $name: $reply,)*
        }

        /// Each command as a type of its own.
        pub mod request {
            use crate::*;

            requests! { $($(#[doc = $doc])* $name { $($field: $type),* } -> $reply;)* }
        }

        impl Command {
            /// It compiles only for a core that handles every command.
            pub async fn dispatch<H>(self, core: &H) -> Result<serde_json::Value, Error>
            where
                $(H: Handler<request::$name>,)*
            {
                Ok(match self {
                    $(Self::$name { $($field),* } => {
                        serde_json::to_value(core.handle(request::$name { $($field),* }).await?)?
                    })*
                })
            }
        }
    };
}

commands! {
    /// An empty chat to type into: the same one until a message is sent in it.
    NewChat {} -> ChatInfo;
    DeleteChat { chat: String } -> ();
    /// Returns once the message is stored. The rest arrives as updates. During a turn it answers
    /// the assistant's question, or else waits for the next step.
    Send { chat: String, text: String } -> ();
    /// Goes on after the step limit, a failure, a stop or an interruption.
    Resume { chat: String } -> ();
    Stop { chat: String } -> ();
    /// Holds the turn before its next request or action.
    Pause { chat: String } -> ();
    /// Lets a paused turn go on, for one step or for good.
    Proceed { chat: String, one_step: bool } -> ();
    /// Answers an `ask_user` call, which grants nothing.
    Answer { chat: String, call: String, text: String } -> ();
    SetAgent { chat: String, agent: String } -> ChatInfo;
    /// Opens the system's folder picker.
    PickWorkspace { chat: String } -> ChatInfo;
    /// A wider preset needs a yes in the native dialog. The reply holds the one now in force.
    SetPreset { chat: String, preset: Preset } -> ChatInfo;
    /// Answers with a `data:` URL.
    ReadImage { blob: String } -> String;
    /// Only http, https and mailto.
    OpenLink { url: String } -> ();

    /// The pinned chats, and this many of the newest others.
    ListRecentChats { limit: u32 } -> Vec<ChatInfo>;
    /// Matching titles first, and then the chats with the newest matches.
    SearchChats { query: String } -> Vec<Hit>;
    ReadChat { chat: String, place: Place } -> ChatPage;
    RenameChat { chat: String, title: String } -> ChatInfo;
    PinChat { chat: String, pinned: bool } -> ChatInfo;
    /// Stops it and takes it off the list. It is deleted after some minutes unless it is restored.
    TrashChat { chat: String } -> ();
    RestoreChat { chat: String } -> ChatInfo;
    /// Starts another version of this turn, with its attachments, and its text unless one is given.
    Resend { chat: String, turn: u32, text: Option<String> } -> ();
    /// Makes the latest version of the chat that has this turn the current one.
    ShowVersion { chat: String, turn: u32 } -> ();
    ChatAsMarkdown { chat: String } -> String;
    /// These three open the system's file picker, and answer with nothing if it is closed.
    ExportChat { chat: String, format: ExportFormat } -> Option<String>;
    ImportChat {} -> Option<ChatInfo>;
    BackUp {} -> Option<String>;

    Attach { chat: String, source: AttachFrom } -> Attached;
    Detach { chat: String, id: i64 } -> ();
    ListStaged { chat: String } -> Vec<Staged>;
    /// As `Send`, with all that is staged. It is refused during a turn.
    SendAttached { chat: String, text: String } -> ();
    GetRecipient { chat: String } -> Option<Recipient>;
    /// The best matches first. One outside the workspace is absolute or starts with `~/`, and a
    /// folder ends in `/`.
    FindFiles { chat: String, query: String } -> Vec<String>;
    ListSkills { chat: String } -> Vec<SkillInfo>;
    /// Answers once it has been said or stopped. It stops whatever was being read.
    ReadAloud { text: String } -> ();
    StopReading {} -> ();
    ListProcesses { chat: String } -> Vec<ProcessInfo>;
    EndProcess { chat: String, id: String } -> ();

    /// Those of these paths that exist. Each may be relative to the workspace, or start with `~/`.
    LocateFile { chat: String, paths: Vec<String> } -> Vec<FileInfo>;
    /// Needs a yes in the native dialog, unless the chat may read the file or has changed it.
    PreviewFile { chat: String, path: String } -> FilePreview;
    /// In the user's own app, or with `reveal` in its folder. A program or a script is only revealed.
    OpenFile { chat: String, path: String, reveal: bool } -> ();
    /// Those that exist, and that no rule denies.
    ListMyFolders {} -> Vec<MyFolder>;
    /// Asks in the native dialog whether every chat may read them.
    OfferMyFolders {} -> Vec<MyFolder>;

    GetSettings {} -> SettingsInfo;
    /// A new address needs a yes in the native dialog. Without `key` the stored one stays.
    SaveProvider { provider: String, base_url: String, key: Option<String> } -> SettingsInfo;
    /// Asks at the addresses that the settings name.
    FindServers {} -> Vec<FoundServer>;
    /// Raising or removing it needs a yes in the native dialog.
    SetSpendingCap { dollars: Option<f64> } -> SettingsInfo;
    ForgetKey { provider: String } -> SettingsInfo;
    /// Asks the provider at its saved address, so it also tests the connection and the key.
    ListModels { provider: String } -> Vec<String>;
    ChooseModel { model: ModelChoice } -> SettingsInfo;
    ListTools {} -> Vec<ToolInfo>;
    /// Of every tool, for showing calls. It does not look whether they can run.
    ListDeclarations {} -> Vec<ToolInfo>;
    /// Its input goes to a test window of its own, and nowhere else.
    RunDoctor {} -> Vec<Check>;

    ListPreferences {} -> Vec<Preference>;
    /// `text` is the value as typed; without it the usual one holds again. An address, a program
    /// or a change to a restriction needs a yes in the native dialog.
    SetPreference { key: String, text: Option<String> } -> Vec<Preference>;
    /// Opens the system's folder picker, for where new chats work.
    PickUsualWorkspace {} -> Vec<Preference>;
    /// Starts the user's editor, after a yes in the native dialog.
    OpenSettingsFile {} -> ();
    SaveSecret { name: String, secret: String } -> ();
    ForgetSecret { name: String } -> ();
    ListDatabases {} -> Vec<DatabaseInfo>;
    /// Needs a yes in the native dialog.
    AddDatabase { name: String, url: String, password: Option<String> } -> Vec<DatabaseInfo>;
    RemoveDatabase { name: String } -> Vec<DatabaseInfo>;
    /// Starts a chat of its own with this question, and the clipboard's text if the user added it.
    QuickAsk { text: String, clipboard: Option<String> } -> ChatInfo;

    GetBrowserSettings {} -> BrowserSettingsInfo;
    /// Another program or server, or keeping logins, needs a yes in the native dialog.
    SaveBrowserSettings { choices: BrowserChoices } -> BrowserSettingsInfo;
    ForgetLogins {} -> ();
    GetBrowserStatus { chat: String } -> BrowserStatus;
    /// `seen` is the id of the picture that the window already has.
    WatchBrowser { chat: String, seen: Option<String> } -> Option<BrowserView>;
    /// Needs a yes in the native dialog.
    TakeOverBrowser { chat: String } -> ();
    /// Only after taking over.
    SendBrowserInput { chat: String, input: BrowserInput } -> ();
    HandBackBrowser { chat: String } -> ();
    CloseBrowser { chat: String } -> ();

    GetDeskStatus { chat: String } -> DeskStatus;
    /// Moving back to the user's desktop needs a yes in the native dialog.
    SwitchDesk { chat: String, own: bool } -> ();
    /// As for the browser, with the focused window's title for the `url`.
    WatchDesk { chat: String, seen: Option<String> } -> Option<BrowserView>;
    /// Needs a yes in the native dialog.
    TakeOverDesk { chat: String } -> ();
    /// Only after taking over.
    SendDeskInput { chat: String, input: BrowserInput } -> ();
    HandBackDesk { chat: String } -> ();

    ListLocalModels {} -> LocalModels;
    /// Answers once the model is here, with the name to choose it by, or with nothing if the
    /// download was paused. A model from outside the catalogue needs a yes in the native dialog.
    DownloadModel { name: String } -> Option<String>;
    PauseDownload { name: String } -> ();
    RemoveModel { name: String } -> u64;

    ListProfiles {} -> Profiles;
    /// `replacing` is its name until now, if it is not new.
    SaveProfile { profile: Box<Profile>, replacing: Option<String> } -> Profiles;
    DeleteProfile { name: String } -> Profiles;
    /// Opens the system's file picker, and answers with the file that it wrote.
    ExportProfile { name: String } -> Option<String>;
    /// Opens the system's file picker.
    ImportProfile {} -> Profiles;

    /// The best matches first; for an empty query all, newest first.
    SearchMemory { query: String } -> Vec<Fact>;
    /// Without `id` it is a new one.
    SaveFact { id: Option<i64>, text: String } -> ();
    ForgetFact { id: i64 } -> ();

    ListServers {} -> ServerList;
    /// These three need a yes in the native dialog, which shows each command. They give the
    /// names of the servers that were added.
    AddServers { json: String } -> Vec<String>;
    AddPreset { id: String, key: Option<String> } -> Vec<String>;
    ImportServers { id: String } -> Vec<String>;
    /// Asks in the native dialog if its command is new to the user.
    RestartServer { name: String } -> ();
    /// Turning it on again asks as adding it did.
    SwitchServer { name: String, on: bool } -> ();
    /// Without a list it offers all of its tools.
    ChooseServerTools { name: String, tools: Option<Vec<String>> } -> ();
    RemoveServer { name: String } -> ();

    ListRules {} -> Vec<RuleInfo>;
    /// An allowing rule needs a yes in the native dialog.
    AddRule { allow: bool, rule: String } -> Vec<RuleInfo>;
    /// Revoking a denying rule needs a yes in the native dialog.
    RevokeRule { id: i64 } -> Vec<RuleInfo>;
    /// Newest first. Each of `words` must be in its summary or its chat's title.
    ListActivity { kinds: Vec<ActivityKind>, words: String, before: Option<i64>, limit: u32 } -> Vec<Activity>;

    ListRoutines {} -> Vec<RoutineInfo>;
    DraftRoutine { chat: String, params: Params } -> RoutineDraft;
    /// With `by_model` the model writes it, if one is set up, which may take a minute.
    SaveRoutine { chat: String, name: String, params: Params, by_model: bool } -> SavedRoutine;
    /// `was` is the file's text that the step was read from.
    EditStep { name: String, step: String, change: StepChange, was: String } -> ();
    /// Without `number`, all that are unsettled.
    SettleRoutine { name: String, number: Option<u32>, how: Settlement, was: String } -> ();
    /// It changes nothing. With `table` it is of the rows that are still to do.
    PreviewRoutine { name: String, params: Params, table: bool } -> RunPreview;
    /// `was` is the text that the edit began from. It changes no right.
    EditRoutine { name: String, text: String, was: String } -> ();
    DeleteRoutine { name: String } -> ();
    /// Needs a yes in the native dialog.
    GrantRoutine { name: String } -> ();
    RevokeRoutine { name: String } -> ();
    /// Opens the system's folder picker.
    PickRoutineWorkspace { name: String } -> ();
    /// Returns once it has begun. `Stop` on its chat ends it.
    RunRoutine { name: String, params: Params } -> ();
    /// The table that it last ran over, or with `pick` one from the system's file picker.
    OpenBatch { name: String, pick: bool } -> Option<Batch>;
    /// Runs the rows of that table that are still to do, or else only the rows `again`.
    RunBatch { name: String, again: Vec<u32> } -> ();
    /// Newest first.
    ListRuns { name: String } -> Vec<RunInfo>;
    /// Shows a waiting run's question again.
    AnswerRun { chat: String } -> ();
    /// Has the assistant go on from where a run stopped. Answers with that chat.
    TakeOverRun { id: i64 } -> String;
    ListSchedules {} -> Vec<ScheduleInfo>;
    /// Without `id` it is a new one.
    SaveSchedule { id: Option<i64>, schedule: Schedule } -> ();
    DeleteSchedule { id: i64 } -> ();
    NextTimes { cron: String } -> Times;

    /// Turns that changed no file are left out.
    ListChanges { chat: String } -> Vec<TurnChanges>;
    /// Answers with a unified diff, or with a sentence where there can be none.
    ReadChange { chat: String, turn: u32, path: String } -> String;
    /// `keep` names files that may be the user's own, which then stay as they are.
    Undo { chat: String, scope: UndoScope, keep: Vec<String> } -> UndoReport;
    /// Undoes an undo.
    Redo { chat: String, scope: UndoScope } -> UndoReport;
}
