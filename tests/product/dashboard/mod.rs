//! The dashboard, in a real terminal.

mod dialogs;
mod lists;
mod monkey;
mod outside;
mod screens;
mod tasks;
mod terminal;

use serde_json::{Value, json};

use crate::support::{Scene, Terminal, app, eventually};

const ESC: &str = "\x1b";

fn degraded(name: &str) -> Value {
    app(name, json!({"status": {"health": {"status": "Degraded"}}}))
}

fn drifted(name: &str) -> Value {
    let resources =
        json!([{"version": "v1", "kind": "ConfigMap", "namespace": "shop", "name": name, "status": "OutOfSync"}]);
    app(name, json!({"status": {"sync": {"status": "OutOfSync"}, "resources": resources}}))
}

fn click(column: usize, row: usize) -> String {
    format!("\x1b[<0;{column};{row}M\x1b[<0;{column};{row}m")
}

fn open(scene: &Scene) -> Terminal {
    let mut terminal = scene.syncdeck().terminal("", 120, 30);
    terminal.wait_for("● live");
    terminal
}

/// Plays Argo CD: waits until the app is asked to refresh, and says that it has.
fn answer_refresh(scene: &Scene, app: &Value) {
    let asked = || scene.get(app)?["metadata"]["annotations"].get("argocd.argoproj.io/refresh").cloned();
    eventually("a refresh", asked);
    scene.patch(app, json!({"metadata": {"annotations": {"argocd.argoproj.io/refresh": null}}}));
}

fn operation(scene: &Scene, app: &Value) -> Option<Value> {
    scene.get(app)?.get("operation").cloned()
}

trait Looks {
    fn wait_for_rows(&mut self, names: &[&str]) -> &mut Self;
    fn wait_for_cursor(&mut self, name: &str) -> &mut Self;
    fn wait_without(&mut self, text: &str) -> &mut Self;
}

impl Looks for Terminal {
    /// Exactly these, in this order.
    #[track_caller]
    fn wait_for_rows(&mut self, names: &[&str]) -> &mut Self {
        self.wait_until(&format!("the rows {names:?}"), |screen| {
            let rows = screen.lines().skip_while(|line| !line.contains(" NAME ")).skip(1);
            let rows = rows.take_while(|line| !line.is_empty() && !line.starts_with('─'));
            let named =
                rows.filter_map(|line| line.split_whitespace().find(|word| word.starts_with(char::is_alphanumeric)));
            named.eq(names.iter().copied())
        })
    }

    /// The rule below the list names the selected row.
    #[track_caller]
    fn wait_for_cursor(&mut self, name: &str) -> &mut Self {
        self.wait_for(&format!("── {name} ─"))
    }

    #[track_caller]
    fn wait_without(&mut self, text: &str) -> &mut Self {
        self.wait_until(&format!("the end of {text:?}"), |screen| !screen.contains(text))
    }
}
