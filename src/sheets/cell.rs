//! One cell, and the ways in which people write a value in it. What could mean two things is refused.

use std::fmt;
use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;
use rust_decimal::Decimal;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// The error is the name of a catalogue entry, which is given the column's heading and the cell.
pub type Parsed<T> = Result<T, &'static str>;

const NO_PRICE: &[&str] = &[
    "另议",
    "面议",
    "电议",
    "电询",
    "询价",
    "单议",
    "待定",
    "无",
    "暂无",
    "-",
    "--",
    "—",
    "——",
    "/",
    "n/a",
    "tbd",
    "on request",
];
pub const YES_NO: &[(&str, &str)] = &[("true", "是"), ("false", "否")];

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell {
    #[default]
    Empty,
    Text(String),
    /// With the day that its workbook counts dates from.
    Number(f64, Date),
    Date(Date),
    /// An error such as `#REF!`, or a formula that was never calculated.
    Broken(String),
}

impl Cell {
    /// Text as it looks: trimmed, with single spaces, and without what is invisible.
    pub fn typed(text: &str) -> Self {
        let invisible = |c: char| c.is_control() || matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{feff}');
        let text = text.trim();
        let text = if text.contains(|c: char| c.is_whitespace() || invisible(c)) || !is_nfc(text) {
            let shown: String = text.chars().filter(|c| c.is_whitespace() || !invisible(*c)).nfc().collect();
            shown.split_whitespace().collect::<Vec<_>>().join(" ")
        } else {
            text.to_owned()
        };
        match text.as_str() {
            "" => Self::Empty,
            "#DIV/0!" | "#N/A" | "#NAME?" | "#NULL!" | "#NUM!" | "#REF!" | "#VALUE!" => Self::Broken(text),
            _ => Self::Text(text),
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Empty)
    }

    /// For comparing: in lower case, with full-width forms made plain.
    pub fn folded(&self) -> String {
        match self {
            Self::Text(text) if text.is_ascii() => text.to_ascii_lowercase(),
            other => other.to_string().nfkc().flat_map(char::to_lowercase).collect(),
        }
    }

    pub fn is_one_of(&self, words: &[&str]) -> bool {
        matches!(self, Self::Text(text) if !text.starts_with(|c: char| c.is_ascii_digit()))
            && words.contains(&self.folded().as_str())
    }

    pub fn text(&self) -> Parsed<String> {
        match self {
            // Excel keeps 15 digits of a number, and saves a long one to CSV as `5.30102E+17`.
            Self::Number(number, _) if number.abs() >= 1e15 => Err("CELL_DIGITS_LOST"),
            Self::Text(text) if text.contains("E+") && text.parse::<f64>().is_ok() => Err("CELL_DIGITS_LOST"),
            // As when Excel turns room `3-1` into 1 March.
            Self::Date(_) => Err("CELL_BECAME_DATE"),
            other => Ok(other.to_string()),
        }
    }

    /// A phone or an ID number, without the marks that keep it text or that a number's format gave it.
    pub fn digits(&self) -> Parsed<String> {
        static FORMATTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([0-9]+|[0-9]{1,3}(,[0-9]{3})+)(\.0+)?$"));
        let text: String = self.text()?.nfkc().collect();
        let text = text.trim_matches(['\'', '‘', '’', '`', '=', '"']);
        match FORMATTED.captures(text) {
            Some(number) => Ok(number[1].replace(',', "")),
            None if text.contains('*') => Err("CELL_MASKED"),
            None => Ok(text.to_owned()),
        }
    }

    pub fn count(&self) -> Parsed<i32> {
        let number = self.number(&[], &["间", "晚", "天", "套", "rooms", "room", "nights", "days"]);
        let whole = number.filter(Decimal::is_integer).and_then(|number| number.try_into().ok());
        whole.filter(|count| (0..=1_000_000).contains(count)).ok_or("CELL_NOT_COUNT")
    }

    /// `None` where the cell says that there is no price.
    pub fn price(&self) -> Parsed<Option<Decimal>> {
        let after = ["/晚", "/夜", "/间夜", "/间", "/night", "元", "rmb", "cny", "yuan"];
        match self.number(&["¥", "rmb", "cny"], &after) {
            Some(price) if price.scale() <= 2 && price < Decimal::from(10_000_000_000_i64) => Ok(Some(price)),
            None if self.is_one_of(NO_PRICE) => Ok(None),
            None if TWO_NUMBERS.is_match(&self.folded()) && matches!(self, Self::Text(_)) => Err("CELL_TWO_PRICES"),
            _ => Err("CELL_NOT_MONEY"),
        }
    }

    pub fn yes_or_no(&self) -> Parsed<bool> {
        match self.folded().as_str() {
            "是" | "y" | "yes" | "true" | "1" | "√" | "✓" => Ok(true),
            "否" | "不" | "n" | "no" | "false" | "0" => Ok(false),
            _ => Err("CELL_NOT_YES_OR_NO"),
        }
    }

    /// One of `choices`, written as itself or as a label.
    pub fn choice(&self, choices: &[(&'static str, &str)]) -> Parsed<&'static str> {
        let text = self.folded();
        let chosen = choices.iter().find(|(choice, label)| choice.eq_ignore_ascii_case(&text) || *label == text);
        chosen.map(|(choice, _)| *choice).ok_or("CELL_NOT_A_CHOICE")
    }

    /// Not below zero, and with any of the units given.
    fn number(&self, before: &[&str], after: &[&str]) -> Option<Decimal> {
        match self {
            Self::Number(number, _) if *number == f64::from(*number as u32) => Some((*number as u32).into()),
            // Excel shows 15 digits, so a formula's 304.00000000000006 is 304.
            Self::Number(number, _) if *number >= 0.0 && number.is_finite() => {
                Some(Decimal::from_scientific(&format!("{number:.14e}")).ok()?.normalize())
            }
            Self::Text(text) => written_number(text).or_else(|| {
                let text = self.folded();
                let text = before.iter().fold(&*text, |text, unit| text.strip_prefix(unit).unwrap_or(text).trim());
                written_number(after.iter().fold(text, |text, unit| text.strip_suffix(unit).unwrap_or(text).trim()))
            }),
            _ => None,
        }
    }
}

static TWO_NUMBERS: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9][^0-9.,]+[0-9]"));

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// A comma only ever stands between thousands. `1.280` is not read: abroad it is 1280.
fn written_number(text: &str) -> Option<Decimal> {
    static PLAIN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^([0-9]+|[1-9][0-9]{0,2}(,[0-9]{3})+)(\.([0-9]{1,2}|[0-9]{2}0{2,6}))?$"));
    static EXPONENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[0-9](\.[0-9]{1,15})?e\+?0?[0-9]$"));
    if PLAIN.is_match(text) {
        Decimal::from_str_exact(&text.replace(',', "")).ok().map(|number| number.normalize())
    } else {
        EXPONENT.is_match(text).then(|| Decimal::from_scientific(text).ok())?.map(|number| number.normalize())
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Text(text) | Self::Broken(text) => f.write_str(text),
            Self::Number(number, _) => write!(f, "{number}"),
            Self::Date(date) => write!(f, "{date}"),
        }
    }
}
