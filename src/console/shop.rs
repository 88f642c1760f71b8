//! The buyer's pages, for phones. The buyer's token is kept in a cookie that scripts cannot read.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method};
use axum::response::Response;
use axum::routing::post;
use qrcode::QrCode;
use qrcode::render::svg;

use super::page::{Page, Render, template};
use super::{cookies, session};
use crate::http::client::Visitor;
use crate::http::{App, NoInput, Reply, input};
use crate::sale::buyer::{self, Buyer, BuyerClaims};

pub const SIGN_IN: &str = "/shop/sign-in";

/// The member who is signed in, or else a refusal.
macro_rules! member {
    () => {
        "sale.signed_in($member::bigint, $tokenVersion::integer, $token::bigint)"
    };
}

/// A read over `member` and `channel`, which are null for a visitor who has not signed in.
macro_rules! as_visitor {
    ($read:literal) => {
        concat!(
            "(select ",
            $read,
            " from (select case when $member::bigint is not null then ",
            member!(),
            " end, $channel::bigint) visitor (member, channel))"
        )
    };
}

pub fn pages() -> Vec<Page> {
    let pages = [
        Page::open(SIGN_IN, "登录|Sign in", template!("shop/sign_in.html")),
        for_buyers("/shop", "特卖|Offers", template!("shop/offers.html"))
            .read("offers", as_visitor!("sale.list_offers(member, channel)")),
        for_buyers("/shop/{campaignId}", "特卖|Offer", template!("shop/offer.html"))
            .read("offer", as_visitor!("sale.read_offer(member, channel, $campaignId::bigint)"))
            .read(
                "nights",
                as_visitor!(
                    "sale.read_offer_nights(member, channel, $campaignId::bigint, coalesce($roomTypeId::bigint,
                        (sale.room_types_json(sale.campaign($campaignId::bigint)) -> 0 ->> 'roomTypeId')::bigint))"
                ),
            )
            .with("shop_order.js"),
        for_buyers("/shop/orders", "我的订单|My orders", template!("shop/orders.html"))
            .read("orders", concat!("sale.list_own_orders(", member!(), ", $page::integer, 50)"))
            .read("waits", concat!("sale.list_own_waits(", member!(), ")")),
        for_buyers("/shop/orders/{orderNo}", "订单|Order", template!("shop/order.html"))
            .read("order", concat!("sale.read_own_order(", member!(), ", $orderNo)")),
    ];
    pages.map(|page| page.with("shop.css").with("shop.js")).into()
}

fn for_buyers(path: &'static str, title: &'static str, render: Render) -> Page {
    Page::open(path, title, render).vouched_for(|app, headers| {
        let token = BuyerClaims::of(app, &Method::GET, headers).ok();
        let claims = token.map(|token| token.claims);
        vec![
            ("token", token.map(|token| token.fingerprint)),
            ("member", claims.map(|claims| claims.member_id)),
            ("tokenVersion", claims.map(|claims| claims.token_version.into())),
            ("channel", claims.map(|claims| claims.channel_id)),
        ]
    })
}

pub fn routes() -> Router<Arc<App>> {
    Router::new().route("/shop/session", post(sign_in).delete(sign_out))
}

async fn sign_in(State(app): State<Arc<App>>, request: Request) -> Reply<Response> {
    cookies::refuse_other_sites(request.headers())?;
    let received = input::receive(request).await?;
    let signed_in = crate::sale::sign_in::sign_in(Visitor::admit(app, &received.head)?, (), received.input()?).await?;
    let lifetime = format!("; Max-Age={}", signed_in.lifetime_seconds);
    Ok(session::setting(&received.head.headers, buyer::COOKIE, &signed_in.token, &lifetime))
}

async fn sign_out(State(app): State<Arc<App>>, headers: HeaderMap) -> Reply<Response> {
    cookies::refuse_other_sites(&headers)?;
    let token = BuyerClaims::of(&app, &Method::DELETE, &headers);
    let ending = async { Buyer::new(app, "sale.sign_out", token?).end_token((), NoInput {}).await };
    session::signed_out(&headers, buyer::COOKIE, ending.await)
}

/// An SVG image, or nothing for an address too long for any QR code.
pub fn qr_code(address: &str) -> String {
    QrCode::new(address).map(|code| code.render::<svg::Color>().build()).unwrap_or_default()
}
