//! Campaigns and the buyer's page, in a browser.
