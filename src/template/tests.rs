//! Every expected text and failure here is what Go 1.26 gives with Sprig 3.3.

use serde_json::json;

use super::*;

const GO: Syntax = Syntax::Go(MissingKey::NoValue);

fn row() -> Params {
    let json = json!({"name": "Feat/A__b", "n": 3, "big": 1e6, "null": null, "list": ["b", 1, "a"], "map": {"a": 1, "b": {"c": ""}}});
    let mut row = decode(json.as_object().unwrap());
    row.insert("labels".into(), Param::text_map([("env", "prod")]));
    row
}

fn render(source: &str, syntax: Syntax) -> Result<String, Error> {
    Template::parse(source, syntax)?.render(&mut Scope::new(&row()))
}

#[track_caller]
fn assert_renders(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(render(source, GO).as_deref(), Ok(*expected), "{source}");
    }
}

#[track_caller]
fn assert_kind(kind: ErrorKind, sources: &[&str]) {
    for source in sources {
        assert_eq!(render(source, GO).map_err(|error| error.kind), Err(kind), "{source}");
    }
}

#[test]
fn actions_and_control_structures() {
    assert_renders(&[
        ("a {{- /* c */ -}} b {{- .n }}", "ab3"),
        (
            "{{.big}} {{.list}} {{.map}} {{.null}} {{.absent.x}}",
            "1e+06 [b 1 a] map[a:1 b:map[c:]] <no value> <no value>",
        ),
        ("{{if .null}}1{{else if .n}}2{{end}}{{with .absent}}3{{else with .n}}{{.}}{{end}}", "23"),
        (
            "{{range $i, $x := .list}}{{if eq $i 1}}{{continue}}{{end}}{{$x}}{{end}}{{range 5}}{{.}}{{break}}{{end}}",
            "ba0",
        ),
        ("{{$x := 1}}{{if true}}{{$x = 2}}{{$x := 3}}{{end}}{{$x}}", "2"),
        (r#"{{define "t"}}<{{$}}>{{end}}{{template "t" .n}}{{block "u" 1}}{{.}}{{end}}"#, "<3>1"),
        (
            r#"{{or .null 0 "x" (fail "unreached")}} {{index .labels "absent"}}|{{0x1p-2}} {{'a'}} {{"\u00e9\x41"}}"#,
            "x |0.25 97 éA",
        ),
    ]);
}

#[test]
fn printf_marks_its_mistakes_in_the_text() {
    assert_renders(&[
        (
            r#"{{printf "%05d|%-4s|%.2f|%#x|%q|%8.3g" 42 "a" .n 255 "é\n" 1234.5}}"#,
            r#"00042|a   |3.00|0xff|"é\n"|1.23e+03"#,
        ),
        (r#"{{printf "%d %s %v" .n .list}}"#, "%!d(float64=3) [b %!s(float64=1) a] %!v(MISSING)"),
        (
            r#"{{printf "%[2]v%[1]v" 1 2}} {{printf "" 1}} {{printf "%#v" .labels}}"#,
            r#"21 %!(EXTRA int=1) map[string]string{"env":"prod"}"#,
        ),
    ]);
}

#[test]
fn sprig_and_argo_functions() {
    assert_renders(&[
        ("{{normalize .name}} {{slugify 6 .name}} {{trunc -2 .name}} {{trunc 1 `é`}}", "feat-a--b feat-a _b \u{fffd}"),
        (
            "{{snakecase `HTTP2Server`}} {{kebabcase `http2xx`}} {{camelcase `a_b-c`}} {{abbrev 6 .name}}",
            "http2_server http-2xx ABC Fea...",
        ),
        (
            "{{addf 0.1 0.2}} {{divf 2 3}} {{add .n `0x10`}} {{round 2.345 2}} {{seq 5 -2 1}}",
            "0.3 0.6666666666666667 19 2.35 5 3 1",
        ),
        (
            "{{append .list 1 | uniq | rest | toJson}} {{rest list | toJson}} {{keys .map | sortAlpha}}",
            r#"[1,"a",1] null [a b]"#,
        ),
        ("{{merge (deepCopy .map) (dict `a` 2 `b` (dict `c` 3))}} {{dig `b` `x` 0 .map}}", "map[a:1 b:map[c:3]] 0"),
        (
            "{{toJson `<&>`}} {{b64dec `a!`}} {{fromYaml `a: on` | toYaml}}",
            r#""\u003c\u0026\u003e" illegal base64 data at input byte 1 a: true"#,
        ),
        (
            r"{{regexReplaceAll `(\w+)-{` `éa-{` `$1.`}} {{regexMatch `(` `a`}} {{regexSplit `` `ab` -1}}",
            "éa. false [a b]",
        ),
        (
            "{{semverCompare `^1.2 || 3.x` `v1.9`}} {{semverCompare `>1` `2.0.0-rc`}} {{(semver `1.2.3`).IncMinor}}",
            "true false 1.3.0",
        ),
        ("{{toDate `2006-01-02` `2024-03-01` | dateModify `-1.5h` | date `Mon _2 3:04PM`}}", "Thu 29 10:30PM"),
        (
            "{{dateInZone `15:04 MST` 0 `Asia/Tokyo`}} {{duration `3700`}} {{durationRound `49h`}}",
            "09:00 JST 1h1m40s 2d",
        ),
        (
            "{{(urlParse `ssh://git@example.com:22/a%20b`).path}} {{dir `a/../b/c`}} {{adler32sum `a`}}",
            "/a b b 6422626",
        ),
        ("{{toDate `1 Jan` `31 Mar`}} {{toDate `15 15` `24 1` | date `15`}}", "0001-01-01 00:00:00 +0000 UTC 00"),
        ("{{2287633078652.40625}} {{toJson 2287633078652.40625}}", "2.2876330786524062e+12 2287633078652.4062"),
        ("{{addf 1e30 1e-30 -1e30}} {{divf -1 2e16}} {{mulf 1e200 1e200}}", "1e-30 -1e-16 +Inf"),
        ("{{regexReplaceAll `(a)` `a` `$1é|${1}é|$$é`}}", "|aé|$é"),
        ("{{decryptAES `fake-key` `AAECAwQFBgcICQoLDA0OD/nFGlWXwN81FqZmOA0obwg=`}}", "plain text"),
    ]);
}

#[test]
fn a_password_is_derived() {
    assert_renders(&[("{{derivePassword 1 `long` `fake-pass` `robot` `example.com`}}", "ZatuWako0.Pexm")]);
}

#[test]
fn what_go_rejects_is_rejected() {
    assert_kind(
        ErrorKind::Parse,
        &["{{if .n}}", "a{{end}}", "{{.my-key}}", "{{if false}}{{nope}}{{end}}", "{{$x}}", "{{break}}", "{{env `A`}}"],
    );
    assert_kind(
        ErrorKind::Execute,
        &["{{eq .n 3}}", "{{trunc .n `a`}}", "{{trunc (add 1 1) `a`}}", "{{upper .absent}}", "{{.null.x}}"],
    );
    assert_kind(
        ErrorKind::Execute,
        &["{{hasKey .labels `env`}}", "{{slice `ab` 1}}", "{{div 1 0}}", "{{fromYaml `[`}}"],
    );
    assert_kind(ErrorKind::MissingKey, &["{{.name.x}}"]);
}

#[test]
fn missingkey_decides_what_an_absent_key_gives() {
    let with = |option: &str, source| render(source, Syntax::of(true, &[format!("missingkey={option}")])?);
    assert_eq!(with("zero", "{{.labels.x}}|{{.x}}").unwrap(), "|<no value>");
    assert_eq!(with("zero", "{{.x.y}}").unwrap_err().kind, ErrorKind::Execute);
    assert_eq!(with("error", "é\né {{ print .x }}").unwrap_err().to_string(), r#"2:12: map has no entry for key "x""#);
    assert!(with("panic", "").unwrap_err().go_fails_too());
}

#[test]
fn what_cannot_be_reproduced_is_named() {
    for (source, name) in [
        ("{{now}}", "now"),
        ("{{randAlpha 3}}", "randAlpha"),
        ("{{date `2006` .n}}", "date"),
        ("{{keys .map | uniq | first}}", "keys"),
    ] {
        let error = render(source, GO).unwrap_err();
        assert!(!error.go_fails_too() && error.message.contains(name), "{error}");
    }
    assert_renders(&[("{{if false}}{{uuidv4}}{{end}}{{keys .map | len}}", "2")]);
}

#[test]
fn costly_templates_stop_at_a_limit() {
    let nested = format!("{{{{{}1{}}}}}", "(".repeat(5000), ")".repeat(5000));
    assert_kind(
        ErrorKind::Limit,
        &[
            &nested,
            "{{range 1000000000000}}{{end}}",
            "{{until 1000000000000}}",
            "{{repeat 1000000000000 `a`}}",
            "{{$s := `ab`}}{{range 64}}{{$s = print $s $s}}{{end}}",
            "{{range 10}}{{printf `%999999d` 1}}{{end}}",
            "{{define `t`}}{{template `t`}}{{end}}{{template `t`}}",
            "{{set . `self` . | toJson}}",
            "{{$l := list}}{{range 64}}{{$l = list $l $l}}{{end}}{{$l}}",
            "{{$l := list}}{{range 50000}}{{$l = list $l}}{{end}}{{$l}}",
        ],
    );
}

#[test]
fn a_long_date_layout_is_read_in_one_pass() {
    assert_renders(&[("{{$x := repeat 1000000 `x`}}{{(mustToDate $x $x).Year}}", "0")]);
}

#[test]
fn a_change_to_the_row_lasts_for_its_scope() {
    let (row, template) = (row(), |source| Template::parse(source, GO).unwrap());
    let mut scope = Scope::new(&row);
    template("{{set .map `a` `new`}}").render(&mut scope).unwrap();
    assert_eq!(template("{{.map.a}}").render(&mut scope).unwrap(), "new");
    assert_eq!(scope.changed().unwrap()["map"].to_string(), "map[a:new b:map[c:]]");
    assert_eq!(template("{{.map.a}}").render(&mut Scope::new(&row)).unwrap(), "1");
}

#[test]
fn flat_tags_stand_only_for_text() {
    assert_eq!(render("{{ name }} {{n}} {{.name}} {{}}", Syntax::Flat).unwrap(), "Feat/A__b {{n}} {{.name}} {{}}");
    assert_eq!(render("{{\nname}}", Syntax::Flat).unwrap(), "{{\nname}}");
    assert_eq!(render("{{name}} {{", Syntax::Flat).unwrap_err().kind, ErrorKind::Parse);
    let flat = flatten(&row());
    assert_eq!(["big", "list.1", "null"].map(|key| flat[key].as_str().unwrap()), ["1e+06", "1", "<nil>"]);
}

#[test]
fn no_template_panics() {
    const PIECES: &str = "{{ {{ }} }} -}} {{- ( ) | := = , $ $x . .n .list .map if else end range with define `é` \"%[1]*.3v\" \"\\x \
                          'é' 1 -9223372036854775808 1e308 0x nil printf index substr slice chunk wrap seq date toDate regexFind set é";
    let (pieces, mut random): (Vec<_>, _) = (PIECES.split(' ').collect(), fastrand::Rng::with_seed(1));
    let mut rendered = 0;
    for _ in 0..20_000 {
        let inside: Vec<_> = (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let source = format!("{{{{{}}}}}", inside.join(if random.u8(..4) == 0 { "" } else { " " }));
        rendered += usize::from(render(&source, GO).is_ok()) + usize::from(render(&source, Syntax::Flat).is_ok());
    }
    assert!(rendered > 10_000, "only {rendered} of the templates were valid");
}
