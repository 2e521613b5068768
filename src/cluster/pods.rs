//! A pod's logs and ports.

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use http_body_util::BodyExt;
use tokio::{io::DuplexStream, time::timeout};

use super::{Cluster, Fault, follow::SILENCE, get_request};
use crate::{
    model::{Location, Ref, Str, Time},
    text,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LogQuery {
    pub container: Str,
    /// The run before the last restart.
    pub previous: bool,
    pub follow: bool,
    pub since: Option<Time>,
    pub tail_lines: Option<usize>,
}

impl Cluster {
    /// Each line starts with the kubelet's timestamp.
    pub async fn logs(&self, pod: &Ref, query: &LogQuery) -> Result<BoxStream<'static, Result<Bytes, Fault>>, Fault> {
        let flag = |set| if set { "true" } else { "" };
        let since = query.since.map(text::timestamp).unwrap_or_default();
        let tail = query.tail_lines.map(|lines| lines.to_string()).unwrap_or_default();
        let parameters = [
            ("container", query.container.as_str()),
            ("previous", flag(query.previous)),
            ("follow", flag(query.follow)),
            ("timestamps", "true"),
            ("sinceTime", &since),
            ("tailLines", &tail),
        ];
        let mut request = get_request(&pod_path(pod, "log"), &parameters)?;
        // Compression would hold lines back.
        request.headers_mut().insert(http::header::ACCEPT_ENCODING, http::HeaderValue::from_static("identity"));
        let cluster = self.clone();
        Ok(self
            .send(request, super::PATIENCE)
            .await?
            .into_data_stream()
            .map_err(move |error| cluster.broken(&error))
            .boxed())
    }

    /// A connection to the pod's port, through the API server. It closes when dropped.
    pub async fn port_forward(&self, pod: &Ref, port: u16) -> Result<DuplexStream, Fault> {
        let pods = kube::Api::<k8s_openapi::api::core::v1::Pod>::namespaced(self.client().await?, &pod.namespace);
        let opened = timeout(SILENCE, pods.portforward(&pod.name, &[port])).await.map_err(|_| self.silent(SILENCE))?;
        let mut forward = opened.map_err(|error| match error {
            kube::Error::Api(status) => Fault::Api { code: status.code, message: status.message, retry_after: None },
            other => self.broken(&other),
        })?;
        let stream = forward.take_stream(port).ok_or_else(|| Fault::garbled("the port was not forwarded"))?;
        // The forwarder stops as soon as the receiver of its errors is dropped.
        tokio::spawn(async move {
            let errors = forward.take_error(port);
            futures::future::OptionFuture::from(errors).await;
        });
        Ok(stream)
    }
}

fn pod_path(pod: &Ref, subresource: &'static str) -> String {
    let (namespace, name) = (pod.namespace.clone(), pod.name.clone());
    Location {
        version: "v1".into(),
        plural: "pods".into(),
        namespace,
        name,
        subresource: Some(subresource),
        ..Location::default()
    }
    .path()
}
