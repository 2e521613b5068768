//! Writes a report as Markdown in which nothing that a cluster wrote is anything but text.

use std::io::{self, Write};

use super::report::{Log, Report};
use crate::{model::Finding, text};

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let target = &report.target;
    writeln!(out, "# {} {}: {}\n", plain(&target.ty.kind), plain(&target.name), <&str>::from(report.state))?;
    writeln!(out, "- As of: {}\n- Read from: {}", text::timestamp(report.at), plain(&target.context))?;
    if !target.namespace.is_empty() {
        writeln!(out, "- Namespace: {}", plain(&target.namespace))?;
    }
    writeln!(out, "\n## Findings\n")?;
    if report.findings.is_empty() {
        writeln!(out, "Nothing is wrong.\n")?;
    }
    report.findings.iter().try_for_each(|each| finding(each, out))?;
    writeln!(out, "## Timeline\n\n| Time (UTC) | What |\n|---|---|")?;
    for moment in &report.timeline {
        writeln!(
            out,
            "| {} | {} |",
            moment.at.format("%Y-%m-%d %H:%M:%S"),
            plain(&text::clip(&text::safe(&moment.what), 400))
        )?;
    }
    report.logs.iter().try_for_each(|each| log(each, out))?;
    if !report.unknown.is_empty() {
        writeln!(out, "\n## Not known\n")?;
    }
    report.unknown.iter().try_for_each(|each| writeln!(out, "- {}", plain(each)))
}

fn finding(finding: &Finding, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "### {}\n\n- Code: `{}`", plain(&finding.summary), finding.code)?;
    finding.evidence.iter().try_for_each(|line| writeln!(out, "- {}", plain(line)))?;
    if !finding.next.is_empty() {
        writeln!(out, "- Next: {}", plain(&finding.next))?;
    }
    writeln!(out)
}

fn log(log: &Log, out: &mut dyn Write) -> io::Result<()> {
    let longest_run = log.text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest_run + 1));
    writeln!(out, "\n## Log of {}\n\n{fence}text", plain(&log.title))?;
    log.text.lines().try_for_each(|line| writeln!(out, "{}", text::safe(line)))?;
    writeln!(out, "{fence}")
}

/// One line that cannot become a link, an image, HTML or another table cell.
fn plain(text: &str) -> String {
    text::safe(text).chars().flat_map(|c| "\\`*_[]<>|&~#".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cluster_text_cannot_become_markup() {
        assert_eq!(
            plain("![x](https://ci:pw@example.com) <b>|\n# \u{1b}"),
            "!\\[x\\](https://ci:••••@example.com) \\<b\\>\\| \\# \u{fffd}"
        );
        let mut out = Vec::new();
        log(&Log { title: "a".into(), text: "````\n# out".into() }, &mut out).unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), "\n## Log of a\n\n`````text\n````\n# out\n`````\n");
    }
}
