//! From what the model names to one element, in one frame, on one site.

use std::time::Instant;

use deskhand_outline::{Target, Use};
use deskhand_tool::{Access, Description, Effect, Host, PlanCx, ToolError, shortened};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Browser, GLANCE, fields::Field, host_of, naming::only_field, site_name};
use crate::{
    engine::Point,
    fault::{Fault, Step},
    limits,
};

#[derive(Debug, Clone)]
pub struct Element {
    pub frame: String,
    pub reference: u32,
    /// `button "Pay"`.
    pub label: String,
    pub password: bool,
    /// It is the document itself, as the focus is when no element has it.
    pub is_page: bool,
    /// From the element's top left corner.
    pub offset: Option<Point>,
    /// In the viewport, where that is how it was named.
    pub point: Option<Point>,
    pub link: Option<String>,
    pub is_editor: bool,
    /// It is in a form that goes to a server, and it is a button that sends its form.
    pub posts: bool,
    pub sends: bool,
    site: Site,
}

/// Where an action takes place: a frame's own site, not that of the page around it.
#[derive(Debug, Clone)]
pub struct Site {
    host: Host,
    private: bool,
    page: String,
}

#[derive(Deserialize)]
pub(super) struct Located {
    #[serde(rename = "ref")]
    reference: u32,
    label: String,
    password: bool,
    page: bool,
    pub link: Option<String>,
    editor: bool,
    posts: bool,
    sends: bool,
    /// Of words that are only a part of the element.
    offset: Option<Point>,
    site: String,
    frame: bool,
    inner: Option<Point>,
    field: Option<Field>,
}

impl Site {
    pub fn acting(&self, deed: &str) -> Description {
        self.also(Description::new(format!(
            "{deed} on {}",
            site_name(&self.host)
        )))
        .fact("Page", &self.page)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.host == other.host
    }

    fn also(&self, mut description: Description) -> Description {
        let effect = Effect::Host {
            host: self.host.clone(),
            access: Access::Act,
            private: self.private,
        };
        if description.effects.contains(&effect) {
            return description;
        }
        if host_of(&self.page).is_some_and(|page| page != self.host) {
            let frame = site_name(&self.host);
            description =
                description.warning(format!("This is in a frame from another site, {frame}."));
        }
        description.effect(effect)
    }
}

impl Element {
    /// `deed` is as in "Click button "Pay"".
    pub fn acting(&self, deed: &str) -> Description {
        let description = self.site.acting(deed).witness(self.reference);
        match &self.link {
            Some(link) => description.fact("Link", link),
            None => description,
        }
    }

    /// Adds this target to a plan that has another.
    pub fn also(&self, description: Description) -> Description {
        let witness = format!("{} {}", description.witness, self.reference);
        self.site.also(description).witness(witness)
    }

    /// Another element of the same frame.
    pub fn beside(&self, reference: u32) -> Self {
        Self {
            reference,
            offset: None,
            point: None,
            sends: false,
            ..self.clone()
        }
    }

    pub fn is_on_site_of(&self, other: &Self) -> bool {
        self.site.is_same(&other.site)
    }

    pub fn args(&self) -> Value {
        json!({ "ref": self.reference })
    }
}

impl Browser {
    /// The site of `url`, or of the tab if that is none.
    pub fn site(&self, url: &str) -> Step<Site> {
        let page = self.url();
        let host = host_of(url).or_else(|| host_of(&page)).ok_or_else(|| {
            ToolError::not_found("This tab shows no web page. Call browser_visit first.")
        })?;
        let private = self.fence.is_private(&host);
        Ok(Site {
            host,
            private,
            page: self.logins.redacted(&page),
        })
    }

    pub async fn locate(&mut self, aim: &Target, purpose: Use, cx: &PlanCx) -> Step<Element> {
        let given = aim.point.map(|(x, y)| Point { x, y });
        let point = match given.filter(|_| !aim.is_named()) {
            Some(point) => Some(self.in_viewport(point, cx.sight()).await?),
            None => None,
        };
        let mut found = match (aim.reference, &aim.on, &aim.selector) {
            (Some(reference), ..) => self.by_ref(reference).await?,
            (_, Some(on), _) => self.by_name(on, purpose, cx).await?,
            (.., Some(selector)) => self.by_selector(selector).await?,
            _ => self.by_point_or_focus(point).await?,
        };
        if purpose == Use::Fill && found.1.frame {
            let outline = self.pages.outline.clone();
            let field = outline
                .position(found.1.reference)
                .and_then(|at| only_field(&outline, at));
            if let Some(field) = field.and_then(|at| outline.lines[at].node.reference) {
                found = self.by_ref(field).await?;
            }
        }
        let element = self.placed(found).await?;
        Ok(Element {
            offset: given.filter(|_| aim.is_named()).or(element.offset),
            point,
            ..element
        })
    }

    pub(super) async fn element(&mut self, reference: u32) -> Step<Element> {
        let found = self.by_ref(reference).await?;
        self.placed(found).await
    }

    pub async fn focused(&mut self) -> Step<Element> {
        let found = self.by_point_or_focus(None).await?;
        self.placed(found).await
    }

    pub(super) async fn page(&mut self) -> Step<Element> {
        let found = self.by_selector("body").await?;
        self.placed(found).await
    }

    async fn placed(&mut self, (frame, found): (String, Located)) -> Step<Element> {
        let mut site = found.site;
        let mut holder = frame.clone();
        // A frame with no address of its own belongs to the site that made it.
        while host_of(&site).is_none()
            && let Some((parent, reference)) = self.pages.parent(&holder)
        {
            let outer: Located = self
                .call(&parent, "locate", json!({ "ref": reference }))
                .await?;
            (site, holder) = (outer.site, parent);
        }
        self.pages.just_located = found.field;
        Ok(Element {
            frame,
            reference: found.reference,
            label: found.label,
            password: found.password,
            is_page: found.page,
            offset: found.offset,
            point: None,
            link: found.link,
            is_editor: found.editor,
            posts: found.posts,
            sends: found.sends,
            site: self.site(&site)?,
        })
    }

    pub(super) async fn by_ref(&mut self, given: u32) -> Step<(String, Located)> {
        let reference = *self.pages.told.carried.get(&given).unwrap_or(&given);
        let missing = |why: &str| {
            Fault::from(ToolError::not_found(format!(
                "The ref e{given} {why}. Call browser_snapshot for new refs."
            )))
        };
        let stale = || missing("is stale: its element is no longer on the page");
        let frame = match self.pages.owner(reference) {
            Some(frame) => frame.clone(),
            None if (1..self.next_ref()).contains(&reference) => return Err(stale()),
            None => return Err(missing("was never in an outline")),
        };
        let mut top = frame.clone();
        while let Some((parent, _)) = self.pages.parent(&top) {
            top = parent;
        }
        if top != self.tab() {
            let is_open = self.state(|state| state.tab(&top).is_some());
            return Err(if is_open {
                missing("is from another tab")
            } else {
                stale()
            });
        }
        match self
            .call(&frame, "locate", json!({ "ref": reference }))
            .await
        {
            Err(Fault::Gone) => Err(stale()),
            found => Ok((frame, found?)),
        }
    }

    async fn by_selector(&mut self, selector: &str) -> Step<(String, Located)> {
        let deadline = Instant::now() + limits::TARGET_WAIT;
        loop {
            for frame in self.frames() {
                match self
                    .call(&frame, "locate", json!({ "selector": selector }))
                    .await
                {
                    Ok(Some(found)) => return Ok((frame, found)),
                    Ok(None) | Err(Fault::Gone) => {}
                    Err(fault) => return Err(fault),
                }
            }
            if Instant::now() > deadline {
                return Err(ToolError::not_found(format!(
                    "Nothing matches `{}`. Call browser_snapshot and use a ref.",
                    shortened(selector, 200)
                ))
                .into());
            }
            self.until(GLANCE, |_| false).await?;
            self.read(false).await?;
        }
    }

    async fn by_point_or_focus(&mut self, mut point: Option<Point>) -> Step<(String, Located)> {
        let mut frame = self.tab();
        loop {
            let found: Option<Located> = self
                .call(&frame, "locate", json!({ "point": point }))
                .await?;
            let found = found.ok_or_else(|| {
                ToolError::invalid(
                    "That point is outside the viewport. Take x and y from browser_screenshot.",
                )
            })?;
            if !found.frame {
                return Ok((frame, found));
            }
            frame = self.frame_in(&frame, found.reference).await?;
            point = found.inner;
        }
    }
}
