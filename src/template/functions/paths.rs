//! Slash-separated paths, as text: `std::path` does not resolve `..`. The controller runs on Linux, so the `os`
//! variants are the same.

use super::functions;

functions! { fn find;
    "base" | "osBase"(path: &str) => match path.trim_end_matches('/').rsplit('/').next() {
        _ if path.is_empty() => ".",
        Some("") | None => "/",
        Some(name) => name,
    };
    "dir" | "osDir"(path: &str) => clean(path.trim_end_matches(|letter| letter != '/'));
    "clean" | "osClean"(path: &str) => clean(path);
    "ext" | "osExt"(path: &str) => {
        path.rfind(['.', '/']).map(|at| &path[at..]).filter(|end| end.starts_with('.')).unwrap_or_default()
    };
    "isAbs" | "osIsAbs"(path: &str) => path.starts_with('/');
}

fn clean(path: &str) -> String {
    let (is_rooted, mut kept) = (path.starts_with('/'), Vec::new());
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." if is_rooted || kept.last().is_some_and(|last| *last != "..") => drop(kept.pop()),
            _ => kept.push(segment),
        }
    }
    match (is_rooted, kept.join("/")) {
        (true, path) => format!("/{path}"),
        (false, path) if path.is_empty() => ".".to_owned(),
        (false, path) => path,
    }
}
