//! Finance's export, and the live board.

use std::io::Cursor;

use calamine::{Reader, Xlsx};
use serde_json::json;

use super::*;
use crate::support::partner::{Manner, Service};

#[tokio::test]
async fn the_books_balance_with_the_fee_beside_the_lines() {
    let shop = Shop::with(&["payment", "pms.sim"]).await;
    shop.change("/rules", json!({"pricing": pricing::worked_example()})).await.ok();
    shop.partner.next(Service::Reservations, [Manner::Accept, Manner::Refuse]);
    for end in ["CONFIRMED", "CANCELLED"] {
        let order = shop.unpaid(with(shop.stay(1, 2), json!({"expectedTotal": 890}))).await;
        shop.pay_online(&order).await;
        shop.wait_for(&order, end).await;
    }
    shop.quiet().await;

    let days = format!("from={}&to={}", shop.date(-31), shop.date(0));
    let accounts = shop.finance.get(&format!("{ADMIN}/accounts?{days}")).await.ok();
    let line = |account: &Value| {
        format!("{} {} {}", account["account"].as_str().unwrap(), account["debit"], account["credit"])
    };
    let mut lines: Vec<String> = accounts.as_array().unwrap().iter().map(line).collect();
    lines.sort();
    let expected = [
        "主营业务收入-客房收入 0.00 850.00",
        "主营业务收入-餐饮收入 0.00 160.00",
        "应交税费-代收税费 0.00 25.00",
        "应收账款 1780.00 1780.00",
        "财务费用-手续费 10.68 0.00",
        "银行存款 1769.32 890.00",
        "销售费用-接送补贴 60.00 0.00",
        "销售费用-渠道佣金 85.00 0.00",
    ];
    assert_eq!(lines, expected);

    let download = shop.finance.request(reqwest::Method::GET, &format!("{ADMIN}/export/books?{days}")).send().await;
    let mut book = Xlsx::new(Cursor::new(download.unwrap().bytes().await.unwrap())).unwrap();
    let mut fen = |sheet: &str, at: usize| -> Vec<i64> {
        let cells = book.worksheet_range(sheet).unwrap();
        cells
            .rows()
            .skip(1)
            .map(|row| (row[at].to_string().parse().unwrap_or(0.0) * 100.0_f64).round() as i64)
            .collect()
    };
    assert_eq!((fen("应收", 7), fen("应收", 8), fen("退款", 2)), (vec![89_000], vec![534], vec![89_000]));
    for (sheet, debit) in [("科目汇总", 1), ("分录", 4)] {
        assert_eq!([debit, debit + 1].map(|at| fen(sheet, at).iter().sum::<i64>()), [370_500; 2], "{sheet}");
    }
}

#[tokio::test]
async fn the_board_shows_what_is_happening() {
    let shop = Shop::with(&["sms", "pms.sim"]).await;
    shop.partner.next(Service::Reservations, [Manner::Accept, Manner::Drop]);
    let confirmed = shop.paid_by_hand(shop.rooms(1, 1, 2)).await;
    shop.wait_for(&confirmed, "CONFIRMED").await;
    // An order that finds the campaign busy is tried again, and the board counts each try.
    shop.quiet().await;
    shop.paid_by_hand(shop.stay(1, 1)).await;
    let buyer = shop.buyer().await;
    shop.quiet().await;
    let own = order_no(shop.order(&buyer, shop.rooms(1, 1, 3)).await);
    shop.order(&shop.buyer().await, shop.rooms(1, 1, 5)).await.refused(810_001);
    for text in ["退款太慢了", "退款太慢了", "退款还没到账, refund please"] {
        buyer.post(&format!("/v3/sale/orders/{own}/complaints"), json!({"text": text})).await.ok();
    }
    shop.admin(&format!("/orders/{confirmed}/complaints"), json!({"text": "要求退款"})).await.ok();
    shop.quiet().await;

    let board = shop.revenue.get(&shop.path("/board")).await.ok();
    let total = |field| column(&board["seconds"], field).iter().map(|count| count.parse::<i32>().unwrap()).sum::<i32>();
    assert_eq!(["requests", "placed", "soldOut"].map(total), [4, 3, 1]);
    assert_eq!(["roomsLeft", "sold", "locked"].map(|field| &board["stock"][0][field]), [4, 3, 3]);
    assert_eq!(["unpaid", "paidUnconfirmed", "needPerson"].map(|field| &board[field]), [1, 1, 0]);
    assert_eq!(
        ["kind", "tries", "failed"].map(|field| column(&board["pmsCalls"], field).remove(1)),
        ["sale.reserve", "2", "1"]
    );
    assert_eq!(board["messages"], json!({"sent": 1, "failed": 0, "unknown": 0, "queued": 2}));
    assert_eq!(board["complaintWords"][0], json!({"word": "退款", "count": 3}));
    assert!(board["pricingMicroseconds"].as_i64() > Some(0) && board["syncLagSeconds"].is_number());
}
