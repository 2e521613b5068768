use std::process::Command;

use super::{Dialect, Glob};

#[test]
fn pathspecs_match_what_git_itself_lists() {
    let paths = ["B/.c", "a-b/[a]", "a/b.json", "a/b/c.json", "a/é", "ab", "b/a/b/a"];
    let repository = tempfile::tempdir().unwrap();
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&repository);
        let output = git.args(arguments).output().unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
    };
    git(&["init"]).unwrap();
    let blob = git(&["hash-object", "-w", "--stdin"]).unwrap();
    for path in paths {
        git(&["update-index", "--add", "--cacheinfo", "100644", blob.trim(), path]).unwrap();
    }

    let pieces: Vec<_> = r"a b / / * * ** ? [a-b] [!a] [ ] . - \ json é [[:upper:]]".split(' ').collect();
    let (mut random, mut matched) = (fastrand::Rng::with_seed(6), 0);
    for _ in 0..400 {
        let mut pattern = ["", "", ":(glob)", ":(icase)", ":(literal)", ":!"][random.usize(..6)].to_owned();
        pattern.extend((0..random.usize(1..5)).map(|_| pieces[random.usize(..pieces.len())]));
        let listed = git(&["ls-files", "-z", "--", &pattern]);
        let listed: Option<Vec<_>> = listed.as_ref().map(|text| text.split_terminator('\0').collect());
        let glob = Glob::new(&pattern, Dialect::Pathspec).ok();
        let ours = glob.map(|glob| paths.into_iter().filter(|path| glob.matches(path)).collect());
        assert_eq!(ours, listed, "{pattern}");
        matched += usize::from(listed.is_some_and(|listed| !listed.is_empty()));
    }
    assert!(matched > 50, "{matched}");
}

#[test]
fn directory_patterns_are_gos() {
    for (pattern, path, expected) in [
        ("a/*", "a/b/c", false),
        ("a/**", "a/b", true),
        ("[!a]", "b", false),
        ("[^a]", "é", true),
        ("{a,b}", "a", false),
        ("./a", "a", false),
    ] {
        assert_eq!(Glob::new(pattern, Dialect::Directories).unwrap().matches(path), expected, "{pattern}");
    }
    assert!(["[a", "[]a]", "[a-]", "a\\"].iter().all(|pattern| Glob::new(pattern, Dialect::Directories).is_err()));
}

/// The expected values are what doublestar 4.10 finds in a directory.
#[test]
fn an_empty_alternative_counts_unless_it_is_the_last() {
    let matches = |pattern, path| Glob::new(pattern, Dialect::DoubleStar).unwrap().matches(path);
    assert!(matches("app{,-eu}.yaml", "app.yaml") && matches("app{-eu,}.yaml", "app-eu.yaml"));
    assert!(!matches("app{-eu,}.yaml", "app.yaml"));
    assert!(matches("{a/**/b,c}/*.{json,yaml}", "a/x/y/b/d.json"));
}
