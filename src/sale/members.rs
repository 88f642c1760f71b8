//! Channels and members.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::admin;
use super::loose::Loose;
use super::sign_in::{BuyerTokenOut, Grant};
use crate::http::{Api, Call, Id, Instant, Money, NoInput, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    api.route(Method::POST, &admin("/channels"), "sale.create_channel", create_channel);
    api.route(Method::PUT, &admin("/channels/{code}"), "sale.update_channel", update_channel);
    api.list(&admin("/channels"), "sale.list_channels", list_channels);

    api.route(Method::POST, &admin("/members"), "sale.save_member", save_member);
    api.list(&admin("/members"), "sale.list_members", list_members);
    api.route(Method::POST, &admin("/members/{memberId}/token"), "sale.issue_token", issue_token);
    api.route(Method::DELETE, &admin("/members/{memberId}/token"), "sale.revoke_tokens", Call::on_id);
    api.route(Method::PUT, &admin("/members/{memberId}/trusted"), "sale.set_trusted", set_trusted);
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateChannelIn {
    code: Text,
    name: Text,
    /// In any unit: only its ratio to the other channels' counts.
    #[schema(value_type = f64)]
    gmv_weight: Money,
    /// Our own channel, of which there is one: the `CHANNEL` stage's audience, and where sign-in by SMS leads.
    own: Option<bool>,
}

async fn create_channel(call: Call, (): (), input: CreateChannelIn) -> Reply<()> {
    call.arg(input.code).arg(input.name).arg(input.gmv_weight).arg(input.own).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct UpdateChannelIn {
    name: Option<Text>,
    #[schema(value_type = Option<f64>)]
    gmv_weight: Option<Money>,
    own: Option<bool>,
}

async fn update_channel(call: Call, code: Text, input: UpdateChannelIn) -> Reply<()> {
    call.arg(code).arg(input.name).arg(input.gmv_weight).arg(input.own).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ChannelOut {
    code: String,
    name: String,
    #[schema(value_type = f64)]
    gmv_weight: Money,
    own: bool,
    version: String,
}

async fn list_channels(call: Call, (): (), _: NoInput) -> Reply<Page<ChannelOut>> {
    call.run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SaveMemberIn {
    phone: Text,
    /// 0 for a new member if absent.
    level: Option<i32>,
    email: Option<Text>,
    registered_at: Option<Instant>,
    /// Numbers, texts and booleans by name. Rules know them as `crm.NAME`.
    facts: Option<Loose>,
    name: Option<Text>,
    region: Option<Text>,
    /// Refuse a phone number that is a member already (810009), in place of changing that member.
    only_new: Option<bool>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SaveMemberOut {
    member_id: Id,
}

async fn save_member(call: Call, (): (), input: SaveMemberIn) -> Reply<SaveMemberOut> {
    let call = call.arg(input.phone).arg(input.level).arg(input.email).arg(input.registered_at);
    call.json(&input.facts).arg(input.name).arg(input.region).arg(input.only_new).run().await
}

#[derive(Deserialize, ToSchema)]
struct ListMembersIn {
    keyword: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MemberOut {
    member_id: Id,
    phone: String,
    name: Option<String>,
    level: i32,
    email: Option<String>,
    region: Option<String>,
    registered_at: Instant,
    facts: Value,
    /// On screening's allow list.
    trusted: bool,
    version: String,
}

async fn list_members(call: Call, (): (), input: ListMembersIn) -> Reply<Page<MemberOut>> {
    call.arg(input.keyword).run().await
}

#[derive(Deserialize, ToSchema)]
struct IssueTokenIn {
    /// A channel's code.
    channel: Text,
}

async fn issue_token(call: Call, member: Id, input: IssueTokenIn) -> Reply<BuyerTokenOut> {
    let app = call.app.clone();
    call.never_stored().arg(member).arg(input.channel).run::<Grant>().await?.sign(&app)
}

#[derive(Deserialize, ToSchema)]
struct SetTrustedIn {
    trusted: bool,
}

async fn set_trusted(call: Call, member: Id, input: SetTrustedIn) -> Reply<()> {
    call.arg(member).arg(input.trusted).run().await
}
