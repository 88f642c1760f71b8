//! Dates, ranges of dates and days of the week, as people write them.

use std::sync::LazyLock;

use jiff::Span;
use jiff::civil::{Date, date};
use regex::Regex;

use super::cell::{Cell, Parsed, pattern};

/// The days that Excel's two date systems count from.
pub const EPOCH_1900: Date = date(1899, 12, 30);
pub const EPOCH_1904: Date = date(1904, 1, 1);

const WITH_MONTH_NAMES: [&str; 6] = ["%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y"];
const WEEKDAYS: [&[&str]; 7] = [
    &["1", "一", "mon", "monday"],
    &["2", "二", "tue", "tuesday"],
    &["3", "三", "wed", "wednesday"],
    &["4", "四", "thu", "thursday"],
    &["5", "五", "fri", "friday"],
    &["6", "六", "sat", "saturday"],
    &["7", "日", "天", "sun", "sunday"],
];

impl Cell {
    pub fn date(&self) -> Parsed<Date> {
        let date = match self {
            Self::Date(date) => *date,
            Self::Number(number, epoch) => numbered_date(*number, *epoch)?,
            _ => written_date(&self.folded())?,
        };
        (2000..=2099).contains(&date.year()).then_some(date).ok_or("CELL_NOT_DATE")
    }

    /// One date, or the first and the last of several.
    pub fn dates(&self) -> Parsed<(Date, Date)> {
        static BETWEEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"至|到|~|〜|—+|–|--| - | to "));
        let text = self.folded();
        let ends: Vec<&str> = match text.matches('-').count() {
            1 if text.len() > "2027.1.1-1.1".len() => text.split('-').collect(),
            _ => BETWEEN.split(&text).collect(),
        };
        match ends[..] {
            [first, last] => Ok((Self::typed(first).date()?, Self::typed(last).date()?)),
            _ => self.date().map(|date| (date, date)),
        }
    }

    /// ISO weekdays as digits: `567` is Friday to Sunday. "Weekend" is not read, as hotels differ on what it is.
    pub fn weekdays(&self) -> Parsed<String> {
        static FILLER: LazyLock<Regex> = LazyLock::new(|| pattern(r"星期|礼拜|周|[,、/;和及 ]"));
        static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[a-z]+|."));
        if self.is_one_of(&["每天", "全周", "不限", "daily", "all"]) {
            return Ok("1234567".into());
        }
        let text = self.folded();
        let text = FILLER.replace_all(&text, " ");
        let (mut days, mut in_range) = (Vec::new(), false);
        for word in WORD.find_iter(&text).map(|word| word.as_str()).filter(|word| *word != " ") {
            match (WEEKDAYS.iter().position(|names| names.contains(&word)), days.last().copied()) {
                (Some(day), Some(from)) if in_range => days.extend((1..=(day + 7 - from) % 7).map(|n| (from + n) % 7)),
                (Some(day), _) => days.push(day),
                (None, Some(_)) if !in_range && ["至", "到", "-", "~", "to"].contains(&word) => {
                    in_range = true;
                    continue;
                }
                _ => return Err("CELL_NOT_WEEKDAYS"),
            }
            in_range = false;
        }
        let digits: String = (0..7).filter(|day| days.contains(day)).map(|day| WEEKDAYS[day][0]).collect();
        if digits.is_empty() || in_range { Err("CELL_NOT_WEEKDAYS") } else { Ok(digits) }
    }
}

/// `20271001`, or the count of days that Excel stores.
fn numbered_date(number: f64, epoch: Date) -> Parsed<Date> {
    let whole = number as i32;
    match whole {
        20_000_101..=20_991_231 => civil(whole / 10_000, whole / 100 % 100, whole % 100),
        30_000..=80_000 => epoch.checked_add(Span::new().days(whole)).map_err(|_| "CELL_NOT_DATE"),
        _ => Err("CELL_NOT_DATE"),
    }
}

fn civil(year: i32, month: i32, day: i32) -> Parsed<Date> {
    let parts = || Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok();
    parts().ok_or("CELL_NOT_DATE")
}

fn written_date(text: &str) -> Parsed<Date> {
    // A weekday or a midnight adds nothing. Any other time may belong to another day here.
    static TRAILER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"( ?\(?(周|星期)[一二三四五六日天]\)?|[ t]0?0:00(:00(\.0+)?)?| 23:59(:59)?| 12:00:00 am)$")
    });
    let text = if text.len() > "2027-10-01".len() { TRAILER.replace(text, "") } else { text.into() };
    let text = text.trim_end_matches(['日', '号']);
    let parts: Vec<&str> = text.split(['-', '/', '.', '年', '月']).map(str::trim).collect();
    let Ok(numbers) = parts.iter().map(|part| part.parse()).collect::<Result<Vec<i32>, _>>() else {
        return WITH_MONTH_NAMES.iter().find_map(|form| Date::strptime(form, text).ok()).ok_or("CELL_NOT_DATE");
    };
    match numbers[..] {
        [number] => numbered_date(number.into(), EPOCH_1900),
        [year @ 1000..=9999, month, day] => civil(year, month, day),
        [first @ 1..=12, second @ 1..=12, 1000..=9999] if first != second => Err("CELL_DATE_AMBIGUOUS"),
        [month @ 1..=12, day, year @ 1000..=9999] | [day, month, year @ 1000..=9999] => civil(year, month, day),
        [1..=31, 1..=31] | [0..=99, 1..=31, 0..=99] => Err("CELL_DATE_NO_YEAR"),
        _ => Err("CELL_NOT_DATE"),
    }
}
