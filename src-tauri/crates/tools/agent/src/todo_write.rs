use deskhand_tool::{prelude::*, shortened};

pub(crate) struct TodoWrite;

const MOST: usize = 100;

/// Replace the task list that the user sees. Keep it current through a task of several parts.
#[derive(Deserialize, JsonSchema, Arguments)]
pub(crate) struct Args {
    todos: Vec<Todo>,
}

#[derive(Deserialize, Serialize, JsonSchema, Arguments)]
#[kinds(content = Content, status = Plain)]
struct Todo {
    content: String,
    status: Status,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Pending,
    InProgress,
    #[serde(alias = "done")]
    Completed,
}

impl Describe for Args {
    fn describe(&self) -> Description {
        Description::new("Update the task list")
    }
}

impl Tool for TodoWrite {
    const NAME: &'static str = "todo_write";
    const GROUP: Group = Group::Agent;
    const ROLE: Role = Role::Bookkeeping(Keeps::Tasks);
    const ICON: Icon = Icon::Tasks;
    const RANK: Option<u8> = Some(12);
    const READ_ONLY: bool = true;
    const ASKS: bool = false;
    type Args = Args;
    type Plan = Args;

    async fn plan(&self, mut args: Args, _: &PlanCx) -> Result<Args, ToolError> {
        if args.todos.len() > MOST {
            return Err(ToolError::over_limit(format!(
                "A task list holds at most {MOST} tasks. Merge some."
            )));
        }
        for todo in &mut args.todos {
            todo.content = shortened(&todo.content, 300);
            if todo.content.is_empty() {
                return Err(ToolError::invalid(
                    "A task's `content` is empty. Say what is to be done.",
                ));
            }
        }
        Ok(args)
    }

    async fn run(&self, plan: Approved<Args>, _: &RunCx) -> Result<Output, ToolError> {
        let line = |todo: &Todo| match todo.status {
            Status::Pending => format!("[ ] {}\n", todo.content),
            Status::InProgress => format!("[>] {}\n", todo.content),
            Status::Completed => format!("[x] {}\n", todo.content),
        };
        let todos = &plan.todos;
        let done = todos
            .iter()
            .filter(|todo| todo.status == Status::Completed)
            .count();
        let output = match todos.len() {
            0 => Output::new("Cleared the task list", "The list is empty."),
            all => Output::new(
                format!("Updated the task list, {done} of {all} done"),
                todos.iter().map(line).collect::<String>(),
            ),
        };
        Ok(output.data(json!({ "todos": todos })))
    }
}
