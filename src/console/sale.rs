//! Flash sales, as staff run them.

use super::page::{Page, Render, template};

const SECTION: &str = "特卖|Sales";
const CHANNELS: &str = "sale.list_channels(actor, 1, 1000)";
const CAMPAIGNS: &str = "sale.list_campaigns(actor, null, null, 1, 200)";

/// A read over `chosen`: the campaign asked for, else the newest that is on sale, else the newest. Null with none.
macro_rules! of_chosen_campaign {
    ($read:literal) => {
        concat!(
            "(select ",
            $read,
            " from coalesce($campaignId::bigint, (select id from sale.campaign
                order by status <> 'DRAFT' and core.now() between opens_at and closes_at desc, id desc limit 1)) chosen
              where chosen is not null)"
        )
    };
}

pub fn pages() -> Vec<Page> {
    let pages = campaigns().into_iter().chain(orders()).chain(buyers());
    pages.map(|page| page.with("sale.css").with("sale.js")).collect()
}

fn campaigns() -> Vec<Page> {
    vec![
        Page::staff("/campaigns", "sale.list_campaigns", "活动|Campaigns", template!("sale/campaigns.html"))
            .read("campaigns", "sale.list_campaigns(actor, $keyword, $stage, $page::integer, 50)")
            .read("channels", CHANNELS)
            .sends_links()
            .menu(SECTION, "tag"),
        campaign_tab("/campaigns/{campaignId}", "sale.read_campaign", template!("sale/campaign.html")).sends_links(),
        campaign_tab("/campaigns/{campaignId}/rules", "sale.list_rules", template!("sale/rules.html"))
            .read("versions", "sale.list_rules(actor, $campaignId::bigint, $page::integer, 50)")
            .read("facts", "sale.list_facts(actor)")
            .read("factors", "sale.list_factors(actor)")
            .with("rules.js"),
        campaign_tab("/campaigns/{campaignId}/stock", "sale.list_channel_stock", template!("sale/stock.html")).read(
            "stock",
            "sale.list_channel_stock(actor, $campaignId::bigint, $roomTypeId::bigint, $channel, $from::date, $to::date,
                $page::integer, 50)",
        ),
        campaign_tab("/campaigns/{campaignId}/limits", "sale.read_campaign", template!("sale/limits.html")),
        campaign_tab("/campaigns/{campaignId}/trial", "sale.explain", template!("sale/trial.html"))
            .read("member", "(select phone from sale.member where id = $memberId::bigint)")
            .read(
                "trial",
                "case when $roomTypeId::bigint is not null then
                    sale.explain(actor, $campaignId::bigint, $memberId::bigint, $channel, $roomTypeId::bigint,
                        $checkIn::date, $checkOut::date, $rooms::integer, $guests::integer, $paymentMethod) end",
            ),
        Page::staff("/live-board", "sale.read_board", "实时看板|Live board", template!("sale/board.html"))
            .read("campaigns", CAMPAIGNS)
            .read("chosen", of_chosen_campaign!("chosen"))
            .read("board", of_chosen_campaign!("sale.read_board(actor, chosen)"))
            .menu(SECTION, "chart"),
    ]
}

fn campaign_tab(path: &'static str, operation: &'static str, render: Render) -> Page {
    Page::staff(path, operation, "活动|Campaign", render)
        .read("offer", "sale.read_campaign(actor, $campaignId::bigint)")
        .read("channels", CHANNELS)
        .under("/campaigns")
}

fn orders() -> Vec<Page> {
    vec![
        Page::staff("/sale-orders", "sale.list_orders", "特卖订单|Sale orders", template!("sale/orders.html"))
            .read("orders", "sale.list_orders(actor, $campaignId::bigint, $status, $keyword, $page::integer, 50)")
            .read("campaigns", CAMPAIGNS)
            .menu(SECTION, "cart"),
        Page::staff("/sale-orders/{orderNo}", "sale.read_order", "订单|Order", template!("sale/order.html"))
            .read("sale", "sale.read_order(actor, $orderNo)")
            .read("channels", CHANNELS)
            .under("/sale-orders"),
        Page::staff("/payments", "sale.list_payments", "收款与退款|Payments", template!("sale/payments.html"))
            .read("payments", "sale.list_payments(actor, $refundStatus, $page::integer, 50)")
            .menu(SECTION, "receipt"),
        Page::staff("/sale-accounts", "sale.read_accounts", "特卖账目|Accounts", template!("sale/books.html"))
            .read("from", "coalesce($from::date, date_trunc('month', core.today())::date)")
            .read(
                "accounts",
                "sale.read_accounts(actor, coalesce($from::date, date_trunc('month', core.today())::date),
                    coalesce($to::date, core.today()), $campaignId::bigint)",
            )
            .read("campaigns", CAMPAIGNS)
            .menu(SECTION, "list"),
    ]
}

fn buyers() -> Vec<Page> {
    vec![
        Page::staff("/members", "sale.list_members", "会员|Members", template!("sale/members.html"))
            .read("members", "sale.list_members(actor, $keyword, $page::integer, 50)")
            .read("channels", CHANNELS)
            .menu(SECTION, "group"),
        Page::staff("/channels", "sale.list_channels", "渠道与系数|Channels", template!("sale/channels.html"))
            .read("channels", "sale.list_channels(actor, $page::integer, 50)")
            .read("factors", "sale.list_factors(actor)")
            .menu(SECTION, "sliders"),
        Page::staff("/screening", "sale.list_screened", "风控|Screening", template!("sale/screening.html"))
            .read("campaigns", CAMPAIGNS)
            .read("chosen", of_chosen_campaign!("chosen"))
            .read("suspects", of_chosen_campaign!("sale.list_screened(actor, chosen, $page::integer, 50)"))
            .read("blocked", "sale.list_blocked_fingerprints(actor, $page::integer, 50)")
            .menu(SECTION, "key"),
    ]
}
