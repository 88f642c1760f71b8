//! Dispatch, the driver's page and the anomaly desk, in a browser.
