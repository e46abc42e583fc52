use deskhand_tool::{Plan, prelude::*};

use crate::{Broker, Result, desk};

/// No tool leads back: leaving would put the user's own windows within reach of the chat's rules.
pub struct OwnDesk(pub Broker);

/// Moves your desktop work to a private, empty display for the rest of the chat, so that the user
/// keeps their mouse and keyboard. Their open windows are then out of your reach.
#[derive(Deserialize, JsonSchema, Arguments)]
pub struct Args {}

impl Tool for OwnDesk {
    const NAME: &'static str = "own_desk";
    const GROUP: Group = Group::Desktop;
    const ROLE: Role = Role::Acts;
    const TITLES: &[&str] = &["Work on a separate desktop"];
    const ICON: Icon = Icon::Window;
    const ASKS: bool = false;
    const RETARGETS: bool = true;
    type Args = Args;
    type Plan = Plan<()>;

    fn unavailable(&self) -> Option<String> {
        self.0.unavailable().or_else(desk::missing)
    }

    async fn plan(&self, _: Args, _: &PlanCx) -> Result<Plan<()>> {
        Ok(Plan {
            description: Description::new("Move to a desk of its own"),
            work: (),
        })
    }

    async fn run(&self, _: Approved<Plan<()>>, cx: &RunCx) -> Result<Output> {
        cx.unless_stopped(self.0.desks().open(cx.chat())).await??;
        Ok(Output::new(
            "Moved to a desk of its own",
            "You now work on a desk of your own. Start apps with app_launch, and save your work: they end with Deskhand. The clipboard tools still use the user's clipboard, not this desk's.",
        ))
    }
}
