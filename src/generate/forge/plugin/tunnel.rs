//! Reaches a plugin whose address only means something inside the cluster, by port-forward.

use std::{collections::BTreeMap, path::PathBuf};

use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;
use tokio::{net::UnixListener, task::JoinSet};
use url::Url;

use crate::{
    api::{
        Live, Selector, Typed,
        core::{Pod, PodPhase},
    },
    cluster::Cluster,
    generate::Cause,
    generate::forge::{Outcome, access},
    model::{Ref, Str, Type, Unread},
    world::{Query, World, argo::Installation},
};

#[derive(PartialEq, Eq, Hash)]
pub struct Destination {
    pod: Ref,
    port: u16,
}

#[derive(Deserialize)]
struct Service {
    spec: ServiceSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ServiceSpec {
    selector: BTreeMap<Str, Str>,
    ports: Vec<ServicePort>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ServicePort {
    port: u16,
    target_port: Option<TargetPort>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum TargetPort {
    Number(u16),
    /// Of a container's port.
    Name(String),
}

impl Typed for Service {
    const TYPE: Type = Type::known("", "Service");
}

/// The pod behind the URL, or `None` if it is to be reached directly: it lies outside, or the user allowed its host.
pub fn destination(url: &Url, installation: &Installation) -> Outcome<Option<Destination>> {
    let (world, port) = (&installation.world, url.port_or_known_default().unwrap_or_default());
    if world.is_snapshot() || access::is_allowed(url, world) {
        return Ok(None);
    }
    let (name, namespace) = match url.host_str().unwrap_or_default().split('.').collect::<Vec<_>>()[..] {
        ["localhost" | "[::1]"] | ["127", "0", "0", "1"] => return sidecar(installation, port).map(Some),
        [name] if url.domain().is_some() => (name, installation.namespace.as_str()),
        [name, namespace, "svc", ..] => (name, namespace),
        // `plugin.tools` may be a Service, or a domain.
        [name, namespace] => match world.get::<Service>(namespace, name) {
            Ok(None) | Err(Unread::Forbidden(_)) => return Ok(None),
            _ => (name, namespace),
        },
        _ => return Ok(None),
    };
    behind(&world.existing(&world.refer(Service::TYPE, namespace, name))?.typed()?, port, world).map(Some)
}

/// To the controller, the loopback address is its own pod.
fn sidecar(installation: &Installation, port: u16) -> Outcome<Destination> {
    let selector = installation.set_controller()?.and_then(|controller| controller.spec.selector.clone());
    let selector = selector
        .ok_or_else(|| Cause::unknown("the plugin runs beside the ApplicationSet controller, which was not found"))?;
    Ok(Destination { pod: running_pod(&installation.namespace, selector, &installation.world)?.key().clone(), port })
}

fn behind(service: &Live<Service>, port: u16, world: &World) -> Outcome<Destination> {
    let unreachable = |why: &str| Cause::unknown(format!("cannot reach the plugin: {} {why}", service.key()));
    let listed = service
        .spec
        .ports
        .iter()
        .find(|each| each.port == port)
        .ok_or_else(|| unreachable(&format!("has no port {port}")))?;
    if service.spec.selector.is_empty() {
        return Err(unreachable("selects no pods"));
    }
    let pod = running_pod(&service.meta().namespace, Selector::equal(service.spec.selector.clone()), world)?;
    let port = match &listed.target_port {
        None => port,
        Some(TargetPort::Number(number)) => *number,
        Some(TargetPort::Name(name)) => {
            named_port(&pod.object.parse_as()?, name).ok_or_else(|| unreachable("targets a port that its pod lacks"))?
        }
    };
    Ok(Destination { pod: pod.key().clone(), port })
}

fn named_port(pod: &Value, name: &str) -> Option<u16> {
    let mut ports =
        pod["spec"]["containers"].as_array()?.iter().filter_map(|container| container["ports"].as_array()).flatten();
    u16::deserialize(&ports.find(|port| port["name"] == name)?["containerPort"]).ok()
}

/// A ready one, if there is one.
fn running_pod(namespace: &str, selector: Selector, world: &World) -> Outcome<Live<Pod>> {
    let pods = world.select::<Pod>(Query::new(Pod::TYPE, namespace).labels(selector))?;
    let running =
        pods.into_iter().filter(|pod| pod.status.phase == PodPhase::Running && pod.meta().deletion_timestamp.is_none());
    let best = running.min_by_key(|pod| pod.status.container_statuses.iter().any(|container| !container.ready));
    best.ok_or_else(|| Cause::unknown(format!("no pod of the plugin is running in {namespace}")))
}

/// Carries one connection, from a socket that only this user can open. It closes when dropped.
pub struct Tunnel {
    folder: TempDir,
    carrier: JoinSet<std::io::Result<(u64, u64)>>,
}

impl Destination {
    pub async fn open(&self, cluster: &Cluster) -> Outcome<Tunnel> {
        let mut far = cluster.port_forward(&self.pod, self.port).await.map_err(Unread::from)?;
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let folder = tempfile::Builder::new().permissions(private).tempdir().map_err(Cause::unknown)?;
        let mut tunnel = Tunnel { folder, carrier: JoinSet::new() };
        let listener = UnixListener::bind(tunnel.socket()).map_err(Cause::unknown)?;
        tunnel
            .carrier
            .spawn(async move { tokio::io::copy_bidirectional(&mut listener.accept().await?.0, &mut far).await });
        Ok(tunnel)
    }
}

impl Tunnel {
    pub fn socket(&self) -> PathBuf {
        self.folder.path().join("plugin")
    }
}
