//! The gate: the only maker of [`Approved`].

use std::{ops::Deref, sync::Arc};

use deskhand_protocol::{AskedCall, Authority, Lasting, Live};
use deskhand_redact::{Context, ids_in};
use serde_json::Value;

use crate::{
    Answer, Decision, Description, Effect, Item, PlanCx, Question, Session, Term, ToolError,
    erased::{AnyPlan, AnyTool},
    key_mark, limits,
    policy::judge_plan,
    schema, shortened,
};

/// A plan that the gate let through. It cannot be made elsewhere, changed, or cloned to run twice.
///
/// A tool runs an approved plan:
/// ```
/// # use deskhand_tool::{Approved, RunCx, Tool};
/// async fn act<T: Tool>(tool: T, plan: Approved<T::Plan>, cx: &RunCx) {
///     let _ = tool.run(plan, cx).await;
/// }
/// ```
/// It does not run a bare one,
/// ```compile_fail,E0308
/// # use deskhand_tool::{Approved, RunCx, Tool};
/// async fn act<T: Tool>(tool: T, plan: T::Plan, cx: &RunCx) {
///     let _ = tool.run(plan, cx).await;
/// }
/// ```
/// or one that approves itself,
/// ```compile_fail,E0423
/// # use deskhand_tool::{Approved, RunCx, Tool};
/// async fn act<T: Tool>(tool: T, plan: T::Plan, cx: &RunCx) {
///     let _ = tool.run(Approved(plan), cx).await;
/// }
/// ```
/// or the same one twice.
/// ```compile_fail,E0308
/// # use deskhand_tool::{Approved, RunCx, Tool};
/// async fn act<T: Tool<Plan: Clone>>(tool: T, plan: Approved<T::Plan>, cx: &RunCx) {
///     let _ = tool.run(plan.clone(), cx).await;
/// }
/// ```
pub struct Approved<Plan>(Plan);

impl<Plan> Approved<Plan> {
    pub fn into_plan(self) -> Plan {
        self.0
    }
}

impl<Plan> Deref for Approved<Plan> {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        &self.0
    }
}

/// The gate's yes to one plan.
pub(crate) struct Pass(());

impl Pass {
    pub(crate) fn approve<Plan>(self, plan: Plan) -> Approved<Plan> {
        Approved(plan)
    }
}

pub(crate) struct Admitted {
    pub plan: Box<dyn AnyPlan>,
    pub pass: Pass,
    pub allowed_by: Vec<Authority>,
}

impl Admitted {
    /// The user's yes, if there was one. It holds for as long as the plan stays the same.
    pub fn into_answer(self) -> Option<Answered> {
        let [Authority::User { lasting }] = self.allowed_by[..] else {
            return None;
        };
        Some(Answered {
            description: self.plan.description().clone(),
            answer: Ok(lasting),
            held: false,
        })
    }
}

pub(crate) struct Refused {
    /// Known if the call got as far as a plan.
    pub summary: Option<String>,
    pub error: ToolError,
}

impl From<ToolError> for Refused {
    fn from(error: ToolError) -> Self {
        Self {
            summary: None,
            error,
        }
    }
}

/// What the user said to one description.
pub(crate) struct Answered {
    pub description: Description,
    pub answer: Result<Lasting, ToolError>,
    /// It was still so after the answer, so any later change is the doing of an earlier call.
    pub held: bool,
}

impl Answered {
    /// For a call that is not made, because of what came before it.
    pub fn dropped(tool: &str, why: ToolError) -> Self {
        Self {
            description: Description::new(format!("Did not run {}", shortened(tool, 64))),
            answer: Err(why),
            held: false,
        }
    }
}

pub(crate) struct Gate<'a> {
    pub session: &'a Session,
    pub tool: Arc<dyn AnyTool>,
    pub call: &'a str,
    pub arguments: &'a Value,
}

enum Verdict {
    Allow(Vec<Authority>),
    Ask(Box<Item>),
}

impl Gate<'_> {
    /// `earlier` is the answer of a dialog that this call shared with others of its step.
    pub async fn admit(&self, earlier: Option<Answered>) -> Result<Admitted, Refused> {
        let mut answered = earlier;
        let mut questions = 0;
        loop {
            let held = answered.as_ref().is_none_or(|answered| answered.held);
            let approval = match answered {
                Some(Answered {
                    description,
                    answer: Err(error),
                    ..
                }) => {
                    // A dropped call was never planned, and only a plan can tell a password.
                    if description.effects.is_empty() {
                        let _ = self.plan(PlanCx::ahead).await;
                    }
                    return Err(Refused {
                        summary: Some(description.summary),
                        error,
                    });
                }
                Some(Answered {
                    description,
                    answer: Ok(lasting),
                    ..
                }) => Some((description, lasting)),
                None => None,
            };
            let plan = self.plan(PlanCx::new).await?;
            let description = plan.description();
            let refused = |error| Refused {
                summary: Some(description.summary.clone()),
                error,
            };
            let verdict = self.decide(description).map_err(refused)?;
            let mut item = match (verdict, &approval) {
                (_, Some((shown, lasting))) if shown == description => {
                    let allowed_by = vec![Authority::User { lasting: *lasting }];
                    return Ok(Admitted {
                        plan,
                        pass: Pass(()),
                        allowed_by,
                    });
                }
                // The rule that the answer added would cover it, but it is not what was shown.
                (Verdict::Allow(_), _) if !held => self.item(description, Default::default()),
                (Verdict::Allow(allowed_by), _) => {
                    return Ok(Admitted {
                        plan,
                        pass: Pass(()),
                        allowed_by,
                    });
                }
                (Verdict::Ask(item), _) => *item,
            };
            if questions == limits::QUESTIONS_PER_CALL {
                return Err(refused(ToolError::retryable(
                    "The target kept changing while the user was deciding, so nothing was done. Look at it again first.",
                )));
            }
            if approval.is_some() {
                item.asking
                    .warnings
                    .insert(0, "This has changed since you were last asked.".into());
            }
            questions += 1;
            let answer = ask(self.session, vec![(self.call.to_owned(), item)]).await;
            answered = Some(Answered {
                description: description.clone(),
                answer,
                held: false,
            });
        }
    }

    /// What this call would ask if it were made now, so that its step can ask once for all.
    pub async fn foresee(&self) -> Result<Option<Item>, ToolError> {
        let plan = self.plan(PlanCx::ahead).await?;
        Ok(match self.decide(plan.description())? {
            Verdict::Ask(item) => Some(*item),
            Verdict::Allow(_) => None,
        })
    }

    /// An error if it would fail or be denied.
    pub async fn describe(&self) -> Result<Description, ToolError> {
        let plan = self.plan(PlanCx::ahead).await?;
        self.decide(plan.description())?;
        Ok(plan.description().clone())
    }

    pub async fn still_is(&self, description: &Description) -> bool {
        self.plan(PlanCx::ahead)
            .await
            .is_ok_and(|plan| plan.description() == description)
    }

    async fn plan(&self, cx: fn(&Session) -> PlanCx) -> Result<Box<dyn AnyPlan>, ToolError> {
        let cx = cx(self.session);
        self.session
            .unless_stopped(self.tool.plan(self.arguments, &cx))
            .await?
    }

    fn decide(&self, description: &Description) -> Result<Verdict, ToolError> {
        let places = &self.session.places;
        for effect in &description.effects {
            places.restrictions.check(effect)?;
            if let Effect::Write(path) = effect.on_database_file().as_ref().unwrap_or(effect) {
                places.require_workspace(path)?;
            }
        }
        if !self.tool.info().read_only {
            key_mark::refuse(self.arguments, &description.effects, &self.session.keys)?;
        }
        let standing = PlanCx::new(self.session).permissions().standing()?;
        match judge_plan(description, &standing, places) {
            Decision::Allow(by) => Ok(Verdict::Allow(by)),
            Decision::Deny(why) => Err(ToolError::denied(format!("Denied. {why}"))),
            Decision::Ask(asking) if self.session.auto && asking.needs_person => {
                let rules = asking
                    .offers
                    .iter()
                    .map(|offer| format!(" --allow '{offer}' would permit it."));
                let rules: String = rules.filter(|_| !asking.beyond_rules).collect();
                Err(ToolError::denied(format!(
                    "Denied. {} That is protected, so --auto does not cover it.{rules}",
                    asking.warnings.join(" ")
                )))
            }
            Decision::Ask(_) if self.session.auto => Ok(Verdict::Allow(vec![Authority::Auto])),
            Decision::Ask(asking) => Ok(Verdict::Ask(Box::new(self.item(description, asking)))),
        }
    }

    fn item(&self, description: &Description, mut asking: crate::Asking) -> Item {
        // A rule is stored as it is written.
        let (secrets, offered) = (&self.session.secrets, asking.offers.len());
        (asking.offers).retain(|rule| !secrets.is_in(&rule.to_string(), Context::Result));
        asking.beyond_rules |= asking.offers.len() < offered;
        let reason = self.arguments[schema::REASON].as_str().map(str::trim);
        Item {
            description: description.clone(),
            reason: reason
                .filter(|reason| !reason.is_empty())
                .map(str::to_owned),
            asking,
            term: Term::Once,
        }
    }
}

/// Refuses a call that has a mark in a secret's place.
pub(crate) fn refuse_marks(arguments: &Value) -> Result<(), ToolError> {
    match ids_in(&arguments.to_string()).next() {
        Some(_) => Err(ToolError::invalid(
            "Not run: “[hidden secret …]” only marks where a password or a token was taken out. Use the secret itself, or ask the user for it again.",
        )),
        None => Ok(()),
    }
}

/// Asks about these calls in one dialog, and remembers the rules of a lasting yes.
pub(crate) async fn ask(
    session: &Session,
    calls: Vec<(String, Item)>,
) -> Result<Lasting, ToolError> {
    let asked = calls.iter().map(|(call, item)| AskedCall {
        call: call.clone(),
        summary: item.description.summary.clone(),
    });
    session.ledger.show(Live::Asking {
        calls: asked.collect(),
    });
    let (calls, items) = calls.into_iter().unzip();
    let question = Question {
        chat: Some(session.secrets.redacted(&session.title, Context::Message)),
        items,
    };
    let answer = session
        .unless_stopped(session.approver.ask(&question))
        .await;
    session.ledger.show(Live::Answered { calls });

    match answer? {
        Answer::Allow(lasting) if !question.choices().contains(&lasting) => Err(ToolError::denied(
            "Denied. The answer was not one of those offered.",
        )),
        Answer::Allow(Lasting::Once) => Ok(Lasting::Once),
        Answer::Allow(lasting) => match session.ledger.remember(&question.offers(), lasting) {
            Ok(()) => Ok(lasting),
            Err(error) => Err(ToolError::failed(format!(
                "The rule could not be saved, so nothing was done: {error}"
            ))),
        },
        Answer::Deny(reason) if reason.trim().is_empty() => Err(ToolError::declined(
            "The user denied this. Do not try it again or another way; ask what they want instead.",
        )),
        Answer::Deny(reason) => Err(ToolError::declined(format!(
            "The user denied this, and said: {}",
            reason.trim()
        ))),
        Answer::Unanswered(why) => Err(ToolError::denied(format!("Denied. {why}"))),
    }
}
