//! The guide's sheet, to print.

use askama::Template;
use macro_rules_attribute::derive;

use crate::console::shell::{Amount, Body, Frame, OfGroup, OfRequirement, Optional, Screen, View, Visit};
use crate::house::orders::guide_sheet::GuideSheetOut;
use crate::http::{Money, Reply};

const TITLE: &str = "导游住宿单|Guide's sheet";

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::staff("/requirements/{requirementId}/guide-sheet", "house.read_guide_sheet", TITLE, of_order)
            .frame(Frame::Print),
        Screen::staff("/groups/{groupId}/guide-sheet", "house.read_group_guide_sheet", TITLE, of_group)
            .frame(Frame::Print),
    ]
}

#[derive(Template, Body!)]
#[template(path = "house/orders/guide_sheet.html")]
struct GuideSheet {
    view: View,
    sheet: GuideSheetOut,
}

async fn of_order(visit: Visit) -> Reply<GuideSheet> {
    let (view, sheet) = visit.read_one::<OfRequirement, _>("house.read_guide_sheet").await?;
    Ok(GuideSheet { view, sheet })
}

async fn of_group(visit: Visit) -> Reply<GuideSheet> {
    let (view, sheet) = visit.read_one::<OfGroup, _>("house.read_group_guide_sheet").await?;
    Ok(GuideSheet { view, sheet })
}

impl GuideSheetOut {
    fn has_cash(&self) -> bool {
        self.stays.iter().any(|stay| stay.pays_cash)
    }

    /// None if a price is unknown.
    fn cash_in_all(&self) -> Option<Money> {
        let amounts = self.stays.iter().filter(|stay| stay.pays_cash).map(|stay| stay.cash_amount.yuan());
        amounts.sum::<Option<_>>().map(Money)
    }
}
