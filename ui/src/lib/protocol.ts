// Generated from the protocol crate. Do not edit.

/**
 * One call or undo, as the activity view lists it.
 */
export type Activity = {
/**
 * Pass the last one as `before` to read on.
 */
id: number, at: number, chat: string, turn: number, chat_title: string,
/**
 * Calls from `deskhand call` and MCP clients have no conversation to open.
 */
in_conversation: boolean, tool: string, summary: string,
/**
 * Absent while the call runs.
 */
status: Status | null,
/**
 * Empty for a call that never started.
 */
allowed_by: Array<Authority>, };

/**
 * By which the activity can be filtered. Each entry is of one kind.
 */
export type ActivityKind = "unasked" | "allowed" | "denied" | "failed" | "undo";

export type AgentStyle = "tool_calling" | "code";

export type AskedCall = { call: string, summary: string, };

/**
 * Only the last is the page's own word, and it reaches no further than the chat's tools do unasked.
 */
export type AttachFrom = { "from": "picker" } | { "from": "drop" } | { "from": "clipboard" } | { "from": "screen" } | { "from": "workspace", path: string, };

export type Attached = {
/**
 * All of the chat's, oldest first.
 */
staged: Array<Staged>,
/**
 * How many things there were to attach.
 */
offered: number,
/**
 * Why some were not.
 */
problems: Array<string>, };

/**
 * A file, folder or picture as it was when it was attached. This is a stored format.
 */
export type Attachment = { name: string,
/**
 * Absent for a pasted or captured picture.
 */
path: string | null,
/**
 * What the model reads.
 */
text: string,
/**
 * What the model sees.
 */
images: Array<ImageRef>,
/**
 * It could not be read, and `text` says why.
 */
unread: boolean, };

/**
 * Why a call was allowed to run.
 */
export type Authority = { "by": "default" } | { "by": "trusted_workspace" } | { "by": "rule", rule: string, } | { "by": "user", lasting: Lasting, } | { "by": "auto" };

/**
 * A table whose rows each give one run its parameters.
 */
export type Batch = { file: string, rows: Array<BatchRow>,
/**
 * What was left out or found odd in the file.
 */
notes: Array<string>, };

export type BatchRow = {
/**
 * From 1.
 */
number: number,
/**
 * Without secrets.
 */
params: { [key in string]: string },
/**
 * Of its latest run.
 */
status: RunStatus | null,
/**
 * It was begun and not finished, so it runs again only on request.
 */
in_doubt: boolean,
/**
 * An earlier table had the same row, so it is in doubt whether it is meant again.
 */
is_repeat: boolean, text: string, };

/**
 * The settings that the window can change. An empty text means the default.
 */
export type BrowserChoices = { executable: string, remote: string, keep_logins: boolean, headless: boolean, };

/**
 * The user's own input. It is never recorded, and so has no `Debug`.
 */
export type BrowserInput = { "type": "move", x: number, y: number, } | { "type": "button", x: number, y: number, button: number, count: number, down: boolean, } | { "type": "wheel", x: number, y: number, across: number, down: number, } | { "type": "keys", keys: string, } | { "type": "text", text: string, } | { "type": "answer", accept: boolean, text: string, };

export type BrowserPicture = { id: string,
/**
 * A `data:` URL.
 */
source: string,
/**
 * Of the viewport, in the units of [`BrowserInput`].
 */
width: number, height: number, };

export type BrowserSettingsInfo = { choices: BrowserChoices, ready: boolean,
/**
 * The browser that would be used, or why there is none and how to get one.
 */
found: string, };

export type BrowserStatus = { open: boolean,
/**
 * The user has it, and the assistant's browser calls wait.
 */
taken_over: boolean,
/**
 * What the assistant asks the user to do there.
 */
request: string | null, };

export type BrowserView = { url: string,
/**
 * The page's own dialog, which holds the picture still.
 */
dialog: PageDialog | null,
/**
 * Absent while the page cannot be captured, and if it is still the one that was `seen`.
 */
picture: BrowserPicture | null, };

export type ChangeKind = { "kind": "created" } | { "kind": "modified" } | { "kind": "deleted" } | { "kind": "moved", from: string, } | { "kind": "mode_changed" };

export type ChatInfo = { id: string,
/**
 * Empty until the first message.
 */
title: string, workspace: string, preset: Preset,
/**
 * The name of its profile. Empty for the usual one.
 */
agent: string,
/**
 * Milliseconds since the Unix epoch.
 */
created_at: number, updated_at: number, state: ChatState, pinned: boolean, };

/**
 * A few whole turns of a chat's current version.
 */
export type ChatPage = { info: ChatInfo, entries: Array<Entry>,
/**
 * Whether there are turns before these.
 */
earlier: boolean,
/**
 * For each of these turns that has other versions, all of them, oldest first.
 */
versions: Array<Array<number>>,
/**
 * Of the whole chat with all its versions, up to and including the entry `seq`.
 */
spent: Spending, seq: number, };

export type ChatState = "idle" | "thinking" | "acting" | "waiting" | "paused" | "elsewhere";

export type Check = { name: string, verdict: Verdict,
/**
 * What was seen to work; or what failed, and how to mend it.
 */
detail: string, };

export type Command = { "command": "NewChat", } | { "command": "DeleteChat", chat: string, } | { "command": "Send", chat: string, text: string, } | { "command": "Resume", chat: string, } | { "command": "Stop", chat: string, } | { "command": "Pause", chat: string, } | { "command": "Proceed", chat: string, one_step: boolean, } | { "command": "Answer", chat: string, call: string, text: string, } | { "command": "SetAgent", chat: string, agent: string, } | { "command": "PickWorkspace", chat: string, } | { "command": "SetPreset", chat: string, preset: Preset, } | { "command": "ReadImage", blob: string, } | { "command": "OpenLink", url: string, } | { "command": "ListRecentChats", limit: number, } | { "command": "SearchChats", query: string, } | { "command": "ReadChat", chat: string, place: Place, } | { "command": "RenameChat", chat: string, title: string, } | { "command": "PinChat", chat: string, pinned: boolean, } | { "command": "TrashChat", chat: string, } | { "command": "RestoreChat", chat: string, } | { "command": "Resend", chat: string, turn: number, text: string | null, } | { "command": "ShowVersion", chat: string, turn: number, } | { "command": "ChatAsMarkdown", chat: string, } | { "command": "ExportChat", chat: string, format: ExportFormat, } | { "command": "ImportChat", } | { "command": "BackUp", } | { "command": "Attach", chat: string, source: AttachFrom, } | { "command": "Detach", chat: string, id: number, } | { "command": "ListStaged", chat: string, } | { "command": "SendAttached", chat: string, text: string, } | { "command": "GetRecipient", chat: string, } | { "command": "FindFiles", chat: string, query: string, } | { "command": "ListSkills", chat: string, } | { "command": "ReadAloud", text: string, } | { "command": "StopReading", } | { "command": "ListProcesses", chat: string, } | { "command": "EndProcess", chat: string, id: string, } | { "command": "LocateFile", chat: string, paths: Array<string>, } | { "command": "PreviewFile", chat: string, path: string, } | { "command": "OpenFile", chat: string, path: string, reveal: boolean, } | { "command": "ListMyFolders", } | { "command": "OfferMyFolders", } | { "command": "GetSettings", } | { "command": "SaveProvider", provider: string, base_url: string, key: string | null, } | { "command": "FindServers", } | { "command": "SetSpendingCap", dollars: number | null, } | { "command": "ForgetKey", provider: string, } | { "command": "ListModels", provider: string, } | { "command": "ChooseModel", model: ModelChoice, } | { "command": "ListTools", } | { "command": "ListDeclarations", } | { "command": "RunDoctor", } | { "command": "ListPreferences", } | { "command": "SetPreference", key: string, text: string | null, } | { "command": "PickUsualWorkspace", } | { "command": "OpenSettingsFile", } | { "command": "SaveSecret", name: string, secret: string, } | { "command": "ForgetSecret", name: string, } | { "command": "ListDatabases", } | { "command": "AddDatabase", name: string, url: string, password: string | null, } | { "command": "RemoveDatabase", name: string, } | { "command": "QuickAsk", text: string, clipboard: string | null, } | { "command": "GetBrowserSettings", } | { "command": "SaveBrowserSettings", choices: BrowserChoices, } | { "command": "ForgetLogins", } | { "command": "GetBrowserStatus", chat: string, } | { "command": "WatchBrowser", chat: string, seen: string | null, } | { "command": "TakeOverBrowser", chat: string, } | { "command": "SendBrowserInput", chat: string, input: BrowserInput, } | { "command": "HandBackBrowser", chat: string, } | { "command": "CloseBrowser", chat: string, } | { "command": "GetDeskStatus", chat: string, } | { "command": "SwitchDesk", chat: string, own: boolean, } | { "command": "WatchDesk", chat: string, seen: string | null, } | { "command": "TakeOverDesk", chat: string, } | { "command": "SendDeskInput", chat: string, input: BrowserInput, } | { "command": "HandBackDesk", chat: string, } | { "command": "ListLocalModels", } | { "command": "DownloadModel", name: string, } | { "command": "PauseDownload", name: string, } | { "command": "RemoveModel", name: string, } | { "command": "ListProfiles", } | { "command": "SaveProfile", profile: Profile, replacing: string | null, } | { "command": "DeleteProfile", name: string, } | { "command": "ExportProfile", name: string, } | { "command": "ImportProfile", } | { "command": "SearchMemory", query: string, } | { "command": "SaveFact", id: number | null, text: string, } | { "command": "ForgetFact", id: number, } | { "command": "ListServers", } | { "command": "AddServers", json: string, } | { "command": "AddPreset", id: string, key: string | null, } | { "command": "ImportServers", id: string, } | { "command": "RestartServer", name: string, } | { "command": "SwitchServer", name: string, on: boolean, } | { "command": "ChooseServerTools", name: string, tools: Array<string> | null, } | { "command": "RemoveServer", name: string, } | { "command": "ListRules", } | { "command": "AddRule", allow: boolean, rule: string, } | { "command": "RevokeRule", id: number, } | { "command": "ListActivity", kinds: Array<ActivityKind>, words: string, before: number | null, limit: number, } | { "command": "ListRoutines", } | { "command": "DraftRoutine", chat: string, params: { [key in string]: string }, } | { "command": "SaveRoutine", chat: string, name: string, params: { [key in string]: string }, by_model: boolean, } | { "command": "EditStep", name: string, step: string, change: StepChange, was: string, } | { "command": "SettleRoutine", name: string, number: number | null, how: Settlement, was: string, } | { "command": "PreviewRoutine", name: string, params: { [key in string]: string }, table: boolean, } | { "command": "EditRoutine", name: string, text: string, was: string, } | { "command": "DeleteRoutine", name: string, } | { "command": "GrantRoutine", name: string, } | { "command": "RevokeRoutine", name: string, } | { "command": "PickRoutineWorkspace", name: string, } | { "command": "RunRoutine", name: string, params: { [key in string]: string }, } | { "command": "OpenBatch", name: string, pick: boolean, } | { "command": "RunBatch", name: string, again: Array<number>, } | { "command": "ListRuns", name: string, } | { "command": "AnswerRun", chat: string, } | { "command": "TakeOverRun", id: number, } | { "command": "ListSchedules", } | { "command": "SaveSchedule", id: number | null, schedule: Schedule, } | { "command": "DeleteSchedule", id: number, } | { "command": "NextTimes", cron: string, } | { "command": "ListChanges", chat: string, } | { "command": "ReadChange", chat: string, turn: number, path: string, } | { "command": "Undo", chat: string, scope: UndoScope, keep: Array<string>, } | { "command": "Redo", chat: string, scope: UndoScope, };

/**
 * A change to what the model is shown of the past. The journal keeps all of it.
 */
export type Compaction = { trimmed: Array<Trimmed>, opening: Opening | null,
/**
 * The model's summary, which is part of the opening.
 */
summary: Reply | null, tokens_before: number, after: Fill, };

export type Control = { "type": "switch" } | { "type": "choice", options: Array<[string, string]>, } | { "type": "text" } | { "type": "number" } | { "type": "folder" };

export type DatabaseInfo = { name: string,
/**
 * Where it is, or what is wrong with its entry.
 */
server: string,
/**
 * "keychain", "environment" or "none".
 */
password: string, };

export type DeskStatus = {
/**
 * This system can have one.
 */
offered: boolean,
/**
 * The chat works there, and not on the user's desktop.
 */
own: boolean,
/**
 * It is running. After a restart it starts with the next desktop call.
 */
open: boolean,
/**
 * The user has it, and the assistant's desktop calls wait.
 */
taken_over: boolean, };

/**
 * Why a turn ended.
 */
export type Ending = { "reason": "done" } | { "reason": "stopped" } | { "reason": "step_limit", steps: number, } | { "reason": "spending_cap", cap: number, } | { "reason": "repeating", tool: string, } | { "reason": "failed", message: string, } | { "reason": "interrupted" };

/**
 * One line of a chat's journal.
 */
export type Entry = {
/**
 * Counts from 1 within the chat.
 */
seq: number,
/**
 * Counts from 1. A user message or a resumption starts the next turn.
 */
turn: number,
/**
 * Milliseconds since the Unix epoch.
 */
at: number,
/**
 * The call inside which it happened: a script's, or a sub-agent's.
 */
parent?: string,
/**
 * On a turn's first entry, the turn that it goes on from, if not the one before. 0 is the start.
 */
follows?: number, event: Event, };

export type Event = { "type": "user_message", text: string, } | { "type": "attached", attachments: Array<Attachment>, } | { "type": "resumed" } | { "type": "assistant_message" } & Reply | { "type": "call_started", call: string, tool: string, arguments: JsonValue, summary: string, allowed_by: Array<Authority>, } | { "type": "call_finished", call: string, tool: string, outcome: Outcome, } | { "type": "note", text: string,
/**
 * The same for the user, where that takes other words.
 */
shown?: string, } | { "type": "steered", text: string, } | { "type": "briefed",
/**
 * Of the workspace: its `AGENTS.md` and skills.
 */
files: Array<string>, facts: Array<string>, } | { "type": "planned" } & Reply | { "type": "consulted" } & Reply | { "type": "compacted" } & Compaction | { "type": "rejected", reason: string, } | { "type": "turn_ended", ending: Ending, };

export type ExportFormat = "markdown" | "json";

/**
 * Something remembered across chats.
 */
export type Fact = { id: number, text: string,
/**
 * Milliseconds since the Unix epoch.
 */
updated_at: number, };

export type FileChange = {
/**
 * Absolute. For a move, where it went.
 */
path: string, change: ChangeKind, is_folder: boolean,
/**
 * Absent for folders and for binary or very large files.
 */
lines: LineCounts | null, undone: boolean,
/**
 * It changed during a command whose writes could not be seen, so the user may have done it.
 */
may_be_yours: boolean, };

export type FileContent = { "type": "pictures", urls: Array<string>, } | { "type": "sheets", sheets: Array<SheetContent>, } | { "type": "prose", markdown: string, } | { "type": "text", text: string, } | { "type": "folder", names: Array<string>, } | { "type": "unshown", why: string, };

export type FileInfo = {
/**
 * Absolute.
 */
path: string, is_folder: boolean,
/**
 * Otherwise it could run something, and is only shown in its folder.
 */
opens: boolean, };

export type FilePreview = { file: FileInfo, content: FileContent,
/**
 * There is more in it than this.
 */
is_part: boolean, };

/**
 * How full a model's context is.
 */
export type Fill = { tokens: number,
/**
 * Absent where the provider does not say.
 */
window: number | null,
/**
 * The window was worked out from a request that the provider found too long.
 */
inferred: boolean, };

export type FolderKind = "documents" | "downloads" | "desktop";

export type Foreseen = { step: string, words: string,
/**
 * Lines with more: each file of a move, or the changes to a text.
 */
details: Array<string>,
/**
 * If not, it depends on a page, an app or an earlier change.
 */
is_certain: boolean, };

/**
 * A model server that is running.
 */
export type FoundServer = { name: string, provider: string, base_url: string, models: Array<string>, };

export type Gesture = "visit" | "back" | "launch" | "click" | "hover" | "drag" | "scroll" | "fill" | "submit" | "type" | "press" | "answer_dialog" | "wait" | "hand_over" | "save_download";

/**
 * A chat that a search found.
 */
export type Hit = { info: ChatInfo,
/**
 * The latest that matches. Absent where the title does.
 */
turn: number | null,
/**
 * Of that turn, or of the title. Every second piece is a match.
 */
excerpt: Array<string>, };

export type Icon = "agent" | "bell" | "book" | "camera" | "chart" | "clipboard" | "code" | "computer" | "database" | "edit" | "file" | "folder" | "globe" | "key" | "keyboard" | "plug" | "pointer" | "question" | "search" | "speaker" | "table" | "tasks" | "terminal" | "trash" | "window" | "wrench";

/**
 * A picture in the blob store.
 */
export type ImageRef = { blob: string, media_type: string, width: number, height: number, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

/**
 * What of a result must outlast a summary of the chat.
 */
export type Keeps = "nothing" | "tasks" | "skill" | "memories" | "tools";

export type KeptFile = { path: string, reason: string, };

export type KeySource = "missing" | "keychain" | "environment";

/**
 * What an argument is, to the redactor, the dialog and the recorder.
 */
export type Kind = "plain" | "content" | "secret" | "path" | "destination" | "foreign_path" | "url" | "shell" | "sql" | "code" | "script" | "command_word" | "setting" | "part" | "row_limit" | "keys" | "target";

/**
 * How long a yes lasts.
 */
export type Lasting = "once" | "chat" | "always";

export type LineCounts = { added: number, removed: number, };

/**
 * Progress that is shown and not stored. A later entry supersedes it.
 */
export type Live = { "type": "text", delta: string, } | { "type": "reasoning", delta: string, } | { "type": "preparing", text: string, } | { "type": "retrying", reason: string, wait_ms: number, } | { "type": "asking", calls: Array<AskedCall>, } | { "type": "answered", calls: Array<string>, } | { "type": "queued", messages: Array<string>, } | { "type": "paused", paused: boolean, } | { "type": "disk_full", text: string, } | { "type": "disk_freed" } | { "type": "caution", call: string, text: string, } | { "type": "progress", call: string, text: string, } | { "type": "terminal", call: string, chunk: string, };

export type LocalModel = {
/**
 * What follows `local/`.
 */
name: string, title: string,
/**
 * What it can and cannot do.
 */
about: string,
/**
 * Of its file.
 */
bytes: number | null,
/**
 * The bytes that it takes while it runs, its context included.
 */
memory: number | null,
/**
 * False if the available memory is known not to hold it and a browser.
 */
fits: boolean, recommended: boolean, file: ModelFile, };

export type LocalModels = {
/**
 * The catalogue, then whatever else was downloaded.
 */
models: Array<LocalModel>,
/**
 * In bytes.
 */
available_memory: number, folder: string,
/**
 * Why none of them can run, and what to do.
 */
unavailable: string | null, };

export type ModelChoice = { provider: string, model: string, };

export type ModelFile = { "state": "missing" } | { "state": "paused", done: number, } | { "state": "downloading", done: number, seconds_left: number | null, } | { "state": "checking" } | { "state": "ready" };

/**
 * Documents, Downloads or Desktop.
 */
export type MyFolder = { kind: FolderKind, path: string,
/**
 * Every chat may read it without asking.
 */
readable: boolean, };

/**
 * A message that stands in for all entries before `kept_from`.
 */
export type Opening = { text: string, kept_from: number, };

export type Outcome = { status: Status,
/**
 * It holds text that the user did not write, and which may try to instruct the model.
 */
outside?: boolean,
/**
 * One line for the card: "Wrote notes.md, +3 −1".
 */
summary: string,
/**
 * What the model reads.
 */
text: string,
/**
 * What the model sees. Cards show them inline.
 */
images: Array<ImageRef>,
/**
 * What scripts and routines read.
 */
data: JsonValue,
/**
 * What the card opens to. Without one it shows `text`.
 */
view: View | null,
/**
 * The result holds the user's data, so the chat may no longer contact new hosts unasked.
 */
private: boolean,
/**
 * The pages that the result comes from, shown as links under the answer.
 */
sources: Array<Source>, };

export type PageDialog = { text: string, takes_text: boolean, };

export type ParamInfo = { name: string, about: string, default: string | null,
/**
 * It also takes words such as "yesterday".
 */
is_date: boolean,
/**
 * The keychain entry that it comes from unless it is given.
 */
secret: string | null, };

/**
 * Which turns of a chat to read.
 */
export type Place = { "at": "end" } | { "at": "before", turn: number, } | { "at": "from", turn: number, };

/**
 * One line of the settings file, described so that the window can draw and find it.
 */
export type Preference = {
/**
 * As TOML spells it: `web.search`.
 */
key: string, page: string, section: string, title: string, about: string, control: Control,
/**
 * As it would be typed. Absent where the file says nothing.
 */
value: string | null,
/**
 * What holds without a value: as it would be typed, or else in words.
 */
usual: string,
/**
 * What is wrong with the file's value, and on which line.
 */
problem: string | null, };

/**
 * How much a chat may do without asking.
 */
export type Preset = "read_only" | "ask" | "trust_workspace";

/**
 * A command that a chat started in the background.
 */
export type ProcessInfo = { id: string, name: string | null, command: string, running: boolean, status: string,
/**
 * The end of what it printed.
 */
output: string, };

/**
 * A kind of agent. Empty fields mean the usual.
 */
export type Profile = { name: string, role: string, goal: string,
/**
 * `provider/model`.
 */
model: string, style: AgentStyle,
/**
 * Tools and groups.
 */
tools: Array<string>, max_steps: number | null,
/**
 * It plans before its first step, and again after this many.
 */
planning_interval: number | null,
/**
 * Added to the system prompt.
 */
instructions: string, system_prompt: string, planning_prompt: string,
/**
 * A JSON Schema for the final answer, as JSON text.
 */
output_schema: string,
/**
 * Scripts that judge the final answer.
 */
checks: Array<string>, };

export type Profiles = { built_in: Array<Profile>, own: Array<Profile>,
/**
 * What is wrong with the files that could not be read.
 */
problems: Array<string>,
/**
 * The prompts that a profile can replace.
 */
system_prompt: string, planning_prompt: string, };

export type ProviderInfo = { id: string, name: string,
/**
 * One sentence on what it is.
 */
about: string, base_url: string, needs_key: boolean,
/**
 * The environment variable that is read when the keychain has no key.
 */
key_variable: string, key: KeySource,
/**
 * The user has given it a key or an address.
 */
set_up: boolean, };

export type RawReply = {
/**
 * The wire format that can replay `json`.
 */
format: string, json: JsonValue, };

/**
 * Who gets a chat's next message.
 */
export type Recipient = { provider: string,
/**
 * Absent for the built-in model.
 */
host: string | null, };

/**
 * What each command answers with. A failed one rejects with a message for the user.
 */
export type Replies = { NewChat: ChatInfo, DeleteChat: null, Send: null, Resume: null, Stop: null, Pause: null, Proceed: null, Answer: null, SetAgent: ChatInfo, PickWorkspace: ChatInfo, SetPreset: ChatInfo, ReadImage: string, OpenLink: null, ListRecentChats: Array<ChatInfo>, SearchChats: Array<Hit>, ReadChat: ChatPage, RenameChat: ChatInfo, PinChat: ChatInfo, TrashChat: null, RestoreChat: ChatInfo, Resend: null, ShowVersion: null, ChatAsMarkdown: string, ExportChat: string | null, ImportChat: ChatInfo | null, BackUp: string | null, Attach: Attached, Detach: null, ListStaged: Array<Staged>, SendAttached: null, GetRecipient: Recipient | null, FindFiles: Array<string>, ListSkills: Array<SkillInfo>, ReadAloud: null, StopReading: null, ListProcesses: Array<ProcessInfo>, EndProcess: null, LocateFile: Array<FileInfo>, PreviewFile: FilePreview, OpenFile: null, ListMyFolders: Array<MyFolder>, OfferMyFolders: Array<MyFolder>, GetSettings: SettingsInfo, SaveProvider: SettingsInfo, FindServers: Array<FoundServer>, SetSpendingCap: SettingsInfo, ForgetKey: SettingsInfo, ListModels: Array<string>, ChooseModel: SettingsInfo, ListTools: Array<ToolInfo>, ListDeclarations: Array<ToolInfo>, RunDoctor: Array<Check>, ListPreferences: Array<Preference>, SetPreference: Array<Preference>, PickUsualWorkspace: Array<Preference>, OpenSettingsFile: null, SaveSecret: null, ForgetSecret: null, ListDatabases: Array<DatabaseInfo>, AddDatabase: Array<DatabaseInfo>, RemoveDatabase: Array<DatabaseInfo>, QuickAsk: ChatInfo, GetBrowserSettings: BrowserSettingsInfo, SaveBrowserSettings: BrowserSettingsInfo, ForgetLogins: null, GetBrowserStatus: BrowserStatus, WatchBrowser: BrowserView | null, TakeOverBrowser: null, SendBrowserInput: null, HandBackBrowser: null, CloseBrowser: null, GetDeskStatus: DeskStatus, SwitchDesk: null, WatchDesk: BrowserView | null, TakeOverDesk: null, SendDeskInput: null, HandBackDesk: null, ListLocalModels: LocalModels, DownloadModel: string | null, PauseDownload: null, RemoveModel: number, ListProfiles: Profiles, SaveProfile: Profiles, DeleteProfile: Profiles, ExportProfile: string | null, ImportProfile: Profiles, SearchMemory: Array<Fact>, SaveFact: null, ForgetFact: null, ListServers: ServerList, AddServers: Array<string>, AddPreset: Array<string>, ImportServers: Array<string>, RestartServer: null, SwitchServer: null, ChooseServerTools: null, RemoveServer: null, ListRules: Array<RuleInfo>, AddRule: Array<RuleInfo>, RevokeRule: Array<RuleInfo>, ListActivity: Array<Activity>, ListRoutines: Array<RoutineInfo>, DraftRoutine: RoutineDraft, SaveRoutine: SavedRoutine, EditStep: null, SettleRoutine: null, PreviewRoutine: RunPreview, EditRoutine: null, DeleteRoutine: null, GrantRoutine: null, RevokeRoutine: null, PickRoutineWorkspace: null, RunRoutine: null, OpenBatch: Batch | null, RunBatch: null, ListRuns: Array<RunInfo>, AnswerRun: null, TakeOverRun: string, ListSchedules: Array<ScheduleInfo>, SaveSchedule: null, DeleteSchedule: null, NextTimes: Times, ListChanges: Array<TurnChanges>, ReadChange: string, Undo: UndoReport, Redo: UndoReport, };

/**
 * One answer of a model.
 */
export type Reply = { text: string, reasoning: string, calls: Array<ToolCall>,
/**
 * `provider/model`.
 */
model: string, usage: Usage,
/**
 * In US dollars. Absent where the price is unknown.
 */
cost?: number,
/**
 * The context, with this answer in it.
 */
context?: Fill,
/**
 * The provider's own form of this answer. Signed reasoning is valid only when replayed as is.
 */
raw: RawReply | null, };

export type RightInfo = { rule: string, words: string, granted: boolean, };

/**
 * What a call is to the job that it is part of.
 */
export type Role = { "bookkeeping": Keeps } | "looks" | "reads" | "computes" | "asks" | "runs" | "scripts" | "delegates" | "writes" | { "operates": Gesture } | "adjusts" | "acts";

/**
 * What saving a chat would give.
 */
export type RoutineDraft = { steps: Array<StepInfo>,
/**
 * Values that the user gave and the steps use, each under a name that fits it.
 */
suggested: Array<[string, string]>, unsettled: Array<UnsettledInfo>,
/**
 * A model is set up, so saving has it write the routine, starting from these steps.
 */
has_writer: boolean, left_out: number, };

export type RoutineInfo = { name: string, about: string, file: string,
/**
 * The file's own text.
 */
text: string,
/**
 * What is wrong with the file. It then has no steps.
 */
problem: string | null,
/**
 * Where it runs from the window.
 */
workspace: string, params: Array<ParamInfo>, steps: Array<StepInfo>,
/**
 * It does not run until there are none.
 */
unsettled: Array<UnsettledInfo>, rights: Array<RightInfo>, needs_model: boolean, last_run: RunInfo | null, };

/**
 * A remembered rule.
 */
export type RuleInfo = { id: number, allow: boolean,
/**
 * In the rule syntax: `write(/home/me/notes)`.
 */
rule: string,
/**
 * In plain words: "Change files in /home/me/notes".
 */
words: string,
/**
 * The one chat that it holds for. Without one it holds always.
 */
chat: string | null, chat_title: string | null, created_at: number, };

export type RunInfo = { id: number,
/**
 * Empty for a scheduled prompt.
 */
routine: string,
/**
 * Its calls are this turn of this chat. Empty for a run that never began.
 */
chat: string, turn: number, status: RunStatus,
/**
 * Without secrets.
 */
params: { [key in string]: string }, schedule: number | null,
/**
 * Of a table, from 1.
 */
row: number | null,
/**
 * Milliseconds since the Unix epoch.
 */
started_at: number, ended_at: number | null,
/**
 * The step that it is at or stopped at.
 */
step: string | null, step_words: string,
/**
 * Why it stopped, or else what its last step said.
 */
text: string, picture: ImageRef | null,
/**
 * It got as far as a step that may have changed or sent something.
 */
acted: boolean,
/**
 * The changes that it made, in words.
 */
did: Array<string>, };

/**
 * What a run would do.
 */
export type RunPreview = { changes: Array<Foreseen>,
/**
 * Where and why it would stop, after those changes.
 */
stop: string | null, };

export type RunStatus = "running" | "waiting" | "done" | "halted" | "denied" | "stopped" | "unknown" | "skipped";

export type SavedRoutine = { routine: RoutineInfo,
/**
 * What the user should know or do before its first run.
 */
notes: Array<string>, };

export type Schedule = {
/**
 * Either a routine with its parameters, or a prompt.
 */
routine: string, params: { [key in string]: string }, prompt: string, cron: string, paused: boolean, };

export type ScheduleInfo = { id: number, workspace: string, times: Times, last_run: RunInfo | null,
/**
 * Either a routine with its parameters, or a prompt.
 */
routine: string, params: { [key in string]: string }, prompt: string, cron: string, paused: boolean, };

export type ServerImport = { id: string, app: string, servers: Array<string>, };

export type ServerInfo = { name: string,
/**
 * Its command or its address.
 */
launch: string, state: ServerState, problem: string | null,
/**
 * The end of its stderr.
 */
log: string,
/**
 * As it last listed them.
 */
tools: Array<ServerTool>,
/**
 * From `--mcp`, and so not in the file.
 */
given: boolean, };

export type ServerList = { servers: Array<ServerInfo>, presets: Array<ServerPreset>,
/**
 * The other apps on this computer that have servers which Deskhand lacks.
 */
imports: Array<ServerImport>,
/**
 * What is wrong with the file.
 */
problems: Array<string>, file: string, };

export type ServerPreset = { id: string, name: string, about: string,
/**
 * "an API key", if it needs one.
 */
key: string | null, };

export type ServerState = "off" | "needs_approval" | "idle" | "starting" | "signing_in" | "running" | "failed";

export type ServerTool = { name: string, description: string, enabled: boolean, };

/**
 * The settings as the window may see them. Keys are never in here.
 */
export type SettingsInfo = {
/**
 * Absent until a model is set up.
 */
model: ModelChoice | null, providers: Array<ProviderInfo>,
/**
 * The most that one chat may cost, in US dollars.
 */
spending_cap: number | null,
/**
 * The user's home folder, for showing paths as `~/…`.
 */
home: string,
/**
 * Where the settings are kept.
 */
file: string, version: string, };

export type Settlement = "same" | "ask" | "assistant";

export type SheetContent = { name: string, headers: Array<string>, rows: Array<Array<string>>, };

export type ShellEvent = { "event": "run", action: string, } | { "event": "open", chat: string, } | { "event": "summoned" } | { "event": "clipboard", text: string, };

/**
 * Each is answered with a [`ShellStatus`].
 */
export type ShellRequest = { "request": "refresh" } | { "request": "viewing", chat: string | null, } | { "request": "close" } | { "request": "quit" } | { "request": "grow" } | { "request": "hand_over", chat: string | null, };

export type ShellStatus = { has_tray: boolean,
/**
 * The key that opens the quick window. Empty if none does.
 */
quick_key: string,
/**
 * Why the settings' key, or starting at login, does not work.
 */
problems: Array<string>,
/**
 * In percent.
 */
zoom: number, };

export type SkillInfo = { name: string, description: string, };

export type Source = { title: string, url: string,
/**
 * The page itself was read, and not only a search's excerpt of it.
 */
read: boolean, };

export type Spending = { input: number, cached: number, output: number,
/**
 * Of the answers whose price is known.
 */
dollars: number, unpriced: boolean, };

/**
 * An attachment of a message that is not yet sent.
 */
export type Staged = { id: number, attachment: Attachment, };

export type Status = "ok" | "failed" | "denied" | "stopped" | "unknown";

export type StepChange = { "type": "set", values: { [key in string]: string }, } | { "type": "remove" } | { "type": "move_up" } | { "type": "move_down" };

export type StepInfo = {
/**
 * "3", or "3.1" inside a loop.
 */
number: string, words: string,
/**
 * What is checked afterwards.
 */
check: string | null, note: string | null, by_model: boolean,
/**
 * What can be changed without touching the file's text.
 */
parts: Array<StepPart>, };

export type StepPart = { key: string, label: string,
/**
 * It may hold `{{ expressions }}`.
 */
value: string, };

export type Times = { words: string,
/**
 * Milliseconds since the Unix epoch.
 */
next: Array<number>, };

export type ToolCall = {
/**
 * Unique within the chat.
 */
id: string, tool: string,
/**
 * As the model wrote them, so not always valid JSON.
 */
arguments: string, };

export type ToolInfo = { name: string, group: string, description: string, input_schema: JsonValue, read_only: boolean, role: Role, icon: Icon, kinds: { [key in string]: Kind },
/**
 * Why it cannot run on this machine, and what to install.
 */
unavailable: string | null, };

/**
 * A result that now reads so, and has no pictures.
 */
export type Trimmed = { call: string, text: string, };

/**
 * The net change that one turn made to files.
 */
export type TurnChanges = { turn: number, files: Array<FileChange>,
/**
 * What undo does not cover in this turn, each in words.
 */
left_out: Array<string>, };

export type UndoReport = { restored: Array<string>,
/**
 * Left as they are, for instance because the user changed them since.
 */
kept: Array<KeptFile>, };

export type UndoScope = { "scope": "file", turn: number, path: string, } | { "scope": "turn", turn: number, } | { "scope": "since", turn: number, };

/**
 * A value or a choice of the chat that has no source.
 */
export type UnsettledInfo = {
/**
 * From 1. Settling one renumbers those after it.
 */
number: number,
/**
 * The first that has it.
 */
step: string,
/**
 * Absent for a choice.
 */
value: string | null, why: string, };

export type Update = { "update": "entry", chat: string, entry: Entry, } | { "update": "live", chat: string, live: Live, } | { "update": "chat", info: ChatInfo, } | { "update": "elsewhere" } | { "update": "browser", chat: string, status: BrowserStatus, } | { "update": "desk", chat: string, status: DeskStatus, } | { "update": "servers" } | { "update": "routines" };

export type Usage = {
/**
 * The whole prompt, its cached part included.
 */
input_tokens: number, cached_tokens: number,
/**
 * The part of the prompt that was written to the cache, where that has a price of its own.
 */
cache_written_tokens: number, output_tokens: number, };

export type Verdict = "ok" | "failed" | "skipped";

export type View = { "type": "text", text: string, } | { "type": "diff", diff: string, } | { "type": "edits", text: string, } | { "type": "table", headers: Array<string>, rows: Array<Array<string>>, } | { "type": "terminal", command: string, output: string,
/**
 * In words: "exit 0", "timed out after 120 s", "running".
 */
status: string, succeeded: boolean, sandboxed: boolean, };
