//! Puts every machine's trace on one clock, on which the first server starts at 0.
//!
//! Each end of a connection notes what the server would stamp on a datagram. A client's shift is
//! taken anew from each such note, so drift does not build up.

use cuecast_shared::PlayerId;
use cuecast_shared::trace::Fact;
use cuecast_shared::wire::STAMP_PERIOD_S;
use rustc_hash::FxHashMap;

use crate::machine::Machine;

type Connection = (PlayerId, u16);
/// A machine's own time, and the server's stamp then.
type Sighting = (f64, f64);

/// From each of a machine's times, what to add to it.
#[derive(Clone, Default)]
struct Shifts(Vec<(f64, f64)>);

impl Shifts {
    fn apply(&self, time_s: f64) -> f64 {
        let index = self.0.partition_point(|&(from_s, _)| from_s <= time_s).saturating_sub(1);
        time_s + self.0.get(index).map_or(0.0, |&(_, shift_s)| shift_s)
    }
}

pub fn align(machines: &mut [Machine], warnings: &mut Vec<String>) {
    if machines.iter().all(|machine| machine.is_simulated) {
        return;
    }
    let sightings: Vec<_> = machines.iter().map(sightings).collect();
    let mut shifts = vec![Shifts::default(); machines.len()];
    let (servers, clients): (Vec<usize>, Vec<usize>) =
        (0..machines.len()).partition(|&index| machines[index].serves);
    let mut waiting = servers;
    while !waiting.is_empty() {
        // A server that was restarted is placed by a client that knew the one before it.
        let placed = waiting.iter().enumerate().find_map(|(place, &server)| {
            let mut known = clients.iter().filter(|&&client| !shifts[client].0.is_empty());
            let shift_s = known.find_map(|&client| {
                let (own_s, server_s) = meetings(&sightings[client], &sightings[server]).next()?;
                Some(shifts[client].apply(own_s) - server_s)
            });
            Some((place, shift_s?))
        });
        let server = waiting.remove(placed.map_or(0, |(place, _)| place));
        let shift_s = placed.map(|(_, shift_s)| shift_s);
        let shift_s = shift_s.unwrap_or_else(|| start_alone(machines, server, &shifts, warnings));
        shifts[server] = Shifts(vec![(0.0, shift_s)]);
        for &client in &clients {
            let met = meetings(&sightings[client], &sightings[server]);
            shifts[client].0.extend(met.map(|(own_s, at_s)| (own_s, at_s + shift_s - own_s)));
            shifts[client].0.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
    }
    for client in clients {
        if shifts[client].0.is_empty() {
            shifts[client] = Shifts(vec![(0.0, start_alone(machines, client, &shifts, warnings))]);
        }
    }

    // The server that was placed first may not be the one that ran first.
    let starts = machines.iter().zip(&shifts).filter(|(machine, _)| machine.serves);
    let starts = starts.map(|(machine, shifts)| shifts.apply(start_s(machine)));
    let zero_s = starts.reduce(f64::min).unwrap_or_default();
    for (machine, shifts) in machines.iter_mut().zip(&shifts) {
        let convert = |time_s: f64| shifts.apply(time_s) - zero_s;
        machine.records.iter_mut().for_each(|record| record.retime(convert));
        machine.notes.iter_mut().for_each(|note| note.time_s = convert(note.time_s));
    }
}

/// The shift that starts a machine at 0, which is only a guess once another has been placed.
fn start_alone(
    machines: &[Machine],
    index: usize,
    shifts: &[Shifts],
    warnings: &mut Vec<String>,
) -> f64 {
    if shifts.iter().any(|shifts| !shifts.0.is_empty()) {
        let path = machines[index].path.display();
        warnings
            .push(format!("{path}: shares no connection with the rest, so its times are its own"));
    }
    -start_s(&machines[index])
}

fn start_s(machine: &Machine) -> f64 {
    machine.times_s().reduce(f64::min).unwrap_or_default()
}

fn sightings(machine: &Machine) -> FxHashMap<Connection, Vec<Sighting>> {
    let mut all = FxHashMap::<_, Vec<_>>::default();
    for note in &machine.notes {
        if let Fact::Link { player, session, stamp_s, .. } = note.fact {
            all.entry((player, session)).or_default().push((note.time_s, stamp_s));
        }
    }
    all
}

/// Times on a client's clock, each with the same moment on a server's.
fn meetings<'a>(
    client: &'a FxHashMap<Connection, Vec<Sighting>>,
    server: &'a FxHashMap<Connection, Vec<Sighting>>,
) -> impl Iterator<Item = (f64, f64)> {
    let shared = client.iter().filter_map(|(link, own)| Some((own, server.get(link)?[0])));
    shared.flat_map(|(own, (server_s, server_stamp_s))| {
        let wrapped_s = ((server_stamp_s - own[0].1) / STAMP_PERIOD_S).round() * STAMP_PERIOD_S;
        let shift_s = wrapped_s + server_s - server_stamp_s;
        own.iter().map(move |&(own_s, stamp_s)| (own_s, stamp_s + shift_s))
    })
}
