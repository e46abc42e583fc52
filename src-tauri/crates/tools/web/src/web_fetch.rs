use std::{sync::Arc, time::Instant};

use deskhand_net::{Planned, Request};
use deskhand_protocol::Source;
use deskhand_tool::{prelude::*, shortened};

use crate::{Plan, Web, memory::Memory, page::Page, styles::Site};

pub(crate) struct WebFetch(pub Arc<Web>, pub Arc<Memory>);

/// Read a web page or a PDF as Markdown, without cookies or JavaScript.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(url = Url, prompt = Plain)]
pub(crate) struct Args {
    url: String,
    /// Return only this, extracted by a model.
    prompt: Option<String>,
    /// With menus and sidebars.
    #[serde(default)]
    whole_page: bool,
}

impl Tool for WebFetch {
    const NAME: &'static str = "web_fetch";
    const GROUP: Group = Group::Web;
    const ROLE: Role = Role::Reads;
    const ICON: Icon = Icon::Globe;
    const TITLES: &[&str] = &["Read the page {url}"];
    const RANK: Option<u8> = Some(8);
    type Args = Args;
    type Plan = Plan<(Planned, Args)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let mut request = Request::get(&args.url)?;
        if self.1.is_result(cx.chat(), request.url()) {
            request = request.unasked();
        }
        let request = self.0.http.plan(request, cx).await?;
        let description = request.describe(Description::new(format!(
            "Fetch a page from {}",
            request.site()
        )));
        Ok(Plan {
            description,
            work: (request, args),
        })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (request, args) = &plan.work;
        let cached = self.1.page(cx.chat(), request.url(), Instant::now());
        let page = match cached.clone() {
            Some(page) => page,
            None => {
                let (reply, http) = (request.send().await?.success().await?, &self.0.http);
                Arc::new(Page::read(reply, Site { http, request, cx }).await?)
            }
        };
        // A local server's page is one that the user is working on.
        if cached.is_none() && !page.is_personal {
            self.1.keep_page(cx.chat(), request.url(), page.clone());
        }
        let content = &page.content;
        let main = content.main.as_ref().filter(|_| !args.whole_page);
        let (mut body, mut notes) = (
            main.unwrap_or(&content.whole).clone(),
            Vec::from_iter(content.note.clone()),
        );
        let prompt = args
            .prompt
            .as_deref()
            .filter(|it| !it.trim().is_empty() && page.picture.is_none());
        if let Some(prompt) = prompt {
            cx.progress("Reading the page");
            match self
                .0
                .extractor
                .extract(prompt, &format!("{}\n\n{body}", content.title), cx)
                .await
            {
                Ok(extract) => {
                    (body, notes) = (
                        extract,
                        [
                            notes,
                            vec![
                                "A model's extract. Leave out `prompt` for the page itself.".into(),
                            ],
                        ]
                        .concat(),
                    )
                }
                Err(error) => notes.push(format!(
                    "Nothing was extracted, so this is the page itself. {error}"
                )),
            }
        }
        notes.extend(main.map(|_| "The main text only; whole_page gives the rest.".into()));
        notes.extend(
            cached
                .as_ref()
                .map(|_| "As fetched within the last 15 minutes.".into()),
        );

        let title = if content.title.is_empty() {
            &page.url
        } else {
            &content.title
        };
        let mut text = if content.title.is_empty() {
            String::new()
        } else {
            format!("Title: {title}\n")
        };
        text += &format!(
            "{}: {}\n",
            if page.was_redirected {
                "Redirected to"
            } else {
                "URL"
            },
            page.url
        );
        text.extend(notes.iter().map(|note| format!("[{note}]\n")));
        text += &format!(
            "\n{}",
            if body.trim().is_empty() {
                "[The page has no text.]"
            } else {
                &body
            }
        );
        let data = json!({ "url": page.url, "title": content.title, "redirected": page.was_redirected, "cached": cached.is_some(), "content": body });
        Ok(Output {
            pictures: page.picture.iter().cloned().collect(),
            private: page.is_personal,
            sources: vec![Source {
                title: title.clone(),
                url: page.url.clone(),
                read: true,
            }],
            ..Output::new(format!("Fetched {}", shortened(title, 80)), text).data(data)
        })
    }
}
