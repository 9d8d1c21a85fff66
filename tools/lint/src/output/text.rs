//! Compiler-style messages.

use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};

use super::{Base, printable, summary};
use crate::findings::Severity;
use crate::report::{Excerpt, Finding, Location, Report};

/// How many related places, unread files of one cause, and causes are shown. JSON has them all.
const MAX_RELATED: usize = 8;
const MAX_UNREAD: usize = 3;
const MAX_CAUSES: usize = 10;
/// Wider than any excerpt, so that the renderer cuts none.
const WIDTH: usize = 2000;

pub(super) fn render(report: &Report, base: &Base, color: bool) -> String {
    let renderer = if color { Renderer::styled() } else { Renderer::plain() }.term_width(WIDTH);
    let mut blocks: Vec<String> =
        report.active().map(|finding| describe(finding, base, &renderer)).collect();
    let groups = summary::unread_groups(report);
    for group in groups.iter().take(MAX_CAUSES) {
        let shown = group.files.iter().take(MAX_UNREAD);
        let paths =
            shown.map(|file| Origin::path(owned(&(base.path(&file.path) + &group.detail(file)))));
        let block = Level::WARNING
            .primary_title(owned(&group.title()))
            .elements(paths)
            .elements(more(group.files.len(), MAX_UNREAD))
            .element(Level::HELP.message(group.fix()));
        blocks.push(renderer.render(&[block]));
    }
    let others: usize = groups.iter().skip(MAX_CAUSES).map(|group| group.files.len()).sum();
    if others > 0 {
        let others = summary::plural(others, "more file");
        blocks.push(format!("{others} unread for other reasons, which `--format json` lists."));
    }
    let mut ending: Vec<String> = summary::sentences(report).iter().map(|s| owned(s)).collect();
    if let Some(gravest) = report.active().min_by_key(|found| std::cmp::Reverse(found.severity)) {
        ending.push(format!("For more on a rule: cuecast lint --explain {}", gravest.rule.name));
    }
    blocks.push(ending.join("\n"));
    blocks.join("\n\n") + "\n"
}

fn describe(finding: &Finding, base: &Base, renderer: &Renderer) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = level.primary_title(owned(&finding.message)).id(finding.rule.name);
    let mut groups =
        vec![title.element(show(&finding.at, &finding.excerpt, base, AnnotationKind::Primary))];
    for related in finding.related.iter().take(MAX_RELATED) {
        let title = Level::NOTE.secondary_title(owned(&related.message));
        groups.push(title.element(show(
            &related.at,
            &related.excerpt,
            base,
            AnnotationKind::Context,
        )));
    }
    let fix = Some(&finding.fix).filter(|fix| !fix.is_empty());
    let last = groups.pop().map(|last| {
        last.elements(more(finding.related.len(), MAX_RELATED))
            .elements(fix.map(|fix| Level::HELP.with_name("fix").message(owned(fix))))
    });
    groups.extend(last);
    renderer.render(&groups)
}

fn show(
    at: &Location,
    excerpt: &Option<Excerpt>,
    base: &Base,
    kind: AnnotationKind,
) -> Element<'static> {
    let Some(excerpt) = excerpt else { return Origin::path(owned(&base.location(at))).into() };
    let code = owned(&excerpt.code);
    let whole = kind.span(0..code.len()).label(at.node.as_deref().map(owned));
    let snippet = Snippet::source(code).line_start(at.line as usize);
    snippet.path(owned(&base.path(&at.path))).annotation(whole).into()
}

fn more(count: usize, shown: usize) -> Option<Element<'static>> {
    let message = |rest| format!("and {rest} more, which `--format json` lists");
    (count > shown).then(|| Level::NOTE.message(message(count - shown)).into())
}

fn owned(text: &str) -> String {
    printable(text).into_owned()
}
