//! The expected values are what `sigs.k8s.io/yaml` 1.6 gives.

use serde_json::{Value, json};

use super::{as_json, read, read_all, write};

#[test]
fn scalars_follow_yaml_1_1() {
    let text =
        "[yes, yEs, Off, ~, 010, 089, 0X1F, 1_000, 1e3, 1.10, 123e4567, 2024-01-02, '1', !!str 2, !!int '3', 1:30]";
    let expected =
        json!([true, "yEs", false, null, 8, 89, 31, 1000, 1000, 1.1, "123e4567", "2024-01-02", "1", "2", 3, "1:30"]);
    assert_eq!(read(text), Ok(expected));
    assert_eq!(read("{on: 1, 0x10: 2, 1.50: 3, a: 4, a: 5}"), Ok(json!({"true": 1, "16": 2, "1.5": 3, "a": 5})));
}

#[test]
fn a_merge_overrides_what_came_before_it() {
    let text = "one: &one {a: 1, b: 1}\ntwo: &two {b: 2, c: 2}\nboth: {a: 0, <<: [*one, *two], c: 3}";
    assert_eq!(read(text).unwrap()["both"], json!({"a": 1, "b": 1, "c": 3}));
}

#[test]
fn untidy_files_read_like_clean_ones() {
    let text = "\u{feff}# head\r\n---\r\na: |\r\n  x\r\n  y\r\n---\r\n# nothing\r\n---\r\nb: 2 # two\r\n...\r\n";
    assert_eq!(read_all(text), Ok(vec![json!({"a": "x\ny\n"}), json!({"b": 2})]));
    assert_eq!(read("# nothing"), Ok(Value::Null));
    assert_eq!(read("a: 1\n---\n[broken"), Ok(json!({"a": 1})));
}

#[test]
fn json_text_says_what_the_values_do() {
    let text = "apiVersion: v1\nitems:\n- &a {on: 010, items: [1]}\n- *a\n\"k\\\"\": *a\n---\n---\nitems: []\n---\n- 1\n---\n\
                items: &b [1]\ncopy: *b\n---\n{items: [1], items: 2}\n---\n{items: 1, items: [2]}\n---\n{}";
    let documents: Vec<Value> = as_json(text).map(|json| serde_json::from_str(&json.unwrap()).unwrap()).collect();
    assert_eq!((documents.len(), documents), (7, read_all(text).unwrap()));
    assert_eq!(as_json("items:\n- a\n- b: c: d").next().unwrap().unwrap_err().line, 3);
}

#[test]
fn an_error_has_a_position() {
    let error = read("a: 1\nb: .inf").unwrap_err();
    assert_eq!((error.line, error.column, error.beyond_limit), (2, 4, false));
    for bad in ["a: [1", "a: b: c", "a: *nothing", "&a [*a]", "? [1]\n: 2", "~: 1", "<<: 1", "!!int x"] {
        assert!(!read(bad).unwrap_err().beyond_limit, "{bad}");
    }
}

#[test]
fn nesting_and_alias_expansion_are_limited() {
    let levels =
        |each: &dyn Fn(usize) -> String| (1..200).fold("a0: &a0 [x]\n".to_owned(), |text, at| text + &each(at));
    let doubling = levels(&|at| format!("a{at}: &a{at} [*a{0}, *a{0}]\n", at - 1));
    let deepening = levels(&|at| format!("a{at}: &a{at} [*a{}]\n", at - 1));
    for text in [doubling, deepening, "[".repeat(100_000), "- ".repeat(100_000)] {
        assert!(read(&text).unwrap_err().beyond_limit);
    }
    assert!(read(&format!("a: &a {{b: c}}\nlist: [{}]", "*a, ".repeat(10_000))).is_ok());
}

#[test]
fn documents_are_laid_out_as_go_does() {
    let value = json!({
        "a10": [[1, 2.5], {"b": {}, "c": []}], "a2": "yes", "_": "{{x}}", "date": "2024-01-02", "big": 1e21,
        "lines": "one\n\ntwo\n", "tab": "a\tb", "long": format!("{} end", "x".repeat(80)),
    });
    let expected = format!(
        "_: '{{{{x}}}}'\na2: \"yes\"\na10:\n- - 1\n  - 2.5\n- b: {{}}\n  c: []\nbig: 1e+21\ndate: \"2024-01-02\"\n\
         lines: |\n  one\n\n  two\nlong: {}\n  end\ntab: \"a\\tb\"\n",
        "x".repeat(80)
    );
    assert_eq!(write(&value), expected);
}

fn random_text(random: &mut fastrand::Rng) -> String {
    let pieces: Vec<_> = " | |\n|a|word|some-longer-word|0|1|:|#|-|'|\"|\\|é|\t|.|no|?|😀".split('|').collect();
    let most = if random.bool() { 3 } else { 60 };
    (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

fn random_value(random: &mut fastrand::Rng, depth: u8) -> Value {
    match random.u8(..if depth == 0 { 4 } else { 7 }) {
        0 => random.i64(..).into(),
        1..4 => random_text(random).into(),
        4 => (0..random.u8(..4)).map(|_| random_value(random, depth - 1)).collect(),
        _ => (0..random.u8(..4)).map(|_| (random_text(random), random_value(random, depth - 1))).collect(),
    }
}

#[test]
fn whatever_is_written_reads_back() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let value = json!({"root": random_value(&mut random, 3)});
        let text = write(&value);
        assert_eq!(read(&text), Ok(value), "{text}");
    }
}
