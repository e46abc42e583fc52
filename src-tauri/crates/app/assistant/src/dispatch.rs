//! The window's commands.

use std::sync::Arc;

use base64::{Engine, engine::general_purpose::STANDARD};
use deskhand_protocol::Command;
use serde::Serialize;
use serde_json::Value;
use url::Url;

use crate::{Assistant, Direction, Error};

impl Assistant {
    /// The reply has the type that `Replies` gives for the command.
    pub async fn dispatch(self: &Arc<Self>, command: Command) -> Result<Value, Error> {
        let (browsers, desks) = (&self.tools.browsers, self.tools.broker.desks());
        let servers = self.servers();
        match command {
            Command::NewChat {} => reply(self.empty_chat()),
            Command::DeleteChat { chat } => reply(self.delete_chat(&chat).await),
            Command::Send { chat, text } => reply(self.send(&chat, text).await),
            Command::Resume { chat } => reply(self.start_turn(&chat, None).await.map(drop)),
            Command::Stop { chat } => {
                self.stop(&chat);
                Ok(Value::Null)
            }
            Command::Pause { chat } => {
                self.control(&chat).inspect(|control| control.pause());
                Ok(Value::Null)
            }
            Command::Proceed { chat, one_step } => {
                self.control(&chat).inspect(|control| match one_step {
                    true => control.step(),
                    false => control.resume(),
                });
                Ok(Value::Null)
            }
            Command::Answer { chat, call, text } => reply(self.answer(&chat, &call, text)),
            Command::SetAgent { chat, agent } => reply(self.choose_agent(&chat, &agent)),
            Command::PickWorkspace { chat } => reply(self.pick_workspace(&chat).await),
            Command::SetPreset { chat, preset } => reply(self.confirm_preset(&chat, preset).await),
            Command::ReadImage { blob } => {
                reply(self.blob(&blob).and_then(|bytes| data_url(&bytes)))
            }
            Command::OpenLink { url } => reply(open_link(&url)),

            Command::ListRecentChats { limit } => reply(self.recent_chats(limit)),
            Command::SearchChats { query } => reply(self.search_chats(&query)),
            Command::ReadChat { chat, place } => reply(self.page(&chat, place)),
            Command::RenameChat { chat, title } => reply(self.rename_chat(&chat, &title)),
            Command::PinChat { chat, pinned } => reply(self.pin_chat(&chat, pinned)),
            Command::TrashChat { chat } => reply(self.trash_chat(&chat).await),
            Command::RestoreChat { chat } => reply(self.restore_chat(&chat)),
            Command::Resend { chat, turn, text } => reply(self.resend(&chat, turn, text).await),
            Command::ShowVersion { chat, turn } => reply(self.show_version(&chat, turn)),
            Command::ChatAsMarkdown { chat } => reply(self.chat_as_markdown(&chat)),
            Command::ExportChat { chat, format } => {
                reply(self.pick_and_export_chat(&chat, format).await)
            }
            Command::ImportChat {} => reply(self.pick_and_import_chat().await),
            Command::BackUp {} => reply(self.pick_and_back_up().await),

            Command::Attach { chat, source } => reply(self.attach(&chat, source).await),
            Command::Detach { chat, id } => reply(Ok(self.store.unstage(&chat, id)?)),
            Command::ListStaged { chat } => reply(Ok(self.store.staged(&chat)?)),
            Command::SendAttached { chat, text } => reply(self.send_attached(&chat, text).await),
            Command::GetRecipient { chat } => reply(self.recipient(&chat)),
            Command::FindFiles { chat, query } => reply(self.find_files(&chat, query).await),
            Command::ListSkills { chat } => reply(self.skills(&chat)),
            Command::ReadAloud { text } => reply(self.reading.read(&text).await),
            Command::StopReading {} => {
                self.reading.stop();
                Ok(Value::Null)
            }
            Command::ListProcesses { chat } => reply(self.processes(&chat)),
            Command::EndProcess { chat, id } => reply(self.end_process(&chat, &id).await),

            Command::GetSettings {} => reply(self.settings_info()),
            Command::SaveProvider {
                provider,
                base_url,
                key,
            } => {
                self.save_provider(&provider, &base_url, key).await?;
                reply(self.settings_info())
            }
            Command::FindServers {} => reply(self.find_servers().await),
            Command::SetSpendingCap { dollars } => {
                self.set_spending_cap(dollars).await?;
                reply(self.settings_info())
            }
            Command::ForgetKey { provider } => {
                self.forget_key(&provider).await?;
                reply(self.settings_info())
            }
            Command::ListModels { provider } => reply(self.list_models(&provider).await),
            Command::ChooseModel { model } => {
                self.choose_model(&model)?;
                reply(self.settings_info())
            }
            Command::ListTools {} => reply(Ok(self.tools())),
            Command::RunDoctor {} => reply(self.doctor(&Default::default(), |_| {}).await),

            Command::ListPreferences {} => reply(self.preferences()),
            Command::SetPreference { key, text } => reply(self.set_preference(&key, text).await),
            Command::PickUsualWorkspace {} => reply(self.pick_usual_workspace().await),
            Command::OpenSettingsFile {} => reply(self.confirm_opening_settings().await),
            Command::SaveSecret { name, secret } => reply(crate::save_secret(&name, secret).await),
            Command::ForgetSecret { name } => reply(crate::forget_secret(&name).await),
            Command::ListDatabases {} => reply(self.databases()),
            Command::AddDatabase {
                name,
                url,
                password,
            } => reply(self.confirm_database(&name, &url, password).await),
            Command::RemoveDatabase { name } => {
                self.remove_database(&name).await?;
                reply(self.databases())
            }
            Command::QuickAsk { text, clipboard } => reply(self.quick_ask(text, clipboard).await),

            Command::GetBrowserSettings {} => reply(self.browser_settings().await),
            Command::SaveBrowserSettings { choices } => {
                reply(self.save_browser_settings(choices).await)
            }
            Command::ForgetLogins {} => {
                reply(browsers.forget_logins().await.map_err(Error::failed))
            }
            Command::GetBrowserStatus { chat } => reply(Ok(browsers.status(&chat))),
            Command::WatchBrowser { chat, seen } => {
                reply(Ok(browsers.watch(&chat, seen.as_deref()).await))
            }
            Command::TakeOverBrowser { chat } => reply(self.confirm_taking_over(&chat).await),
            Command::SendBrowserInput { chat, input } => reply(
                browsers
                    .send_input(&chat, input)
                    .await
                    .map_err(Error::failed),
            ),
            Command::HandBackBrowser { chat } => {
                browsers.hand_back(&chat);
                Ok(Value::Null)
            }
            Command::CloseBrowser { chat } => {
                browsers.end_chat(&chat).await;
                Ok(Value::Null)
            }

            Command::GetDeskStatus { chat } => reply(Ok(desks.status(&chat))),
            Command::SwitchDesk { chat, own } => reply(self.switch_desk(&chat, own).await),
            Command::WatchDesk { chat, seen } => reply(Ok(desks.watch(&chat, seen).await)),
            Command::TakeOverDesk { chat } => reply(self.confirm_taking_the_desk(&chat).await),
            Command::SendDeskInput { chat, input } => {
                reply(desks.send_input(&chat, input).await.map_err(Error::failed))
            }
            Command::HandBackDesk { chat } => {
                reply(desks.hand_back(&chat).await.map_err(Error::failed))
            }

            Command::ListLocalModels {} => reply(Ok(self.local_models())),
            Command::DownloadModel { name } => reply(self.confirm_download(&name).await),
            Command::PauseDownload { name } => {
                self.local.library.pause(&name);
                Ok(Value::Null)
            }
            Command::RemoveModel { name } => reply(self.remove_model(&name).map(drop)),

            Command::ListProfiles {} => reply(Ok(self.profiles())),
            Command::SaveProfile { profile, replacing } => {
                self.save_profile(&profile, replacing.as_deref())?;
                reply(Ok(self.profiles()))
            }
            Command::DeleteProfile { name } => {
                reply(self.delete_profile(&name).map(|()| self.profiles()))
            }
            Command::ExportProfile { name } => reply(self.pick_and_export_profile(&name).await),
            Command::ImportProfile {} => {
                self.pick_and_import_profile().await?;
                reply(Ok(self.profiles()))
            }

            Command::SearchMemory { query } => reply(self.search_memory(&query)),
            Command::SaveFact { id, text } => reply(self.save_fact(id, &text)),
            Command::ForgetFact { id } => reply(self.forget_fact(id)),

            Command::ListServers {} => {
                crate::move_server_keys(&self.folders).await;
                reply(Ok(servers.list()))
            }
            Command::AddServers { json } => done(servers.add_pasted(&json).await),
            Command::AddPreset { id, key } => done(servers.add_preset(&id, key).await),
            Command::ImportServers { id } => done(servers.import(&id).await),
            Command::RestartServer { name } => done(servers.restart(&name)),
            Command::SwitchServer { name, on } => done(servers.switch(&name, on)),
            Command::ChooseServerTools { name, tools } => done(servers.choose_tools(&name, tools)),
            Command::RemoveServer { name } => reply(self.remove_server(&name).await),

            Command::ListRules {} => reply(self.rules()),
            Command::AddRule { allow, rule } => reply(
                self.confirm_rule(allow, &rule)
                    .await
                    .and_then(|()| self.rules()),
            ),
            Command::RevokeRule { id } => {
                reply(self.confirm_revoking(id).await.and_then(|()| self.rules()))
            }
            Command::ListActivity { before, limit } => reply(self.activity(before, limit)),

            Command::ListRoutines {} => reply(self.routines()),
            Command::DraftRoutine { chat, params } => {
                reply(self.draft_routine(&chat, &params).await)
            }
            Command::SaveRoutine { chat, name, params } => {
                reply(self.save_routine(&name, &chat, &params, false).await)
            }
            Command::EditRoutine { name, text, was } => {
                reply(self.edit_routine(&name, &text, &was))
            }
            Command::DeleteRoutine { name } => reply(self.delete_routine(&name)),
            Command::GrantRoutine { name } => reply(self.confirm_granting(&name).await),
            Command::RevokeRoutine { name } => reply(self.revoke_routine(&name)),
            Command::PickRoutineWorkspace { name } => {
                reply(self.pick_routine_workspace(&name).await)
            }
            Command::RunRoutine { name, params } => {
                reply(self.start_routine(&name, &params, None).await.map(drop))
            }
            Command::OpenBatch { name, pick } => reply(self.open_batch(&name, pick).await),
            Command::RunBatch { name, again } => reply(self.run_latest_batch(&name, again).await),
            Command::ListRuns { name } => reply(self.runs(&name)),
            Command::AnswerRun { chat } => reply(self.ask_again(&chat)),
            Command::TakeOverRun { id } => reply(self.take_over(id).await.map(|(chat, _)| chat)),
            Command::ListSchedules {} => reply(self.schedules()),
            Command::SaveSchedule { id, schedule } => {
                reply(self.save_schedule(id, &schedule, None).map(drop))
            }
            Command::DeleteSchedule { id } => reply(self.delete_schedule(id)),
            Command::NextTimes { cron } => reply(crate::routines::times(&cron)),

            Command::ListChanges { chat } => reply(self.changes(chat).await),
            Command::ReadChange { chat, turn, path } => reply(self.diff(chat, turn, path).await),
            Command::Undo { chat, scope, keep } => {
                reply(self.revert(Direction::Undo, chat, scope, keep).await)
            }
            Command::Redo { chat, scope } => {
                reply(self.revert(Direction::Redo, chat, scope, Vec::new()).await)
            }
        }
    }
}

fn reply(result: Result<impl Serialize, Error>) -> Result<Value, Error> {
    Ok(serde_json::to_value(result?)?)
}

fn done<T>(result: Result<T, String>) -> Result<Value, Error> {
    result.map(|_| Value::Null).map_err(Error::Failed)
}

fn data_url(bytes: &[u8]) -> Result<String, Error> {
    let format = match bytes {
        [0x89, b'P', b'N', b'G', ..] => "png",
        [0xFF, 0xD8, ..] => "jpeg",
        _ => return Err(Error::failed("This is not a picture.")),
    };
    Ok(format!(
        "data:image/{format};base64,{}",
        STANDARD.encode(bytes)
    ))
}

pub(crate) fn open_link(link: &str) -> Result<(), Error> {
    let url = Url::parse(link)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
        .ok_or_else(|| Error::Usage("Only http, https and mailto links can be opened.".into()))?;
    open_with_the_system(url.as_str().as_ref())
}

/// In whichever app the user has for it.
pub(crate) fn open_with_the_system(target: &std::ffi::OsStr) -> Result<(), Error> {
    let (program, first): (_, &[&str]) = match std::env::consts::OS {
        "macos" => ("open", &[]),
        "windows" => ("rundll32", &["url.dll,FileProtocolHandler"]),
        _ => ("xdg-open", &[]),
    };
    let opener = deskhand_process::Command::new(program)
        .args(first)
        .arg(target);
    opener.detach().map(drop).map_err(Error::failed)
}
