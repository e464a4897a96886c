//! Answers as JSON.

use serde::Serialize;

use super::{Answer, Table, Values};
use crate::base::dates::date_text;
use crate::base::text::is_unprintable;

impl Answer {
    /// One object that has each table under its name, as a list of rows at full precision, and then `notes`.
    /// Missing and infinite numbers are `null`.
    pub fn to_json(&self) -> String {
        let mut text = b"{\n".to_vec();
        for table in &self.tables {
            let headers = table.headers();
            push_list(&mut text, &table.name, table.rows(), |text, row| push_row(text, table, &headers, row));
            text.extend(b",\n");
        }
        push_list(&mut text, "notes", self.notes.len(), |text, index| push(text, &self.notes[index]));
        text.extend(b"\n}\n");
        // JSON itself escapes only the first 32 control characters.
        let mut escaped = String::with_capacity(text.len());
        for c in String::from_utf8_lossy(&text).chars() {
            if c != '\n' && is_unprintable(c) {
                escaped.push_str(&format!("\\u{:04x}", u32::from(c)))
            } else {
                escaped.push(c)
            }
        }
        escaped
    }
}

fn push(text: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(text, value).expect("text and numbers can be written to memory");
}

fn push_row(text: &mut Vec<u8>, table: &Table, headers: &[String], row: usize) {
    for (index, (header, column)) in headers.iter().zip(&table.columns).enumerate() {
        text.push(if index == 0 { b'{' } else { b',' });
        push(text, header);
        text.push(b':');
        match &column.values {
            Values::Text(values) => push(text, &values[row]),
            Values::Number(values) => push(text, &values[row]),
            Values::Integer(values) => push(text, &values[row]),
            Values::Date(values) => push(text, &date_text(values[row])),
            Values::Flag(values) => push(text, &values[row]),
        }
    }
    text.push(b'}');
}

/// A key and its list, an item to a line.
fn push_list(text: &mut Vec<u8>, key: &str, items: usize, push_item: impl Fn(&mut Vec<u8>, usize)) {
    text.extend(b"  ");
    push(text, &key);
    text.extend(b": [");
    for index in 0..items {
        text.extend(if index == 0 { "\n    " } else { ",\n    " }.bytes());
        push_item(text, index);
    }
    text.extend(b"\n  ]");
}
