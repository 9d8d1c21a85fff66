//! The protocol's exact bytes. If one of these changes, machines on either side of the change can
//! no longer talk: raise [`VERSION`](super::VERSION).

use super::down::tests::{one_of_each, written};
use super::up::{Body, Report, Request};
use super::{Channel, Datagram, Notice, Session, up};
use crate::bank::Kind;
use crate::call::{Action, Call, Players, Recipients, Target};
use crate::playhead::Change;
use crate::{CueId, EmitterId, PlayerId, TeamId, WorldId};

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn sample(name: &str) -> String {
    let (root, version) = (env!("CARGO_MANIFEST_DIR"), super::VERSION);
    let text =
        std::fs::read_to_string(format!("{root}/../tests/formats/{version}/wire/{name}.hex"));
    text.unwrap().trim().to_owned()
}

#[test]
fn notices() {
    let hello =
        Notice::Hello { rules_hash: 0x0123_4567_89ab_cdef, header: Channel::default().send(1.0) };
    let written =
        [hello, Notice::Reset, Notice::Full].map(|notice| hex(&notice.write(Session::new(5))));
    assert_eq!(written.join(" "), sample("notices"));
}

#[test]
fn a_server_s_records() {
    assert_eq!(hex(&written(&one_of_each())), sample("server"));
}

#[test]
fn a_client_s_requests() {
    let call = Call {
        key: Some(7),
        recipients: Recipients {
            team: Some(TeamId(1)),
            players: Players::Except(vec![PlayerId(3)]),
        },
        ..Call::new(CueId::of("shot"), Kind::Spatial, Target::Emitter(EmitterId(9)))
    };
    let request = |(number, action)| Request {
        age: 50,
        ordinal: 2,
        emitter_age_s: Some(3.0),
        number,
        ..Request::new(action, call.clone())
    };
    let emitters = vec![(EmitterId(9), [4.0, 5.0, 6.0], 1)];
    let body = Body {
        report: Some(Report {
            ears: vec![[1.0, 2.0, 3.0]],
            team: Some(TeamId(1)),
            world: WorldId(0),
            emitters,
        }),
        requests: [(0, Action::Play), (1, Action::Change(Change::Pitch(2.0)))].map(request).into(),
    };
    let (mut client, session) = (Channel::default(), Session::new(5));
    client.receive(0.5, &Channel::default().send(9.0));
    let header = client.send(0.52);
    let bytes = body.write(session, &header);
    assert_eq!(up::read(&bytes), Ok(Datagram::Data(session, header, body)));
    assert_eq!(hex(&bytes), sample("client"));
}
