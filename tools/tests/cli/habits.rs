//! What all commands have in common.

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn every_command_has_help_with_examples() {
    let sandbox = Sandbox::empty();
    let help = sandbox.ok("gangway --help");
    let commands =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    let commands: Vec<_> = commands.filter(|name| *name != "help").collect();
    assert!(commands.len() >= 10, "{help}");
    for name in commands {
        let help = sandbox.ok(&format!("gangway {name} --help"));
        assert_has(help.split_once("Examples:").unwrap_or_default().1, &format!("gangway {name}"));
    }
    sandbox.refused("gangway isntall", 2, "'install'");
}

#[test]
fn bash_completes_commands_and_values() {
    let sandbox = Sandbox::empty();
    let complete = |words: &str, index| {
        sandbox.ok(&format!(
            "source <(gangway completions bash); COMP_WORDS=({words}); COMP_CWORD={index}
            _gangway gangway ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[@]}}"
        ))
    };
    assert_eq!(complete("gangway ex", 1), "exec explain\n");
    assert_eq!(complete("gangway compile --target av", 3), "avx512 avx2\n");
    assert_has(&sandbox.ok("gangway completions zsh"), "#compdef gangway");
}

#[test]
fn colour_and_progress_are_only_for_a_terminal() {
    let sandbox = Sandbox::new();
    let on_terminal = |line: &str| sandbox.shell(&format!("TERM=xterm script -qec '{line}' /dev/null")).out;
    assert_has(&on_terminal("gangway explain lookup.hsail"), "\x1b[33mgather");
    assert_has(&on_terminal("gangway explain missing.hsail"), "\x1b[31merror:");
    for line in ["NO_COLOR=1 gangway explain lookup.hsail", "gangway explain lookup.hsail 2>&1 | cat"] {
        let text = on_terminal(line);
        assert!(text.contains("gather") && !text.contains("\x1b[33m"), "{text:?}");
    }

    sandbox.program("slow-cc", "sleep 1; exit 1");
    assert_has(&on_terminal("GANGWAY_CC=slow-cc gangway compile lookup.hsail"), "Compiling (");
    let message = sandbox.refused("TERM=xterm GANGWAY_CC=slow-cc gangway compile lookup.hsail", 1, "slow-cc");
    assert!(!message.contains(['\x1b', '\r']), "{message:?}");
}

#[test]
fn a_reader_may_stop_early_but_a_full_disk_is_an_error() {
    let sandbox = Sandbox::new();
    let run = "gangway run vector_add.hsail --grid 100000 zeros:f32 range:f32 range:f32 -p sum --json";
    assert_eq!(sandbox.ok(&format!("{run} | head -c 1")), "{");
    sandbox.refused("gangway cache > /dev/full", 1, "cannot write to standard output");
}

#[test]
fn all_switches_are_spelled_alike() {
    let sandbox = Sandbox::new();
    let run = "gangway run lookup.hsail --grid 2 zeros:f32:1 zeros:f32 zeros:u32 1";
    let names = ["CHECK", "DEBUG", "LOG", "VARIANTS", "VECTORIZE"].map(|name| format!("GANGWAY_{name}"));
    for name in &names {
        sandbox.refused(&format!("{name}=maybe {run}"), 1, &format!("{name} is \"maybe\", not "));
    }
    let all = |word| String::from_iter(names.iter().map(|name| format!("{name}={word} ")));
    for word in ["", "0", "off", "False"] {
        sandbox.ok(&format!("{} GANGWAY_TRACE={word} {run} && test ! -e '{word}'", all(word)));
    }
    let errors = sandbox.shell(&format!("{} {run}", all("TRUE"))).errors;
    assert!(errors.contains("gangway: info: ") && errors.contains("past the end of a buffer"), "{errors}");
    assert_has(&sandbox.ok("GANGWAY_VECTORIZE=no gangway explain lookup.hsail"), "scalar");
}

#[test]
fn a_result_on_standard_output_is_not_mixed_with_the_report() {
    let sandbox = Sandbox::new();
    for command in ["compile lookup.hsail -o ", "run lookup.hsail --grid 4 zeros:f32 range:f32 range:u32 1 -o out="] {
        sandbox.ok(&format!("gangway {command}file && gangway {command}/dev/stdout 2> report | cmp - file"));
        assert_has(&sandbox.ok("cat report"), "Wrote ");
        sandbox.ok(&format!("gangway {command}- 2> report | cmp - file"));
        sandbox.ok(&format!("{{ echo start; gangway {command}/dev/stdout 2> report; echo end; }} > joined"));
        sandbox.ok(&format!("gangway {command}/dev/fd/3 3>> joined && gangway {command}/dev/null > /dev/null"));
        let file = sandbox.read("file");
        assert!(sandbox.read("joined") == [b"start\n", &file[..], b"end\n", &file].concat(), "{command}");
    }
}
