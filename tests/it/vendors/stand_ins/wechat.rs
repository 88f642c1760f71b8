//! WeChat Pay v3: Native orders and refunds, signed both ways, and its encrypted callbacks.

use std::collections::HashMap;

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use aws_lc_rs::signature::{KeyPair, RSA_PKCS1_2048_8192_SHA256, RSA_PKCS1_SHA256, RsaKeyPair, UnparsedPublicKey};
use axum::http::HeaderMap;
use axum::http::request::Parts;
use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::pki_types::pem::PemObject;
use serde_json::{Value, json};

use super::{Vendor, header, text};
use crate::support::HTTP;

pub const API_V3_KEY: &str = "0123456789abcdef0123456789abcdef";
pub const MCH_ID: &str = "1900000001";
const REQUIRED_TO_CREATE: [&str; 5] = ["appid", "mchid", "description", "out_trade_no", "notify_url"];
const KEYS: &str = "tests/it/vendors/keys";
const PUBLIC_KEY_ID: &str = "PUB_KEY_ID_01";

#[derive(Default)]
pub struct WeChat {
    pub orders: HashMap<String, Value>,
    pub refunds: HashMap<String, Value>,
}

fn key_pair(owner: &str) -> RsaKeyPair {
    let der = PrivatePkcs8KeyDer::from_pem_file(format!("{KEYS}/{owner}.pem")).unwrap();
    RsaKeyPair::from_pkcs8(der.secret_pkcs8_der()).unwrap()
}

pub fn is_signed_by_the_merchant(authorization: &str, method: &str, target: &str, body: &str) -> bool {
    let Some(fields) = authorization.strip_prefix("WECHATPAY2-SHA256-RSA2048 ") else { return false };
    let fields = fields.split(',').filter_map(|field| field.split_once('='));
    let fields: HashMap<_, _> = fields.map(|(name, value)| (name, value.trim_matches('"'))).collect();
    let message = [method, target, fields["timestamp"], fields["nonce_str"], body, ""].join("\n");
    let public_key = UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, key_pair("merchant").public_key().clone());
    (fields["mchid"], fields["serial_no"]) == (MCH_ID, "SERIAL1")
        && public_key.verify(message.as_bytes(), &BASE64_STANDARD.decode(fields["signature"]).unwrap()).is_ok()
}

pub fn signed_headers(signer: &str, timestamp: i64, body: &str) -> HeaderMap {
    let (mut signature, random) = ([0; 256], aws_lc_rs::rand::SystemRandom::new());
    let message = format!("{timestamp}\nn1\n{body}\n");
    key_pair(signer).sign(&RSA_PKCS1_SHA256, &random, message.as_bytes(), &mut signature).unwrap();
    let headers = [
        ("wechatpay-serial", PUBLIC_KEY_ID.into()),
        ("wechatpay-timestamp", timestamp.to_string()),
        ("wechatpay-nonce", "n1".into()),
        ("wechatpay-signature", BASE64_STANDARD.encode(signature)),
    ];
    headers.into_iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
}

pub fn seal(record: &Value) -> Value {
    let key = LessSafeKey::new(UnboundKey::new(&AES_256_GCM, API_V3_KEY.as_bytes()).unwrap());
    let mut bytes = record.to_string().into_bytes();
    let nonce = Nonce::assume_unique_for_key(*b"nonce-twelve");
    key.seal_in_place_append_tag(nonce, Aad::from("transaction"), &mut bytes).unwrap();
    json!({"algorithm": "AEAD_AES_256_GCM", "nonce": "nonce-twelve", "associated_data": "transaction",
        "ciphertext": BASE64_STANDARD.encode(bytes)})
}

pub fn notification(event_type: &str, record: &Value) -> String {
    json!({"id": "EV-1", "resource_type": "encrypt-resource", "event_type": event_type, "resource": seal(record)})
        .to_string()
}

/// Returns the HTTP status.
pub async fn call_back(base: &str, headers: HeaderMap, body: &str) -> u16 {
    let request = HTTP.post(format!("{base}/v3/callbacks/payment")).headers(headers).body(body.to_owned());
    request.send().await.unwrap().status().as_u16()
}

impl WeChat {
    /// The buyer scans the code, and has a coupon. Returns the callback's body.
    pub fn pay(&mut self, key: &str) -> String {
        let order = self.orders.get_mut(key).unwrap();
        order["trade_state"] = json!("SUCCESS");
        order["transaction_id"] = json!("4200001");
        order["amount"]["payer_total"] = json!(1);
        notification("TRANSACTION.SUCCESS", order)
    }
}

impl Vendor for WeChat {
    fn config(url: &str) -> String {
        format!(
            "[payment]\nkind = 'wechat'\nurl = '{url}'\ntimeout_ms = 30000\napp_id = 'wx01'\nmch_id = '{MCH_ID}'\n\
             certificate_serial = 'SERIAL1'\nprivate_key = {{ file = '{KEYS}/merchant.pem' }}\n\
             public_key_id = '{PUBLIC_KEY_ID}'\npublic_key = {{ file = '{KEYS}/wechat_public.pem' }}\n\
             api_v3_key = '{API_V3_KEY}'\nnotify_url = 'https://example.com/v3/callbacks/payment'\n"
        )
    }

    fn reply_headers(body: &str) -> HeaderMap {
        signed_headers("wechat", jiff::Timestamp::now().as_second(), body)
    }

    fn admit(&mut self, head: &Parts, body: &[u8]) -> Result<(String, Value), (u16, Value)> {
        let (target, body) = (head.uri.to_string(), str::from_utf8(body).unwrap());
        if !is_signed_by_the_merchant(header(head, "authorization"), head.method.as_str(), &target, body) {
            return Err((401, json!({"code": "SIGN_ERROR", "message": "签名错误"})));
        }
        assert_eq!((header(head, "accept"), header(head, "wechatpay-serial")), ("application/json", PUBLIC_KEY_ID));
        let (segments, json) =
            (Vec::from_iter(head.uri.path().split('/').skip(2)), serde_json::from_str::<Value>(body));
        let (operation, parameters) = match (head.method.as_str(), &segments[..]) {
            ("POST", ["pay", "transactions", "native"]) => ("create", json.unwrap()),
            ("POST", ["refund", "domestic", "refunds"]) => ("refund", json.unwrap()),
            ("GET", ["refund", "domestic", "refunds", key]) => ("query refund", json!({"out_refund_no": key})),
            ("POST", ["pay", "transactions", "out-trade-no", key, "close"]) if body.contains(MCH_ID) => {
                ("close", json!({"out_trade_no": key}))
            }
            ("GET", ["pay", "transactions", "out-trade-no", key]) if target.ends_with(&format!("?mchid={MCH_ID}")) => {
                ("query", json!({"out_trade_no": key}))
            }
            _ => return Err((404, Value::Null)),
        };
        Ok((operation.into(), parameters))
    }

    fn perform(&mut self, operation: &str, asked: &Value) -> (u16, Value) {
        let refusal = |status, code: &str| (status, json!({"code": code, "message": "失败"}));
        let (key, refund_key) = (text(&asked["out_trade_no"]), text(&asked["out_refund_no"]));
        let order = self.orders.get(key).cloned().unwrap_or_default();
        match (operation, text(&order["trade_state"])) {
            ("create", _) if !REQUIRED_TO_CREATE.iter().all(|field| asked[field].is_string()) || key.len() > 32 => {
                refusal(400, "PARAM_ERROR")
            }
            ("create", "NOTPAY") if asked["amount"] != order["amount"] => refusal(400, "INVALID_REQUEST"),
            ("create", "" | "NOTPAY") => {
                let order =
                    json!({"mchid": MCH_ID, "out_trade_no": key, "trade_state": "NOTPAY", "amount": asked["amount"]});
                self.orders.insert(key.into(), order);
                (200, json!({"code_url": format!("weixin://wxpay/bizpayurl?pr={key}")}))
            }
            ("create" | "close", "SUCCESS" | "REFUND") => refusal(400, "ORDER_PAID"),
            ("create", _) => refusal(400, "ORDER_CLOSED"),
            ("close" | "query", "") => refusal(404, "ORDER_NOT_EXIST"),
            ("close", _) => {
                self.orders.get_mut(key).unwrap()["trade_state"] = json!("CLOSED");
                (204, Value::Null)
            }
            ("query", _) => (200, order),
            ("refund", "SUCCESS" | "REFUND") if asked["amount"]["total"] == order["amount"]["total"] => {
                self.orders.get_mut(key).unwrap()["trade_state"] = json!("REFUND");
                let refund = json!({"out_refund_no": refund_key, "refund_id": "5000001", "status": "PROCESSING",
                    "amount": asked["amount"]});
                (200, self.refunds.entry(refund_key.into()).or_insert(refund).clone())
            }
            ("query refund", _) if self.refunds.contains_key(refund_key) => (200, self.refunds[refund_key].clone()),
            _ => refusal(404, "RESOURCE_NOT_EXISTS"),
        }
    }
}
