//! How a value is written for a reader.

use rust_decimal::Decimal;

use super::data::Data;

const UNKNOWN: &str = "—";

impl Data {
    pub fn or_dash(&self) -> &str {
        Some(self.text()).filter(|text| !text.is_empty()).unwrap_or(UNKNOWN)
    }

    /// `¥1,280`, or `¥1,280.50`.
    pub fn money(&self) -> String {
        self.amount().trim_end_matches(".00").into()
    }

    /// `1280`, for a field.
    pub fn plain(&self) -> &str {
        self.text().trim_end_matches(".00")
    }

    /// `¥1,280.00`, for a column that is added up.
    pub fn amount(&self) -> String {
        let Some(amount) = self.decimal() else { return UNKNOWN.into() };
        let mut digits = format!("{:.2}", amount.abs());
        for thousands in (1..digits.len() - ".00".len() + 1).rev().step_by(3).skip(1) {
            digits.insert(thousands, ',');
        }
        format!("{}¥{digits}", if amount < Decimal::ZERO { "−" } else { "" })
    }

    /// `15%` of 0.15. What is no number is shown as it is.
    pub fn percent(&self) -> String {
        self.decimal().map_or(self.or_dash().into(), |rate| format!("{}%", (rate * Decimal::ONE_HUNDRED).normalize()))
    }

    /// `10-01`, of a date or an instant.
    pub fn month_day(&self) -> &str {
        self.text().get(5..10).unwrap_or(UNKNOWN)
    }

    /// `2027-10-01 08:00`. A page's instants come in the business time zone.
    pub fn time(&self) -> String {
        self.text().get(..16).unwrap_or(UNKNOWN).replace('T', " ")
    }

    /// One field of each entry, a line each.
    pub fn lines(&self, field: &str) -> String {
        self.into_iter().map(|entry| entry[field].text()).collect::<Vec<_>>().join("\n")
    }

    /// A list of names, on one line.
    pub fn joined(&self) -> String {
        self.into_iter().map(Self::text).collect::<Vec<_>>().join("、")
    }
}

#[cfg(test)]
mod tests {
    use super::Data;

    #[test]
    fn money_is_grouped_in_thousands_and_exact() {
        let shown = |json| serde_json::from_str::<Data>(json).unwrap().money();
        let amounts = ["0", "320.00", "1000", "123456.5", "-9999999999.99", "null"];
        assert_eq!(amounts.map(shown), ["¥0", "¥320", "¥1,000", "¥123,456.50", "−¥9,999,999,999.99", "—"]);
    }
}
