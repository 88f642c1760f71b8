//! The catalogue's statuses and choices.

use crate::http::choices;

choices! {
    /// 现付, 签单 and 公司结.
    pub enum SettleType { Cash = "cash", Sign = "sign", Company = "company" }

    pub enum PriceKind {
        Proto = "protoPrice", Settlement = "settlementPrice", List = "listPrice", Group = "groupPrice",
    }

    pub enum Preference { Preferred = "PREFERRED", Normal = "NORMAL", Avoid = "AVOID" }

    /// What an edit can make unknown again.
    pub enum HotelTerm { Grade = "grade" }

    /// What an edit can make unknown again.
    pub enum RoomTypeTerm { Sleeps = "sleeps", Breakfast = "breakfast" }
}
