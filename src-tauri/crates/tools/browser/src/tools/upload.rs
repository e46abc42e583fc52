use std::path::PathBuf;

use deskhand_tool::{counted, size};

use super::prelude::*;
use crate::browser::Element;

pub struct Upload(pub Browsers);

targeted! {
    /// Give files to a file field or its button.
    #[kinds(paths = Path)]
    pub struct Args {
        paths: Vec<String>,
    }
}

impl Tool for Upload {
    browser_tool!("browser_upload");
    const ROLE: Role = Role::Acts;
    const TITLES: &[&str] = &["Upload {paths}"];
    type Plan = Plan<(Element, Vec<PathBuf>)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        if args.paths.is_empty() {
            return Err(ToolError::invalid(
                "`paths` is empty. Name the files to upload.",
            ));
        }
        let mut browser = self.0.look(cx).await?;
        if browser.is_remote() {
            return Err(ToolError::unavailable(
                "A remote browser cannot read this machine's files. Use a local one to upload.",
            ));
        }
        let target = browser
            .locate(&required(args.target(NO_POINT)?)?, Use::Fill, cx)
            .await?;
        let mut description = target.acting(&format!(
            "Upload {} to {}",
            counted(args.paths.len(), "file"),
            target.label
        ));
        let mut files = Vec::new();
        for path in &args.paths {
            let file = cx.places().resolve(path)?;
            let found = tokio::fs::metadata(&file)
                .await
                .map_err(|error| ToolError::io("read", &file, &error))?;
            if !found.is_file() {
                return Err(ToolError::invalid(format!(
                    "{} is not a file. Name each file to upload.",
                    file.display()
                )));
            }
            description.witness += &format!(" {:?}", found.modified().ok());
            description = description
                .fact(
                    "File",
                    format!("{} ({})", file.display(), size(found.len())),
                )
                .effect(Effect::Read(file.clone()));
            files.push(file);
        }
        Plan::new(description, (target, files))
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let (target, files) = &plan.job;
        let mut browser = plan.enter(&self.0, cx).await?;
        browser.aim_at([target]);
        let settled = browser.upload(target, files).await?;
        let did = format!("Gave {} to {}", counted(files.len(), "file"), target.label);
        Ok(browser.report(cx, did, settled, false).await?)
    }
}
