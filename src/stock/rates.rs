//! Importing rate sheets, which have a row per range of dates, and allotment grids, which have dates across.

use std::collections::HashMap;
use std::fmt::{self, Write};

use bytes::BytesMut;
use jiff::civil::Date;
use macro_rules_attribute::derive;
use rust_decimal::Decimal;
use serde_json::{Value, json};
use tokio_postgres::types::{Format, IsNull, ToSql, Type, to_sql_checked};

use super::columns::*;
use crate::db::{Error, Fields, Json, sql_value};
use crate::http::Reply;
use crate::http::api::Download;
use crate::sheets::write::{Column, Kind};
use crate::sheets::{Cell, Field, Form, Header, Import, Parsed, Row, column_name, import};

const MOST_NIGHTS: i64 = 4_000_000;
const MOST_ROOM_TYPES: usize = 20_000;
const TERMS: &[Field] = &[ROOMS, PROTO_PRICE, SETTLEMENT_PRICE, LIST_PRICE, STOP_SELL, RELEASE_DAYS];
const CLOSED: &[&str] =
    &["关", "关房", "关闭", "停", "停售", "满", "满房", "closed", "close", "stop", "stop sell", "full"];
const OPEN: &[&str] = &["开", "开房", "open"];

/// The template's columns, which are the export's too.
pub const COLUMNS: &[Column] = &[
    HOTEL.column(),
    CITY.column(),
    ROOM_TYPE.column(),
    FROM.column(),
    TO.column(),
    WEEKDAYS.column(),
    ROOMS.column(),
    PROTO_PRICE.column(),
    SETTLEMENT_PRICE.column(),
    LIST_PRICE.column(),
    STOP_SELL.column(),
    RELEASE_DAYS.column(),
    SETTLE_TYPE.column(),
];

#[derive(Default)]
pub struct Rates {
    /// Each hotel and room type once, as the file names it.
    places: Vec<Value>,
    place_numbers: HashMap<Place, usize>,
    rates: RateArray,
    night_count: i64,
}

type Place = (String, Option<String>, String, Option<&'static str>);

/// What a row or a cell says of its nights. `None` leaves a value as it is.
#[derive(Default)]
struct Terms {
    total: Option<i32>,
    prices: [Option<Option<Decimal>>; 3],
    stop_sell: Option<bool>,
    release_days: Option<i32>,
}

struct Rate {
    /// Where its number of rooms is, or else its first term.
    column: usize,
    nights: (Date, Date),
    weekdays: Option<String>,
    terms: Terms,
}

#[derive(Fields!)]
pub struct RateSheet {
    places: Json<Vec<Value>>,
    rates: RateArray,
}

impl Import for Rates {
    type Arguments = RateSheet;

    const OPERATION: &str = "stock.import_rates";
    const FORM: &Form = &Form {
        fields: &[
            HOTEL,
            ROOM_TYPE,
            FROM,
            TO,
            CITY,
            DATES,
            WEEKDAYS,
            ROOMS,
            PROTO_PRICE,
            SETTLEMENT_PRICE,
            LIST_PRICE,
            STOP_SELL,
            RELEASE_DAYS,
            SETTLE_TYPE,
        ],
        carried: &[HOTEL, CITY, ROOM_TYPE, SETTLE_TYPE],
        enough_alone: None,
        complete,
    };

    fn take(&mut self, row: &mut Row) -> Reply<()> {
        row.require(&[HOTEL, ROOM_TYPE]);
        let names = (row.text(&HOTEL, 100), row.text(&CITY, 50), row.text(&ROOM_TYPE, 100), row.choice(&SETTLE_TYPE));
        let rates = if row.header.dates.is_empty() { Vec::from_iter(range_in(row)) } else { nights_in(row) };
        let ((Some(hotel), city, Some(room_type), settle_type), true) = (names, row.is_sound()) else { return Ok(()) };
        if rates.is_empty() {
            row.note(&ROOM_TYPE, "RATE_ROW_BLANK");
            return Ok(());
        }

        let place = (hotel, city, room_type, settle_type);
        let place_no = *self.place_numbers.entry(place).or_insert_with_key(|(hotel, city, room_type, settle_type)| {
            self.places.push(json!({
                "hotel": hotel, "city": city, "roomType": room_type, "settleType": settle_type, "at": row.location()
            }));
            self.places.len()
        });
        for rate in rates {
            self.night_count += i64::from((rate.nights.1 - rate.nights.0).get_days()) + 1;
            self.rates.push(row, place_no, &rate).map_err(Error::internal)?;
        }
        if self.night_count > MOST_NIGHTS || self.places.len() > MOST_ROOM_TYPES {
            return Err(Error::named("RATES_TOO_MANY", [&MOST_NIGHTS, &MOST_ROOM_TYPES]));
        }
        Ok(())
    }

    fn into_arguments(self) -> RateSheet {
        RateSheet { places: Json(self.places), rates: self.rates }
    }

    fn template() -> Reply<Download> {
        let today = jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date();
        let next_month = today.last_of_month().series(jiff::Span::new().days(1)).skip(1).take(31);
        let dates: Vec<String> = next_month.map(|date| date.to_string()).collect();
        let mut grid = COLUMNS[..3].to_vec();
        grid.extend(dates.iter().map(|date| (date.as_str(), "", Kind::Count)));
        import::template("房价房量模板", Self::FORM, &[("价格表", COLUMNS), ("控房表", &grid)])
    }
}

fn complete(header: &mut Header) -> Result<(), &'static Field> {
    header.need(&[HOTEL, ROOM_TYPE])?;
    if header.has(&FROM) || header.has(&TO) {
        header.columns.retain(|(name, _)| *name != DATES.name);
        header.need(&[FROM, TO])?;
    } else if !header.has(&DATES) {
        return complete_grid(header);
    }
    if TERMS.iter().any(|field| header.has(field)) { Ok(()) } else { Err(&PROTO_PRICE) }
}

fn complete_grid(header: &mut Header) -> Result<(), &'static Field> {
    header.find_dates();
    header.columns.retain(|(name, _)| Rates::FORM.carried.iter().any(|field| field.name == *name));
    // Hotels send prices in the same shape, and 320 yuan must not become 320 rooms.
    let mentions = |words: &[&str]| words.iter().any(|word| header.title.contains(word));
    let is_of_prices = mentions(&["价", "price"]) && !mentions(&["控房", "房量表", "库存", "配额", "allotment"]);
    match header.dates.first() {
        Some((_, at)) if is_of_prices => header.faults.push((*at, "RATE_GRID_OF_PRICES")),
        None if header.faults.is_empty() => return Err(&FROM),
        _ => {}
    }
    Ok(())
}

/// A number of rooms, or whether the night is on stop-sell.
fn rooms_or_state(cell: &Cell) -> Parsed<(Option<i32>, Option<bool>)> {
    match cell.count() {
        Ok(rooms) => Ok((Some(rooms), None)),
        Err(_) if cell.is_one_of(CLOSED) || cell.is_one_of(OPEN) => Ok((None, Some(cell.is_one_of(CLOSED)))),
        Err(_) => Err("CELL_NOT_ROOMS"),
    }
}

fn nights_in(row: &mut Row) -> Vec<Rate> {
    let header = row.header;
    let night = |&(date, column): &(Date, usize)| {
        let (total, stop_sell) = row.get_at(column, rooms_or_state)?;
        // A hotel that gives rooms for a night has opened it.
        let terms = Terms { total, stop_sell: stop_sell.or(Some(false)), ..Terms::default() };
        Some(Rate { column, nights: (date, date), weekdays: None, terms })
    };
    header.dates.iter().filter_map(night).collect()
}

fn range_in(row: &mut Row) -> Option<Rate> {
    let (nights, last) = if row.header.has(&DATES) {
        row.require(&[DATES]);
        (row.get(&DATES, Cell::dates), &DATES)
    } else {
        row.require(&[FROM, TO]);
        (row.get(&FROM, Cell::date).zip(row.get(&TO, Cell::date)), &TO)
    };
    if nights.is_some_and(|(first, last)| last < first) {
        row.refuse(last, "CELL_ENDS_BEFORE_START", String::new());
    }
    let weekdays = row.get(&WEEKDAYS, Cell::weekdays);
    let (total, closed) = row.get(&ROOMS, rooms_or_state).unwrap_or_default();
    let terms = Terms {
        total,
        prices: [PROTO_PRICE, SETTLEMENT_PRICE, LIST_PRICE].map(|field| row.get(&field, Cell::price)),
        stop_sell: closed.or(row.get(&STOP_SELL, Cell::yes_or_no)),
        release_days: row.get(&RELEASE_DAYS, Cell::count),
    };
    let column = row.header.column(TERMS.iter().find(|field| row.has(field))?)?;
    Some(Rate { column, nights: nights?, weekdays, terms })
}

/// The elements of a `stock.rate[]` literal, which PostgreSQL reads several times faster than JSON.
/// It holds numbers and dates only, never a user's text.
#[derive(Debug, Default)]
struct RateArray(String);

sql_value!(RateArray => UNKNOWN, |rates| rates);

impl RateArray {
    fn push(&mut self, row: &Row, place_no: usize, rate: &Rate) -> fmt::Result {
        let Rate { column, nights: (first, last), weekdays, terms } = rate;
        let (sheet_no, row_no, column) = (row.sheet_no(), row.number, column_name(*column));
        write!(self.0, ",\"({sheet_no},{row_no},{column},{place_no},{first},{last}")?;
        self.field(weekdays.as_ref())?;
        self.field(terms.total)?;
        for price in terms.prices {
            match price {
                Some(None) => self.field(Some("NaN"))?,
                price => self.field(price.flatten())?,
            }
        }
        self.field(terms.stop_sell.map(u8::from))?;
        self.field(terms.release_days)?;
        self.0.write_str(")\"")
    }

    fn field(&mut self, value: Option<impl fmt::Display>) -> fmt::Result {
        self.0.push(',');
        value.map_or(Ok(()), |value| write!(self.0, "{value}"))
    }
}

impl ToSql for RateArray {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        out.reserve(self.0.len() + (1 << 20));
        write!(out, "{{{}}}", self.0.trim_start_matches(','))?;
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        Format::Text
    }

    to_sql_checked!();
}
