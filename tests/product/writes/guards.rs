//! Consent, permissions, and targets that change while a person reads the plan.

use super::*;

#[test]
fn nothing_is_written_without_consent_or_when_read_only() {
    let scene = Server::shared().scene();
    let app = cart(&scene, history());
    let guarded = scene.syncdeck();
    guarded.write(".config/syncdeck/config.toml", format!("readonly_contexts = [\"{CONTEXT}\"]"));
    for command in ["refresh app/cart", "sync app/cart", "rollback app/cart 4", "resume app/cart"] {
        scene.syncdeck().run(&format!("{command} --plan")).exits(0);
        scene.syncdeck().run(command).exits(2).says("--yes");
        scene.syncdeck().run(&format!("{command} --yes --readonly")).exits(3).says("Read-only");
        guarded.run(&format!("{command} --yes")).exits(3).says("Read-only");
    }
    scene.syncdeck().run("resume app/cart --confirm shop").exits(3).says("not cart");
    let mut declined = scene.syncdeck().terminal("resume app/cart", 120, 30);
    assert_eq!(declined.wait_for("[y/N]").press("\r").exit_code(), 3);
    assert_eq!(scene.get(&app).unwrap(), app);
}

#[test]
fn a_missing_permission_refuses_and_an_unreadable_guard_needs_an_override() {
    let scene = Server::shared().scene();
    let app = cart(&scene, json!({}));
    let read = json!({"apiGroups": ["argoproj.io"], "resources": ["applications"], "verbs": ["get", "list", "watch"]});
    let patch = merged(read.clone(), json!({"verbs": ["patch"], "resourceNames": ["cart"]}));
    let (viewer, patcher) = (scene.user("viewer", json!([read])), scene.user("patcher", json!([patch, read])));
    let sync =
        |user: &str, flags: &str| scene.syncdeck().run(&format!("sync app/cart --as {user} --yes --async {flags}"));
    sync(&viewer, "--ignore-unknown").exits(3).says("does not let you patch applications/cart");
    sync(&patcher, "--no-refresh").exits(3).says("Could not check the sync windows");
    assert_eq!(scene.get(&app).unwrap(), app);
    sync(&patcher, "--no-refresh --ignore-unknown").exits(0).says("audit Event could not be posted");
    assert_eq!(scene.get(&app).unwrap()["operation"]["initiatedBy"]["username"], patcher);
}

#[test]
fn a_new_revision_asks_again_and_status_noise_does_not() {
    let scene = Server::shared().scene();
    let app = cart(&scene, json!({}));
    let mut command = scene.syncdeck().terminal("sync app/cart --no-refresh --async", 120, 40);
    command.wait_for("[y/N]");
    scene.patch(&app, json!({"status": {"sync": {"revision": NEWER}}}));
    command.press("y\r").wait_until("a second question", |screen| screen.matches("[y/N]").count() == 2);
    assert!(command.screen().contains("Sync cart to 2222222") && scene.get(&app).unwrap()["operation"].is_null());
    scene.patch(&app, json!({"status": {"health": {"status": "Degraded"}, "reconciledAt": STARTED}}));
    assert_eq!(command.press("y\r").exit_code(), 0);
    assert_eq!(scene.get(&app).unwrap()["operation"]["sync"]["revision"], NEWER);
}

#[test]
fn bad_input_names_its_cause() {
    let program = Program::from_objects(&[app("cart", json!({"metadata": {"namespace": "argocd"}}))]);
    for (line, cause) in [
        ("sync app/shop", "no app named shop"),
        ("sync app/cart -l env=prod", "not both"),
        ("sync -l env=prod", "nothing matches"),
        ("sync -l ''", "selector is empty"),
        ("sync app/cart --step 1", "needs one set"),
        ("sync app/cart --resource web", "is not KIND/NAME"),
        ("sync app/cart --sync-option Replace", "not KEY=VALUE"),
        ("sync app/cart --timeout soon", "--timeout"),
        ("rollback app/cart latest", "not a history id"),
        ("restart app/cart", "name the workload"),
        ("delete app/cart --resource 'Pod/*'", "one object"),
    ] {
        program.run(&format!("{line} --plan")).exits(2).says(cause);
    }
}
