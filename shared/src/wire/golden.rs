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
        "0a00010000000044580100000004000000000000e00f0000c013184d74c3bc72a900003042010000803ae135\
         be6b620d040284fc2498ff1900003c4031f760ea6b08021208f3fd832530000088cc61eeb3271018f00a0498\
         c8140000007ec8cf010000810e6f08000004240000c0cf8f000048440290de20fc0d043420a00101cdec0904\
         06bc0201869c8746280000a00ffeee80042860030408407f300e04000000a4c87b2d0300005600c1b7060811\
         0000ff891340043c964b517c8a02000000952fc4020000806dd99fdc264e007c376e2907010700fc0108909b\
         53891700008041ff520000806d16c91700c7f1020000fa01"
    );
}

#[test]
fn a_client_s_requests() {
    let call = Call {
        key: Some(7),
        recipients: Recipients::Except(vec![PlayerId(3)]),
        ..Call::new(CueId::of("shot"), Kind::Spatial, Target::Emitter(EmitterId(9)))
    };
    let request = |(number, action)| Request {
        age: 50,
        ordinal: 2,
        emitter_age_s: Some(3.0),
        ..Request::new(number, action, call.clone())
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
    assert_eq!(
        hex(&bytes),
        "0a00010018060003000200e4010101000000000000f03f000000000000004000000000000008400101000109\
         0000000000001040000000000000144000000000000018400102003200fd7e777d967f20be59010209000003\
         010301070000000000000000803f0000803f0000000000000000020100004040000132020400000040fd7e77\
         7d967f20be59010209000003010301070000000000000000803f0000803f0000000000000000020100004040\
         00"
    );
}
