//! Runs the commands that the README and `docs/` show: each page in one shell, in a copy of the checkout.
//! The README needs the wheel, so the test of that runs it.
//!
//! - An indented block, or one fenced as `sh`, holds commands. A line that ends in `\` goes on in the next.
//! - In a `console` block commands start with `$ `, and the other lines are their whole output. There `...` stands for
//!   any text, and runs of white space are all alike.
//! - A command has to succeed, unless the next one is `echo $?`.
//! - Any other fenced block is no command. If its first line is a comment with a file name, it is saved as that file.

use crate::sandbox::{GANGWAY, Sandbox, checkout};
use std::fs;

/// The commands that are not run, by how they start, and why.
const EXEMPT: &[(&str, &str)] = &[
    ("tools/test", "It would run this test."),
    ("cargo install", "It would build everything again. The command that was built for this test is in PATH."),
    ("pip install .", "The test of the wheel builds it once, and installs it in several ways."),
    ("pip install git+", "The same."),
    ("pip uninstall", "The same."),
    ("tools/wheel", "It would build everything again, with a compiler from conda-forge."),
    ("conformance/runtime SUITE", "It needs the HSA Foundation's suite, built."),
    ("conformance/language HC", "It needs the HSA Foundation's language suite, built."),
    ("env GANGWAY_VECTORIZE=0 conformance/language HC", "The same."),
    ("conformance/opencl CTS", "It needs Khronos's suite, built."),
    ("tools/fuzz/run", "It runs for minutes. The fuzz package's test runs each target on its seeds."),
    ("env GANGWAY_TEST_", "These are longer runs of tests that run anyway."),
    ("tools/yardstick/run", "It needs Intel's runtime, and an idle machine."),
    ("pip install dpnp", "It downloads Intel's SYCL runtime, which has several gigabytes."),
    ("gangway exec -- python squares.py", "It needs that runtime."),
];

/// `target/release` is the build that this test belongs to, so building it is done already.
const CARGO: &str = r#"case "$*" in "build --release"*) ;; *) echo "no cargo $*"; exit 1 ;; esac"#;

struct Step {
    command: String,
    expected: Option<String>,
}

fn steps(page: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut lines = page.lines().peekable();
    let mut may_be_code = true;
    while let Some(line) = lines.next() {
        if let Some(language) = line.trim_start().strip_prefix("```") {
            let indent = line.len() - line.trim_start().len();
            let block = lines.by_ref().take_while(|line| line.trim() != "```");
            let block: Vec<_> = block.map(|line| line.get(indent..).unwrap_or_default()).collect();
            match language {
                "sh" | "bash" | "shell" => add_commands(&block, "", &mut steps),
                "console" => add_commands(&block, "$ ", &mut steps),
                _ => steps.extend(save(&block)),
            }
        } else if may_be_code && line.starts_with("    ") {
            let block = [line].into_iter().chain(std::iter::from_fn(|| lines.next_if(|line| line.starts_with("    "))));
            add_commands(&Vec::from_iter(block.map(|line| &line[4..])), "", &mut steps);
        }
        may_be_code = line.is_empty();
    }
    steps
}

fn add_commands(block: &[&str], prompt: &str, steps: &mut Vec<Step>) {
    for line in block.join("\n").replace("\\\n", "").lines() {
        match line.strip_prefix(prompt) {
            Some(command) => {
                steps.push(Step { command: command.into(), expected: (!prompt.is_empty()).then(String::new) })
            }
            None => {
                *steps.last_mut().and_then(|step| step.expected.as_mut()).expect("output follows a command") +=
                    &format!("{line}\n")
            }
        }
    }
}

fn save(block: &[&str]) -> Option<Step> {
    let name = ["// ", "# "].iter().find_map(|comment| block.first()?.strip_prefix(comment))?;
    let command = format!("cat > {name} <<'END_OF_FILE'\n{}\nEND_OF_FILE", block.join("\n"));
    (name.contains('.') && !name.contains(' ')).then_some(Step { command, expected: None })
}

fn matches(pattern: &str, text: &str) -> bool {
    let [pattern, text] = [pattern, text].map(|text| Vec::from_iter(text.split_whitespace()).join(" "));
    let parts: Vec<_> = pattern.split("...").map(str::trim).collect();
    let [first, middle @ .., last] = &parts[..] else { return pattern == text };
    let rest = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    rest.and_then(|rest| middle.iter().try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

/// Returns what went wrong.
fn run(sandbox: &Sandbox, steps: &[Step]) -> Vec<String> {
    let mut script = String::from("mkdir ../said; SAID=$PWD/../said; export DPKG_DEB_COMPRESSOR_TYPE=none\n");
    for (index, Step { command, .. }) in steps.iter().enumerate() {
        script += &format!("{{\n{command}\n}} > $SAID/{index} 2>&1; STATUS=$?; echo $STATUS; (exit $STATUS)\n");
    }
    let outcome = sandbox.shell(&script);
    assert_eq!(outcome.out.lines().count(), steps.len(), "{script}{}", outcome.errors);
    let problems = steps.iter().zip(outcome.out.lines()).enumerate().filter_map(|(index, (step, status))| {
        let said = String::from_utf8_lossy(&sandbox.read(&format!("../said/{index}"))).into_owned();
        let may_fail = steps.get(index + 1).is_some_and(|next| next.command == "echo $?");
        let is_right = (status == "0" || may_fail) && step.expected.as_ref().is_none_or(|it| matches(it, &said));
        (!is_right).then(|| format!("$ {}\nended with {status}, and printed:\n{said}", step.command))
    });
    problems.collect()
}

pub fn copy_of_checkout() -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.program("cargo", CARGO);
    for entry in fs::read_dir(checkout()).unwrap().map(Result::unwrap) {
        if !["target", ".git"].contains(&entry.file_name().to_str().unwrap()) {
            let status = std::process::Command::new("cp").arg("-r").arg(entry.path()).arg(sandbox.path("")).status();
            assert!(status.unwrap().success());
        }
    }
    // `cargo test` leaves the driver in `deps`, where `cargo build` would bring it out.
    let built = std::path::Path::new(GANGWAY).parent().unwrap();
    let release = sandbox.path("target/release");
    fs::create_dir_all(&release).unwrap();
    for file in ["gangway", "libhsa-runtime64.so", "libhsa-runtime64.so.1", "deps/libgangway_opencl.so"] {
        std::os::unix::fs::symlink(built.join(file), release.join(file.trim_start_matches("deps/"))).unwrap();
    }
    sandbox
}

fn is_run(step: &Step) -> bool {
    !step.command.is_empty() && !EXEMPT.iter().any(|(start, _)| step.command.starts_with(start))
}

/// Runs a page of the checkout that needs a sandbox of its own, after a command that prepares the shell.
pub fn check_page(sandbox: &Sandbox, page: &str, preparation: &str) {
    let mut steps = steps(&fs::read_to_string(checkout().join(page)).unwrap());
    assert!(steps.iter().any(|step| step.expected.is_some()), "{page} shows no output");
    steps.insert(0, Step { command: preparation.into(), expected: None });
    steps.retain(is_run);
    let problems = run(sandbox, &steps);
    assert!(problems.is_empty(), "{page}:\n{}", problems.join("\n"));
}

#[test]
fn the_commands_in_the_documents_work() {
    let pages = fs::read_dir(checkout().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let readme = checkout().join("README.md");
    let pages = pages.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([readme.clone()]);
    let mut unused = EXEMPT.to_vec();
    let mut problems = Vec::new();
    let mut has_package = false;
    for page in pages {
        let mut steps = steps(&fs::read_to_string(&page).unwrap());
        unused.retain(|(start, _)| !steps.iter().any(|step| step.command.starts_with(start)));
        if page == readme {
            continue;
        }
        steps.retain(is_run);
        let sandbox = copy_of_checkout();
        let found = run(&sandbox, &steps);
        if found.is_empty() && steps.iter().any(|step| step.command == "tools/deb") {
            crate::install::check_package(&sandbox);
            has_package = true;
        }
        problems.extend(found.iter().map(|problem| format!("{}:\n{problem}", page.display())));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
    assert!(unused.is_empty(), "no page shows these: {unused:?}");
    assert!(has_package, "no page builds the package");
}

#[test]
fn a_page_that_is_wrong_is_noticed() {
    let page =
        "    false\n\n```console\n$ echo one two\none ... three\n$ echo a b c\na ... c\n$ false\n$ echo $?\n1\n```\n";
    let problems = run(&Sandbox::empty(), &steps(page));
    assert_eq!(Vec::from_iter(problems.iter().filter_map(|it| it.lines().next())), ["$ false", "$ echo one two"]);
}
