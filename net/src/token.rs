//! A server's key, and the tokens that it issues.
//!
//! A token is its claims and a secret, which is the HMAC-SHA256 of the claims under the key. Only
//! the claims are ever sent. The server works the secret out again, and each end proves that it
//! has it. So a token can be used any number of times, from any address, until it expires.

use std::fmt;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use cuecast_shared::PlayerId;
use hmac::{Hmac, Mac};
use sha2::Sha256;

/// How a key's text begins, so that one can be recognised where it does not belong.
pub const KEY_PREFIX: &str = "cuecast-key-";
const TOKEN_PREFIX: &str = "cuecast1";

/// Text that should be a [`Key`] or a [`Token`] is not one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseError {
    /// It is not a key.
    #[error("this is not a Cuecast key: make one with `cuecast keygen`")]
    NotAKey,
    /// It is not a token.
    #[error("this is not a Cuecast token, or not the whole of one: make one with `cuecast token`")]
    NotAToken,
}

/// Thirty-two bytes that are never shown by accident.
#[derive(Clone)]
pub(crate) struct Secret([u8; 32]);

impl Secret {
    /// The HMAC of a message. Each use begins its messages with a word of its own.
    pub fn derive(&self, message: &[u8]) -> [u8; 32] {
        self.mac(message).finalize().into_bytes().into()
    }

    /// Whether `proof` is the HMAC of a message, compared in constant time.
    pub fn confirms(&self, message: &[u8], proof: &[u8]) -> bool {
        self.mac(message).verify_slice(proof).is_ok()
    }

    fn mac(&self, message: &[u8]) -> Hmac<Sha256> {
        Hmac::new_from_slice(&self.0).expect("HMAC takes a key of any length").chain_update(message)
    }

    fn parse(digits: &str) -> Option<Self> {
        hex::FromHex::from_hex(digits).ok().map(Self)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("..")
    }
}

/// The secret that a server shares with whoever issues its tokens. Players never get it.
///
/// It parses from the text that [`reveal`](Self::reveal) gives. Neither its `Debug` form nor any
/// error shows it.
#[derive(Clone, Debug)]
pub struct Key(Secret);

impl Key {
    /// The key of a server that has none. Everybody knows it, so anybody can issue its tokens.
    pub(crate) const OPEN: Self = Self(Secret([0; 32]));

    /// A new key, from the system's random numbers.
    pub fn generate() -> Self {
        Self(Secret(renetcode::generate_random_bytes()))
    }

    /// The key as one line of text.
    pub fn reveal(&self) -> String {
        format!("{KEY_PREFIX}{}", hex::encode(self.0.0))
    }

    /// The key of one match, whose tokens are good for no other. It tells nothing of this key.
    /// `cuecast serve --match-id` and `cuecast token --match-id` use it.
    #[must_use]
    pub fn for_match(&self, match_id: &str) -> Self {
        Self(Secret(self.0.derive(format!("match {match_id}").as_bytes())))
    }

    /// A token that lets its holder join as one player, and do nothing else.
    pub fn player_token(&self, player: PlayerId, expires: SystemTime) -> Token {
        self.issue(Claims { player: Some(player), expires_s: unix_s(expires) })
    }

    /// A token that lets a game server attach as the authority.
    pub fn authority_token(&self, expires: SystemTime) -> Token {
        self.issue(Claims { player: None, expires_s: unix_s(expires) })
    }

    pub(crate) fn issue(&self, claims: Claims) -> Token {
        Token { claims, secret: Secret(self.0.derive(claims.to_string().as_bytes())) }
    }
}

impl FromStr for Key {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let secret = trim(text).strip_prefix(KEY_PREFIX).and_then(Secret::parse);
        secret.filter(|secret| secret.0 != Self::OPEN.0.0).map(Self).ok_or(ParseError::NotAKey)
    }
}

/// The part of a token that is no secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Claims {
    /// `None` for the authority.
    pub player: Option<PlayerId>,
    /// In seconds since 1970.
    pub expires_s: u64,
}

impl Claims {
    pub fn parse(text: &str) -> Option<Self> {
        let (player, expires_s) = match text.split('.').collect::<Vec<_>>()[..] {
            [TOKEN_PREFIX, "player", id, expiry] => (Some(PlayerId(id.parse().ok()?)), expiry),
            [TOKEN_PREFIX, "authority", expiry] => (None, expiry),
            _ => return None,
        };
        // The secret is that of the text, so only the spelling that we would write can match.
        Some(Self { player, expires_s: expires_s.parse().ok()? })
            .filter(|it| it.to_string() == text)
    }

    pub fn has_expired(&self, now: SystemTime) -> bool {
        self.expires_s <= unix_s(now)
    }
}

impl fmt::Display for Claims {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.player {
            Some(player) => write!(formatter, "{TOKEN_PREFIX}.player.{player}.{}", self.expires_s),
            None => write!(formatter, "{TOKEN_PREFIX}.authority.{}", self.expires_s),
        }
    }
}

/// The right to connect to a server, as one player or as its authority, until a time.
///
/// It works any number of times and from any address, so hand it over privately, as over HTTPS. It
/// parses from the text that [`reveal`](Self::reveal) gives. Neither its `Debug` form nor any error
/// shows its secret.
#[derive(Clone, Debug)]
pub struct Token {
    pub(crate) claims: Claims,
    pub(crate) secret: Secret,
}

impl Token {
    /// The player whom it is for, or `None` if it is the authority's.
    pub fn player(&self) -> Option<PlayerId> {
        self.claims.player
    }

    /// The token as one line of text.
    pub fn reveal(&self) -> String {
        format!("{}.{}", self.claims, hex::encode(self.secret.0))
    }
}

impl FromStr for Token {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (claims, secret) = trim(text).rsplit_once('.').ok_or(ParseError::NotAToken)?;
        let (claims, secret) =
            Claims::parse(claims).zip(Secret::parse(secret)).ok_or(ParseError::NotAToken)?;
        Ok(Self { claims, secret })
    }
}

/// Drops what an editor or a shell may have put around a line.
fn trim(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim()
}

fn unix_s(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or(Duration::ZERO).as_secs()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_tokens_survive_being_saved_by_an_editor() {
        let key = Key::generate();
        let token = key.player_token(PlayerId(u64::MAX), SystemTime::now());
        let saved = |text: String| format!("\u{feff}{text} \r\n");
        assert_eq!(saved(key.reveal()).parse::<Key>().unwrap().reveal(), key.reveal());
        assert_eq!(saved(token.reveal()).parse::<Token>().unwrap().reveal(), token.reveal());
    }

    #[test]
    fn neither_debug_nor_an_error_shows_a_secret() {
        let key = Key(Secret([0xab; 32]));
        let token = key.authority_token(SystemTime::UNIX_EPOCH);
        assert_eq!(format!("{key:?}"), "Key(..)");
        assert!(format!("{token:?}").ends_with("secret: .. }"));
        let (key, token) = (key.reveal(), token.reveal());
        for error in [key[1..].parse::<Key>().unwrap_err(), key.parse::<Token>().unwrap_err()] {
            assert!(!format!("{error} {error:?}").contains("abab"));
        }
        assert!(token.parse::<Key>().is_err());
    }

    /// Token issuers in other languages rely on this. The digits are from Python's `hmac`.
    #[test]
    fn a_token_is_made_as_the_manual_says() {
        let key: Key = format!("{KEY_PREFIX}{}", "ab".repeat(32)).parse().unwrap();
        let expires = SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000);
        let token = key.for_match("eu-17").player_token(PlayerId(7), expires).reveal();
        let secret = "a5c775a1a17235ad233b3da8004f25647ec228429cdf13dcea1102f7dbca4704";
        assert_eq!(token, format!("cuecast1.player.7.1800000000.{secret}"));
    }

    #[test]
    fn the_key_that_everybody_knows_is_not_a_key() {
        assert!(Key::OPEN.reveal().parse::<Key>().is_err());
    }
}
