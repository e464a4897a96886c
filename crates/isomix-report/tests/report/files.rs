//! Figures as files, and the saved folder.

use std::io::Read;

use isomix::fit::unwatched;
use isomix::insight::fit_answer;
use isomix::{Error, table};
use isomix_host::files;
use isomix_report::{Format, REPORT_FILE, Size, render, save};
use serde_json::json;

use crate::studies::{ODD, PLAIN, RICH, draw};

const SIZE: Size = Size { width: Some(127.0), height: Some(101.6), dpi: Some(100.0), font_size: None };

fn isospace(format: Format, size: Size) -> isomix::Result<Vec<u8>> {
    render(&draw(&PLAIN, "isospace", json!({})).unwrap(), format, size).map(|image| image.bytes)
}

#[test]
fn a_png_has_the_stated_size_and_resolution_and_its_text_is_drawn() {
    let mut reader = png::Decoder::new(std::io::Cursor::new(isospace(Format::Png, SIZE).unwrap())).read_info().unwrap();
    assert_eq!((reader.info().size(), reader.info().pixel_dims.unwrap().xppu), ((500, 400), 3937));
    let mut pixels = vec![0; 500 * 400 * 3];
    reader.next_frame(&mut pixels).unwrap();
    // Only the label of the vertical axis lies this far left.
    assert!(pixels.chunks(500 * 3).filter(|row| row[..18 * 3].iter().any(|&value| value < 128)).count() > 20);
}

#[test]
fn text_stays_text_in_svg_and_pdf() {
    let svg = String::from_utf8(isospace(Format::Svg, SIZE).unwrap()).unwrap();
    assert!(
        svg.contains(r#"width="127mm" height="101.6mm""#)
            && svg.contains(">δ¹³C (‰)</text>")
            && svg.contains("@font-face")
    );
    let pdf = isospace(Format::Pdf, SIZE).unwrap();
    let text = String::from_utf8_lossy(&pdf);
    assert!(text.contains("/MediaBox [0 0 360 288]") && text.contains("+Arimo") && text.contains("/FontFile2"));
    assert!(text.contains("<03B4>") && text.contains("<2030>"), "δ and ‰ can be copied from it");
    let streams = (0..pdf.len()).filter(|&at| pdf[at..].starts_with(b"\nstream\n")).map(|at| &pdf[at + 8..]);
    let unpack = |stream| {
        let mut content = String::new();
        flate2::read::ZlibDecoder::new(stream).read_to_string(&mut content).map_or(String::new(), |_| content)
    };
    assert_eq!(streams.map(unpack).collect::<String>().matches("Tj").count(), svg.matches("</text>").count());
    assert_eq!(pdf, isospace(Format::Pdf, SIZE).unwrap());
}

#[test]
fn names_in_any_script_draw_in_every_format_and_a_missing_glyph_is_reported() {
    let mut figure = draw(&ODD, "densities", json!({})).unwrap();
    // Unicode will never assign U+FDD0.
    figure.panels[0].title = "a\u{fdd0}\u{7}".into();
    for format in [Format::Svg, Format::Pdf, Format::Png] {
        let notes = render(&figure, format, Size { dpi: Some(50.0), ..Size::default() }).unwrap().notes;
        let note = notes.iter().find(|note| note.code == "missing_glyph").unwrap();
        assert!(note.text.contains("U+FDD0") && !note.text.contains(['ё', 'ψ', '\u{7}']), "{}", note.text);
    }
}

#[test]
fn impossible_sizes_are_refused() {
    for (size, cause) in [
        (Size { width: Some(f64::NAN), ..SIZE }, "width: NaN is out of range"),
        (Size { height: Some(-1.0), ..SIZE }, "Give millimetres"),
        (Size { dpi: Some(1e9), ..SIZE }, "Give dots an inch"),
        (Size { width: Some(2000.0), dpi: Some(2400.0), ..SIZE }, "more than the limit"),
    ] {
        assert!(isospace(Format::Png, size).unwrap_err().to_string().contains(cause), "{cause}");
    }
    let cramped =
        render(&draw(&RICH, "intervals", json!({})).unwrap(), Format::Svg, Size { height: Some(20.0), ..SIZE });
    assert!(cramped.unwrap_err().to_string().contains("cannot be read at 127 by 20 mm"));
    assert!("jpg".parse::<Format>().is_err() && Format::of("a.PDF".as_ref()) == Ok(Format::Pdf));
}

#[test]
fn a_figure_that_fails_loses_nothing_else() {
    let (mut fit, folder) = (PLAIN.clone(), tempfile::tempdir().unwrap());
    // Only figures and checks of the input read the whole study's discrimination.
    let answer = fit_answer(&fit);
    fit.study.discrimination[0].sd.truncate(1);
    let notes = save(&fit, &answer, folder.path(), &unwatched).unwrap();
    assert!(notes.iter().any(|note| note.code == "report_incomplete" && note.text.contains("`isospace`")), "{notes:?}");
    let html = std::fs::read_to_string(folder.path().join(REPORT_FILE)).unwrap();
    assert!(html.contains("The report lacks the figure <code>isospace</code>") && html.contains("Posterior densities"));
    assert_eq!(std::fs::read(folder.path().join("summary.csv")).unwrap(), answer.tables[0].to_csv());
}

#[test]
fn the_fit_is_saved_before_the_report_is_begun() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(save(&PLAIN, &fit_answer(&PLAIN), folder.path(), &|_| false), Err(Error::Cancelled));
    assert!(files::open(folder.path()).is_ok() && !folder.path().join(REPORT_FILE).exists());
}

#[test]
fn a_report_that_is_not_ours_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(REPORT_FILE), "mine").unwrap();
    assert!(isomix_report::check_destination(folder.path()).is_err());
    assert!(save(&PLAIN, &fit_answer(&PLAIN), folder.path(), &unwatched).is_err());
    assert_eq!(std::fs::read_to_string(folder.path().join(REPORT_FILE)).unwrap(), "mine");
}

#[test]
fn the_report_shows_the_residual_sd_of_a_tracer_as_fine_as_a_strontium_ratio() {
    let parameters = isomix::Table::new("parameters")
        .with_text("tracer", ["d13C", "87Sr/86Sr"])
        .formatted(table::Format::Tracer)
        .with_numbers("mean", [0.5, 0.000213])
        .with_numbers("sd", [0.1, 0.000041])
        .formatted(table::Format::Spread)
        .with_numbers("rhat", [1.0, 1.0])
        .formatted(table::Format::Unitless);
    let mut answer = fit_answer(&PLAIN);
    answer.tables[1] = parameters;
    let html = isomix_report::report(&PLAIN, &answer, &unwatched).unwrap().html;
    assert!(html.contains("d13C<td>0.500<td>0.100<td>1.000") && html.contains("86Sr<td>0.000213<td>0.000041<td>1.000"));
}

#[test]
fn the_report_names_the_release_that_made_the_fit() {
    let mut fit = PLAIN.clone();
    fit.study.release = "0.0.7".into();
    assert!(isomix_report::report(&fit, &fit_answer(&fit), &unwatched).unwrap().html.contains("with isomix 0.0.7."));
}
