//! The job's routes, in the words that its tests use.

use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use crate::sheets::files::{ROOMING, upload_as};
use crate::support::desk::{Desk, Requirement, Room};
use crate::support::{Answer, Caller, id};

pub const O: &str = "/v3/admin/order";

pub fn reason() -> Value {
    json!({"reason": "客人要求"})
}

/// These fields of each record, as rows. Amounts lose their trailing zeros, so that `300` matches `300.00`.
#[track_caller]
pub fn pick(records: &Value, fields: &str) -> Value {
    let records = records.get("records").unwrap_or(records).as_array().unwrap();
    records.iter().map(|record| fields_of(record, fields)).collect()
}

#[track_caller]
pub fn fields_of(record: &Value, fields: &str) -> Value {
    let plain = |field: &str| match record.get(field).unwrap_or_else(|| panic!("no {field} in {record}")) {
        Value::Number(number) if number.as_str().contains('.') => {
            number.as_str().trim_end_matches('0').trim_end_matches('.').parse().unwrap()
        }
        other => other.clone(),
    };
    fields.split(' ').map(plain).collect()
}

pub fn nights(cities: &[&str], rooms: i32) -> Value {
    cities.iter().map(|city| json!({"city": city, "roomCount": rooms})).collect()
}

/// The open route behind the link in an inquiry.
pub fn link_of(inquiry: &Value) -> String {
    format!("/v3/hotel/inquiries/{}", inquiry["link"].as_str().unwrap().rsplit_once("/hotel/").unwrap().1)
}

/// The hotel answers through an inquiry's link.
pub fn by_link(desk: &Desk, inquiry: &Value, answer: Value) -> impl Future<Output = Answer> + use<> {
    desk.anonymous().post(&format!("{}/reply", link_of(inquiry)), answer)
}

#[track_caller]
pub fn assert_names(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "`{message}` does not name all of {parts:?}");
}

pub async fn open_tasks(requirement: &Requirement) -> Value {
    requirement.caller.get(&format!("{O}/tasks?status=OPEN&requirementId={}", requirement.id)).await.ok()["records"]
        .take()
}

pub fn hand_over(desk: &Desk, from: &Caller, to: &Caller) -> impl Future<Output = Answer> + use<> {
    let body = json!({"fromUserId": from.id, "toUserId": to.id, "reason": "原房务休病假,全部订单转交"});
    desk.admin.post(&format!("{O}/hand-overs"), body)
}

impl Requirement {
    pub fn get(&self, rest: &str) -> impl Future<Output = Answer> + use<> {
        self.caller.get(&self.path(rest))
    }

    pub fn on_order(&self, rest: &str, body: Value) -> impl Future<Output = Answer> + use<> {
        self.caller.post(&format!("{O}/orders/{}{rest}", self.order_id), body)
    }

    pub fn end_exception(&self) -> impl Future<Output = Answer> + use<> {
        self.caller.delete(&format!("{O}/orders/{}/exception", self.order_id))
    }

    /// To two rooms a night.
    pub fn revise(&self, start: &str, cities: &[&str]) -> impl Future<Output = Answer> + use<> {
        self.on_order("/revise", json!({"startDate": start, "nights": nights(cities, 2)}))
    }

    /// The order's requirement as it is now.
    pub async fn current(&self) -> Self {
        Self { id: id(&self.read().await["currentRequirementId"]), ..self.clone() }
    }

    /// `{"version": …}`, as a page opened now would send it.
    pub async fn seen(&self) -> Value {
        json!({"version": self.read().await["version"]})
    }

    pub fn confirm_with(&self, day: i32, body: &Value) -> impl Future<Output = Answer> + use<> {
        self.post(&format!("/assignments/days/{day}/confirm"), body.clone())
    }

    pub fn edit_row(&self, row: i64, changes: Value) -> impl Future<Output = Answer> + use<> {
        self.caller.put(&format!("{O}/assignments/{row}"), changes)
    }

    pub fn delete_row(&self, row: i64) -> impl Future<Output = Answer> + use<> {
        self.caller.delete(&format!("{O}/assignments/{row}"))
    }

    pub fn ask(&self, room: Room) -> impl Future<Output = Answer> + use<> {
        self.post("/inquiries", json!({"hotelId": room.hotel}))
    }

    pub fn reply(&self, inquiry: &Value, answer: Value) -> impl Future<Output = Answer> + use<> {
        self.caller.post(&format!("{O}/inquiries/{}/reply", id(&inquiry["inquiryId"])), answer)
    }

    pub fn finalize(&self) -> impl Future<Output = Answer> + use<> {
        self.post("/finalize", Value::Null)
    }

    pub fn save_rooming(&self, guests: Value) -> impl Future<Output = Answer> + use<> {
        self.caller.put(&self.path("/rooming"), json!({"guests": guests}))
    }

    /// Reads the order's number, and gives the request that imports a list of one.
    pub async fn import_guest(&self, name: &str) -> impl Future<Output = Answer> + use<> {
        let list = format!("订单号,姓名\n{},{name}", self.read().await["orderNo"].as_str().unwrap());
        upload_as(&self.caller, ROOMING, "名单.csv", list.as_bytes())
    }

    pub fn attach_receipt(&self) -> impl Future<Output = Answer> + use<> {
        upload_as(&self.caller, &self.path("/receipts"), "确认件.pdf", b"%PDF-")
    }

    /// Days 1 to 3.
    pub async fn confirm_all(&self) {
        for day in 1..=3 {
            self.confirm(day).await.ok();
        }
    }

    /// Places and confirms two rooms on days 1 to 3, and returns the rows' ids.
    pub async fn book(&self, room: Room) -> Vec<i64> {
        let rows = self.place(&[room.on(1, 2), room.on(2, 2), room.on(3, 2)]).await;
        self.confirm_all().await;
        rows
    }

    /// These fields of each live row.
    pub async fn rows_of(&self, fields: &str) -> Value {
        pick(&self.read().await["assignments"], fields)
    }
}

/// An order that an import made, as the usual owner acts on it.
pub async fn imported(desk: &Desk, order_no: &str) -> Requirement {
    let ids = format!(
        "select array[id, order_id] from house.requirement where id = (select ops.requirement_id('{order_no}'))"
    );
    let ids: Vec<i64> = desk.sql.value(&ids).await;
    Requirement { id: ids[0], order_id: ids[1], caller: desk.owner.clone() }
}

pub struct Group {
    pub id: i64,
    pub code: String,
    pub members: Vec<Requirement>,
}

impl Group {
    /// Its orders are the usual ones.
    pub async fn create(desk: &Desk, orders: usize) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let code = format!("G-{}", COUNT.fetch_add(1, Ordering::Relaxed));
        let body = json!({"departureCode": code, "startDate": desk.date(1)});
        let id = id(&desk.entry.post(&format!("{O}/groups"), body).await.ok()["groupId"]);
        let mut members = Vec::new();
        for _ in 0..orders {
            members.push(desk.enter(json!({"departureCode": code})).await);
        }
        Self { id, code, members }
    }

    pub async fn claimed(desk: &Desk, orders: usize) -> Self {
        let group = Self::create(desk, orders).await;
        group.post(&desk.entry, "/form", Value::Null).await.ok();
        group.post(&desk.owner, "/claim", Value::Null).await.ok();
        group
    }

    pub fn path(&self, rest: &str) -> String {
        format!("{O}/groups/{}{rest}", self.id)
    }

    pub fn post(&self, caller: &Caller, rest: &str, body: Value) -> impl Future<Output = Answer> + use<> {
        caller.post(&self.path(rest), body)
    }

    pub async fn read(&self, desk: &Desk) -> Value {
        desk.owner.get(&self.path("")).await.ok()
    }

    pub async fn seen(&self, desk: &Desk) -> Value {
        json!({"version": self.read(desk).await["version"]})
    }

    pub fn plan(
        &self,
        caller: &Caller,
        room: Room,
        days: std::ops::RangeInclusive<i32>,
    ) -> impl Future<Output = Answer> + use<> {
        self.post(caller, "/assignments", json!({"items": days.map(|day| room.on(day, 1)).collect::<Value>()}))
    }
}
