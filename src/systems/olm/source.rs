//! A source, as it was asked for and as it was resolved.

use itertools::Itertools;

use crate::{
    api::olm::{RukpakStatus, Source},
    model::{Entry, Finding, Page, Tone},
    text,
};

pub fn insecurity(source: &Source) -> Option<Finding> {
    let finding = Finding::caution(
        "server-not-verified",
        format!("{} is set, so the server's certificate is not verified", source.insecure_by()?),
    );
    Some(
        finding
            .evidence(format!("Whoever can pose as the server of {source} chooses what is installed."))
            .next("Trust the server's certificate instead."),
    )
}

pub fn section(page: &mut Page, asked: &Source, status: &RukpakStatus) {
    page.heading("Source");
    let resolved = status.resolved_source.as_ref().map(fields).unwrap_or_default();
    let rows = fields(asked)
        .into_iter()
        .zip(resolved)
        .filter(|((_, asked), (_, resolved))| !asked.is_empty() || !resolved.is_empty());
    // Two long references do not fit side by side, so what was resolved goes below.
    page.fields(
        rows.flat_map(|((label, asked), (_, resolved))| {
            let differs = asked != resolved;
            let below = if asked.is_empty() { format!("{label}, resolved") } else { "  resolved".to_owned() };
            [
                Entry::field(label, asked),
                Entry::field(&below, Tone::Accent.on(if differs { resolved } else { String::new() })),
            ]
        })
        .chain([Entry::field("Content URL", status.content_url.as_str())]),
    );
}

/// Secrets appear by name only.
fn fields(source: &Source) -> [(&'static str, String); 13] {
    let (image, git) = (&source.image, &source.git);
    let config_maps =
        source.config_maps.iter().map(|each| format!("{} at /{}", each.config_map.name, each.path)).join(", ");
    [
        ("Type", source.kind.to_string()),
        ("Image", image.reference.clone()),
        ("Pull secret", image.pull_secret.to_string()),
        ("Certificate", if image.certificate_data.is_empty() { "" } else { "its own, in certificateData" }.to_owned()),
        ("Repository", text::mask_urls(&git.repository).into_owned()),
        ("Directory", git.directory.to_string()),
        ("Branch", git.reference.branch.to_string()),
        ("Tag", git.reference.tag.to_string()),
        ("Commit", git.reference.commit.to_string()),
        ("ConfigMaps", config_maps),
        ("URL", text::mask_urls(&source.http.url).into_owned()),
        ("Secret", source.secret().to_owned()),
        ("Not verified", source.insecure_by().unwrap_or_default().to_owned()),
    ]
}
