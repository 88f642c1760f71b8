//! What the simulated partner knows and does.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use jiff::ToSpan;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde_json::{Value, json};

const FREE_ROOMS_AT_FIRST: i64 = 100;
const MOST_NIGHTS: usize = 1000;

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Service {
    Messages,
    Reservations,
    Cancellations,
    Availability,
    Payments,
    Closures,
    Refunds,
    Webhooks,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Manner {
    #[default]
    Accept,
    /// 422.
    Refuse,
    /// 429, with these seconds as `Retry-After`.
    Throttle(Option<u64>),
    /// 500, having done nothing.
    Fail,
    /// Hangs up, having done nothing.
    Drop,
    /// Neither acts nor replies.
    Stall,
    /// Acts, and hangs up.
    LoseReply,
    /// Acts, and replies only when released.
    Hold,
    /// 400, with a body that has NUL, bad UTF-8, a phone number, the secret and no end.
    Garble,
}

#[derive(Default)]
pub struct Desk {
    pub script: VecDeque<Manner>,
    pub habit: Manner,
    pub calls: Vec<Value>,
    pub records: Vec<Value>,
    place_by_key: HashMap<String, usize>,
    places_by_payment: HashMap<String, Vec<usize>>,
}

#[derive(Default)]
pub struct Books {
    desks: HashMap<Service, Desk>,
    free_rooms: HashMap<(String, Date), i64>,
    pub log_is_hidden: bool,
    pub is_realistic: bool,
    pub has_unlucky_phones: bool,
    pub callback_base: Option<String>,
}

fn text<'a>(body: &'a Value, field: &str) -> &'a str {
    body[field].as_str().unwrap_or_default()
}

fn amount(body: &Value) -> Decimal {
    body["amount"].to_string().parse().unwrap_or_default()
}

fn dates(body: &Value, first: &str, last: &str) -> Option<Vec<Date>> {
    let (first, last): (Date, Date) = (text(body, first).parse().ok()?, text(body, last).parse().ok()?);
    Some(first.series(1.day()).take_while(|&date| date <= last).take(MOST_NIGHTS).collect())
}

impl Books {
    pub fn desk(&mut self, service: Service) -> &mut Desk {
        self.desks.entry(service).or_default()
    }

    pub fn free_rooms(&mut self, room_type_code: &str, night: Date) -> &mut i64 {
        self.free_rooms.entry((room_type_code.into(), night)).or_insert(FREE_ROOMS_AT_FIRST)
    }

    pub fn record(&mut self, service: Service, key: &str) -> Option<&mut Value> {
        let desk = self.desk(service);
        desk.records.get_mut(*desk.place_by_key.get(key)?)
    }

    pub fn set_status(&mut self, service: Service, key: &str, status: &str) {
        match self.record(service, key) {
            Some(record) => record["status"] = json!(status),
            None => drop(self.write(service, &json!({"key": key}), status)),
        }
    }

    pub fn look_up(&mut self, service: Service, key: &str) -> Option<Value> {
        let (hidden, unlucky) = (self.log_is_hidden, self.has_unlucky_phones);
        let record = self.record(service, key).filter(|_| !hidden)?;
        (!(unlucky && text(record, "phone").ends_with("5555"))).then(|| record.clone())
    }

    /// Notes a call, and chooses how to treat it and how long to take.
    pub fn receive(&mut self, service: Service, body: &Value) -> (Manner, Duration) {
        let desk = self.desk(service);
        desk.calls.push(body.clone());
        let manner = desk.script.pop_front().unwrap_or(desk.habit);
        match service {
            Service::Messages if self.has_unlucky_phones && text(body, "phone").ends_with("4444") => {
                (Manner::Refuse, Duration::ZERO)
            }
            Service::Messages if self.has_unlucky_phones && text(body, "phone").ends_with("5555") => {
                (Manner::LoseReply, Duration::ZERO)
            }
            Service::Reservations | Service::Cancellations | Service::Availability if self.is_realistic => {
                self.edit_at_the_front_desk();
                // 300 ms on average, and 1.2 s at the 99th percentile.
                let delay = Duration::from_secs_f64(0.05 - 0.25 * (1.0 - fastrand::f64()).ln());
                let timeout = if fastrand::bool() { Manner::Hold } else { Manner::Stall };
                (if manner == Manner::Accept && fastrand::u8(..100) < 15 { timeout } else { manner }, delay)
            }
            _ => (manner, Duration::ZERO),
        }
    }

    /// Now and then a walk-in guest takes a room, or one is given back.
    fn edit_at_the_front_desk(&mut self) {
        let place = fastrand::usize(..self.free_rooms.len().max(1) * 20);
        if let Some(free) = self.free_rooms.values_mut().nth(place) {
            *free = (*free + if fastrand::bool() { 1 } else { -1 }).max(0);
        }
    }

    /// Carries out a call: its reply, or the reason for refusing it.
    pub fn act(&mut self, service: Service, body: &Value) -> Result<Value, &'static str> {
        let key = text(body, "key");
        if service != Service::Messages
            && let Some(record) = self.record(service, key)
            && (record["status"] != "FAILED" || service == Service::Payments)
        {
            return Ok(record.clone());
        }
        match service {
            Service::Availability => return self.availability(body).ok_or("bad dates"),
            Service::Reservations => self.take_rooms(body, 1)?,
            Service::Cancellations => self.cancel(text(body, "reservation_key"))?,
            Service::Payments => return Ok(self.write(service, body, "PENDING")),
            Service::Closures => match self.record(Service::Payments, text(body, "payment_key")) {
                Some(payment) if payment["status"] == "SUCCEEDED" => return Err("it has been paid"),
                _ => self.set_status(Service::Payments, text(body, "payment_key"), "FAILED"),
            },
            Service::Refunds => self.check_refund(body)?,
            Service::Messages | Service::Webhooks => {}
        }
        Ok(self.write(service, body, "SUCCEEDED"))
    }

    /// A key that has been carried out is not refused afterwards, where the protocol de-duplicates.
    pub fn refuse(&mut self, service: Service, body: &Value) -> Result<Value, &'static str> {
        match self.record(service, text(body, "key")) {
            Some(record) if service != Service::Messages && record["status"] != "FAILED" => Ok(record.clone()),
            _ => Err("refused, as the script says"),
        }
    }

    pub fn pay(&mut self, key: &str) -> Option<Value> {
        let payment = self.record(Service::Payments, key).filter(|payment| payment["status"] == "PENDING")?;
        payment["status"] = json!("SUCCEEDED");
        Some(payment.clone())
    }

    fn write(&mut self, service: Service, body: &Value, status: &str) -> Value {
        let desk = self.desk(service);
        let mut record = body.clone();
        record["status"] = json!(status);
        record["reference"] = json!(format!("SIM-{}", desk.records.len() + 1));
        desk.place_by_key.insert(text(body, "key").into(), desk.records.len());
        if let Some(payment_key) = body["payment_key"].as_str() {
            desk.places_by_payment.entry(payment_key.into()).or_default().push(desk.records.len());
        }
        desk.records.push(record.clone());
        record
    }

    fn availability(&mut self, query: &Value) -> Option<Value> {
        let night = |date| json!({"date": date, "available": *self.free_rooms(text(query, "room_type_code"), date)});
        Some(json!({"nights": dates(query, "from", "to")?.into_iter().map(night).collect::<Vec<_>>()}))
    }

    /// A `sign` of -1 gives them back.
    fn take_rooms(&mut self, stay: &Value, sign: i64) -> Result<(), &'static str> {
        let (code, rooms) = (text(stay, "room_type_code"), sign * stay["rooms"].as_i64().ok_or("no rooms")?);
        let mut nights = dates(stay, "check_in_date", "check_out_date").ok_or("bad dates")?;
        nights.pop();
        if nights.iter().any(|&night| *self.free_rooms(code, night) < rooms) {
            return Err("no room is free");
        }
        nights.into_iter().for_each(|night| *self.free_rooms(code, night) -= rooms);
        Ok(())
    }

    fn cancel(&mut self, key: &str) -> Result<(), &'static str> {
        let Some(stay) = self.record(Service::Reservations, key) else { return Ok(()) };
        if stay["status"] != "SUCCEEDED" || stay["cancelled"] == true {
            return Ok(());
        }
        stay["cancelled"] = json!(true);
        let stay = stay.clone();
        self.take_rooms(&stay, -1)
    }

    fn check_refund(&mut self, refund: &Value) -> Result<(), &'static str> {
        let payment = self.record(Service::Payments, text(refund, "payment_key"));
        let paid = payment.filter(|payment| payment["status"] == "SUCCEEDED").map(|payment| amount(payment));
        let Desk { records, places_by_payment, .. } = self.desk(Service::Refunds);
        let earlier = places_by_payment.get(text(refund, "payment_key")).into_iter().flatten().map(|&at| &records[at]);
        let refunded: Decimal = earlier.filter(|other| other["status"] != "FAILED").map(amount).sum();
        if refunded + amount(refund) > paid.ok_or("it was never paid")? { Err("more than was paid") } else { Ok(()) }
    }
}
