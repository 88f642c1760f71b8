//! What orders want, and the routes that they are entered from.

use askama::Template;
use macro_rules_attribute::derive;

use super::SECTION;
use crate::console::shell::{Amount, Body, Optional, Screen, Values, View, Visit};
use crate::house::orders::routes::{ListRoutesIn, RouteNight, RouteOut};
use crate::house::orders::wants::WantsOut;
use crate::http::{Page, Reply};

pub fn screens() -> Vec<Screen> {
    let routes = Screen::staff("/routes", "house.create_route", "线路|Routes", routes);
    vec![routes.with("house/desk.css").menu(SECTION, "list")]
}

#[derive(Template, Body!)]
#[template(path = "house/orders/routes.html")]
struct Routes {
    view: View,
    routes: Page<RouteOut>,
}

async fn routes(visit: Visit) -> Reply<Routes> {
    let (view, routes) = visit.read_list::<ListRoutesIn, _>("house.list_routes").await?;
    Ok(Routes { view, routes })
}

impl RouteOut {
    /// `昆明 → 大理 ×2`
    pub(super) fn towns(&self) -> String {
        let stays = self.nights.chunk_by(|night, next| night.city == next.city);
        let said = |stay: &[RouteNight]| match stay.len() {
            1 => stay[0].city.or_dash(),
            nights => format!("{} ×{nights}", stay[0].city.or_dash()),
        };
        stays.map(said).collect::<Vec<_>>().join(" → ")
    }
}

impl WantsOut {
    /// `2标间 1大床房`, which the shorthand reads back.
    pub(super) fn mix(&self) -> String {
        let kinds = self.rooms.iter().flatten().map(|kind| format!("{}{}", kind.room_count, kind.room_category));
        kinds.collect::<Vec<_>>().join(" ")
    }

    /// What the dialog that edits them starts with. An absent one is blank, so that no other's value shows through.
    pub(super) fn editable(&self) -> Values {
        let values = Values::default().and("grade", self.grade.text()).and("budget", self.budget.plain());
        values.and("rooms", self.mix()).and("request", self.request.text())
    }
}

impl View {
    /// On one line, and empty where nothing is wanted.
    pub(super) fn wanted(&self, wants: &WantsOut) -> String {
        let grade = wants.grade.map(|grade| self.word("grade", grade));
        let budget = wants.budget.map(|budget| self.tf("预算 {}|up to {}", budget.money()));
        let parts = [grade.text(), wants.mix(), budget.text(), wants.request.text()];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
    }
}
