//! Headers, names, single tables, subsets and levels.

use isomix::study::ProfileData;

use crate::*;

#[test]
fn statistics_are_recognised_in_their_usual_spellings() {
    for header in [
        "Source,d13C_mean,d13C_sd,d15N_mean,d15N_sd,N",
        "Species,mean d13C,SD d13C,mean d15N,SD d15N,sample size",
        ",d13C.mean,d13C.sd,d15N.mean,d15N.sd,n",
        "SOURCE,MEAND13C,SDD13C,MEAND15N,SDD15N,N",
        "Source,Mean δ13C (‰),SD δ13C,Mean δ¹⁵N [‰ AIR],St. Dev. δ15N,n",
        "Source,d13C,d13CSD,d15N,d15NSD,n",
        "Source,d13C,SD,d15N,SD,n",
        "Source,d13C,± SD (‰),d15N,SD.1,n",
        "Source,d13C (mean),d13C (SD),delta15N average,delta15N stdev,n",
        "Source,mean(d13C),sd(d13C),mean(d15N),sd(d15N),n()",
        ",d13C,,d15N,,\nSource,mean,SD,mean,SD,n",
    ] {
        input(MIXTURES, headed(header, SOURCES)).same_as(&clean());
    }
}

#[test]
fn tracers_keep_the_names_that_the_mixtures_give_them() {
    let study = input(headed("Season,δ13C (‰),Mean δ15N", MIXTURES), SOURCES).set("tracers = ['d15N', 'd13C']").read();
    assert_eq!(study.tracers, ["δ15N", "δ13C (‰)"]);
    assert_eq!(study.mixture(0), [7.25, -21.5]);
    let study =
        input("X206Pb.207Pb,18:1(n-9),18:1(n-7)\n1,2,3", "Source,18:1n-7,18:1n-9,206Pb/207Pb\nA,3,2,1\nB,6,5,4").read();
    assert_eq!([0, 1, 2].map(|j| study.profiles[1].data.moments(j, 3).0), [4.0, 5.0, 6.0]);
}

#[test]
fn elements_are_not_statistics() {
    let header = "N,Se,Sn,S,Nd,Al,Seal";
    let samples = format!("Source,{header}\nA,1,2,3,4,5,6,x\nA,2,3,4,5,6,7,x\nB,3,4,5,6,7,8,y\nB,5,6,7,8,9,9,y");
    let study = input(format!("{header}\n1,2,3,4,5,6,z"), samples).read();
    assert_eq!(study.tracers, ["N", "Se", "Sn", "S", "Nd", "Al"]);
    assert!(study.mixtures.sds.is_none() && matches!(study.profiles[0].data, ProfileData::Raw(_)));
    let study = input("N,Se\n1,2", "Source,MeanN,SDN,Se_mean,Se_sd,N\nA,1,2,3,4,5\nB,6,7,8,9,10").read();
    assert_eq!([0, 1].map(|j| study.profiles[0].data.moments(j, 2)), [(1.0, 2.0, 5.0), (3.0, 4.0, 5.0)]);
}

#[test]
fn standard_errors_become_sds() {
    let errors = "Source,Meand13C,SEd13C,Meand15N,d15N_sem,n\nDeer,-26.5,0.375,3.25,0.125,16\nSalmon,-19.5,0.25,12.5,0.3333333333333333,9\nSeal,-14.25,0.25,16,0.625,4";
    input(MIXTURES, errors).same_as(&clean());
    assert!(input(MIXTURES, errors).note("se_converted").contains("SE × √n"));
    let without_n = each_line(errors, |_, line| line.rsplit_once(',').unwrap().0.into());
    input(MIXTURES, without_n)
        .refused("sources, column `SEd13C`: a standard error cannot be turned into an SD without the sample size");
}

#[test]
fn the_mapping_in_an_error_can_be_pasted() {
    let cases = [
        ("Season,d13C_Pl,d15N_Pl", "Sources,meand13CPl,SDd13C,meand15NPl,SDd15N,n"),
        ("Season,d13C_hair,d15N_hair", "Source,Meand13C,SDd13C,Meand15N,SDd15N,n"),
        ("Season,dC13,d15N", "Source,Meand13C,SDd13C,Meand15N,SDd15N,n"),
        ("Season,d13C,d15N", "Source,Meand13C,SD13C,Meand15N,SD15N,n"),
    ];
    for (mixtures, sources) in cases {
        let input = input(headed(mixtures, MIXTURES), headed(sources, SOURCES));
        let error = input.error();
        input.set(error.lines().last().unwrap()).same_as(&clean());
    }
    let raw = input(headed("Season,d13C,d15N_hair", MIXTURES), SAMPLES);
    let error = raw.error();
    raw.set(error.lines().last().unwrap()).same_as(&input(MIXTURES, SAMPLES));
}

#[test]
fn a_mapping_covers_any_header() {
    let mapping = "columns = { carbon = 'd13C', food = 'Source', c = 'mean d13C', spread = 'SD d13C', size = 'n' }";
    let sources = headed("food,c,spread,Meand15N,SDd15N,size", SOURCES);
    input(headed("Season,carbon,d15N", MIXTURES), sources).set(mapping).same_as(&clean());
}

#[test]
fn different_units_are_not_joined() {
    let input = input("Mg (ppm),Fe\n1,2", "Source,Mg (%),Fe\nA,1,2\nB,3,4");
    input.refused("`Mg (%)` and `Mg (ppm)` differ in their unit or brackets");
}

#[test]
fn shared_columns_that_are_not_plainly_tracers_are_asked_about() {
    for name in ["Year", "C:N", "%C", "C", "TL"] {
        let add =
            |table| each_line(table, |i, line| if i == 0 { format!("{line},{name}") } else { format!("{line},{i}") });
        let doubtful = input(add(MIXTURES), add(SAMPLES));
        doubtful.refused("List the tracers, as in `tracers = [\"d13C\", \"d15N\"]`.");
        doubtful.set("tracers = ['d13C', 'd15N']").same_as(&input(MIXTURES, SAMPLES));
    }
    let extra = input("d13C,d15N,d34S\n-20,8,3", SAMPLES);
    assert_eq!(
        extra.note("tracers_unused"),
        "Not used as tracers, for want of a match in the sources: `d34S` in the mixtures."
    );
}

#[test]
fn the_column_of_sources_is_not_the_column_of_sample_codes() {
    let coded =
        each_line(SAMPLES, |i, line| if i == 0 { "Code,Taxon,d13C,d15N".into() } else { format!("s{i},{line}") });
    input(MIXTURES, coded).same_as(&input(MIXTURES, SAMPLES));
    let two =
        each_line(SAMPLES, |i, line| if i == 0 { "Site,Taxon,d13C,d15N".into() } else { format!("s{},{line}", i % 2) });
    input(MIXTURES, &two).refused("any of the columns `Site`, `Taxon` could name the sources");
    input(MIXTURES, &two).set("source_column = 'Taxon'").same_as(&input(MIXTURES, SAMPLES));
}

/// The mixtures and the samples in one table, whose first columns are `header`.
fn single(header: &str, mixture: &str, source: &str) -> Input {
    let mixtures = MIXTURES.lines().skip(1).map(|line| format!("{mixture},{line}\n"));
    let samples = SAMPLES.lines().skip(1).map(|line| format!("{source}{}\n", line.replacen(',', ",,", 1)));
    let text = format!("{header},Season,d13C,d15N\n") + &samples.chain(mixtures).collect::<String>();
    Input::default().table("data", text).set("by = 'Season'")
}

#[test]
fn one_table_can_hold_everything() {
    let apart = input(MIXTURES, SAMPLES).set("by = 'Season'");
    single("Type", "Mixture", "").same_as(&apart);
    single("Role,Species", "consumer,Wolf", "source,").same_as(&apart);
    single("Species", "Wolf", "").set("mixture_rows = { Species = 'wolf' }").same_as(&apart);
    single("Species", "Wolf", "")
        .refused("no row says `mixture` or `consumer`\n  Say which they are, as in `mixture_rows = {");
    let summaries = headed("Type,d13C,SD d13C,d15N,SD d15N,n", SOURCES)
        + "mix,-21.5,,7.25\nmix,-20.125,,8.5\nmix,-22.75,,6.125\nmix,-19.25,,9";
    Input::default().table("data", summaries).same_as(&clean());
}

#[test]
fn rows_and_sources_can_be_left_out() {
    let without =
        |table: &str, word: &str| table.lines().filter(|line| !line.contains(word)).collect::<Vec<_>>().join("\n");
    let summer = input(without(MIXTURES, "winter"), SOURCES);
    clean().set("keep_mixtures = { Season = 'Summer' }").same_as(&summer);
    input(MIXTURES.replace("8.5", "lost"), SOURCES).set("drop_mixtures = { Season = ['winter'] }").same_as(&summer);
    input(MIXTURES.replace("winter", ""), SOURCES).set("drop_mixtures = { Season = '' }").same_as(&summer);
    let two = input(MIXTURES, without(SOURCES, "Seal")).set("prior = { Deer = 2, Salmon = 3 }");
    for setting in ["drop_sources = 'Seal'", "keep_sources = ['Salmon', 'Deer']", "drop_sources = { n = 4 }"] {
        let input = clean().set(setting).set("prior = { Seal = 9, Deer = 2, Salmon = 3 }");
        input.same_as(&two);
        assert_eq!(input.note("sources_left_out"), "Sources left out: `Seal`.");
    }
    clean()
        .set("drop_sources = 'Seel'")
        .refused("no row has `Seel`, which `drop_sources` names\n  Did you mean `Seal`?");
    clean().set("keep_sources = 'Seal'").refused("there are fewer than two sources");
}

#[test]
fn names_that_differ_in_case_are_joined_and_slips_are_not() {
    let cased = input(MIXTURES, SAMPLES.replace("Salmon,-20", "salmon ,-20"));
    cased.same_as(&input(MIXTURES, SAMPLES));
    assert_eq!(cased.note("names_joined"), "In sources, column `Source`, `salmon` is read as `Salmon`.");
    let slip = input(MIXTURES, SAMPLES.replace("Salmon,-20", "Samon,-20"));
    slip.refused(
        "sources, row 6, column `Source`: `Samon` is nearly the name of another source\n  Did you mean `Salmon`?",
    );
    assert_eq!(slip.set("keep_sources = ['Deer', 'Salmon', 'Samon']").read().sources.len(), 3);
    let lettered = SAMPLES.replace("Salmon,-20", "Salmon B,-20").replace("Salmon,", "Salmon A,");
    assert_eq!(input(MIXTURES, lettered).read().sources, ["Deer", "Salmon A", "Salmon B"]);
    let levels =
        input(MIXTURES.to_string() + &"winter,-20,8\n".repeat(3) + "wintr,-20,8", SOURCES).set("by = 'Season'");
    assert!(levels.note("similar_levels").ends_with("`wintr` is a level of its own. Did you mean `winter`?"));
}

#[test]
fn codes_that_are_one_number_stay_apart() {
    let plots = input(MIXTURES.replace("summer", "1.1").replace("winter", "1.10"), SOURCES).set("by = 'Season'");
    assert_eq!(plots.read().mixtures.covariates[0].levels, ["1.1", "1.10"]);
}

#[test]
fn levels_keep_their_order_and_numbers_sort() {
    let levels = |cells: [&str; 4]| {
        let table = each_line(MIXTURES, |i, line| format!("{},{line}", if i == 0 { "Plot" } else { cells[i - 1] }));
        let column = input(table, SOURCES).set("by = 'plot'").read().mixtures.covariates.remove(0);
        (column.levels.join(" "), column.codes, column.numbers)
    };
    assert_eq!(levels(["b", "a", "B", "c"]), ("b a c".into(), vec![0, 1, 0, 2], None));
    assert_eq!(levels(["10", "9", "10.0", "007"]), ("007 9 10".into(), vec![2, 1, 2, 0], Some(vec![7.0, 9.0, 10.0])));
    assert_eq!(levels(["90000000000000001", "90000000000000002", "1", "1"]).1, [0, 1, 2, 2]);
}

const BY_SEASON: &str = "Source,Season,Meand13C,Meand15N,Concd13C,Concd15N\n\
    Salmon,Winter,-18,13,0.5,0.125\nDeer,all,-26,3,0.25,0.5\nSalmon,summer,-19,12,0.25,0.125\nSeal,winter,-14,16,1,1\n";

#[test]
fn sources_are_matched_to_levels_by_name() {
    let base = input(MIXTURES, BY_SEASON).set("sources_by = 'Season'");
    base.refused("sources: there are no values for `Seal` where `Season` is `summer`");
    base.refused(r#"absent = { "Seal" = ["summer"] }"#);
    let input = base.set("absent = { Seal = 'summer' }");
    let study = input.read();
    let means = |level: usize| {
        Vec::from_iter(
            study.source_levels[level].profiles.iter().map(|p| p.map(|p| study.profiles[p].data.moments(0, 2).0)),
        )
    };
    assert_eq!([means(0), means(1)], [[Some(-19.0), Some(-26.0), None], [Some(-18.0), Some(-26.0), Some(-14.0)]]);
    assert_eq!(study.profiles.len(), 4);
    assert_eq!(study.source_levels[0].concentration, Some(vec![0.25, 0.125, 0.25, 0.5, 1.0, 1.0]));
    let averaged = input.set("preset = 'mixsiar'").read();
    assert!(averaged.source_levels.iter().all(|level| level.concentration.as_ref().unwrap()[0] == 0.375));
}

#[test]
fn absent_needs_no_column_in_the_sources() {
    let study = clean().set("sources_by = 'Season'\nabsent = { Salmon = ['winter'] }").read();
    assert_eq!(study.source_levels[0].profiles, [Some(0), Some(1), Some(2)]);
    assert_eq!(study.source_levels[1].profiles, [Some(0), None, Some(2)]);
}

#[test]
fn a_count_is_a_sample_size() {
    input(MIXTURES, SOURCES.replace(",n\n", ",Count\n")).same_as(&clean());
}

#[test]
fn a_column_of_names_may_be_headed_like_an_element() {
    let shifts = "Source,d13C,d15N\nSeal,1,3\nDeer,2,4\nSalmon,0,2\n";
    for sources in [SOURCES, SAMPLES] {
        let with = |header| {
            input(MIXTURES, sources.replace("Source", header)).table("discrimination", shifts.replace("Source", header))
        };
        with("S").same_as(&with("Source"));
    }
}

#[test]
fn a_summary_with_an_sd_of_zero_is_named() {
    let mixtures = "mean d13C,SD d13C,mean d15N,SD d15N,n\n-21,0.5,7,0.4,6\n-20,0.6,8,0,3\n-22,0,6,0,1\n";
    assert!(input(mixtures, SOURCES).note("zero_sd").starts_with("In mixtures, row 3, column `SD d15N`, an SD of 0"));
}
