//! The reference pages say what the binary does.

use std::fmt::Write;
use std::fs;

use passloom_tests::{Sandbox, Trial, project_path, trials};
use serde_json::Value;

use crate::common::{passloom, sandbox_with};

pub fn trials() -> Vec<Trial> {
    trials![
        the_pipeline_examples_are_sound,
        the_pass_reference_is_current,
        every_command_and_option_is_documented
    ]
}

fn page(name: &str) -> String {
    fs::read_to_string(project_path("docs").join(name)).unwrap_or_default()
}

/// Each TOML example opens with a comment that names its file. The page's `tag` is the fixture.
fn the_pipeline_examples_are_sound() {
    let sandbox = sandbox_with(&["tag_one", "tag_two"]);
    sandbox.install(passloom_tests::fixture("tag_two"), "tag/target/release");
    fs::rename(
        sandbox.path("tag/target/release/libtag_two.so"),
        sandbox.path("tag/target/release/libtag.so"),
    )
    .unwrap();
    let text = page("pipelines.md");
    let blocks = |opening: &'static str| {
        text.split(opening)
            .skip(1)
            .map(|rest| rest.split_once("```").unwrap().0)
    };
    for example in blocks("```toml\n") {
        let name = example
            .lines()
            .next()
            .and_then(|line| line.strip_prefix("# "))
            .expect(example);
        sandbox.write(name, example);
        passloom(&sandbox, "pipeline check").arg(name).succeeds();
    }
    let commands: Vec<_> = blocks("```sh\n").flat_map(str::lines).collect();
    assert!(commands.len() > 3);
    for command in commands {
        let script = format!("passloom() {{ \"$0\" \"$@\"; }}; {command}");
        sandbox
            .program("sh".as_ref())
            .args(["-c", &script])
            .arg(passloom_tests::binary())
            .succeeds();
    }
}

fn the_pass_reference_is_current() {
    let sandbox = Sandbox::new();
    let listing = passloom(&sandbox, "plugins list --json").succeeds().json();
    let mut expected = String::from(
        "# The standard passes\n\n\
         This page is generated from the plugins: `PASSLOOM_BLESS=1 cargo test -p passloom-tests references`\n\
         writes it. `passloom plugins info NAME` shows the same for any plugin, and\n\
         [pipelines.md](pipelines.md) says how to set options.\n",
    );
    for name in items(&listing["plugins"]).map(|plugin| text(&plugin["name"])) {
        if project_path("plugins")
            .join(name)
            .join("Cargo.toml")
            .is_file()
        {
            describe_plugin(
                &passloom(&sandbox, "plugins info --json")
                    .arg(name)
                    .succeeds()
                    .json(),
                &mut expected,
            )
            .unwrap();
        }
    }
    if std::env::var_os("PASSLOOM_BLESS").is_some() {
        fs::write(project_path("docs/passes.md"), &expected).unwrap();
    }
    assert!(
        page("passes.md") == expected,
        "docs/passes.md is out of date; run this test with PASSLOOM_BLESS=1"
    );
}

fn describe_plugin(plugin: &Value, page: &mut String) -> std::fmt::Result {
    writeln!(
        page,
        "\n## Plugin `{}` {}",
        text(&plugin["name"]),
        text(&plugin["version"])
    )?;
    for pass in items(&plugin["passes"]) {
        writeln!(
            page,
            "\n### `{}` ({})\n\n{}",
            text(&pass["name"]),
            text(&pass["kind"]),
            text(&pass["description"])
        )?;
        if items(&pass["options"]).next().is_some() {
            writeln!(
                page,
                "\n| Option | Values | Default | Meaning |\n|---|---|---|---|"
            )?;
        }
        for option in items(&pass["options"]) {
            let default = if option["default"].is_null() {
                "none".into()
            } else {
                format!("`{}`", option["default"])
            };
            let meaning = text(&option["description"]).replace('|', "\\|");
            writeln!(
                page,
                "| `{}` | {} | {default} | {meaning} |",
                text(&option["name"]),
                text(&option["values"])
            )?;
        }
    }
    Ok(())
}

fn every_command_and_option_is_documented() {
    let sandbox = Sandbox::new();
    let pages = project_path("docs")
        .read_dir()
        .unwrap()
        .filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok());
    let manual: String = pages.collect();
    let mut pending = vec![String::new()];
    while let Some(command) = pending.pop() {
        assert!(
            manual.contains(&format!("passloom{command}")),
            "`passloom{command}` is not in docs/"
        );
        let help = passloom(&sandbox, &format!("help{command}"))
            .succeeds()
            .text();
        let listed = help
            .split_once("Commands:\n")
            .map_or("", |(_, rest)| rest)
            .lines()
            .take_while(|line| !line.is_empty());
        let names = listed
            .filter_map(|line| line.split_whitespace().next())
            .filter(|&name| name != "help");
        pending.extend(names.map(|name| format!("{command} {name}")));
        let options = help
            .lines()
            .filter(|line| line.trim_start().starts_with('-'));
        for option in options.filter_map(|line| {
            line.split([' ', '.', '[', '`'])
                .find(|word| word.starts_with("--"))
        }) {
            assert!(
                manual.contains(option),
                "`{option}` of `passloom{command}` is not in docs/"
            );
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().expect("it is a list").iter()
}

fn text(value: &Value) -> &str {
    value.as_str().expect("it is a string")
}
