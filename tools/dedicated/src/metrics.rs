//! The totals, in Prometheus's text format.

use cuecast::Reason;

use crate::{Totals, logs};

/// Writes every metric. Their names end in `_total` if they only rise.
pub(crate) fn render(totals: &Totals) -> String {
    let Totals { audio, socket, authority, .. } = totals;
    let counts: [(&str, &str, u64); _] = [
        ("clients", "Players connected", totals.clients as u64),
        ("joins_total", "Connections made, reconnections included", totals.joins),
        ("joins_refused_total", "Requests to join that were refused", socket.refused),
        ("joins_with_other_bank_total", "Players whose bank differed", totals.other_banks),
        ("sounds_sent_total", "Sounds sent, once for each player", audio.sent),
        ("sounds_merged_total", "Calls that were a sound already known", audio.merged),
        ("datagrams_received_total", "UDP datagrams read", socket.datagrams_received),
        ("datagrams_sent_total", "UDP datagrams sent", socket.datagrams_sent),
        ("received_bytes_total", "UDP payload read", socket.bytes_received),
        ("sent_bytes_total", "UDP payload sent", socket.bytes_sent),
        ("datagrams_junk_total", "Datagrams dropped as malformed or stray", totals.junk_dropped()),
        ("datagrams_throttled_total", "Datagrams dropped over a rate limit", socket.throttled),
        ("socket_errors_total", "UDP reads and writes that failed", socket.socket_errors),
        ("authority_attached", "1 while an authority is attached", authority.is_attached.into()),
        ("authority_attachments_total", "Times an authority attached", authority.attachments),
        ("authority_losses_total", "Times an authority was lost", authority.losses),
        ("authority_turned_away_total", "Attempts to attach that failed", authority.turned_away),
        ("authority_commands_total", "Commands read", authority.commands),
        ("authority_refusals_total", "Commands that did nothing", authority.refused_commands),
        ("authority_refusals_unsent_total", "Refusals left unsaid", authority.unreported_refusals),
        ("log_lines_dropped_total", "Log lines left out", logs::dropped()),
        ("ticks_total", "Turns of the server's loop", totals.ticks),
    ];
    let mut text = String::new();
    for (name, help, count) in counts {
        text += &format!("{}cuecast_{name} {count}\n", heading(name, help));
    }
    text += &heading("tick_seconds_total", "Time spent in those turns");
    text += &format!("cuecast_tick_seconds_total {}\n", totals.busy.as_secs_f64());
    text += &heading("withheld_total", "Calls refused and sounds not sent, by reason");
    for (reason, count) in audio.reasons() {
        text += &format!("cuecast_withheld_total{{reason=\"{}\"}} {count}\n", code(reason));
    }
    text
}

/// A reason's name in a trace, a metric or a refusal.
pub(crate) fn code(reason: Reason) -> String {
    let name = serde_json::to_value(reason).unwrap_or_default();
    name.as_str().unwrap_or_default().to_owned()
}

fn heading(name: &str, help: &str) -> String {
    let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
    format!("# HELP cuecast_{name} {help}.\n# TYPE cuecast_{name} {kind}\n")
}
