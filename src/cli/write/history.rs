//! `history`: the entries that `rollback` chooses among.

use serde_json::json;

use crate::{
    api::{
        Typed,
        argo::{Application, Deployed},
    },
    cli::{Failure, Outcome, Output, Session},
    model::{Ref, View},
    systems::argo::write::HISTORY,
};

pub async fn run(session: &Session, app: Ref) -> Outcome {
    if app.ty != Application::TYPE {
        return Err(Failure::usage("only an app has a history"));
    }

    if session.output == Output::Text {
        let page = session.judge(&app, |app, world| (HISTORY.show)(app, &View::default(), world));
        return session.print_page(&page.await?);
    }
    let app = session.judge(&app, |app, _| app.decode::<Application>()).await?;
    let entry = |Deployed { id, revisions, deployed_at, initiated_by: by, .. }: &Deployed| json!({"id": id, "revisions": revisions.all(), "deployedAt": deployed_at, "user": by.username, "automated": by.automated});
    session.print_data(&app.status.history.iter().map(entry).collect::<Vec<_>>())
}
