//! Every setting that a message offers puts its problem right.

use isomix::Error;
use serde_json::Map;

use crate::workbooks::{edited, whole, xlsx};
use crate::*;

/// The settings that some texts offer: whole lines, and back-quoted ones such as `hidden_rows = "use"`.
fn offered(texts: &[String]) -> Vec<Map<String, Value>> {
    let pieces = texts.iter().flat_map(|text| text.split('`').skip(1).step_by(2).chain([text.as_str()]));
    pieces.filter_map(|piece| Settings::parse_toml(piece, "").ok()).filter(|map| !map.is_empty()).collect()
}

/// The remedies of the problems, or else the warnings with this code.
fn complaints(input: &Input, pasted: Map<String, Value>, code: &str) -> Vec<String> {
    let mut settings = Settings::parse_toml(&input.toml, "").unwrap();
    settings.extend(pasted);
    match Study::read(Settings::from_map(settings).unwrap(), &input.tables) {
        Ok(study) => study.notes.into_iter().filter(|note| note.code == code).map(|note| note.text).collect(),
        Err(Error::Input(problems)) => problems.into_iter().map(|problem| problem.remedy).collect(),
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn assert_each_offer_works(input: Input, code: &str) {
    let texts = complaints(&input, Map::new(), code);
    let offers = offered(&texts);
    assert!(!offers.is_empty(), "nothing is offered: {texts:?}\n{}", input.shown());
    for offer in offers {
        assert_eq!(complaints(&input, offer.clone(), code), [""; 0], "after {offer:?}\n{}", input.shown());
    }
}

#[test]
fn every_offer_in_an_error_works() {
    let study = [("mixtures", MIXTURES), ("sources", SOURCES)];
    let tdf = "Source,d13C,d15N\nall,1,3";
    let by_season =
        "Source,Season,d13C,d15N\nA,summer,-26,3\nB,summer,-18,12\nA,summer,-25,4\nB,spring,-17,13\nA,spring,-27,2";
    let summaries_by_season = "Source,n,Season,Mean d13C,Mean d15N,SD d13C,SD d15N\n\
        A,5,summer,-26,3,1,1\nB,6,summer,-18,12,1,1\nA,7,winter,-25,4,1,1\nB,8,winter,-17,13,1,1";
    let cases = [
        input(headed("Season,13C,d15N_Pl", MIXTURES), SOURCES).set("columns = { 13C = 'd13C' }"),
        input(MIXTURES.replacen("winter", "", 1), SOURCES).set("by = 'Season'\ndrop_mixtures = { row = 2 }"),
        input(MIXTURES, by_season).set("sources_by = 'Season'"),
        input(MIXTURES, summaries_by_season),
        input(MIXTURES, by_season).set("formula = '~ Season'"),
        with_column("Site", ["a", "a", "b", "b"])
            .table("sources", "Source,Site,Season,d13C,d15N\nA,a,all,-26,3\nB,a,all,-18,12")
            .set("sources_by = ['Site', 'Season']"),
        input(MIXTURES, format!("{SAMPLES}Samon,-19,12")),
        input(MIXTURES, SAMPLES.replace("13.5", "135").replace("-27", "27")).table("discrimination", "d13C,d15N\n1,34"),
        clean().set("discrimination = { d13C = 1, d15N = 34 }"),
        clean().table("discrimination", "d13C,\"d13C \"\"error\"\"\",d15N\n1,0.2,3"),
        input(MIXTURES, each_line(SOURCES, |i, line| format!("{line},{}", if i == 0 { "TDF d15N" } else { "3" }))),
        input("d13C,%C\n-21,44", "Source,d13C,%C\nA,-26,45\nA,-25,44\nB,-18,50"),
        input([b"Gr\xf6\xdfe".as_slice(), &MIXTURES.as_bytes()[6..]].concat(), SOURCES),
        with_column("Date", ["01/06/2020", "02/06/2020", "03/07/2020", "03/08/2020"]).set("formula = '~ Date'"),
        Input::default().table("data", format!("{SAMPLES}\"\"\"Wolf\"\"\",-21,7")),
        whole(xlsx(&[("2019", MIXTURES), ("2020", MIXTURES), study[1]])),
        whole(xlsx(&[study[0], study[1], ("Sheet3", tdf)])).set("sheets = { sources = 'sources' }"),
        whole(edited(&study, |book| _ = book.worksheet_from_index(0).unwrap().set_row_hidden(4))),
        whole(edited(&[study[0], study[1], ("TDF", tdf)], |book| {
            _ = book.worksheet_from_index(2).unwrap().set_hidden(true)
        })),
    ];
    cases.into_iter().for_each(|input| assert_each_offer_works(input, ""));
}

#[test]
fn every_offer_in_a_warning_works() {
    let seasons = "Source,Season,d13C,d15N\nA,summer,-26,3\nB,summer,-18,12\nA,winter,-25,4\nB,winter,-17,13";
    for (input, code) in [
        (clean(), "no_discrimination"),
        (input("87Sr/86Sr\n0.714", "Source,87Sr/86Sr\nA,0.708\nB,0.735"), "ratio_unweighted"),
        (input(MIXTURES, "Source,d13C,d15N,%N\nA,-26,3,2\nB,-18,12,14"), "concentration_unused"),
        (input(MIXTURES, seasons).set("keep_mixtures = { Season = 'summer' }"), "sources_pooled"),
        (input(MIXTURES, SOURCES.replace("1.25", "12.5")), "odd_value"),
        (clean().set("discrimination = { d13C = 1, d15N = -3.4 }"), "odd_value"),
    ] {
        assert_each_offer_works(input, code);
    }
}

#[test]
fn a_ratio_is_paired_by_both_its_masses() {
    let sources = "Source,Mean 207Pb/206Pb,Mean 207Pb/204Pb,Mean 206Pb/204Pb\nA,0.85,15.6,18.3\nB,0.83,15.7,18.9";
    let lead = input("206/204,207/204\n18.5,15.65", sources).set("tracers = ['206/204', '207/204']");
    lead.refused(r#"columns = { "Mean 206Pb/204Pb" = "mean 206/204", "Mean 207Pb/204Pb" = "mean 207/204" }"#);
    assert_each_offer_works(lead, "");
}

#[test]
fn many_absences_are_one_line() {
    let mixtures: String = (1..=12).map(|site| format!("{site},-22,7\n")).collect();
    let sources = "Source,Site,d13C,d15N\nA,all,-26,3\nB,all,-18,12\nC,1,-14,6\nC,2,NA,NA\nD,12,-20,2";
    let sites = input(format!("Site,d13C,d15N\n{mixtures}"), sources).set("sources_by = 'Site'\nabsent = { A = 3 }");
    assert_eq!(sites.error().matches("absent = ").count(), 1);
    assert_each_offer_works(sites, "");
}
