//! The nights of an order or a group, as several pages show them.

use askama::Template;
use askama::filters::Safe;
use serde::Deserialize;

use crate::console::shell::{Day, View};
use crate::db::Error;
use crate::house::choices::Arrange;
use crate::house::orders::reads::NightOut;
use crate::http::{Choice, Reply};

#[derive(Template)]
#[template(path = "house/orders/strip.html")]
struct Strip<'a> {
    view: &'a View,
    nights: &'a [NightOut],
}

impl View {
    /// The nights at a glance: a mark and a colour for each.
    pub(super) fn strip(&self, nights: &[NightOut]) -> askama::Result<Safe<String>> {
        Strip { view: self, nights }.render().map(Safe)
    }
}

impl NightOut {
    /// Its `arrange`, told apart where it needs no room, or has too few confirmed.
    pub(super) fn progress(&self) -> &'static str {
        match self.arrange {
            _ if !self.needed => "over",
            Arrange::Pending if self.room_count == 0 => "free",
            Arrange::Confirmed if self.unconfirmed_count() > 0 => "short",
            arrange => arrange.code(),
        }
    }

    pub(super) fn unconfirmed_count(&self) -> i64 {
        i64::from(self.room_count) - self.confirmed_count
    }
}

pub(super) trait Nights {
    fn nights(&self) -> &[NightOut];

    /// `丽江 → 大理`
    fn route(&self) -> String {
        let mut cities: Vec<&str> = self.nights().iter().map(|night| night.city.as_str()).collect();
        cities.retain(|city| !city.is_empty());
        cities.dedup();
        cities.join(" → ")
    }

    fn room_nights(&self) -> i64 {
        self.nights().iter().map(|night| i64::from(night.room_count)).sum()
    }

    /// The night that an address names.
    fn numbered(&self, day: i32) -> Reply<NightOut> {
        let night = self.nights().iter().find(|night| night.day_number == day);
        night.cloned().ok_or_else(|| Error::named("NOT_FOUND", [&"day", &day]))
    }

    /// The later nights in the same city, to which a night's plan can be applied too.
    fn following(&self, night: &NightOut) -> Vec<&NightOut> {
        let follows = |other: &&NightOut| other.city == night.city && other.day_number > night.day_number;
        self.nights().iter().filter(follows).filter(|other| other.room_count > 0).collect()
    }

    fn has_confirmed_in(&self, city: &str) -> bool {
        self.nights().iter().any(|night| night.city == city && night.confirmed_count > 0)
    }
}

impl Nights for Vec<NightOut> {
    fn nights(&self) -> &[NightOut] {
        self
    }
}

#[derive(Deserialize)]
pub(super) struct DayAsked {
    pub day: i32,
}
