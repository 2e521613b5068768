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
    let context = app.context.clone();
    if session.output == Output::Text {
        let page =
            session.fleet.ask(&context, move |world| (HISTORY.show)(&world.existing(&app)?, &View::default(), world));
        return session.print_page(&page.await?);
    }
    let app = session.fleet.ask(&context, move |world| world.existing(&app)?.decode::<Application>()).await?;
    let entry = |Deployed { id, revisions, deployed_at, initiated_by: by, .. }: &Deployed| json!({"id": id, "revisions": revisions.all(), "deployedAt": deployed_at, "user": by.username, "automated": by.automated});
    session.print_data(&app.status.history.iter().map(entry).collect::<Vec<_>>())
}
