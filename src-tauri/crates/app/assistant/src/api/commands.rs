//! What the page may ask. Whatever widens a right goes to a function that asks the user first.

use deskhand_protocol::{SettingsInfo, request::*};
use deskhand_tool::Term;
use deskhand_tools_agent::Memories;

use crate::{
    Assistant, Direction, Error, Result, backup, move_server_keys, secrets, turns::Opening, ui,
};

fn settings(app: &Assistant) -> Result<SettingsInfo> {
    app.models.info(&app.folders.home)
}

/// For the services whose errors are not [`Error`]s.
fn done<T>(result: Result<T, impl ToString>) -> Result<()> {
    result.map(drop).map_err(Error::failed)
}

handlers! { app;
    NewChat {} => app.chats.draft(),
    DeleteChat { chat } => app.chats.delete(chat).await,
    Send { chat, text } => app.turns.send(&chat, text).await,
    Resume { chat } => app.turns.start(&chat, Opening::default()).await.map(drop),
    Stop { chat } => { app.running.stop(&chat); Ok(()) },
    Pause { chat } => { app.running.control(&chat).pause(); Ok(()) },
    Proceed { chat, one_step } => {
        let control = app.running.control(&chat);
        if one_step { control.step() } else { control.resume() };
        Ok(())
    },
    Answer { chat, call, text } => app.running.answer(&chat, &call, text),
    SetAgent { chat, agent } => {
        app.chats.set_agent(&chat, &app.profiles.reference_by_name(&agent)?)
    },
    PickWorkspace { chat } => app.chats.pick_workspace(&chat).await,
    SetPreset { chat, preset } => app.permissions.confirm_preset(&chat, preset).await,
    ReadImage { blob } => app.chats.image_url(&blob),
    OpenLink { url } => ui::open_link(&url),

    ListRecentChats { limit } => app.chats.list(Some(limit)),
    SearchChats { query } => app.chats.search(&query),
    ReadChat { chat, place } => app.chats.page(&chat, place),
    RenameChat { chat, title } => app.chats.rename(&chat, &title),
    PinChat { chat, pinned } => app.chats.pin(&chat, pinned),
    TrashChat { chat } => app.chats.trash(&chat).await,
    RestoreChat { chat } => app.chats.restore(&chat),
    Resend { chat, turn, text } => app.turns.resend(&chat, turn, text).await,
    ShowVersion { chat, turn } => app.chats.show_version(&chat, turn),
    ChatAsMarkdown { chat } => app.chats.as_markdown(&chat),
    ExportChat { chat, format } => app.chats.pick_and_export(&chat, format).await,
    ImportChat {} => app.chats.pick_and_import().await,
    BackUp {} => backup::pick_and_back_up(&app.ui, &app.folders).await,

    Attach { chat, source } => app.composer.attach(&chat, source).await,
    Detach { chat, id } => Ok(app.store.unstage(&chat, id)?),
    ListStaged { chat } => Ok(app.store.staged(&chat)?),
    SendAttached { chat, text } => app.composer.send(&chat, text).await,
    GetRecipient { chat } => app.models.recipient(&app.agents.profile_of(&chat)?.model),
    FindFiles { chat, query } => app.composer.find_files(&chat, query).await,
    ListSkills { chat } => app.composer.skills(&chat),
    ReadAloud { text } => app.speech.read(&text).await,
    StopReading {} => { app.speech.stop(); Ok(()) },
    ListProcesses { chat } => app.panels.processes(&chat),
    EndProcess { chat, id } => app.panels.end_process(&chat, &id).await,

    LocateFile { chat, paths } => app.files.locate(&chat, &paths),
    PreviewFile { chat, path } => app.files.preview(&chat, &path).await,
    OpenFile { chat, path, reveal } => app.files.open(&chat, &path, reveal).await,
    ListMyFolders {} => app.permissions.my_folders(),
    OfferMyFolders {} => app.permissions.offer_my_folders().await,

    GetSettings {} => settings(app),
    SaveProvider { provider, base_url, key } => {
        app.models.save_provider(&provider, &base_url, key).await?;
        settings(app)
    },
    FindServers {} => app.models.find_servers().await,
    SetSpendingCap { dollars } => { app.models.set_spending_cap(dollars).await?; settings(app) },
    ForgetKey { provider } => { app.models.forget_key(&provider).await?; settings(app) },
    ListModels { provider } => app.models.list(&provider).await,
    ChooseModel { model } => { app.models.choose(&model)?; settings(app) },
    ListTools {} => Ok(app.catalog.offered.list()),
    ListDeclarations {} => Ok(app.catalog.all.declared()),
    RunDoctor {} => app.doctor.run(&Default::default(), |_| {}).await,

    ListPreferences {} => app.preferences.list(),
    SetPreference { key, text } => app.preferences.set(&key, text).await,
    PickUsualWorkspace {} => app.preferences.pick_workspace().await,
    OpenSettingsFile {} => app.preferences.confirm_opening_the_file().await,
    SaveSecret { name, secret } => secrets::save_secret(&name, secret).await,
    ForgetSecret { name } => secrets::forget_secret(&name).await,
    ListDatabases {} => app.databases.list(),
    AddDatabase { name, url, password } => {
        app.databases.confirm_add(&name, &url, password).await?;
        app.databases.list()
    },
    RemoveDatabase { name } => { app.databases.remove(&name).await?; app.databases.list() },
    QuickAsk { text, clipboard } => app.composer.quick_ask(text, clipboard).await,

    GetBrowserSettings {} => app.preferences.browser().await,
    SaveBrowserSettings { choices } => app.preferences.save_browser(choices).await,
    ForgetLogins {} => {
        let profiles = done(app.toolbox.browsers.forget_logins().await);
        app.site_passwords.forget_all().await.and(profiles)
    },
    GetBrowserStatus { chat } => Ok(app.toolbox.browsers.status(&chat)),
    WatchBrowser { chat, seen } => Ok(app.toolbox.browsers.watch(&chat, seen.as_deref()).await),
    TakeOverBrowser { chat } => app.panels.take_over_browser(&chat).await,
    SendBrowserInput { chat, input } => done(app.toolbox.browsers.send_input(&chat, input).await),
    HandBackBrowser { chat } => { app.toolbox.browsers.hand_back(&chat); Ok(()) },
    CloseBrowser { chat } => { app.toolbox.browsers.end_chat(&chat).await; Ok(()) },

    GetDeskStatus { chat } => Ok(app.toolbox.broker.desks().status(&chat)),
    SwitchDesk { chat, own } => app.panels.switch_desk(&chat, own).await,
    WatchDesk { chat, seen } => Ok(app.toolbox.broker.desks().watch(&chat, seen).await),
    TakeOverDesk { chat } => app.panels.take_over_desk(&chat).await,
    SendDeskInput { chat, input } => {
        done(app.toolbox.broker.desks().send_input(&chat, input).await)
    },
    HandBackDesk { chat } => done(app.toolbox.broker.desks().hand_back(&chat).await),

    ListLocalModels {} => Ok(app.built_in.list()),
    DownloadModel { name } => app.built_in.confirm_download(&name).await,
    PauseDownload { name } => { app.built_in.pause_download(&name); Ok(()) },
    RemoveModel { name } => app.built_in.remove(&name),

    ListProfiles {} => Ok(app.profiles.all()),
    SaveProfile { profile, replacing } => {
        app.profiles.save(&profile, replacing.as_deref(), &app.catalog.all)?;
        Ok(app.profiles.all())
    },
    DeleteProfile { name } => { app.profiles.delete(&name)?; Ok(app.profiles.all()) },
    ExportProfile { name } => {
        app.ui.save_as(&format!("{name}.toml"), &app.profiles.export(&name)?).await
    },
    ImportProfile {} => {
        if let Some(file) = app.ui.pick_file(None).await {
            app.profiles.import(&file, &app.catalog.all)?;
        }
        Ok(app.profiles.all())
    },

    SearchMemory { query } => Ok(app.memory.search(&query)?),
    SaveFact { id, text } => app.memory.save_checked(id, &text),
    ForgetFact { id } => Ok(app.memory.forget(id)?),

    ListServers {} => { move_server_keys(&app.folders).await; Ok(app.catalog.servers.list()) },
    AddServers { json } => app.catalog.servers.add_pasted(&json).await.map_err(Error::Failed),
    AddPreset { id, key } => app.catalog.servers.add_preset(&id, key).await.map_err(Error::Failed),
    ImportServers { id } => app.catalog.servers.import(&id).await.map_err(Error::Failed),
    RestartServer { name } => done(app.catalog.servers.restart(&name)),
    SwitchServer { name, on } => done(app.catalog.servers.switch(&name, on)),
    ChooseServerTools { name, tools } => done(app.catalog.servers.choose_tools(&name, tools)),
    RemoveServer { name } => {
        done(app.catalog.servers.remove(&name).await)?;
        app.permissions.forget_server(&name)
    },

    ListRules {} => app.permissions.rules(),
    AddRule { allow, rule } => {
        app.permissions.confirm_add(allow, &rule).await?;
        app.permissions.rules()
    },
    RevokeRule { id } => { app.permissions.confirm_revoke(id).await?; app.permissions.rules() },
    ListActivity { kinds, words, before, limit } => {
        Ok(app.store.activity((&kinds, &words), before, limit)?)
    },

    ListRoutines {} => app.routines.list(),
    DraftRoutine { chat, params } => app.routines.draft(&chat, &params).await,
    SaveRoutine { chat, name, params, by_model } => {
        app.routines.save(&crate::Saving { name, chat, params, replace: false, by_model }).await
    },
    EditStep { name, step, change, was } => app.routines.edit_step(&name, &step, &change, &was),
    SettleRoutine { name, number, how, was } => app.routines.settle(&name, number, how, &was),
    PreviewRoutine { name, params, table } => {
        let batch = if table { app.runner.open_batch(&name, None)? } else { None };
        let file = batch.as_ref().map(|it| it.file.as_ref());
        app.runner.preview(&name, &params, file, None).await
    },
    EditRoutine { name, text, was } => app.routines.edit(&name, &text, &was),
    DeleteRoutine { name } => app.routines.delete(&name),
    GrantRoutine { name } => {
        app.routines.grant_if(&name, async |it| app.ui.confirm(it, Term::Routine).await).await
    },
    RevokeRoutine { name } => app.routines.revoke(&name),
    PickRoutineWorkspace { name } => {
        app.routines.change_workspace(&name, async |now| app.ui.pick_folder(&now).await).await
    },
    RunRoutine { name, params } => app.runner.start(&name, &params, None).await.map(drop),
    OpenBatch { name, pick } => {
        let picked = if pick { app.ui.pick_file(None).await } else { None };
        app.runner.open_batch(&name, picked.as_deref())
    },
    RunBatch { name, again } => app.runner.start_latest_batch(&name, again).await,
    ListRuns { name } => app.routines.runs(&name),
    AnswerRun { chat } => app.runner.ask_again(&chat),
    TakeOverRun { id } => Ok(app.runner.take_over(id).await?.0),
    ListSchedules {} => app.routines.schedules(),
    SaveSchedule { id, schedule } => app.routines.save_schedule(id, &schedule, None).map(drop),
    DeleteSchedule { id } => app.routines.delete_schedule(id),
    NextTimes { cron } => deskhand_routines::next_times(&cron),

    ListChanges { chat } => app.changes.list(&chat).await,
    ReadChange { chat, turn, path } => {
        app.toolbox.history(move |undo| undo.diff(&chat, turn, &path)).await
    },
    Undo { chat, scope, keep } => app.changes.revert(Direction::Undo, &chat, scope, keep).await,
    Redo { chat, scope } => app.changes.revert(Direction::Redo, &chat, scope, Vec::new()).await,
}
