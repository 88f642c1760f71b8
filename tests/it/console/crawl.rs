//! Reading pages without a browser.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use reqwest::header::HeaderMap;
use reqwest::redirect::Policy;

use crate::support::Caller;

pub fn cookie_of(caller: &Caller) -> String {
    format!("holdfast_session={}", caller.token.as_deref().unwrap_or_default())
}

pub struct Visitor {
    client: reqwest::Client,
    base: String,
    cookie: String,
}

pub struct Shown {
    pub address: String,
    pub status: u16,
    pub location: Option<String>,
    pub headers: HeaderMap,
    pub html: String,
}

impl Visitor {
    pub fn new(caller: &Caller) -> Self {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(Policy::none()).build().unwrap();
        Self { client, base: caller.base.clone(), cookie: cookie_of(caller) }
    }

    pub fn in_english(self) -> Self {
        Self { cookie: self.cookie + "; holdfast_language=en", ..self }
    }

    pub async fn open(&self, address: &str) -> Shown {
        let request = self.client.get(format!("{}{address}", self.base));
        let response = request.header("cookie", &self.cookie).header("accept", "text/html").send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let location = headers.get("location").map(|location| location.to_str().unwrap().into());
        Shown { address: address.into(), status, location, headers, html: response.text().await.unwrap() }
    }

    /// Follows links and dialogs from the home page, to at most `most(kind)` pages whose addresses are of one kind.
    pub async fn crawl(&self, most: impl Fn(&str) -> usize) -> Vec<Shown> {
        static PARTICULARS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"=[^&]*|[\d-]*\d").unwrap());
        let mut waiting = VecDeque::from(self.open("/").await.location.into_iter().collect::<Vec<_>>());
        let (mut seen, mut counts, mut pages) = (HashSet::new(), HashMap::new(), Vec::new());
        while let Some(address) = waiting.pop_front() {
            let kind = PARTICULARS.replace_all(&address, "*").into_owned();
            let count = counts.entry(kind.clone()).or_insert(0);
            if *count < most(&kind) && seen.insert(address.clone()) {
                *count += 1;
                let page = self.open(&address).await;
                waiting.extend(page.links());
                pages.push(page);
            }
        }
        pages
    }
}

impl Shown {
    fn links(&self) -> Vec<String> {
        static LINK: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"(?:<a [^>]*?href|data-dialog)="(/[^"]+)""#).unwrap());
        static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{(\w+)\}").unwrap());
        let links = LINK.captures_iter(&self.html).map(|found| {
            // A placeholder takes the nearest `data-values` before it.
            let before = &self.html[..found.get(0).unwrap().start()];
            let link = PLACEHOLDER.replace_all(&found[1], |name: &Captures| {
                let quoted = [format!("{}&#34;:&#34;", &name[1]), format!("\"{}\": ", &name[1])];
                let start = quoted.iter().filter_map(|key| Some(before.rfind(key)? + key.len())).max().unwrap();
                before[start..].chars().take_while(char::is_ascii_digit).collect::<String>()
            });
            link.replace("&#38;", "&").replace("&amp;", "&")
        });
        links.collect()
    }

    /// Each REST route that the page can call, as a method and a path.
    pub fn calls(&self) -> Vec<(&str, &str)> {
        static CALL: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"data-(?:send="(\w+) |download="|source=")([^"?]+)"#).unwrap());
        let calls = CALL
            .captures_iter(&self.html)
            .map(|found| (found.get(1).map_or("GET", |method| method.as_str()), found.get(2).unwrap().as_str()));
        calls.filter(|(_, path)| !path.contains("/session")).collect()
    }

    /// The fields that a screen reader would have no name for.
    pub fn unlabelled_fields(&self) -> Vec<&str> {
        static TAG: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"</?label|<(?:input|select|textarea)[^>]*").unwrap());
        let mut in_label = false;
        let tags = TAG.find_iter(&self.html).map(|tag| tag.as_str());
        tags.filter(|tag| {
            if tag.ends_with("label") {
                in_label = *tag == "<label";
                return false;
            }
            !in_label && !tag.contains("hidden") && !tag.contains("aria-label")
        })
        .collect()
    }
}
