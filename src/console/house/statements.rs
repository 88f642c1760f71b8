//! What we owe each hotel.

use askama::Template;
use macro_rules_attribute::derive;

use super::SECTION;
use crate::console::shell::{Amount, Body, OfHotel, Optional, Screen, View, Visit, read};
use crate::db::Args;
use crate::house::choices::StatementLineKind;
use crate::house::statements::{ReadStatementIn, StatementOut, StatementTotalsOut};
use crate::http::{Money, Page, Reply};

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::staff("/statements", "house.list_statements", "酒店对账|Statements", statements)
            .menu(SECTION, "receipt"),
        Screen::staff("/statements/{hotelId}", "house.read_statement", "对账单|Statement", statement)
            .under("/statements"),
    ]
}

#[derive(Template, Body!)]
#[template(path = "house/statements/list.html")]
struct Statements {
    view: View,
    statements: Page<StatementTotalsOut>,
}

async fn statements(visit: Visit) -> Reply<Statements> {
    let (view, statements) = visit.read_list::<ReadStatementIn, _>("house.list_statements").await?;
    Ok(Statements { view, statements })
}

impl Statements {
    fn room_nights(&self) -> i64 {
        self.statements.records.iter().map(|row| row.room_nights).sum()
    }

    /// In the order of the columns.
    fn totals(&self) -> [Money; 4] {
        let total = |amount: fn(&StatementTotalsOut) -> Money| self.statements.records.iter().map(amount).sum();
        [
            total(|row| row.room_amount),
            total(|row| row.penalty_amount),
            total(|row| row.cash_amount),
            total(|row| row.payable_amount),
        ]
    }
}

#[derive(Template, Body!)]
#[template(path = "house/statements/statement.html")]
struct HotelStatement {
    view: View,
    statement: StatementOut,
}

async fn statement(visit: Visit) -> Reply<HotelStatement> {
    let asked = Args::from(visit.url::<OfHotel>()?).and(visit.url::<ReadStatementIn>()?);
    let (view, statement) = visit.read(read("house.read_statement", asked)).await?;
    Ok(HotelStatement { view, statement })
}

impl View {
    /// `YYYY-MM`: the one asked for, or else this one.
    fn month(&self) -> String {
        self.asked("month").get(..7).map_or_else(|| self.today.0.strftime("%Y-%m").to_string(), str::to_owned)
    }
}
