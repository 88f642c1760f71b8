//! Declaring a page: its path, who may open it, what it reads, and its template.

use std::sync::{Arc, OnceLock};

use axum::Router;
use axum::extract::{FromRequestParts, RawPathParams, Request, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;

use super::data::Data;
use super::frame::{self, ErrorPage, Frame};
use super::reads::Reads;
use super::view::View;
use crate::db::{Error, Statement};
use crate::http::{App, Call, Reply};

pub const LINKS_ARE_LOCAL: &str = "core.links_are_local()";

pub type Render = fn(&View) -> askama::Result<String>;
/// The ids that a request's credentials vouch for, by name.
pub type Vouch = fn(&App, &HeaderMap) -> Vec<(&'static str, Option<i64>)>;

/// A file in `templates/`. It sees the fields and methods of [`View`].
macro_rules! template {
    ($path:tt) => {{
        #[derive(askama::Template)]
        #[template(path = $path)]
        struct Body<'a>(&'a $crate::console::view::View);

        impl std::ops::Deref for Body<'_> {
            type Target = $crate::console::view::View;

            fn deref(&self) -> &Self::Target {
                self.0
            }
        }
        |view| askama::Template::render(&Body(view))
    }};
}
pub(super) use template;

pub struct Page {
    pub path: &'static str,
    pub title: &'static str,
    /// Whoever may run this operation may open the page, so roles are listed once, in SQL.
    pub operation: Option<&'static str>,
    pub frame: Frame,
    pub menu: Option<Menu>,
    /// The path of the menu entry that is marked while this page is open.
    pub under: &'static str,
    pub assets: Vec<&'static str>,
    pub render: Render,
    pub sends_links: bool,
    reads: Vec<(&'static str, &'static str)>,
    vouch: Vouch,
    joined: OnceLock<Reads>,
}

pub struct Menu {
    pub section: &'static str,
    pub icon: &'static str,
}

impl Page {
    pub fn staff(path: &'static str, operation: &'static str, title: &'static str, render: Render) -> Self {
        Self { operation: Some(operation), frame: Frame::Desk, ..Self::open(path, title, render) }
    }

    /// A page for a phone, with no sign-in.
    pub fn open(path: &'static str, title: &'static str, render: Render) -> Self {
        let (assets, reads, joined) = (Vec::new(), Vec::new(), OnceLock::new());
        Self {
            path,
            title,
            operation: None,
            frame: Frame::Phone,
            menu: None,
            under: path,
            assets,
            render,
            sends_links: false,
            reads,
            vouch: |_, _| Vec::new(),
            joined,
        }
    }

    /// Gives the template `data[name]`. In `sql`, `actor` is the signed-in user, and `$name` a value of the URL.
    pub fn read(mut self, name: &'static str, sql: &'static str) -> Self {
        self.reads.push((name, sql));
        self
    }

    /// Gives the reads values that the URL cannot: any of the same name there is ignored.
    pub fn vouched_for(self, vouch: Vouch) -> Self {
        Self { vouch, ..self }
    }

    pub fn menu(self, section: &'static str, icon: &'static str) -> Self {
        Self { menu: Some(Menu { section, icon }), ..self }
    }

    pub fn under(self, under: &'static str) -> Self {
        Self { under, ..self }
    }

    pub fn frame(self, frame: Frame) -> Self {
        Self { frame, ..self }
    }

    /// What is done on this page sends links out, so it warns at its top while they would not open.
    pub fn sends_links(self) -> Self {
        Self { sends_links: true, ..self }.read("linksAreLocal", LINKS_ARE_LOCAL)
    }

    /// A script or a stylesheet in `assets/` that only this page needs.
    pub fn with(mut self, asset: &'static str) -> Self {
        self.assets.push(asset);
        self
    }
}

pub fn routes(pages: Vec<Page>) -> Router<Arc<App>> {
    let pages: Arc<[Page]> = pages.into();
    let mut router = Router::new();
    for index in 0..pages.len() {
        let all = pages.clone();
        let handler = async move |State(app): State<Arc<App>>, request: Request| {
            let error_page = ErrorPage::for_request(&request, all[index].operation.is_some());
            respond(app, &all, &all[index], request).await.unwrap_or_else(|error| error_page.carry(error))
        };
        router = router.route(pages[index].path, get(handler));
    }
    router
}

async fn respond(app: Arc<App>, pages: &[Page], page: &Page, request: Request) -> Reply<Response> {
    let call = page.operation.map(|operation| Call::from_headers(app.clone(), operation, &request)).transpose()?;
    let (mut head, _) = request.into_parts();
    let in_path = RawPathParams::from_request_parts(&mut head, &()).await;
    let in_path = in_path.map_err(|_| Error::named("FIELD_MALFORMED", [&"URL"]))?;
    let in_query = form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes());
    let given = in_query.chain(in_path.iter().map(|(name, value)| (name.into(), value.into())));
    let vouched = (page.vouch)(&app, &head.headers);
    if call.is_none() && vouched.iter().all(|(_, id)| id.is_none()) {
        app.clients.visits.admit(app.clients.of(&head))?;
    }
    let vouched =
        vouched.into_iter().map(|(name, id)| (name.into(), id.map_or(Data::Null, |id| Data::Number(id.to_string()))));
    let given = given.map(|(name, value)| (name.into(), Data::Text(value.trim().into())));
    let query = Data::Object(given.chain(vouched).collect());

    let first_parameter = if call.is_some() { Call::FIRST_OWN_PARAMETER } else { 2 };
    let reads = page.joined.get_or_init(|| Reads::join(&page.reads, page.operation, &app.catalogue, first_parameter));
    let mut arguments = reads.arguments(&query)?;
    let data = match call {
        Some(call) => call.select(&reads.sql, arguments).await?,
        None => {
            arguments.insert(0, None::<i32>.into());
            app.db.request(Statement::new(format!("select {}::text", reads.sql), arguments)).await?
        }
    };

    let view = View::new(app, &head, query, data);
    if page.path == "/"
        && let Some(home) = frame::menu(pages, &view).next()
    {
        let setting_up = askama::PrimitiveType::get(&view.data["setup"]["leftCount"]);
        return Ok(Redirect::to(if setting_up { "/setup" } else { home.path }).into_response());
    }
    frame::respond(pages, page, &view).map_err(Error::internal)
}
