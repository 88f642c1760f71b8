//! Declaring routes. Most are one line, which names the `In`, the `Out`, the path and the SQL operation:
//!
//! ```text
//! api.put::<UpdateHotelIn, ()>("/v3/admin/resource/hotels/{hotelId}", "stock.update_hotel");
//! ```
//!
//! The operation gets the caller, the values in the path, the fields of the `In`, and `version` if it takes one.
//! A route that does more than that has a handler, `async fn(Call, In) -> Reply<Out>`.

mod files;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::Method;
use axum::response::Response;
use axum::routing::{MethodFilter, on};
use futures_util::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

pub use files::{Download, Upload};

use super::body::Allowance;
use super::client::Visitor;
use super::openapi::Shape;
use super::route::{Access, Route};
use super::{App, Call, Page, Reply, envelope, input};
use crate::db::{Arguments, Returned, Statement};

pub trait Input: DeserializeOwned + ToSchema + Send + 'static {}
impl<T: DeserializeOwned + ToSchema + Send + 'static> Input for T {}

pub trait Output: Serialize + ToSchema + Send + 'static {}
impl<T: Serialize + ToSchema + Send + 'static> Output for T {}

pub trait Handler<C, I, O>: Clone + Send + Sync + 'static {
    fn handle(self, caller: C, input: I) -> impl Future<Output = Reply<O>> + Send;
}

impl<F, R, C, I, O> Handler<C, I, O> for F
where
    F: FnOnce(C, I) -> R + Clone + Send + Sync + 'static,
    R: Future<Output = Reply<O>> + Send,
{
    fn handle(self, caller: C, input: I) -> impl Future<Output = Reply<O>> + Send {
        self(caller, input)
    }
}

type Responder = Arc<dyn Fn(Arc<App>, Arc<Route>, Request) -> BoxFuture<'static, Reply<Response>> + Send + Sync>;

#[derive(Default)]
pub struct Api {
    routes: Vec<(Route, Responder)>,
    pages: Router<Arc<App>>,
    pub(super) gauge_functions: Vec<&'static str>,
}

/// Routes for signed-in staff. Who may call one is declared with its operation, in SQL.
impl Api {
    pub fn get<I: Input + Arguments, O: Output + Returned>(&mut self, path: &str, operation: &'static str) {
        self.plain::<I, O>(Method::GET, path, operation);
    }

    /// A GET that gives a page of `O`.
    pub fn list<I: Input + Arguments, O: Output + Returned>(&mut self, path: &str, operation: &'static str) {
        let mut route = Route::new::<I, O>(Method::GET, path, operation);
        route.output = Shape::page_of::<O>();
        self.for_staff(route, Call::run::<I, Page<O>>, |page| envelope::success(&page)).passing::<I>().paged();
    }

    pub fn post<I: Input + Arguments, O: Output + Returned>(
        &mut self,
        path: &str,
        operation: &'static str,
    ) -> &mut Route {
        self.plain::<I, O>(Method::POST, path, operation)
    }

    pub fn put<I: Input + Arguments, O: Output + Returned>(
        &mut self,
        path: &str,
        operation: &'static str,
    ) -> &mut Route {
        self.plain::<I, O>(Method::PUT, path, operation)
    }

    pub fn delete<O: Output + Returned>(&mut self, path: &str, operation: &'static str) -> &mut Route {
        self.plain::<super::NoInput, O>(Method::DELETE, path, operation)
    }

    pub fn post_to<I: Input, O: Output>(
        &mut self,
        path: &str,
        operation: &'static str,
        handler: impl Handler<Call, I, O>,
    ) -> &mut Route {
        self.for_staff(Route::new::<I, O>(Method::POST, path, operation), handler, |data| envelope::success(&data))
    }

    fn plain<I: Input + Arguments, O: Output + Returned>(
        &mut self,
        method: Method,
        path: &str,
        operation: &'static str,
    ) -> &mut Route {
        let route = Route::new::<I, O>(method, path, operation);
        self.for_staff(route, Call::run::<I, O>, |data| envelope::success(&data)).passing::<I>()
    }

    fn for_staff<I: Input, O: 'static>(
        &mut self,
        route: Route,
        handler: impl Handler<Call, I, O>,
        respond: fn(O) -> Response,
    ) -> &mut Route {
        self.add(route, move |app, route, request| {
            let handler = handler.clone();
            async move {
                let mut call = Call::new(app, route, &request)?;
                let understood = input::receive_json(request, Allowance::STAFF).await.and_then(|received| {
                    let input = received.input()?;
                    call.take(&received)?;
                    Ok((input, received.turn))
                });
                match understood {
                    Ok((input, _turn)) => handler.handle(call, input).await.map(respond),
                    // A lapsed sign-in or a wrong role is the answer before any fault of shape.
                    Err(malformed) => call.authorize().await.and(Err(malformed)),
                }
            }
        })
    }
}

/// Routes that take no token.
impl Api {
    /// For a link's holder, whose credential is in the path. It waits for locks in the same queues as staff do, so
    /// that one link cannot take up the pool.
    pub fn for_link<I: Input + Arguments, O: Output + Returned>(
        &mut self,
        method: Method,
        path: &str,
        (function, summary): (&'static str, &'static str),
    ) {
        let route = Route::new::<I, O>(method, path, function).access(Access::Open(summary));
        let route = self.add(route, move |app, route, request| async move {
            let received = input::receive(request).await?;
            let Visitor { app, .. } = Visitor::admit(app, &received.head)?;
            let input: I = received.input()?;
            let mut statement = Statement::request();
            let call = statement.invoke(function, None, route.arguments(&received, &app.catalogue)?.0.and(input));
            statement.sql = format!("select {call}::text from core.note_waited({})", Statement::WAITED);
            Ok(envelope::success(&route.decode::<O>(&app.db.request(None, statement).await?)?))
        });
        route.passing::<I>();
    }

    /// A POST for anyone.
    pub fn open<I: Input, O: Output>(
        &mut self,
        path: &str,
        (name, summary): (&'static str, &'static str),
        handler: impl Handler<Visitor, I, O>,
    ) -> &mut Route {
        self.add(Route::new::<I, O>(Method::POST, path, name).access(Access::Open(summary)), move |app, _, request| {
            let handler = handler.clone();
            async move {
                let received = input::receive(request).await?;
                let handling = handler.handle(Visitor::admit(app, &received.head)?, received.input()?);
                Ok(envelope::success(&handling.await?))
            }
        })
    }
}

impl Api {
    /// A route that reads its request and writes its response itself.
    pub fn add<R: Future<Output = Reply<Response>> + Send + 'static>(
        &mut self,
        route: Route,
        respond: impl Fn(Arc<App>, Arc<Route>, Request) -> R + Send + Sync + 'static,
    ) -> &mut Route {
        let responder: Responder = Arc::new(move |app, route, request| Box::pin(respond(app, route, request)));
        &mut self.routes.push_mut((route, responder)).0
    }

    /// Pages and assets, which are no part of the REST API.
    pub fn merge(&mut self, pages: Router<Arc<App>>) {
        self.pages = std::mem::take(&mut self.pages).merge(pages);
    }

    /// A SQL function that returns gauges for `/metrics`: a list of `{name, labels, value}`.
    pub fn gauges(&mut self, function: &'static str) {
        self.gauge_functions.push(function);
    }

    pub fn routes(&self) -> impl Iterator<Item = &Route> {
        self.routes.iter().map(|(route, _)| route)
    }

    pub(super) fn into_router(self) -> (Router<Arc<App>>, Vec<Arc<Route>>) {
        let (mut router, mut routes) = (self.pages, Vec::new());
        for (route, respond) in self.routes {
            let route = Arc::new(route);
            let method = MethodFilter::try_from(route.method.clone()).expect("routes use standard methods");
            let own = route.clone();
            let handler = move |State(app): State<Arc<App>>, request: Request| respond(app, own.clone(), request);
            router = router.route(&route.path.template, on(method, handler));
            routes.push(route);
        }
        (router, routes)
    }
}
