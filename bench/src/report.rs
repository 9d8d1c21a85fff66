//! Results, as a table and as JSON.

use std::collections::BTreeMap;

use serde_json::{Value, json};

/// One workload's costs. Lower is better.
pub struct Row {
    pub workload: String,
    pub unit: &'static str,
    pub ours: f64,
    pub peers: BTreeMap<&'static str, f64>,
}

impl Row {
    /// One with a single peer, or none.
    pub fn new(
        workload: &str,
        unit: &'static str,
        ours: f64,
        peer: Option<(&'static str, f64)>,
    ) -> Self {
        Self { workload: workload.into(), unit, ours, peers: peer.into_iter().collect() }
    }
}

pub fn print_table(rows: &[Row]) {
    println!("{:<22} {:>8} {:>8} {:>8}  peer and unit", "workload", "ours", "peer", "speed-up");
    for Row { workload, unit, ours, peers } in rows {
        if peers.is_empty() {
            println!("{workload:<22} {ours:>8.3} {:>8} {:>8}  {unit}", "", "");
        }
        for (peer, cost) in peers {
            println!(
                "{workload:<22} {ours:>8.3} {cost:>8.3} {:>7.1}x  {peer}, {unit}",
                cost / ours
            );
        }
    }
}

pub fn to_json(rows: &[Row]) -> Value {
    let row = |row: &Row| {
        json!({
            "workload": row.workload,
            "unit": row.unit,
            "ours": row.ours,
            "peers": row.peers,
        })
    };
    json!({ "rows": rows.iter().map(row).collect::<Vec<_>>() })
}
