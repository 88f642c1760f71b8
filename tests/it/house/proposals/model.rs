//! Seeded random towns and orders, against a model that tries every hotel, room type and way to split.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{accept, amount, proposal, proposals};
use crate::support::desk::Desk;
use crate::support::fuzz::seeded;
use crate::support::id;

const NIGHTS: usize = 4;
const CATEGORIES: [&str; 2] = ["标间", "大床房"];

#[derive(Clone)]
struct Night {
    price: Option<i32>,
    rooms: i32,
    is_stopped: bool,
}

#[derive(Clone)]
struct RoomType {
    id: i64,
    category: usize,
    is_active: bool,
    nights: Vec<Night>,
}

#[derive(Clone)]
struct Hotel {
    id: i64,
    grade: Option<i32>,
    preference: &'static str,
    is_active: bool,
    room_types: Vec<RoomType>,
}

struct Wants {
    grade: Option<i32>,
    /// For each night.
    budgets: Vec<Option<i32>>,
    /// A category, or any, with its count.
    rooms: Vec<(Option<usize>, i32)>,
}

/// On request, above the grade, not preferred, unpriced, and the cost. The least is the best.
type Rank = (bool, bool, bool, bool, i32);

impl Hotel {
    fn random(rng: &mut Rng, id: i64) -> Self {
        let night = |rng: &mut Rng| Night {
            price: (rng.u8(..15) > 0).then(|| 200 + 20 * rng.i32(0..10)),
            rooms: rng.i32(0..7),
            is_stopped: rng.u8(..7) == 0,
        };
        let room_types = (0..rng.i64(1..=4)).map(|n| RoomType {
            id: id * 10 + n,
            category: rng.usize(..2),
            is_active: rng.u8(..10) > 0,
            nights: (0..NIGHTS).map(|_| night(rng)).collect(),
        });
        Self {
            id,
            room_types: room_types.collect(),
            grade: (rng.u8(..8) > 0).then(|| rng.i32(3..=5)),
            preference: ["PREFERRED", "PREFERRED", "NORMAL", "NORMAL", "NORMAL", "NORMAL", "AVOID"][rng.usize(..7)],
            is_active: rng.u8(..10) > 0,
        }
    }

    fn sql(&self, town: &str, first_night: &str) -> String {
        let Self { id, preference, is_active, .. } = self;
        let mut sql = format!(
            "insert into stock.hotel (id, name, city, settle_type, grade, preference, active) overriding system value
             values ({id}, '{id}', '{town}', 'sign', {}, '{preference}', {is_active});",
            json!(self.grade)
        );
        for RoomType { id: kind, category, is_active, nights } in &self.room_types {
            sql += &format!(
                "insert into stock.room_type (id, hotel_id, name, room_category, active) overriding system value
                 values ({kind}, {id}, '{kind}', '{}', {is_active});",
                CATEGORIES[*category]
            );
            for (n, Night { price, rooms, is_stopped }) in nights.iter().enumerate() {
                let key = format!("{kind}, date '{first_night}' + {n}");
                sql += &format!(
                    "insert into stock.calendar (room_type_id, night, total, stop_sell)
                     values ({key}, {rooms}, {is_stopped});
                     insert into stock.price (room_type_id, night, settlement_price) values ({key}, {});",
                    json!(price)
                );
            }
        }
        sql
    }

    /// With a room type for each of the rooms wanted. None if that breaks a hard rule.
    fn rank_with(&self, kinds: &[&RoomType], wants: &Wants, nights: Range<usize>) -> Option<Rank> {
        let mut is_allowed = self.is_active && self.preference != "AVOID" && self.grade >= wants.grade;
        let (mut on_request, mut cost) = (false, Some(0));
        for (kind, &(category, count)) in kinds.iter().zip(&wants.rooms) {
            is_allowed &= kind.is_active && category.is_none_or(|category| category == kind.category);
            for n in nights.clone() {
                let night = &kind.nights[n];
                is_allowed &= !night.is_stopped && wants.budgets[n].is_none_or(|budget| night.price <= Some(budget));
                on_request |= night.rooms < count;
                cost = cost.zip(night.price).map(|(cost, price)| cost + price * count);
            }
        }
        let is_above = wants.grade.is_some() && self.grade > wants.grade;
        is_allowed.then_some((on_request, is_above, self.preference != "PREFERRED", cost.is_none(), cost.unwrap_or(0)))
    }

    fn best_rank(&self, wants: &Wants, nights: Range<usize>) -> Option<Rank> {
        let pairs = self.room_types.iter().flat_map(|one| self.room_types.iter().map(move |other| [one, other]));
        pairs.filter_map(|kinds| self.rank_with(&kinds, wants, nights.clone())).min()
    }
}

impl Wants {
    fn random(rng: &mut Rng) -> Self {
        let budget = |rng: &mut Rng| (rng.u8(..3) == 0).then(|| 260 + 20 * rng.i32(0..6));
        let rooms = match rng.u8(..3) {
            0 => vec![(None, rng.i32(1..=3))],
            1 => vec![(Some(rng.usize(..2)), rng.i32(1..=3))],
            _ => vec![(Some(0), rng.i32(1..=2)), (Some(1), 1)],
        };
        let budgets = (0..rng.usize(1..=NIGHTS)).map(|_| budget(rng)).collect();
        Self { grade: (rng.u8(..4) > 0).then(|| rng.i32(3..=4)), budgets, rooms }
    }

    fn order(&self, town: &str) -> Value {
        let count: i32 = self.rooms.iter().map(|(_, count)| count).sum();
        let nights = self.budgets.iter().map(|budget| json!({"city": town, "roomCount": count, "budget": budget}));
        let mix = self.rooms.iter().map(|(category, count)| Some(format!("{count}{}", CATEGORIES[(*category)?])));
        json!({"nights": nights.collect::<Value>(), "grade": self.grade, "rooms": mix.collect::<Option<String>>()})
    }
}

fn ranks(hotels: &[Hotel], wants: &Wants, nights: Range<usize>) -> Vec<Rank> {
    let mut ranks: Vec<Rank> = hotels.iter().filter_map(|hotel| hotel.best_rank(wants, nights.clone())).collect();
    ranks.sort();
    ranks
}

/// The fewest hotels that give a bed on every night that can have one.
fn fewest_parts(hotels: &[Hotel], wants: &Wants, first: usize) -> usize {
    let ends = (first + 1..=wants.budgets.len()).filter(|end| !ranks(hotels, wants, first..*end).is_empty());
    match ends.map(|end| 1 + fewest_parts(hotels, wants, end)).min() {
        Some(parts) => parts,
        None if first < wants.budgets.len() => fewest_parts(hotels, wants, first + 1),
        None => 0,
    }
}

/// Each stay with its nights.
fn stays(proposal: &Value) -> Vec<(&Value, Range<usize>)> {
    let mut end = 0;
    let stays = proposal["stays"].as_array().unwrap().iter().map(|stay| {
        let first = end;
        end += stay["nightCount"].as_u64().unwrap() as usize;
        (stay, first..end)
    });
    stays.collect()
}

/// Panics if the offer breaks a hard rule, or if its items are not the rooms wanted.
fn rank_of(offer: &Value, hotels: &[Hotel], wants: &Wants, nights: Range<usize>) -> Rank {
    let hotel = hotels.iter().find(|hotel| hotel.id == id(&offer["hotelId"])).expect("it is in the town");
    let items = offer["items"].as_array().unwrap();
    assert_eq!(items.len(), nights.len() * wants.rooms.len());
    let kinds = wants.rooms.iter().map(|&(category, count)| {
        let wanted = |item: &&Value| category.is_none_or(|category| item["roomCategory"] == CATEGORIES[category]);
        let kind = id(&items.iter().find(wanted).unwrap()["roomTypeId"]);
        let booked = items.iter().filter(|item| id(&item["roomTypeId"]) == kind && item["roomCount"] == count);
        assert!(booked.map(|item| item["dayNumber"].as_u64().unwrap() as usize - 1).eq(nights.clone()));
        hotel.room_types.iter().find(|room_type| room_type.id == kind).unwrap()
    });
    let rank = hotel.rank_with(&kinds.collect::<Vec<_>>(), wants, nights.clone()).expect("it breaks no hard rule");
    assert!(offer["onRequest"] == rank.0 && items.iter().all(|item| item["deductInventory"] != rank.0));
    assert_eq!((!rank.3).then_some(f64::from(rank.4)), offer["cost"].as_f64());
    rank
}

/// The choice and the runners-up are the model's best, in its order.
fn check_stay(stay: &Value, hotels: &[Hotel], wants: &Wants, nights: Range<usize>) {
    let offers = std::iter::once(&stay["choice"]).filter(|choice| !choice.is_null());
    let offers = offers.chain(stay["runnersUp"].as_array().unwrap());
    let found: Vec<Rank> = offers.map(|offer| rank_of(offer, hotels, wants, nights.clone())).collect();
    let best = ranks(hotels, wants, nights.clone());
    assert_eq!(found, best[..best.len().min(4)], "{stay}");
    if found.is_empty() {
        assert!(nights.into_iter().all(|night| ranks(hotels, wants, night..night + 1).is_empty()), "{stay}");
    }
}

/// Takes the stays as the rules do, those with the fewest choices first, each from the rooms that the others left.
fn check_together(records: &[Value], mut hotels: Vec<Hotel>, all_wants: &[Wants]) {
    let mut in_turn = BTreeMap::new();
    for (n, (record, wants)) in records.iter().zip(all_wants).enumerate() {
        for (stay, nights) in stays(record) {
            let choices = ranks(&hotels, wants, nights.clone()).iter().filter(|rank| !rank.0).count();
            in_turn.insert((choices, n, nights.start), (stay, wants, nights));
        }
    }
    for (stay, wants, nights) in in_turn.into_values() {
        check_stay(stay, &hotels, wants, nights);
        let items = stay["choice"]["items"].as_array().into_iter().flatten();
        for item in items.filter(|item| item["deductInventory"] == true) {
            let mut kinds = hotels.iter_mut().flat_map(|hotel| &mut hotel.room_types);
            let kind = kinds.find(|kind| kind.id == id(&item["roomTypeId"])).unwrap();
            let night = &mut kind.nights[amount(&item["dayNumber"]) as usize - 1];
            night.rooms -= amount(&item["roomCount"]) as i32;
            assert!(night.rooms >= 0, "a room is promised twice: {item}");
        }
    }
}

#[tokio::test]
async fn no_proposal_breaks_a_rule_or_is_beaten_and_many_never_share_a_room() {
    let (desk, (mut rng, rounds)) = (Desk::start().await, seeded());
    let mut met = BTreeSet::new();
    for round in 1..=rounds as i64 {
        let town = format!("示例镇{round}");
        let hotels: Vec<Hotel> = (0..rng.i64(2..=10)).map(|n| Hotel::random(&mut rng, round * 100 + n)).collect();
        desk.sql.corrupt(&hotels.iter().map(|hotel| hotel.sql(&town, &desk.date(1))).collect::<String>()).await;
        let all_wants: Vec<Wants> = (0..6).map(|_| Wants::random(&mut rng)).collect();
        let mut orders = Vec::new();
        for wants in &all_wants {
            let order = desk.enter(wants.order(&town)).await;
            order.claim().await.ok();
            let alone = proposal(&order).await;
            let stays = stays(&alone);
            assert_eq!(stays.last().unwrap().1.end, wants.budgets.len());
            let parts = stays.iter().filter(|(stay, _)| !stay["choice"].is_null()).count();
            assert_eq!(parts, fewest_parts(&hotels, wants, 0), "round {round}: {alone}");
            for (stay, nights) in &stays {
                assert_eq!(stay["split"], stays.len() > 1);
                check_stay(stay, &hotels, wants, nights.clone());
                met.insert((stays.len() > 1, stay["choice"]["onRequest"].as_bool()));
            }
            orders.push(order);
        }

        let together = proposals(&desk, &Vec::from_iter(&orders)).await;
        let records = together["records"].as_array().unwrap();
        check_together(records, hotels, &all_wants);
        let bookable: Vec<&Value> = records.iter().filter(|record| record["items"] != json!([])).collect();
        if !bookable.is_empty() {
            assert_eq!(accept(&desk.owner, json!(bookable)).await.ok()["refused"], json!([]));
        }
    }
    assert_eq!(met.len(), 6, "whole and split, each from the allotment, on request and with no hotel: {met:?}");
    desk.sql.assert_invariants().await;
}
