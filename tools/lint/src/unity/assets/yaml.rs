//! Parses the body of one document in the dialect of YAML that Unity writes, less its bulk.

use crate::Name;

/// Unity itself stops saving nested fields at ten levels. A deeper document is unread.
pub const MAX_DEPTH: usize = 64;
/// Longer texts are prose or packed data, never a name, and are dropped.
const MAX_TEXT_BYTES: usize = 256;
/// Longer lists that hold nothing but numbers are tables, and are dropped.
const MAX_NUMERIC_ITEMS: usize = 16;

/// An object's id within its file. The sign bit is dropped, as Unity does when it nests prefabs.
pub type Id = u64;

pub fn id(text: &str) -> Option<Id> {
    Some(text.trim().parse::<i128>().ok()? as u64 & (u64::MAX >> 1))
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Number(f64),
    Text(Name),
    /// An object in the same file, as saved.
    Local(Id),
    /// An object in the same file, by its distance from the object that holds this value. A
    /// prefab's objects are copied as a block, so this stays true in every instance.
    Offset(i32),
    /// An object in the asset with this guid.
    External(Name, Id),
    List(Vec<Value>),
    Map(Fields),
}

pub type Fields = Vec<(Name, Value)>;

pub fn field<'a>(fields: &'a [(Name, Value)], key: &str) -> Option<&'a Value> {
    fields.iter().find(|(name, _)| name == key).map(|(_, value)| value)
}

impl Value {
    pub fn get(&self, key: &str) -> Option<&Self> {
        if let Self::Map(fields) = self { field(fields, key) } else { None }
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn text(&self) -> Option<Name> {
        if let Self::Text(text) = self { Some(*text) } else { None }
    }

    /// The id of the object referred to, within its own file.
    pub fn id(&self) -> Option<Id> {
        if let Self::Local(id) | Self::External(_, id) = self { Some(*id) } else { None }
    }

    /// How many values this is, with those inside it.
    pub fn count(&self) -> usize {
        1 + match self {
            Self::List(items) => items.iter().map(Self::count).sum(),
            Self::Map(fields) => fields.iter().map(|(_, value)| value.count()).sum(),
            _ => 0,
        }
    }

    fn is_numeric(&self) -> bool {
        match self {
            Self::Number(_) => true,
            Self::List(items) => items.iter().all(Self::is_numeric),
            Self::Map(fields) => fields.iter().all(|(_, value)| value.is_numeric()),
            _ => false,
        }
    }
}

/// Whether a field says nothing about sound. A curve's keys are bulk too, save the spatial blend's.
pub fn is_bulk(parent: &str, key: &str) -> bool {
    match key {
        "m_Curve" => parent != "panLevelCustomCurve",
        _ => matches!(
            key,
            "serializedVersion"
                | "m_ObjectHideFlags"
                | "m_EditorHideFlags"
                | "m_PreInfinity"
                | "m_PostInfinity"
                | "m_RotationOrder"
                | "rgba"
                | "m_GlyphTable"
                | "m_CharacterTable"
                | "m_FontFeatureTable"
        ),
    }
}

pub fn parse(body: &str) -> Result<Fields, String> {
    let mut parser = Parser { tokens: tokens(body)?, next: 0 };
    let fields = parser.map("", 0)?;
    if parser.next < parser.tokens.len() {
        return Err("its fields are wrongly indented".into());
    }
    Ok(fields)
}

#[derive(Clone, Copy)]
enum Token<'a> {
    Dash,
    Field(&'a str, &'a str),
    Scalar(&'a str),
}

/// Splits a body into tokens with their columns. A value that is wrapped over lines is one token.
fn tokens(body: &str) -> Result<Vec<(usize, Token<'_>)>, String> {
    let line_end = |from: usize| body[from..].find('\n').map_or(body.len(), |end| from + end);
    let indent_at = |from: usize| body[from..].bytes().take_while(|&byte| byte == b' ').count();
    let mut tokens = Vec::new();
    let mut start = 0;
    while start < body.len() {
        let mut end = line_end(start);
        let mut at = start + indent_at(start);
        let mut outer = at - start;
        while body[at..end].starts_with("- ") || &body[at..end] == "-" {
            outer = at - start;
            tokens.push((outer, Token::Dash));
            at += 1 + indent_at(at + 1);
        }
        let (line, column) = (&body[at..end], at - start);
        let colon = line.match_indices(':').map(|(colon, _)| colon);
        let key = colon
            .take_while(|_| !line.starts_with(['{', '[', '"', '\'']))
            .find(|&colon| matches!(line.as_bytes().get(colon + 1), None | Some(b' ')))
            .map(|colon| &line[..colon]);
        if let Some(key) = key {
            outer = column;
            at += key.len() + 1;
            at += indent_at(at);
        }
        if body[at..end].starts_with(['"', '\'']) {
            end = line_end(at + quoted_length(&body[at..]).ok_or("a quoted text never ends")?);
        } else if at < end {
            while end + 1 < body.len() && indent_at(end + 1) > outer {
                end = line_end(end + 1);
            }
        }
        match key {
            Some(key) => tokens.push((column, Token::Field(key, &body[at..end]))),
            None if at < end => tokens.push((column, Token::Scalar(&body[at..end]))),
            None => {}
        }
        start = end + 1;
    }
    Ok(tokens)
}

/// The length of the quoted text at the start, with both quotes.
fn quoted_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 1;
    loop {
        match (bytes[0], *bytes.get(at)?) {
            (b'"', b'\\') => at += 2,
            (b'\'', b'\'') if bytes.get(at + 1) == Some(&b'\'') => at += 2,
            (quote, byte) if quote == byte => return Some(at + 1),
            _ => at += 1,
        }
    }
}

struct Parser<'a> {
    tokens: Vec<(usize, Token<'a>)>,
    next: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<(usize, Token<'a>)> {
        self.tokens.get(self.next).copied()
    }

    /// Whether the next token belongs to the field in this column. A list is not indented.
    fn is_inside(&self, column: usize) -> bool {
        self.peek()
            .is_some_and(|(at, token)| at + usize::from(matches!(token, Token::Dash)) > column)
    }

    fn map(&mut self, parent: &str, depth: usize) -> Result<Fields, String> {
        let mut fields = Vec::new();
        let column = self.peek().map_or(0, |(column, _)| column);
        while let Some((_, Token::Field(key, raw))) = self.peek().filter(|&(at, _)| at == column) {
            self.next += 1;
            if is_bulk(parent, key) {
                while self.is_inside(column) {
                    self.next += 1;
                }
                continue;
            }
            // An override's value is typed by the field that it sets.
            let typed_as = match (key, field(&fields[..fields.len().min(2)], "propertyPath")) {
                ("value", Some(Value::Text(path))) => {
                    path.as_str().rsplit('.').next().unwrap_or(key)
                }
                _ => key,
            };
            let is_block = raw.is_empty() && self.is_inside(column);
            let value = if is_block { self.block(key, depth + 1)? } else { scalar(typed_as, raw) };
            fields.extend(value.map(|value| (key.into(), value)));
        }
        Ok(fields)
    }

    /// The value that starts at the next token, or `None` if it is bulk.
    fn block(&mut self, key: &str, depth: usize) -> Result<Option<Value>, String> {
        if depth > MAX_DEPTH {
            return Err(format!("its fields are nested over {MAX_DEPTH} deep"));
        }
        Ok(match self.peek() {
            Some((column, Token::Dash)) => {
                let mut items = Vec::new();
                while matches!(self.peek(), Some((at, Token::Dash)) if at == column) {
                    self.next += 1;
                    let is_filled = self.peek().is_some_and(|(at, _)| at > column);
                    items.push(if is_filled { self.block(key, depth + 1)? } else { None });
                }
                let is_table = items.len() > MAX_NUMERIC_ITEMS
                    && key != "m_Curve"
                    && items.iter().flatten().all(Value::is_numeric);
                // A dropped item keeps its place, since overrides count places.
                let items = items.into_iter().map(|item| item.unwrap_or(Value::Null));
                (!is_table).then(|| Value::List(items.collect()))
            }
            Some((_, Token::Field(..))) => {
                Some(self.map(key, depth)?).filter(|fields| !fields.is_empty()).map(Value::Map)
            }
            Some((_, Token::Scalar(raw))) => {
                self.next += 1;
                scalar(key, raw)
            }
            None => None,
        })
    }
}

fn scalar(key: &str, raw: &str) -> Option<Value> {
    if let Some(inside) = raw.strip_prefix('{') {
        return reference(inside);
    }
    if raw == "[]" {
        return Some(Value::List(Vec::new()));
    }
    // A leading zero marks a packed array or a string, as does a field that always holds a name.
    let is_number = match raw.strip_prefix('-').unwrap_or(raw).as_bytes() {
        [b'0', b'0'..=b'9', ..] => false,
        [b'0'..=b'9', ..] => !matches!(key, "m_Name" | "m_StringArgument"),
        _ => false,
    };
    let number = is_number.then(|| raw.parse().ok()).flatten();
    number.map(Value::Number).or_else(|| text(raw).map(Value::Text))
}

/// The only other maps that Unity writes in braces are vectors and colours, which are bulk.
fn reference(inside: &str) -> Option<Value> {
    let parts = inside.trim_end_matches('}').split(',').filter_map(|part| part.split_once(':'));
    let part = |key| parts.clone().find(|(name, _)| name.trim() == key).map(|(_, value)| value);
    Some(match (id(part("fileID")?)?, part("guid")) {
        (0, _) => Value::Null,
        (id, Some(guid)) => Value::External(guid.trim().into(), id),
        (id, None) => Value::Local(id),
    })
}

/// A scalar's text, unwrapped and unquoted, or `None` if it is bulk.
pub fn text(raw: &str) -> Option<Name> {
    // An escape takes up to six bytes for each that it stands for.
    if raw.len() > 6 * MAX_TEXT_BYTES {
        return None;
    }
    let joined = raw.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    let quoted = |quote| joined.strip_prefix(quote)?.strip_suffix(quote);
    let text = match (quoted('\''), quoted('"')) {
        (Some(inside), _) => inside.replace("''", "'"),
        (_, Some(inside)) => unescape(inside),
        _ => joined,
    };
    (text.len() <= MAX_TEXT_BYTES).then(|| text.as_str().into())
}

fn unescape(escaped: &str) -> String {
    let mut units = Vec::new();
    let mut rest = escaped.chars();
    while let Some(next) = rest.next() {
        let mut hex = |rest: &mut std::str::Chars, digits| {
            let code = u32::from_str_radix(&rest.take(digits).collect::<String>(), 16).ok()?;
            // Half of a surrogate pair is no character until it is joined to the other.
            char::from_u32(code).or_else(|| {
                units.extend(u16::try_from(code));
                None
            })
        };
        let character = match (next == '\\').then(|| rest.next()).flatten() {
            Some('x') => hex(&mut rest, 2),
            Some('u') => hex(&mut rest, 4),
            Some('U') => hex(&mut rest, 8),
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('t') => Some('\t'),
            other => other.or(Some(next)),
        };
        if let Some(character) = character {
            units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
        }
    }
    String::from_utf16_lossy(&units)
}
