//! What a bank must refuse, and where it points.

use super::*;

#[test]
fn each_mistake_is_an_error_on_its_own_line() {
    let cue =
        |graph: &str| format!("signal.rpm = {{}}\n[cue.it]\nkind = 'global'\ngraph = {graph}");
    let nested = |depth| format!("{}'500'{}", "{ sound = ".repeat(depth), " }".repeat(depth));
    let doubling: String = (1..30)
        .map(|it| {
            format!("p{it}.graph.cycle = [{{ patch = 'p{0}' }}, {{ patch = 'p{0}' }}], ", it - 1)
        })
        .collect();
    let uses =
        |patches: &str| format!("cue.it = {{ kind = 'global', graph.patch = 'a' }}\n{patches}");
    let mistakes = [
        (
            cue("{ sound = '500', pitch_by = { signal = 'rmp', points = [[0, 1]] } }"),
            "did you mean `rpm`?",
        ),
        (cue("{ patch = 'gunshoot' }"), "did you mean `gunshot`?"),
        (
            cue("{ patch = 'gunshot', with = { near = '500', farr = '500' } }"),
            "did you mean `far`?",
        ),
        (cue("{ patch = 'gunshot', with.near = '500' }"), "needs `far`"),
        (
            cue("{ patch = 'gunshot', with = { near = '500', far = '500', to = 5 } }"),
            "rising order",
        ),
        (uses("patch.a = { parameters = [], graph = '$sound' }"), "unknown parameter `sound`"),
        (uses("patch = { a.graph.patch = 'b', b.graph.patch = 'a' }"), "uses itself"),
        (
            uses(&format!("patch = {{ {}p0.graph = '500', a.graph.patch = 'p14' }}", doubling)),
            "too",
        ),
        (cue(&nested(40)), "too deep"),
        (cue("{ repeat = '500x5', every = 0.01, times = 999 }"), "over 64 sounds at once"),
        (cue("{ repeat = [], times = 99 }"), "under 0.01 s"),
        (cue("{ noise = 'pink' }"), "loop"),
        (cue("{ layers = ['500'], sequence = ['500'] }"), "cannot go with"),
        (cue("{ sound = '500', delay = '1 bar' }"), "`tempo`"),
        (cue("{ switch = 'rpm', cases = { 0.5 = '500' } }"), "needs quotes"),
        ("signal.speed = {}".into(), "built-in"),
        (
            "signal.rpm = {}\ntrigger.it = { signal = 'rpm', above = 1, play = 'none' }".into(),
            "unknown cue `none`",
        ),
    ];
    for (text, message) in mistakes {
        let error = read(&text).expect_err(&text);
        assert!(error.to_string().contains(message), "{error}");
        assert_eq!(error.line(), Some(2 + text.lines().count()), "{error}");
    }
}
