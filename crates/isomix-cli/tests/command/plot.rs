//! `isomix plot`, and the report that `isomix fit --out` writes.

use super::Desk;

#[test]
fn a_saved_fit_has_a_report_and_gives_every_figure() {
    let desk = Desk::new();
    desk.succeed("fit study/analysis.toml --out results");
    assert!(desk.read("results/report.html").contains("Posterior densities"));
    let written = desk.succeed("plot results").out;
    assert!(
        written.lines().count() >= 7 && written.lines().all(|path| desk.read(path).starts_with("<svg")),
        "{written}"
    );
    let written =
        desk.succeed("plot results intervals sensitivity --vary prior --groups typical --format pdf --out paper").out;
    assert_eq!(written.replace('\\', "/"), "paper/intervals-typical.pdf\npaper/sensitivity-typical.pdf\n");
}

#[test]
fn a_new_fit_takes_the_old_figures_away_but_never_one_that_was_edited() {
    let desk = Desk::new();
    desk.succeed("fit study/analysis.toml --out results");
    desk.succeed("plot results isospace densities");
    std::fs::write(desk.path("results/isospace.svg"), "edited").unwrap();
    desk.succeed("fit study/analysis.toml --out results --seed 2");
    assert!(!desk.path("results/densities.svg").exists());
    let outcome = desk.run("plot results isospace densities");
    assert!(outcome.status == Some(2) && outcome.err.contains("isospace.svg"), "{outcome:?}");
    assert!(desk.read("results/isospace.svg") == "edited" && desk.path("results/densities.svg").exists());
}

#[test]
fn isospace_and_plan_need_only_the_analysis() {
    let desk = Desk::new();
    desk.succeed("plot study/analysis.toml --width 85");
    assert!(desk.read("study/figures/isospace.svg").contains(r#"width="85mm""#));
    desk.succeed("plot study/analysis.toml plan --n 5,10 --studies 2 --out plan.png --dpi 50");
    assert!(std::fs::read(desk.path("plan.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn bad_requests_exit_2_with_the_cause() {
    let desk = Desk::new();
    for (arguments, cause) in [
        ("densities", "needs a fit"),
        ("isospce", "Did you mean `isospace`?"),
        ("--format jpg", "cannot be written as `jpg`"),
        ("--out a.png --format pdf", "differs from the ending"),
        ("isospace plan --out a.png", "one file cannot hold 2 figures"),
        ("--along Length", "none of these figures takes it"),
        ("--width 3", "Give millimetres"),
    ] {
        let outcome = desk.run(&format!("plot study/analysis.toml {arguments}"));
        assert!(outcome.status == Some(2) && outcome.err.contains(cause), "{arguments}: {outcome:?}");
    }
}

#[test]
fn colours_labels_and_order_are_flags() {
    let desk = Desk::new();
    desk.succeed("fit study --out fit");
    desk.succeed("plot fit isospace sum --combine land=Lemming+Goose --labels land=Land,Goose=Anser --colours Goose=teal,land=#123456 --order Goose");
    let (isospace, sum) = (desk.read("fit/isospace.svg"), desk.read("fit/sum.svg"));
    assert!(isospace.contains("#008080") && isospace.find(">Anser<").unwrap() < isospace.find(">Lemming<").unwrap());
    assert!(sum.contains(">Land<") && sum.contains("#123456"));
    assert!(desk.run("plot fit --colours Gose=red").err.contains("Did you mean `Goose`?"));
}

#[test]
fn any_column_colours_the_isospace() {
    let desk = Desk::new();
    let depth =
        |(row, line): (usize, &str)| if row == 0 { format!("{line},Depth\n") } else { format!("{line},{row}\n") };
    let mixtures: String = desk.read("study/mixtures.csv").lines().enumerate().map(depth).collect();
    std::fs::write(desk.path("study/mixtures.csv"), mixtures).unwrap();
    desk.succeed("fit study --out fit");
    for (subject, column, legend) in [("study", "Den", ">F<"), ("fit", "Depth", ">1 to 9.75<")] {
        desk.succeed(&format!("plot {subject} isospace --colour-by {column} --out {column}.svg"));
        assert!(desk.read(&format!("{column}.svg")).contains(legend));
    }
    assert!(desk.run("plot fit isospace --colour-by Fox --out fox.svg").err.contains("at most 24 labels"));
}

#[test]
fn a_study_is_drawn_and_simulated_with_the_warnings_of_its_reading() {
    let desk = Desk::new();
    std::fs::write(desk.path("study/sources.csv"), desk.read("study/sources.csv").replace("-27.1,0.7", "-27.1,7"))
        .unwrap();
    for command in ["plot study isospace --out isospace.svg", "simulate study --diet Seal=0.3,Goose=0.3,Lemming=0.4"] {
        assert_eq!(desk.succeed(command).err.matches("Did you mean 0.7?").count(), 1, "{command}");
    }
}
