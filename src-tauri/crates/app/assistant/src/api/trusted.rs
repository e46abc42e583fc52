//! What only the command line may ask: these name files, widen rights unasked, or wait for work.
//!
//! They are no variants of `Command` and cannot be deserialized, so the page cannot send one.

use std::path::PathBuf;

use deskhand_protocol::*;
use deskhand_routines::{Saving, Turn};
use deskhand_store::ChatKind;
use deskhand_tool::CancellationToken;

use crate::{
    Again, Direction, LatestChange, SavedPassword, Started, calls::McpClient, turns::Opening,
};

/// Declares each request together with its handler.
macro_rules! trusted {
    ($app:ident; $(
        $(#[doc = $doc:literal])*
        $name:ident { $($field:ident: $type:ty),* } -> $reply:ty = $handler:expr;
    )*) => {
        requests! { $($(#[doc = $doc])* $name { $($field: $type),* } -> $reply;)* }
        handlers! { $app; $($name { $($field),* } => $handler,)* }
    };
}

trusted! { app;
    CreateChat {} -> ChatInfo = app.chats.create(ChatKind::Conversation);
    ListChats {} -> Vec<ChatInfo> = app.chats.list(None);
    GetChat { chat: String } -> Chat = app.chats.whole(&chat);
    ChatAsJson { chat: String } -> String = app.chats.export(&chat);
    ImportChat { json: Vec<u8> } -> ChatInfo = app.chats.import(&json).await;
    LocateBlob { blob: String } -> Option<PathBuf> = Ok(app.store.blob_file(&blob));
    SetWorkspace { chat: String, folder: PathBuf } -> ChatInfo =
        app.chats.set_workspace(&chat, &folder);
    /// By its name, or by the path of its file.
    SetAgent { chat: String, agent: String } -> ChatInfo =
        app.chats.set_agent(&chat, &app.profiles.reference(&agent)?);
    /// Without a message, the chat goes on from where it was.
    StartTurn { chat: String, message: Option<String> } -> Turn =
        app.turns.start(&chat, Opening::new(message)).await;
    /// Gives the text back if no turn took it.
    Steer { chat: String, text: String } -> Option<String> =
        Ok(app.running.steer(&chat, text).await);

    SetPreset { chat: String, preset: Preset } -> ChatInfo =
        app.permissions.set_preset(&chat, preset);
    AddRule { allow: bool, rule: String } -> () = app.permissions.add(allow, &rule);
    RevokeRule { id_or_rule: String } -> () = app.permissions.revoke(&id_or_rule);
    AddDatabase { name: String, url: String, password: Option<String> } -> () =
        app.databases.add(&name, &url, password).await;
    ListSitePasswords {} -> Vec<SavedPassword> = app.site_passwords.list();
    SaveSitePassword { saved: SavedPassword, password: String } -> () =
        app.site_passwords.add(saved, password).await;
    ForgetSitePassword { site: String, name: String } -> () =
        app.site_passwords.forget_one(&site, &name).await;
    ProfileAsToml { name: String } -> String = app.profiles.export(&name);
    /// Gives its name.
    ImportProfile { file: PathBuf } -> String = app.profiles.import(&file, &app.catalog.all);

    CallTool { tool: String, arguments: String, stop: CancellationToken } -> Outcome =
        app.calls.caller("deskhand call")?.call(&tool, &arguments, &stop).await;
    /// On stdio, until the client leaves.
    ServeMcp {} -> () = {
        let client = McpClient::new(app.calls.clone(), app.chats.clone());
        deskhand_mcp::serve_stdio(client).await.map_err(Error::Failed)
    };
    /// `show` is told of each check as it ends.
    RunDoctor { stop: CancellationToken, show: fn(&Check) } -> Vec<Check> =
        app.doctor.run(&stop, show).await;
    FindLatestChange {
        direction: Direction, workspace: PathBuf, file: Option<PathBuf>, keep: Vec<PathBuf>
    } -> LatestChange = app.changes.latest(direction, &workspace, file.as_deref(), &keep).await;

    /// Gives the name to choose the model by, or nothing if the download was paused.
    DownloadModel { name: String } -> Option<String> = app.built_in.download(&name).await;
    /// Gives the number of bytes freed.
    UseLocalModel { name: String } -> () = app.models.choose(&app.built_in.choice(&name)?);
    HasSavedModel {} -> bool = Ok(app.folders.settings().load()?.model.is_some());

    ListServers {} -> ServerList = Ok(app.catalog.servers.list());
    /// Answers once it runs, and fails if it does not start.
    AwaitServer { name: String } -> () =
        app.catalog.servers.settled(&name).await.map_err(Error::Failed);
    /// Those of `--mcp`. Gives what went wrong.
    StartGivenServers {} -> Vec<String> = Ok(app.catalog.servers.start_given().await);

    /// With its rights as they would be in this workspace.
    GetRoutine { name: String, workspace: PathBuf } -> RoutineInfo =
        app.routines.info(&name, Some(&workspace));
    SaveRoutine { saving: Saving } -> SavedRoutine = app.routines.save(&saving).await;
    /// With `table`, of each of its rows that is still to do.
    PreviewRoutine {
        name: String, params: Params, table: Option<PathBuf>, workspace: PathBuf
    } -> RunPreview =
        app.runner.preview(&name, &params, table.as_deref(), Some(&workspace)).await;
    /// Without `rules`, all that its file asks for.
    GrantRoutine { name: String, rules: Vec<String>, workspace: PathBuf } -> () =
        app.routines.grant(&name, &rules, &workspace);
    StartRoutine { name: String, params: Params, workspace: PathBuf } -> Started =
        app.runner.start(&name, &params, Some(&workspace)).await;
    ReadBatch { name: String, file: PathBuf, params: Params } -> Batch =
        app.runner.batch(&name, &file, &params);
    /// Nothing if no row is to run.
    StartBatch {
        name: String, file: PathBuf, params: Params, again: Again, workspace: PathBuf
    } -> Option<Started> =
        app.runner.start_batch(&name, (&file, &params), &again, Some(&workspace)).await;
    TakeOverRun { id: i64 } -> (String, Turn) = app.runner.take_over(id).await;
    AddSchedule { schedule: Schedule, workspace: PathBuf } -> i64 =
        app.routines.save_schedule(None, &schedule, Some(&workspace));
}
