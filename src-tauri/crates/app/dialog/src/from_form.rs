//! The dialogs of macOS and Windows.

use std::sync::{Arc, Mutex};

use deskhand_tool::{Answer, PasswordAnswer, PasswordQuestion, Question, lock};
use tokio::sync::oneshot::{self, Receiver, Sender};

use crate::{Ending, Form};

pub fn approval(question: &Question) -> Receiver<Answer> {
    let form = Form::approval(question);
    let buttons = form.buttons.clone();
    show(form, move |ending| Form::answer(&buttons, ending))
}

pub fn alert(
    caption: &str,
    title: &str,
    message: &str,
    labels: &[String],
) -> Receiver<Option<usize>> {
    let form = Form::alert(caption, title, message, labels);
    show(form, |ending| match ending {
        Ending::Pressed { button, .. } => Some(button),
        Ending::SignedIn(_) | Ending::Closed => None,
    })
}

pub fn password(question: &PasswordQuestion) -> Receiver<PasswordAnswer> {
    show(Form::password(question), |ending| match ending {
        Ending::SignedIn(login) => PasswordAnswer::Given(login),
        Ending::Pressed { .. } | Ending::Closed => PasswordAnswer::Cancelled,
    })
}

fn show<T: Send + 'static>(
    form: Form,
    answer_for: impl FnOnce(Ending) -> T + Send + 'static,
) -> Receiver<T> {
    let (answer, answered) = oneshot::channel();
    let answer = Arc::new(Mutex::new(Some(answer)));
    let wanted = answer.clone();
    crate::show(
        form,
        move || lock(&wanted).as_ref().is_none_or(Sender::is_closed),
        move |ending| drop(lock(&answer).take().map(|it| it.send(answer_for(ending)))),
    );
    answered
}
