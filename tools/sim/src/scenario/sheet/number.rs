//! Numbers with a decimal point or a decimal comma.
//!
//! `1,234` is a thousand times larger in one country than in the next. It is read only when the
//! file's other numbers, or failing those its separator, show that its mark is the decimal one.

/// What may stand between thousands.
const GROUP_MARKS: [char; 7] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’'];

#[derive(Debug, PartialEq)]
pub(super) enum NumberError {
    NotANumber,
    Ambiguous,
}

/// What is known of a file's decimal mark.
#[derive(Clone, Copy)]
pub(super) struct DecimalMarks {
    /// The mark that goes with the file's separator.
    usual: Option<char>,
    point_seen: bool,
    comma_seen: bool,
}

impl DecimalMarks {
    pub fn new(separator: u8) -> Self {
        let usual = match separator {
            b',' => Some('.'),
            b';' => Some(','),
            _ => None,
        };
        Self { usual, point_seen: false, comma_seen: false }
    }

    /// Learns from a number that can be read in only one way.
    pub fn observe(&mut self, text: &str) {
        match (read(text, '.'), read(text, ',')) {
            (Some(_), None) => self.point_seen = true,
            (None, Some(_)) => self.comma_seen = true,
            _ => {}
        }
    }

    pub fn parse(self, text: &str) -> Result<f64, NumberError> {
        match (read(text, '.'), read(text, ',')) {
            (None, None) => Err(NumberError::NotANumber),
            (Some(by_point), Some(by_comma)) if by_point != by_comma => match self.decimal() {
                Some('.') if text.contains('.') => Ok(by_point),
                Some(',') if text.contains(',') => Ok(by_comma),
                _ => Err(NumberError::Ambiguous),
            },
            (Some(number), _) | (_, Some(number)) => Ok(number),
        }
    }

    fn decimal(self) -> Option<char> {
        match (self.point_seen, self.comma_seen) {
            (false, false) => self.usual,
            (true, false) => Some('.'),
            (false, true) => Some(','),
            (true, true) => None,
        }
    }
}

/// The finite number that a text is if `decimal` is its decimal mark.
fn read(text: &str, decimal: char) -> Option<f64> {
    let (sign, digits) = match text.strip_prefix(['-', '−']) {
        Some(digits) => ("-", digits),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (whole, fraction) = digits.split_at(digits.find(decimal).unwrap_or(digits.len()));
    if whole.contains(GROUP_MARKS) {
        let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let mut groups = whole.split(GROUP_MARKS);
        let first = groups.next()?;
        let leads = (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0');
        if !leads || !groups.all(|group| group.len() == 3 && is_digits(group)) {
            return None;
        }
    }
    let plain = [sign, &whole.replace(GROUP_MARKS, ""), &fraction.replace(decimal, ".")].concat();
    // Adding zero turns -0 into 0, which then sorts with it.
    plain.parse::<f64>().ok().filter(|number| number.is_finite()).map(|number| number + 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(separator: u8, others: &[&str], text: &str) -> Result<f64, NumberError> {
        let mut marks = DecimalMarks::new(separator);
        others.iter().for_each(|other| marks.observe(other));
        marks.parse(text)
    }

    #[test]
    fn a_number_with_one_reading_needs_no_context() {
        let numbers = [
            ("-1,5", -1.5),
            ("−0.125", -0.125),
            ("+7", 7.0),
            ("1,5E-02", 0.015),
            ("1234,567", 1234.567),
            ("1.234,5", 1234.5),
            ("1,234.5", 1234.5),
            ("1\u{a0}234", 1234.0),
        ];
        for (text, number) in numbers {
            assert_eq!(parse(b'\t', &[], text), Ok(number), "{text}");
        }
        for text in ["NaN", "inf", "1e999", "1.2.3", "1 2", "--1", "12 m", "-"] {
            assert_eq!(parse(b',', &[], text), Err(NumberError::NotANumber), "{text}");
        }
    }

    #[test]
    fn three_decimals_are_read_only_when_the_file_shows_its_mark() {
        assert_eq!(parse(b',', &[], "1.234"), Ok(1.234));
        assert_eq!(parse(b';', &[], "1,234"), Ok(1.234));
        assert_eq!(parse(b';', &["0.5"], "1.234"), Ok(1.234));
        assert_eq!(parse(b'\t', &["0,5"], "1,234"), Ok(1.234));
        assert_eq!(parse(b'\t', &["7"], "1,234"), Err(NumberError::Ambiguous));
        assert_eq!(parse(b';', &["0,5"], "1.234"), Err(NumberError::Ambiguous));
        assert_eq!(parse(b';', &["0,5", "0.5"], "1,234"), Err(NumberError::Ambiguous));
    }
}
