//! Runs a kubeconfig's credential plugin.
//!
//! kube can do this itself, but it runs the plugin three times, blocking and with no time limit.

use std::{io::IsTerminal, process::Stdio, time::Duration};

use data_encoding::BASE64;
use kube::config::{AuthInfo, ExecConfig, ExecInteractiveMode};
use serde::Deserialize;
use serde_json::json;
use tokio::{process::Command, time::timeout};

use crate::{model::Time, text};

const UNATTENDED: Duration = Duration::from_secs(20);
/// Time to finish a login in a browser.
const ATTENDED: Duration = Duration::from_secs(300);

#[derive(Deserialize)]
struct Answer {
    status: Credentials,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Credentials {
    token: Option<String>,
    client_certificate_data: Option<String>,
    client_key_data: Option<String>,
    expiration_timestamp: Option<Time>,
}

/// Replaces the user's plugin, if there is one, by the credentials that it gives. Returns when they expire.
pub(super) async fn resolve(user: &mut AuthInfo, may_prompt: bool) -> Result<Option<Time>, String> {
    let Some(plugin) = user.exec.take().filter(|_| user.token.is_none()) else {
        return Ok(None);
    };
    let program = plugin.command.as_deref().unwrap_or_default();
    let given =
        run(program, &plugin, may_prompt).await.map_err(|cause| format!("the credential plugin {program} {cause}"))?;
    user.token = given.token.map(Into::into);
    if let (Some(certificate), Some(key)) = (given.client_certificate_data, given.client_key_data) {
        user.client_certificate_data = Some(BASE64.encode(certificate.as_bytes()));
        user.client_key_data = Some(BASE64.encode(key.as_bytes()).into());
    }
    Ok(given.expiration_timestamp)
}

async fn run(program: &str, plugin: &ExecConfig, may_prompt: bool) -> Result<Credentials, String> {
    let interactive =
        may_prompt && plugin.interactive_mode != Some(ExecInteractiveMode::Never) && std::io::stdin().is_terminal();
    let mut info =
        json!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": {"interactive": interactive}});
    if plugin.provide_cluster_info {
        info["spec"]["cluster"] = json!(plugin.cluster);
    }
    let variables = plugin.env.iter().flatten().filter_map(|variable| variable.get("name").zip(variable.get("value")));
    let (stdin, stderr, patience) = if interactive {
        (Stdio::inherit(), Stdio::inherit(), ATTENDED)
    } else {
        (Stdio::null(), Stdio::piped(), UNATTENDED)
    };
    let mut command = Command::new(program);
    command.args(plugin.args.iter().flatten()).envs(variables).env("KUBERNETES_EXEC_INFO", info.to_string());
    let child =
        command.stdin(stdin).stdout(Stdio::piped()).stderr(stderr).kill_on_drop(true).spawn().map_err(|error| {
            format!(
                "did not start: {error}. {}",
                plugin.install_hint.as_deref().unwrap_or("Install it, or fix the kubeconfig")
            )
        })?;
    let output = timeout(patience, child.wait_with_output())
        .await
        .map_err(|_| format!("gave no answer in {}s: log in with kubectl in another terminal", patience.as_secs()))?
        .map_err(|error| format!("could not be read: {error}"))?;
    if !output.status.success() {
        return Err(format!(
            "failed ({}): {}",
            output.status,
            text::clip(String::from_utf8_lossy(&output.stderr).trim(), 300)
        ));
    }
    // The parser's own message could quote a token.
    let answer: Answer = serde_json::from_slice(&output.stdout).map_err(|_| "printed no ExecCredential".to_owned())?;
    Ok(answer.status)
}
