//! Members, channels and factors, and what screening has found.

use askama::Template;
use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};

use super::{CampaignFilter, SECTION, all_channels, latest_campaigns};
use crate::console::shell::{Body, ForScripts, Moment, Optional, Screen, View, Visit, leaves, read};
use crate::db::args;
use crate::http::{Id, Page, Reply};
use crate::sale::campaigns::CampaignOut;
use crate::sale::members::{ChannelOut, ListMembersIn, MemberOut};
use crate::sale::ordering::screening::{BlockedFingerprintOut, ScreenedOut};
use crate::sale::rules::FactorOut;

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::staff("/members", "sale.list_members", "会员|Members", members).menu(SECTION, "group"),
        Screen::staff("/channels", "sale.list_channels", "渠道与系数|Channels", channels).menu(SECTION, "sliders"),
        Screen::staff("/screening", "sale.list_screened", "风控|Screening", screening).menu(SECTION, "key"),
    ]
}

#[derive(Template, Body!)]
#[template(path = "sale/members/members.html")]
struct Members {
    view: View,
    members: Page<MemberOut>,
    channels: Page<ChannelOut>,
}

async fn members(visit: Visit) -> Reply<Members> {
    let reads = [visit.list("sale.list_members", visit.url::<ListMembersIn>()?)?, all_channels()];
    let (view, (members, channels)) = visit.read(reads).await?;
    Ok(Members { view, members, channels })
}

impl MemberOut {
    fn crm_facts(&self) -> Vec<(&str, String)> {
        leaves("", &self.facts)
    }
}

#[derive(Template, Body!)]
#[template(path = "sale/members/channels.html")]
struct Channels {
    view: View,
    channels: Page<ChannelOut>,
    factors: Vec<FactorOut>,
}

async fn channels(visit: Visit) -> Reply<Channels> {
    let reads = [visit.list("sale.list_channels", args! {})?, read("sale.list_factors", args! {}).if_allowed()];
    let (view, (channels, factors)): (_, (_, Option<_>)) = visit.read(reads).await?;
    Ok(Channels { view, channels, factors: factors.unwrap_or_default() })
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct SuspectsOut {
    /// None while there is no campaign.
    campaign_id: Option<Id>,
    suspects: Page<ScreenedOut>,
}

#[derive(Template, Body!)]
#[template(path = "sale/members/screening.html")]
struct Screened {
    view: View,
    campaigns: Page<CampaignOut>,
    found: SuspectsOut,
    blocked: Page<BlockedFingerprintOut>,
}

async fn screening(visit: Visit) -> Reply<Screened> {
    let reads = [
        latest_campaigns(),
        visit.list("sale.screening_page", visit.url::<CampaignFilter>()?)?,
        visit.list("sale.list_blocked_fingerprints", args! {})?,
    ];
    let (view, (campaigns, found, blocked)) = visit.read(reads).await?;
    Ok(Screened { view, campaigns, found, blocked })
}
