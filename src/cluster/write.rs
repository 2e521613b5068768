//! The one function that writes, and the questions that come before a write.

use http::header;
use serde_json::{Value, json};

use super::{Cluster, Fault, PATIENCE};
use crate::model::{Location, Method, Request};

impl Cluster {
    /// Why nothing may be written here, if so.
    pub fn read_only(&self) -> Option<&str> {
        self.0.read_only.as_deref()
    }

    /// Sends the request and returns what the server stored. Every change to a cluster goes through here.
    pub async fn write(&self, request: &Request) -> Result<Value, Fault> {
        if let Some(why) = self.read_only() {
            return Err(Fault::ReadOnly(format!("nothing was written: {why}")));
        }
        let (meant, here) = (&request.location.context, &self.context().name);
        if meant != here {
            return Err(Fault::ReadOnly(format!("nothing was written: the request is for {meant}, not {here}")));
        }
        self.submit(request.method, &request.location.path(), &request.body).await
    }

    /// What the server would store. It changes nothing, so it is allowed when read-only.
    pub async fn dry_run(&self, request: &Request) -> Result<Value, Fault> {
        let mut body = request.body.clone();
        // A delete that has a body takes its options from there alone.
        if request.method == Method::Delete {
            body["dryRun"] = json!(["All"]);
        }
        self.submit(request.method, &format!("{}?dryRun=All", request.location.path()), &body).await
    }

    pub async fn may(&self, verb: &str, location: &Location) -> Result<bool, Fault> {
        let Location { group, plural, namespace, name, subresource, .. } = location;
        let attributes = json!({
            "verb": verb, "group": group, "resource": plural, "subresource": subresource, "namespace": namespace, "name": name,
        });
        let review = json!({"spec": {"resourceAttributes": attributes}});
        let answer =
            self.submit(Method::Post, "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", &review).await?;
        Ok(answer["status"]["allowed"] == true)
    }

    /// The name under which the server knows the user.
    pub async fn user(&self) -> Result<String, Fault> {
        let answer = self.submit(Method::Post, "/apis/authentication.k8s.io/v1/selfsubjectreviews", &json!({})).await?;
        answer["status"]["userInfo"]["username"]
            .as_str()
            .map(String::from)
            .ok_or_else(|| Fault::garbled("it names no user"))
    }

    async fn submit(&self, method: Method, uri: &str, body: &Value) -> Result<Value, Fault> {
        let content_type = if method == Method::Patch { "application/merge-patch+json" } else { "application/json" };
        let request =
            http::Request::builder().method(<&str>::from(method)).uri(uri).header(header::CONTENT_TYPE, content_type);
        let request = request.body(body.to_string().into_bytes()).map_err(Fault::garbled)?;
        serde_json::from_slice(&self.collect(self.send(request, PATIENCE / 2).await?).await?).map_err(Fault::garbled)
    }
}
