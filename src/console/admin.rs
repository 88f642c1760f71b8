//! Sign-in, the first run, accounts and settings.

use super::page::{Page, template};

const SECTION: &str = "管理|Admin";
const SETUP: &str = "ops.read_setup(actor)";

pub fn pages() -> Vec<Page> {
    vec![
        Page::open("/sign-in", "登录|Sign in", template!("admin/sign_in.html")),
        Page::open("/welcome/{token}", "欢迎|Welcome", template!("admin/welcome.html"))
            .read("link", "core.check_first_admin_link($token)")
            .with("address.js"),
        // It leads on to what is left to set up, or else to the role's first menu entry.
        Page::staff("/", "core.read_own_user", "首页|Home", template!("admin/home.html")).read("setup", SETUP),
        Page::staff("/users", "core.list_users", "用户|Users", template!("admin/users.html"))
            .read("users", "core.list_users(actor, $keyword, $role, $page::integer, 50)")
            .menu(SECTION, "person"),
        Page::staff("/api-tokens", "core.list_api_tokens", "API 令牌|API tokens", template!("admin/tokens.html"))
            .read("tokens", "core.list_api_tokens(actor, $page::integer, 50)")
            .menu(SECTION, "key"),
        Page::staff("/settings", "core.list_settings", "设置|Settings", template!("admin/settings.html"))
            .read("settings", "core.list_settings(actor)")
            .menu(SECTION, "sliders"),
        Page::staff("/setup", "ops.read_setup", "初始设置|Set-up", template!("admin/setup.html"))
            .read("setup", SETUP)
            .with("address.js")
            .menu(SECTION, "list"),
        Page::staff("/erase", "ops.erase_person", "清除个人信息|Erase a person", template!("admin/erase.html"))
            .menu(SECTION, "alert"),
    ]
}
