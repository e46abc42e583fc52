use super::{key::PressKeys, prelude::*};

/// Holds keys down, then lets go.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(keys = Keys, duration = Setting)]
pub struct Args {
    keys: Text,
    /// Seconds, 1 by default.
    duration: Option<f64>,
}

pub struct HoldKey(PressKeys);

impl Step for HoldKey {
    const NAME: &'static str = "hold_key";
    const ROLE: Role = Role::Operates(Gesture::Press);
    const TITLES: &[&str] = &["Hold {keys} down"];
    const ICON: Icon = Icon::Keyboard;
    type Args = Args;

    fn plan(args: Args, stage: &Stage) -> Result<(Description, Self)> {
        let (description, keys) = PressKeys::held(&args.keys, args.duration.unwrap_or(1.0), stage)?;
        Ok((description, Self(keys)))
    }

    fn run(self, stage: &Stage, stop: &CancellationToken) -> Result<Output> {
        self.0.run(stage, stop)
    }
}
