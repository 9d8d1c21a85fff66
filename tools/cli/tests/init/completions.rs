//! `cuecast completions`.

use crate::{repository, run};

#[test]
fn each_shell_gets_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = run(&repository(), &["completions", shell], 0);
        assert!(script.contains("simulate") && script.contains("write-baseline"), "{shell}");
    }
    assert!(run(&repository(), &["completions", "dos"], 2).contains("bash"));
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_commands_options_and_words() {
    const SCRIPT: &str = r#"source <("$0" completions bash)
        COMP_WORDS=(cuecast "$@") COMP_CWORD=$#
        _cuecast cuecast "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo -n "${COMPREPLY[*]}""#;
    for (typed, offered) in [
        ("sim", "simulate"),
        ("init --so", "--sounds"),
        ("lint --format sa", "sarif"),
        ("schema ba", "bank"),
    ] {
        let mut bash = std::process::Command::new("bash");
        let output =
            bash.args(["-c", SCRIPT, crate::CUECAST]).args(typed.split(' ')).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), offered, "{typed}: {output:?}");
    }
}
