//! The report as a reader's browser shows it.

use std::fs;
use std::path::Path;

use isomix::fit::unwatched;
use isomix::insight::fit_answer;
use isomix::plotting::gallery;
use isomix_report::{REPORT_FILE, save};
use serde_json::{Value, json};

use crate::chromium::Chromium;
use crate::studies::{ODD_NAMES, SHAPES};

const WIDTHS: [u32; 2] = [1280, 375];

const VISIBLE: &str =
    "[...document.querySelectorAll('figure svg')].filter(svg => svg.getBoundingClientRect().height > 50)";

#[test]
fn reports_open_whole_and_offline_on_a_desktop_and_a_phone() {
    let mut browser = Chromium::start();
    for (name, fit) in SHAPES.iter() {
        let folder = tempfile::tempdir().unwrap();
        let notes = save(fit, &fit_answer(fit), folder.path(), &unwatched).unwrap();
        assert!(notes.iter().all(|note| *name == "odd" && note.code == "missing_glyph"), "{name}: {notes:?}");
        for width in WIDTHS {
            browser.open(&folder.path().join(REPORT_FILE), width);
            browser.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)");
            assert_eq!(browser.evaluate(&format!("{VISIBLE}.length")), gallery(fit).len(), "{name} at {width}");
            assert_eq!(browser.evaluate("[...document.fonts].map(font => font.status)"), json!(["loaded"]));
            assert_eq!(browser.evaluate(include_str!("faults.js")), json!([]), "{name} at {width}");
            shows_the_saved_numbers(&mut browser, folder.path());
            if *name == "odd" {
                names_stay_text(&mut browser);
            }
            is_quiet(&browser.events);
        }
        if *name == "odd" {
            downloads_work(&mut browser, folder.path());
        }
    }
}

fn shows_the_saved_numbers(browser: &mut Chromium, folder: &Path) {
    let rows = browser.evaluate("[...document.querySelector('table[data-name=summary]').rows].map(row => [...row.cells].map(cell => cell.textContent))");
    let rows: Vec<Vec<String>> = serde_json::from_value(rows).unwrap();
    let mut saved = csv::Reader::from_path(folder.join("summary.csv")).unwrap();
    let (headers, mut records) =
        (saved.headers().unwrap().clone(), saved.records().map(Result::unwrap).collect::<Vec<_>>());
    // The page leads with the averages.
    records.sort_by_key(|record| !record[0].ends_with("average"));
    assert_eq!(rows.len(), records.len() + 1);
    for (row, record) in rows[1..].iter().zip(&records) {
        let both = |column: &str| {
            (
                &row[rows[0].iter().position(|name| name == column).unwrap()],
                &record[headers.iter().position(|name| name == column).unwrap()],
            )
        };
        assert_eq!(both("source").0, both("source").1);
        for (shown, saved) in ["mean", "sd", "q2.5", "q50", "q97.5"].map(both) {
            assert!(
                (shown.parse::<f64>().unwrap() - saved.parse::<f64>().unwrap()).abs() < 0.00051,
                "{shown} against {saved}"
            );
        }
    }
}

fn names_stay_text(browser: &mut Chromium) {
    let planted =
        "[window.ran ?? null, document.scripts.length, document.querySelectorAll('img, i, td b, svg b').length]";
    assert_eq!(browser.evaluate(planted), json!([null, 1, 0]));
    let drawn = browser.evaluate(&format!(
        "{VISIBLE}.flatMap(svg => [...svg.querySelectorAll('text')].map(text => text.textContent))"
    ));
    let paragraph = browser.evaluate("document.getElementById('paragraph').textContent");
    for name in ODD_NAMES {
        assert!(drawn.as_array().unwrap().contains(&json!(name)), "{name} is in no figure");
        assert!(paragraph.as_str().unwrap().contains(name));
    }
}

/// The page asks for nothing but itself, and logs nothing.
fn is_quiet(events: &[Value]) {
    let of = |method: &'static str| events.iter().filter(move |event| event["method"] == method);
    let urls = of("Network.requestWillBeSent").map(|event| event["params"]["request"]["url"].as_str().unwrap());
    let outside: Vec<&str> = urls.filter(|url| !url.starts_with("data:")).collect();
    assert!(matches!(outside[..], [page] if page.starts_with("file:") && page.ends_with(REPORT_FILE)), "{outside:?}");
    let logged: Vec<&Value> =
        ["Log.entryAdded", "Runtime.exceptionThrown", "Runtime.consoleAPICalled"].into_iter().flat_map(of).collect();
    assert!(logged.is_empty(), "{logged:?}");
}

fn downloads_work(browser: &mut Chromium, folder: &Path) {
    let downloads = folder.join("downloads");
    browser.call(
        "Browser.setDownloadBehavior",
        json!({ "behavior": "allow", "downloadPath": downloads, "eventsEnabled": true }),
    );
    let mut fetch = |file: &str| {
        browser.events.clear();
        browser.evaluate(&format!("document.querySelector('a[download=\"{file}\"]').click()"));
        browser
            .wait_for(|event| event["method"] == "Browser.downloadProgress" && event["params"]["state"] == "completed");
        fs::read(downloads.join(file)).unwrap()
    };
    assert_eq!(fetch("summary.csv"), fs::read(folder.join("summary.csv")).unwrap());
    assert!(fetch("isospace.pdf").starts_with(b"%PDF-"));
    assert!(String::from_utf8(fetch("isospace.svg")).unwrap().contains("@font-face"));
    browser.open(&downloads.join("isospace.svg"), WIDTHS[0]);
    let parsed = "[document.querySelector('parsererror'), document.documentElement.textContent.includes('<b>a&b</b>')]";
    assert_eq!(browser.evaluate(parsed), json!([null, true]));
}
