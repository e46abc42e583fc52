//! The one wrapper that hides a tool's types, so that the registry can hold any of them.

use std::{panic::AssertUnwindSafe, sync::Arc};

use async_trait::async_trait;
use deskhand_protocol::ToolInfo;
use futures::FutureExt;
use serde_json::Value;

use crate::{
    Declaration, Describe, Description, Output, PlanCx, RunCx, Tool, ToolError, gate::Pass, schema,
};

#[async_trait]
pub(crate) trait AnyTool: Send + Sync {
    fn declaration(&self) -> &Arc<Declaration>;
    fn info(&self) -> &ToolInfo {
        &self.declaration().info
    }
    fn unavailable(&self) -> Option<String>;
    fn nests(&self) -> bool;
    fn parallel(&self) -> bool;
    fn retargets(&self) -> bool;
    async fn plan(&self, arguments: &Value, cx: &PlanCx) -> Result<Box<dyn AnyPlan>, ToolError>;
}

#[async_trait]
pub(crate) trait AnyPlan: Send + Sync {
    fn description(&self) -> &Description;
    async fn run(self: Box<Self>, pass: Pass, cx: &RunCx) -> Result<Output, ToolError>;
}

/// Any tool. Only the registry can plan or run it.
#[derive(Clone)]
pub struct Boxed(pub(crate) Arc<dyn AnyTool>);

impl Boxed {
    pub fn new<T: Tool>(tool: T) -> Self {
        let (declaration, tool) = (Arc::new(Declaration::of(&tool)), Arc::new(tool));
        Self(Arc::new(Erased { tool, declaration }))
    }

    /// Without `unavailable`, which can change.
    pub fn info(&self) -> &ToolInfo {
        self.0.info()
    }
}

struct Erased<T> {
    tool: Arc<T>,
    declaration: Arc<Declaration>,
}

struct ErasedPlan<T: Tool> {
    tool: Arc<T>,
    plan: T::Plan,
    description: Description,
}

#[async_trait]
impl<T: Tool> AnyTool for Erased<T> {
    fn declaration(&self) -> &Arc<Declaration> {
        &self.declaration
    }

    fn unavailable(&self) -> Option<String> {
        self.tool.unavailable()
    }

    fn nests(&self) -> bool {
        T::NESTS
    }

    fn parallel(&self) -> bool {
        T::PARALLEL
    }

    fn retargets(&self) -> bool {
        T::RETARGETS
    }

    async fn plan(&self, arguments: &Value, cx: &PlanCx) -> Result<Box<dyn AnyPlan>, ToolError> {
        let info = self.info();
        let args = schema::parse(&info.name, &info.input_schema, arguments)?;
        if let Some(why) = self.tool.unavailable() {
            return Err(ToolError::unavailable(why));
        }
        let plan = contained(&info.name, self.tool.plan(args, cx)).await?;
        let (tool, mut description) = (self.tool.clone(), plan.describe());
        // Not masked in the rest, or the model could hide a path by giving it as the secret.
        if !self.declaration.secrets(arguments).is_empty() {
            description = description.fact("Secret", "It is given a password or a token.");
        }
        Ok(Box::new(ErasedPlan {
            tool,
            plan,
            description,
        }))
    }
}

#[async_trait]
impl<T: Tool> AnyPlan for ErasedPlan<T> {
    fn description(&self) -> &Description {
        &self.description
    }

    async fn run(self: Box<Self>, pass: Pass, cx: &RunCx) -> Result<Output, ToolError> {
        contained("The tool", self.tool.run(pass.approve(self.plan), cx)).await
    }
}

/// A panic in a tool, or in a library under it, fails that call and no more.
async fn contained<T>(
    tool: &str,
    work: impl Future<Output = Result<T, ToolError>>,
) -> Result<T, ToolError> {
    AssertUnwindSafe(work)
        .catch_unwind()
        .await
        .unwrap_or_else(|_| {
            Err(ToolError::failed(format!(
                "{tool} broke off with an internal error. Check what it did before you try again."
            )))
        })
}
