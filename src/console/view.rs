//! What a template sees. Every label is written once, in place, as `中文|English`.

use std::fmt::Display;
use std::sync::Arc;

use askama::Template;
use askama::filters::Safe;
use axum::http::Uri;
use axum::http::request::Parts;

use super::data::Data;
use super::field::Field;
use super::words::{self, Language};
use super::{assets, session};
use crate::http::App;

/// What a list page asks its read for.
const PAGE_SIZE: usize = 50;

pub struct View {
    /// The page's reads by name, with `me` and `now`.
    pub data: Data,
    /// The values in the path and the query.
    pub query: Data,
    pub today: Data,
    pub language: Language,
    uri: Uri,
    app: Arc<App>,
}

#[derive(Template)]
#[template(ext = "html", source = r#"<span class="badge {{ tone }}">{{ label }}</span>"#)]
struct Badge<'a> {
    label: &'a str,
    tone: &'a str,
}

#[derive(Template)]
#[template(path = "shell/pager.html")]
struct Pager<'a> {
    view: &'a View,
    total: usize,
    page: usize,
    pages: usize,
}

impl View {
    pub fn new(app: Arc<App>, head: &Parts, query: Data, data: Data) -> Self {
        let today = data["now"].plus_days(0);
        Self { data, query, today, language: session::language(&head.headers), uri: head.uri.clone(), app }
    }

    pub fn t<'a>(&self, label: &'a str) -> &'a str {
        self.language.pick(label)
    }

    /// A label with a value in place of its `{}`.
    pub fn tf(&self, label: &str, value: impl Display) -> String {
        self.language.fill(label, &value.to_string())
    }

    /// Whether the signed-in role may run a SQL operation.
    pub fn may(&self, operation: &str) -> bool {
        let roles = self.app.catalogue.operations.get(operation).map(|operation| &operation.roles);
        roles.is_some_and(|roles| roles.iter().any(|role| self.data["me"]["role"] == **role))
    }

    pub fn is_me(&self, user_id: &Data) -> bool {
        user_id.known() && *user_id == self.data["me"]["userId"]
    }

    /// A code's name in `words/`, or the code itself if it has none.
    pub fn word<'a>(&self, topic: &str, code: &'a Data) -> &'a str {
        words::find(topic, code.text()).map_or(code.text(), |word| self.t(word.label))
    }

    /// The codes of a topic in `words/`, in their order there.
    pub fn codes(&self, topic: &str) -> Vec<Data> {
        words::of(topic).iter().map(|word| Data::Text(word.code.into())).collect()
    }

    /// A topic's names by code, for a script.
    pub fn names(&self, topic: &str) -> Data {
        let named = words::of(topic).iter().map(|word| (word.code.into(), Data::Text(self.t(word.label).into())));
        Data::Object(named.collect())
    }

    pub fn tone(&self, topic: &str, code: &Data) -> &'static str {
        words::find(topic, code.text()).map_or("plain", |word| word.tone)
    }

    /// A state, in words and in colour.
    pub fn badge(&self, topic: &str, code: &Data) -> askama::Result<Safe<String>> {
        Badge { label: self.word(topic, code), tone: self.tone(topic, code) }.render().map(Safe)
    }

    pub fn weekday(&self, date: &Data) -> &str {
        const NAMES: [&str; 7] = ["周一|Mon", "周二|Tue", "周三|Wed", "周四|Thu", "周五|Fri", "周六|Sat", "周日|Sun"];
        date.date().map_or("", |date| self.t(NAMES[date.weekday().to_monday_zero_offset() as usize]))
    }

    /// How far a date is from today, such as "in 3 days".
    #[allow(clippy::wrong_self_convention, reason = "it converts nothing")]
    pub fn from_today(&self, date: &Data) -> String {
        match date.date().zip(self.today.date()).map(|(date, today)| (date - today).get_days()) {
            None => String::new(),
            Some(0) => self.t("今天|today").into(),
            Some(1) => self.t("明天|tomorrow").into(),
            Some(days @ 2..) => self.tf("{} 天后|in {} days", days),
            Some(days) => self.tf("{} 天前|{} day(s) ago", -days),
        }
    }

    pub fn input<'a>(&self, name: &'a str, label: &'a str) -> Field<'a> {
        Field::new(self.language, name, label)
    }

    /// A field of a filter form, holding what the query gave for it.
    pub fn filter<'a>(&self, name: &'a str, label: &'a str) -> Field<'a> {
        self.input(name, label).value(&self.query[name])
    }

    /// The count and the page links of a list: `{records, total}`, read with a page size of 50.
    pub fn pager(&self, list: &Data) -> askama::Result<Safe<String>> {
        let total = list["total"].text().parse().unwrap_or(0_usize);
        let page = self.query["page"].text().parse().unwrap_or(1);
        Pager { view: self, total, page, pages: total.div_ceil(PAGE_SIZE) }.render().map(Safe)
    }

    /// This page's address with one value of its query changed, and so back on its first page.
    pub fn link(&self, name: &str, value: impl Display) -> String {
        let given = form_urlencoded::parse(self.uri.query().unwrap_or_default().as_bytes());
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(given.filter(|(key, _)| key != name && key != "page")).append_pair(name, &value.to_string());
        format!("{}?{}", self.uri.path(), query.finish())
    }

    /// A symbol of `assets/icons.svg`. It only ever stands beside words.
    pub fn icon(&self, name: &'static str) -> Safe<String> {
        Safe(format!(r#"<svg class="icon" aria-hidden="true"><use href="{}#{name}"/></svg>"#, assets::url("icons.svg")))
    }
}
