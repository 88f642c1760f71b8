//! What a person sees of the simulated partner: a pay page, and the messages that it did not really send.

use std::sync::Arc;

use askama::Template;
use axum::Router;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{Html, Redirect};
use axum::routing::get;
use serde_json::{Value, json};

use super::{Service, Shared};

const MOST_MESSAGES_SHOWN: usize = 50;

type Page = Result<Html<String>, StatusCode>;

pub fn routes() -> Router<Arc<Shared>> {
    Router::new().route("/pay/{key}", get(pay_page).post(pay)).route("/inbox", get(inbox))
}

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<h2>¥{{ amount }}</h2>
    {% if status == "PENDING" %}
    <form method="post"><button style="font: inherit; padding: .6em 2em">模拟支付</button></form>
    {% else if status == "SUCCEEDED" %}<p role="status">已支付。请回到订单页面。</p>
    {% else %}<p role="status">此支付已关闭。</p>{% endif %}"#
)]
struct Checkout<'a> {
    amount: &'a Value,
    status: &'a str,
}

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"{% for (phone, words, link) in messages %}
    <p><b>{{ phone }}</b><br>{{ words }}{% if !link.is_empty() %}<a href="{{ link }}">{{ link }}</a>{% endif %}</p>
    {% else %}<p>还没有短信。</p>{% endfor %}"#
)]
struct Inbox<'a> {
    messages: Vec<(&'a str, &'a str, &'a str)>,
}

fn page(title: &'static str, content: &impl Template) -> Page {
    let content = content.render().map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    Ok(Html(format!(
        "<!doctype html><html lang=zh-CN><meta charset=utf-8><meta name=viewport content='width=device-width'>\
         <title>{title}</title><main style='font: 1.1rem system-ui; max-width: 36em; margin: 10vh auto; \
         overflow-wrap: anywhere'><h1>{title}</h1><p>仅供演示:不会发出真实短信,也不会发生真实扣款。\
         <span lang=en>Simulated: nothing is sent or charged.</span></p><hr>{content}</main>"
    )))
}

async fn inbox(State(shared): State<Arc<Shared>>) -> Page {
    let mut books = shared.books();
    let newest = books.desk(Service::Messages).records.iter().rev().take(MOST_MESSAGES_SHOWN);
    let messages = newest.filter_map(|message| {
        // A message that has a link ends with it.
        let text = message["text"].as_str()?;
        let (words, link) = text.split_at(text.rfind("http://").unwrap_or(text.len()));
        Some((message["phone"].as_str()?, words, link))
    });
    page("模拟短信收件箱", &Inbox { messages: messages.collect() })
}

async fn pay_page(State(shared): State<Arc<Shared>>, Path(key): Path<String>) -> Page {
    let payment = shared.books().record(Service::Payments, &key).cloned().ok_or(StatusCode::NOT_FOUND)?;
    page("模拟收银台", &Checkout { amount: &payment["amount"], status: payment["status"].as_str().unwrap_or_default() })
}

async fn pay(State(shared): State<Arc<Shared>>, Path(key): Path<String>) -> Result<Redirect, StatusCode> {
    shared.books().record(Service::Payments, &key).ok_or(StatusCode::NOT_FOUND)?;
    let paid = shared.books().pay(&key);
    if let Some(mut callback) = paid {
        callback["type"] = json!("payment");
        if let Err(cause) = shared.call_back(&shared.signer, &callback).await {
            tracing::warn!("the simulated partner could not call back: {cause}");
        }
    }
    Ok(Redirect::to(&format!("/pay/{key}")))
}
