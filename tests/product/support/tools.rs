//! Finds the servers that tests need, and fetches those that are missing.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
    sync::Mutex,
};

const ENVTEST_VERSION: &str = "v1.34.1";

/// From PATH or `KUBEBUILDER_ASSETS`; else from conda-forge; else from Kubernetes' envtest release.
pub fn tool(name: &str) -> PathBuf {
    static FETCHING: Mutex<()> = Mutex::new(());
    let _alone = FETCHING.lock();
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tools");
    let find = || {
        let fetched = [home.join("conda/bin"), home.join("controller-tools/envtest")];
        on_path(name).or_else(|| {
            env::var_os("KUBEBUILDER_ASSETS")
                .map(PathBuf::from)
                .into_iter()
                .chain(fetched)
                .map(|folder| folder.join(name))
                .find(|path| path.is_file())
        })
    };
    find().unwrap_or_else(|| {
        std::fs::create_dir_all(&home).unwrap();
        match ["micromamba", "mamba", "conda"].into_iter().find_map(on_path) {
            Some(conda) => from_conda(&conda, &home),
            None if name != "redis-server" => from_envtest(&home),
            None => {}
        }
        find().unwrap_or_else(|| panic!("the tests need {name}: put it on PATH, or install micromamba"))
    })
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
}

fn from_conda(conda: &Path, home: &Path) {
    let packages = ["etcd", "kubernetes-server", "redis-server"];
    run(Command::new(conda)
        .args(["create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge", "-p"])
        .arg(home.join("conda"))
        .args(packages));
}

fn from_envtest(home: &Path) {
    let system = if cfg!(target_os = "macos") { "darwin" } else { "linux" };
    let machine = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };
    let release =
        format!("https://github.com/kubernetes-sigs/controller-tools/releases/download/envtest-{ENVTEST_VERSION}");
    let url = format!("{release}/envtest-{ENVTEST_VERSION}-{system}-{machine}.tar.gz");
    run(Command::new("curl")
        .args(["--fail", "--silent", "--show-error", "--location", "-o", "envtest.tar.gz", &url])
        .current_dir(home));
    run(Command::new("tar").args(["xzf", "envtest.tar.gz"]).current_dir(home));
}

fn run(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}
