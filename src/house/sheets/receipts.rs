//! Receipts: images and PDFs kept with an order.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::db::Error;
use crate::house::below_requirement;
use crate::http::api::{Download, Upload};
use crate::http::body::Allowance;
use crate::http::{Api, Call, Id, Instant, NoInput, Reply, Text};

const RECEIPT: Allowance = Allowance { most_bytes: 10 << 20, ..Allowance::STAFF };

pub fn routes(api: &mut Api) {
    let (receipts, receipt) = (below_requirement("/receipts"), "/v3/admin/order/receipts/{receiptId}");
    api.upload(&receipts, "house.attach_receipt", RECEIPT, attach);
    api.route(Method::GET, &receipts, "house.list_receipts", list);
    api.download(receipt, "house.read_receipt", download);
    api.route(Method::DELETE, receipt, "house.remove_receipt", Call::on_id);
}

#[derive(Deserialize, ToSchema)]
struct AttachReceiptIn {
    note: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AttachReceiptOut {
    receipt_id: Id,
}

async fn attach(call: Call, requirement: Id, upload: Upload<AttachReceiptIn>) -> Reply<AttachReceiptOut> {
    call.arg(requirement).arg(upload.name).arg(Vec::from(upload.bytes)).arg(upload.query.note).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ReceiptOut {
    receipt_id: Id,
    file_name: String,
    media_type: String,
    /// In bytes.
    size: i32,
    note: Option<String>,
    uploaded_by: String,
    uploaded_at: Instant,
}

async fn list(call: Call, requirement: Id, _: NoInput) -> Reply<Vec<ReceiptOut>> {
    call.arg(requirement).run().await
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    file_name: String,
    media_type: String,
    hex: String,
}

async fn download(call: Call, receipt: Id, _: NoInput) -> Reply<Download> {
    let Stored { file_name, media_type, hex } = call.arg(receipt).run().await?;
    Ok(Download { name: file_name, media_type, bytes: hex::decode(hex).map_err(Error::internal)? })
}
