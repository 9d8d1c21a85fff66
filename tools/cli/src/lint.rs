//! `cuecast lint`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use cuecast_lint::{Format, Options};

use crate::{Outcome, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// A project's folder or one of its files, a bank, or a trace
    #[arg(default_value = ".")]
    path: PathBuf,
    /// How to write the result
    #[arg(long, value_enum, default_value_t = Output::Text)]
    format: Output,
    /// The config file [default: the nearest cuecast-lint.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Let the findings in this baseline pass
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Save today's findings as a baseline, or print it if FILE is -
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "format"])]
    write_baseline: Option<PathBuf>,
    /// Say what a rule finds, and how to put it right
    #[arg(long, value_name = "RULE", exclusive = true)]
    explain: Option<String>,
    /// List the rules
    #[arg(long, exclusive = true)]
    rules: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Output {
    /// Compiler-style messages
    Text,
    /// Every finding, play site and unread file
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// The full audit: every play site, and a checklist
    Markdown,
}

pub fn run(arguments: Arguments) -> Outcome {
    if let Some(name) = &arguments.explain {
        let rule = cuecast_lint::rule(name)?;
        let (name, severity) = (rule.name, rule.severity.name());
        print(&format!(
            "# {name} ({severity})\n\n{}\n\n{}\n",
            rule.summary,
            rule.explanation.trim()
        ));
    } else if arguments.rules {
        let width = cuecast_lint::rules().map(|rule| rule.name.len()).max().unwrap_or(0);
        for rule in cuecast_lint::rules() {
            print(&format!("{:width$}  {:7}  {}\n", rule.name, rule.severity.name(), rule.summary));
        }
    } else {
        return audit(arguments);
    }
    Ok(ExitCode::SUCCESS)
}

fn audit(arguments: Arguments) -> Outcome {
    let Arguments { path, format: output, config, baseline, write_baseline, .. } = arguments;
    let report = cuecast_lint::lint(&path, &Options { config, baseline })?;
    let color = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    let format = match output {
        Output::Text => Format::Text { color },
        Output::Json => Format::Json,
        Output::Sarif => Format::Sarif,
        Output::Github => Format::Github,
        Output::Markdown => Format::Markdown,
    };
    let here = Path::new(".");
    // Nobody reads these outputs, and a wrong path must not look like a clean project.
    if report.is_empty()
        && (write_baseline.is_some() || [Output::Json, Output::Sarif].contains(&output))
    {
        eprint!("{}", report.render(Format::Text { color: false }, here));
    }
    match write_baseline {
        Some(file) if file.as_os_str() == "-" => deliver(&report.baseline())?,
        Some(file) => {
            report.write_baseline(&file)?;
            print(&format!("Wrote the baseline {}\n", file.display()));
        }
        None => {
            deliver(&report.render(format, here))?;
            return Ok(if report.passes() { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Prints what may be going into a file, where a full disk must not pass unnoticed.
fn deliver(text: &str) -> Result<(), String> {
    let mut stdout = anstream::stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("the output cannot be written: {error}"))
        }
        _ => Ok(()),
    }
}
