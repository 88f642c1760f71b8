//! Sign-in, accounts and settings.

use super::page::{Page, template};

const SECTION: &str = "管理|Admin";

pub fn pages() -> Vec<Page> {
    vec![
        Page::open("/sign-in", "登录|Sign in", template!("admin/sign_in.html")),
        // It leads on to the role's first menu entry.
        Page::staff("/", "core.read_own_user", "首页|Home", template!("admin/home.html")),
        Page::staff("/users", "core.list_users", "用户|Users", template!("admin/users.html"))
            .read("users", "core.list_users(actor, $keyword, $role, $page::integer, 50)")
            .menu(SECTION, "person"),
        Page::staff("/api-tokens", "core.list_api_tokens", "API 令牌|API tokens", template!("admin/tokens.html"))
            .read("tokens", "core.list_api_tokens(actor, $page::integer, 50)")
            .menu(SECTION, "key"),
        Page::staff("/settings", "core.list_settings", "设置|Settings", template!("admin/settings.html"))
            .read("settings", "core.list_settings(actor)")
            .menu(SECTION, "sliders"),
    ]
}
