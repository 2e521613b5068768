//! Exchanges a GitHub App's key for a token of one of its installations. The key itself is never sent.

use data_encoding::BASE64URL_NOPAD;
use reqwest::Method;
use ring::{rand::SystemRandom, rsa::KeyPair, signature::RSA_PKCS1_SHA256};
use rustls::pki_types::{PrivateKeyDer, pem::PemObject};
use serde_json::json;

use super::github::FULL_PAGES;
use crate::generate::{
    Cause,
    forge::{
        Outcome,
        access::parse_url,
        http::{Client, Credential, Paging},
    },
};

/// Has no `Debug`, so that the key cannot reach a message.
#[derive(PartialEq, Eq, Hash)]
pub struct App {
    pub api: String,
    pub id: u64,
    /// Zero if it must be looked up.
    pub installation: u64,
    pub key: String,
}

impl App {
    pub async fn log_in(&self, client: &mut Client, owner: &str) -> Outcome<()> {
        client.credential = Credential::bearer(self.web_token()?);
        let installation =
            if self.installation == 0 { installation_of(client, owner).await? } else { self.installation.to_string() };
        // For this one request the controller takes `api` as written, without adding /api/v3.
        let root = if self.api.is_empty() { client.base().as_str() } else { &self.api };
        let url = parse_url(&format!("{}/app/installations/{installation}/access_tokens", root.trim_end_matches('/')))?;
        let token = client.send(client.request(Method::POST, url).body("")).await?.item()?.required("/token")?;
        client.credential = Credential::bearer(token);
        Ok(())
    }

    /// A JWT with three fixed claims, for which a library would bring a second implementation of RSA.
    fn web_token(&self) -> Outcome<String> {
        let key = match PrivateKeyDer::from_pem_slice(self.key.as_bytes()) {
            Ok(PrivateKeyDer::Pkcs1(der)) => KeyPair::from_der(der.secret_pkcs1_der()),
            Ok(PrivateKeyDer::Pkcs8(der)) => KeyPair::from_pkcs8(der.secret_pkcs8_der()),
            _ => return Err(Cause::fails("githubAppPrivateKey is not an RSA key in PEM")),
        };
        let key =
            key.map_err(|rejection| Cause::unknown(format!("githubAppPrivateKey cannot be used: {rejection}")))?;
        // Dated back, in case GitHub's clock is behind ours.
        let now = chrono::Utc::now().timestamp();
        let parts = [
            json!({"alg": "RS256", "typ": "JWT"}),
            json!({"iss": self.id.to_string(), "iat": now - 30, "exp": now + 120}),
        ];
        let signed = parts.map(|part| BASE64URL_NOPAD.encode(part.to_string().as_bytes())).join(".");
        let mut signature = vec![0; key.public().modulus_len()];
        key.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), signed.as_bytes(), &mut signature).map_err(Cause::unknown)?;
        Ok(format!("{signed}.{}", BASE64URL_NOPAD.encode(&signature)))
    }
}

async fn installation_of(client: &Client, owner: &str) -> Outcome<String> {
    let installations = client.list(&["app", "installations"], FULL_PAGES, Paging::Headers).await?;
    let found = installations.iter().find(|each| each.text("/account/login") == owner);
    Ok(found
        .ok_or_else(|| Cause::fails(format!("the GitHub App is not installed for {owner}")))?
        .number("/id")?
        .to_string())
}
