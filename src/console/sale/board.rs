//! The live board.

use std::iter::Sum;

use askama::Template;
use macro_rules_attribute::derive;

use super::{CampaignFilter, SECTION, latest_campaigns};
use crate::console::shell::{Body, Day, Optional, Screen, View, Visit, distinct, read};
use crate::http::{Date, Id, Page, Reply};
use crate::sale::campaigns::CampaignOut;
use crate::sale::campaigns::board::{BoardStockOut, SaleBoardOut};

pub fn screens() -> Vec<Screen> {
    vec![Screen::staff("/live-board", "sale.read_board", "实时看板|Live board", board).menu(SECTION, "chart")]
}

#[derive(Template, Body!)]
#[template(path = "sale/campaigns/board.html")]
struct Board {
    view: View,
    campaigns: Page<CampaignOut>,
    /// None while there is no campaign.
    board: Option<SaleBoardOut>,
}

async fn board(visit: Visit) -> Reply<Board> {
    let reads = [latest_campaigns(), read("sale.board_page", visit.url::<CampaignFilter>()?)];
    let (view, (campaigns, board)) = visit.read(reads).await?;
    Ok(Board { view, campaigns, board })
}

fn total<T, N: Sum>(entries: &[T], count: fn(&T) -> N) -> N {
    entries.iter().map(count).sum()
}

impl SaleBoardOut {
    fn peak(&self) -> i64 {
        self.seconds.iter().map(|second| second.requests).max().unwrap_or(0)
    }

    /// Each total of the last minute, with the class of its colour and its label.
    fn traffic(&self) -> [(&str, &str, i64); 3] {
        [
            ("placed", "下单成功|Placed", total(&self.seconds, |second| second.placed)),
            ("sold-out", "售罄|Sold out", total(&self.seconds, |second| second.sold_out)),
            ("asked", "全部请求|All requests", total(&self.seconds, |second| second.requests)),
        ]
    }

    /// The same, of the rooms.
    fn rooms(&self) -> [(&str, &str, i64); 3] {
        [
            ("placed", "已售|Sold", total(&self.stock, |night| night.sold)),
            ("sold-out", "锁定|Locked", total(&self.stock, |night| night.locked)),
            ("asked", "剩余|Left", total(&self.stock, |night| night.rooms_left)),
        ]
    }

    fn each_hotel(&self) -> Vec<&BoardStockOut> {
        distinct(&self.stock, |night| night.hotel_id)
    }

    fn each_date(&self) -> Vec<&BoardStockOut> {
        let mut nights = distinct(&self.stock, |night| night.date);
        nights.sort_by_key(|night| night.date);
        nights
    }

    fn stock_at(&self, hotel_id: &Id, date: &Date) -> Option<&BoardStockOut> {
        self.stock.iter().find(|night| night.hotel_id == *hotel_id && night.date == *date)
    }

    fn most_said(&self) -> i64 {
        self.complaint_words.iter().map(|said| said.count).max().unwrap_or(0)
    }
}
