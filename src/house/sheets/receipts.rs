//! Receipts: images and PDFs kept with an order.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::db::{Error, Fields};
use crate::house::below_requirement;
use crate::http::api::{Download, Upload};
use crate::http::body::Allowance;
use crate::http::{Api, Call, Id, Instant, NoInput, Reply, Text};

const RECEIPT: Allowance = Allowance { most_bytes: 10 << 20, ..Allowance::STAFF };

pub fn routes(api: &mut Api) {
    let (receipts, receipt) = (below_requirement("/receipts"), "/v3/admin/order/receipts/{receiptId}");
    api.upload(&receipts, "house.attach_receipt", RECEIPT, attach).passing::<NewReceipt>();
    api.get::<NoInput, Vec<ReceiptOut>>(&receipts, "house.list_receipts");
    api.download(receipt, "house.read_receipt", download);
    api.delete::<()>(receipt, "house.remove_receipt");
}

#[derive(Deserialize, ToSchema)]
struct AttachReceiptIn {
    note: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AttachReceiptOut {
    pub receipt_id: Id,
}

#[derive(Fields!)]
struct NewReceipt {
    file_name: String,
    content: Vec<u8>,
    note: Option<Text>,
}

async fn attach(call: Call, upload: Upload<AttachReceiptIn>) -> Reply<AttachReceiptOut> {
    call.run(NewReceipt { file_name: upload.name, content: upload.bytes.into(), note: upload.query.note }).await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReceiptOut {
    pub receipt_id: Id,
    pub file_name: String,
    pub media_type: String,
    /// In bytes.
    pub size: i32,
    pub note: Option<String>,
    pub uploaded_by: String,
    pub uploaded_at: Instant,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    file_name: String,
    media_type: String,
    hex: String,
}

async fn download(call: Call, input: NoInput) -> Reply<Download> {
    let Stored { file_name, media_type, hex } = call.run(input).await?;
    Ok(Download { name: file_name, media_type, bytes: hex::decode(hex).map_err(Error::internal)? })
}
