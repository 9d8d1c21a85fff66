//! The protocol's exact bytes. If one of these changes, machines on either side of the change can
//! no longer talk: raise [`VERSION`](super::VERSION).

use super::down::tests::{one_of_each, written};
use super::up::{Body, Report, Request};
use super::{Channel, Datagram, Notice, Session, up};
use crate::bank::Kind;
use crate::call::{Action, Call, Recipients, Target};
use crate::playhead::Change;
use crate::{CueId, EmitterId, PlayerId, TeamId, WorldId};

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn notices() {
    let hello =
        Notice::Hello { rules_hash: 0x0123_4567_89ab_cdef, header: Channel::default().send(1.0) };
    let written =
        [hello, Notice::Reset, Notice::Full].map(|notice| hex(&notice.write(Session::new(5))));
    assert_eq!(
        written.join(" "),
        "0b0063756563010000fdefcdab896745230101fbb80b00 0b0063756563010001 0b0063756563010002"
    );
}

#[test]
fn a_server_s_records() {
    assert_eq!(
        hex(&written(&one_of_each())),
        "0a00010000000044580100000004000000000000e00f0000c013184d74c3bc72a9000030420100008026bcc6\
         774dac814080909f04f33f0300800728e61e4c7d0d41400261be7fb0040600009139cc7df60402035e810013\
         99020000c00ff9390000209000a437c4e1404003021a10d0cc9e4060c02b1060c8796884020000fae0ef0e48\
         800236408000f40703"
    );
}

#[test]
fn a_client_s_requests() {
    let call = Call {
        key: Some(7),
        recipients: Recipients::Except(vec![PlayerId(3)]),
        ..Call::new(CueId::of("shot"), Kind::Spatial, Target::Emitter(EmitterId(9)))
    };
    let request =
        |(number, action)| Request { number, age: 50, action, call: call.clone(), ordinal: 2 };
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
    assert_eq!(
        hex(&bytes),
        "0a00010018060003000200e4010101000000000000f03f000000000000004000000000000008400101000109\
         0000000000001040000000000000144000000000000018400102003200fd7e777d967f20be59010209000003\
         010301070000000000000000803f0000803f00020132020400000040fd7e777d967f20be5901020900000301\
         0301070000000000000000803f0000803f0002"
    );
}
