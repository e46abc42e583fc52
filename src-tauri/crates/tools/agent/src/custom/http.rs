//! A tool that is one HTTP request, to the host that its file names and no other.

use deskhand_net::{Method, Planned, Request, parse_url};
use deskhand_protocol::ToolInfo;
use deskhand_tool::prelude::*;

use super::{
    CustomTools,
    definition::{Face, Input, Table},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct HttpDefinition {
    method: Option<String>,
    url: String,
    #[serde(default)]
    query: Table,
    #[serde(default)]
    headers: Table,
    /// A table is sent as JSON.
    body: Option<Value>,
}

impl HttpDefinition {
    pub fn check(&self, face: &Face) -> Result<(), String> {
        self.method()?;
        let after_scheme = self
            .url
            .split_once("://")
            .map_or(self.url.as_str(), |(_, rest)| rest);
        let host = after_scheme.split(['/', '?']).next().unwrap_or_default();
        if host.contains('{') {
            return Err("the host in `url` cannot hold a parameter.".into());
        }
        let body = self.body.as_ref().map(Value::to_string).unwrap_or_default();
        if face.template(&self.url).has_secret() || body.contains("{secret:") {
            return Err("a secret can stand only in `headers` and `query`.".into());
        }
        parse_url(&self.url)
            .map(drop)
            .map_err(|error| format!("`url`: {error}"))
    }

    fn method(&self) -> Result<Method, String> {
        let name = self.method.as_deref().unwrap_or("GET").to_ascii_uppercase();
        name.parse()
            .map_err(|_| format!("`{name}` is not a method. Use GET or POST, say."))
    }
}

pub(super) struct HttpTool {
    pub face: Face,
    pub http: HttpDefinition,
    pub tools: CustomTools,
}

pub(super) struct Plan {
    name: String,
    request: Planned,
    secrets: Vec<String>,
}

impl Describe for Plan {
    fn describe(&self) -> Description {
        self.request.describe(Description::new(format!(
            "Call {} at {}",
            self.name,
            self.request.site()
        )))
    }
}

fn escaped(text: String) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes())
        .collect::<String>()
        .replace('+', "%20")
}

impl HttpTool {
    fn url(&self, input: &Input) -> Result<String, ToolError> {
        let url = self.face.template(&self.http.url).filled(input, escaped);
        let url = url.ok_or_else(|| {
            ToolError::invalid(format!("An argument of {} is missing.", self.http.url))
        })?;
        // Escaped or not, these would lead to another path.
        match url
            .split(['/', '?'])
            .any(|part| part == "." || part == "..")
        {
            true => Err(ToolError::invalid("An argument cannot be . or .. here.")),
            false => Ok(url),
        }
    }

    /// A string that is only a parameter becomes its value, of whatever type.
    fn json(&self, template: &Value, input: &Input) -> Option<Value> {
        Some(match template {
            Value::String(text) => match self.face.template(text).whole() {
                Some(name) => input.get(name)?.clone(),
                None => self.face.template(text).filled(input, |text| text)?.into(),
            },
            Value::Array(items) => items
                .iter()
                .filter_map(|item| self.json(item, input))
                .collect(),
            Value::Object(fields) => {
                let field =
                    |(name, item): (&String, &Value)| Some((name.clone(), self.json(item, input)?));
                Value::Object(fields.iter().filter_map(field).collect())
            }
            other => other.clone(),
        })
    }
}

impl Tool for HttpTool {
    const NAME: &'static str = "";
    const GROUP: Group = Group::Custom;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Wrench;
    type Args = Input;
    type Plan = Plan;

    fn adjust(&self, info: &mut ToolInfo) {
        self.face.show(info);
    }

    async fn plan(&self, arguments: Input, cx: &PlanCx) -> Result<Plan, ToolError> {
        let (input, own) = (self.face.checked(arguments)?, &self.http);
        let method = own.method().map_err(ToolError::invalid)?;
        let (mut request, mut secrets) = (
            Request::new(method, &self.url(&input)?)?.for_service(),
            Vec::new(),
        );
        let fields = own.query.iter().map(|field| (false, field));
        for (is_header, (name, text)) in fields.chain(own.headers.iter().map(|field| (true, field)))
        {
            let template = self.face.template(text);
            let Some(value) = template
                .with_secrets(&input, self.tools.secrets.as_ref(), &mut secrets)
                .await?
            else {
                continue;
            };
            request = match (is_header, template.has_secret()) {
                (true, true) => request.secret_header(name, &value)?,
                (true, false) => request.header(name, &value)?,
                (false, true) => request.secret_query(name, &value),
                (false, false) => request.query(name, value),
            };
        }
        request = match own.body.as_ref().and_then(|body| self.json(body, &input)) {
            Some(Value::String(text)) => request.body("text/plain; charset=utf-8", text),
            Some(body) => request.json(&body),
            None => request,
        };
        Ok(Plan {
            name: self.face.name.clone(),
            request: self.tools.http.plan(request, cx).await?,
            secrets,
        })
    }

    async fn run(&self, plan: Approved<Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        plan.secrets.iter().for_each(|secret| cx.hide(secret));
        let sending = async {
            let mut reply = plan.request.send().await?;
            Ok::<_, ToolError>((reply.status, reply.text().await?))
        };
        let (status, text) = cx.unless_stopped(sending).await??;
        let data = serde_json::from_str(&text).unwrap_or(Value::Null);
        let text = match status.is_success() && !text.trim().is_empty() {
            true => text,
            false => format!("HTTP {status}\n{text}"),
        };
        Ok(Output {
            failed: !status.is_success(),
            private: true,
            done: Done::inferred(&data),
            ..Output::new(
                format!("Called {}, HTTP {}", plan.name, status.as_u16()),
                text,
            )
            .data(data)
        })
    }
}
