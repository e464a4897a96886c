//! Answers as JSON.

use serde_json::Value;

use super::text::is_unprintable;
use super::{Answer, Table, Values};

impl Answer {
    /// One object that has each table under its name, as a list of rows at full precision, and then `notes`.
    /// Missing and infinite numbers are `null`.
    pub fn to_json(&self) -> String {
        let mut text = String::from("{\n");
        for table in &self.tables {
            push_list(&mut text, &table.name, rows(table));
            text.push_str(",\n");
        }
        push_list(&mut text, "notes", self.notes.iter().map(|note| serde_json::json!(note)));
        text + "\n}\n"
    }
}

fn rows(table: &Table) -> impl Iterator<Item = Value> {
    let headers = table.headers();
    (0..table.rows()).map(move |row| {
        let cells = table.columns.iter().map(|column| match &column.values {
            Values::Text(values) => Value::from(values[row].clone()),
            Values::Number(values) => values[row].into(),
            Values::Integer(values) => values[row].into(),
            Values::Flag(values) => values[row].into(),
        });
        Value::Object(headers.iter().cloned().zip(cells).collect())
    })
}

/// A key and its list, an item to a line.
fn push_list(text: &mut String, key: &str, items: impl Iterator<Item = Value>) {
    text.push_str(&format!("  {}: [", Value::from(key)));
    for (index, item) in items.enumerate() {
        text.push_str(if index == 0 { "\n    " } else { ",\n    " });
        // JSON itself escapes only the first 32 control characters.
        for c in item.to_string().chars() {
            if is_unprintable(c) { text.push_str(&format!("\\u{:04x}", u32::from(c))) } else { text.push(c) }
        }
    }
    text.push_str("\n  ]");
}
