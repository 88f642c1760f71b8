//! Declaring routes. A route names its SQL operation and a handler; its OpenAPI entry follows from their types.
//!
//! A handler is `async fn(Call, P, I) -> Reply<O>`. `P` is the path's values, and `I` the query of a GET or the
//! JSON body of any other method.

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
use super::input::{self, FromPath, Paging, Preview, Received};
use super::openapi::{Access, Route, Shape};
use super::{App, Call, Page, Reply, envelope};

pub trait Input: DeserializeOwned + ToSchema + Send + 'static {}
impl<T: DeserializeOwned + ToSchema + Send + 'static> Input for T {}

pub trait Output: Serialize + ToSchema + Send + 'static {}
impl<T: Serialize + ToSchema + Send + 'static> Output for T {}

pub trait Handler<C, P, I, O>: Copy + Send + Sync + 'static {
    fn handle(self, caller: C, path: P, input: I) -> impl Future<Output = Reply<O>> + Send;
}

impl<F, R, C, P, I, O> Handler<C, P, I, O> for F
where
    F: Fn(C, P, I) -> R + Copy + Send + Sync + 'static,
    R: Future<Output = Reply<O>> + Send,
{
    fn handle(self, caller: C, path: P, input: I) -> impl Future<Output = Reply<O>> + Send {
        self(caller, path, input)
    }
}

type Responder = Arc<dyn Fn(Arc<App>, Request) -> BoxFuture<'static, Reply<Response>> + Send + Sync>;

#[derive(Default)]
pub struct Api {
    pub(super) router: Router<Arc<App>>,
    pub(super) routes: Vec<Route>,
}

impl Api {
    /// A route for signed-in staff. Who may call it is declared with the operation, in SQL.
    pub fn route<P: FromPath, I: Input, O: Output>(
        &mut self,
        method: Method,
        path: &str,
        operation: &'static str,
        handler: impl Handler<Call, P, I, O>,
    ) {
        let route = Route::new::<P, I>(method, path, operation, Shape::of::<O>());
        self.staff_route(route, Received::input, handler, |data| envelope::success(&data));
    }

    /// A GET that also takes `page` and `pageSize`, which become the operation's last two arguments.
    pub fn list<P: FromPath, I: Input, O: Output>(
        &mut self,
        path: &str,
        operation: &'static str,
        handler: impl Handler<Call, P, I, Page<O>>,
    ) {
        let route = Route::new::<P, I>(Method::GET, path, operation, Shape::page_of::<O>());
        self.staff_route(Route { paged: true, ..route }, Received::input, handler, |page| envelope::success(&page));
    }

    /// A POST that also takes `?preview=true`. Its handler gets the body and that flag.
    pub fn previewable<P: FromPath, I: Input, O: Output>(
        &mut self,
        path: &str,
        operation: &'static str,
        handler: impl Handler<Call, P, (I, bool), O>,
    ) {
        let route = Route::new::<P, I>(Method::POST, path, operation, Shape::of::<O>());
        let route = Route { query: Some(Shape::of::<Preview>()), ..route };
        let read = |received: &Received| Ok((received.input()?, received.query::<Preview>()?.preview));
        self.staff_route(route, read, handler, |data| envelope::success(&data));
    }

    /// A route that takes no token. Its handler gets a [`Visitor`], or just the app.
    pub fn open<C: From<Visitor> + 'static, P: FromPath, I: Input, O: Output>(
        &mut self,
        method: Method,
        path: &str,
        (name, summary): (&'static str, &'static str),
        handler: impl Handler<C, P, I, O>,
    ) {
        let route = Route { access: Access::Open(summary), ..Route::new::<P, I>(method, path, name, Shape::of::<O>()) };
        self.add(route, move |app, request| async move {
            let received = input::receive(request).await?;
            let (visitor, path, input) = (Visitor::admit(app, &received.head)?, received.path()?, received.input()?);
            let handling = handler.handle(visitor.into(), path, input);
            Ok(envelope::success(&handling.await?))
        });
    }

    fn staff_route<P: FromPath, I: Send + 'static, O: 'static>(
        &mut self,
        route: Route,
        read: fn(&Received) -> Reply<I>,
        handler: impl Handler<Call, P, I, O>,
        respond: fn(O) -> Response,
    ) {
        let (operation, paged) = (route.operation, route.paged);
        self.add(route, move |app, request| async move {
            let mut call = Call::from_headers(app, operation, &request)?;
            let understood = input::receive_json(request, Allowance::STAFF).await.and_then(|received| {
                let understood = (received.path()?, read(&received)?);
                call.take_version(&received)?;
                call.take_idempotency_key(&received)?;
                if paged {
                    call.take_paging(received.query::<Paging>()?);
                }
                Ok((understood, received.turn))
            });
            match understood {
                Ok(((path, input), _turn)) => handler.handle(call, path, input).await.map(respond),
                // A lapsed sign-in or a wrong role is the answer before any fault of shape.
                Err(malformed) => call.authorize().await.and(Err(malformed)),
            }
        });
    }

    /// Pages and assets, which are no part of the REST API.
    pub fn merge(&mut self, pages: Router<Arc<App>>) {
        self.router = std::mem::take(&mut self.router).merge(pages);
    }

    /// A route that reads its request and writes its response itself.
    pub fn add<R: Future<Output = Reply<Response>> + Send + 'static>(
        &mut self,
        route: Route,
        respond: impl Fn(Arc<App>, Request) -> R + Send + Sync + 'static,
    ) {
        self.add_boxed(route, Arc::new(move |app, request| Box::pin(respond(app, request))));
    }

    /// Not generic, so that axum's layers are compiled once and not for each route.
    fn add_boxed(&mut self, route: Route, respond: Responder) {
        let method = MethodFilter::try_from(route.method.clone()).expect("routes use standard methods");
        let handler = move |State(app): State<Arc<App>>, request: Request| respond(app, request);
        self.router = std::mem::take(&mut self.router).route(&route.path, on(method, handler));
        self.routes.push(route);
    }
}
