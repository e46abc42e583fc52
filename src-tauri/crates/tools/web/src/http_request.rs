use std::{collections::BTreeMap, sync::Arc};

use deskhand_net::{Method, Planned, Request};
use deskhand_tool::{prelude::*, size};

use crate::{
    Plan, Web, limits,
    page::{binary, decoded},
};

pub(crate) struct HttpRequest(pub Arc<Web>);

/// Send an HTTP request, and return its status, headers and raw body.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(url = Url, method = Setting, headers = Plain, body = Content)]
pub(crate) struct Args {
    url: String,
    /// Default: GET.
    method: Option<String>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    /// Text or JSON.
    #[schemars(with = "Option<String>")]
    body: Option<Value>,
}

impl Tool for HttpRequest {
    const NAME: &'static str = "http_request";
    const GROUP: Group = Group::Web;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Globe;
    const TITLES: &[&str] = &["Send a request to {url}"];
    type Args = Args;
    type Plan = Plan<(Method, Planned)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let method = args
            .method
            .filter(|method| !method.is_empty())
            .unwrap_or("GET".into());
        let method = Method::try_from(method.trim().to_uppercase().as_str()).map_err(|_| {
            ToolError::invalid(
                "`method` is not one. Use GET, HEAD, POST, PUT, PATCH, DELETE or OPTIONS.",
            )
        })?;
        let mut request = Request::new(method.clone(), &args.url)?;
        for (name, value) in &args.headers {
            request = request.header(name, value)?;
        }
        let body = match args.body {
            Some(Value::String(text)) => text,
            other => other.map(|json| json.to_string()).unwrap_or_default(),
        };
        if body.len() as u64 > limits::HTTP_BODY_BYTES {
            return Err(ToolError::over_limit(format!(
                "`body` is over the limit of {}. Send less.",
                size(limits::HTTP_BODY_BYTES)
            )));
        }
        if !body.is_empty() {
            let is_json = serde_json::from_str::<Value>(&body)
                .is_ok_and(|json| json.is_object() || json.is_array());
            request = request.body(
                if is_json {
                    "application/json"
                } else {
                    "text/plain; charset=utf-8"
                },
                body,
            );
        }
        let request = self.0.http.plan(request, cx).await?;
        let description = request.describe(Description::new(format!(
            "Send {method} to {}",
            request.site()
        )));
        Ok(Plan {
            description,
            work: (method, request),
        })
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (method, request) = &plan.work;
        let exchange = async {
            let mut reply = request.send().await?;
            reply.bytes().await.map(|bytes| (reply, bytes))
        };
        let (reply, bytes) = cx.unless_stopped(exchange).await.flatten().map_err(|mut error| {
            if !method.is_safe() {
                error.message += " If the request got through, it has taken effect: check before you repeat it.";
            }
            error
        })?;
        let mut text = reply.status.to_string();
        if reply.was_redirected {
            text += &format!("\nRedirected to: {}", reply.url);
        }
        let mut headers = Map::new();
        for (name, value) in reply.headers() {
            text += &format!("\n{name}: {value}");
            let earlier = headers.get(name).and_then(Value::as_str);
            headers.insert(
                name.into(),
                earlier
                    .map_or(value.clone(), |earlier| format!("{earlier}, {value}"))
                    .into(),
            );
        }
        let body = decoded(&bytes, reply.encoding());
        text += &match &body {
            Some(body) if body.is_empty() => String::new(),
            Some(body) => format!("\n\n{body}"),
            None => format!("\n\n[{}. Save it with `download`.]", binary(&reply, &bytes)),
        };
        let parsed = body
            .as_deref()
            .and_then(|body| serde_json::from_str::<Value>(body).ok());
        let mut data = json!({ "status": reply.status.as_u16(), "url": reply.url.as_str(), "headers": headers, "body": body, "json": parsed });
        let mut done = Done::Whole;
        if !method.is_safe() && reply.status.as_u16() >= 400 {
            done = Done::Refused;
            data["error"] = json!(deskhand_tool::ErrorKind::Failed);
        }
        Ok(Output {
            private: reply.is_personal,
            done,
            ..Output::new(
                format!("Sent {method} to {}: {}", request.site(), reply.status),
                text,
            )
            .data(data)
        })
    }
}
