//! OLM and RukPak objects in a terminal.

use serde_json::json;

use super::samples::*;
use crate::{kubevela::dashboard::demo_at, support::Server};

#[test]
fn one_key_gives_the_chain_and_both_versions() {
    let mut extension = demo_at("extension", "mesh");
    extension.wait_for("cannot resolve 2.5.0").press("\r");
    extension.wait_for("Wanted   2.5.0").wait_for("Running  2.3.0").wait_for("ClusterCatalog/platform");

    let mut operator = demo_at("operator", "db-keeper");
    operator.wait_for("cannot pull").press("\r");
    operator
        .wait_for("Running  registry.example.com/db-keeper-bundle:v1.4.0")
        .wait_for("wanted, v1.5.0, Pending")
        .wait_for("│ └ ✗ Pod/");
}

#[test]
fn an_upgrade_mends_the_operator() {
    let mut terminal = demo_at("operator", "db-keeper");
    terminal.press("x").wait_for("Upgrade").press("\r").wait_for("The version is 1.5.0").press("1.5.1\r");
    terminal.wait_for("y confirm").press("y").wait_for("✓ db-keeper");
}

#[test]
fn prune_unblocks_a_deployment_at_its_limit() {
    let mut terminal = demo_at("bundledeployment", "cert-sync");
    terminal.wait_for("limit of four Bundles").press("p").wait_for("y confirm").press("y").wait_for("✓ cert-sync");
}

#[test]
fn an_error_that_shows_for_a_moment_is_kept_until_the_unpack_succeeds() {
    let scene = Server::shared().scene();
    let bundle = scene.create(&bundle(&scene.namespace, image("v1"), "Unpacking", ""));
    let mut terminal = scene.syncdeck().terminal(&format!("open bundle/{}", scene.namespace), 100, 30);
    terminal.wait_for("unpacking db:v1");
    scene.patch_status(&bundle, unpack_status("Failing", "unpack failed: permission denied"));
    scene.patch_status(&bundle, unpack_status("Pending", ""));
    terminal.wait_for("Another is under way").wait_for("cannot unpack db:v1: permission denied");
    let resolved = json!({"resolvedSource": {"type": "image", "image": {"ref": "example.com/db@sha256:0123"}}});
    scene.patch_status(&bundle, merged(unpack_status("Unpacked", ""), resolved));
    terminal.wait_until("the digest and no error", |screen| {
        screen.contains("db@sha256:0123") && !screen.contains("permission denied")
    });
}
