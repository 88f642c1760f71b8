//! A form field with its label: `input("total", "房量|Rooms").integer().required()`.

use std::fmt::Display;

use askama::Template;

use super::words::{self, Language};

#[derive(Template)]
#[template(path = "shell/field.html")]
pub struct Field<'a> {
    language: Language,
    name: &'a str,
    label: &'a str,
    /// An input's `type`, or `textarea`, `select` or `picker`.
    kind: &'a str,
    value: String,
    hint: &'a str,
    classes: String,
    attributes: Vec<(&'a str, String)>,
    options: Vec<(String, String)>,
}

/// A record that can be an option.
pub trait Named {
    fn value_and_label(self) -> (String, String);
}

impl<V: Display, L: Display> Named for (V, L) {
    fn value_and_label(self) -> (String, String) {
        (self.0.to_string(), self.1.to_string())
    }
}

impl askama::filters::HtmlSafe for Field<'_> {}

impl<'a> Field<'a> {
    pub fn new(language: Language, name: &'a str, label: &'a str) -> Self {
        let (value, classes, attributes, options) = Default::default();
        Self {
            language,
            name,
            label: language.pick(label),
            kind: "text",
            value,
            hint: "",
            classes,
            attributes,
            options,
        }
    }

    /// Any other `type` of input, such as `password`, `file` or `datetime-local`; or `textarea`.
    pub fn kind(self, kind: &'a str) -> Self {
        Self { kind, ..self }
    }

    pub fn integer(self) -> Self {
        self.kind("number").attr("min", 0)
    }

    /// Sent as a string, so that it is never a float.
    pub fn money(self) -> Self {
        self.attr("inputmode", "decimal").attr("data-type", "money")
    }

    pub fn date(self) -> Self {
        self.kind("date").attr("min", "2000-01-01").attr("max", "2099-12-31")
    }

    pub fn checkbox(self) -> Self {
        self.kind("checkbox").class("check")
    }

    pub fn option(mut self, value: impl Display, label: &str) -> Self {
        self.options.push((value.to_string(), self.language.pick(label).into()));
        self.kind("select")
    }

    /// Adds an option for each code of a topic in `words/`.
    pub fn choices(self, topic: &str) -> Self {
        words::of(topic).iter().fold(self, |field, word| field.option(word.code, word.label))
    }

    pub fn options(mut self, records: impl IntoIterator<Item: Named>) -> Self {
        self.options.extend(records.into_iter().map(Named::value_and_label));
        self.kind("select")
    }

    /// Finds a record by name through a REST list, and sends the field of it that has this field's name.
    /// `url` may hold `{keyword}` and the form's other fields; `shown` lists the fields that describe a record.
    pub fn picker(self, url: impl Display, shown: &str) -> Self {
        self.kind("picker").attr("data-source", url).attr("data-shown", shown)
    }

    /// What a picker shows for the value that it starts with.
    pub fn showing(self, name: impl Display) -> Self {
        self.attr("value", name)
    }

    pub fn value(self, value: impl Display) -> Self {
        Self { value: value.to_string(), ..self }
    }

    pub fn required(self) -> Self {
        self.attr("required", "").class("required")
    }

    /// Sends an empty field as "", which clears a value, instead of leaving it out.
    pub fn clearable(self) -> Self {
        self.attr("data-type", "clearable")
    }

    /// Sent even by a form that sends only its changes.
    pub fn always(self) -> Self {
        self.attr("data-always", "")
    }

    pub fn hint(self, hint: &'a str) -> Self {
        Self { hint: self.language.pick(hint), ..self }
    }

    pub fn placeholder(self, label: &str) -> Self {
        let label = self.language.pick(label);
        self.attr("placeholder", label)
    }

    /// `wide` takes a whole row; `bare` keeps the label for screen readers only.
    pub fn class(mut self, class: &str) -> Self {
        self.classes.extend([" ", class]);
        self
    }

    pub fn attr(mut self, name: &'a str, value: impl Display) -> Self {
        self.attributes.retain(|(other, _)| *other != name);
        self.attributes.push((name, value.to_string()));
        self
    }
}
