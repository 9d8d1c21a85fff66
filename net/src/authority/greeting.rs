//! The three lines that open a connection.
//!
//! ```text
//! server:    cuecast 1 SERVER_NONCE
//! authority: cuecast 1 CLAIMS AUTHORITY_NONCE PROOF
//! server:    ok        or        refused CODE MESSAGE
//! ```
//!
//! The proof and both directions' keys follow from the token's secret and both nonces, so nothing
//! that crosses is of use on another connection.

use std::time::SystemTime;

use super::{Fault, VERSION};
use crate::token::Claims;
use crate::{Key, Token};

const MARK: &str = "cuecast";
const NONCE_DIGITS: usize = 32;

/// The key of each direction.
pub(super) struct Keys {
    pub commands: [u8; 32],
    pub events: [u8; 32],
}

impl Keys {
    fn derive(token: &Token, nonces: [&str; 2]) -> Self {
        let key = |purpose| token.secret.derive(&message(purpose, nonces));
        Self { commands: key("commands"), events: key("events") }
    }
}

pub(super) fn nonce() -> String {
    hex::encode(renetcode::generate_random_bytes::<{ NONCE_DIGITS / 2 }>())
}

/// The server's first line.
pub(super) fn challenge(nonce: &str) -> String {
    format!("{MARK} {VERSION} {nonce}")
}

/// The authority's answer to a challenge.
pub(super) fn answer(challenge: &str, token: &Token) -> Result<(String, Keys), Fault> {
    let [theirs] = words(challenge)?;
    let ours = nonce();
    let proof = hex::encode(token.secret.derive(&message("proof", [theirs, &ours])));
    let line = format!("{MARK} {VERSION} {} {ours} {proof}", token.claims);
    Ok((line, Keys::derive(token, [theirs, &ours])))
}

/// Accepts an answer that proves an unexpired authority's token.
pub(super) fn check(answer: &str, ours: &str, key: &Key, now: SystemTime) -> Result<Keys, Fault> {
    let [claims, theirs, proof] = words(answer)?;
    let proof = hex::decode(proof).map_err(|_| Fault::Garbled)?;
    if theirs.len() != NONCE_DIGITS {
        return Err(Fault::Garbled);
    }
    let claims = Claims::parse(claims).filter(|claims| claims.player.is_none());
    let token = key.issue(claims.ok_or(Fault::TokenInvalid)?);
    if !token.secret.confirms(&message("proof", [ours, theirs]), &proof) {
        return Err(Fault::TokenInvalid);
    }
    if token.claims.has_expired(now) {
        return Err(Fault::TokenExpired);
    }
    Ok(Keys::derive(&token, [ours, theirs]))
}

/// The server's last line.
pub(super) fn verdict(fault: Option<&Fault>) -> String {
    match fault {
        None => "ok".into(),
        Some(Fault::WrongVersion(_)) => format!("refused version the server speaks {VERSION}"),
        Some(fault @ Fault::TokenExpired) => format!("refused expired {fault}"),
        Some(fault @ Fault::TokenInvalid) => format!("refused token {fault}"),
        Some(_) => format!("refused garbled expected `{MARK} {VERSION} CLAIMS NONCE PROOF`"),
    }
}

pub(super) fn read_verdict(line: &str) -> Result<(), Fault> {
    match line.split(' ').take(2).collect::<Vec<_>>()[..] {
        ["ok"] => Ok(()),
        ["refused", "expired"] => Err(Fault::TokenExpired),
        ["refused", "token"] => Err(Fault::TokenInvalid),
        _ => Err(Fault::Garbled),
    }
}

fn message(purpose: &str, [server, authority]: [&str; 2]) -> Vec<u8> {
    format!("{purpose} {server} {authority}").into_bytes()
}

/// The words after the mark and the version, which every version keeps.
fn words<const N: usize>(line: &str) -> Result<[&str; N], Fault> {
    let mut words = line.split(' ');
    let version = words.next().filter(|&mark| mark == MARK).and(words.next());
    match version.and_then(|version| version.parse().ok()).ok_or(Fault::Garbled)? {
        VERSION => words.collect::<Vec<_>>().try_into().map_err(|_| Fault::Garbled),
        other => Err(Fault::WrongVersion(other)),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use cuecast_shared::PlayerId;

    use super::*;

    #[test]
    fn only_a_fresh_proof_of_the_authoritys_unexpired_token_is_accepted() {
        let (key, now, ours) = (Key::generate(), SystemTime::now(), nonce());
        let later = now + Duration::from_secs(60);
        let line = |token: Token| answer(&challenge(&ours), &token).unwrap().0;
        let fault = |line: &str| check(line, &ours, &key, now).err();

        let good = line(key.authority_token(later));
        assert_eq!(fault(&good), None);
        assert_eq!(check(&good, &nonce(), &key, now).err(), Some(Fault::TokenInvalid));
        assert_eq!(fault(&good.replacen(" 1 ", " 2 ", 1)), Some(Fault::WrongVersion(2)));
        assert_eq!(fault(&line(key.authority_token(now))), Some(Fault::TokenExpired));
        assert_eq!(fault("GET / HTTP/1.1"), Some(Fault::Garbled));

        let players = line(key.player_token(PlayerId(7), later));
        let relabelled = players.replace("player.7", "authority");
        for line in [players, relabelled, line(Key::generate().authority_token(later))] {
            assert_eq!(fault(&line), Some(Fault::TokenInvalid), "{line}");
        }
    }
}
