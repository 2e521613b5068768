//! The git generator, against real repositories: local clones, and a real server on loopback.

use std::{
    fs,
    net::TcpListener,
    os::fd::OwnedFd,
    path::Path,
    process::{Command, Stdio},
};

use tempfile::TempDir;

use super::*;

const URL: &str = "https://git.example.com/fleet.git";

struct Repository(TempDir);

fn git(directory: &Path, arguments: &[&str]) -> Result<String, String> {
    let mut command = Command::new("git");
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(directory);
    let output = command
        .args(["-c", "user.name=oncall", "-c", "user.email=oncall@example.com"])
        .args(arguments)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout).trim_end().to_owned()) } else { Err(text(output.stderr)) }
}

impl Repository {
    fn with(files: &[(&str, &str)]) -> Self {
        let repository = Self(tempfile::tempdir().unwrap());
        repository.git(&["init", "--initial-branch=main"]);
        repository.commit(files);
        repository
    }

    #[track_caller]
    fn git(&self, arguments: &[&str]) -> String {
        git(self.0.path(), arguments).unwrap()
    }

    /// A content of `-> target` makes a link.
    fn commit(&self, files: &[(&str, &str)]) -> String {
        for (name, content) in files {
            let path = self.0.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            match content.strip_prefix("-> ") {
                Some(target) => std::os::unix::fs::symlink(target, path).unwrap(),
                None => fs::write(path, content).unwrap(),
            }
        }
        self.git(&["add", "."]);
        self.git(&["commit", "--message=Change the fleet"]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// The program, reading this as the clone of [`URL`].
    fn as_clone(&self, objects: &[Value]) -> Program {
        offline(objects).args(["--repo".to_owned(), format!("{URL}={}", self.0.path().display())])
    }

    /// Serves it with `git daemon` for the rest of the run, and gives its URL.
    fn serve(&self) -> String {
        self.git(&["config", "uploadpack.allowFilter", "true"]);
        let (listener, root) = (TcpListener::bind("127.0.0.1:0").unwrap(), self.0.path().to_owned());
        let url = format!("git://{}/.git", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for connection in listener.incoming().flatten().map(OwnedFd::from) {
                let mut daemon = Command::new("git");
                daemon.args(["daemon", "--inetd", "--export-all", &format!("--base-path={}", root.display())]);
                daemon
                    .stdin(connection.try_clone().unwrap())
                    .stdout(connection)
                    .stderr(Stdio::null())
                    .status()
                    .unwrap();
            }
        });
        url
    }
}

/// A spec with one git generator, whose apps are named by their directories.
fn spec(url: &str, fields: &str) -> String {
    format!(
        "{{generators: [{{git: {{repoURL: '{url}', {fields}}}}}], template: {{metadata: {{name: '{{{{.name | default .path.basenameNormalized}}}}'}}}}}}"
    )
}

#[test]
fn directories_come_depth_first_less_the_hidden_and_the_excluded() {
    let repository = Repository::with(&[("a/x/f", ""), ("a-b/f", ""), ("old/f", ""), (".ci/f", "")]);
    let spec = spec(URL, "directories: [{path: old, exclude: true}, {path: '*'}, {path: '*/*'}, {path: '['}]");
    let report = generate_with(&repository.as_clone(&[]), &spec).exits(0).json();
    assert_eq!(each(&report, "parameters", "/path/path"), ["a", "a/x", "a-b"]);
    assert_eq!(each(&report, "leftOut", "/reason"), ["is hidden", "is excluded by old"]);
}

#[test]
fn files_give_a_row_for_each_map_and_are_flattened_in_flat_mode() {
    let files = [
        ("dev/c.yaml", "- {name: a, size: 1000000, on: [yes]}\n- {name: b}"),
        ("prod/c.yaml", "-> ../base"),
        ("base", "name: c"),
    ];
    let spec = format!(
        "{{goTemplate: false, template: {{metadata: {{name: '{{{{name}}}}'}}}}, generators: [{{git: {{repoURL: '{URL}', files: [{{path: '*.yaml'}}]}}}}]}}"
    );
    let report = generate_with(&Repository::with(&files).as_clone(&[]), &spec).exits(0).json();
    assert_eq!(names(&report), ["a", "b", "c"]);
    let first = &report["parameters"][0];
    assert_eq!(
        [&first["size"], &first["true.0"], &first["path[0]"], &first["path.filename"]],
        ["1e+06", "true", "dev", "c.yaml"]
    );
}

#[test]
fn a_star_crosses_slashes_unless_the_controller_has_new_globbing() {
    let repository = Repository::with(&[("e/c.json", ""), ("e/one/c.json", ""), ("e/one/two/c.json", "")]);
    let new = [settings("applicationsetcontroller.enable.new.git.file.globbing: 'true'")];
    let run = |pattern: &str, objects| {
        generate_with(&repository.as_clone(objects), &spec(URL, &format!("files: [{{path: '{pattern}'}}]")))
    };
    assert_eq!(names(&run("e/*/c.json", &[]).exits(0).json()), ["one", "two"]);
    assert_eq!(names(&run("e/*/c.json", &new).exits(0).json()), ["one"]);
    assert_eq!(names(&run("e/**/c.{json,yaml}", &new).exits(0).json()), ["e", "one", "two"]);
    assert_eq!(names(&run("e/c.json/**", &new).exits(0).json()), [""; 0]);
    run("e/{**,one}/c.json", &new).exits(4).says("is not known");
    run("e/*", &new).exits(1).says("e/one, which is a directory");
}

#[test]
fn a_file_may_be_in_utf_16_and_a_clone_may_be_named_in_either_ssh_form() {
    let repository = Repository::with(&[("dev/c.yaml", "")]);
    fs::write(repository.0.path().join("dev/c.yaml"), utf_16("name: café")).unwrap();
    repository.commit(&[]);
    let clone = format!("git@localhost:Fleet.git={}", repository.0.path().display());
    let spec = spec("ssh://git@localhost/fleet", "files: [{path: '*.yaml'}]").replace(".name |", "\"\" |");
    let report = generate_with(&offline(&[]).args(["--repo", &clone]), &spec).exits(0).json();
    assert_eq!(each(&report, "parameters", "/name"), ["café"]);
}

#[test]
fn a_server_is_asked_for_each_kind_of_revision() {
    let repository = Repository::with(&[("first/f", "")]);
    let untagged = repository.commit(&[("second/f", "")]);
    repository.git(&["tag", "v1.2.0", "HEAD~"]);
    repository.commit(&[("third/f", "")]);
    repository.git(&["tag", "--annotate", "--message=Release", "v1.10.0"]);
    repository.commit(&[("fourth/f", "")]);
    let (url, program) = (repository.serve(), offline(&[]));
    let run = |revision: &str| {
        generate_with(&program, &spec(&url, &format!("revision: '{revision}', directories: [{{path: '*'}}]")))
    };
    for (revision, count) in [("", 4), ("main", 4), ("v1.2.0", 1), ("1.*", 3), (&untagged[..9], 2), (&untagged, 2)] {
        assert_eq!(names(&run(revision).exits(0).json()).len(), count, "{revision}");
    }
    run("absent").exits(1).says("has no revision absent");
}

#[test]
fn only_the_commit_and_the_files_that_are_read_are_fetched() {
    let repository = Repository::with(&[("big/chart.tgz", "unwanted")]);
    repository.commit(&[("dev/c.yaml", "name: one"), ("prod/c.yaml", "name: two")]);
    let program = offline(&[]);
    let spec = format!(
        "generators: [{{matrix: {{generators: [{{list: {{elements: [{{env: dev}}, {{env: prod}}]}}}},
        {{git: {{repoURL: '{}', files: [{{path: '{{{{.env}}}}/c.yaml'}}]}}}}]}}}}]",
        repository.serve()
    );
    assert_eq!(names(&generate_with(&program, &spec).exits(0).json()), ["one", "two"]);
    let cache = fs::read_dir(program.home().join(".cache/syncdeck/git")).unwrap().next().unwrap().unwrap().path();
    let types = git(&cache, &["cat-file", "--batch-all-objects", "--batch-check=%(objecttype)"]).unwrap();
    assert_eq!([types.matches("commit").count(), types.matches("blob").count()], [1, 2]);

    repository.commit(&[("prod/c.yaml", "name: three")]);
    assert_eq!(names(&generate_with(&program, &spec).exits(0).json()), ["one", "three"]);
}

#[test]
fn a_repository_that_cannot_be_read_is_unknown_and_deletes_nothing() {
    let repository = Repository::with(&[("a/f", "")]);
    let (program, path) = (offline(&[owned("a", "{}")]), repository.0.path().display());
    let absent = repository.serve().replace(".git", "absent.git");
    for (url, cause) in [
        (absent, "cannot be read"),
        (format!("file://{path}"), "--repo"),
        (path.to_string(), "--repo"),
        ("ext::true".into(), "--repo"),
        ("--help".into(), "--repo"),
    ] {
        let report = generate_with(&program, &spec(&url, "directories: [{path: '*'}]")).exits(4).says(cause).json();
        assert_eq!(actions(&report), "", "{url}");
    }
}

#[test]
fn what_lies_in_a_submodule_is_unknown() {
    let repository = Repository::with(&[("apps/cart/f", "")]);
    repository.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},vendor", "1".repeat(40))]);
    repository.git(&["commit", "--message=Add a submodule"]);
    let run = |pattern: &str| {
        generate_with(&repository.as_clone(&[]), &spec(URL, &format!("directories: [{{path: '{pattern}'}}]")))
    };
    assert_eq!(names(&run("apps/*").exits(0).json()), ["cart"]);
    run("*/*").exits(4).says("submodule vendor");
}

#[test]
fn history_describes_each_commit() {
    let repository = Repository::with(&[("a/f", "")]);
    let source = json!({"repoURL": repository.serve(), "path": "a"});
    let history = json!([{"id": 1, "revision": repository.git(&["rev-parse", "HEAD"]), "source": source}]);
    let app = crate::support::app("cart", json!({"spec": {"source": source}, "status": {"history": history}}));
    offline(&[app])
        .terminal("open app/cart", 160, 30)
        .wait_for("History")
        .press("6")
        .wait_for("Change the fleet (oncall, ");
}
