//! Dates and times as covariates.

use isomix::Fit;
use isomix::fit::unwatched;
use isomix::insight::{PredictOptions, predict};
use isomix::table::Values;

use crate::*;

fn dated(cells: [&str; 4]) -> Input {
    with_column("Date", cells).set("formula = '~ Date'")
}

const ISO: [&str; 4] = ["2020-12-31", "2021-01-01", "2020-09-05", "2021-02-13"];

#[test]
fn every_common_spelling_gives_the_same_days() {
    let column = dated(ISO).read().mixtures.covariates.remove(0);
    assert_eq!(column.numbers.unwrap(), [18510.0, 18627.0, 18628.0, 18671.0]);
    for cells in [
        ["20201231", "20210101", "20200905", "20210213"],
        ["20201231.0", "202101010000", "20200905T000000Z", "20210213 00:00"],
        ["31122020", "1012021", "05092020", "13022021"],
        ["123120", "010121", "90520", "021321"],
        ["Thu, 31 Dec 2020", "Friday 1st of January 2021", "2020-09-05 00:00 CEST", "2/13/2021 12:00 AM EST"],
        ["2020/12/31", "2021/1/1", "2020/9/5", "2021/2/13"],
        ["31/12/2020", "1/1/2021", "05/09/2020", "13/2/2021"],
        ["12/31/20", "1/1/21", "9/5/20", "2/13/21"],
        ["31.12.2020", "01.01.2021", "5.9.2020", "13.02.2021"],
        ["31-Dec-20", "01JAN2021", "5 Sept 2020", "13th February 2021"],
        ["Dec 31, 2020", "January 1st, 2021", "Sep. 5 2020", "2021-Feb-13"],
        ["2020-12-31 00:00:00", "2021-01-01T00:00:00Z", "2020-09-05 00:00:00.000+02:00", "2/13/2021 12:00 AM"],
    ] {
        dated(cells).same_as(&dated(ISO));
    }
}

#[test]
fn times_are_fractions_of_a_day() {
    let numbers = |cells| dated(cells).read().mixtures.covariates.remove(0).numbers.unwrap();
    assert_eq!(numbers(["6:00", "12:00:00", "6:00 PM", "03:00"]), [0.125, 0.25, 0.5, 0.75]);
    assert_eq!(numbers(["1970-01-02 06:00", "1970-01-02", "1970-01-03T18:00", "1970-01-02"]), [1.0, 1.25, 2.75]);
}

#[test]
fn a_doubtful_or_impossible_date_is_refused() {
    let doubtful = || dated(["01/06/2020", "02/06/2020", "03/07/2020", "03/08/2020"]);
    doubtful().refused("row 2, column `Date`: `01/06/2020` could be 2020-06-01 or 2020-01-06");
    assert_eq!(doubtful().set("date_order = 'mdy'").read().mixtures.covariates[0].levels[0], "2020-01-06");
    dated(["2020-12-31", "2021-02-30", "2020-09-05", "2021-02-13"])
        .refused("row 3, column `Date`: `2021-02-30` is not a date");
    let groups =
        with_column("Date", ["01/06/2020", "01/06/2020", "03/07/2020", "03/07/2020"]).set("formula = '~ factor(Date)'");
    assert_eq!(groups.read().mixtures.covariates[0].levels, ["01/06/2020", "03/07/2020"]);
}

#[test]
fn dates_come_back_as_dates() {
    let fit = Fit::new(dated(ISO).read(), &unwatched).unwrap();
    let summary = isomix::answers::summary_table(&fit);
    assert!(matches!(summary.column("Date"), Some(Values::Date(days)) if days[3] == 18510.0 && days[6] == 18627.0));
    assert!(isomix::Answer { tables: vec![summary], notes: Vec::new() }.to_json().contains(r#""Date":"2021-02-13""#));
    let ask = |options: PredictOptions| predict(&fit, &options, &Tables::new()).unwrap();
    let along = ask(PredictOptions { along: Some("Date".into()), points: 2, ..Default::default() });
    assert!(String::from_utf8(along.tables[0].to_csv()).unwrap().contains("Date,2020-09-05,Deer"));
    let at = ask(PredictOptions { at: [("Date".into(), vec!["5 Sep 2020".into()])].into(), ..Default::default() });
    assert_eq!(at.tables[0].numbers("mean").unwrap(), &along.tables[0].numbers("mean").unwrap()[..3]);
}

#[test]
fn months_are_counted_in_days_and_unread_dates_are_warned_of() {
    let months = dated(["202011", "202012", "202101", "202102"]).read().mixtures.covariates.remove(0);
    assert_eq!(months.levels, ["2020-11-01", "2020-12-01", "2021-01-01", "2021-02-01"]);
    assert!(dated(["1 juin", "1 juin", "3 mai", "3 mai"]).note("dates_as_labels").contains("factor(Date)"));
    let serials = dated(["44197", "44200", "44230", "44300"]).read().mixtures.covariates.remove(0);
    assert_eq!(serials.numbers.unwrap()[0], 44197.0);
}
